package graph

import (
	"context"
	"fmt"

	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/store"
)

// FillMixedIndex has the server fill a mixed index from the whole graph, which has at least so many vertices.
func (g *Graph) FillMixedIndex(ctx context.Context, run *job.Run, ix *janus.Index, vertices int64) (store.Reindexed, error) {
	run.Begin("reindex", vertices)
	done, err := g.Mixed.Reindex(ctx, ix.Name, run.Space.Done.Store)
	if err == nil && done.Failures > 0 {
		err = fmt.Errorf("the mixed index %q is incomplete: its reindexing had %d failures; "+
			"see the server's log, and run the same command again", ix.Name, done.Failures)
	}
	return done, err
}
