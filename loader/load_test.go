//go:build servers

package loader_test

import (
	"os"
	"path/filepath"
	"testing"

	"jgload/internal/testing/testgraph"
	"jgload/loader"
)

func newGraph(t *testing.T) *testgraph.Graph {
	g := testgraph.New(t)
	g.Query(t, `
		def m = graph.openManagement()
		m.buildIndex('byUid', Vertex).addKey(m.makePropertyKey('uid').dataType(String).make()).buildCompositeIndex()
		m.makePropertyKey('name').dataType(String).make()
		m.commit()`, nil)
	return g
}

func options(t *testing.T, g *testgraph.Graph, csv string) loader.Options {
	path := filepath.Join(t.TempDir(), "vertices.csv")
	if err := os.WriteFile(path, []byte(csv), 0o600); err != nil {
		t.Fatal(err)
	}
	return loader.Options{
		Connection: loader.Connection{GremlinURL: g.URL, Graph: g.Name}, Inputs: []loader.Input{{Path: path}}, Key: "uid", TempDir: t.TempDir(),
	}
}

func wantLoad(t *testing.T, opt loader.Options, state string, vertices loader.Counts) {
	t.Helper()
	result, err := loader.Load(t.Context(), opt)
	if err != nil {
		t.Fatal(err)
	}
	if result.State != state || result.Vertices != vertices {
		t.Errorf("the job is %s with %+v, want %s with %+v", result.State, result.Vertices, state, vertices)
	}
}

// A job on an empty graph leaves a list of its keys, which the next job takes for all that the graph has.
func TestAVertexAddedDuringTheFirstJobIsFoundByTheNext(t *testing.T) {
	g := newGraph(t)
	first := options(t, g, "~id,name\nann,Ann\n")
	first.Engine = "sstable"
	first.Progress = during(t, g, "resolve", `g.addV().property('uid', 'bo').property('name', 'Bo').iterate()`)
	wantLoad(t, first, loader.Loaded, loader.Counts{Read: 1, Created: 1})
	wantLoad(t, first, loader.AlreadyLoaded, loader.Counts{Read: 1, Existing: 1})
	wantLoad(t, options(t, g, "~id,name\nann,Ann\nbo,Bo\ncy,Cy\n"), loader.Loaded, loader.Counts{Read: 3, Created: 1, Existing: 2})
	if got := g.Query(t, `g.V().values('uid').toList().sort().join(' ')`, nil)[0]; got != "ann bo cy" {
		t.Errorf("the graph has %q", got)
	}
}
