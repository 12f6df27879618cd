//go:build servers

package acceptance

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

//go:embed testdata/search.groovy
var searchScript string

const (
	notesSchema = `
edgeLabels: {cites: {}}
propertyKeys:
  bulkLoader.vertex.id: {type: String}
  text: {type: String}
  year: {type: Integer}
indexes:
  byKey: {keys: [bulkLoader.vertex.id], unique: true}
`
	searchIndexes = `
  byText: {keys: [text], backend: search}
  byYear: {element: edge, keys: [year], backend: search}
`
	// searchNotes counts what each of those finds.
	searchNotes = "[graph.indexQuery('byText', 'v.text:note').vertexStream(), graph.indexQuery('byYear', 'e.year:2000').edgeStream()]*.count()"
)

// searchGraph has the backend `search`. Unless that is OpenSearch, it is Lucene, whose files are in a folder.
type searchGraph struct {
	*graph
	folder string
}

func newSearchGraph(t *testing.T, settings ...string) searchGraph {
	folder := t.TempDir()
	lucene := []string{"index.search.backend=lucene", "index.search.directory=" + folder}
	return searchGraph{newGraph(t, slices.Concat(settings, lucene, quickLog)...), folder}
}

// searchBackend makes graphs like newSearchGraph.
type searchBackend func(t *testing.T, settings ...string) searchGraph

// eachBackend runs a test on Lucene, and with the tag long on OpenSearch too.
func eachBackend(t *testing.T, test func(*testing.T, searchBackend)) {
	t.Parallel()
	backends := map[string]searchBackend{"Lucene": newSearchGraph}
	if long {
		backends["OpenSearch"] = func(t *testing.T, settings ...string) searchGraph {
			return searchGraph{graph: newGraphWithSearch(t, "", with(settings, refreshedByJanusGraph)...)}
		}
	}
	for name, backend := range backends {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, backend)
		})
	}
}

// notes writes files with n vertices and as many edges.
func (g searchGraph) notes(prefix string, n int) []string {
	vertices, edges := []string{"~id,text"}, []string{"~from,~to,~label,year"}
	for i := range n {
		vertices = append(vertices, fmt.Sprint(prefix, i, ",a note"))
		edges = append(edges, fmt.Sprint(prefix, i, ",", prefix, "0,cites,2000"))
	}
	return []string{g.file(prefix+"-v.csv", vertices...), g.file(prefix+"-e.csv", edges...)}
}

// block keeps Lucene from opening an index for writing, until the function is called.
func (g searchGraph) block(index string) (unblock func()) {
	lock := filepath.Join(g.folder, index, "write.lock")
	must(g.t, errors.Join(os.RemoveAll(lock), os.MkdirAll(lock, 0o700)))
	return func() {
		must(g.t, os.Remove(lock))
	}
}

func TestAMixedIndexHasItsOwnLimits(t *testing.T) {
	t.Parallel()
	g := newSearchGraph(t)
	g.applySchema(notesSchema)
	g.query(`def m = graph.openManagement(), index = m.buildIndex('wide', Vertex)
		for (i in 1..20) index.addKey(m.makePropertyKey('k' + i).dataType(String).make())
		index.addKey(m.makePropertyKey('code').dataType(String).make(), Mapping.STRING.asParameter()).buildMixedIndex('search')
		m.commit()`)
	const count = "[g.V().has('code', textPrefix('€')), g.V().has('k1', textContains('word'))]*.toList()*.size()"

	codes := g.file("codes.csv", "~id,code", "short,€", "longest,"+strings.Repeat("€", 10_922), "over,"+strings.Repeat("€", 10_923))
	g.untouched(func() { g.load(4, codes).saysAt("codes.csv:4", "code", "32766 bytes") })
	g.load(3, codes, "--max-errors", "1").reports(counts{Created: 2, Rejected: 1}, counts{})
	g.answers(count, "2 0")

	for i, engine := range [][]string{byGremlin, with(byCQL, "--reindex")} {
		row := func(words int) string { return fmt.Sprint(i, "-", words, ",", strings.Repeat("word ", words)) }
		g.load(0, with(engine, g.file("long.csv", "~id,k1", row(800), row(20_000)))...)
	}
	g.answers(count, "2 4")
}

func TestAJobFailsUntilItsElementsAreInTheMixedIndex(t *testing.T) {
	t.Parallel()
	g := newSearchGraph(t, "metrics.enabled=true")
	g.applySchema(notesSchema + searchIndexes)

	first := g.notes("a", 5)
	unblock := g.block("byText")
	g.load(1, first...).says("search", "mixed indexes", "write.lock")
	unblock()
	unblock = g.block("byYear")
	g.load(1, first...).says("search", "mixed indexes", "write.lock")
	unblock()
	g.load(0, first...)
	g.answers(searchNotes, "5 5")

	g.Reopen(t) // which closes Lucene's writers
	second := with(g.notes("b", 3), with(byCQL, "--reindex")...)
	unblock = g.block("byText")
	g.load(1, second...).says("byText", "incomplete")
	unblock()
	g.load(0, second...).says("byText", "8 documents")
	g.answers(searchNotes, "8 8")
	g.verifies()
}

func TestReindexOfMoreThanLuceneCounts(t *testing.T) {
	t.Parallel()
	g := newSearchGraph(t)
	g.applySchema(notesSchema + searchIndexes)
	g.load(0, with(g.notes("a", 1500), with(byCQL, "--reindex")...)...).says("byText", "1500 documents")
	g.answers(searchNotes, "1500 1500")
	g.verifies()
}

func TestVerifyFindsWhatAMixedIndexLacks(t *testing.T) {
	t.Parallel()
	g := newSearchGraph(t)
	g.applySchema(notesSchema + searchIndexes)
	unblock := []func(){g.block("byText"), g.block("byYear")}
	g.query("g.addV().property(keyProperty, 'lost').property('text', 'a note').as('v').addE('cites').to('v').property('year', 2000).iterate()")
	unblock[0]()
	unblock[1]()

	// JanusGraph keeps the document of a vertex that loses its last value, so the number of documents is right.
	g.load(0, g.notes("a", 3)...)
	g.query("g.V().has(keyProperty, 'a1').properties('text').drop().iterate()")
	g.answers(searchNotes, "2 3")
	found := g.verify(5)
	if text := fmt.Sprint(found.Listed); found.Differences != 2 || !containsAll(text, []string{"missing-index-entry", "byText", "byYear"}) {
		t.Errorf("want a vertex and an edge that their mixed indexes lack: %s", text)
	}
}

func TestASearchBackendMayShowItsWritesLate(t *testing.T) {
	t.Parallel()
	g := newSearchGraph(t)
	g.Query(t, searchScript, map[string]any{"quirk": "lag"})
	g.applySchema(notesSchema + searchIndexes)
	g.load(0, with(g.notes("a", 300), with(byCQL, "--reindex")...)...)
	g.verifies()
	g.answers(searchNotes, "300 300")
}

func TestALuceneIndexOutlivesLateNewsOfItself(t *testing.T) {
	t.Parallel()
	g := newSearchGraph(t)
	g.Query(t, searchScript, map[string]any{"quirk": "news"})
	g.applySchema(notesSchema)
	g.load(0, g.notes("a", 3)...)
	g.applySchema(notesSchema + searchIndexes)
	g.query("g.addV().property('text', 'another note').iterate()")
	g.answers(searchNotes, "4 3")
	g.answers("g.V().has('text', textContains('another')).values('text')", "another note")
}

func TestSchemaApplyEnablesNoMixedIndexThatLacksElements(t *testing.T) {
	t.Parallel()
	g := newSearchGraph(t)
	g.applySchema(notesSchema)
	g.load(0, g.notes("a", 3)...)
	unblock := g.block("byText")
	g.run(1, "schema", "apply", g.file("schema.yaml", notesSchema+searchIndexes)).says("byText", "failed", "the same command")
	g.answers("g.V().has('text', textContains('note')).toList().size()", "3")
	unblock()
	g.applySchema(notesSchema + searchIndexes)
	g.answers(searchNotes, "3 3")
}
