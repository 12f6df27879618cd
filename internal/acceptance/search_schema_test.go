//go:build servers

package acceptance

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"jgload/loader"
)

const shelfSchema = `
vertexLabels: {book: {}, draft: {}, hub: {partitioned: true}}
edgeLabels: {cites: {}, follows: {multiplicity: MANY2ONE}}
propertyKeys:
  bulkLoader.vertex.id: {type: String}
  title: {type: String}
  stars: {type: Integer}
  loans: {type: Integer, cardinality: LIST}
  weight: {type: Double}
  page: {type: Integer}
  note: {type: String}
  blob: {type: Object}
indexes:
  byKey: {keys: [bulkLoader.vertex.id], unique: true}`

// fillShelf makes 30 vertices, of which 24 have a title, and 40 edges, of which 30 have a page. Those with k0 to k9 are books.
const fillShelf = `
def all = (0..<30).collect { i ->
  def v = graph.addVertex(T.label, i < 10 ? 'book' : 'draft', keyProperty, 'k' + i, 'stars', i % 4, 'blob', i)
  if (i % 5) v.property('title', i == 1 ? 'long ' * 4000 : 'Volume ' + i % 3)
  for (loan in 0..<i % 3) v.property('loans', 7)
  v
}
for (i in 0..<30) all[i].addEdge('cites', all[i * 7 % 30], 'note', 'n' + i % 2, *(i % 3 ? ['page', i % 5] : []))
for (i in 0..<10) all[i].addEdge('follows', all[0], 'page', 9)
[]`

const shelfIndexes = `
indexes:
  titles: {keys: [title], backend: search, mappings: {title: TEXTSTRING}}
  books: {keys: [stars, loans], backend: search}
  drafts: {label: draft, keys: [stars], backend: search}
  pages: {element: edge, keys: [page], backend: search}`

func newShelf(t *testing.T) *graph {
	g := newGraphWithSearch(t, "")
	g.applySchema(shelfSchema)
	g.query(fillShelf)
	return g
}

// fills checks the documents of each index that a schema command has filled itself, as "wanted written removed".
func (g *graph) fills(args []string, want ...string) {
	g.t.Helper()
	p, result := g.fill(0, args...)
	var got []string
	for _, ix := range result.Indexes {
		got = append(got, fmt.Sprint(ix.Entries, ix.Written, ix.Removed)+ix.WhyServer)
	}
	if !slices.Equal(got, want) {
		g.t.Errorf("the counts are %q, want %q: %v", got, want, p)
	}
}

func (g *graph) hasRightDocuments(names ...string) {
	g.t.Helper()
	if documents, faults := g.judgeSearch(names...); len(faults) > 0 || slices.Contains(documents, 0) {
		g.t.Errorf("the indexes %q call for %v documents, and have these faults:\n%.2000s", names, documents, firstLines(faults))
	}
}

func (g *graph) indexIs(name, status string) {
	g.t.Helper()
	for line := range strings.Lines(g.run(0, "schema", "status").stdout.String()) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == name && words[1] == status {
			return
		}
	}
	g.t.Errorf("the index %s is not %s:\n%s", name, status, g.schemaText())
}

func (g *graph) documentName(key string) string {
	return strconv.FormatInt(g.query("g.V().has(keyProperty, '" + key + "').id()")[0].(int64), 36)
}

func TestMixedIndexesAreFilledDirectly(t *testing.T) {
	t.Parallel()
	g := newShelf(t)
	g.fills([]string{"apply", g.file("indexes.yaml", shelfIndexes)}, "24 24 0", "30 30 0", "20 20 0", "30 30 0")
	g.answers("graph.indexQuery('drafts', 'v.stars:3').vertexTotals()", "5")
	g.hasRightDocuments("titles", "books", "pages")
	g.indexIs("pages", "ENABLED")

	g.subtest("reindex mends the documents", func(g *graph) {
		g.Search.Delete(g.t, "titles", g.documentName("k1"))
		g.Search.Put(g.t, "titles", g.documentName("k2"), map[string]any{"title": "another"})
		g.Search.Put(g.t, "titles", g.documentName("k5"), map[string]any{"title": "Volume 1"})
		g.Search.Put(g.t, "titles", "zzzk", map[string]any{"title": "Volume 1"})
		g.fills([]string{"reindex", "titles", "--dry-run"}, "24 2 2")
		g.fills([]string{"reindex", "titles"}, "24 2 2")
		g.hasRightDocuments("titles")
		g.fills([]string{"reindex", "titles"}, "24 0 0")
	})

	g.subtest("the server's filling ends searchable", func(g *graph) {
		for _, way := range [][]string{{"--engine", "gremlin"}, {"--search", "none"}} {
			g.Search.Request(g.t, http.MethodPost, "/"+g.Search.Index("pages")+"/_delete_by_query?refresh=true&q=*:*", nil, nil)
			g.run(0, with([]string{"schema", "reindex", "pages"}, way...)...).says(`the server fills the index "pages"`)
			g.hasRightDocuments("pages")
		}
		g.fills([]string{"reindex", "pages"}, "30 0 0")
	})

	g.subtest("a load adds a key", func(g *graph) {
		args := []string{
			"--schema", g.file("more.yaml", "propertyKeys: {tone: {type: Double}}",
				"indexes: {pages: {element: edge, keys: [page, note, tone], backend: search, mappings: {note: STRING}}}"),
			g.file("e.csv", "~from,~to,~label,note,tone", "k3,k4,cites,new,0.5"),
		}
		before := g.schemaText()
		g.load(0, with(args, "--dry-run")...).says("not applied: extend index pages {element: edge, keys: [note, tone]")
		g.load(4, with(args[:2], "--dry-run", g.file("bad.csv", "~from,~to,~label,tone", "k3,k4,cites,NaN"))...).says("tone", "pages")
		if g.schemaText() != before {
			g.t.Error("a dry run has changed the schema")
		}
		g.load(0, args...).says("extend index pages").hadPhase("documents", true)
		g.hasRightDocuments("pages")
		g.fills([]string{"reindex", "pages", "--dry-run"}, "41 0 0")
	})

	g.subtest("a refused value keeps its key from use", func(g *graph) {
		id := g.query("g.V().has(keyProperty, 'k7').property('weight', Double.NaN).id()")[0]
		g.query("g.V().has(keyProperty, 'k8').property('weight', 1.5d).id()")
		file := g.file("weight.yaml", "indexes: {books: {keys: [weight], backend: search}}")
		g.run(1, "schema", "apply", file).says(fmt.Sprint("the vertex ", id), `"books" refuses`, "the same command")
		g.indexIs("books", "REGISTERED")
		g.fills([]string{"apply", g.file("older.yaml", shelfIndexes)})
		g.query("g.V().has(keyProperty, 'k7').property('weight', 2.5d).id()")
		g.fills([]string{"apply", file}, "30 0 0")
		g.indexIs("books", "ENABLED")
		g.hasRightDocuments("books")
	})

	g.subtest("stats, drop, and another type for a field", func(g *graph) {
		if stats := g.run(0, "stats").stdout.String(); !slices.ContainsFunc(slices.Collect(strings.Lines(stats)), func(line string) bool {
			return containsAll(line, []string{"pages", " 41"})
		}) {
			g.t.Errorf("stats lacks the documents:\n%s", stats)
		}
		g.run(0, "schema", "drop", "books")
		const again = `indexes:
  books: {keys: [stars, title], backend: search, mappings: {title: STRING}, parameters: {title: {mapped-name: loans}}}`
		g.fills([]string{"apply", g.file("again.yaml", again)}, "30 30 0")
		g.hasRightDocuments("books")
	})

	g.subtest("retired indexes keep nothing from being deleted", func(g *graph) {
		g.query(`for (step in [['titles', 'DISABLE_INDEX'], ['pages', 'DISABLE_INDEX'], ['pages', 'DISCARD_INDEX']]) {
			  def m = graph.openManagement(); m.updateIndex(m.getGraphIndex(step[0]), SchemaAction.valueOf(step[1])); m.commit()
			}; []`)
		g.run(0, "delete", "--yes", "--label", "book")
		g.answers("g.V().count()", "20")
		g.hasRightDocuments("books")
		g.load(0, g.file("e.csv", "~from,~to,~label,page", "k13,k14,cites,3"))
		g.run(0, "verify")
		g.run(0, "schema", "drop", "pages")
	})
}

func TestAMixedIndexGainsKeysAfterAKillBesideAWriterAndInARestore(t *testing.T) {
	t.Parallel()
	g := newShelf(t)
	g.applySchema("indexes: {books: {keys: [stars], backend: search}}")
	file := g.file("more.yaml", "indexes: {books: {keys: [stars, title, loans], backend: search, mappings: {title: STRING}}}")
	apply := []string{"schema", "apply", file}
	const findsStars = `def forced = graph.buildTransaction()
		org.apache.commons.lang3.reflect.FieldUtils.writeField(forced, 'forceIndexUsage', true, true)
		def tx = forced.start()
		try { tx.traversal().V().has('stars', 3).toList().size() } finally { tx.rollback() }`

	killed, _ := g.held(1, apply...)
	g.answers(findsStars, "7")
	must(t, killed.cmd.Process.Kill())
	killed.exits(-1)
	g.indexIs("books", "REGISTERED")

	// All documents on their way are from before these changes.
	p, gate := g.held(1, apply...)
	g.query(`def v = { g.V().has(keyProperty, 'k' + it).next() }
		v(2).property('title', 'Changed'); v(3).property('stars', 0); v(4).remove(); v(5).property('loans', 8)
		v(6).properties('title', 'stars').toList()*.remove(); graph.addVertex(keyProperty, 'new', 'title', 'New'); []`)
	gate.open()
	p.exits(0)
	g.indexIs("books", "ENABLED")
	g.hasRightDocuments("books")
	if _, again := g.fill(0, "apply", file); len(again.Changes) > 0 {
		t.Errorf("it has left %v", again.Changes)
	}

	g.query("g.V().properties('blob').drop().iterate()") // no export holds an Object
	g.run(0, "export", "--out", "backup")
	older := newGraphWithSearch(t, "")
	older.applySchema(shelfSchema + "\n  books: {keys: [stars], backend: search}")
	older.run(0, "restore", filepath.Join(g.dir, "backup")).says("extend index books")
	older.hasRightDocuments("books")
	older.answers("graph.indexQuery('books', 'v.title:New').vertexTotals()", "1")
}

func TestMixedIndexesOnPartitionedVertices(t *testing.T) {
	t.Parallel()
	g := newShelf(t)
	g.query(`def others = g.V().toList(), hubs = (0..<4).collect { graph.addVertex(T.label, 'hub', keyProperty, 'h' + it, 'title', 'Hub') }
		hubs.eachWithIndex { hub, i ->
		  hub.addEdge('cites', others[i], 'page', 20); others[i].addEdge('cites', hub, 'page', 21); hub.addEdge('cites', hubs[0], 'page', 22)
		  hub.addEdge('follows', others[i], 'page', 23)
		}; []`)
	_, result := g.fill(0, "apply", g.file("indexes.yaml", shelfIndexes))
	if slices.ContainsFunc(result.Indexes, func(ix loader.FilledIndex) bool { return ix.WhyServer != "" }) {
		t.Errorf("got %+v", result.Indexes)
	}
	g.hasRightDocuments("titles", "pages")
	g.query(`def hub = g.V().has(keyProperty, 'h1').next(), book = g.V().has(keyProperty, 'k9').next()
		hub.addEdge('cites', book, 'page', 24); book.addEdge('cites', hub, 'page', 25); g.V().has(keyProperty, 'h2').drop().iterate(); []`)
	g.fills([]string{"reindex", "pages"}, "44 0 0")
	g.hasRightDocuments("pages")
}
