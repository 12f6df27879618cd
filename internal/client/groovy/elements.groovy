
// Goes after a script that is given the ids of elements. Each is up to four numbers with commas, as store.Element has them.
class JgloadElements {
  // Returns a Long for each vertex, and a RelationIdentifier for each property or edge.
  static List ids(graph, String text) {
    def manager = graph.getIDManager()
    text.split(' ').collect { element ->
      def (vertex, relation, type, target) = element.split(',').collect { Long.parseLong(it) }
      if (!relation) return manager.isPartitionedVertex(vertex) ? manager.getCanonicalVertexId(vertex) : vertex
      // An edge's id has the pieces of partitioned vertices at which it is stored.
      def numbers = [relation, vertex, type, target].findAll()
      org.janusgraph.graphdb.relations.RelationIdentifier.parse(numbers.collect { Long.toString(it, 36) }.join('-'))
    }
  }

  // Returns null for an element that is gone.
  static Object find(tx, id) {
    if (id instanceof Long) return tx.getVertex(id)
    org.janusgraph.graphdb.relations.RelationIdentifierUtils.findRelation(id, tx)
  }

  // Writes the documents of some vertices, or of some edges, anew in all mixed indexes.
  static void renewDocuments(graph, Class kind, Collection ids) {
    if (ids.isEmpty() || graph.backend.indexInformation.isEmpty()) return
    def m = graph.openManagement(), names
    try {
      names = m.getGraphIndexes(kind).findAll { it.isMixedIndex() && it.fieldKeys.length > 0 }*.name()
    } finally {
      m.rollback()
    }
    names.each { changeDocuments(graph, it, ids, true) }
  }

  // Removes the documents of some elements from a mixed index, or writes them anew. It needs mixed.groovy.
  static void changeDocuments(graph, String indexName, Collection ids, boolean restores) {
    JgloadMixed.steady(graph, indexName)
    def tx = graph.buildTransaction().start()
    try {
      tx.txHandle.disableCache()
      def index = JgloadMixed.indexOf(tx, indexName), documents = [:]
      for (id in ids) {
        def element = restores ? find(tx, id) : null
        if (element == null || !graph.indexSerializer.reindexElement(element, index, documents)) {
          graph.indexSerializer.removeElement(id, index, documents)
        }
      }
      tx.txHandle.getIndexTransaction(index.backingIndexName).restore(documents)
      tx.commit()
      JgloadMixed.confirm(graph, tx)
    } finally {
      if (tx.isOpen()) tx.rollback()
    }
  }
}
