// Returns the cells of each row. Bindings: table; rowKeys; bounds, the start and the end of each slice; most, or 0.
def tx = graph.buildTransaction().readOnly().start()
try {
  tx.txHandle.disableCache()
  def rows = splitFields(rowKeys), answers = rows.collect { new ByteArrayOutputStream() }
  def features = graph.backend.storeFeatures, hashed = features.distributed && features.keyOrdered
  for (pair in splitFields(bounds).collate(2)) {
    def slice = new SliceQuery(pair[0], pair[1])
    if (most) slice.setLimit(most)
    def found = table == 'edgestore' ? tx.txHandle.edgeStoreMultiQuery(rows, slice) : null
    rows.eachWithIndex { row, i ->
      def stored = found == null && hashed ? org.janusgraph.diskstorage.util.HashingUtil.hashPrefixKey(org.janusgraph.diskstorage.util.HashingUtil.HashLength.SHORT, row) : row
      writeCells(answers[i], row, (found == null ? tx.txHandle.indexQuery(new KeySliceQuery(stored, slice)) : found[row]).iterator(), Integer.MAX_VALUE)
    }
  }
  answers.collect { Base64.encoder.encodeToString(it.toByteArray()) }
} finally {
  tx.rollback()
}
