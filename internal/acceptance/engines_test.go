//go:build servers

package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"jgload/schema"
)

// fullModel has every type, cardinality, multiplicity and kind of index.
func fullModel() *model {
	r := newGenerator(1, false)
	r.startSchema(schema.String)
	s := &r.schema
	for t := schema.String; t <= schema.Geoshape; t++ {
		name := "a" + t.String()
		s.PropertyKeys = append(s.PropertyKeys, schema.PropertyKey{Name: name, Type: t})
		s.Indexes = append(s.Indexes, schema.Index{Name: "by" + t.String(), Keys: []string{name}})
		if t != schema.Instant && t != schema.Geoshape {
			s.EdgeIndexes = append(s.EdgeIndexes, schema.EdgeIndex{
				Name: "sort" + t.String(), Label: "multi", Keys: []string{name}, Direction: schema.Direction(t % 3), Descending: t%2 == 0,
			})
		}
	}
	s.PropertyKeys = append(s.PropertyKeys,
		schema.PropertyKey{Name: "text", Type: schema.String},
		schema.PropertyKey{Name: "serial", Type: schema.Long},
		schema.PropertyKey{Name: "tags", Type: schema.String, Cardinality: schema.Set},
		schema.PropertyKey{Name: "sizes", Type: schema.Integer, Cardinality: schema.Set},
		schema.PropertyKey{Name: "visits", Type: schema.Short, Cardinality: schema.List})
	s.Indexes = append(s.Indexes,
		schema.Index{Name: "pair", Keys: []string{"aInteger", "aString"}},
		schema.Index{Name: "unique", Keys: []string{"serial"}, Unique: true},
		schema.Index{Name: "ofPersons", Keys: []string{"aByte"}, Label: "person"},
		schema.Index{Name: "onSet", Keys: []string{"tags"}},
		schema.Index{Name: "onList", Keys: []string{"visits"}},
		schema.Index{Name: "onAll", Keys: []string{"visits", "aBoolean", "sizes"}},
		schema.Index{Name: "onEdges", Element: schema.Edge, Keys: []string{"aLong"}},
		schema.Index{Name: "onSimpleEdges", Element: schema.Edge, Keys: []string{"aString", "aDate"}, Label: "simple"})
	s.EdgeIndexes = append(s.EdgeIndexes,
		schema.EdgeIndex{Name: "sortPair", Label: "simple", Keys: []string{"aBoolean", "aString"}, Descending: true},
		schema.EdgeIndex{Name: "sortMany", Label: "many2one", Keys: []string{"aInteger"}, Direction: schema.In},
		schema.EdgeIndex{Name: "sortOne", Label: "one2many", Keys: []string{"aDouble"}, Direction: schema.Out})
	r.addVertices(32)
	r.addEdges(100)
	for i, text := range longStrings {
		r.Vertices[i].Values["text"], r.Edges[i].Values["text"] = []string{text}, text
	}
	return &r.model
}

func TestEnginesGiveTheGraphOfTheAPI(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name             string
		engine, settings []string
	}{
		{"import", byImport, nil},
		{"stream, in milliseconds", byStream, []string{"graph.timestamps=MILLI", "cluster.max-partitions=4"}},
		{"gremlin", byGremlin, nil},
		{"cql, in milliseconds", byCQL, []string{"graph.timestamps=MILLI", "cluster.max-partitions=256"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			g, m := newGraph(t, c.settings...), fullModel()
			args := with(m.writeNeptune(g), c.engine...)
			r := g.load(0, args...).report()
			if r.Engine != c.engine[1] || r.Job == "" || r.Seconds <= 0 || r.Vertices.Created != len(m.Vertices) || r.Edges.Created != len(m.Edges) {
				t.Errorf("the report is %+v", r)
			}
			g.verifies(args...)
			entries := g.equalsAPI(m).Indexes
			g.verifies()
			for _, name := range indexNames(&m.schema) {
				if !slices.ContainsFunc(entries, func(entry string) bool { return strings.HasPrefix(entry, name+" ") }) {
					t.Errorf("the index %s is empty", name)
				}
			}
		})
	}
}

func indexNames(s *schema.Schema) (names []string) {
	for _, index := range s.Indexes {
		names = append(names, index.Name)
	}
	for _, index := range s.EdgeIndexes {
		names = append(names, index.Name)
	}
	return names
}

// Two partitions and small blocks leave the server and the loader nowhere to miss each other.
func TestIDsAreNeverReused(t *testing.T) {
	t.Parallel()
	g := newGraph(t, "cluster.max-partitions=2", "ids.num-partitions=16", "ids.block-size=500", "ids.authority.wait-time=150",
		"storage.batch-loading=true")
	g.applySchema(chainSchema)
	const each = 600
	addThroughAPI := func(first int) {
		g.Query(t, `def previous
			(start..<start + size).each {
			  def v = graph.addVertex('item')
			  v.property(keyProperty, it)
			  (1..8).each { previous?.addEdge('next', v) }
			  previous = v
			}
			[]`, map[string]any{"start": int32(first), "size": int32(each), "keyProperty": defaultKey})
	}
	config := g.file("janusgraph.properties", "storage.backend=cql", "storage.hostname=127.0.0.1", "storage.cql.keyspace="+g.Keyspace,
		"storage.batch-loading=true", "ids.block-size=1000000", "ids.authority.wait-time=1")

	addThroughAPI(0)
	g.load(0, with(g.writeChain(each, each, 8), with(byImport, "--graph-config", config)...)...).
		says("ids.block-size", "500").says("ids.authority.wait-time", "150")
	addThroughAPI(2 * each)

	edges := 2*8*(each-1) + 8*each
	g.answers(`def vertices = g.V().toList(), edges = g.E().toList(), properties = g.V().properties().toList()
		def relations = (edges + properties)*.longId()
		[vertices.size(), edges.size(), relations.size() - relations.toSet().size()]`, fmt.Sprint(3*each, edges, 0))
}

const chainSchema = `
vertexLabels: [item]
edgeLabels: {next: {}}
propertyKeys:
  name: {type: String}
  bulkLoader.vertex.id: {type: Integer}
indexes:
  byKey: {keys: [bulkLoader.vertex.id]}
  byName: {keys: [name]}`

// writeChain writes n vertices, each with edges to those that follow it in a ring. The first two of the arguments that
// it returns load the points, and the others the edges.
func (g *graph) writeChain(first, n, degree int) []string {
	points, lists := []string{"id,label,name"}, []string{}
	for i := range n {
		points = append(points, fmt.Sprintf("%d,item,n%d", first+i, (first+i)%7))
		var items []string
		for step := range degree {
			items = append(items, fmt.Sprint(first+(i+1+step)%n, ":next"))
		}
		lists = append(lists, fmt.Sprintf("%d,item %s", first+i, strings.Join(items, ",")))
	}
	return []string{"--points", g.file(fmt.Sprint(first, ".v"), points...), "--adjacency", g.file(fmt.Sprint(first, ".e"), lists...)}
}

// chain is what a snapshot shows of those files.
func chain(first, n, degree int) (elements []string) {
	for i := range n {
		elements = append(elements, fmt.Sprintf("item:%d name=n%d", first+i, (first+i)%7))
		for step := range degree {
			elements = append(elements, fmt.Sprintf("item:%d -next-> item:%d", first+i, first+(i+1+step)%n))
		}
	}
	return elements
}
