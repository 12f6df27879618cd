//go:build servers

package acceptance

import (
	_ "embed"
	"encoding/json"
	"strings"
	"testing"

	"jgload/internal/client/groovy"
	"jgload/loader"
)

var (
	withMetrics = []string{"metrics.enabled=true"}
	// withCache never lets an answer expire, so that no test passes by being slow.
	withCache = []string{"cache.db-cache=true", "cache.db-cache-time=0", "cache.db-cache-size=5000000"}
)

func TestMetricsDoNotHideCassandra(t *testing.T) {
	t.Parallel()
	g := newGraph(t, withMetrics...)
	g.applySchema(chainSchema)
	first, second := g.writeChain(0, 5, 1), g.writeChain(5, 5, 1)
	g.load(0, with(first, byCQL...)...)
	g.load(0, with(second, byGremlin...)...)
	g.load(0, with(first, byGremlin...)...)
	g.load(0, second...)
	g.holds(with(chain(0, 5, 1), chain(5, 5, 1)...)...)
	g.verifies()
	g.answers("graph.variables().keys()", "")
}

// ledgerInVariables is what the first release left in the variables of a graph with metrics.enabled: a job that is done, and
// one that was killed.
//
//go:embed testdata/ledger-in-variables.json
var ledgerInVariables []byte

func TestALedgerInTheVariablesMovesToItsTable(t *testing.T) {
	t.Parallel()
	g := newGraph(t, withMetrics...)
	g.applySchema(chainSchema)
	g.load(0, g.writeChain(0, 5, 1)...)
	const position = `{"version":1}`
	variables := map[string]string{"theirs": "kept", "jgload/syncs/a/b": `["t"]`, "jgload/sync/a/b/head": position}
	must(t, json.Unmarshal(ledgerInVariables, &variables))

	// The second time is as after a move that was interrupted.
	for _, flags := range [][]string{{"--server-only"}, nil} {
		g.Query(t, "given.each { name, text -> graph.variables().set(name, text) }; []", map[string]any{"given": variables})
		var jobs []loader.Job
		g.run(0, with([]string{"jobs", "list", "--json"}, flags...)...).decodes(&jobs)
		if len(jobs) != 3 || jobs[1].State != "done" || jobs[2].State != "writing" || jobs[2].Parts.Delivered != 1 {
			t.Fatalf("want our job, then the two from the variables: %+v", jobs)
		}
		g.answers("graph.variables().keys()", "theirs")
	}
	g.answers(groovy.Store+`jgloadStore.session.execute('SELECT blobAsText(value) FROM ' + jgloadStore.keyspaceName +
		".jgload_ledger WHERE key = textAsBlob('sync/a/b') AND column1 = textAsBlob('head')")*.getString(0)`, position)

	more := g.writeChain(5, 5, 1)
	g.load(2, more...).says("half written")
	g.run(0, "jobs", "abandon", "last")
	g.load(0, more...)
	g.holds(with(chain(0, 5, 1), chain(5, 5, 1)...)...)
}

// onAnotherInstance runs a script in which m manages the same graph, as another server would, and commits.
func (g *graph) onAnotherInstance(script string) {
	g.t.Helper()
	g.query(`def settings = graph.configuration.localConfiguration, builder = JanusGraphFactory.build()
		settings.keys.each { builder.set(it, settings.getProperty(it)) }
		def other = builder.set('graph.unique-instance-id', 'other').open()
		try {
			def m = other.openManagement()
			` + script + `
			m.commit()
		} finally {
			other.close()
		}
		[]`)
}

func TestAnIndexThatAnotherInstanceMadeIsFilled(t *testing.T) {
	t.Parallel()
	// The server would hear of the change in an hour, and so the test need not be quicker than its news.
	g := newGraph(t, with(withCache, "index.search.backend=lucene", "index.search.directory="+t.TempDir(), "log.janusgraph.read-interval=3600000")...)
	g.applySchema(peopleSchema)
	g.load(0, g.file("v.csv", "~id,~label,age", "1,person,30"))
	g.onAnotherInstance(`def pet = m.makeVertexLabel('pet').make(), age = m.getPropertyKey('age')
		m.buildIndex('petSearch', Vertex).addKey(age).indexOnly(pet).buildMixedIndex('search')
		m.buildIndex('petsByAge', Vertex).addKey(age).indexOnly(pet).buildCompositeIndex()`)

	if p := g.run(0, "schema", "dump"); !strings.Contains(p.stdout.String(), "petSearch") {
		t.Errorf("the dump lacks the index: %v", p)
	}
	g.load(0, g.file("w.csv", "~id,~label,age", "2,pet,3", "3,pet,4"))
	g.Reopen(t)
	g.answers("graph.indexQuery('petSearch', 'v.age:[1 TO 9]').vertexTotals()", "2")
	g.holds("person:1 age=30", "pet:2 age=3", "pet:3 age=4")
}

func TestAnEdgeIndexMayHaveKeysWithManyValues(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(peopleSchema + "\n  byTag: {element: edge, keys: [tags]}\n  byTagAndYear: {element: edge, keys: [tags, since]}")
	vertices := g.file("v.csv", "~id", "1", "2")
	g.load(0, with(byImport, vertices, g.file("e.csv", "~from,~to,~label,tags,since", "1,2,likes,a,2001", "2,1,likes,a,"))...)
	g.holds("vertex:1", "vertex:2", "vertex:1 -likes-> vertex:2 since=2001 tags=a", "vertex:2 -likes-> vertex:1 tags=a")
	g.verifies()

	g.load(0, with(with(byCQL, updating...), g.file("f.csv", "~from,~to,~label,tags", "1,2,likes,b"))...)
	updated := []string{"vertex:1", "vertex:2", "vertex:1 -likes-> vertex:2 since=2001 tags=b", "vertex:2 -likes-> vertex:1 tags=a"}
	g.holds(updated...)
	g.load(0, with(byCQL, g.file("g.csv", "~from,~to,~label,tags,since", "1,1,knows,c,2002"))...)
	g.run(0, "jobs", "undo", "last")
	g.holds(updated...)
	g.dropEverything()
}
