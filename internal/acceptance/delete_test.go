//go:build servers

package acceptance

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"jgload/internal/client/groovy"
)

//go:embed testdata/deletable.groovy
var deletableScript string

// remains describes all that JanusGraph reads, and counts the cells and the documents behind that.
const remains = `
def cells = { table -> jgloadStore.session.execute('SELECT count(*) FROM ' + keyspace + '.' + table).one().getLong(0) }
def tx = graph.newTransaction()
try {
  def name = { v -> tx.getVertex(v.id())?.property('uid')?.orElse(null) }
  def lines = tx.traversal().V().toList().collectMany { v ->
    ["${name(v)} ${v.label()} ${v.properties().toList().size()}"] +
      [Direction.OUT, Direction.IN].collectMany { d -> v.edges(d).collect { "${name(v)} $d ${it.label()} ${name(it.otherVertex(v))}" } }
  }
  lines += ['edgestore', 'graphindex'].collect { "$it has ${cells(it)}" }
  lines += ['vertexText', 'edgeText', 'metaText'].collect { "$it has ${JgloadMixed.count(graph, tx, it)}" }
  lines*.toString()
} finally {
  tx.rollback()
}`

func (g *graph) remains() (lines []string) {
	g.t.Helper()
	for _, line := range g.Query(g.t, groovy.Store+remains+groovy.Mixed, map[string]any{"keyspace": g.Keyspace}) {
		lines = append(lines, line.(string))
	}
	return lines
}

type deleted struct {
	Deleted  int
	NotFound int `json:"not_found"`
}

type receipt struct {
	Vertices, Edges deleted
	NotFound        []struct{ Key, From, To string } `json:"not_found"`
}

func (p *process) receipt() (r receipt) {
	p.t.Helper()
	if err := json.Unmarshal(p.stdout.Bytes(), &r); err != nil {
		p.t.Fatalf("%v: %v", err, p)
	}
	return r
}

func TestADeleteLeavesWhatJanusGraphsOwnDropsDo(t *testing.T) { eachBackend(t, deleteBesideATwin) }

func deleteBesideATwin(t *testing.T, newSearchGraph searchBackend) {
	for _, odd := range []bool{false, true} {
		t.Run(fmt.Sprint("odd=", odd), func(t *testing.T) {
			t.Parallel()
			g, twin := newSearchGraph(t), newSearchGraph(t)
			for _, each := range []searchGraph{g, twin} {
				each.Query(t, deletableScript, map[string]any{"odd": odd})
			}
			if sameLines(t, "the graph as it was filled", twin.remains(), g.remains()); t.Failed() {
				return
			}
			counts := func() (n [2]int) {
				found := twin.query("[g.V().count().next(), g.V().outE().count().next()]")
				return [2]int{int(found[0].(int64)), int(found[1].(int64))}
			}
			drops := func(script, notFound string, args ...string) {
				t.Helper()
				before := counts()
				twin.query(script + ".drop().iterate()")
				after := counts()
				r := g.run(0, with([]string{"delete", "--json", "--yes", "--key", "uid"}, args...)...).receipt()
				want := fmt.Sprint(before[0]-after[0], before[1]-after[1], notFound)
				if got := fmt.Sprint(r.Vertices.Deleted, r.Edges.Deleted, fmt.Sprint(r.NotFound)); got != want || before == after {
					t.Errorf("%v: the receipt is %s, want %s", args, got, want)
				}
				sameLines(t, fmt.Sprint("after ", args, ", the graph"), twin.remains(), g.remains())
			}
			const between = "g.V().has('uid', %dL).outE(%s).where(inV().has('uid', %dL))"

			g.stdin = strings.NewReader("5\n6\n77\nseven\n")
			drops("g.V().has('uid', within(5L, 6L))", "[{77  } {seven  }]", with(byCQL, "--vertex-list", "-")...)
			g.stdin = nil
			drops(fmt.Sprintf(between, 12, "", 1), "[{ 1 12}]", with(byImport, "--edge-list", g.file("e.txt", "12 1", "1 12"))...)
			drops(fmt.Sprintf(between, 13, "'likes'", 15), "[]", with(byGremlin, "--edge-list", g.file("e.txt", "13 15"), "--edge-label", "likes")...)
			drops(fmt.Sprintf(between, 14, "", 1), "[]", with(byGremlin, "--edge-list", g.file("e.txt", "14 1"))...)
			drops("g.V().has('uid', within(20L, 21L))", "[]", with(byGremlin, "--vertex-list", g.file("v.txt", "20", "21"))...)
			drops("g.V().has('uid', 0L)", "[]", with(byStream, "--vertex-list", g.file("v.txt", "0"))...)
			drops("g.V().hasLabel('firm')", "[]", with(byImport, "--label", "firm")...)
			drops("g.V().outE('likes')", "[]", with(byGremlin, "--label", "likes")...)
			drops("g.V().outE('knows')", "[]", "--label", "knows")
			drops("g.V()", "[]", with(byImport, "--all")...)
		})
	}
}

// A commit that fails on such a value leaves the vertex without its entry.
func TestAVertexWithAValueTooLongForItsIndexCanBeDeleted(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema("propertyKeys: {text: {type: String}}\nindexes: {byText: {keys: [text]}}")
	g.load(0, "--edge-list", g.file("edges.txt", "1 2"))
	g.query(`def random = new Random(1)
		g.V().has(keyProperty, 1).property('text', (1..150000).collect { (char) (33 + random.nextInt(90)) }.join()).iterate()
		try { graph.tx().commit() } catch (e) {}
		[]`)
	g.answers("g.V().has(keyProperty, 1).values('text').count()", "1")
	g.run(0, "delete", "--vertex-list", g.file("erase.txt", "1"))
	g.holds("vertex:2")
}

func TestADeleteTakesItsChoiceOnlyFromTheCommandLine(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	edges := g.file("edges.txt", "1 2", "2 3", "3 4")
	g.load(0, "--edge-list", edges)
	g.untouched(func() {
		g.startWith([]string{"JGLOAD_YES=true"}, "delete", "--all").exits(2).says("no terminal", "--yes")
		g.startWith([]string{"JGLOAD_ALL=true"}, "delete", "--yes").exits(2).says("say what to delete")
		g.run(4, "delete", "--edge-list", g.file("bad.txt", "1 2", "3")).says("bad.txt:2")
		g.run(2, "delete", "--all", "--vertex-label", "vertex", "--yes").says("--vertex-label is for --vertex-list")
		g.startWith([]string{"JGLOAD_VERTEX_LABEL=vertex", "JGLOAD_EDGE_LABEL=link"}, "delete", "--all", "--dry-run").exits(0)
	})
	g.run(0, "delete", "--job", g.file("job.yaml", "edge-list: "+edges), "--vertex-list", g.file("erase.txt", "1"))
	g.holds("vertex:2", "vertex:3", "vertex:4", "vertex:2 -link-> vertex:3", "vertex:3 -link-> vertex:4")
	g.run(2, "jobs", "undo", "last")

	// What was deleted can be loaded again.
	g.load(0, "--edge-list", edges).reports(counts{Created: 1, Existing: 3}, counts{Created: 1, Existing: 2})
	g.run(0, "verify", "--edge-list", edges)
}
