// Judges some mixed indexes in Elasticsearch by JanusGraph's own code. It returns, as JSON, the documents that the stored elements
// call for, and the searches that do not find just the right elements. It refreshes nothing. JgloadMixed must follow.
def tx = graph.newTransaction(), forced = graph.buildTransaction()
org.apache.commons.lang3.reflect.FieldUtils.writeField(forced, 'forceIndexUsage', true, true) // query.force-index, for one transaction
forced = forced.start()
try {
  def faults = [], documents = [:]
  for (String name : names) {
    def index = JgloadMixed.indexOf(tx, name), isOnVertices = index.element.name() == 'VERTEX'
    def elements = (isOnVertices ? tx.vertices() : tx.edges()).toList(), entries = [:]
    elements.each { graph.indexSerializer.reindexElement(it, index, entries) }
    def provider = JgloadMixed.providerOf(graph, index.backingIndexName)
    def keys = graph.indexSerializer.getIndexInfoRetriever(tx).get(index.backingIndexName).get(index.storeName)
    documents[name] = (entries[index.storeName] ?: [:]).collectEntries { id, values -> [id, provider.getNewDocument(values, keys)] }

    def compare = { what, wanted, found ->
      def (want, got) = [wanted*.id(), found*.id()].collect { it*.toString().toSet() }
      if (want != got) faults << "$name: $what misses ${(want - got).size()} and finds ${(got - want).size()} too many".toString()
    }
    for (String key : index.fieldKeys*.fieldKey*.name()) {
      def holders = elements.findAll { it.properties(key).hasNext() }
      def query = graph.indexQuery(name, "${isOnVertices ? 'v' : 'e'}.$key:*")
      if ((isOnVertices ? query.vertexTotals() : query.edgeTotals()) != holders.size()) {
        faults << "$name: a search for any $key does not count ${holders.size()}".toString()
      }
      def holdersOf = [:].withDefault { [] }
      holders.each { holder -> holder.values(key).each { holdersOf[it] << holder } }
      holdersOf.take(8).each { value, wanted ->
        def all = isOnVertices ? forced.traversal().V() : forced.traversal().E()
        compare("a search for $key=${value.toString().take(40)}", wanted, all.has(key, value).toList())
      }
    }
  }
  [new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString([Documents: documents, Faults: faults])]
} finally {
  [tx, forced]*.rollback()
}
