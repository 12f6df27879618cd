//go:build servers

package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"testing"

	"jgload/internal/client/groovy"
	"jgload/internal/testing/testservers"
)

const booksDelta = `
sources:
  - file: FILE
    vertices:
      book: {label: book, key: {column: id}, properties: [title], action: {column: op, delete: D}}`

func TestEachLoadWritesItsDocuments(t *testing.T) {
	t.Parallel()
	l := newLibrary(t, "query.force-index=true")
	first := l.books("a", 30, 1)
	l.load(0, with(first, "--dry-run")...)
	l.isIndexed(0, 0)
	if p := l.loadDirectly(first...); p.report().Engine == "gremlin" {
		t.Errorf("auto has turned to the server: %v", p)
	}
	l.isIndexed(30, 30)

	links := l.file("links.csv", "~from,~to,~label,page,memo", "a1,a9,cites,7,", "a1,a9,cites,8,", "a2,a9,cites,,no page")
	l.loadDirectly(with(byStream, links, "--on-existing-edge", "add")...)
	l.isIndexed(30, 32)

	// With --rescan the elements are read back by a scan, where so few would be looked up.
	l.loadDirectly(slices.Concat(byCQL, updating, l.books("a", 40, 2), []string{"--rescan"})...)
	l.isIndexed(40, 42)
	l.loadDirectly(slices.Concat(byImport, updating, l.books("a", 10, 3))...)
	l.isIndexed(40, 42)

	l.load(0, slices.Concat(byCQL, updating, []string{l.file("memos.csv", "~id,memo,title", "a1,read,Volume 3")})...).
		hadPhase("documents", false)
	l.isIndexed(40, 42)

	emptied := []string{
		l.file("empty-v.csv", "~id,title,stars,tags:String[],loans:Int(list)[]", "a3,,,,", "a4,,5,,"),
		l.file("empty-e.csv", "~from,~to,~label,page", "a5,a2,cites,"), "--on-empty", "remove",
	}
	l.loadDirectly(slices.Concat(byCQL, updating, emptied)...)
	l.isIndexed(39, 41)

	// The book a6 cites one, and two cite it. The book a7 comes back without its three edges.
	delta := l.file("delta.csv", "op,id,title", "D,a6,", "D,a7,", "I,a7,Reprint", "I,new,Debut")
	l.loadDirectly(with(byCQL, l.jobFile(booksDelta, delta)...)...)
	l.isIndexed(39, 35)
	l.verifies()

	dir, _ := l.export("export")
	copied := library{newGraphWithSearch(t, "")}
	copied.restore(0, dir).hadPhase("documents", true)
	copied.isIndexed(39, 35)
}

func TestAJobOfSeveralCommandsWritesItsDocumentsLast(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	later := with(l.books("a", 30, 1), "--engine", "sstable", "--sstable-dir", "tables", "--deliver")
	l.load(0, with(later, "none")...)
	l.isIndexed(0, 0)
	l.loadDirectly(with(later, "import")...)
	l.isIndexed(30, 30)

	// The last shard finds the values of the others in the graph already.
	sharded := slices.Concat(byCQL, updating, l.books("a", 50, 2))
	l.halfWrite(sharded...)
	l.loadDirectly(with(sharded, "--shard", "1/2")...)
	l.isIndexed(50, 50)

	var shards []*process
	sharded = slices.Concat(byCQL, updating, l.books("a", 60, 3))
	for shard := range 2 {
		shards = append(shards, l.start(loadCommand(with(sharded, "--shard", fmt.Sprint(shard, "/2")))...))
	}
	for _, shard := range shards {
		shard.exits(0)
	}
	l.isIndexed(60, 60)

	// To abandon a delta is to finish its deletions, and then to mend whatever document is wrong.
	l.killAt(0, loadCommand(with(byCQL, l.jobFile(booksDelta, l.file("delta.csv", "op,id,title", "D,a59,", "I,new,Debut"))...))...)
	l.Search.Delete(t, "books", l.documentOf("a1"))
	l.directly("jobs", "abandon", "last")
	l.isIndexed(59, 59)

	l.halfWrite(slices.Concat(byCQL, updating, l.books("a", 70, 4))...)
	l.isNotIndexed()
	l.directly("jobs", "abandon", "last")
	l.isIndexedAsStored()
}

func TestTheServersWaysEndSearchable(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	l.load(0, with(byGremlin, l.books("a", 10, 1)...)...).hadPhase("documents", false)
	l.isIndexed(10, 10)
	l.load(0, with(l.books("b", 10, 1), "--search", "none")...).says("engine: gremlin, as", "left to JanusGraph")
	l.isIndexed(20, 20)
	l.load(0, slices.Concat(byCQL, updating, l.books("b", 20, 2), []string{"--reindex"})...).
		hadPhase("reindex", true).hadPhase("documents", false)
	l.isIndexed(30, 30)
	l.loadDirectly(l.books("c", 10, 1)...)
	l.isIndexed(40, 40)
	l.run(0, "jobs", "undo", "last", "--search", "none")
	l.isIndexed(30, 30)
	l.run(0, with([]string{"delete", "--vertex-list", l.file("nine.txt", "a9")}, byGremlin...)...)
	l.isIndexed(29, 29)
	l.run(0, "delete", "--vertex-list", l.file("eight.txt", "a8"), "--search", "none")
	l.isIndexed(28, 28)

	// A job that has begun directly may have to do without its way to the search server.
	emptied := l.file("empty.csv", "~id,title,stars,tags:String[],loans:Int(list)[]", "a7,,,,", "a6,,5,,")
	update := slices.Concat(byCQL, updating, []string{emptied, "--on-empty", "remove"})
	l.killAt(0, loadCommand(update)...)
	l.load(0, with(update, "--search", "none")...).hadPhase("reindex", true)
	l.isIndexed(27, 28)

	begun := with(byCQL, l.books("e", 10, 1)...)
	l.halfWrite(begun...)
	pipeline := "/_ingest/pipeline/" + l.Name
	l.Search.Request(t, http.MethodPut, pipeline, map[string]any{"processors": []any{}}, nil)
	defer l.Search.Request(t, http.MethodDelete, pipeline, nil, nil)
	l.Search.Request(t, http.MethodPut, "/"+l.Search.Index("books")+"/_settings", map[string]any{"index.default_pipeline": l.Name}, nil)
	l.load(0, begun...).hadPhase("documents", true).hadPhase("reindex", true)
	l.isIndexed(37, 38)
	l.load(0, l.books("d", 10, 1)...).says("engine: gremlin, as", `"books"`, "ingest pipeline")
	l.isIndexed(47, 48)
}

func TestALoadBesideALuceneIndex(t *testing.T) {
	t.Parallel()
	l := newLibrary(t, "index.files.backend=lucene", "index.files.directory="+t.TempDir())
	l.applySchema(librarySchema + "  memos: {keys: [memo], backend: files}")
	l.loadDirectly(l.books("a", 10, 1)...)
	memos := func(key string) string { return l.file(key+".csv", "~id,title,memo", key+",Notes,a memo") }
	l.load(0, memos("b")).says("engine: gremlin, as", `"memos"`)
	l.isIndexed(11, 10)
	l.load(0, memos("c"), "--reindex").says("reindexed", `"books"`).says("reindexed", `"memos"`)
	l.isIndexed(12, 10)
	l.answers("graph.indexQuery('memos', 'v.memo:memo').vertexTotals()", "2")
}

func TestDeleteAndUndoRemoveTheDocuments(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	l.loadDirectly(with(l.books("a", 20, 1), l.file("drafts.csv", "~id,~label,title", "x,draft,Sketch", "y,draft,Sketch"))...)
	l.loadDirectly(with(l.books("b", 10, 1), l.file("links.csv", "~from,~to,~label,page", "a1,a9,cites,7", "a1,b1,cites,8"))...)
	l.run(0, "jobs", "undo", "last", "--dry-run")
	l.run(0, "delete", "--all", "--dry-run")
	l.isIndexed(32, 32)
	l.directly("jobs", "undo", "last")
	l.isIndexed(22, 20)

	l.directly("delete", "--vertex-list", l.file("vertices.txt", "a0", "a3"))
	l.isIndexed(20, 15)
	l.directly(with([]string{"delete", "--edge-list", l.file("edges.txt", "a19 a9")}, byImport...)...)
	l.isIndexed(20, 14)
	l.directly("delete", "--label", "draft", "--yes")
	l.isIndexed(18, 14)
	l.directly("delete", "--label", "cites", "--yes")
	l.isIndexed(18, 0)
	l.directly("delete", "--all", "--yes")
	l.isIndexed(0, 0)
}

// documentOf returns the id of a book's document.
func (l library) documentOf(key string) string {
	return strconv.FormatInt(l.query("g.V().has(keyProperty, '" + key + "').id()")[0].(int64), 36)
}

func TestVerifyAndRepairCompareTheDocuments(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	l.loadDirectly(with(l.books("a", 20, 1), l.file("bare.csv", "~id,memo", "bare,untitled"))...)
	gone := l.documentOf("a19")
	l.query(`def book = { g.V().has(keyProperty, it).next() }
		book('a19').remove()
		book('a18').properties('title', 'stars', 'tags', 'loans').each { it.remove() }
		book('a17').properties('tags').each { it.remove() }
		[['title', 'Other'], ['tags', 'more'], ['loans', 1], ['loans', 9], ['weight', 0.1d]].each { book('a16').property(*it) }
		book('a15').edges(Direction.OUT).next().property('page', 99)
		book('a14').edges(Direction.OUT).next().property('page').remove()
		book('a13').edges(Direction.OUT).next().remove()
		[]`)
	l.verifies()
	l.isIndexed(18, 17)

	l.Search.Delete(t, "books", l.documentOf("a1"))
	l.Search.Put(t, "books", gone, map[string]any{"stars": 1})
	l.Search.Put(t, "books", l.documentOf("bare"), map[string]any{"stars": 1})
	changed := l.Search.Documents(t, "books")[l.documentOf("a2")]
	changed["loans"] = []int{1}
	l.Search.Put(t, "books", l.documentOf("a2"), changed)
	edge := l.query("g.V().has(keyProperty, 'a3').outE().id().next().toString()")[0].(string)
	l.Search.Put(t, "citations", edge, map[string]any{"page": 5})

	l.finds(nil, `missing-index-entry: is not in the mixed index "books"`,
		`stale-index-entry: is gone, but is still in the mixed index "books"`,
		`stale-index-entry: has other values in the mixed index "books"`,
		`stale-index-entry: has other values in the mixed index "citations"`)
	_, before := l.judgeSearch("books", "citations")
	if dry := l.repair(5, "--dry-run"); dry.Repair.Documents != 5 {
		t.Errorf("five documents are wrong: %+v", dry)
	}
	_, after := l.judgeSearch("books", "citations")
	sameLines(t, "the faults after a dry run", before, after)

	var r repairReport
	l.directly("verify", "--repair", "--json").decodes(&r)
	if r.Repair.Documents != 5 {
		t.Errorf("five documents were wrong: %+v", r)
	}
	l.isIndexed(18, 17)
	l.verifies()
}

func TestASyncKeepsTheDocumentsRight(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	f := follower{l.graph, testservers.StartMySQL(t, testservers.MySQLOptions{Binlog: true, MariaDB: true}), "library"}
	f.Empty(t)
	f.sql(`CREATE TABLE books (id INT PRIMARY KEY, title VARCHAR(40), tags VARCHAR(40));
		CREATE TABLE cites (id INT PRIMARY KEY, a INT, b INT, page INT, KEY (a), KEY (b));
		INSERT INTO books VALUES (1, 'One', 'p'), (2, 'Two', 'p;q'), (3, 'Three', NULL);
		INSERT INTO cites VALUES (1, 1, 2, 5), (2, 2, 3, 6)`)
	job := f.job(`
- table: books
  vertices:
    book: {label: book, key: bulkLoader.vertex.id, properties: {bulkLoader.vertex.id: id, title: title, tags: {split: ";"}}, owns: true}
- table: cites
  vertices:
    a: {label: book, key: bulkLoader.vertex.id, properties: {bulkLoader.vertex.id: a}, owns: true}
    b: {label: book, key: bulkLoader.vertex.id, properties: {bulkLoader.vertex.id: b}, owns: true}
  edges: {label: cites, from: a, to: b, properties: [page]}`, "--until-caught-up")
	l.directly(job...)
	l.isIndexed(3, 2)
	l.directly("jobs", "undo", "last")
	l.isIndexed(0, 0)

	l.run(0, with(job, "--resnapshot")...)
	l.isIndexed(3, 2)
	f.sql(`INSERT INTO books VALUES (4, 'Four', 'r'), (5, 'Five', NULL); INSERT INTO cites VALUES (3, 4, 1, 7), (4, 4, 2, 7);
		UPDATE books SET title = NULL, tags = 'q;s' WHERE id = 2; UPDATE cites SET page = 8 WHERE id = 1;
		DELETE FROM cites WHERE id = 2; DELETE FROM books WHERE id = 3`)
	l.run(0, job...).changes("4 2 2")
	l.isIndexed(4, 3)

	// JanusGraph stores these changes, and then fails to tell the search server. No row names the edge that goes with the book 5.
	l.query(`g.V().has('bulkLoader.vertex.id', '5').addE('cites').to(V().has('bulkLoader.vertex.id', '1')).property('page', 1).iterate(); []`)
	f.sql(`BEGIN; INSERT INTO books VALUES (6, 'Six', 't'); INSERT INTO cites VALUES (5, 6, 1, 9);
		UPDATE books SET title = NULL, tags = 's' WHERE id = 4; UPDATE cites SET page = NULL WHERE id = 1;
		DELETE FROM cites WHERE id = 3; DELETE FROM books WHERE id = 5; COMMIT`)
	l.whileBlocked(func() { l.run(1, job...).says("did not take the changes") })
	l.isNotIndexed()
	l.run(0, job...)
	l.isIndexed(4, 2)
}

// whileBlocked has the search server refuse all writes to the library's indexes during an action.
func (l library) whileBlocked(action func()) {
	l.t.Helper()
	block := func(isOn bool) {
		l.Search.Request(l.t, http.MethodPut, "/"+l.Search.Prefix+"_*/_settings", map[string]any{"index.blocks.write": isOn}, nil)
	}
	block(true)
	action()
	block(false)
}

// JanusGraph writes a transaction's cells first, and keeps them if the search server then fails.
func TestAJobThroughTheServerMakesUpForAFailedIndex(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	failOnce := func(args ...string) {
		t.Helper()
		l.whileBlocked(func() { l.run(1, with(args, byGremlin...)...).says("blocked") })
	}
	finish := func(args ...string) {
		t.Helper()
		failOnce(args...)
		l.run(0, with(args, byGremlin...)...)
	}
	finish(loadCommand(l.books("a", 10, 1))...)
	l.isIndexed(10, 10)
	finish("delete", "--vertex-list", l.file("vertices.txt", "a4"))
	l.isIndexed(9, 7)

	// This time the search server has taken the values too, as if only the answer had been lost.
	update := loadCommand(with(updating, l.books("a", 3, 2)...))
	failOnce(update...)
	l.query(`def ids = g.V().id().toList(); JgloadElements.changeDocuments(graph, 'books', ids, true); []` + groovy.Elements + groovy.Mixed)
	l.run(0, with(update, byGremlin...)...)
	l.isIndexed(9, 7)

	pages := l.file("pages.csv", "~from,~to,~label,page", "a1,a0,cites,77", "a2,a1,cites,")
	finish(loadCommand(with(updating, pages, "--on-empty", "remove"))...)
	l.isIndexed(9, 6)

	failOnce(loadCommand(l.books("b", 10, 1)[:1])...)
	l.isNotIndexed()
	l.directly("jobs", "abandon", "last")
	l.isIndexed(int(l.query("g.V().count()")[0].(int64)), 6)
}
