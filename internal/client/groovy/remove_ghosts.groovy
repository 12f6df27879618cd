// Removes the edges and values that were written to vertices after they were dropped. Binding: ghosts, their ids.
def tx = graph.buildTransaction().enableBatchLoading().start()
try {
  tx.txHandle.disableCache()
  for (id in ghosts.split(' ')) {
    tx.getInternalVertex(id as long).query().relations().toList().each { it.remove() }
  }
  tx.commit()
} finally {
  if (tx.isOpen()) tx.rollback()
}
[]
