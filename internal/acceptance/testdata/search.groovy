// Puts a Lucene backend with a quirk in place of the graph's own, which has not been used yet. Binding: quirk.
import org.janusgraph.diskstorage.BaseTransaction
import org.janusgraph.diskstorage.indexing.KeyInformation
import org.janusgraph.diskstorage.indexing.RawQuery

// This has the name of the real one, and behaves as that does when the news of a changed index arrives just as a reindex
// has written: the server's listener then tells each open transaction to forget the index.
class LuceneIndex extends org.janusgraph.diskstorage.lucene.LuceneIndex {
  def graph

  LuceneIndex(org.janusgraph.diskstorage.configuration.Configuration config) { super(config) }

  void restore(Map documents, KeyInformation.IndexRetriever keys, BaseTransaction tx) {
    super.restore(documents, keys, tx)
    def m = graph.openManagement()
    def ids = documents.keySet().collect { m.getSchemaVertex(m.getGraphIndex(it)).longId() }
    m.rollback()
    for (open in graph.openTransactions) for (id in ids) open.expireSchemaElement(id)
  }
}

// Like Elasticsearch before a refresh, this shows nothing to those who ask soon after a write.
class LaggingIndex extends org.janusgraph.diskstorage.lucene.LuceneIndex {
  def graph
  int blindQueries

  LaggingIndex(org.janusgraph.diskstorage.configuration.Configuration config) { super(config) }

  void restore(Map documents, KeyInformation.IndexRetriever keys, BaseTransaction tx) {
    super.restore(documents, keys, tx)
    blindQueries = 2
  }

  Long totals(RawQuery query, KeyInformation.IndexRetriever keys, BaseTransaction tx) {
    blindQueries-- > 0 ? 0L : super.totals(query, keys, tx)
  }

  java.util.stream.Stream query(RawQuery query, KeyInformation.IndexRetriever keys, BaseTransaction tx) {
    blindQueries-- > 0 ? java.util.stream.Stream.empty() : super.query(query, keys, tx)
  }
}

def config = graph.configuration.configuration.restrictTo('search')
def backend = quirk == 'lag' ? new LaggingIndex(config) : new LuceneIndex(config)
backend.graph = graph
org.apache.commons.lang3.reflect.FieldUtils.writeField(graph.backend, 'indexes', [search: backend], true)
[]
