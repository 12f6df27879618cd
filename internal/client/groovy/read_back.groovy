// Reads cells through JanusGraph's own backend, past its cache, and returns what is wrong with each that is.
// Bindings: table; cells, as JSON; now, the loader's clock, and maxLead, in milliseconds.
def wanted = new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().readValue(cells, List)
def buffer = { org.janusgraph.diskstorage.util.StaticArrayBuffer.of(it.decodeBase64()) }
def tx = graph.buildTransaction().readOnly().start()
try {
  tx.txHandle.disableCache()
  // Until this clock has caught up with the loader's, a change made here would lose to the loaded cells.
  long lead = now - System.currentTimeMillis()
  if (lead > maxLead) return ["this machine's clock is now ${lead} ms ahead of the server's; synchronise them" as String]
  if (lead >= 0) Thread.sleep(lead + 1)
  wanted.findResults { cell ->
    def row = buffer(cell.key), column = buffer(cell.column)
    def name = "the cell ${cell.column.decodeBase64().encodeHex()} of row ${cell.key.decodeBase64().encodeHex()}"
    def next = org.janusgraph.diskstorage.util.StaticArrayBuffer.of(Arrays.copyOf(cell.column.decodeBase64(), column.length() + 1))
    def slice = new org.janusgraph.diskstorage.keycolumnvalue.KeySliceQuery(row, column, next)
    def found = table == 'edgestore' ? tx.txHandle.edgeStoreQuery(slice) : tx.txHandle.indexQuery(slice)
    if (found.isEmpty()) return name + ' is missing' as String
    def sum = new java.util.zip.CRC32(), value = found[0].value
    sum.update(value.getBytes(0, value.length()))
    if (sum.value != cell.crc) return name + ' has another value' as String
    if (table == 'edgestore') {
      graph.edgeSerializer.parseRelation(found[0], false, tx)
      if (tx.getVertex(graph.getIDManager().getKeyID(row)) == null) return name + ' belongs to no vertex' as String
    }
    null
  }
} finally {
  tx.rollback()
}
