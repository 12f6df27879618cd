//go:build servers

package acceptance

import (
	"fmt"
	"strings"
	"testing"
)

// everyShape has each kind of Geoshape, and those that JanusGraph makes something else of. GraphSON keeps all their digits.
var everyShape = []string{
	"POINT (10.1 54.3)",
	"ENVELOPE (10, 11, 60, 59)",
	"ENVELOPE (170, -170, 10, -10)",
	"ENVELOPE (180, -170, 5, 5)",
	"POLYGON ((170 0, 170 1, -170 1, -170 0, 170 0))",
	"linestring(179 0,-179 1.25)",
	"LINESTRING (1 1, 1 1)",
	"POLYGON ((2 2, 2 0, 0 0, 0 0, 2 2))",
	"POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0), (1 1, 2 1, 2 2, 1 1), (0 0, 5 8, 4 8, 0 0))",
	"MULTIPOINT (0 0, (1 1))",
	"MULTILINESTRING ((0 0, 1 1), (2 2, 3 4))",
	"MULTIPOLYGON (((0 0, 1 0, 1 1, 0 1, 0 0)), ((5 5, 9 5, 9 9, 5 5), (7 6, 8 6, 8 7, 7 6)))",
	"GEOMETRYCOLLECTION (LINESTRING (0 0, 1 1))",
	"GEOMETRYCOLLECTION (LINESTRING (0 0, 1 1), LINESTRING (2 2, 3 3))",
	"GEOMETRYCOLLECTION (POLYGON ((0 0, 1 0, 1 1, 0 0)), POLYGON ((5 5, 6 5, 6 6, 5 5)))",
	"GEOMETRYCOLLECTION (MULTIPOINT (1 2), MULTIPOINT (3 4))",
	"GEOMETRYCOLLECTION (POINT (1 2), ENVELOPE (175, -175, 1, 0), POLYGON ((0 0, 1 0, 1 1, 0 0)), GEOMETRYCOLLECTION (POINT (3 4)))",
}

const shapesSchema = `
edgeLabels: {near: {}}
propertyKeys:
  text: {type: String}
  area: {type: Geoshape}
  areas: {type: Geoshape, cardinality: SET}
  spot: {type: Geoshape}
indexes:
  byArea: {keys: [area]}`

// unlikeTheirText lists the shapes that differ from the one which JanusGraph builds from the text beside them.
const unlikeTheirText = `def build = { it.startsWith('{') ? Geoshape.circle(54.3d, 10.1d, 5.3d) : Geoshape.fromWkt(it) }
	def bytes = { def out = new ByteArrayOutputStream(); Geoshape.GeoshapeBinarySerializer.write(out, it); out.toByteArray() }
	def all = g.V().has('area').toList() + g.E().toList()
	[all.size()] + all.findAll { e -> e.values('area', 'areas').any {
	  def want = build(e.value('text'))
	  !it.equals(want) || bytes(it) != bytes(want) } }*.value('text')`

func TestGeoshapes(t *testing.T) {
	t.Parallel()
	g := newGraph(t, "index.search.backend=lucene", "index.search.directory="+t.TempDir())
	g.applySchema(shapesSchema)
	shapes := with(everyShape, `{"type": "Circle", "coordinates": [10.1, 54.3], "radius": 5.3}`)
	n := len(shapes)
	// input gives each shape a vertex and a loop.
	input := func(prefix string) []string {
		vertices, edges := []string{"~id,text,area,areas"}, []string{"~from,~to,~label,text,area"}
		for i, text := range shapes {
			field := `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
			vertices = append(vertices, fmt.Sprintf("%s%d,%s,%[3]s,%[3]s", prefix, i, field))
			edges = append(edges, fmt.Sprintf("%s%d,%[1]s%[2]d,near,%s,%[3]s", prefix, i, field))
		}
		return []string{g.file(prefix+"-v.csv", vertices...), g.file(prefix+"-e.csv", edges...)}
	}

	for i, engine := range [][]string{byCQL, byImport, byGremlin} {
		g.load(0, with(input(engine[1]), engine...)...).reports(counts{Created: n}, counts{Created: n})
		g.answers(unlikeTheirText, fmt.Sprint(2*n*(i+1)))
	}
	g.snapshot() // which asks the index for each shape
	g.verifies(input("gremlin")...)
	g.load(0, g.file("again.csv", "~id,areas,area", `cql1,"POLYGON((10 59,11 59,11 60,10 60,10 59))","envelope(10,11,60,59)"`)).
		reports(counts{Existing: 1}, counts{})
	g.load(0, "--on-existing-vertex", "update", g.file("update.csv", "~id,area", `cql1,"BUFFER (POINT (1 2), 0.25)"`))
	g.answers(`g.V().has('area', Geoshape.fromWkt('BUFFER (POINT (1 2), 0.25)')).values(keyProperty)`, "cql1")
	g.answers(`g.V().has(keyProperty, 'cql1').values('areas').count()`, "1")

	g.subtest("bad shapes, and mixed indexes", func(g *graph) {
		g.applySchema(`propertyKeys: {zone: {type: Geoshape}, spot: {type: Geoshape}}
indexes: {zones: {keys: [zone, spot], backend: search, mappings: {zone: PREFIX_TREE}}}`)
		long := "LINESTRING (0 0" + strings.Repeat(", 1 1, 2 0", 2100) + ")"
		file := g.file("bad.csv", "~id,zone,spot,area", `z1,"POLYGON ((0 0, 2 0, 2 2, 0 0))",POINT (1 1),`,
			`z2,"POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))",,`, `z3,,"LINESTRING (0 0, 1 1)",`, `z4,,,"`+long+`"`)
		g.load(3, "--max-errors", "3", file).reports(counts{Created: 1, Rejected: 3}, counts{})
		for place, reject := range g.rejected("bad.csv:3", "bad.csv:4", "bad.csv:5") {
			want := map[string]string{"bad.csv:3": "valid polygon", "bad.csv:4": "PREFIX_TREE", "bad.csv:5": "indexed"}[place]
			if !strings.Contains(reject.Reason, want) {
				g.t.Errorf("%s: got %s, want %s", place, reject.Reason, want)
			}
		}
		g.answers(`graph.indexQuery('zones', '*:*').vertexTotals()`, "1")
		g.answers(`g.V().has('zone', geoContains(Geoshape.point(0.5d, 1.5d))).values(keyProperty)`, "z1")
	})

	g.subtest("GraphSON that JanusGraph wrote", func(g *graph) {
		g.query(`g.V().not(has(keyProperty, TextP.startingWith('sstable'))).drop().iterate()`)
		files := g.query(`import org.apache.tinkerpop.gremlin.structure.io.graphson.*
			def current = org.janusgraph.graphdb.tinkerpop.JanusGraphIoRegistry.instance()
			def old = org.janusgraph.graphdb.tinkerpop.JanusGraphIoRegistryV1d0.instance()
			[['V3_0', 'PARTIAL_TYPES', current], ['V2_0', 'PARTIAL_TYPES', current], ['V1_0', 'PARTIAL_TYPES', current],
			 ['V1_0', 'PARTIAL_TYPES', old], ['V1_0', 'NO_TYPES', current]].collect { version, types, registry ->
			  def mapper = GraphSONMapper.build().version(GraphSONVersion.valueOf(version)).typeInfo(TypeInfo.valueOf(types))
			  def out = new ByteArrayOutputStream()
			  GraphSONWriter.build().mapper(mapper.addRegistry(registry).create()).create().writeGraph(out, graph)
			  out.toString('UTF-8')
			}`)
		g.dropEverything()
		g.load(0, "--key", "oldID", g.file("0.json", files[0].(string))).reports(counts{Created: n}, counts{Created: n})
		g.declares("area", "Geoshape SINGLE")
		g.answers(unlikeTheirText, fmt.Sprint(2*n))
		for i, text := range files[1:] {
			g.verifies("--key", "oldID", g.file(fmt.Sprint(i+1, ".json"), text.(string)))
		}
	})

	g.subtest("an edge of GraphSON counts once even if an end is bad", func(g *graph) {
		file := g.file("bad.json", `{"id":"a","outE":{"near":[{"id":7,"inV":"b"}]}}`,
			`{"id":"b","inE":{"near":[{"id":7,"outV":"a"}]},"properties":{"area":[{"value":"nowhere"}]}}`)
		g.load(3, "--key", "oldID", "--max-errors", "2", file).reports(counts{Created: 1, Rejected: 1}, counts{Rejected: 1})
	})
}
