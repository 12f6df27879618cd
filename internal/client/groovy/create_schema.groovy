// Creates definitions in one management transaction. It follows commit.groovy and unpack.groovy.
// groovy.Mixed follows it if a mixed index gains keys.
import org.janusgraph.core.PropertyKey
import org.janusgraph.core.schema.Parameter

def m = graph.openManagement()
try {
  def keys = { names -> names.collect { m.getPropertyKey(it) } as PropertyKey[] }
  def makeType = { item, maker ->
    if (item.signature) maker.signature(keys(item.signature))
    if (item.sortKey) maker.sortKey(keys(item.sortKey))
    if (item.sortDescending) maker.sortOrder(org.janusgraph.graphdb.internal.Order.DESC)
    maker.make()
  }
  def parametersOf = { item, key ->
    def parameters = item.parameters?.get(key.name()).collect { name, value -> Parameter.of(name, value) }
    def mapping = item.mappings?.get(key.name())
    if (mapping) parameters << org.janusgraph.core.schema.Mapping.valueOf(mapping).asParameter()
    parameters as Parameter[]
  }
  def makeIndex = { item ->
    def index = m.buildIndex(item.name, [vertex: Vertex, edge: Edge, property: org.janusgraph.core.JanusGraphVertexProperty][item.element])
    for (k in keys(item.keys)) {
      def parameters = parametersOf(item, k)
      parameters ? index.addKey(k, parameters) : index.addKey(k)
    }
    for (k in keys(item.inlineKeys)) index.addInlinePropertyKey(k)
    if (item.unique) index.unique()
    if (item.label) index.indexOnly(item.element == 'vertex' ? m.getVertexLabel(item.label) : m.getRelationType(item.label))
    item.backend ? index.buildMixedIndex(item.backend) : index.buildCompositeIndex()
  }
  def make = { item ->
    def order = item.order == 'DESC' ? Order.desc : Order.asc
    switch (item.kind) {
      case 'vertex label':
        def label = m.makeVertexLabel(item.name)
        if (item.get('static')) label.setStatic()
        if (item.partitioned) label.partition()
        return label.make()
      case 'edge label':
        def label = m.makeEdgeLabel(item.name).multiplicity(org.janusgraph.core.Multiplicity.valueOf(item.multiplicity))
        return makeType(item, item.unidirected ? label.unidirected() : label)
      case 'property key':
        return makeType(item, m.makePropertyKey(item.name).dataType(types[item.type])
          .cardinality(org.janusgraph.core.Cardinality.valueOf(item.cardinality)))
      case 'index':
        return makeIndex(item)
      case 'edge index':
        return m.buildEdgeIndex(m.getEdgeLabel(item.label), item.name, Direction.valueOf(item.direction), order, keys(item.keys))
      case 'property index':
        return m.buildPropertyIndex(m.getPropertyKey(item.label), item.name, order, keys(item.keys))
    }
  }

  for (item in items.findAll { !it.exists }) {
    def made = make(item)
    if (item.ttl) m.setTTL(made, java.time.Duration.ofNanos(item.ttl as long))
    if (item.consistency) m.setConsistency(made, org.janusgraph.core.schema.ConsistencyModifier.valueOf(item.consistency))
  }
  for (item in items.findAll { it.get('properties') || it.connections }) {
    def label = item.kind == 'vertex label' ? m.getVertexLabel(item.name) : m.getEdgeLabel(item.name)
    m.addProperties(label, keys(item.get('properties')))
    for (pair in item.connections) m.addConnection(label, m.getVertexLabel(pair.from), m.getVertexLabel(pair.to))
    // JanusGraph forgets to take these labels out of its instances' caches.
    m.updatedTypes.addAll([label] + item.connections.collect { m.getVertexLabel(it.from) })
  }
  // A key that is as new as this transaction is enabled at once. JanusGraph begins to register any other.
  def extended = items.findAll { it.exists && it.backend }
  for (item in extended) {
    for (k in keys(item.keys)) m.addIndexKey(m.getGraphIndex(item.name), k, parametersOf(item, k))
  }
  commitSchema(m)
  for (item in extended) JgloadMixed.steady(graph, item.name)
} catch (org.janusgraph.core.JanusGraphException e) {
  throw showingLocks(e)
} finally {
  // A failed commit has rolled back already, and rolling back again would hide its exception.
  if (m.wrappedTx.isOpen()) m.rollback()
}
'true'
