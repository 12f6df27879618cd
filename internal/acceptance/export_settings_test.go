//go:build servers

package acceptance

import (
	"strings"
	"testing"
)

func TestRestoreKeepsSettingsAndVariables(t *testing.T) {
	t.Parallel()
	open := func() *graph {
		return newGraph(t, "index.search.backend=lucene", "index.search.directory="+t.TempDir(), "schema.constraints=true", "schema.default=none")
	}
	source, g := open(), open()
	source.query(`def m = graph.openManagement(), key = { name, type -> m.makePropertyKey(name).dataType(type) }
		def name = key('name', String).make(), year = key('year', Integer).make()
		def homes = key('homes', String).cardinality(org.janusgraph.core.Cardinality.LIST).make()
		def person = m.makeVertexLabel('person').make(), birth = m.makeVertexLabel('birth').setStatic().make()
		def had = m.makeEdgeLabel('had').signature(year).make()
		m.addProperties(person, name, homes); m.addProperties(had, year); m.addConnection(had, person, birth)
		m.buildPropertyIndex(homes, 'homesByYear', year)
		m.buildIndex('byYear', JanusGraphVertexProperty).addKey(year).buildCompositeIndex()
		m.buildIndex('byName', Vertex).addKey(name, Mapping.STRING.asParameter()).buildMixedIndex('search')
		m.commit()
		def ann = graph.addVertex(T.label, 'person', 'name', 'Ann Lee')
		ann.property('homes', 'Ulm', 'year', 1990); ann.property('homes', 'Bonn', 'year', 2010)
		ann.addEdge('had', graph.addVertex('birth'), 'year', 1969)
		['app.version': 7L, 'owner': 'Bo', 'sizes': [1, 2] as int[]].each { graph.variables().set(it.key, it.value) }
		[]`)
	dir, p := source.export("all")
	p.says("variable", `"sizes"`)
	g.restore(0, dir)

	sameLines(t, "the schema", strings.Split(source.schemaText(), "\n"), strings.Split(g.schemaText(), "\n"))
	g.answers("graph.indexQuery('byName', 'v.name:\"Ann Lee\"').vertexStream().collect { it.element.value('name') }", "Ann Lee")
	g.answers("g.V().has('name', textPrefix('Ann L')).profile().next().toString().contains('byName')", "true")
	g.answers("g.V().local(properties('homes').has('year', gt(2000))).value()", "Bonn")
	g.answers("graph.query().has('year', 1990).properties()*.value()", "Ulm")
	g.answers("g.V().hasLabel('birth').inE('had').values('year')", "1969")
	g.answers("['app.version', 'owner'].collectMany { def v = graph.variables().get(it).get(); [v, v.class.simpleName] }", "7 Long Bo String")
}
