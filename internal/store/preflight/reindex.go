package preflight

import (
	"context"
	"fmt"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/client/retry"
)

// Reindexed is what a finished reindex says of itself. Without failures, the search backend has accepted all its documents.
type Reindexed struct{ Scanned, Failures, Documents int64 }

// Reindex has the server fill a mixed index from the whole graph. One that is under way may have passed the job's
// elements before they were there, so it is waited for and then repeated.
func Reindex(ctx context.Context, server *gremlin.Client, index string, progress func(scanned int64)) (Reindexed, error) {
	for started := false; ; {
		var state struct {
			Reindexed
			Running, Known bool
		}
		limited, cancel := context.WithTimeout(ctx, requestTimeout)
		err := server.SubmitJSON(limited, groovy.Reindex+groovy.Mixed, map[string]any{"indexName": index, "start": !started}, &state)
		switch cancel(); {
		case err != nil:
			return Reindexed{}, fmt.Errorf("reindexing %q: %w", index, err)
		case started && !state.Known:
			return Reindexed{}, fmt.Errorf("the server has lost its reindexing of %q; run the same command again", index)
		case started && !state.Running:
			return state.Reindexed, nil
		}
		progress(state.Scanned)
		if err := retry.Sleep(ctx, 200*time.Millisecond); err != nil {
			return Reindexed{}, err
		}
		started = started || !state.Running
	}
}
