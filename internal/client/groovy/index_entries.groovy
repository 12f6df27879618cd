// Returns an iterator over the entries that some unique indexes would have, in pieces. duplicates.go has their form.
// The server ends its own transaction after the last. Binding: packed, the indexes as for create_schema.groovy.
import org.janusgraph.diskstorage.keycolumnvalue.KeyRangeQuery
import org.janusgraph.diskstorage.keycolumnvalue.SliceQuery
import org.janusgraph.diskstorage.util.BufferUtil
import org.janusgraph.diskstorage.util.StaticArrayBuffer
import org.janusgraph.graphdb.types.system.BaseLabel

def json = new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper()
def indexes = json.readValue(new java.util.zip.GZIPInputStream(new ByteArrayInputStream(packed.decodeBase64())), List)
def tx = graph.currentThreadTx, ids = graph.getIDManager(), digest = java.security.MessageDigest.getInstance('SHA-256')
def keyNames = indexes.collectMany { it.keys }.collectEntries { [(tx.getPropertyKey(it).longId()): it] }

// Vertices are found as g.V() finds them. A scan of all their cells would be aborted for the tombstones of dropped ones.
def handle = tx.txHandle
def rows = graph.backend.storeFeatures.hasUnorderedScan() ? handle.edgeStoreKeys(graph.vertexExistenceQuery) :
  handle.edgeStoreKeys(new KeyRangeQuery(BufferUtil.zeroBuffer(1), BufferUtil.oneBuffer(128), graph.vertexExistenceQuery))
def beforeEdges = new SliceQuery(BufferUtil.zeroBuffer(1), StaticArrayBuffer.of([0x60] as byte[]))
handle.disableCache()

def readVertex = { id, cells ->
  def vertex = [label: null, byKey: [:]]
  for (cell in cells) {
    def relation = graph.edgeSerializer.parseRelation(cell, true, tx)
    if (relation.typeId == BaseLabel.VertexLabelEdge.longId()) {
      vertex.label = tx.getExistingVertexLabel(relation.otherVertexId as long).name()
    } else if (keyNames.containsKey(relation.typeId)) {
      vertex.byKey.computeIfAbsent(keyNames.get(relation.typeId)) { [] }.add(relation.value)
    }
  }
  if (ids.isPartitionedVertex(id)) { // its properties are spread over several rows
    for (name in keyNames.values()) vertex.byKey.put(name, tx.getVertex(id)?.values(name)?.toList())
  }
  vertex
}

def writeEntry = { out, index, id, values ->
  def stored = graph.dataSerializer.getDataOutput(64)
  stored.writeObjectNotNull(index.name)
  for (value in values) stored.writeClassAndObject(value)
  digest.update(stored.staticBuffer.asByteBuffer())
  def shown = [index.keys, values].transpose().collect { name, value ->
    name + '=' + (value instanceof Number ? value : json.writeValueAsString(String.valueOf(value).take(80)))
  }
  def text = (id.toString() + '\0' + index.name + ': ' + shown.join(', ')).getBytes('UTF-8')
  out.writeInt(16 + text.length)
  out.write(digest.digest(), 0, 16)
  out.write(text)
}

// The server holds 64 pieces at a time, so each is kept small.
def waiting = new ArrayDeque()
[hasNext: { !waiting.isEmpty() || rows.hasNext() }, next: {
  if (waiting.isEmpty()) {
    def keys = []
    while (keys.size() < 64 && rows.hasNext()) keys << rows.next()
    keys.retainAll { ids.isUserVertexId(ids.getKeyID(it)) }
    if (keys) waiting.addAll(handle.edgeStoreMultiQuery(keys, beforeEdges).entrySet())
  }
  def piece = new ByteArrayOutputStream(), out = new DataOutputStream(piece)
  while (piece.size() < 2048 && !waiting.isEmpty()) {
    def row = waiting.removeFirst(), id = ids.getKeyID(row.key), vertex = readVertex(id, row.value)
    for (index in indexes) {
      def lists = index.keys.collect { vertex.byKey.get(it) }
      if (lists.any { !it } || index.label && index.label != vertex.label) continue
      for (values in lists.combinations()) writeEntry(out, index, id, values)
    }
  }
  Base64.encoder.encodeToString(piece.toByteArray())
}] as Iterator
