// Defines describeSchema, which returns a graph's definitions in the form of definitions.All. Binding: withDetails.
def describeSchema = { management ->
  def tx = management.wrappedTx
  tx.txHandle.disableCache()
  def keys = management.getRelationTypes(org.janusgraph.core.PropertyKey).toList()
  def edgeLabels = management.getRelationTypes(org.janusgraph.core.EdgeLabel).toList()

  // The server caches both the lists of the schema's elements and the links between those. Neither may hide an index that
  // another instance has made.
  def link = org.janusgraph.graphdb.types.system.BaseLabel.SchemaDefinitionEdge
  def forgetStaleLinks = { ids, direction ->
    def rows = ids.collectEntries { [it, graph.IDManager.getKey(it)] }
    def stored = ids ? tx.txHandle.edgeStoreMultiQuery(rows.values().toList(), graph.queryCache.getQuery(link, direction)) : [:]
    for (id in ids.findAll { stored[rows[it]].toList() != graph.schemaCache.getSchemaRelations(it, link, direction).toList() }) {
      graph.schemaCache.expireSchemaElement(id)
      tx.expireSchemaElement(id)
    }
  }
  forgetStaleLinks(keys*.longId(), Direction.IN)
  forgetStaleLinks(edgeLabels*.longId() + management.getGraphIndexes(Element)*.baseIndex*.schemaBase*.longId(), Direction.OUT)

  def ref = { [id: it.longId(), name: it.name()] }
  def keyRefs = { ids -> ids.collect { ref(tx.getExistingPropertyKey(it)) } }
  def layout = { t ->
    ref(t) + [status: t.status.name(), sortKey: keyRefs(t.sortKey), sortOrder: t.sortOrder.name(), signature: keyRefs(t.signature),
      direction: [Direction.BOTH, Direction.OUT, Direction.IN].find { t.isUnidirected(it) }.name()]
  }
  def relationType = { t ->
    layout(t) + [ttl: t.getTTL(), indexes: t.relationIndexes.findAll { it != t }.collect(layout),
      consistency: withDetails ? t.consistencyModifier.name() : null]
  }
  def allowedKeys = { label -> withDetails ? label.mappedProperties()*.name() : null }

  def describeKey = { key ->
    // A user's own class may share its simple name with one that jgload knows.
    def type = key.dataType(), builtIn = type.typeName ==~ /(java\.(lang|util|time)|org\.janusgraph\.core\.attribute)\.\w+(\[\])?/
    def name = builtIn ? type.simpleName : type.typeName
    relationType(key) + [type: name, cardinality: key.cardinality().name()]
  }
  def describeEdgeLabel = { label ->
    def connections = withDetails ? label.mappedConnections() : []
    relationType(label) + [multiplicity: label.multiplicity().name(), properties: allowedKeys(label),
      connections: connections.collect { [from: it.outgoingVertexLabel.name(), to: it.incomingVertexLabel.name()] }]
  }
  def describeVertexLabel = { label ->
    ref(label) + [static: label.isStatic(), partitioned: label.isPartitioned(), ttl: label.getTTL(), properties: allowedKeys(label)]
  }

  def defaultFieldName = { index, field ->
    def others = field.parameters.findAll { it.key() != 'mapped-name' } as org.janusgraph.core.schema.Parameter[]
    try {
      graph.indexSerializer.getDefaultFieldName(field.fieldKey, others, index.backingIndexName)
    } catch (IllegalArgumentException refusedByTheBackend) {
      null
    }
  }
  def describeMixedField = { index, field ->
    def givenName = field.parameters.find { it.key().equalsIgnoreCase('mapped-name') }?.value()
    def mappedName = givenName ?: Long.toString(field.fieldKey.longId(), 36)
    def described = ref(field.fieldKey) + [status: field.status.name(), mappedName: '' + mappedName, parameters: []]
    for (parameter in field.parameters) {
      def name = parameter.key(), value = parameter.value()
      if (name.equalsIgnoreCase('mapping')) {
        described.mapping = value.toString().toUpperCase(Locale.ROOT)
      } else if (name != 'status' && !(name == 'mapped-name' && value == defaultFieldName(index, field))) {
        def plain = value instanceof Number || value instanceof Boolean || value instanceof String && value
        described.parameters << [name: name, text: '' + value] + (plain ? [value: value] : [:])
      }
    }
    described
  }
  def hasInlineKeys = org.janusgraph.graphdb.types.CompositeIndexType.methods*.name.contains('getInlineFieldKeys')
  def describeIndex = { index ->
    def described = [id: index.schemaBase.longId(), name: index.name, on: index.element.name(), only: index.schemaTypeConstraint?.name()]
    if (index.isMixedIndex()) {
      return described + [backend: index.backingIndexName, fields: index.fieldKeys.collect { describeMixedField(index, it) }]
    }
    described + [fields: index.fieldKeys*.fieldKey.collect(ref), status: index.status.name(), cardinality: index.cardinality.name(),
      inlineKeys: hasInlineKeys ? index.inlineFieldKeys as List : [], consistency: withDetails ? index.consistencyModifier.name() : null]
  }

  def backends = graph.backend.indexInformation.keySet().sort()
  def isElastic = { backend ->
    def kind = graph.configuration.configuration.get(org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.INDEX_BACKEND, backend)
    kind.toLowerCase(Locale.ROOT) in ['elasticsearch', 'es', 'org.janusgraph.diskstorage.es.elasticsearchindex']
  }

  [keys: keys.collect(describeKey), edgeLabels: edgeLabels.collect(describeEdgeLabel),
   vertexLabels: management.vertexLabels.collect(describeVertexLabel),
   indexes: management.getGraphIndexes(Element)*.baseIndex.collect(describeIndex),
   backends: backends, elasticBackends: backends.findAll(isElastic),
   hasTTL: graph.backend.storeFeatures.hasCellTTL(), hasInlineKeys: hasInlineKeys]
}

