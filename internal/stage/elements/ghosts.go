package elements

import (
	"context"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/readback"
	"jgload/internal/store"
	"jgload/internal/work"
)

// RemoveGhostEnds scans the graph for a job's edges, and removes what is stored of those of their ends that do not exist.
func RemoveGhostEnds(ctx context.Context, space *work.Space, server store.Transactions, graph *stored.Graph, job ids.Owned) error {
	vertices, err := graph.EstimateVertices(ctx)
	if err != nil {
		return err
	}
	ends := space.NewStream()
	decoder := graph.Decoder.Fork()
	for _, tokens := range graph.Ranges(vertices) {
		if err := graph.Cells.Scan(ctx, store.Scan{Table: janus.EdgeStore, Tokens: tokens}, func(c *store.Cell) bool {
			r, err := decoder.Relation(c.Column, c.Value)
			if err == nil && r.Kind == janus.EdgeCell && job.HasRelation(r.ID) && janus.IsOrdinary(r.Other) {
				ends.AppendUint64(r.Other)
			}
			return true
		}); err != nil {
			return err
		}
	}
	_, err = readback.Dropped(ctx, space, graph, []*spill.Stream{ends}, server.RemoveGhosts)
	return err
}
