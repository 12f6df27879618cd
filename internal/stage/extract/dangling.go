package extract

import (
	"context"
	"sync"

	"jgload/internal/archive"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/work"
)

const (
	verticesPerBin = 1 << 16 // few enough to be searched in a core's cache
	maxMissing     = 1 << 20 // they are kept in memory
)

// DropDangling takes out the edges whose target is no vertex: a ghost, or one that came or went during the scan.
// It returns how many.
func DropDangling(ctx context.Context, space *work.Space, vertices, edges *Elements) (dropped int64, _ error) {
	bins := min(work.PowerOfTwo(vertices.Count/verticesPerBin), max(space.MaxBins/2, 1))
	ids := space.NewBins(space.Workers, bins)
	targets := space.NewBins(space.Workers, bins)
	err := space.Lanes(ctx, func(ctx context.Context, lane int) error {
		if err := scatter(ctx, space, vertices, lane, ids); err != nil {
			return err
		}
		return scatter(ctx, space, edges, lane, targets)
	})
	if err != nil {
		return 0, err
	}

	var mu sync.Mutex
	missing := map[uint64]bool{}
	err = space.Each(ctx, bins, func(_ context.Context, _, bin int) error {
		present := make(map[uint64]struct{}, exchange.Bin(ids, bin).Size()/8)
		for id := range exchange.Bin(ids, bin).DrainUint64s {
			present[id] = struct{}{}
		}
		for id := range exchange.Bin(targets, bin).DrainUint64s {
			if _, found := present[id]; found {
				continue
			}
			mu.Lock()
			missing[id] = true
			dropped++
			tooMany := len(missing) > maxMissing
			mu.Unlock()
			if tooMany {
				return work.Refuse("edges lead to more than %d vertices that do not exist, so nothing was exported; "+
					"stop what writes to the graph, or run `jgload verify` to see them", maxMissing)
			}
		}
		return nil
	})
	edges.missing = missing
	edges.Count -= dropped
	return dropped, err
}

// scatter puts the ids of a lane's vertices, or the targets of its edges, into bins.
func scatter(ctx context.Context, space *work.Space, e *Elements, lane int, bins *spill.Bins) error {
	const golden = 0x9e3779b97f4a7c15
	to := bins.Lane(lane)
	defer to.Finish()
	return e.Each(ctx, space, e.Streams[lane].Read(), func(r *archive.Record, _ []byte) error {
		id := r.ID
		if e.Edges {
			id = r.To
		}
		to.For(id * golden).AppendUint64(id)
		return nil
	})
}
