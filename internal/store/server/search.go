package server

import (
	"context"
	"fmt"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/client/search"
	"jgload/internal/store"
)

// searchBackends implements store.SearchBackends.
type searchBackends struct{ client *gremlin.Client }

func (s searchBackends) Describe(ctx context.Context, backend, index string) (store.SearchBackend, error) {
	var answer struct {
		store.SearchBackend
		Reply string
	}
	bindings := map[string]any{"backend": backend, "indexName": index, "query": search.IdentityQuery}
	if err := submitJSON(ctx, s.client, groovy.DescribeSearch+groovy.Mixed, bindings, &answer); err != nil {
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
