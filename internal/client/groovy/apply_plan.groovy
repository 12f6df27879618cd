// Applies a plan in one transaction, and returns how many edges went with vertices.
// internal/verb/sync/plan/script.go has the plan's form.
// Go puts jgloadStatements and jgloadLedger before this and groovy.Elements, groovy.Mixed and groovy.ElasticWrites after it,
// and replaces each PREVIOUS by the argument that JanusGraph 1.1 added to these methods, or by nothing.
// The binding jgload has records, lists, again, and the fence: row, head and plan.
@groovy.transform.CompileStatic
class JgloadPlan {
  // In the order of jgload's own types.
  static final List<Class> TYPES = [Object, String, Character, Boolean, Byte, Short, Integer, Long, Float, Double, Date,
    java.time.Instant, UUID, org.janusgraph.core.attribute.Geoshape] as List<Class>
  org.janusgraph.graphdb.database.StandardJanusGraph graph
  org.janusgraph.graphdb.transaction.StandardJanusGraphTx tx
  java.nio.ByteBuffer input
  Map<String, List<Closure>> lists
  boolean again
  long detached
  Map<Long, org.janusgraph.graphdb.internal.InternalVertex> known = new HashMap<>()
  Set<String> namedEdges = new HashSet<>() // in a repeat, as elements.groovy reads them

  Object readValue() {
    int type = input.get()
    byte[] bare = new byte[input.getInt()]
    input.get(bare)
    if (type == 0) return null
    graph.dataSerializer.readObjectNotNull(org.janusgraph.diskstorage.util.StaticArrayBuffer.of(bare).asReadBuffer(), TYPES.get(type))
  }

  String readKey() { tx.getExistingPropertyKey(input.getLong()).name() }

  Map<String, Object> readMap() {
    Map<String, Object> map = new LinkedHashMap<>()
    for (int n = input.getInt(); n > 0; n--) map.put((String) readValue(), readValue())
    map.isEmpty() ? null : map
  }

  // A statement, or the plan's first try, may have removed it.
  org.janusgraph.core.JanusGraphVertex readVertex() {
    long id = input.getLong()
    if (!known.containsKey(id)) known.put(id, again && !isStored(id) ? null : tx.getInternalVertex(id))
    org.janusgraph.graphdb.internal.InternalVertex found = known.get(id)
    found == null || found.isRemoved() ? null : found
  }

  // The transaction would remember a vertex that it failed to find as removed.
  boolean isStored(long id) { !graph.edgeQuery(id, graph.vertexExistenceQuery, tx.txHandle).isEmpty() }

  // On a repeat, a later state of the graph may stand in the way. Later records then bring the same state about.
  void add(Closure addition) {
    try {
      addition.call()
    } catch (org.janusgraph.core.SchemaViolationException e) {
      if (!again || !(e.message =~ /uniqueness|multiplicity|already exists/).find()) throw e
    }
  }

  void addVertex() {
    long id = input.getLong(), label = input.getLong(), existsId = input.getLong(), labelId = input.getLong()
    if (again && isStored(id)) return
    def vertex = new org.janusgraph.graphdb.vertices.StandardVertex(tx, id, org.janusgraph.graphdb.internal.ElementLifeCycle.New)
    tx.addProperty(vertex, org.janusgraph.graphdb.types.system.BaseKey.VertexExists, Boolean.TRUE, existsId PREVIOUS)
    if (label != 0) {
      tx.addEdge(labelId, vertex, (org.janusgraph.core.JanusGraphVertex) tx.getExistingVertexLabel(label),
        org.janusgraph.graphdb.types.system.BaseLabel.VertexLabelEdge PREVIOUS)
    }
    known.put(id, vertex)
  }

  void removeVertex() {
    org.janusgraph.core.JanusGraphVertex vertex = readVertex()
    if (vertex == null) return
    detached += vertex.query().direction(Direction.BOTH).edgeCount()
    vertex.remove()
  }

  // Somebody, or a statement, may have put something on it since the plan was made.
  void removeIfBare() {
    org.janusgraph.core.JanusGraphVertex vertex = readVertex()
    if (vertex == null || vertex.edges(Direction.BOTH).hasNext() || vertex.query().propertyCount() > 1) return
    vertex.remove()
  }

  // A repeat writes a property anew, as the first try may have failed before its index entries.
  void changeProperty(boolean adds) {
    org.janusgraph.core.JanusGraphVertex vertex = readVertex()
    org.janusgraph.core.PropertyKey key = tx.getExistingPropertyKey(input.getLong())
    long id = input.getLong()
    Object value = readValue()
    if (vertex == null) return
    if (again || !adds) {
      for (org.janusgraph.core.JanusGraphVertexProperty property : vertex.query().keys(key.name()).properties().toList()) {
        if (property.longId() == id || key.cardinality().name() != 'LIST' && value.equals(property.value())) property.remove()
      }
    }
    if (adds) add { tx.addProperty(vertex, key, value, id PREVIOUS) }
  }

  static org.janusgraph.core.JanusGraphEdge find(org.janusgraph.core.JanusGraphVertex at, Direction end,
      org.janusgraph.core.JanusGraphVertex other, String label, long id) {
    def query = at.query().adjacent(other) // The Groovy of JanusGraph 0.6 loses the type in a longer chain.
    query.labels(label)
    query.direction(end)
    for (org.janusgraph.core.JanusGraphEdge edge : (Iterable<org.janusgraph.core.JanusGraphEdge>) query.edges()) {
      if (edge.longId() == id) return edge
    }
    null
  }

  void changeEdge(char kind) {
    long from = input.getLong(input.position()), to = input.getLong(input.position() + Long.BYTES)
    org.janusgraph.core.JanusGraphVertex source = readVertex(), target = readVertex()
    long labelId = input.getLong(), id = input.getLong()
    org.janusgraph.core.EdgeLabel label = tx.getExistingEdgeLabel(labelId)
    if (again) namedEdges.add("$from,$id,$labelId,$to".toString())
    Map<String, Object> values = new LinkedHashMap<>()
    for (int n = kind == ('C' as char) ? input.getInt() : 0; n > 0; n--) values.put(readKey(), null)
    for (int n = kind == ('D' as char) ? 0 : input.getInt(); n > 0; n--) values.put(readKey(), readValue())
    if (source == null || target == null) return
    org.janusgraph.core.JanusGraphEdge edge = kind == ('E' as char) && !again ? null : find(source, Direction.OUT, target, label.name(), id)
    if (edge == null && again && label.isDirected()) edge = find(target, Direction.IN, source, label.name(), id)
    // JanusGraph would give such an edge an id of its own, and it would no longer be known as the sync's.
    if (kind == ('C' as char) && edge != null && forks(label)) {
      for (String name : edge.keys()) {
        if (!values.containsKey(name)) values.put(name, edge.value(name))
      }
      kind = 'E' as char
    }
    if (kind != ('C' as char)) edge?.remove()
    if (kind == ('E' as char)) {
      add { setValues(tx.addEdge(id, source, target, label PREVIOUS), values) }
    } else if (kind == ('C' as char) && edge != null) {
      setValues(edge, values)
    }
  }

  static boolean forks(org.janusgraph.core.EdgeLabel label) {
    ((org.janusgraph.graphdb.internal.InternalRelationType) label).getConsistencyModifier().name() == 'FORK'
  }

  static void setValues(org.janusgraph.core.JanusGraphEdge edge, Map<String, Object> values) {
    for (Map.Entry<String, Object> entry : values.entrySet()) {
      if (entry.value == null) edge.property(entry.key).remove() else edge.property(entry.key, entry.value)
    }
  }

  void statements() {
    String list = (String) readValue()
    Map<String, Object> row = readMap(), before = readMap(), event = readMap()
    List<Closure> statements = lists.getOrDefault(list, [])
    for (int n = 0; n < statements.size(); n++) {
      try {
        Object result = statements.get(n).call(tx.traversal(), tx, row, before, event)
        while (result instanceof Iterator && ((Iterator) result).hasNext()) ((Iterator) result).next()
      } catch (Exception e) {
        // The server reports only the innermost cause, by which jgload tells a backend that is away.
        if (org.apache.commons.lang3.exception.ExceptionUtils.indexOfType(e, org.janusgraph.diskstorage.BackendException) >= 0) throw e
        throw new IllegalStateException("statement ${n + 1} for $list failed on the event ${event.id}: $e")
      }
    }
  }

  void apply() {
    tx.txHandle.disableCache()
    while (input.hasRemaining()) {
      char kind = (char) input.get()
      if (kind == ('V' as char)) addVertex()
      else if (kind == ('X' as char)) removeVertex()
      else if (kind == ('Y' as char)) removeIfBare()
      else if (kind == ('A' as char) || kind == ('R' as char)) changeProperty(kind == ('A' as char))
      else if (kind == ('S' as char)) statements()
      else changeEdge(kind)
    }
  }
}

if (!jgload.row) return [0L]
// The request of a jgload that was killed may still be running, or waiting to.
synchronized (('jgload/' + jgload.row).intern()) {
  def cell = { column ->
    def row = jgloadLedger('read', jgload.row, [column])
    new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().readTree(row).path(column).asText()
  }
  if (jgload.again && cell('done') == jgload.plan) return [0L]
  def checkHead = { if (cell('head') != jgload.head) throw new ConcurrentModificationException('the position has moved on') }
  checkHead()
  // A Cassandra node that crashes takes back the writes of its last 100 ms, and JanusGraph would retry the commit after
  // the restart. So the plan must have outlived that time first.
  long safeAt = System.nanoTime() + (jgload.onCassandra ? 250_000_000L : 0L)
  def tx = graph.buildTransaction().start()
  def plan = new JgloadPlan(graph: graph, tx: tx, again: jgload.again,
    input: java.nio.ByteBuffer.wrap(Base64.decoder.decode(jgload.records as String)),
    lists: [jgload.lists, jgloadStatements].transpose().collectEntries())
  // A repeat cannot tell all that the first try has changed, such as the edges that went with a vertex. So the ledger keeps that.
  def json = new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper()
  def advice = 'put that right in its row, and run the command once with --resnapshot'
  def stored = jgload.again ? json.readValue(cell('owed') ?: '[]', List) : []
  def earlier = new JgloadElasticWrites(graph: graph, advice: advice, owed: stored), writes = [earlier]
  try {
    writes += JgloadElasticWrites.install(graph, tx, advice)
    plan.apply()
    java.util.concurrent.TimeUnit.NANOSECONDS.sleep(safeAt - System.nanoTime())
    checkHead()
    tx.commit()
    JgloadMixed.confirm(graph, tx)
    // The first try may have reached the store alone, and this one then found nothing left to tell the search backend of.
    if (jgload.again) {
      earlier.settle()
      JgloadElements.renewDocuments(graph, Vertex, plan.known.keySet())
      JgloadElements.renewDocuments(graph, Edge, plan.namedEdges.collectMany { JgloadElements.ids(graph, it) })
    }
  } finally {
    if (tx.isOpen()) tx.rollback()
    def owed = writes.collectMany { it.owed } as LinkedHashSet
    if (owed || stored) jgloadLedger('put', jgload.row, ['owed', json.writeValueAsString(owed)])
  }
  jgloadLedger('put', jgload.row, ['done', jgload.plan])
  [plan.detached]
}
