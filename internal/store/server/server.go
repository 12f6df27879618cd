// Package server reaches a graph through JanusGraph Server, on any storage backend, by the scripts of package groovy.
package server

import (
	"context"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/store"
)

// requestTimeout ends a request to a server that has stalled.
const requestTimeout = 5 * time.Minute

func submit(ctx context.Context, to *gremlin.Client, script string, bindings map[string]any, opt ...gremlin.Option) ([]any, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return to.Submit(ctx, script, bindings, opt...)
}

func submitJSON(ctx context.Context, to *gremlin.Client, script string, bindings map[string]any, into any, opt ...gremlin.Option) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return to.SubmitJSON(ctx, script, bindings, into, opt...)
}

// Dial opens a store. Its writes wait for retryFor for a server that is away, or for the usual time if that is 0.
func Dial(ctx context.Context, config gremlin.Config, retryFor time.Duration) (store.Store, error) {
	client, err := gremlin.Dial(ctx, config)
	if err != nil {
		return store.Store{}, err
	}
	return store.Store{
		Cells:           reader{client},
		Tombstones:      tombstones{client},
		Marks:           noMarks{},
		Blocks:          blockSource{client},
		LedgerTable:     ledgerTable{client},
		LedgerVariables: variables{client},
		Schema:          schemaServer{client, config},
		Shrinker:        shrinker{client},
		Reference:       reference{client},
		Cache:           cache{client},
		Commits:         commits{client},
		Mixed:           mixedIndexes{client, retryFor},
		SearchBackends:  searchBackends{client, retryFor},
		Variables:       variables{client},
		Transactions:    transactions{client, retryFor},
		Close:           func() { client.Close() },
	}, nil
}

// noMarks implements store.Marks. The server tells nothing that could prove a table unchanged.
type noMarks struct{}

func (noMarks) WriteMark(context.Context) string                         { return "" }
func (noMarks) MarkAfter(string, int) string                             { return "" }
func (noMarks) TableMark(context.Context) string                         { return "" }
func (noMarks) MayHavePurged(context.Context, time.Time) (string, error) { return "", nil }
