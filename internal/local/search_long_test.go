//go:build servers && long

package local

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"jgload/internal/testing/testgraph"
)

func TestLocalGraphsInASearchServer(t *testing.T) {
	ctx, h, search := t.Context(), newTestHome(t), newSearchServer(t)
	set := append(testgraph.SearchSettings(search.URL), "index.search.elasticsearch.bulk-refresh=true")
	var notices strings.Builder
	notice := func(text string) { fmt.Fprintln(&notices, text) }
	index := func(graph string) {
		h.expect(fmt.Sprintf(`def m = %s.openManagement(), name = m.makePropertyKey('name').dataType(String).make()
			m.buildIndex('byName', Vertex).addKey(name).buildMixedIndex('search'); m.commit(); []`, graph), "[]")
	}
	add := func(graph string) { h.expect(graph+"_traversal.addV().property('name', 'Ann').count()", "[1]") }
	expectFound := func(graph, count string) {
		t.Helper()
		h.expect(graph+".indexQuery('byName', 'v.name:ann').vertexTotals()", "["+count+"]")
	}

	t.Log("A graph that exists gets the backend, and so does a new one. They do not see each other's documents.")
	must(t, Up(ctx, h.dir, Options{Ports: h.ports, CassandraHeap: "1g", JanusGraphHeap: "512m", Set: []string{"ids.authority.wait-time=50"}}))
	saved, err := loadSettings(h.dir)
	must(t, err)
	first, other := saved.ownPrefix(FirstGraph), saved.ownPrefix("other")
	search.clearAtEnd(first)
	search.clearAtEnd(other)
	must(t, Up(ctx, h.dir, Options{Set: set}))
	must(t, Up(ctx, h.dir, Options{Graph: "other", Set: set}))
	index(FirstGraph)
	index("other")
	add(FirstGraph)
	expectFound(FirstGraph, "1")
	expectFound("other", "0")
	add("other")

	t.Log("A reset of one graph deletes its index alone, even if JanusGraph Server is down.")
	must(t, janusGraphProcess(h.dir).kill(ctx))
	must(t, Reset(ctx, h.dir, Options{Graph: "other", Set: []string{"index.search.index-name=" + search.Prefix}}))
	search.expect(other)
	search.expect(first, "byname")
	expectFound(FirstGraph, "1")

	t.Log("Under a prefix that the user chose, an index that the schema does not name stops a reset, and outlasts a removal.")
	index("other")
	add("other")
	search.Request(t, http.MethodPut, "/"+search.Index("foreign"), map[string]any{"aliases": map[string]any{search.Prefix: struct{}{}}}, nil)
	wantError(t, Reset(ctx, h.dir, Options{}), "may be another graph's: "+search.Index("foreign")+"\n")
	expectFound(FirstGraph, "1")
	expectFound("other", "1")
	must(t, Remove(ctx, h.dir, "other", notice))
	search.expect(search.Prefix, "foreign")

	t.Log("After a reset of all graphs, an index of the same name is empty.")
	must(t, Reset(ctx, h.dir, Options{}))
	index(FirstGraph)
	expectFound(FirstGraph, "0")

	t.Log("A graph can leave a search server that is gone, and jgload says what stays there.")
	must(t, janusGraphProcess(h.dir).kill(ctx))
	saved, err = loadSettings(h.dir)
	must(t, err)
	absent := fmt.Sprint("127.0.0.1:", freePorts(t).JMX)
	saved.Graph["index.search.hostname"] = absent
	must(t, saved.save(h.dir))
	wantError(t, Reset(ctx, h.dir, Options{}), "cannot use its search server at "+absent)
	var keys []string
	for _, setting := range set {
		keys = append(keys, strings.Split(setting, "=")[0])
	}
	wantError(t, Up(ctx, h.dir, Options{Unset: keys}), "cannot use its search server at "+absent)
	must(t, Reset(ctx, h.dir, Options{Unset: keys, Notice: notice}))
	for _, want := range []string{"another graph's: " + search.Index("foreign"), "stay in the search server at " + absent} {
		if !strings.Contains(notices.String(), want) {
			t.Errorf("no notice has %q:\n%s", want, &notices)
		}
	}

	t.Log("The empty graph does not get that index back.")
	wantError(t, Up(ctx, h.dir, Options{Set: set}), first+"_byname")
}
