package census

import (
	"context"

	"jgload/internal/report"
	"jgload/internal/stage/exchange"
)

// bytesPerVertex is what one takes in a table that has just grown.
const bytesPerVertex = 128

// table holds one share of a bin's vertices.
type table struct {
	places   map[handle]int32
	vertices []vertex
}

type vertex struct {
	handle  handle
	label   uint64
	out, in int64
}

// find returns nil for a vertex of another share.
func (t *table) find(h handle) *vertex {
	if place, ok := t.places[h]; ok {
		return &t.vertices[place]
	}
	return nil
}

// eachShare fills the lane's table with a bin's vertices, in as many shares as memory demands, and calls use with each.
func (c *Census) eachShare(ctx context.Context, t *table, bin int, use func()) {
	count := exchange.Bin(c.vertices, bin).Records()
	shares := uint64(count*bytesPerVertex/(c.space.Area/2) + 1)
	if t.places == nil {
		t.places = map[handle]int32{}
	}
	for share := uint64(0); share < shares && c.space.Check(ctx) == nil; share++ {
		clear(t.places)
		t.vertices = t.vertices[:0]
		read(c.vertices.Bin(bin), func(h handle, label, _ uint64, _ []byte) {
			// A stored vertex comes once for each of its keys that the input has.
			if uint64(uint32(h.hash()))*shares>>32 == share && (h.isNew() || t.find(h) == nil) {
				t.places[h] = int32(len(t.vertices))
				t.vertices = append(t.vertices, vertex{handle: h, label: label})
			}
		})
		use()
	}
}

// joinSources gives a bin's edges the label of their source, and its vertices their number of outgoing edges.
func (c *Census) joinSources(ctx context.Context, lane, bin int) error {
	l := &c.lanes[lane]
	c.eachShare(ctx, &l.table, bin, func() {
		read(c.departures.Bin(bin), func(source handle, target, label uint64, _ []byte) {
			if v := l.table.find(source); v != nil {
				v.out++
				c.arrivals.Lane(lane).For(handle(target).hash()).Append(l.record(handle(target), v.label, label, nil))
				c.step(l)
			}
		})
		for _, v := range l.table.vertices {
			if v.out > 0 {
				c.degrees[bin].Append(l.record(v.handle, uint64(v.out), 0, nil))
			}
		}
	})
	c.degrees[bin].Finish()
	exchange.Bin(c.departures, bin).Discard()
	return nil
}

// joinTargets counts a bin's edges, which now have both labels, and then its vertices, which now have both degrees.
func (c *Census) joinTargets(ctx context.Context, lane, bin int) error {
	l := &c.lanes[lane]
	degrees := exchange.In{&c.degrees[bin]}
	c.eachShare(ctx, &l.table, bin, func() {
		read(degrees, func(h handle, out, _ uint64, _ []byte) {
			if v := l.table.find(h); v != nil {
				v.out = int64(out)
			}
		})
		read(c.arrivals.Bin(bin), func(target handle, sourceLabel, label uint64, _ []byte) {
			if v := l.table.find(target); v != nil {
				v.in++
				c.countRoute(lane, route{uint32(sourceLabel), uint32(label), uint32(v.label)})
				c.step(l)
			}
		})
		// Keys are read again rather than held, since few are wanted.
		read(c.vertices.Bin(bin), func(h handle, _, slot uint64, key []byte) {
			if v := l.table.find(h); v != nil {
				c.countVertex(l, v, slot, key)
				delete(l.table.places, h)
			}
		})
	})
	c.flushRoutes(lane)
	exchange.Bin(c.vertices, bin).Discard()
	exchange.Bin(c.arrivals, bin).Discard()
	degrees.Discard()
	return nil
}

func (c *Census) countVertex(l *lane, v *vertex, slot uint64, key []byte) {
	degree := v.out + v.in
	if degree == 0 && !v.handle.isNew() {
		return
	}
	l.count(v)
	if degree > 0 && l.largest.mayTake(degree) {
		property := c.mapping.Slots[slot]
		l.largest.add(report.Vertex{
			Label: c.mapping.VertexLabels.List[v.label].Name, Property: property.Name, Key: valueText(property.Type, key),
			Stored: !v.handle.isNew(), Out: v.out, In: v.in,
		})
	}
}

func read(in exchange.In, yield func(h handle, a, b uint64, rest []byte)) {
	for record := range in.Read {
		yield(parse(record))
	}
}
