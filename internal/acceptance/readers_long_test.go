//go:build servers && long

package acceptance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var keyedFormats = map[string][]string{
	"graphml": {"graph.graphml"}, "csv": {"vertices.csv", "edges.csv"}, "parquet": {"vertices.parquet", "edges.parquet"},
}

const readersSchema = `
vertexLabels: [person, "a <b>, c"]
edgeLabels: {knows: {}, "é & f": {}}
propertyKeys:
  bulkLoader.vertex.id: {type: String}
  text: {type: String}
  letter: {type: Character}
  flag: {type: Boolean}
  tiny: {type: Byte}
  small: {type: Short}
  age: {type: Integer}
  big: {type: Long}
  ratio: {type: Float}
  weight: {type: Double}
  day: {type: Date}
  moment: {type: Instant}
  token: {type: UUID}
  place: {type: Geoshape}
  words: {type: String, cardinality: LIST}
  scores: {type: Double, cardinality: LIST}
  sizes: {type: Integer, cardinality: SET}
  days: {type: Date, cardinality: LIST}
indexes:
  byKey: {keys: [bulkLoader.vertex.id]}`

// readersGraph has each type, awkward texts as keys and as values, gaps, parallel edges and loops.
const readersGraph = `
def texts = ['007', '7', '7.0', 'NA', 'NaN', 'null', 'id', 'Total', '#1', '=1+1', 'a "b", <c> & d; e\\', 'two\r\nlines\tand\nmore', 'é😀日本', '[1]']
def vertices = texts.collect { graph.addVertex(T.label, 'person', keyProperty, it, 'text', it) }
vertices.each { v -> [v.value('text'), '', ' a;b ', v.value('text')].each { v.property('words', it) } }
def values = [
  ['text', '', 'letter', '"' as char, 'flag', false, 'tiny', Byte.MIN_VALUE, 'small', Short.MIN_VALUE, 'age', Integer.MIN_VALUE,
   'big', Long.MIN_VALUE, 'ratio', 0.1f, 'weight', Double.NaN, 'day', new Date(-1234L), 'moment', java.time.Instant.ofEpochSecond(1709168523L, 4L),
   'token', UUID.fromString('00112233-4455-6677-8899-aabbccddeeff'), 'place', Geoshape.fromWkt('LINESTRING (0 0, 1 1.25)')],
  ['text', ' padded ', 'letter', ' ' as char, 'flag', true, 'big', Long.MAX_VALUE, 'ratio', Float.NEGATIVE_INFINITY, 'weight', -0.0d,
   'day', new Date(0L), 'moment', java.time.Instant.ofEpochSecond(-1L, 999999000L)],
  ['text', 'x' * 20000, 'ratio', 3f, 'weight', Double.MIN_VALUE],
  [],
]
values.eachWithIndex { own, i ->
  def v = graph.addVertex(([T.label, i ? 'vertex' : 'a <b>, c', keyProperty, 'v' + i] + own) as Object[])
  v.addEdge('é & f', v, own as Object[])
  vertices.each { w -> 2.times { w.addEdge('knows', v, 'age', i) } }
}
[2d, Double.NaN, Double.POSITIVE_INFINITY, 1e300d, 2d].each { vertices[0].property('scores', it) }
[3, -1].each { vertices[1].property('sizes', it); vertices[1].property('days', new Date(it)) }
[]`

// accountScript describes the graph as testdata/readers.py takes it.
const accountScript = `
def m = graph.openManagement(), types, lists
try {
  def keys = m.getRelationTypes(org.janusgraph.core.PropertyKey).toList()
  types = keys.collectEntries { [it.name(), it.dataType().simpleName] }
  lists = keys.findAll { it.cardinality().name() != 'SINGLE' }*.name()
} finally { m.rollback() }
def text = { x -> (x instanceof Date ? x.toInstant() : x).toString() }
def valuesOf = { element ->
  (element.keys() - keyProperty).collectEntries { name ->
    [name, name in lists ? element.values(name).collect(text) : text(element.value(name))]
  } + [label: element.label()]
}
def elements = g.V().toList().collect { valuesOf(it) + [id: it.value(keyProperty)] } +
  g.E().toList().collect { valuesOf(it) + [source: it.outVertex().value(keyProperty), target: it.inVertex().value(keyProperty)] }
groovy.json.JsonOutput.toJson([types: types, lists: lists, elements: elements])`

func TestPythonsReadersOpenTheExportsValueForValue(t *testing.T) {
	t.Parallel()
	python := strings.TrimSpace(string(printedBy(t, "../..", "scripts/python-tools.sh", "writers")))
	script, err := filepath.Abs("testdata/readers.py")
	must(t, err)
	g := newGraph(t)
	g.applySchema(readersSchema)
	g.query(readersGraph)
	must(t, os.WriteFile(filepath.Join(g.dir, "graph.json"), []byte(g.query(accountScript)[0].(string)), 0o600))
	for format := range keyedFormats {
		g.export(format, "--format", format)
	}
	var cases []struct {
		Name      string
		Got, Want []string
	}
	must(t, json.Unmarshal(printedBy(t, g.dir, python, script), &cases))
	if len(cases) != 5 {
		t.Fatalf("the script has %d cases", len(cases))
	}
	for _, c := range cases {
		if elements := 18 + 4*29; len(c.Want) != elements {
			t.Errorf("%s is to find %d elements, want %d", c.Name, len(c.Want), elements)
		}
		sameLines(t, "what "+c.Name+" reads", c.Want, c.Got)
	}
	for format := range keyedFormats {
		g.loadsBack(format)
	}
}

// loadsBack checks that a load of the export in the format's folder, by that folder and by its files, gives a graph that
// JanusGraph reads as this one.
func (g *graph) loadsBack(format string) {
	want, wantTyped := g.snapshot(), g.typed("typed(graph, false)")
	dir := filepath.Join(g.dir, format)
	var files []string
	for _, name := range keyedFormats[format] {
		files = append(files, filepath.Join(dir, name))
	}
	g.t.Run("load of "+format, func(t *testing.T) {
		loaded := newGraph(t)
		for _, paths := range [][]string{{dir}, files} {
			loaded.load(0, paths...)
			sameGraph(t, "the loaded graph", want, loaded.snapshot())
			sameLines(t, "the loaded graph, with its types,", wantTyped, loaded.typed("typed(graph, false)"))
			loaded.run(0, with([]string{"verify"}, paths...)...)
			loaded.dropEverything()
		}
	})
}

// keepToXML replaces the characters that XML forbids.
func (m *model) keepToXML() {
	forbidden := regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]`)
	for _, v := range m.Vertices {
		for _, values := range v.Values {
			for i, text := range values {
				values[i] = forbidden.ReplaceAllString(text, "?")
			}
		}
	}
	for _, e := range m.Edges {
		for name, text := range e.Values {
			e.Values[name] = forbidden.ReplaceAllString(text, "?")
		}
	}
}

func TestTheAPIsGraphComesBackFromEachKeyedFormat(t *testing.T) {
	t.Parallel()
	g, m := newGraph(t), fullModel()
	g.run(0, "schema", "apply", m.writeSchema(g))
	g.buildThroughAPI(m)
	g.query(`[[Long.MAX_VALUE, java.time.Instant.MAX], [Long.MIN_VALUE, java.time.Instant.MIN]].each { millis, instant ->
		graph.addVertex(keyProperty, 'far' + millis, 'aDate', new Date(millis), 'aInstant', instant) }
		[]`)
	for _, format := range []string{"csv", "parquet"} {
		g.export(format, "--format", format)
		g.loadsBack(format)
	}
	_, p := g.export("lossy", "--format", "graphml")
	p.says(`"aString" has characters that XML forbids`)

	g.dropEverything()
	m.keepToXML()
	g.buildThroughAPI(m)
	g.export("graphml", "--format", "graphml")
	g.loadsBack("graphml")
}
