package census

import (
	"cmp"
	"context"

	"jgload/internal/report"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/figures"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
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

// join counts the vertices and their edges, and frees them.
func join(
	ctx context.Context, space *work.Space, m *mapping.Mapping, recorders []*recorder, vertices, departures *spill.Bins,
) (*report.Shape, error) {
	bins := vertices.Len()
	arrivals := space.NewBins(space.Workers, bins)
	degrees := space.NewBins(1, bins).Lane(0)
	routes := figures.NewRoutes(space)
	joiners := make([]*joiner, space.Workers)
	for worker := range joiners {
		joiners[worker] = &joiner{
			recorder: recorders[worker], space: space, mapping: m, table: table{places: map[handle]int32{}},
			worker: worker, vertices: figures.NewVertices(len(m.VertexLabels.List)), largest: newLargest(), routes: routes,
		}
	}
	err := space.Each(ctx, bins, func(ctx context.Context, worker, bin int) error {
		joiners[worker].joinSources(ctx, exchange.Bin(vertices, bin), exchange.Bin(departures, bin), arrivals.Lane(worker), &degrees[bin])
		return nil
	})
	if err != nil {
		return nil, err
	}
	arrivals.Finish()
	err = space.Each(ctx, bins, func(ctx context.Context, worker, bin int) error {
		joiners[worker].joinTargets(ctx, exchange.Bin(vertices, bin), exchange.Bin(arrivals, bin), exchange.In{&degrees[bin]})
		return nil
	})
	if err != nil {
		return nil, err
	}
	all, largest := figures.NewVertices(len(m.VertexLabels.List)), newLargest()
	for _, j := range joiners {
		all.Add(j.vertices)
		largest.Add(j.largest.List...)
		j.flushSteps()
	}
	shape := all.Shape(namesOf(m.VertexLabels))
	shape.Largest = largest.List
	return shape, routes.List(ctx, namesOf(m.VertexLabels), namesOf(m.EdgeLabels), shape)
}

func newLargest() figures.Top[report.Vertex] {
	return figures.Top[report.Vertex]{
		Limit: figures.ListedVertices, Size: report.Vertex.Degree,
		Tie: func(a, b report.Vertex) int { return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.Key, b.Key)) },
	}
}

func namesOf(labels *mapping.Labels) (names []string) {
	for _, label := range labels.List {
		names = append(names, label.Name)
	}
	return names
}

// joiner is one worker's table, and what it has counted.
type joiner struct {
	*recorder
	space   *work.Space
	mapping *mapping.Mapping
	table   table
	worker  int

	vertices *figures.Vertices
	largest  figures.Top[report.Vertex]
	routes   *figures.Routes
}

// eachShare fills the table with a bin's vertices, in as many shares as memory demands, and calls use with each.
func (j *joiner) eachShare(ctx context.Context, vertices exchange.In, use func()) {
	t := &j.table
	shares := uint64(vertices.Records()*bytesPerVertex/(j.space.Area/2) + 1)
	for share := uint64(0); share < shares && j.space.Check(ctx) == nil; share++ {
		clear(t.places)
		t.vertices = t.vertices[:0]
		read(vertices, func(h handle, label, _ uint64, _ []byte) {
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
func (j *joiner) joinSources(ctx context.Context, vertices, departures exchange.In, arrivals exchange.Out, degrees *exchange.Stream) {
	j.eachShare(ctx, vertices, func() {
		read(departures, func(source handle, target, label uint64, _ []byte) {
			if v := j.table.find(source); v != nil {
				v.out++
				arrivals.For(handle(target).hash()).Append(j.record(handle(target), v.label, label, nil))
				j.step()
			}
		})
		for _, v := range j.table.vertices {
			if v.out > 0 {
				degrees.Append(j.record(v.handle, uint64(v.out), 0, nil))
			}
		}
	})
	degrees.Finish()
	departures.Discard()
}

// joinTargets counts a bin's edges, which now have both labels, and then its vertices, which now have both degrees.
func (j *joiner) joinTargets(ctx context.Context, vertices, arrivals, degrees exchange.In) {
	j.eachShare(ctx, vertices, func() {
		read(degrees, func(h handle, out, _ uint64, _ []byte) {
			if v := j.table.find(h); v != nil {
				v.out = int64(out)
			}
		})
		read(arrivals, func(target handle, sourceLabel, label uint64, _ []byte) {
			if v := j.table.find(target); v != nil {
				v.in++
				j.routes.Add(j.worker, sourceLabel, label, v.label)
				j.step()
			}
		})
		// Keys are read again rather than held, since few are wanted.
		read(vertices, func(h handle, _, slot uint64, key []byte) {
			if v := j.table.find(h); v != nil {
				j.countVertex(v, slot, key)
				delete(j.table.places, h)
			}
		})
	})
	vertices.Discard()
	arrivals.Discard()
	degrees.Discard()
}

func (j *joiner) countVertex(v *vertex, slot uint64, key []byte) {
	degree := v.out + v.in
	if degree == 0 && !v.handle.isNew() {
		return
	}
	j.vertices.Count(v.label, v.out, v.in)
	if !v.handle.isNew() {
		j.vertices.Labels[v.label].Stored++
	}
	if degree > 0 && j.largest.MayTake(degree) {
		property := j.mapping.Slots[slot]
		j.largest.Add(report.Vertex{
			Label: j.mapping.VertexLabels.List[v.label].Name, Property: property.Name, Key: figures.ValueText(property.Type, key),
			Stored: !v.handle.isNew(), Out: v.out, In: v.in,
		})
	}
}
