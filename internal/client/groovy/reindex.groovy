// Starts the reindexing of a mixed index, or reports on it, as JSON. Bindings: indexName, start. groovy.Mixed follows it.
def m = graph.openManagement()
try {
  def index = m.getGraphIndex(indexName), job = m.getIndexJobStatus(index), report = [running: job != null && !job.isDone(), known: job != null]
  if (start && !report.running) {
    JgloadMixed.reindex(graph, index)
  } else if (job != null) {
    def metrics = job.intermediateResult, metric = org.janusgraph.diskstorage.keycolumnvalue.scan.ScanMetrics.Metric
    report.scanned = metrics.get(metric.SUCCESS)
    report.failures = metrics.get(metric.FAILURE) + metrics.getCustom(org.janusgraph.graphdb.olap.job.IndexUpdateJob.FAILED_TX)
    report.documents = metrics.getCustom(org.janusgraph.graphdb.olap.job.IndexRepairJob.DOCUMENT_UPDATES_COUNT)
    if (!report.running) job.get()
  }
  new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString(report)
} finally {
  if (m.wrappedTx.isOpen()) m.rollback()
}
