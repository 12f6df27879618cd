package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/client/search"
	"jgload/internal/janus"
	"jgload/internal/retry"
	"jgload/internal/store"
)

// searchBackends implements store.SearchBackends.
type searchBackends struct {
	client   *gremlin.Client
	retryFor time.Duration
}

// searchAnswer is that to groovy.DescribeSearch.
type searchAnswer struct {
	store.SearchBackend
	Reply  string // of the search server
	IsBusy bool
}

var errSearchBusy = errors.New("the search server is busy")

// ask waits for a search server that is busy, and not for one that is absent.
func (s searchBackends) ask(ctx context.Context, backend, index, query string) (answer searchAnswer, err error) {
	bindings := map[string]any{"backend": backend, "indexName": index, "query": query}
	request := func() error {
		answer = searchAnswer{}
		if err := submitJSON(ctx, s.client, groovy.DescribeSearch+groovy.Mixed, bindings, &answer); err != nil || !answer.IsBusy {
			return err
		}
		return errSearchBusy
	}
	gaveUp, err := retry.While(ctx, cmp.Or(s.retryFor, retry.DefaultLimit), request, func(err error) bool { return err == errSearchBusy })
	if gaveUp {
		return answer, nil // Its Failure says so.
	}
	return answer, err
}

// markOpenSearch sets IsOpenSearch where it matters. A search server that is away is no error here: it stops a job that needs it.
func (s searchBackends) markOpenSearch(ctx context.Context, catalog *janus.Catalog) error {
	for _, ix := range catalog.Indexes {
		if !slices.ContainsFunc(ix.Fields, ix.HasShapeLists) {
			continue
		}
		// The version and the distribution are hidden from JanusGraph, which needs OpenSearch to pass for Elasticsearch 7.
		answer, err := s.ask(ctx, ix.Backend, "", "?filter_path=tagline")
		if err != nil {
			return fmt.Errorf("asking JanusGraph whether its backend %q is OpenSearch: %w", ix.Backend, err)
		}
		ix.IsOpenSearch = strings.Contains(answer.Reply, "OpenSearch")
	}
	return nil
}

func (s searchBackends) Describe(ctx context.Context, backend, index string) (store.SearchBackend, error) {
	answer, err := s.ask(ctx, backend, index, search.IdentityQuery)
	if err != nil {
		return store.SearchBackend{}, fmt.Errorf("asking JanusGraph for the search server of its backend %q "+
			"(--search none leaves that to JanusGraph): %w", backend, err)
	}
	if answer.Reply != "" {
		identity, err := search.ReadIdentity(index, []byte(answer.Reply))
		if err != nil {
			answer.Failure = err.Error()
		}
		answer.Identity = string(identity)
	}
	return answer.SearchBackend, nil
}
