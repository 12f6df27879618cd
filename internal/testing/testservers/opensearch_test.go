//go:build servers && long

package testservers

import (
	"net/http"
	"testing"

	"jgload/internal/testing/testgraph"
)

func TestOpenSearchKeepsItsDocumentsThroughAKill(t *testing.T) {
	server := StartOpenSearch(t, OpenSearchOptions{})
	search := testgraph.Search{URL: server.URL, Prefix: "kept"}
	search.Put(t, "all", "1", map[string]any{"name": "Ann"})
	server.Kill()
	if search.Do(t.Context(), http.MethodGet, "/", nil, nil) == nil {
		t.Fatal("the killed server answers")
	}
	server.Start()
	if got := search.Documents(t, "all"); got["1"]["name"] != "Ann" {
		t.Errorf("the documents are %v", got)
	}
}
