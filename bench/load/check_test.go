//go:build servers

package load

import (
	"math/rand/v2"
	"strings"
	"testing"

	"jgload/bench/harness"
	"jgload/internal/generate"
	"jgload/internal/testing/testgraph"
	"jgload/schema"
)

const buildScript = `
def made = points.collect { point ->
  def vertex = graph.addVertex(point[0])
  point[1].each { name, text ->
    def type = graph.getPropertyKey(name).dataType()
    vertex.property(name, type == String ? text : type.valueOf(text))
  }
  vertex
}
links.each { made[it[0] as int].addEdge(it[1], made[it[2] as int]) }
[]`

// dropFarEnd deletes, behind JanusGraph's back, the cell that holds one of v's edges at its target.
const dropFarEnd = `
def edge = v.edges(Direction.OUT).next()
graph.backend.storeManager.session.execute('DELETE FROM ' + table + ' WHERE key = ? AND column1 = ?',
  graph.getIDManager().getKey(edge.inVertex().id()).asByteBuffer(),
  graph.edgeSerializer.writeRelation(edge, 1, edge.tx()).column.asByteBuffer())`

// build stores a generated graph through JanusGraph's own API, and returns the cells that its schema alone took.
func build(t *testing.T, g *generate.Graph) (*store, cellCounts) {
	files, err := g.Write(t.Context(), t.TempDir(), generate.Layout{})
	must(t, err)
	return buildModel(t, g, g.Options().Vertices, files)
}

func buildModel(t *testing.T, g model, vertices int64, files generate.Files) (*store, cellCounts) {
	graph := testgraph.New(t)
	want, err := schema.ReadFile(files.Schema)
	must(t, err)
	live, err := schema.Connect(t.Context(), graph.URL, graph.Name)
	must(t, err)
	defer live.Close()
	_, err = live.Apply(t.Context(), want, schema.ApplyOptions{})
	must(t, err)
	s, err := openStore(t.Context(), graph)
	must(t, err)
	t.Cleanup(s.close)
	before, err := s.countCells(t.Context())
	must(t, err)

	var points, links []any
	for i := range vertices {
		v := g.Vertex(i)
		points = append(points, []any{v.Label, v.Properties})
		for k := range g.OutDegree(i) {
			links = append(links, []any{i, g.Edge(i, k).Label, g.Edge(i, k).Target})
		}
	}
	graph.Query(t, buildScript, map[string]any{"points": points, "links": links})
	return s, before
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestChecksPassTheRightGraphAndCatchDamage(t *testing.T) {
	g, err := generate.New(generate.Options{Vertices: 30, Edges: 600, Degrees: generate.PowerLaw})
	must(t, err)
	s, before := build(t, g)
	var hub int64
	var plain []int64
	for i := range g.Options().Vertices {
		if g.OutDegree(i) > hubDegree {
			hub = i
		} else {
			plain = append(plain, i)
		}
	}
	if len(plain) != 29 {
		t.Fatal("the graph needs one hub")
	}
	must(t, checkSample(t.Context(), s.graph.Client, g, append(plain, hub)))
	must(t, checkCounts(t.Context(), s.countCells, before, cellsOf(g, 30, 600)))

	// Each damage is to another vertex, which must pass just before it.
	for n, damage := range []struct{ script, sign string }{
		{"v.property('status', 'wrong')", "status=wrong"},
		{"v.property('vlabel').remove()", "vlabel="},
		{"v.edges(Direction.OUT).next().remove()", "Out"},
		{"v.addEdge('terminal', v)", "Out"},
		{"graph.addVertex('Mobile').property('phoneNum', v.value('phoneNum'))", "Found"},
		{dropFarEnd, "In"},
	} {
		sample := plain[n : n+1]
		must(t, checkSample(t.Context(), s.graph.Client, g, sample))
		s.graph.Query(t, "def v = g.V().has(keyName, source as int).next()\n"+damage.script+"\n[]",
			map[string]any{"keyName": generate.KeyProperty, "source": sample[0] + 1, "table": s.graph.Keyspace + ".edgestore"})
		if err := checkSample(t.Context(), s.graph.Client, g, sample); err == nil || !strings.Contains(err.Error(), damage.sign) {
			t.Errorf("after %s: %v", damage.script, err)
		}
	}
	if err := checkCounts(t.Context(), s.countCells, before, cellsOf(g, 30, 600)); err == nil {
		t.Error("the count missed the damage")
	}
}

func TestChecksPassAStarWithASharedValue(t *testing.T) {
	g, err := generate.New(generate.Options{Vertices: 300, Edges: 300, Degrees: generate.Star, Shape: generate.Shared, Keys: generate.StringKeys})
	must(t, err)
	s, before := build(t, g)
	must(t, checkSample(t.Context(), s.graph.Client, g, chooseSample(g, 5, 1)))
	must(t, checkSharedValue(t.Context(), s.graph.Client, g))
	must(t, checkCounts(t.Context(), s.countCells, before, cellsOf(g, 300, 300)))
	s.graph.Query(t, "g.V().has(keyName, source).properties('country').drop()", map[string]any{"keyName": generate.KeyProperty, "source": g.Key(7)})
	if err := checkSharedValue(t.Context(), s.graph.Client, g); err == nil {
		t.Error("the check missed a lost index entry")
	}
}

func TestChecksOfGraph500PassTheRightGraphAndCatchAnExtraEdge(t *testing.T) {
	g, err := generate.NewRMAT(generate.RMATOptions{Scale: 5, EdgeFactor: 2})
	must(t, err)
	files, _, err := g.Write(t.Context(), t.TempDir(), generate.Layout{})
	must(t, err)
	all, err := sampleRMAT(t.Context(), g, 1000, rand.New(rand.NewPCG(1, 1))) // enough to draw every vertex
	must(t, err)
	s, before := buildModel(t, all, g.Vertices(), files)
	count := fileCounter(harness.Node{Graph: s.graph, JMX: stock.Options.JMX})
	must(t, all.check(t.Context(), s.graph.Client))
	must(t, checkCounts(t.Context(), count, before, cellsOf(all, g.Vertices(), g.Draws())))

	// The edge comes from a vertex that is in no sample.
	s.graph.Query(t, "graph.addVertex().addEdge('link', g.V().has(keyName, 0).next()); []", map[string]any{"keyName": generate.KeyProperty})
	if err := all.check(t.Context(), s.graph.Client); err == nil || !strings.Contains(err.Error(), "in-degree") {
		t.Errorf("the sample gave %v", err)
	}
	err = checkCounts(t.Context(), count, before, cellsOf(all, g.Vertices(), g.Draws()))
	if err == nil || !strings.Contains(err.Error(), "added the cells") {
		t.Errorf("the count gave %v", err)
	}
}

func TestCellsThatAreInTwoFilesBeforeALoadDoNotSpoilItsCount(t *testing.T) {
	g, err := generate.New(generate.Options{Vertices: 3})
	must(t, err)
	s, _ := build(t, g)
	node := harness.Node{Graph: s.graph, JMX: stock.Options.JMX}
	must(t, node.WithSnapshot(t.Context(), func(func(string) []string) error { return nil })) // it flushes
	s.graph.Query(t, "g.V().property('status', 'again').iterate(); []", nil)

	on := trial{Graph: harness.Graph{Node: node}, opt: options{slowDivisor: 1}}
	count, before, err := on.countBefore(t.Context(), benchCase{engine: []string{"import"}, data: g.Options()}, s)
	must(t, err)
	must(t, checkCounts(t.Context(), count, before, cellCounts{}))
	if live, err := s.countCells(t.Context()); err != nil || live == before {
		t.Errorf("CQL counts %+v too, with the error %v", live, err)
	}
}
