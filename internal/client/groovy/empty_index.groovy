// Deletes the entries of a disabled index, and returns JSON of how far that has come. It leaves the status as it is, since JanusGraph
// writes to a DISCARDED index. groovy.Mixed follows it. Bindings: definition, the index's id; start, which is false to only report.
import org.janusgraph.diskstorage.keycolumnvalue.scan.ScanMetrics
import org.janusgraph.graphdb.olap.job.IndexRemoveJob

// Lucene's provider cannot clear one store. What it has cached would give a new index of the same name the old one's fields.
def emptyLucene = { tx, index, lucene ->
  def own = { JgloadMixed.field(lucene, it).get(lucene) }
  own('writerLock').lock()
  try {
    def writer = lucene.getWriter(index.storeName, graph.indexSerializer.getIndexInfoRetriever(tx).get(index.backingIndexName))
    writer.deleteAll()
    writer.commit()
    own('writers').remove(index.storeName).close()
    own('delegatingAnalyzers').remove(index.storeName)
    for (field in index.fieldKeys) own('spatial').remove(field.parameters.find { it.key() == 'mapped-name' }?.value() ?: '')
  } finally {
    own('writerLock').unlock()
  }
}
def emptyMixed = { tx, index ->
  def lucene = JgloadMixed.luceneOf(graph, index), search = tx.txHandle.getIndexTransaction(index.backingIndexName)
  if (lucene != null) return emptyLucene(tx, index, lucene)
  def backend = graph.configuration.configuration
    .get(org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.INDEX_BACKEND, index.backingIndexName)
  // Elasticsearch has the name in lower case, which clearStore overlooks.
  if (backend =~ /(?i)elasticsearch/ && search.respondsTo('clearStore')) return search.clearStore(index.storeName.toLowerCase())
  def documents
  try {
    documents = JgloadMixed.documents(graph, tx, index.name)
  } catch (Exception e) {
    if (com.google.common.base.Throwables.getStackTraceAsString(e).contains('index_not_found_exception')) return // so it is empty
    throw e
  }
  while (documents.hasNext()) search.restore([(index.storeName): documents.take(1000).collectEntries { [it, []] }])
}

def m = graph.openManagement()
try {
  def vertex = m.wrappedTx.getVertex(definition as long), isVertexCentric = vertex instanceof org.janusgraph.core.RelationType
  def jobId = 'jgload-drop-' + definition, job = graph.backend.getScanJobStatus(jobId)
  def report = [done: true]
  if (!isVertexCentric && vertex.asIndexType().isMixedIndex()) {
    emptyMixed(m.wrappedTx, vertex.asIndexType())
  } else {
    if (job == null || start && job.isDone()) {
      def scan = isVertexCentric ? graph.backend.buildEdgeScanJob() : graph.backend.buildGraphIndexScanJob()
      def index = m.getSchemaElement(definition as long)
      job = scan.setJobId(jobId).setNumProcessingThreads(Runtime.runtime.availableProcessors())
        .setJob(new IndexRemoveJob(graph, index.name(), isVertexCentric ? vertex.baseType.name() : null)).execute()
    }
    report.done = job.isDone()
    def metrics = report.done ? job.get() : job.intermediateResult
    report.deleted = metrics.getCustom(IndexRemoveJob.DELETED_RECORDS_COUNT)
    report.failures = metrics.get(ScanMetrics.Metric.FAILURE) + metrics.getCustom(IndexRemoveJob.FAILED_TX)
  }
  new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString(report)
} finally {
  m.rollback()
}
