// Returns the state of an index as JSON, after starting the action if its status allows that.
// It follows commit.groovy, and groovy.Mixed follows it.
// Bindings: indexName; owner, the label or key of a vertex-centric index, or null; action, the name of a SchemaAction or empty;
// keyNames, the keys of a graph index that count.
def m = graph.openManagement()
try {
  def index = owner == null ? m.getGraphIndex(indexName) : m.getRelationIndex(m.getRelationType(owner), indexName)
  if (index == null) throw new IllegalStateException('the index has been removed')
  def indexId = m.getSchemaVertex(index).longId()

  // No public API says which instances a registration is waiting for, so this reads the server's own record.
  def registersIndex = { it.hasProperty('schemaVertexId') && it.schemaVertexId == indexId }
  def pending = m.managementLogger.evictionTriggerMap.values().findAll { it.updatedTypeTriggers.toArray().any(registersIndex) }

  // The job is read first: one that is done has already set the status.
  def job = m.getIndexJobStatus(index), report = null
  if (job != null) {
    report = [done: job.isDone()]
    def metrics = job.intermediateResult, metric = org.janusgraph.diskstorage.keycolumnvalue.scan.ScanMetrics.Metric
    report.scanned = metrics.get(metric.SUCCESS)
    report.failures = metrics.get(metric.FAILURE) + metrics.getCustom(org.janusgraph.graphdb.olap.job.IndexUpdateJob.FAILED_TX)
    try {
      if (report.done) job.get()
    } catch (Exception e) {
      report.error = (e.cause ?: e).toString()
    }
  }
  def keys = owner == null ? index.fieldKeys.findAll { it.name() in keyNames } : []
  def statuses = owner == null ? keys.collect { index.getIndexStatus(it).name() } : [index.indexStatus.name()]
  def status = ['INSTALLED', 'REGISTERED', 'ENABLED'].find { it in statuses } ?: statuses[0]

  def allowed = [
    REGISTER_INDEX: status == 'INSTALLED', ENABLE_INDEX: status == 'REGISTERED',
    REINDEX: status in ['REGISTERED', 'ENABLED'] && (report == null || report.done)][action]
  def isMixed = owner == null && index.isMixedIndex()
  if (action == 'REINDEX' && allowed && isMixed) {
    JgloadMixed.reindex(graph, index)
  } else if (action && allowed) {
    if (action == 'ENABLE_INDEX' && isMixed) {
      JgloadMixed.enable(m, index.name(), keyNames)
    } else {
      m.updateIndex(index, org.janusgraph.core.schema.SchemaAction.valueOf(action))
    }
    commitSchema(m)
    // An earlier registration that completed later, say when its silent instance stops, would undo ENABLED.
    if (action == 'REGISTER_INDEX') for (earlier in pending) earlier.updatedTypeTriggers.removeAll(registersIndex)
  }
  new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString([
    status: status, job: report,
    registering: !pending.isEmpty(), silent: pending.collectMany { it.instancesToBeAcknowledged }.unique().sort()])
} catch (org.janusgraph.core.JanusGraphException e) {
  throw showingLocks(e)
} finally {
  if (m.wrappedTx.isOpen()) m.rollback()
}
