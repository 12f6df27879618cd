// Applies the records of the binding batch in one transaction. records.go has their form.
// Go puts groovy.Elements, groovy.Mixed and groovy.ElasticWrites after this, and replaces each PREVIOUS by the argument that
// JanusGraph 1.1 added to these methods, or by nothing.
import groovy.transform.CompileStatic
import java.nio.ByteBuffer
import org.janusgraph.core.JanusGraphEdge
import org.janusgraph.core.JanusGraphElement
import org.janusgraph.core.JanusGraphVertex
import org.janusgraph.core.JanusGraphVertexProperty
import org.janusgraph.core.PropertyKey
import org.janusgraph.graphdb.database.StandardJanusGraph
import org.janusgraph.graphdb.idmanagement.IDManager
import org.janusgraph.graphdb.internal.ElementLifeCycle
import org.janusgraph.graphdb.internal.InternalRelation
import org.janusgraph.graphdb.internal.InternalRelationType
import org.janusgraph.graphdb.transaction.StandardJanusGraphTx
import org.janusgraph.graphdb.types.IndexType
import org.janusgraph.graphdb.types.VertexLabelVertex
import org.janusgraph.graphdb.types.vertices.EdgeLabelVertex
import org.janusgraph.graphdb.types.vertices.PropertyKeyVertex
import org.janusgraph.graphdb.types.vertices.RelationTypeVertex
import org.janusgraph.graphdb.vertices.StandardVertex
import org.apache.tinkerpop.gremlin.structure.Element

@CompileStatic
class JgloadBatch {
  // In the order of jgload's own types.
  static final List<Class> TYPES = [Object, String, Character, Boolean, Byte, Short, Integer, Long, Float, Double, Date,
    java.time.Instant, UUID, org.janusgraph.core.attribute.Geoshape] as List<Class>
  StandardJanusGraph graph
  StandardJanusGraphTx tx
  StandardJanusGraphTx earlier // sees what an earlier try wrote, or is null if there was none
  ByteBuffer input
  Map<String, Set<Object>> doubtful = [:] // by mixed index, the ids of the elements whose documents may have values that are gone
  long now // in seconds since 1970, by the clock that the expiries were taken from

  // A record with no expiry gets the TTLs of the schema.
  static final long NO_EXPIRY = -1, NEVER = 0
  long expires = NO_EXPIRY

  int secondsLeft(long expiry) { expiry == NEVER ? 0 : (int) Math.max(expiry - now, 1L) }

  // JanusGraph takes the TTL of a cell and its index entries from the objects for its key or label. So a cell with a time
  // of its own gets an object of its own, whose private field is set.
  static Object withTTL(Object type, int seconds) {
    java.lang.reflect.Field ttl = (type instanceof VertexLabelVertex ? VertexLabelVertex : RelationTypeVertex).getDeclaredField('ttl')
    ttl.setAccessible(true)
    ttl.set(type, Integer.valueOf(seconds))
    type
  }

  long vertexId() {
    long id = input.getLong()
    id > 0 ? id : graph.getIDManager().getVertexID(-id, 1L, IDManager.VertexIDType.PartitionedVertex)
  }

  Object value() {
    Class type = TYPES.get(input.get())
    byte[] bare = new byte[input.getInt()]
    input.get(bare)
    graph.dataSerializer.readObjectNotNull(org.janusgraph.diskstorage.util.StaticArrayBuffer.of(bare).asReadBuffer(), type)
  }

  // Reads a list of values, and gives them to the element if there is one.
  Map<String, Object> setValues(Element element) {
    Map<String, Object> values = [:]
    for (int n = input.getInt(); n > 0; n--) {
      String name = tx.getExistingPropertyKey(input.getLong()).name()
      Object value = value()
      values.put(name, value)
      if (element != null) element.property(name, value)
    }
    values
  }

  // Does the same for a vertex. If there is none, it returns the ids of the values.
  Set<Long> addValues(JanusGraphVertex vertex, boolean stored) {
    Set<Long> ids = new HashSet<Long>()
    for (int n = input.getInt(); n > 0; n--) {
      long keyId = input.getLong(), expiry = NO_EXPIRY
      if (keyId == 0) {
        expiry = input.getLong()
        keyId = input.getLong()
      }
      PropertyKey key = expiry == NO_EXPIRY ? tx.getExistingPropertyKey(keyId) :
        (PropertyKey) withTTL(new PropertyKeyVertex(tx, keyId, ElementLifeCycle.Loaded), secondsLeft(expiry))
      Object value = value()
      long id = input.getLong()
      if (vertex == null) ids.add(id) else if (stored) doubt(vertex, [key])
      boolean expired = expiry > NEVER && expiry <= now
      boolean needless = vertex == null || expired || stored && has(vertex, key, value, id, input.getInt(input.position()) > 0)
      setValues(needless ? null : tx.addProperty(vertex, key, value, id PREVIOUS))
    }
    ids
  }

  // A value with our own id is written again, as the commit that wrote it may have failed before its index entries.
  static boolean has(JanusGraphVertex vertex, PropertyKey key, Object value, long id, boolean withMeta) {
    String cardinality = key.cardinality().name()
    if (cardinality == 'LIST' || cardinality == 'SINGLE' && withMeta) return false
    for (JanusGraphVertexProperty property : vertex.query().keys(key.name()).properties()) {
      if (property.longId() != id && value.equals(property.value())) return true
    }
    false
  }

  // Writing an element again that somebody has changed since would undo the change, but leave its index entries.
  boolean isEdited(long vertex, Set<Long> ownValues) {
    for (JanusGraphVertexProperty property : earlier.getInternalVertex(vertex).query().properties()) {
      if (!ownValues.contains(property.longId())) return true
    }
    false
  }

  static boolean isEdited(JanusGraphEdge edge, Map<String, Object> ownValues) {
    if (edge == null) return false
    for (String name : edge.keys()) {
      if (!Objects.equals(edge.value(name), ownValues.get(name))) return true
    }
    false
  }

  void addVertex() {
    long id = vertexId(), label = input.getLong(), existsId = input.getLong(), labelId = input.getLong()
    int values = input.position()
    if (earlier != null && isEdited(id, addValues(null, false))) return
    input.position(values)
    JanusGraphVertex vertex = new StandardVertex(tx, id, ElementLifeCycle.New)
    tx.addProperty(vertex, org.janusgraph.graphdb.types.system.BaseKey.VertexExists, Boolean.TRUE, existsId PREVIOUS)
    if (label != 0) {
      Object type = expires == NO_EXPIRY ? (Object) tx.getExistingVertexLabel(label) :
        withTTL(new VertexLabelVertex(tx, label, ElementLifeCycle.Loaded), secondsLeft(expires))
      tx.addEdge(labelId, vertex, (JanusGraphVertex) type, org.janusgraph.graphdb.types.system.BaseLabel.VertexLabelEdge PREVIOUS)
    }
    addValues(vertex, false)
  }

  List<PropertyKey> keys() {
    List<PropertyKey> keys = []
    for (int n = input.getInt(); n > 0; n--) keys.add(tx.getExistingPropertyKey(input.getLong()))
    keys
  }

  // An earlier try may have changed values in the store alone, so that this one finds nothing to tell the search backend of.
  // Or it has told it, and a LIST would get its values twice.
  void doubt(Element element, List<PropertyKey> keys) {
    if (earlier == null) return
    for (PropertyKey key : keys) {
      for (IndexType index : ((InternalRelationType) key).getKeyIndexes()) {
        if (!index.isMixedIndex() || !index.getElement().isInstance((JanusGraphElement) element)) continue
        if (!doubtful.containsKey(index.getName())) doubtful.put(index.getName(), new HashSet<Object>())
        doubtful.get(index.getName()).add(element.id())
      }
    }
  }

  void updateVertex() {
    JanusGraphVertex vertex = tx.getInternalVertex(vertexId())
    boolean exists = vertex.query().properties().iterator().hasNext() // one read serves all keys
    List<PropertyKey> cleared = keys()
    if (exists && !cleared.isEmpty()) clear(vertex, cleared)
    doubt(vertex, cleared)
    addValues(exists ? vertex : null, true)
  }

  // Removes the values of some keys, but for those that an earlier try of this record has written.
  void clear(JanusGraphVertex vertex, List<PropertyKey> keys) {
    int values = input.position()
    Set<Long> ownValues = addValues(null, false)
    input.position(values)
    List<JanusGraphVertexProperty> others = []
    for (PropertyKey key : keys) {
      for (JanusGraphVertexProperty property : vertex.query().keys(key.name()).properties()) {
        if (!ownValues.contains(property.longId())) others.add(property)
      }
    }
    for (JanusGraphVertexProperty property : others) property.remove()
  }

  static boolean isStatic(long vertex) { IDManager.VertexIDType.UnmodifiableVertex.is(vertex) }

  // Only a new static vertex may be given edges, so one that this job has written passes for new. It then has no label.
  JanusGraphVertex end(long id) {
    isStatic(id) ? (JanusGraphVertex) new StandardVertex(tx, id, ElementLifeCycle.New) : (JanusGraphVertex) tx.getInternalVertex(id)
  }

  // Returns the expiry that the schema gives an edge at static vertices. One of them that has expired has lost its label.
  long expiryAt(long label, long from, long to) {
    int seconds = ((RelationTypeVertex) tx.getExistingEdgeLabel(label)).getTTL()
    for (long id : [from, to]) {
      if (!isStatic(id)) continue
      Object type = tx.getInternalVertex(id).vertexLabel()
      int left = type instanceof VertexLabelVertex ? ((VertexLabelVertex) type).getTTL() : 1
      if (left > 0 && (seconds == 0 || left < seconds)) seconds = left
    }
    seconds == 0 ? NEVER : now + seconds
  }

  static JanusGraphEdge find(JanusGraphVertex source, JanusGraphVertex target, String label, long id) {
    def query = source.query().adjacent(target) // The Groovy of JanusGraph 0.6 loses the type in a longer chain.
    query.labels(label)
    query.direction(Direction.OUT)
    for (JanusGraphEdge found : (Iterable<JanusGraphEdge>) query.edges()) {
      if (found.longId() == id) return found
    }
    null
  }

  void edge(boolean stored) {
    long from = vertexId(), to = vertexId(), labelId = input.getLong(), id = input.getLong()
    if (expires == NO_EXPIRY && (isStatic(from) || isStatic(to))) expires = expiryAt(labelId, from, to)
    org.janusgraph.core.EdgeLabel label = expires == NO_EXPIRY ? tx.getExistingEdgeLabel(labelId) :
      (org.janusgraph.core.EdgeLabel) withTTL(new EdgeLabelVertex(tx, labelId, ElementLifeCycle.Loaded), secondsLeft(expires))
    if (earlier != null && !stored) {
      int values = input.position()
      if (isEdited(find(earlier.getInternalVertex(from), earlier.getInternalVertex(to), label.name(), id), setValues(null))) return
      input.position(values)
    }
    JanusGraphVertex source = end(from), target = end(to)
    JanusGraphEdge edge = stored ? find(source, target, label.name(), id) : tx.addEdge(id, source, target, label PREVIOUS)
    List<PropertyKey> cleared = stored ? keys() : null
    if (stored && edge != null) {
      doubt(edge, cleared)
      // This writes both halves again even if the value is gone, as a commit that failed may have removed it from only one.
      for (PropertyKey key : cleared) ((InternalRelation) edge).it().removePropertyDirect(key)
    }
    setValues(edge)
  }

  void apply() {
    tx.txHandle.disableCache()
    if (earlier != null) earlier.txHandle.disableCache()
    while (input.hasRemaining()) {
      byte kind = input.get()
      expires = NO_EXPIRY
      if (kind == (byte) ('x' as char)) {
        expires = input.getLong()
        kind = input.get()
      }
      if (kind == (byte) ('v' as char)) {
        addVertex()
      } else if (kind == (byte) ('u' as char)) {
        updateVertex()
      } else {
        edge(kind == (byte) ('c' as char))
      }
    }
    tx.commit()
  }
}

def tx = graph.buildTransaction().enableBatchLoading().start()
def earlier = again ? graph.buildTransaction().readOnly().start() : null
try {
  def input = ByteBuffer.wrap(Base64.decoder.decode(batch as String))
  def records = new JgloadBatch(graph: graph, tx: tx, earlier: earlier, now: now as long, input: input)
  JgloadElasticWrites.install(graph, tx, 'once that is put right in the graph, run the same command again')
  records.apply()
  JgloadMixed.confirm(graph, tx)
  records.doubtful.each { index, ids -> JgloadElements.changeDocuments(graph, index, ids, true) }
} finally {
  if (tx.isOpen()) tx.rollback()
  earlier?.rollback()
}
[]
