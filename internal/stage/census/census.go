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
	"context"

	"jgload/internal/report"
	"jgload/internal/spill"
	"jgload/internal/stage/edges"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
)

// verticesPerBin keeps a bin's table near the size of a core's cache, where there can be bins enough.
const verticesPerBin = 1 << 16

// Census belongs to one job, and is taken once.
type Census struct {
	space     *work.Space
	recorders []*recorder // of each worker
	stored    exchange.In // each worker's stored vertices, until their number decides that of the bins
}

// New returns a census that waits for its stored vertices.
func New(space *work.Space) *Census {
	c := &Census{space: space}
	for range space.Workers {
		c.recorders = append(c.recorders, &recorder{progress: &space.Done})
		c.stored = append(c.stored, space.NewStream())
	}
	return c
}

// AddStored is for keymap.Options.Matched.
func (c *Census) AddStored(worker int, ref keymap.Ref, label uint32, slot int, key []byte) {
	if ref.IsVertex() {
		c.stored[worker].Append(c.recorders[worker].record(handleOf(ref), uint64(label), uint64(slot), key))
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
	vertices, departures := c.space.NewBins(c.space.Workers, bins), c.space.NewBins(c.space.Workers, bins)
	values, err := newIndexValues(c.space, m, int64(keys.Vertices), set.Counts.Created)
	if err != nil {
		return nil, err
	}
	if err := c.scatterVertices(ctx, keys, vertices, values); err != nil {
		return nil, err
	}
	if err := c.scatterEdges(ctx, set, departures, values); err != nil {
		return nil, err
	}
	indexes, err := values.mostShared(ctx)
	if err != nil {
		return nil, err
	}
	shape, err := join(ctx, c.space, m, c.recorders, vertices, departures)
	if err != nil {
		return nil, err
	}
	shape.Indexes = indexes
	return shape, nil
}

func (c *Census) scatterVertices(ctx context.Context, keys *keymap.Map, out *spill.Bins, values *indexValues) error {
	defer out.Finish()
	err := c.space.Each(ctx, len(keys.Bins), func(_ context.Context, worker, bin int) error {
		r := c.recorders[worker]
		number := keys.Bins[bin].FirstVertex
		for record := range keys.Bins[bin].Records.Read().All {
			v := keymap.ParseVertex(record)
			if v.Stored != 0 {
				continue
			}
			slot, key, _ := mapping.NextProperty(v.Properties)
			h := newHandle(number)
			out.Lane(worker).For(h.hash()).Append(r.record(h, uint64(v.Label), uint64(slot), key))
			values.addVertex(worker, v.Label, v.Properties)
			number++
			r.step()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.space.Each(ctx, len(c.stored), func(_ context.Context, worker, i int) error {
		for record := range c.stored[i].Drain().All {
			h, _, _, _ := parse(record)
			out.Lane(worker).For(h.hash()).Append(record)
		}
		return nil
	})
}

func (c *Census) scatterEdges(ctx context.Context, set *edges.Set, out *spill.Bins, values *indexValues) error {
	defer out.Finish()
	return set.Visit(ctx, func(worker int, e *edges.Edge) {
		r := c.recorders[worker]
		source := handleOf(e.From)
		out.Lane(worker).For(source.hash()).Append(r.record(source, uint64(handleOf(e.To)), uint64(e.Label), nil))
		values.addEdge(worker, e.Label, e.Properties)
		r.step()
	})
}
