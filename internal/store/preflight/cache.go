package preflight

import (
	"context"
	"fmt"

	"jgload/internal/client/gremlin"
)

const clearCacheScript = "[graph.backend.edgeStore, graph.backend.indexStore]*.clearCache(); []"

// ClearCache empties the server's cache.db-cache, which has not heard of cells that went to Cassandra directly.
func (g *Graph) ClearCache(ctx context.Context, server *gremlin.Client) error {
	if !g.Cache {
		return nil
	}
	err := gremlin.Retry(ctx, 0, func() error {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		_, err := server.Submit(ctx, clearCacheScript, nil)
		return err
	})
	if err != nil {
		return fmt.Errorf("clearing the cache of JanusGraph Server: %w", err)
	}
	return nil
}
