//go:build servers

package search_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/client/access"
	link "jgload/internal/client/search"
	"jgload/internal/document"
	"jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/store/search"
	"jgload/internal/testing/testgraph"
	"jgload/internal/testing/testservers"
)

const makeIndexes = `
def m = graph.openManagement(), age = m.makePropertyKey('the.age').dataType(Integer).make()
names.each { m.buildIndex(it, Vertex).addKey(age).buildMixedIndex('search') }
m.commit()
[]`

// rig is a graph with some mixed indexes on the Integer key the.age.
type rig struct{ *testgraph.Graph }

func (r rig) connect(t *testing.T, c graph.Connection, purpose graph.Purpose) *graph.Graph {
	t.Helper()
	c.GremlinURL, c.Graph = r.URL, r.Name
	g, err := c.Open(t.Context(), purpose, func(notice string) { t.Log(notice) })
	must(t, err)
	t.Cleanup(g.Close)
	return g
}

func open(t *testing.T, g *graph.Graph, name string) (store.SearchIndex, error) {
	t.Helper()
	indexes := g.Info.Catalog.Indexes
	format, err := document.NewFormat(indexes[slices.IndexFunc(indexes, func(ix *janus.Index) bool { return ix.Name == name })])
	must(t, err)
	return g.Search.Open(t.Context(), format)
}

var (
	must, wantError = search.Must, search.WantError
	aged            = search.Aged
)

func TestARealSearchServer(t *testing.T) {
	r := rig{testgraph.NewSearch(t, "metrics.enabled=true", "index.search.elasticsearch.create.ext.refresh_interval=-1",
		"index.search.elasticsearch.ingest-pipeline.piped=stamp")}
	r.Query(t, makeIndexes, map[string]any{"names": []any{"byÄge", "blocked", "replaced", "piped"}})
	g := r.connect(t, graph.Connection{}, graph.ToWrite)

	t.Run("documents", func(t *testing.T) { r.checkDocuments(t, g) })
	t.Run("a write block", func(t *testing.T) { r.checkBlocks(t, g) })
	t.Run("a deleted index", func(t *testing.T) { r.checkDeletion(t, g) })
	t.Run("logins and TLS", r.checkAccess)
	t.Run("a pipeline", func(t *testing.T) {
		_, err := open(t, g, "piped")
		if _, isUncovered := errors.AsType[store.Uncovered](err); !isUncovered {
			t.Errorf("got %v, want it left to JanusGraph", err)
		}
	})
	t.Run("none", func(t *testing.T) {
		if r.connect(t, graph.Connection{Search: []string{"none"}}, graph.ToWrite).Search != nil {
			t.Error("--search none has a Search")
		}
	})
}

func (r rig) checkDocuments(t *testing.T, g *graph.Graph) {
	const name = "byÄge"
	ix, err := open(t, g, name)
	must(t, err)
	if left := r.Search.Documents(t, name); len(left) > 0 {
		t.Errorf("opening has left %v", left)
	}
	r.Search.Put(t, name, "Sann", map[string]any{"the.age": -1})
	r.Search.Put(t, name, "sz-Sann-glx-3c8", map[string]any{"the.age": -1})

	want := map[store.Element]string{}
	documents := []store.Document{{Element: store.Element{Vertex: 8, Relation: 7, Type: 6, Target: 5}, Source: []byte(`{"the.age": 0}`)}}
	for i := range 2*link.PageSize + 5 {
		documents = append(documents, aged(uint64(i+1), i+1))
	}
	must(t, ix.Write(t.Context(), documents))
	changes := []store.Document{aged(1, 70), aged(2, `"old"`), {Element: store.Element{Vertex: 3}}, {Element: store.Element{Vertex: 1 << 40}}}
	refused, _ := errors.AsType[store.Refused](ix.Write(t.Context(), changes))
	if len(refused) != 1 || refused[0].Vertex != 2 || !strings.Contains(refused[0].Reason, "the.age") {
		t.Errorf("refused %v, want only vertex 2, for its field", refused)
	}
	var elements []store.Element
	for _, d := range documents {
		want[d.Element] = string(d.Source)
		elements = append(elements, d.Element)
	}
	want[changes[0].Element] = string(changes[0].Source)
	delete(want, changes[2].Element)

	got := map[store.Element]string{}
	must(t, ix.Read(t.Context(), elements, func(i int, source []byte) error {
		got[elements[i]] = string(source)
		return nil
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Read (-want +got):\n%s", diff)
	}
	clear(got)
	must(t, ix.List(t.Context(), func(d store.Document) error {
		got[d.Element] += string(d.Source)
		return nil
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("List (-want +got):\n%s", diff)
	}

	must(t, ix.Write(t.Context(), []store.Document{aged(1<<20, 1<<20)}))
	must(t, ix.Publish(t.Context()))
	const count = `[graph.indexQuery(name, 'v."the.age":1048576').vertexTotals() as String]`
	if found := r.Query(t, count, map[string]any{"name": name}); found[0] != "1" {
		t.Errorf("after Publish, JanusGraph finds %v documents, want 1", found)
	}
}

func (r rig) checkBlocks(t *testing.T, g *graph.Graph) {
	block := func(name string, isOn bool) {
		r.Search.Request(t, http.MethodPut, "/"+r.Search.Index("blocked")+"/_settings", map[string]any{"index.blocks." + name: isOn}, nil)
	}
	block("write", true)
	_, err := open(t, g, "blocked")
	wantError(t, err, r.Search.URL, "lift that block")
	_, err = open(t, r.connect(t, graph.Connection{}, graph.ToReadDirectly), "blocked")
	must(t, err)
	block("write", false)
	block("read_only_allow_delete", true)
	_, err = open(t, g, "blocked")
	wantError(t, err, r.Search.URL, "disk is full")
}

func (r rig) checkDeletion(t *testing.T, g *graph.Graph) {
	ix, err := open(t, g, "replaced")
	must(t, err)
	r.Search.Request(t, http.MethodDelete, "/"+r.Search.Index("replaced"), nil, nil)
	_, err = open(t, g, "replaced")
	wantError(t, err, r.Search.Index("replaced"), "is missing", "jgload schema drop")
	wantError(t, ix.Write(t.Context(), []store.Document{{Element: store.Element{Vertex: 1}}}), "index_not_found")
	wantError(t, ix.Publish(t.Context()), "was deleted during the job")

	must(t, ix.Write(t.Context(), []store.Document{aged(1, 1)}))
	wantError(t, ix.Publish(t.Context()), "was replaced during the job")
	_, err = open(t, g, "replaced")
	wantError(t, err, `"the.age" as long, not as integer`)
}

func (r rig) checkAccess(t *testing.T) {
	const password = "s3cret pass"
	authority := testservers.NewAuthority(t, "IP:127.0.0.1")
	front := testservers.StartSearchFront(t, r.Search.URL,
		testservers.SearchFrontOptions{User: "ann", Password: password, Authority: &authority, ClientCertificate: true})
	reach := func(address string, change func(*access.Options)) error {
		with := access.Options{User: "ann", Password: password, CAFile: authority.CA, CertFile: authority.Cert, KeyFile: authority.Key}
		change(&with)
		return r.connect(t, graph.Connection{Search: []string{address}, SearchAccess: with}, graph.ToWrite).Search.Reach(t.Context(), "search")
	}
	must(t, reach(front.Address, func(*access.Options) {}))
	for advice, change := range map[string]func(*access.Options){
		"--search-user": func(o *access.Options) { o.Password += "x" },
		"--search-ca":   func(o *access.Options) { o.CAFile = "" },
		"--search-cert": func(o *access.Options) { o.CertFile, o.KeyFile = "", "" },
		"--search-tls":  func(o *access.Options) { *o = access.Options{} },
	} {
		err := reach(front.Address, change)
		wantError(t, err, front.Address, advice, "--search none")
		if _, isRefusal := errors.AsType[*access.Error](err); !isRefusal || strings.Contains(err.Error(), password) {
			t.Errorf("%v is no refusal, or holds the password", err)
		}
	}
	wantError(t, reach(strings.TrimPrefix(r.Search.URL, "http://"), func(*access.Options) {}), "does not speak TLS")
}
