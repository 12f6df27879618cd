// Returns an iterator over the cells of edgestore, in pieces. The server ends its own transaction after the last.
// Binding: bounds, the start and the end of the slice, and of the column that says that a vertex exists.
def (from, until, exists, afterExists) = splitFields(bounds)
def handle = graph.currentThreadTx.txHandle, slice = new SliceQuery(from, until)
def zeros = org.janusgraph.diskstorage.util.BufferUtil.zeroBuffer(1), ones = org.janusgraph.diskstorage.util.BufferUtil.oneBuffer(128)

// On Cassandra, a scan of the whole slice would meet a tombstone for each cell of a dropped vertex, and be aborted where g.V()
// goes on. So there it finds the vertices as g.V() does, and then reads their rows, a page at a time.
def backend = graph.configuration.configuration.get(org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.STORAGE_BACKEND)
def byVertex = backend ==~ /(?i).*(cql|scylla).*/ && until != afterExists
def scanned = byVertex ? new SliceQuery(exists, afterExists) : slice
def rows = graph.backend.storeFeatures.hasUnorderedScan() ? handle.edgeStoreKeys(scanned) :
  handle.edgeStoreKeys(new org.janusgraph.diskstorage.keycolumnvalue.KeyRangeQuery(zeros, ones, scanned))
if (byVertex) handle.disableCache()

// A partitioned vertex has its edges in many rows, of which only one says that it exists.
def rowsOf = { key ->
  if (key.length() != 8 || (key.getByte(7) & 7) != 2) return [key]
  def ids = graph.getIDManager()
  ids.getPartitionedVertexRepresentatives(ids.getKeyID(key) as long).collect { ids.getKey(it) }
}

def pageSize = 2000, rowsAtOnce = 64
def pages = new ArrayDeque() // each a row's key and some of its cells
def row = null, entries = Collections.emptyIterator(), rest = null
def advance = {
  if (!byVertex) {
    row = rows.next()
    entries = rows.entries
    return
  }
  if (rest != null) {
    pages.addFirst([row, handle.edgeStoreQuery(new KeySliceQuery(row, rest, until).setLimit(pageSize))])
  } else if (pages.isEmpty()) {
    def keys = []
    while (keys.size() < rowsAtOnce && rows.hasNext()) keys.addAll(rowsOf(rows.next()))
    def found = handle.edgeStoreMultiQuery(keys, new SliceQuery(from, until).setLimit(pageSize))
    keys.each { pages.addLast([it, found[it]]) }
  }
  def (key, page) = pages.removeFirst()
  row = key
  entries = page.iterator()
  rest = page.size() < pageSize ? null : columnAfter(page.get(page.size() - 1).column)
}
def more = { entries.hasNext() || rest != null || !pages.isEmpty() || rows.hasNext() }
[hasNext: more, next: {
  def piece = new ByteArrayOutputStream()
  while (piece.size() < 2048 && more()) {
    if (!entries.hasNext()) advance()
    writeCells(piece, row, entries, 1 << 16)
  }
  Base64.encoder.encodeToString(piece.toByteArray())
}] as Iterator
