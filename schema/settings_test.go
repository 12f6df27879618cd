//go:build servers

package schema

import (
	"testing"
)

const defineAllSettings = `import org.janusgraph.graphdb.types.ParameterType
	def m = graph.openManagement(), key = { name, type -> m.makePropertyKey(name).dataType(type) }
	def any = key('any', Object).make(), n = key('n', Long).make(), s = key('s', String).make()
	def tags = key('tags', String).cardinality(org.janusgraph.core.Cardinality.LIST).signature(n).make()
	key('blob', byte[]).make(); key('words', String[]).make()
	def place = key('place', Geoshape).make()
	def event = m.makeVertexLabel('event').setStatic().make(), hub = m.makeVertexLabel('hub').partition().make()
	m.makeVertexLabel('plain').make()
	def a = m.makeEdgeLabel('a').sortKey(n).sortOrder(org.janusgraph.graphdb.internal.Order.DESC).signature(s).make()
	def b = m.makeEdgeLabel('b').unidirected().make()
	[[event, 60], [b, 86400], [tags, 5]].each { m.setTTL(it[0], java.time.Duration.ofSeconds(it[1])) }
	m.setConsistency(n, ConsistencyModifier.LOCK); m.setConsistency(b, ConsistencyModifier.FORK)
	m.addProperties(hub, tags, n); m.addProperties(a, n); m.addConnection(a, hub, event)
	m.buildEdgeIndex(a, 'byN', Direction.BOTH, n); m.buildEdgeIndex(b, 'byN', Direction.OUT, n)
	m.buildPropertyIndex(tags, 'tagsByN', Order.desc, n)
	m.buildIndex('byAny', Vertex).addKey(any).buildCompositeIndex()
	m.buildIndex('meta', JanusGraphVertexProperty).addKey(n).indexOnly(tags).buildCompositeIndex()
	m.setConsistency(m.buildIndex('locked', Vertex).addKey(n).addInlinePropertyKey(s).unique().buildCompositeIndex(), ConsistencyModifier.LOCK)
	m.buildIndex('text', Vertex).addKey(s, Mapping.TEXTSTRING.asParameter(), Parameter.of('mapped-name', '7'),
		Parameter.of(ParameterType.customParameterName('on'), true)).buildMixedIndex('search')
	m.buildIndex('near', Vertex).addKey(place, Mapping.PREFIX_TREE.asParameter(), Parameter.of('index-geo-max-levels', 9),
		Parameter.of('index-geo-dist-error-pct', 0d)).buildMixedIndex('search')
	m.commit()`

func lucene(t *testing.T) []string {
	return []string{"index.search.backend=lucene", "index.search.directory=" + t.TempDir()}
}

func TestSettingsAreDumpedAndApplied(t *testing.T) {
	t.Parallel()
	byHand, source := open(t, lucene(t)...)
	byHand.Query(t, defineAllSettings, nil)
	equal(t, allSettings, text(t, mustDump(t, source)))

	server, graph := open(t, lucene(t)...)
	mustApply(t, graph, allSettings)
	equal(t, allSettings, text(t, mustDump(t, graph)))
	equal(t, []any{int64(60), true, true, "LOCK", "TEXTSTRING", "Double"}, server.Query(t, `def m = graph.openManagement()
		def parameter = { index, key, name -> m.getGraphIndex(index).getParametersFor(m.getPropertyKey(key)).find { it.key() == name }.value() }
		try {
			[m.getTTL(m.getVertexLabel('event')).seconds, m.getVertexLabel('event').isStatic(), m.getEdgeLabel('b').isUnidirected(),
			m.getConsistency(m.getGraphIndex('locked')).name(), parameter('text', 's', 'mapping').name(),
			parameter('near', 'place', 'index-geo-dist-error-pct').class.simpleName]
		} finally { m.rollback() }`, nil))

	t.Run("a setting that the file leaves out is no conflict", func(t *testing.T) {
		equal(t, nil, mustPlan(t, graph, allSettings))
		equal(t, nil, mustPlan(t, graph, "{vertexLabels: [event], edgeLabels: {b: {ttl: 24h}}, indexes: {text: {keys: [s], backend: search}}}"))
	})
	t.Run("another value is one", func(t *testing.T) {
		for file, have := range map[string]string{
			"edgeLabels: {b: {ttl: 1h}}":                                           "ttl: 86400s",
			"vertexLabels: {plain: {static: true}}":                                "the graph has vertex label \n",
			"indexes: {text: {keys: [s], backend: search, mappings: {s: STRING}}}": "TEXTSTRING",
		} {
			_, err := graph.Plan(t.Context(), mustParse(t, file))
			failsWith[*ConflictError](t, err, have)
		}
	})
	t.Run("a setting that does not suit its key names its line", func(t *testing.T) {
		for file, cause := range map[string]string{
			"indexes: {x: {keys: [n], backend: search, mappings: {n: TEXT}}}":                  "is for keys of type String",
			"edgeLabels: {x: {properties: [tags]}}":                                            "not SINGLE",
			"edgeLabels: {x: {signature: [nmae]}}":                                             `declares the property key "nmae"`,
			"edgeLabels: {x: {signature: [any]}}":                                              "of type Object",
			"propertyKeys: {x: {type: Long, signature: [y]}, y: {type: Long, signature: [x]}}": "needs itself",
			"propertyIndexes: {x: {key: s, keys: [n]}}":                                        "is SINGLE",
		} {
			_, err := graph.Plan(t.Context(), mustParse(t, file))
			failsWith[*FileError](t, err, "schema.yaml:1: ", cause)
		}
	})
	t.Run("constraints are added to labels that exist", func(t *testing.T) {
		const file = "{vertexLabels: {hub: {properties: [n, s]}}, edgeLabels: {a: {connections: [{from: hub, to: plain}]}}}"
		equal(t, []string{"extend vertex label hub {properties: [s]}", "extend edge label a {connections: [{from: hub, to: plain}]}"},
			mustApply(t, graph, file))
		equal(t, nil, mustPlan(t, graph, file))
		equal(t, []string{"n", "s", "tags"}, mustDump(t, graph).VertexLabelSettings["hub"].Properties)
	})
	t.Run("a property index on old values is filled", func(t *testing.T) {
		mustApply(t, graph, "propertyKeys: {homes: {type: String, cardinality: LIST}}")
		server.Query(t, "def v = graph.addVertex(); [3L, 1L, 2L].each { v.property('homes', 'h' + it, 'n', it) }; []", nil)
		mustApply(t, graph, "propertyIndexes: {homesByN: {key: homes, keys: [n]}}")
		equal(t, []any{"h2", "h3", true}, server.Query(t, `def homes = { g.V().local(properties('homes').has('n', gt(1L))) }
			homes().value().toList() + homes().profile().next().toString().contains(':homesByN')`, nil))
	})
}
