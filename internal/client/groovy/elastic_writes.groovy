
// Goes after a script that writes elements in a transaction, with elements.groovy and mixed.groovy.
// It stands between that transaction and Elasticsearch or OpenSearch, where JanusGraph's partial updates can go wrong.
class JgloadElasticWrites implements org.janusgraph.diskstorage.indexing.IndexProvider {
  @Delegate org.janusgraph.diskstorage.indexing.IndexProvider provider
  def graph
  String advice // for a value that the search server refuses
  List<List<String>> owed = [] // the index and the name of each document that a failure may have left wrong

  static List<JgloadElasticWrites> install(graph, tx, String advice) {
    graph.backend.indexInformation.keySet().findAll { JgloadMixed.isElastic(graph, it) }.collect { String backend ->
      def handle = tx.txHandle.getIndexTransaction(backend), field = JgloadMixed.field(handle, 'index')
      def writes = new JgloadElasticWrites(provider: field.get(handle), graph: graph, advice: advice)
      field.set(handle, writes)
      writes
    }
  }

  // After a failure, JgloadMixed.confirm sends the same again. Some of it may have arrived, and a LIST would get its values twice.
  // The cells are stored by then, so the documents are written whole from those.
  void mutate(Map<String, Map<String, org.janusgraph.diskstorage.indexing.IndexMutation>> mutations,
      org.janusgraph.diskstorage.indexing.KeyInformation.IndexRetriever information, org.janusgraph.diskstorage.BaseTransaction tx) {
    if (owed) {
      settle()
      return
    }
    owed = mutations.collectMany { index, documents -> documents.keySet().collect { [index, it] } }
    def removals = mutations.collectEntries { index, documents -> [index, removalsOfShapes(documents, information.get(index))] }
    if (removals.values().any()) provider.mutate(removals, information, tx)
    provider.mutate(mutations, information, tx)
    owed = []
  }

  void settle() {
    owed.groupBy { it[0] }.each { index, documents -> renew(index, documents.collect { elementOf(it[1]) }) }
    owed = []
  }

  // The server merges a SINGLE value with the stored one. A shape would keep the old one's coordinates, geometries or radius.
  static Map removalsOfShapes(Map documents, keys) {
    def replacesShape = { entry ->
      def key = keys.get(entry.field)
      key.cardinality.name() == 'SINGLE' && org.janusgraph.core.schema.Mapping.getMapping(key).name() in ['BKD', 'PREFIX_TREE']
    }
    documents.collectEntries { id, mutation ->
      def shapes = mutation.isNew() ? [] : mutation.additions.findAll(replacesShape)
      shapes ? [(id): new org.janusgraph.diskstorage.indexing.IndexMutation(keys, [], shapes, false, false)] : [:]
    }
  }

  static Object elementOf(String document) {
    document.contains('-') ? org.janusgraph.graphdb.relations.RelationIdentifier.parse(document) : Long.parseLong(document, 36)
  }

  // JanusGraph does not say which document the server has refused, so this finds it by halves.
  void renew(String index, List ids) {
    try {
      JgloadElements.changeDocuments(graph, index, ids, true)
    } catch (Exception e) {
      def reason = com.google.common.base.Throwables.getRootCause(e).message
      if (!(reason =~ /\{type=(\w+_parsing|illegal_argument)_exception/)) throw e
      if (ids.size() == 1) {
        def element = ids[0] instanceof Long ? 'vertex' : 'edge or property'
        throw new IllegalArgumentException("the $element ${ids[0]} has a value that the mixed index \"$index\" refuses ($reason); $advice")
      }
      ids.collate((ids.size() + 1).intdiv(2)).each { renew(index, it) }
    }
  }
}
