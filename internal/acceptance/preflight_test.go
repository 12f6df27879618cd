//go:build servers

package acceptance

import "testing"

const uncoveredSchema = `def m = graph.openManagement(), day = java.time.Duration.ofDays(1)
	m.setTTL(m.makePropertyKey('token').dataType(String).make(), day)
	m.setTTL(m.makeEdgeLabel('visited').make(), day)
	m.makeVertexLabel('hub').partition().make()
	m.makeVertexLabel('event').setStatic().make()
	m.makePropertyKey('anything').dataType(Object).make()
	m.commit()`

func TestPreflightRefusesWhatItCannotEncode(t *testing.T) {
	t.Parallel()
	g := newPeopleGraph(t)
	g.query(uncoveredSchema)
	for _, c := range []struct{ name, cause, vertices, edges string }{
		{"token", "TTL", "~id,token\n1,t", ""},
		{"visited", "TTL", "~id\n1", "1,1,visited"},
		{"hub", "partitioned", "~id,~label\n1,hub", ""},
		{"event", "static", "~id,~label\n1,event", ""},
		{"anything", "Object", "~id,anything\n1,a", ""},
	} {
		g.subtest(c.name, func(g *graph) {
			g.refuses([]string{g.file("v.csv", c.vertices), g.file("e.csv", "~from,~to,~label", c.edges)}, c.name, c.cause)
		})
	}
	g.subtest("a keyspace of another graph", func(g *graph) {
		other := newPeopleGraph(g.t)
		g.refuses([]string{g.file("v.csv", "~id", "1"), "--keyspace", other.Keyspace}, other.Keyspace, "instance")
		other.holds()
	})
	g.rule("what the input does not use is no obstacle", func(g *graph, gained func(...string)) {
		g.load(0, g.file("v.csv", "~id,~label", "1,person"))
		gained("person:1")
	})
}

func TestPreflightRefusesCustomVertexIDs(t *testing.T) {
	t.Parallel()
	g := newGraph(t, "graph.set-vertex-id=true")
	g.refuses([]string{g.file("v.csv", "~id", "1")}, "graph.set-vertex-id")
}

func TestPreflightRefusesAMixedIndex(t *testing.T) {
	t.Parallel()
	g := newGraph(t, "index.search.backend=lucene", "index.search.directory="+t.TempDir())
	g.applySchema(peopleSchema + "\n  searchAge: {keys: [age], backend: search}")
	g.refuses([]string{g.file("v.csv", "~id,age", "1,30")}, "searchAge", "mixed")
	g.load(0, g.file("v.csv", "~id,name", "1,Ann"))
	g.holds("vertex:1 name=Ann")

	// An index on edges takes nothing from a job of vertices, nor from its undo.
	g.applySchema(peopleSchema + "\n  searchEdges: {element: edge, keys: [name], backend: search}")
	g.load(0, g.file("w.csv", "~id,name", "2,Bob"))
	g.undo("last")
	g.holds("vertex:1 name=Ann")
}

func (g *graph) refuses(args []string, words ...string) {
	g.t.Helper()
	g.untouched(func() {
		g.load(2, with(args, byImport...)...).says(words...)
		g.load(2, with(args, byCQL...)...).says(words...)
	})
}
