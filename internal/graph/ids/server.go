package ids

import (
	"context"
	"math/rand/v2"

	"jgload/internal/janus"
	"jgload/internal/store"
)

// maxShares bounds the partitions of one job, and so the runs of its pool.
const maxShares = 32

// ExtendThrough is Authority.Extend for any backend. The server waits out ids.authority.wait-time for each block.
func ExtendThrough(
	ctx context.Context, server store.BlockSource, layout janus.IDLayout, space janus.Namespace, pool Pool, need uint64,
) (Pool, error) {
	partitions := uint64(1) << layout.PartitionBits
	shares := min(partitions, maxShares)
	firstPartition := rand.Uint64N(partitions)
	for pool.Size() < need {
		spread := layout.Partition
		if space == janus.VertexIDs {
			share := pool.Size() * shares / need
			spread = (firstPartition + share*partitions/shares) % partitions
		}
		block, err := server.ClaimBlock(ctx, space, layout.Partition, spread)
		if err != nil {
			return nil, err
		}
		counter, tag := layout.SplitCount(block.First)
		run := Run{Start: counter, Count: block.Size, TagChange: tag ^ layout.Tag, PartitionChange: block.Partition ^ layout.Partition}
		if last := len(pool) - 1; last >= 0 && run.follows(pool[last]) {
			pool[last].Count += run.Count
		} else {
			pool = append(pool, run)
		}
	}
	return pool, nil
}

func (r Run) follows(before Run) bool {
	return before.Start+before.Count == r.Start && before.TagChange == r.TagChange && before.PartitionChange == r.PartitionChange
}
