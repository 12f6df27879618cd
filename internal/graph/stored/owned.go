package stored

import (
	"context"
	"sync/atomic"

	"jgload/internal/graph/ids"
	"jgload/internal/janus"
	"jgload/internal/store"
)

// Tally counts the vertices and edges of one job, and the vertices, values and edges of all others.
type Tally struct{ Vertices, Edges, Others int64 }

// Count scans a graph of about so many vertices for a job's elements. It may end early once enough returns true.
func (g *Graph) Count(ctx context.Context, catalog *janus.Catalog, job ids.Owned, vertices int64, enough func(Tally) bool) (Tally, error) {
	var ownVertices, ownEdges, others atomic.Int64
	tally := func() Tally { return Tally{ownVertices.Load(), ownEdges.Load(), others.Load()} }
	ranges := g.Ranges(vertices)
	err := store.AtMost(ctx, 4, len(ranges), func(ctx context.Context, i int) error {
		if enough(tally()) {
			return nil
		}
		decoder := g.Decoder.Fork()
		return g.ScanOutgoing(ctx, ranges[i], catalog, store.ValuesOnly, func(c *store.Cell) bool {
			_, isVertex := g.IDs.VertexOf(c.Key)
			r, err := decoder.Relation(c.Column, c.Value)
			switch {
			case !isVertex || err != nil || r.Incoming || r.Copy != nil:
			case !job.HasRelation(r.ID):
				others.Add(1)
			case r.Kind == janus.ExistsCell:
				ownVertices.Add(1)
			case r.Kind == janus.EdgeCell:
				ownEdges.Add(1)
			}
			return !enough(tally())
		})
	})
	return tally(), err
}

// CountOrdinary scans a graph of about so many vertices for those of a job that are neither static nor partitioned.
func (g *Graph) CountOrdinary(ctx context.Context, job ids.Owned, vertices int64) (int64, error) {
	var count atomic.Int64
	ranges := g.Ranges(vertices)
	err := store.AtMost(ctx, 4, len(ranges), func(ctx context.Context, i int) error {
		scan := store.Scan{Table: janus.EdgeStore, Tokens: ranges[i], Columns: [][]byte{janus.ExistsColumn}}
		return g.Cells.Scan(ctx, scan, func(c *store.Cell) bool {
			if id, isVertex := g.IDs.VertexOf(c.Key); isVertex && janus.IsOrdinary(id) && job.HasVertex(id) {
				count.Add(1)
			}
			return true
		})
	})
	return count.Load(), err
}
