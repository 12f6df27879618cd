// Describes the graph in lines that hold no id, and lists every way in which it contradicts itself.
// Indexes are asked directly, so that no scan can answer in their place. Cassandra is asked only how many cells there
// are, which is how an entry that nothing should have left behind shows.
import org.janusgraph.core.attribute.Geoshape
import org.janusgraph.diskstorage.util.StaticArrayBuffer
import org.janusgraph.graphdb.database.EdgeSerializer
import org.janusgraph.graphdb.query.graph.JointIndexQuery

def lines = [], indexes = [], faults = []
def tx = graph.newTransaction(), mgmt = graph.openManagement()
try {
  def show = { x ->
    if (x instanceof Date) return x.toInstant().toString()
    if (x instanceof Geoshape && x.type.name() == 'POINT') return 'POINT(' + x.point.longitude + ' ' + x.point.latitude + ')'
    def text = String.valueOf((Object) x)
    text.length() > 100 ? text.length() + ' units, ' + text.sha256() : text
  }
  def describe = { element ->
    element.properties().toList().groupBy { it.key() }.findAll { it.key != keyProperty }.sort().collect { name, found ->
      def texts = found.collect { show(it.value()) }
      if (sortLists || tx.getPropertyKey(name).cardinality().name() == 'SET') texts.sort()
      ' ' + name + '=' + texts.join('|')
    }.join('')
  }

  def vertices = tx.traversal().V().toList(), names = [:], relations = []
  if (vertices) tx.multiQuery(vertices).relations()
  vertices.each { v ->
    names[v.id()] = v.label() + ':' + show(v.properties().find { it.key() == keyProperty }?.value())
    lines << names[v.id()] + describe(v)
    v.properties().each { relations << it.longId() }
  }

  // Each end is read from its own row and parsed anew, since a transaction shows one cached edge at both.
  def rowKeys = vertices.collect { graph.IDManager.getKey(it.id()) }
  def cells = { type, direction ->
    if (!vertices) return []
    def slice = graph.edgeSerializer.getQuery(type, direction, new EdgeSerializer.TypedInterval[type.sortKey.length])
    def rows = tx.txHandle.edgeStoreMultiQuery(rowKeys, slice)
    [vertices, rowKeys].transpose().collectMany { v, rowKey ->
      rows[rowKey].collect { entry ->
        def cell = graph.edgeSerializer.parseRelation(entry, false, tx)
        def ends = [names[v.id()], names[cell.otherVertexId] ?: 'ghost']
        if (direction == Direction.IN) ends = ends.reverse()
        def values = cell.collect { ' ' + tx.getExistingRelationType(it.key).name() + '=' + show(it.value) }.sort().join('')
        [at: names[v.id()], text: cell.relationId + ' ' + ends.join(' ') + values,
         order: type.sortKey.collect { show(cell.get(it)) }]
      }
    }
  }
  def same = { what, want, got ->
    def a = want.countBy { it }, b = got.countBy { it }
    if (a != b) faults << what + ' lacks ' + (a - b).keySet().take(3) + ' and has too many of ' + (b - a).keySet().take(3)
  }

  def edges = vertices.collectMany { it.edges(Direction.OUT).toList() }
  edges.each { e ->
    lines << names[e.outVertex().id()] + ' -' + e.label() + '-> ' + (names[e.inVertex().id()] ?: 'ghost') + describe(e)
    relations << e.longId()
  }
  same('the list of relation ids', relations.toSet(), relations)

  mgmt.getRelationTypes(org.janusgraph.core.EdgeLabel).each { label ->
    def type = tx.getEdgeLabel(label.name()), outgoing = cells(type, Direction.OUT)*.text
    same('the IN end of ' + label.name(), outgoing, cells(type, Direction.IN)*.text)
    mgmt.getRelationIndexes(label).each { index ->
      [Direction.OUT, Direction.IN].findAll { index.direction in [it, Direction.BOTH] }.each { direction ->
        def copies = cells(tx.getExistingRelationType(index.wrappedType.longId()), direction)
        same('the index ' + index.name() + ' ' + direction, outgoing, copies*.text)
        copies.groupBy { it.at }.each { at, found -> indexes << index.name() + ' ' + direction + ' at ' + at + ' ' + found*.order }
      }
    }
  }

  def storedKeys = { query ->
    if (!keyspace) return []
    def statement = graph.class.classLoader.loadClass('com.datastax.oss.driver.api.core.cql.SimpleStatement').newInstance(query as String).setTimeout(java.time.Duration.ofMinutes(1))
    jgloadStore.session.execute(statement).collect { StaticArrayBuffer.of(it.getByteBuffer(0)) }
  }
  def rows = storedKeys('SELECT DISTINCT key FROM ' + keyspace + '.edgestore').collect { graph.IDManager.getKeyID(it) }
  if (keyspace) same('the list of rows', vertices*.id(), rows.findAll { graph.IDManager.isUserVertexId(it) })
  def stored = storedKeys('SELECT key FROM ' + keyspace + '.graphindex').countBy { graph.indexSerializer.getIndexIdFromKey(it) }

  def sinceVersion11 = graph.indexSerializer.metaClass.methods.any { it.name == 'query' && it.nativeParameterTypes.length == 3 } ? [tx] : []
  [(Vertex): vertices, (Edge): edges].each { kind, elements ->
    mgmt.getGraphIndexes(kind).findAll { it.isCompositeIndex() }.each { index ->
      def only = index.baseIndex.schemaTypeConstraint?.name(), holders = [:], entries = 0
      elements.findAll { !only || it.label() == only }.each { element ->
        def values = index.fieldKeys.collect { element.values(it.name()).toList() }
        if (values.every { !it.isEmpty() }) values.combinations().each { combination ->
          holders.computeIfAbsent(combination) { [] } << element.id().toString()
          entries++
        }
      }
      holders.each { combination, ids ->
        def slice = graph.indexSerializer.getQuery(index.baseIndex, Collections.singletonList(combination.toArray()))
        def found = graph.indexSerializer.query(new JointIndexQuery.Subquery(index.baseIndex, slice), tx.txHandle, *sinceVersion11).toList()
        same('the index ' + index.name() + ' at ' + combination.collect(show), ids, found.collect { (kind == Vertex && sinceVersion11 ? it.vertexId : it).toString() })
      }
      def count = stored[mgmt.getSchemaVertex(index).longId()] ?: 0
      if (keyspace && count != entries) faults << 'the index ' + index.name() + ' has ' + count + ' entries, not ' + entries
      if (count) indexes << index.name() + ' has ' + count
    }
  }
  groovy.json.JsonOutput.toJson([elements: lines, indexes: indexes, faults: faults, vertexIDs: vertices*.id(), relationIDs: relations])
} finally {
  tx.rollback()
  mgmt.rollback()
}
