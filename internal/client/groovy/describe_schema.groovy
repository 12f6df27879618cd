// Returns the schema as JSON: {items, backends, hasTTL, hasInlineKeys}. Binding: withSettings.
import org.janusgraph.core.PropertyKey
import org.janusgraph.core.VertexLabel

def m = graph.openManagement()
try {
  def json = new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper()
  def tx = m.wrappedTx, items = []
  tx.txHandle.disableCache() // which may lack what another instance has made
  def keyNames = { ids -> ids.collect { tx.getExistingPropertyKey(it).name() } }
  def consistency = { it.consistencyModifier.name() == 'DEFAULT' ? null : it.consistencyModifier.name() }
  def hasInlineKeys = org.janusgraph.graphdb.types.CompositeIndexType.methods.any { it.name == 'getInlineFieldKeys' }

  def typeSettings = { t ->
    if (!withSettings) return [:]
    def found = [ttl: t.getTTL() * 1000000000L]
    if (!(t instanceof PropertyKey)) found.put('properties', t.mappedProperties()*.name().unique().sort())
    if (t instanceof VertexLabel) return found + [static: t.isStatic(), partitioned: t.isPartitioned()]
    if (t.isEdgeLabel()) {
      def pairs = t.mappedConnections().collect { [from: it.outgoingVertexLabel.name(), to: it.incomingVertexLabel.name()] }
      found.connections = pairs.unique().sort { a, b -> a.from <=> b.from ?: a.to <=> b.to }
    }
    found + [consistency: consistency(t), signature: keyNames(t.signature), sortKey: keyNames(t.sortKey),
      sortDescending: t.sortOrder.name() == 'DESC']
  }

  def defaultFieldName = { x, field ->
    def others = field.parameters.findAll { it.key() != 'mapped-name' } as org.janusgraph.core.schema.Parameter[]
    try {
      graph.indexSerializer.getDefaultFieldName(field.fieldKey, others, x.backingIndexName)
    } catch (IllegalArgumentException refusedByTheBackend) {
      null
    }
  }

  def indexSettings = { x ->
    if (!withSettings) return [:]
    if (x.isCompositeIndex()) return [consistency: consistency(x), inlineKeys: hasInlineKeys ? x.inlineFieldKeys.toList().sort() : []]
    def mappings = [:], parameters = [:], extras = []
    for (field in x.fieldKeys) {
      def name = field.fieldKey.name(), quoted = json.writeValueAsString(name)
      if (field.status.name() in ['DISABLED', 'DISCARDED']) extras << 'that ' + quoted + ' is ' + field.status.name()
      for (parameter in field.parameters) {
        def what = parameter.key(), value = parameter.value()
        if (what == 'status' || what == 'mapped-name' && value == defaultFieldName(x, field)) continue
        if (what.equalsIgnoreCase('mapping')) {
          def word = value.toString().toUpperCase(Locale.ROOT)
          if (word != 'DEFAULT') mappings.put(name, word)
        } else if (value instanceof Number || value instanceof Boolean || value instanceof String && value) {
          parameters.computeIfAbsent(name) { [:] }.put(what, value)
        } else {
          extras << 'the parameter ' + what + '=' + value + ' of ' + quoted
        }
      }
    }
    [mappings: mappings, parameters: parameters, extras: extras]
  }

  // Ids grow in the order of creation.
  def byId = { it.longId() }
  for (l in m.vertexLabels.toSorted(byId)) items << [kind: 'vertex label', name: l.name()] + typeSettings(l)
  def edgeLabels = m.getRelationTypes(org.janusgraph.core.EdgeLabel).toSorted(byId)
  for (l in edgeLabels) {
    items << [kind: 'edge label', name: l.name(), multiplicity: l.multiplicity().name(), unidirected: l.isUnidirected()] + typeSettings(l)
  }
  def keys = m.getRelationTypes(PropertyKey).toSorted(byId)
  for (k in keys) {
    def type = k.dataType()
    def builtIn = type.typeName ==~ /(java\.(lang|util|time)|org\.janusgraph\.core\.attribute)\.\w+(\[\])?/
    items << [kind: 'property key', name: k.name(), cardinality: k.cardinality().name(),
      type: builtIn ? type.simpleName : type.typeName] + typeSettings(k)
  }
  for (index in m.getGraphIndexes(org.apache.tinkerpop.gremlin.structure.Element).toSorted { it.baseIndex.schemaBase.longId() }) {
    // Each key of a mixed index has its own status. The index is as far as the one that lags most.
    def x = index.baseIndex, statuses = index.fieldKeys.collect { index.getIndexStatus(it).name() }
    items << [kind: 'index', name: index.name(), element: x.element.name().toLowerCase(Locale.ROOT), keys: index.fieldKeys*.name(),
      unique: index.isUnique(), label: x.schemaTypeConstraint?.name(), backend: index.isMixedIndex() ? index.backingIndex : null,
      status: ['INSTALLED', 'REGISTERED', 'ENABLED'].find { it in statuses } ?: statuses[0] ?: 'ENABLED'] + indexSettings(x)
  }
  for (owners in [edgeLabels, withSettings ? keys : []]) {
    for (index in owners.collectMany { m.getRelationIndexes(it).toList() }.sort { it.wrappedType.longId() }) {
      def onEdges = index.type.isEdgeLabel()
      items << [kind: onEdges ? 'edge index' : 'property index', name: index.name(), label: index.type.name(), keys: index.sortKey*.name(),
        direction: onEdges ? index.direction.name() : null, order: index.wrappedType.sortOrder.name(), status: index.indexStatus.name()]
    }
  }
  json.writeValueAsString([items: items, backends: graph.backend.indexInformation.keySet().sort(),
    hasTTL: graph.backend.storeFeatures.hasCellTTL(), hasInlineKeys: hasInlineKeys])
} finally {
  m.rollback()
}
