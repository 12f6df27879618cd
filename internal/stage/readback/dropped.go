package readback

import (
	"context"
	"slices"
	"sync/atomic"

	"jgload/internal/graph/stored"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/work"
)

// CountIDs is the number of uint64s in some streams.
func CountIDs(streams exchange.In) int64 { return streams.Size() / 8 }

// Dropped drains streams of vertex ids, counting them as progress. It shows those that the graph lacks to found, in
// batches, and returns their number.
func Dropped(
	ctx context.Context, space *work.Space, graph *stored.Graph, vertices []*spill.Stream, found func(context.Context, []uint64) error,
) (int64, error) {
	var dropped atomic.Int64
	err := space.Each(ctx, len(vertices), func(ctx context.Context, _, i int) error {
		batch := work.Batch[uint64]{Flush: func(ids []uint64) error {
			space.Done.Add(int64(len(ids)))
			slices.Sort(ids)
			missing, err := graph.Missing(ctx, slices.Compact(ids))
			if err != nil || len(missing) == 0 {
				return err
			}
			dropped.Add(int64(len(missing)))
			return found(ctx, missing)
		}}
		for id := range exchange.In(vertices[i : i+1]).DrainUint64s {
			if err := batch.Add(id); err != nil {
				return err
			}
		}
		return batch.Finish()
	})
	return dropped.Load(), err
}
