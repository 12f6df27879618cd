//go:build servers

package testgraph_test

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"jgload/internal/testing/testgraph"
)

func TestASearchGraphHasIndexesOfItsOwnThatGoWithIt(t *testing.T) {
	g := testgraph.NewSearch(t)
	g.Query(t, `def m = graph.openManagement(), age = m.makePropertyKey('age').dataType(Integer).make()
		m.buildIndex('byAge', Vertex).addKey(age).buildMixedIndex('search'); m.commit(); []`, nil)
	id := g.Query(t, `Long.toString(g.addV().property('age', 7).next().id(), 36)`, nil)[0].(string)
	g.Search.Put(t, "byAge", "put", map[string]any{"age": 8})
	g.Search.Put(t, "byAge", "deleted", map[string]any{"age": 9})
	g.Search.Delete(t, "byAge", "deleted")
	want := map[string]map[string]any{id: {"age": json.Number("7")}, "put": {"age": json.Number("8")}}
	if got := g.Search.Documents(t, "byAge"); !reflect.DeepEqual(got, want) {
		t.Errorf("the documents are %v, want %v", got, want)
	}

	isKnown := func(part string) bool {
		var state json.RawMessage
		g.Search.Request(t, http.MethodGet, "/_cluster/state/metadata?filter_path=metadata."+part, nil, &state)
		return strings.Contains(string(state), g.Name)
	}
	if !isKnown("indices") || !isKnown("stored_scripts") {
		t.Error("the search server lacks the graph's index or its scripts")
	}
	if err := g.Drop(t.Context()); err != nil {
		t.Fatal(err)
	}
	if isKnown("indices") || isKnown("stored_scripts") {
		t.Error("the search server still has the graph's index or its scripts")
	}
}
