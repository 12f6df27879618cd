package server

import (
	"context"
	"fmt"

	"jgload/internal/client/gremlin"
)

const clearCacheScript = "[graph.backend.edgeStore, graph.backend.indexStore]*.clearCache(); []"

// cache implements store.Cache.
type cache struct{ client *gremlin.Client }

func (c cache) Clear(ctx context.Context) error {
	err := gremlin.Retry(ctx, 0, func() error {
		_, err := submit(ctx, c.client, clearCacheScript, nil)
		return err
	})
	if err != nil {
		return fmt.Errorf("clearing the cache of JanusGraph Server: %w", err)
	}
	return nil
}
