// Returns the schema as JSON: {items, backends}. Binding: withExtras.
def m = graph.openManagement()
try {
  def json = new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper()
  def tx = m.wrappedTx, items = []
  def keyNames = { ids -> ids.collect { tx.getExistingPropertyKey(it).name() } }

  def extras = { t ->
    def found = []
    if (!withExtras) return found
    def list = { what, names -> if (names) found << what + ' ' + json.writeValueAsString(names) }
    if (t instanceof org.janusgraph.graphdb.types.IndexType) {
      if (t.isCompositeIndex()) {
        if (t.respondsTo('getInlineFieldKeys')) list('inline keys', t.inlineFieldKeys as List) // since JanusGraph 1.1
        if (t.consistencyModifier.name() != 'DEFAULT') found << 'consistency ' + t.consistencyModifier
      } else {
        for (field in t.fieldKeys) {
          list('parameters of ' + json.writeValueAsString(field.fieldKey.name()),
            field.parameters.findAll { !(it.key() in ['status', 'mapped-name']) }.collect { it.key() + '=' + it.value() })
          if (field.status.name() in ['DISABLED', 'DISCARDED']) list(field.status.name(), [field.fieldKey.name()])
        }
      }
      return found
    }
    if (t.getTTL() > 0) found << 'TTL ' + t.getTTL() + ' s'
    if (t instanceof org.janusgraph.core.VertexLabel) {
      if (t.isStatic()) found << 'static'
      if (t.isPartitioned()) found << 'partitioned'
      list('allowed edges', t.mappedConnections().collect { it.edgeLabel + ' to ' + it.incomingVertexLabel.name() })
    } else {
      if (t.isEdgeLabel() && t.isUnidirected()) found << 'unidirected'
      if (t.consistencyModifier.name() != 'DEFAULT') found << 'consistency ' + t.consistencyModifier
      list('sort key', keyNames(t.sortKey))
      list('signature', keyNames(t.signature))
      if (t.isPropertyKey()) list('property indexes', m.getRelationIndexes(t).collect { it.name() })
    }
    if (!(t instanceof org.janusgraph.core.PropertyKey)) list('allowed properties', t.mappedProperties().collect { it.name() })
    found
  }

  // Ids grow in the order of creation.
  def byId = { it.longId() }
  for (l in m.vertexLabels.toSorted(byId)) items << [kind: 'vertex label', name: l.name(), extras: extras(l)]
  def edgeLabels = m.getRelationTypes(org.janusgraph.core.EdgeLabel).toSorted(byId)
  for (l in edgeLabels) {
    items << [kind: 'edge label', name: l.name(), multiplicity: l.multiplicity().name(), unidirected: l.isUnidirected(), extras: extras(l)]
  }
  for (k in m.getRelationTypes(org.janusgraph.core.PropertyKey).toSorted(byId)) {
    def type = k.dataType()
    items << [kind: 'property key', name: k.name(), cardinality: k.cardinality().name(), extras: extras(k),
      type: type.name ==~ /(java\.(lang|util|time)|org\.janusgraph\.core\.attribute)\.\w+/ ? type.simpleName : type.typeName]
  }
  for (index in m.getGraphIndexes(org.apache.tinkerpop.gremlin.structure.Element).toSorted { it.baseIndex.schemaBase.longId() }) {
    // Each key of a mixed index has its own status. The index is as far as the one that lags most.
    def x = index.baseIndex, statuses = index.fieldKeys.collect { index.getIndexStatus(it).name() }
    items << [kind: 'index', name: index.name(), element: x.element.name().toLowerCase(Locale.ROOT), keys: index.fieldKeys*.name(),
      unique: index.isUnique(), label: x.schemaTypeConstraint?.name(), backend: index.isMixedIndex() ? index.backingIndex : null,
      status: ['INSTALLED', 'REGISTERED', 'ENABLED'].find { it in statuses } ?: statuses[0] ?: 'ENABLED', extras: extras(x)]
  }
  for (index in edgeLabels.collectMany { m.getRelationIndexes(it).toList() }.sort { it.wrappedType.longId() }) {
    items << [kind: 'edge index', name: index.name(), label: index.type.name(), keys: index.sortKey*.name(),
      direction: index.direction.name(), order: index.wrappedType.sortOrder.name(), status: index.indexStatus.name()]
  }
  json.writeValueAsString([items: items, backends: graph.backend.indexInformation.keySet().sort()])
} finally {
  m.rollback()
}
