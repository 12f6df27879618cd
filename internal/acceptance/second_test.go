//go:build servers

package acceptance

import (
	"fmt"
	"path/filepath"
	"testing"

	"jgload/internal/sstable/sstabletest"
)

func TestASecondLoadIsJudgedByTheGraph(t *testing.T) {
	t.Parallel()
	g := newPeopleGraph(t)
	g.rule("another file with edges that the graph has", func(g *graph, gained func(...string)) {
		rows := []string{"~id,~from,~to,~label", "e1,a1,a2,knows", "e2,a2,a3,knows"}
		g.load(0, g.file("v.csv", "~id", "a1", "a2", "a3"), g.file("monday.csv", rows...))
		more := g.file("tuesday.csv", with(rows[:1], "e3,a3,a1,knows", rows[2])...)
		g.untouched(func() {
			for _, engine := range [][]string{byImport, byCQL, byGremlin, {"--dry-run"}} {
				g.load(2, with(engine, more)...).says(`tuesday.csv:3: the edge from "a2" to "a3"`, "--on-existing-edge")
			}
		})
		g.load(0, more, "--on-existing-edge", "keep").reports(counts{}, counts{Created: 1, Existing: 1})
		gained("vertex:a1", "vertex:a2", "vertex:a3",
			"vertex:a1 -knows-> vertex:a2", "vertex:a2 -knows-> vertex:a3", "vertex:a3 -knows-> vertex:a1")
	})
	g.rule("a copy with other line ends", func(g *graph, gained func(...string)) {
		g.load(0, "--edge-label", "knows", "--edge-list", g.file("unix.txt", "b1 b2", "b1 b2"))
		g.load(2, "--edge-label", "knows", "--edge-list", g.file("windows.txt", "b1 b2\r", "b1 b2\r")).says("--on-existing-edge")
		gained("vertex:b1", "vertex:b2", "vertex:b1 -knows-> vertex:b2", "vertex:b1 -knows-> vertex:b2")
	})
	g.rule("a record that says more than the stored vertex", func(g *graph, gained func(...string)) {
		g.load(0, "--edge-label", "knows", "--edge-list", g.file("e.txt", "c1 c2"))
		g.load(4, "--points", g.file("v", "id,label,name", "c1,person,Ann")).saysAt("v:2:", `label "vertex"`, "--on-existing-vertex")
		ages := g.file("ages.csv", "~id,age:Int,tags", "c1,30,x")
		g.load(4, ages).saysAt("ages.csv:2:", `without this value for "age"`, "--on-existing-vertex")
		g.load(0, ages, "--on-existing-vertex", "update")
		g.load(0, g.file("same.csv", "~id,tags,age:Int", "c1,x,", "c2,,")).reports(counts{Existing: 2}, counts{})
		g.load(4, g.file("other.csv", "~id,age:Int", "c1,31")).saysAt("other.csv:2:", `another value for "age" (30)`)
		g.load(0, "other.csv", "--on-existing-vertex", "keep").reports(counts{Existing: 1}, counts{})
		gained("vertex:c1 age=30 tags=x", "vertex:c2", "vertex:c1 -knows-> vertex:c2")
	})
	g.rule("edge lists of two kinds of vertices", func(g *graph, gained func(...string)) {
		g.load(0, "--edge-label", "knows", "--vertex-label", "person", "--edge-list", g.file("people.txt", "d1 d2"))
		roads := []string{"--edge-label", "likes", "--vertex-label", "city", "--edge-list", g.file("roads.txt", "d3 d2")}
		g.load(4, roads...).saysAt("roads.txt:1:", `"d2"`, `label "person"`, "--key", "--on-existing-vertex keep")
		g.load(0, with(roads, "--on-existing-vertex", "keep")...)
		gained("person:d1", "person:d2", "city:d3", "person:d1 -knows-> person:d2", "city:d3 -likes-> person:d2")
	})
	g.rule("an edge whose vertex has come since", func(g *graph, gained func(...string)) {
		args := []string{"--max-errors", "1", g.file("v.csv", "~id", "f1"), g.file("e.csv", "~from,~to,~label", "f1,f1,knows", "f1,f2,knows")}
		g.load(3, args...).says("load its vertex first")
		g.load(3, args...).reports(counts{Existing: 1}, counts{Existing: 1, Rejected: 1})
		g.load(0, g.file("w.csv", "~id", "f2"))
		g.load(0, args...).reports(counts{Existing: 1}, counts{Created: 1, Existing: 1})
		gained("vertex:f1", "vertex:f2", "vertex:f1 -knows-> vertex:f1", "vertex:f1 -knows-> vertex:f2")
	})
}

func TestTheSameJobAgainWritesWhatTheGraphLacks(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine []string) {
		g := newGraph(t)
		g.applySchema(mergeSchema)
		args := with(engine, g.file("v.csv", "~id,name,age,visits", "1,a,1,7", "1,,,7", "2,b,2,", "3,c,3,"),
			g.file("e.csv", "~from,~to,~label,since", "1,2,knows,1", "1,2,knows,1", "1,2,knows,2", "2,3,knows,3"))
		g.load(0, args...)
		loaded := g.snapshot()
		g.query(`g.V().has(keyProperty, '3').drop().iterate()
			g.V().has(keyProperty, '2').properties('age').drop().iterate()
			g.V().has(keyProperty, '1').properties('visits').limit(1).drop().iterate()
			g.E().has('since', 1).limit(1).drop().iterate()
			g.E().has('since', 2).properties().drop().iterate()`)
		g.load(0, args...).reports(counts{Created: 1, Existing: 3}, counts{Created: 2, Existing: 2})
		sameGraph(t, "the graph", loaded, g.snapshot())
		g.untouched(func() { g.load(0, args...).says("already") })

		// It overwrites nothing, unless it is an update.
		g.query("g.V().has(keyProperty, '2').property('name', 'edited').iterate()")
		g.untouched(func() { g.load(4, args...).saysAt("v.csv:4:", "edited", "--on-existing-vertex") })
		update := with(engine, g.file("u.csv", "~id,name,visits", "2,new,8"), "--on-existing-vertex", "update")
		for range 2 {
			g.load(0, update...)
			g.answers("g.V().has('name', 'new').values('visits')", "8")
			g.query("g.V().has(keyProperty, '2').property('name', 'edited').iterate()")
		}
		g.snapshot()
	})
}

func TestAValueThatIsPutBackMustStillBeUnique(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(mergeSchema)
	file := g.file("v.csv", "~id,email", "1,a", "2,")
	g.load(0, file)
	g.query("g.V().properties('email').drop().iterate()")
	g.query("g.V().has(keyProperty, '2').property('email', 'a').iterate()")
	g.load(4, file).saysAt("v.csv:2:", "byEmail")
	g.holds("vertex:1", "vertex:2 email=a")
}

func TestAnUpdateThatIsRunAgainWritesOverValuesThatItCannotRead(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema("propertyKeys: {any: {type: Object}, many: {type: Object, cardinality: LIST}}")
	g.load(0, g.file("v.csv", "~id", "1"))
	for _, value := range []string{"a", "b", "a"} {
		g.load(0, g.file(value+".csv", "~id,any,many", "1,"+value+","+value), "--on-existing-vertex", "update")
		g.answers("g.V().values('any')", value)
	}
	g.answers("g.V().values('many').order()", "a b")
}

// The files are those of a graph with the same schema, as a backup's or another tool's would be:
// no write counter and no ledger shows them.
func TestAnotherToolsSSTablesCount(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(chainSchema)
	g.load(0, with(byImport, g.writeChain(0, 50, 0)[:2]...)...)
	g.load(0, with(g.writeChain(40, 20, 1), "--deliver", "none", "--sstable-dir", "tables")...)
	g.rawTables().exec("DELETE FROM jgload_ledger WHERE key = ? AND column1 = ?", "jobs", "job/"+g.job("last").ID)
	for _, table := range []string{"edgestore", "graphindex"} {
		folder := filepath.Dir(findFile(filepath.Join(g.dir, "tables"), table, "Data.db"))
		sstabletest.RunTool(t, "NodeTool", "import", g.Keyspace, table, folder)
	}
	before := g.snapshot()

	g.load(2, "--adjacency", g.file("old.e", "41,item 42:next")).says("--on-existing-edge")
	var lines, want []string
	for k := range 60 {
		lines = append(lines, fmt.Sprint(k, k))
		want = append(want, fmt.Sprintf("item:%d -next-> item:%[1]d", k))
	}
	g.load(0, "--edge-label", "next", "--edge-list", g.file("loops.txt", lines...)).reports(counts{Existing: 60}, counts{Created: 60})
	g.gained(before, want...)
}

func TestNodesWithNoIDAreKnownByTheirContent(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	titles := func(rows ...string) []string {
		return []string{"--nodes", "Film=" + g.file("films.csv", with([]string{"title"}, rows...)...)}
	}
	g.load(0, titles("A", "B", "B")...)
	g.load(0, titles("C", "B", "A", "B", "B")...).reports(counts{Created: 2, Existing: 3}, counts{})
	g.load(0, titles("C", "B", "A", "B", "B")...).says("already")
	g.answers("g.V().values('title').order()", "A B B B C")
	g.verifies(titles("C", "B", "A", "B", "B")...)
}

// Cassandra counts its reads, so the cost shows with no clock. Looking up each edge, or each key of a pair, would take thousands.
func TestMatchingManyEdgesOfOneVertexTakesFewReads(t *testing.T) {
	t.Parallel()
	const size = 3000
	g := newPeopleGraph(t)
	edges := func(name string, from, step int) string {
		rows := []string{"~from,~to,~label,since"}
		for i := from; i < from+size; i += step {
			rows = append(rows, fmt.Sprint("hub,0,knows,", i), fmt.Sprintf("hub,%d,likes,1", i%size))
		}
		return g.file(name, rows...)
	}
	g.load(0, with(byImport, edges("first.csv", 0, 1), "--on-missing-vertex", "create")...)
	reads := func() (count int) {
		if err := g.rawTables().session.Query(`SELECT count FROM system_views.coordinator_read_latency WHERE keyspace_name = ? AND table_name = ?`,
			g.Keyspace, "edgestore").Scan(&count); err != nil {
			t.Fatal(err)
		}
		return count
	}
	before := reads()
	g.load(0, with(byImport, edges("second.csv", size/2, 1), "--on-existing-edge", "keep", "--edge-key", "since", "--rescan")...).
		reports(counts{}, counts{Created: size / 2, Existing: size + size/2})
	if took := reads() - before; took == 0 || took > size/5 {
		t.Errorf("matching %d edges took %d reads", 2*size, took)
	}
	g.answers("g.V().has(keyProperty, 'hub').outE('knows').values('since').dedup().count()", fmt.Sprint(size+size/2))
	g.answers("g.V().has(keyProperty, 'hub').outE().count()", fmt.Sprint(2*size+size/2))
}
