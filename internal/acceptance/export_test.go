//go:build servers

package acceptance

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/schema"
)

//go:embed testdata/typed.groovy
var typedScript string

// typed runs a script that calls typed(GRAPH, CORE).
func (g *graph) typed(script string) (lines []string) {
	g.t.Helper()
	for _, line := range g.query(typedScript + script) {
		lines = append(lines, line.(string))
	}
	return lines
}

func (g *graph) export(name string, args ...string) (dir string, p *process) {
	g.t.Helper()
	dir = filepath.Join(g.dir, name)
	return dir, g.run(0, with([]string{"export", "--out", dir}, args...)...)
}

func (g *graph) restore(code int, dir string, args ...string) *process {
	g.t.Helper()
	return g.run(code, with([]string{"restore", dir, "--json"}, args...)...)
}

func TestExportsOfTheAPIsGraph(t *testing.T) {
	t.Parallel()
	source, g, m := newGraph(t), newGraph(t), fullModel()
	m.schema.PropertyKeys = append(m.schema.PropertyKeys, schema.PropertyKey{Name: "shapes", Type: schema.Geoshape, Cardinality: schema.List})
	source.run(0, "schema", "apply", m.writeSchema(source))
	source.buildThroughAPI(m)
	source.query(`def v = g.V().has(keyProperty, '007').next()
		[3, 1, 3, 2].eachWithIndex { n, i -> v.property('visits', n as short, 'aInteger', i, 'text', '') }
		v.addEdge('multi', v); v.addEdge('multi', v)
		[]`)
	neo4j, p := source.export("neo4j", "--format", "neo4j")
	p.says("no meta-properties", `"aInteger"`).says("no UUID", `"aUUID"`).says("--array-delimiter=U+001F")
	neptune, p := source.export("neptune", "--format", "neptune")
	p.says("no meta-properties", `"text"`).says("no lists", `"visits"`)
	plain := source.snapshot()

	// The CSV formats do not keep all of these.
	source.query(`def v = graph.addVertex(), w = graph.addVertex()
		v.property('tags', 'y' * 16001, 'aDouble', Double.NaN)
		v.addEdge('multi', w, 'aString', 'z' * 16001, 'aGeoshape', Geoshape.box(1d, 2d, 3d, 4d))
		[Geoshape.circle(1.5d, 2d, 30d), Geoshape.point(1d, 2d)].each { v.property('shapes', it) }
		['LINESTRING (0 0, 1 1.25)', 'POLYGON ((0 0, 2 0, 2 2, 0 0))', 'MULTIPOINT ((0 0), (1 1))', 'MULTILINESTRING ((0 0, 1 1), (2 2, 3 4))',
		  'MULTIPOLYGON (((0 0, 2 0, 2 2, 0 0)), ((5 5, 7 5, 7 7, 5 5)))', 'GEOMETRYCOLLECTION (POINT (1 2), LINESTRING (0 0, 1 1))'
		].each { v.property('shapes', Geoshape.fromWkt(it)) }
		[]`)
	t.Run("TinkerPop reads the GraphSON", func(t *testing.T) {
		dir, p := source.export("graphson", "--format", "graphson")
		p.says("no Short", `"visits"`).says("no Geoshape", `"shapes"`)
		sameLines(t, "the TinkerGraph", source.typed("typed(graph, true)"), source.typed(`
			def settings = new org.apache.commons.configuration2.MapConfiguration(['gremlin.tinkergraph.defaultVertexPropertyCardinality': 'list'])
			def copy = org.apache.tinkerpop.gremlin.tinkergraph.structure.TinkerGraph.open(settings)
			new File('`+dir+`/data/graph.json').withInputStream {
			  org.apache.tinkerpop.gremlin.structure.io.graphson.GraphSONReader.build().create().readGraph(it, copy) }
			typed(copy, false)`))
	})

	source.query(`graph.addVertex('text', 'half of a pair: ' + (0xd83d as char)); []`)
	want, wantTyped := source.snapshot(), source.typed("typed(graph, false)")
	created := func(g *graph, script string) counts { return counts{Created: int(g.query(script)[0].(int64))} }
	vertices, edges := created(source, "g.V().count()"), created(source, "g.E().count()")
	for _, c := range []struct {
		name            string
		export, restore []string
	}{
		{"import", nil, byImport},
		{"cql, of an export through the server", []string{"--server-only"}, byCQL},
		{"gremlin", []string{"--workers", "1", "--memory", "128MiB"}, []string{"--engine", "gremlin"}},
	} {
		g.subtest("restore by "+c.name, func(g *graph) {
			defer g.dropEverything()
			dir, _ := source.export(c.name, c.export...)
			g.restore(0, dir, c.restore...).reports(vertices, edges)
			sameGraph(g.t, "the restored graph", want, g.snapshot())
			sameLines(g.t, "the restored graph, with its types,", wantTyped, g.typed("typed(graph, false)"))
			sameLines(g.t, "the schema", strings.Split(source.schemaText(), "\n"), strings.Split(g.schemaText(), "\n"))
			g.restore(0, dir).says("already")
		})
	}

	for dir, args := range map[string][]string{
		neptune: {neptune + "/data"},
		neo4j:   {"--nodes", neo4j + "/data/vertices-*", "--relationships", neo4j + "/data/edges-*", "--array-delimiter", "U+001F"},
	} {
		g.subtest("load of "+filepath.Base(dir)+" CSV", func(g *graph) {
			defer g.dropEverything()
			g.restore(2, dir).says("--format " + filepath.Base(dir))
			g.load(0, with(args, "--schema", dir+"/schema.yaml", "--key", "oldID")...)
			g.query("g.V().properties('oldID').drop().iterate()")
			sameLines(g.t, "the graph", plain.Elements, g.snapshot().Elements)
		})
	}
}

// Version 1 must stay readable, so never write testdata/export-v1 again.
func TestRestoreOfVersion1(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.keyProperty = "name"
	spoil := func(name string, change func([]byte) []byte) string {
		dir := t.TempDir()
		err := os.CopyFS(dir, os.DirFS("testdata/export-v1"))
		content, _ := os.ReadFile(filepath.Join(dir, name))
		if err == nil && change == nil {
			err = os.Remove(filepath.Join(dir, name))
		} else if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), change(content), 0o600)
		}
		must(t, err)
		return dir
	}
	replace := func(from, to string) func([]byte) []byte {
		return func(b []byte) []byte { return bytes.Replace(b, []byte(from), []byte(to), 1) }
	}
	const part = "data/edges-000.zst"
	whole := spoil(part, bytes.Clone)
	g.untouched(func() {
		g.restore(4, spoil("manifest.json", nil)).says("manifest.json", "unfinished")
		g.restore(4, spoil("manifest.json", func(b []byte) []byte { return b[:len(b)/2] })).says("manifest.json", "damaged")
		g.restore(4, spoil("manifest.json", replace(`"edges": 3`, `"edges": 2`))).says("manifest.json", "checksum")
		g.restore(4, spoil("manifest.json", replace(`"version": 1`, `"version": 3`))).says("version 3", "newer jgload")
		g.restore(4, spoil("schema.yaml", replace("LIST", "SET "))).says("schema.yaml", "damaged")
		g.restore(4, spoil(part, nil)).says(part, "partial")
		g.restore(4, spoil(part, func(b []byte) []byte { return b[:len(b)-1] })).says(part, "bytes")
		g.restore(4, spoil(part, func(b []byte) []byte { b[len(b)/2] ^= 1; return b })).says(part, "SHA-256")
	})
	g.query("graph.addVertex(); []")
	g.untouched(func() { g.restore(2, whole).says("the graph has vertices") })
	g.dropEverything()

	g.restore(0, whole)
	g.holds("person:ann born=1969-12-31T23:59:58.766Z lived=Ulm|Bonn|Ulm", "vertex:bo",
		"person:ann -knows-> vertex:bo since=2004", "person:ann -knows-> vertex:bo since=2004", "vertex:bo -knows-> vertex:bo")
	g.answers("g.V().properties('lived').values('since')", "1997")

	g.dropEverything()
	g.query("graph.addVertex(); []")
	g.restore(2, whole).says("the graph has vertices")
}

func TestExportLeavesOutGhostsAndRefusesTheRest(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(starSchema)
	empty, _ := g.export("empty")
	g.restore(0, empty).reports(counts{}, counts{})
	g.run(2, "export", "--out", empty).says("not empty")

	g.query(`def (a, b, c, d) = (1..4).collect { graph.addVertex(keyProperty, it) }
		[[a, b], [a, c], [c, a], [b, d]].each { it[0].addEdge('spoke', it[1], 'rank', 1) }
		[]`)
	g.Query(t, `def row = { graph.IDManager.getKey(g.V().has(keyProperty, it).id().next()).asByteBuffer() }, cql = graph.backend.storeManager.session
		cql.execute('DELETE FROM ' + keyspace + '.edgestore WHERE key = ? AND column1 = 0x02', row(3))
		cql.execute('DELETE FROM ' + keyspace + '.edgestore WHERE key = ?', row(4))
		[]`, map[string]any{"keyProperty": defaultKey, "keyspace": g.Keyspace})
	dir, p := g.export("haunted")
	p.says("ghost vertices: 1", "lack a vertex: 3")
	restored := newGraph(t)
	restored.restore(0, dir)
	restored.holds("vertex:1", "vertex:2", "vertex:1 -spoke-> vertex:2 rank=1")

	g.query(`def m = graph.openManagement(); m.makePropertyKey('anything').dataType(Object).make(); m.commit(); []`)
	unused, _ := g.export("unused")
	restored.dropEverything()
	restored.restore(0, unused).says("anything {type: Object}")
	for _, element := range []string{"g.E()", "g.V()"} {
		g.query(element + ".property('anything', 1).iterate()")
		g.run(2, "export", "--out", "refused").says("Object", "nothing was exported")
		g.query(element + ".properties('anything').drop().iterate()")
	}
	g.query(`def m = graph.openManagement(); m.makeVertexLabel('hub').partition().make(); m.commit(); graph.addVertex('hub'); []`)
	g.run(2, "export", "--out", "refused").says("partitioned")
}

func TestAStoppedRestoreResumes(t *testing.T) {
	t.Parallel()
	source, g := newGraph(t), newGraph(t)
	source.applySchema(chainSchema)
	source.load(0, with(byCQL, source.writeChain(0, ringSize, ringDegree)...)...)
	dir, _ := source.export("ring")
	g.applySchema(chainSchema) // whose rows are not those to wait for
	arrived := g.rowsArrive()
	g.start("restore", dir, "--engine", "cql", "--rate", "2000").signalWhen(os.Kill, arrived).exits(-1)
	g.run(2, "export", "--out", "half").says("half written")
	g.restore(0, dir).says("resuming")
	g.holdsTheRing()
}
