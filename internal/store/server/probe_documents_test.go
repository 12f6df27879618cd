//go:build servers

package server_test

import (
	"errors"
	"maps"
	"net/http"
	"strings"
	"testing"

	"jgload/internal/document"
	"jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/testing/testgraph"
)

// probedSchema has every type, mapping and cardinality, and labels whose constraints allow none of the keys.
const probedSchema = `
def m = graph.openManagement(), plain = org.janusgraph.core.schema.Parameter.&of
def kinds = [String, Boolean, Byte, Short, Integer, Long, Float, Double, Date, java.time.Instant, UUID, Geoshape].collect { [it] } +
  [[String, Mapping.TEXT], [String, Mapping.STRING], [String, Mapping.TEXTSTRING], [Geoshape, Mapping.BKD], [Geoshape, Mapping.PREFIX_TREE]]
def all = m.buildIndex('all', Vertex), edges = m.buildIndex('edges', Edge)
for (kind in kinds) {
  for (cardinality in org.janusgraph.core.Cardinality.values()) {
    def key = m.makePropertyKey([kind[0].simpleName, kind[1], cardinality].join(' ')).dataType(kind[0]).cardinality(cardinality).make()
    def parameters = kind.tail()*.asParameter() as org.janusgraph.core.schema.Parameter[]
    all.addKey(key, parameters)
    if (cardinality.name() == 'SINGLE') edges.addKey(key, parameters)
  }
}
[all, edges]*.buildMixedIndex('search')
def name = m.makePropertyKey('name').dataType(String).make(), size = m.makePropertyKey('size').dataType(Double).make()
m.buildIndex('people', Vertex)
  .addKey(name, Mapping.TEXTSTRING.asParameter(), plain('mapped-name', 'called'), plain('string-analyzer', 'simple'))
  .addKey(size, plain('%` + "`custom%`" + `type', 'half_float')).indexOnly(m.makeVertexLabel('Person').make()).buildMixedIndex('search')
m.buildIndex('friends', Edge).addKey(name).indexOnly(m.makeEdgeLabel('knows').make()).buildMixedIndex('search')
m.commit()`

func TestSampleDocumentsAreThoseOfJanusGraph(t *testing.T) {
	g := testgraph.NewSearch(t, "metrics.enabled=true", "schema.constraints=true")
	g.Query(t, probedSchema, nil)
	opened, err := graph.Connection{GremlinURL: g.URL, Graph: g.Name}.Open(t.Context(), graph.ToReadDirectly, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	formatOf := func(ix *janus.Index) *document.Format {
		format, err := document.NewFormat(ix)
		if err != nil {
			t.Fatal(err)
		}
		return format
	}

	indexes := map[string]*janus.Index{}
	for _, ix := range opened.Info.Catalog.Indexes {
		indexes[ix.Name] = ix
		if err := opened.Reference.ProbeDocuments(t.Context(), formatOf(ix)); err != nil {
			t.Errorf("%s: %v", ix.Name, err)
		}
		if got, want := formatOf(ix).Types(), mappedTypes(t, g, ix.Name); !maps.Equal(got, want) {
			t.Errorf("%s: got the types %v, and the server has %v", ix.Name, got, want)
		}
		if stored := g.Search.Documents(t, ix.Name); len(stored) > 0 {
			t.Errorf("%s: the probe has stored %v", ix.Name, stored)
		}
	}
	if vertices := g.Query(t, "g.V().count()", nil)[0]; vertices != int64(0) || len(indexes) != 4 {
		t.Errorf("the graph has %v vertices and %d indexes", vertices, len(indexes))
	}

	name := opened.Info.Catalog.Key("name").ID
	for want, mistaken := range map[string]janus.MappedField{
		`"called" JanusGraph writes "a `:         {Name: "name", Mapping: "TEXTSTRING"},
		`"called__STRING" JanusGraph writes "a `: {Name: "called"},
	} {
		indexes["people"].Mapped[name] = mistaken
		err := opened.Reference.ProbeDocuments(t.Context(), formatOf(indexes["people"]))
		if _, isUncovered := errors.AsType[store.Uncovered](err); !isUncovered || !strings.Contains(err.Error(), want) {
			t.Errorf("with %+v: got %v, want %q", mistaken, err, want)
		}
	}
}

func mappedTypes(t *testing.T, g *testgraph.Graph, index string) map[string]string {
	var answer map[string]struct {
		Mappings struct {
			Properties map[string]struct{ Type string }
		}
	}
	g.Search.Request(t, http.MethodGet, "/"+g.Search.Index(index)+"/_mapping", nil, &answer)
	types := map[string]string{}
	for name, field := range answer[g.Search.Index(index)].Mappings.Properties {
		types[name] = field.Type
	}
	delete(types, "all") // the server fills it
	return types
}
