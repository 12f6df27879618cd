//go:build servers

package acceptance

import (
	"crypto/rand"
	_ "embed"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"jgload/internal/testing/testgraph"
)

//go:embed testdata/use_documents.groovy
var useDocumentsScript string

// fieldKind is a type with a mapping, and awkward values of it as a CSV file spells them.
type fieldKind struct {
	typeName, mapping string
	values            []string
}

var (
	longString     = "long " + strings.Repeat("é", 300)
	awkwardStrings = []string{"plain words", `quoted "a" \ b/c`, "lines a\nb\tc\x01", "wide é€😀\u2028", "x", longString}
	awkwardPoints  = []string{"POINT(11.5 48.1)", "POINT(-0.0000001 7)", "POINT(-170.123456789 -60.0000005)"}
	awkwardShapes  = with(awkwardPoints,
		"ENVELOPE(1, 2.123456789, 4, -3)", "ENVELOPE(170, -170, 10, -10)", "LINESTRING(0 0, 1.0000005 2.0000015, 0.0000005 0.0078125)",
		"POLYGON((0 0, 0 9, 9 9.00000049, 0 0), (1 5, 1 8, 4 8, 1 5))", "MULTIPOINT((1 2), (3.5 4))", "MULTILINESTRING((0 0, 1 1), (2 2, 3 4))",
		"MULTIPOLYGON(((0 0, 9 0, 9 9, 0 0)), ((20 0, 29 0, 29 9, 20 0)))", "BUFFER(POINT(10 50), 0.5)",
		"GEOMETRYCOLLECTION(POINT(1 2), ENVELOPE(1, 2, 4, 3), GEOMETRYCOLLECTION(POINT(5 5), LINESTRING(0 0, 1 1)))")

	fieldKinds = []fieldKind{
		{"String", "DEFAULT", awkwardStrings}, {"String", "TEXT", awkwardStrings},
		{"String", "STRING", awkwardStrings}, {"String", "TEXTSTRING", awkwardStrings},
		{"Boolean", "DEFAULT", []string{"true", "false"}},
		{"Byte", "DEFAULT", []string{"-128", "0", "127"}},
		{"Short", "DEFAULT", []string{"-32768", "0", "32767"}},
		{"Integer", "DEFAULT", []string{"-2147483648", "0", "2147483647"}},
		{"Long", "DEFAULT", []string{"-9223372036854775808", "7", "9007199254740993", "9223372036854775807"}},
		{"Float", "DEFAULT", []string{"0.1", "5", "-3.4028235e38", "1e-45"}},
		{"Double", "DEFAULT", []string{"0.1", "5", "-0.0", "1e7", "1e23", "1e-7", "5e-324", "1.7976931348623157e308"}},
		{"Date", "DEFAULT", []string{"2023-11-14T22:13:20.123Z", "1969-12-31T23:59:59.999Z", "1582-10-14", "0001-01-01",
			"+10000-01-01T00:00:00Z", "-0044-03-15T12:00:00Z"}},
		{"Instant", "DEFAULT", []string{"2023-11-14T22:13:20.123Z", "2023-11-14T22:13:21.123999999Z", "1969-12-31T23:59:59.9999Z"}},
		{"UUID", "DEFAULT", []string{"00000000-0000-0000-0000-000000000001", "FFEEDDCC-BBAA-9988-7766-554433221100"}},
		{"Geoshape", "DEFAULT", awkwardPoints}, {"Geoshape", "BKD", awkwardShapes}, {"Geoshape", "PREFIX_TREE", awkwardShapes},
	}
)

// indexedKey is a fieldKind with a cardinality. Its name has a space and a dot.
type indexedKey struct {
	fieldKind
	cardinality string
}

func (k indexedKey) name() string { return k.typeName + " " + k.mapping + "." + k.cardinality }

// cell returns what the element with some number has: nothing, one value, or several, of which a LIST repeats one.
func (k indexedKey) cell(element int) string {
	value := func(i int) string { return k.values[(element+i)%len(k.values)] }
	switch {
	case element >= len(k.values):
		return ""
	case k.cardinality == "SINGLE" || element == 1:
		return value(0)
	case k.cardinality == "SET":
		return value(0) + ";" + value(1)
	}
	return value(0) + ";" + value(1) + ";" + value(0)
}

func indexedKeys(cardinalities ...string) (keys []indexedKey) {
	for _, kind := range fieldKinds {
		for _, cardinality := range cardinalities {
			keys = append(keys, indexedKey{kind, cardinality})
		}
	}
	return keys
}

// documentIndexes are those of documentsSchema. The last two take one label, and call a field by a given name or by its key's id.
var documentIndexes = []string{"onVertices", "onEdges", "onCities", "onRoads"}

func documentsSchema(onVertices, onEdges []indexedKey) string {
	type object = map[string]any
	keys := object{defaultKey: object{"type": "String"}}
	for _, key := range onVertices {
		keys[key.name()] = object{"type": key.typeName, "cardinality": key.cardinality}
	}
	indexes := object{"byKey": object{"keys": []string{defaultKey}, "unique": true}}
	add := func(name, element string, keys []indexedKey) object {
		names, mappings := []string{}, object{}
		for _, key := range keys {
			names = append(names, key.name())
			mappings[key.name()] = key.mapping
		}
		indexes[name] = object{"backend": "search", "element": element, "keys": names, "mappings": mappings}
		return indexes[name].(object)
	}
	// With its default, OpenSearch takes one such shape in a document, from JanusGraph as from us.
	several := object{"%`custom%`doc_values": false}
	add("onVertices", "vertex", onVertices)["parameters"] = object{"Geoshape BKD.LIST": several, "Geoshape BKD.SET": several}
	add("onEdges", "edge", onEdges)
	renamed := object{onEdges[0].name(): object{"mapped-name": "called"}}
	for _, only := range [][3]string{{"onCities", "vertex", "city"}, {"onRoads", "edge", "road"}} {
		index := add(only[0], only[1], onEdges[:2])
		index["label"], index["parameters"], index["backend"] = only[2], renamed, "byid"
	}
	text, _ := json.Marshal(object{
		"vertexLabels": []string{"city", "town"}, "edgeLabels": object{"road": object{}, "rail": object{}},
		"propertyKeys": keys, "indexes": indexes,
	})
	return string(text)
}

// keyTable writes a CSV file with a column for each key, after some others.
func (g *graph) keyTable(name string, header []string, keys []indexedKey, starts [][]string) string {
	for _, key := range keys {
		array := "[]"
		if key.cardinality == "SINGLE" {
			array = ""
		}
		header = append(header, key.name()+":"+key.typeName+array)
	}
	rows := [][]string{header}
	for i, row := range starts {
		for _, key := range keys {
			row = append(row, key.cell(i))
		}
		rows = append(rows, row)
	}
	var text strings.Builder
	must(g.t, csv.NewWriter(&text).WriteAll(rows))
	return g.file(name, text.String())
}

// documentLines has a line for each member of each document. A double is in Go's spelling, but stays apart from a whole number.
func (g *graph) documentLines() (lines []string) {
	var spell func(value any) any
	spell = func(value any) any {
		switch value := value.(type) {
		case json.Number:
			if double, _ := value.Float64(); strings.ContainsAny(value.String(), ".eE") {
				return fmt.Sprintf("%v (%x)", double, math.Float64bits(double))
			}
		case []any:
			for i := range value {
				value[i] = spell(value[i])
			}
		case map[string]any:
			for name := range value {
				value[name] = spell(value[name])
			}
		}
		return value
	}
	for _, index := range documentIndexes {
		for id, source := range g.Search.Documents(g.t, index) {
			lines = append(lines, index+" "+id)
			for name, value := range source {
				text, _ := json.Marshal(spell(value))
				lines = append(lines, fmt.Sprintf("%s %s %s: %s", index, id, name, text))
			}
		}
	}
	return lines
}

// reindexByJanusGraph removes all documents, and has JanusGraph write its own.
func (g *graph) reindexByJanusGraph() {
	for _, index := range documentIndexes {
		everything := []byte(`{"query":{"match_all":{}}}`)
		g.Search.Request(g.t, http.MethodPost, "/"+g.Search.Index(index)+"/_delete_by_query?refresh=true", everything, nil)
	}
	sameLines(g.t, "the emptied indexes", nil, g.documentLines())
	for _, index := range documentIndexes {
		g.Query(g.t, `def m = graph.openManagement()
			m.updateIndex(m.getGraphIndex(name), org.janusgraph.core.schema.SchemaAction.REINDEX).get(); m.commit(); []`,
			map[string]any{"name": index})
	}
}

// loadDirectly returns the keys of the vertices that it adds, which start with the prefix.
func (g *graph) loadDirectly(prefix string, onVertices, onEdges []indexedKey) (names []any) {
	var vertices, edges [][]string
	for i := range len(awkwardShapes) + 1 { // the last has no value, and so no document
		name := fmt.Sprint(prefix, i)
		names = append(names, name)
		vertices = append(vertices, []string{name, []string{"city", "town"}[i%2]})
		edges = append(edges, []string{name, fmt.Sprint(prefix, i/2), []string{"road", "rail"}[i%2]})
	}
	loaded := g.load(0, g.keyTable("v.csv", []string{"~id", "~label"}, onVertices, vertices),
		g.keyTable("e.csv", []string{"~from", "~to", "~label"}, onEdges, edges))
	report := loaded.reports(counts{Created: len(vertices)}, counts{Created: len(edges)}).report()
	hasPhase := func(name string) bool { return slices.Contains(report.Phases, struct{ Name string }{name}) }
	if report.Engine == "gremlin" || hasPhase("reindex") || !hasPhase("documents") {
		g.t.Fatalf("the load was not direct: %v", loaded)
	}
	return names
}

func TestADirectLoadWritesTheDocumentsOfJanusGraph(t *testing.T) {
	t.Parallel()
	address, err := testgraph.SearchURL()
	must(t, err)
	settings := append(testgraph.SearchSettings(address), "index.search.index-name=test_"+strings.ToLower(rand.Text()))
	for _, setting := range settings {
		settings = append(settings, strings.Replace(setting, "index.search.", "index.byid.", 1))
	}
	g := newGraph(t, with(settings, "index.byid.map-name=false", "query.force-index=true")...)
	onVertices, onEdges := indexedKeys("SINGLE", "LIST", "SET"), indexedKeys("SINGLE")
	g.applySchema(documentsSchema(onVertices, onEdges))
	names := g.loadDirectly("a", onVertices, onEdges)
	use := func(action string) (documents []string) {
		for _, fault := range g.Query(t, useDocumentsScript, map[string]any{"action": action, "names": names}) {
			t.Errorf("%s: %.300v", action, fault)
		}
		return g.documentLines()
	}
	loaded := use("find")
	if v := g.verify(0); v.UncheckedCells != 3 {
		t.Errorf("want only the documents with a circle, of two vertices and an edge, to be unchecked: %+v", v)
	}
	if changed := without(use("update"), loaded); len(changed) < len(onVertices) {
		t.Errorf("the updates have changed only %v", changed)
	}
	use("find")
	g.verify(0)
	sameLines(t, "the indexes of the emptied graph", nil, use("drop"))

	// The comparison overwrites our documents, so it has a load of its own.
	g.loadDirectly("b", onVertices, onEdges)
	ours := g.documentLines()
	g.reindexByJanusGraph()
	sameLines(t, "the documents of the load", g.documentLines(), ours)
}
