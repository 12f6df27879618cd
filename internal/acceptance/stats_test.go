//go:build servers

package acceptance

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"jgload/internal/testing/testbrowser"
	"jgload/loader"
)

var (
	//go:embed testdata/stats.groovy
	statsScript string
	//go:embed testdata/stats_graph.groovy
	statsGraphScript string
)

func (g *graph) stats(args ...string) (s loader.Statistics) {
	g.t.Helper()
	g.run(0, with([]string{"stats", "--json"}, args...)...).decodes(&s)
	return s
}

// statsLines gives the figures as stats.groovy does.
func statsLines(s loader.Statistics) (lines []string) {
	add := func(n int64, words ...any) {
		if n != 0 {
			lines = append(lines, fmt.Sprint(strings.TrimSuffix(fmt.Sprintln(words...), "\n"), ": ", n))
		}
	}
	add(s.Vertices, "vertices")
	add(s.Edges, "edges")
	add(s.DanglingEdges, "dangling")
	for name, n := range s.VertexLabels {
		add(n, "vertex label", name)
	}
	for name, n := range s.EdgeLabels {
		add(n, "edge label", name)
	}
	for _, kind := range s.EdgeKinds {
		add(kind.Edges, "kind", kind.Source, kind.Label, kind.Target)
	}
	for name, key := range s.Keys {
		add(key.Vertices, "vertices with", name)
		add(key.Values, "values of", name)
		add(key.Edges, "edges with", name)
		add(key.Meta, "values with", name)
	}
	for _, d := range s.Degrees {
		add(d.Both, "both from", d.Least)
		add(d.Out, "out from", d.Least)
		add(d.In, "in from", d.Least)
	}
	for _, v := range s.Largest {
		add(v.Out+v.In, "vertex", v.ID, v.Label, v.Value, "out", v.Out, "in", v.In)
	}
	for _, ix := range s.Indexes {
		add(1, "index", ix.Name, ix.State)
		if ix.State == "ENABLED" && ix.Entries != nil {
			add(*ix.Entries, "entries of", ix.Name)
		}
		if ix.State == "ENABLED" && ix.Values != nil {
			add(*ix.Values, "values in", ix.Name)
		}
	}
	return lines
}

// countsAsJanusGraph compares all figures with JanusGraph's own answers, but the sizes of some indexes.
func (g *graph) countsAsJanusGraph(s loader.Statistics, unsized ...string) {
	g.t.Helper()
	isUnsized := func(line string) bool {
		return slices.ContainsFunc(unsized, func(name string) bool {
			return strings.HasPrefix(line, "entries of "+name+":") || strings.HasPrefix(line, "values in "+name+":")
		})
	}
	got := slices.DeleteFunc(statsLines(s), isUnsized)
	var want, vertices []string
	for _, answer := range g.query(statsScript) {
		line := answer.(string)
		switch {
		case strings.HasPrefix(line, "vertex ") && !strings.HasPrefix(line, "vertex label "):
			vertices = append(vertices, line)
		case !isUnsized(line):
			want = append(want, line)
		}
	}
	// Of equally large vertices, any may end the list.
	degree := func(line string) int {
		n, _ := strconv.Atoi(line[strings.LastIndex(line, " ")+1:])
		return n
	}
	slices.SortFunc(vertices, func(a, b string) int {
		return cmp.Or(cmp.Compare(degree(b), degree(a)), cmp.Compare(slices.Index(got, b), slices.Index(got, a)))
	})
	sameLines(g.t, "the statistics", with(want, vertices[:min(len(vertices), 20)]...), got)
}

func TestStatsCountAsJanusGraphDoes(t *testing.T) {
	t.Parallel()
	g := newSearchGraph(t, "ids.num-partitions=4", "ids.flush=true").graph
	g.keyProperty = "name"
	g.subtest("empty", func(g *graph) {
		g.countsAsJanusGraph(g.stats())
		if printed := g.run(0, "stats").stdout.String(); !strings.HasPrefix(printed, "Counted 0 vertices and 0 edges in ") {
			g.t.Errorf("stats prints:\n%s", printed)
		}
	})

	g.query(statsGraphScript)
	time.Sleep(2 * time.Second) // for the TTLs
	g.subtest("whole", func(g *graph) {
		s := g.stats()
		g.countsAsJanusGraph(s)
		disabled := s.Indexes[slices.IndexFunc(s.Indexes, func(ix loader.IndexSize) bool { return ix.Name == "disabled" })]
		if len(s.Notes) > 0 || *disabled.Entries != 40 {
			g.t.Errorf("want no note, and a disabled index that keeps its 40 entries: %q, %d", s.Notes, *disabled.Entries)
		}
	})
	g.subtest("from SSTables", func(g *graph) { g.countsAsJanusGraph(g.stats("--scan", "sstable")) })
	composite := []string{"byName", "byCity", "byTagAndCity", "byThing", "bySince"}
	g.subtest("through the server", func(g *graph) { g.countsAsJanusGraph(g.stats("--server-only"), composite...) })

	g.Query(t, `def run = { name, condition ->
			def row = graph.IDManager.getKey(g.V().has('name', name).id().next()).asByteBuffer()
			graph.backend.storeManager.session.execute('DELETE FROM ' + keyspace + '.edgestore WHERE key = ?' + condition, row)
		}
		run('p9', ' AND column1 = 0x02'); run('h1', ' AND column1 = 0x02')
		run('p10', ''); run('p11', ' AND column1 = 0x24'); run('p12', ' AND column1 >= 0x60')
		[]`, map[string]any{"keyspace": g.Keyspace})
	g.subtest("damaged", func(g *graph) {
		s := g.stats()
		g.countsAsJanusGraph(s, composite...)
		if s.GhostVertices != 2 || s.DanglingEdges < 4 || len(s.Notes) != 2 {
			g.t.Errorf("want two ghosts, edges to them, and a note on each: %+v", s)
		}
	})

	g.query(`g.V().has('name', 'p0').next().addEdge('MULTI', g.V().has('name', 'p1').next(), 'any', Direction.IN, 'city', 'hidden'); []`)
	if s := g.stats(); s.OpaqueValues != 1 || fmt.Sprint(s.Edges) != fmt.Sprint(g.query("g.E().count()")[0]) {
		t.Errorf("want the edge counted, and its value opaque: %+v", s)
	}
}

func TestStatsOfAGraphWithItsOwnIDs(t *testing.T) {
	t.Parallel()
	g := newGraph(t, "graph.set-vertex-id=true", "graph.allow-custom-vid-types=true")
	g.keyProperty = "name"
	const hostile = "<script>\x1b[2J"
	g.Query(t, `def m = graph.openManagement(), name = m.makePropertyKey('name').dataType(String).make()
		def labels = org.janusgraph.core.Multiplicity.values().collect { m.makeEdgeLabel(it.name()).multiplicity(it).make().name() }
		m.makeVertexLabel('<b>').make()
		m.buildIndex('byName', Vertex).addKey(name).buildCompositeIndex()
		m.commit()
		// With seven characters, a row's key would be as long as a number's.
		def vertices = [256L, 'x', '1234567', 'a longer one'].collect { graph.addVertex(T.id, it, T.label, '<b>', 'name', hostile) }
		vertices << graph.addVertex(T.id, '256')
		vertices.eachWithIndex { v, i -> labels.each { v.addEdge(it, vertices[(i + 1) % 5], 'name', 'n') } }
		vertices[1].addEdge('MULTI', vertices[1])
		[]`, map[string]any{"hostile": hostile})
	g.countsAsJanusGraph(g.stats("--key", "name"))
	g.countsAsJanusGraph(g.stats("--key", "name", "--server-only"), "byName")
	g.run(2, "stats", "--key", "nothing").says("--key", "nothing")
	g.run(2, "stats", "--report", g.file("notes.txt", "mine")).says("--report would overwrite notes.txt")

	printed := g.run(0, with([]string{"stats", "--key", "name"}, withReport...)...).stdout.String()
	phrases := []string{"v[256]", "report: report.html", "Counted 5 vertices and 26 edges"}
	if strings.Contains(printed, "\x1b") || !containsAll(printed, phrases) {
		t.Errorf("stats prints:\n%s", printed)
	}
	p := g.openReport(testbrowser.Start(t))
	p.says("#outcome", "5 vertices and 26 edges")
	p.lists("#labels", "tr", "<b> | 4", "vertex | 1")
	p.lists("#edge-labels", "tr", "MULTI | 6", "MANY2ONE | 5", "ONE2MANY | 5", "ONE2ONE | 5", "SIMPLE | 5")
	p.lists("#keys", "tr", "name | String | 4 | 4 | 25 | 0")
	p.lists("#indexes", "tr", strconv.Quote(hostile)+" | 4")
	p.says("#vertices", strconv.Quote(hostile)+" <b> name 6 6 12", "256 vertex none; this is its id 5 5 10")
	p.says("#index-sizes", "byName composite vertex name ENABLED 4")
}
