package ids

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/janus"
)

// claimScript takes one block from the server's own authority, and returns its first id, its size and its partition.
// A row's key starts with its partition, so a backend that keeps rows in order, as HBase does, places them by it.
const claimScript = `
def features = graph.backend.storeFeatures, partition = features.distributed && features.keyOrdered ? spread : usual
def block = graph.backend.getIDAuthority().getIDBlock(partition, space, java.time.Duration.ofMinutes(2))
[block.getId(0), block.numIds(), partition as long]`

// maxShares bounds the partitions of one job, and so the runs of its pool.
const maxShares = 32

// ExtendThrough is Authority.Extend for any backend. The server waits out ids.authority.wait-time for each block.
func ExtendThrough(ctx context.Context, server *gremlin.Client, layout janus.IDLayout, space janus.Namespace, pool Pool, need uint64) (Pool, error) {
	partitions := uint64(1) << layout.PartitionBits
	shares, firstPartition := min(partitions, maxShares), rand.Uint64N(partitions)
	for pool.Size() < need {
		spread := layout.Partition
		if space == janus.VertexIDs {
			share := pool.Size() * shares / need
			spread = (firstPartition + share*partitions/shares) % partitions
		}
		run, err := claimThrough(ctx, server, layout, space, spread)
		if err != nil {
			return nil, fmt.Errorf("claiming ids through JanusGraph Server: %w", err)
		}
		if last := len(pool) - 1; last >= 0 && run.follows(pool[last]) {
			pool[last].Count += run.Count
		} else {
			pool = append(pool, run)
		}
	}
	return pool, nil
}

func claimThrough(ctx context.Context, server *gremlin.Client, layout janus.IDLayout, space janus.Namespace, spread uint64) (Run, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	bindings := map[string]any{"usual": int32(layout.Partition), "spread": int32(spread), "space": int32(space)}
	block, err := server.Submit(ctx, claimScript, bindings)
	if err != nil {
		return Run{}, err
	}
	first, size, partition := uint64(block[0].(int64)), uint64(block[1].(int64)), uint64(block[2].(int64))
	return Run{
		Start: first >> layout.TagBits, Count: size,
		TagChange: first&(1<<layout.TagBits-1) ^ layout.Tag, PartitionChange: partition ^ layout.Partition,
	}, nil
}

func (r Run) follows(before Run) bool {
	return before.Start+before.Count == r.Start && before.TagChange == r.TagChange && before.PartitionChange == r.PartitionChange
}
