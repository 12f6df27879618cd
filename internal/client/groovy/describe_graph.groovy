// Returns a graph's settings and catalog as JSON. It follows groovy.Store.
def began = System.currentTimeMillis()
def config = graph.configuration.configuration
def root = org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.ROOT_NS
def option = { org.janusgraph.diskstorage.configuration.ConfigElement.parse(root, it).element }
def setting = { config.get(option(it)) }
def optional = { config.has(option(it)) ? setting(it) : null }
def server = [
  version: org.janusgraph.graphdb.configuration.JanusGraphConstants.VERSION, instance: graph.configuration.uniqueGraphId,
  storeManager: jgloadStore.class.simpleName, wrapped: !jgloadStore.is(graph.backend.storeManager),
  storageVersion: setting('graph.storage-version'), customIDs: setting('graph.set-vertex-id'),
  assignsTime: setting('graph.assign-timestamp'), constraints: setting('schema.constraints'),
  cache: setting('cache.db-cache'), cacheMillis: setting('cache.db-cache-time')]
if (server.storeManager == 'CQLStoreManager') {
  server << [hosts: setting('storage.hostname') as List, port: optional('storage.port'),
    keyspace: jgloadStore.keyspaceName, ledgerInVariables: graph.variables().keys().any { it.startsWith('jgload/') }]
  server.localLevels = setting('storage.cql.only-use-local-consistency-for-system-operations') ||
    setting('ids.authority.conflict-avoidance-mode').name() == 'LOCAL_MANUAL' ||
    ['read', 'write'].any { setting('storage.cql.' + it + '-consistency-level').startsWith('LOCAL_') }
}
server.settings = [
  maxPartitions: setting('cluster.max-partitions'), tagBits: setting('ids.authority.conflict-avoidance-tag-bits'),
  tag: setting('ids.authority.conflict-avoidance-tag'), blockSize: setting('ids.block-size'),
  waitMillis: setting('ids.authority.wait-time').toMillis(), idTable: setting('ids.store-name'),
  commitMillis: setting('storage.write-time').toMillis(), timeUnit: setting('graph.timestamps').name()]

def management = graph.openManagement()
try {
  // The server caches both the lists of the schema's elements and the links between those. Neither may hide an index that
  // another instance has made.
  def tx = management.wrappedTx, link = org.janusgraph.graphdb.types.system.BaseLabel.SchemaDefinitionEdge
  tx.txHandle.disableCache()
  def forgetStaleLinks = { ids, direction ->
    def rows = ids.collectEntries { [it, graph.IDManager.getKey(it)] }
    def stored = ids ? tx.txHandle.edgeStoreMultiQuery(rows.values().toList(), graph.queryCache.getQuery(link, direction)) : [:]
    for (id in ids.findAll { stored[rows[it]].toList() != graph.schemaCache.getSchemaRelations(it, link, direction).toList() }) {
      graph.schemaCache.expireSchemaElement(id)
      tx.expireSchemaElement(id)
    }
  }
  forgetStaleLinks(management.getRelationTypes(PropertyKey)*.longId(), Direction.IN)
  forgetStaleLinks(management.getRelationTypes(EdgeLabel)*.longId() +
    management.getGraphIndexes(Element).collect { it.baseIndex.schemaBase.longId() }, Direction.OUT)
  if (server.cache) server.instances = management.openInstances.size()

  def layout = { t ->
    [id: t.longId(), name: t.name(), status: t.status.name(), sortKey: t.sortKey as List, sortOrder: t.sortOrder.name(),
     signature: t.signature as List,
     direction: [Direction.BOTH, Direction.OUT, Direction.IN].find { t.isUnidirected(it) }.name()]
  }
  def relationType = { t -> layout(t) + [ttl: t.getTTL(), relationIndexes: t.relationIndexes.findAll { it != t }.collect(layout)] }
  // A user's own class may share its simple name with one that jgload knows.
  def typeName = { c -> c.name.startsWith('java.lang.') || c in [java.util.Date, java.util.UUID, java.time.Instant, Geoshape] ? c.simpleName : c.name }
  def index = { ix ->
    def described = [name: ix.name, on: ix.element.name(), only: ix.schemaTypeConstraint?.name(), mixed: ix.isMixedIndex()]
    if (ix.isMixedIndex()) {
      def fieldsThat = { test -> ix.fieldKeys.findAll(test).collect { it.fieldKey.longId() } }
      def isWhole = { field -> field.parameters.any { it.key() == 'mapping' && it.value().toString() in ['STRING', 'TEXTSTRING'] } }
      return described + [fields: fieldsThat { it.status.name() != 'DISABLED' }, enabled: fieldsThat { it.status.name() == 'ENABLED' },
        whole: fieldsThat(isWhole), status: ix.fieldKeys.any { it.status.name() == 'INSTALLED' } ? 'INSTALLED' : '']
    }
    described + [id: ix.respondsTo('longId') ? ix.longId() : ix.getID(), fields: ix.fieldKeys.collect { it.fieldKey.longId() }, card: ix.cardinality.name(),
      status: ix.status.name(), inline: ix.respondsTo('getInlineFieldKeys') ? ix.inlineFieldKeys as List : []]
  }
  server.catalog = [
    keys: management.getRelationTypes(PropertyKey).collect {
      relationType(it) + [type: typeName(it.dataType()), cardinality: it.cardinality().name()] },
    edgeLabels: management.getRelationTypes(EdgeLabel).collect { relationType(it) + [multiplicity: it.multiplicity().name()] },
    vertexLabels: management.vertexLabels.collect {
      [id: it.longId(), name: it.name(), static: it.isStatic(), partitioned: it.isPartitioned(), ttl: it.getTTL()] },
    indexes: management.getGraphIndexes(Element).collect { index(it.baseIndex) }]
  new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString(server + [began: began, ended: System.currentTimeMillis()])
} finally {
  management.rollback()
}
