//go:build servers

package acceptance

import (
	"encoding/json"
	"slices"
	"strings"

	"jgload/schema"
)

// model is a graph in text, which can be written to files for jgload or given to JanusGraph's API.
type model struct {
	schema   schema.Schema
	Vertices []vertex
	Edges    []edge
}

type vertex struct {
	Key, Label string
	Values     map[string][]string
}

type edge struct {
	From, To, Label string
	Values          map[string]string
}

// valueKeys leaves out the key property, which comes first.
func (m *model) valueKeys() []schema.PropertyKey { return m.schema.PropertyKeys[1:] }

func (m *model) writeSchema(g *graph) string {
	var text strings.Builder
	must(g.t, m.schema.Write(&text))
	return g.file("schema.yaml", text.String())
}

func quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// field gives the value at an index, or an empty field.
func field(values []string, i int) string {
	if i >= len(values) {
		return ""
	}
	return quote(values[i])
}

var arrayTypes = map[schema.Type]string{schema.Integer: "Int[]", schema.Long: "Long[]", schema.Double: "Double[]", schema.Date: "Date[]"}

// writeNeptune returns the arguments that load the model. A set is an array where Neptune has its type. Other keys with
// several values take further rows, which stand far from the vertex's first.
func (m *model) writeNeptune(g *graph) []string {
	isArray := func(key schema.PropertyKey) bool { return key.Cardinality == schema.Set && arrayTypes[key.Type] != "" }
	vertices, edges := []string{"~id,~label"}, []string{"~from,~to,~label"}
	for _, key := range m.valueKeys() {
		if vertices[0] += "," + key.Name; isArray(key) {
			vertices[0] += ":" + arrayTypes[key.Type]
		}
		if key.Cardinality == schema.Single {
			edges[0] += "," + key.Name
		}
	}
	for pass := range maxValues {
		for _, v := range m.Vertices {
			var fields []string
			for _, key := range m.valueKeys() {
				values := v.Values[key.Name]
				if isArray(key) && len(values) > 0 {
					values = []string{strings.Join(values, ";")}
				}
				fields = append(fields, field(values, pass))
			}
			if pass == 0 || strings.Join(fields, "") != "" {
				vertices = append(vertices, quote(v.Key)+","+v.Label+","+strings.Join(fields, ","))
			}
		}
	}
	for _, e := range m.Edges {
		row := quote(e.From) + "," + quote(e.To) + "," + e.Label
		for _, key := range m.valueKeys() {
			if value, ok := e.Values[key.Name]; ok {
				row += "," + quote(value)
			} else if key.Cardinality == schema.Single {
				row += ","
			}
		}
		edges = append(edges, row)
	}
	return []string{"--schema", m.writeSchema(g), g.file("edges.csv", edges...), g.file("vertices.csv", vertices...)}
}

// writePoints is writeNeptune for a plain model. The schema file names the columns.
func (m *model) writePoints(g *graph) []string {
	var points, lists []string
	items := map[string][]string{}
	for _, e := range m.Edges {
		items[e.From] = append(items[e.From], e.To+":"+e.Label)
	}
	for _, v := range m.Vertices {
		row := v.Key + "," + v.Label
		for _, key := range m.valueKeys() {
			row += "," + field(v.Values[key.Name], 0)
		}
		points = append(points, row)
		for part := range slices.Chunk(items[v.Key], 7) {
			lists = append(lists, v.Key+","+v.Label+" "+strings.Join(part, ","))
		}
	}
	return []string{"--schema", m.writeSchema(g), "--points", g.file("point.v", points...), "--adjacency", g.file("edge.e", lists...)}
}

func (g *graph) buildThroughAPI(m *model) {
	g.t.Helper()
	text, err := json.Marshal(m)
	must(g.t, err)
	g.Query(g.t, buildScript, map[string]any{"json": string(text), "keyProperty": g.keyProperty})
}

// equalsAPI checks a graph that holds the loaded model and nothing else. JanusGraph edits it and drops it, which must
// leave no cell behind; then JanusGraph builds the model itself and makes the same edits. Both stages must be equal.
func (g *graph) equalsAPI(m *model) (loaded snapshot) {
	g.t.Helper()
	loaded = g.snapshot()
	if got, want := len(loaded.Elements), len(m.Vertices)+len(m.Edges); got != want {
		g.t.Errorf("the graph has %d elements, want %d", got, want)
	}
	g.query(editScript)
	edited := g.snapshot()
	g.dropEverything()

	g.buildThroughAPI(m)
	built := g.snapshot()
	sameGraph(g.t, "the loaded graph", built, loaded)
	sameLines(g.t, "the list of vertex ids that were used once", built.VertexIDs, without(built.VertexIDs, loaded.VertexIDs))
	sameLines(g.t, "the list of relation ids that were used once", built.RelationIDs, without(built.RelationIDs, loaded.RelationIDs))
	g.query(editScript)
	sameGraph(g.t, "the edited graph", g.snapshot(), edited)
	return loaded
}
