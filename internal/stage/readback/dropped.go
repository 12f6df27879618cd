package readback

import (
	"context"
	"encoding/binary"
	"slices"
	"sync/atomic"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/reread"
	"jgload/internal/store"
	"jgload/internal/work"
)

// CountIDs is the number of uint64s in some streams.
func CountIDs(streams exchange.In) int64 { return streams.Size() / 8 }

// Dropped drains streams of vertex ids, counting them as progress. It shows those that the graph lacks to found, in
// batches, and returns their number.
func Dropped(
	ctx context.Context, space *work.Space, graph *stored.Graph, vertices []*spill.Stream, found func(context.Context, []uint64) error,
) (int64, error) {
	later, err := reread.New(ctx, space, graph, stored.OfKeys, CountIDs(vertices))
	if err != nil {
		return 0, err
	}
	if later != nil {
		vertices, err = notScanned(ctx, space, later, vertices)
		if err != nil {
			return 0, err
		}
	}
	var dropped atomic.Int64
	err = space.Each(ctx, len(vertices), func(ctx context.Context, _, i int) error {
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

// notScanned drains streams of vertex ids, and returns those that a scan does not find.
func notScanned(ctx context.Context, space *work.Space, later *reread.Set, vertices []*spill.Stream) (missed []*spill.Stream, _ error) {
	exists := store.Prefixed(janus.ExistsColumn)
	err := space.Each(ctx, len(vertices), func(_ context.Context, worker, i int) error {
		var note [8]byte
		for id := range exchange.In(vertices[i : i+1]).DrainUint64s {
			binary.BigEndian.PutUint64(note[:], id)
			later.AskVertex(worker, id, exists, note[:])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for range space.Workers {
		missed = append(missed, space.NewStream())
	}
	return missed, later.Answer(ctx, func(worker int, note []byte, cells stored.Cells) error {
		if len(cells) == 0 {
			missed[worker].AppendUint64(binary.BigEndian.Uint64(note))
		} else {
			space.Done.Add(1)
		}
		return nil
	})
}
