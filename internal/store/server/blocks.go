package server

import (
	"context"
	"fmt"

	"jgload/internal/client/gremlin"
	"jgload/internal/janus"
	"jgload/internal/store"
)

// claimScript takes one block from the server's own authority, and returns its first id, its size and its partition.
// A row's key starts with its partition, so a backend that keeps rows in order, as HBase does, places them by it.
const claimScript = `
def features = graph.backend.storeFeatures, partition = features.distributed && features.keyOrdered ? spread : usual
def block = graph.backend.getIDAuthority().getIDBlock(partition, space, java.time.Duration.ofMinutes(2))
[block.getId(0), block.numIds(), partition as long]`

// blockSource implements store.BlockSource.
type blockSource struct{ client *gremlin.Client }

func (s blockSource) ClaimBlock(ctx context.Context, space janus.Namespace, usual, spread uint64) (store.Block, error) {
	block, err := submit(ctx, s.client, claimScript, map[string]any{"usual": int32(usual), "spread": int32(spread), "space": int32(space)})
	if err != nil {
		return store.Block{}, fmt.Errorf("claiming ids through JanusGraph Server: %w", err)
	}
	return store.Block{First: uint64(block[0].(int64)), Size: uint64(block[1].(int64)), Partition: uint64(block[2].(int64))}, nil
}
