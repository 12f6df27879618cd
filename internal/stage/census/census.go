// Package census counts what a resolved job creates, for its report: elements by label, degrees, and index values.
//
// It leaves the job's streams for the engine, so its figures are the same whichever engine, shard or attempt writes
// them. They are exact, and memory is bounded: an edge knows its ends only by number, so edges are scattered over bins by
// their source and joined with that bin's vertices, and then likewise by their target. All fields are uvarints:
//
//	vertex     handle label slot, then the bare key
//	departure  source target edge-label
//	arrival    target source-label edge-label
//	degree     handle outgoing-edges 0
package census

import (
	"cmp"
	"context"
	"encoding/binary"
	"math/bits"
	"slices"

	"jgload/internal/report"
	"jgload/internal/spill"
	"jgload/internal/stage/edges"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
)

// verticesPerBin keeps a bin's table near the size of a core's cache, where there can be bins enough.
const verticesPerBin = 1 << 16

// Census belongs to one job, and is taken once.
type Census struct {
	space *work.Space
	lanes []lane

	mapping                        *mapping.Mapping
	vertices, departures, arrivals *spill.Bins
	degrees                        spill.Lane
	routes                         *tally
}

// lane is one worker's state.
type lane struct {
	stored *spill.Stream // of vertices, until their number decides that of the bins
	buffer []byte
	steps  int64
	table  table
	routes map[route]int64
	sums
}

// New returns a census that waits for its stored vertices.
func New(space *work.Space) *Census {
	c := &Census{space: space, lanes: make([]lane, space.Workers)}
	for i := range c.lanes {
		c.lanes[i].stored = space.NewStream()
	}
	return c
}

// AddStored is for keymap.Options.Matched.
func (c *Census) AddStored(lane int, ref keymap.Ref, label uint32, slot int, key []byte) {
	if l := &c.lanes[lane]; ref.IsVertex() {
		l.stored.Append(l.record(handleOf(ref), uint64(label), uint64(slot), key))
	}
}

// Steps is the progress that Take makes in all: one for each vertex, and one for each of three passes over an edge.
func Steps(keys *keymap.Map, set *edges.Set) int64 {
	return int64(keys.Vertices) + 3*set.Counts.Created
}

// Take counts the job's new vertices and edges.
func (c *Census) Take(ctx context.Context, m *mapping.Mapping, keys *keymap.Map, set *edges.Set) (*report.Shape, error) {
	// Two sets of these are open at once, beside a tally's.
	bins := min(work.PowerOfTwo(max(keys.Touched/verticesPerBin, int64(c.space.Workers))), c.space.MaxBins/4)
	newBins := func() *spill.Bins { return c.space.NewBins(c.space.Workers, bins) }
	c.mapping = m
	c.vertices = newBins()
	c.departures = newBins()
	c.arrivals = newBins()
	c.degrees = c.space.NewBins(1, bins).Lane(0)
	c.routes = newTally(c.space, 0)
	for i := range c.lanes {
		c.lanes[i].routes = map[route]int64{}
		c.lanes[i].sums = newSums(len(m.VertexLabels.List))
	}

	values := newIndexValues(c.space, m, int64(keys.Vertices), set.Counts.Created)
	if err := c.scatterVertices(ctx, keys, values); err != nil {
		return nil, err
	}
	if err := c.scatterEdges(ctx, set, values); err != nil {
		return nil, err
	}
	indexes, err := values.mostShared(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.space.Each(ctx, bins, c.joinSources); err != nil {
		return nil, err
	}
	c.arrivals.Finish()
	if err := c.space.Each(ctx, bins, c.joinTargets); err != nil {
		return nil, err
	}
	shape := c.sum()
	shape.Indexes = indexes
	return shape, c.listRoutes(ctx, shape)
}

func (c *Census) scatterVertices(ctx context.Context, keys *keymap.Map, values *indexValues) error {
	defer c.vertices.Finish()
	if err := c.space.Each(ctx, len(keys.Bins), func(_ context.Context, lane, bin int) error {
		l, number := &c.lanes[lane], keys.Bins[bin].FirstVertex
		for record := range keys.Bins[bin].Records.Read().All {
			v := keymap.ParseVertex(record)
			if v.Stored != 0 {
				continue
			}
			slot, key, _ := mapping.NextProperty(v.Properties)
			h := newHandle(number)
			c.vertices.Lane(lane).For(h.hash()).Append(l.record(h, uint64(v.Label), uint64(slot), key))
			values.addVertex(lane, v.Label, v.Properties)
			number++
			c.step(l)
		}
		return nil
	}); err != nil {
		return err
	}
	return c.space.Lanes(ctx, func(_ context.Context, lane int) error {
		for record := range c.lanes[lane].stored.Drain().All {
			h, _, _, _ := parse(record)
			c.vertices.Lane(lane).For(h.hash()).Append(record)
		}
		return nil
	})
}

func (c *Census) scatterEdges(ctx context.Context, set *edges.Set, values *indexValues) error {
	defer c.departures.Finish()
	return set.Visit(ctx, func(lane int, e *edges.Edge) {
		l, source := &c.lanes[lane], handleOf(e.From)
		c.departures.Lane(lane).For(source.hash()).Append(l.record(source, uint64(handleOf(e.To)), uint64(e.Label), nil))
		values.addEdge(lane, e.Label, e.Properties)
		c.step(l)
	})
}

// step counts progress in batches, so that workers do not fight over the counter.
func (c *Census) step(l *lane) {
	const batch = 1 << 12
	l.steps++
	if l.steps == batch {
		c.space.Done.Add(batch)
		l.steps = 0
	}
}

// sum adds up the lanes.
func (c *Census) sum() *report.Shape {
	all := newSums(len(c.mapping.VertexLabels.List))
	for i := range c.lanes {
		all.add(&c.lanes[i].sums)
		c.space.Done.Add(c.lanes[i].steps)
	}
	shape := &report.Shape{Largest: all.largest.list, Heavy: all.heavy, Degrees: all.degrees[:]}
	for len(shape.Degrees) > 0 && shape.Degrees[len(shape.Degrees)-1] == (report.Degrees{}) {
		shape.Degrees = shape.Degrees[:len(shape.Degrees)-1]
	}
	for i, label := range all.labels {
		label.Name = c.mapping.VertexLabels.List[i].Name
		if label.Vertices() > 0 {
			shape.Labels = append(shape.Labels, label)
		}
	}
	slices.SortFunc(shape.Labels, func(a, b report.Label) int {
		return cmp.Or(cmp.Compare(b.Vertices(), a.Vertices()), cmp.Compare(a.Name, b.Name))
	})
	return shape
}

// handle names a vertex, new or stored, in few bytes. A stored vertex's is its id, which is even.
type handle uint64

func newHandle(number uint64) handle { return handle(number<<1 | 1) }

func handleOf(ref keymap.Ref) handle {
	if ref.Kind() == keymap.New {
		return newHandle(ref.Number())
	}
	return handle(ref.ID())
}

func (h handle) isNew() bool { return h&1 == 1 }

// hash picks a bin by its top half, and a share of that by its bottom half.
func (h handle) hash() uint64 {
	high, low := bits.Mul64(uint64(h), 0x9e3779b97f4a7c15)
	return (high ^ low ^ low>>29) * 0xbf58476d1ce4e5b9
}

// record is valid until the lane's next.
func (l *lane) record(h handle, a, b uint64, rest []byte) []byte {
	l.buffer = append(binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(l.buffer[:0], uint64(h)), a), b), rest...)
	return l.buffer
}

func parse(record []byte) (h handle, a, b uint64, rest []byte) {
	first, i := binary.Uvarint(record)
	a, j := binary.Uvarint(record[i:])
	b, k := binary.Uvarint(record[i+j:])
	return handle(first), a, b, record[i+j+k:]
}
