
// Goes after a script that works on mixed indexes. It names no class of a search backend, since a server may lack them.
class JgloadMixed {
  // Lucene's analyzer looks up the index's keys through the first transaction that used it, for as long as the server runs.
  // A change of schema that is announced while that transaction is open makes it forget them, and once it is closed it cannot
  // read them again: "Index with name [...] is unknown". This gives the analyzer a copy that no transaction can take away.
  static void steady(graph, String name) {
    def tx = graph.buildTransaction().readOnly().start()
    try {
      def index = indexOf(tx, name), lucene = luceneOf(graph, index)
      if (lucene == null) return
      def keys = graph.indexSerializer.getIndexInfoRetriever(tx).get(index.backingIndexName)
      keys.get(index.storeName)
      // Any query makes the analyzer, if there is none yet.
      def search = lucene.beginTransaction(tx.configuration)
      try {
        lucene.totals(everything(index), keys, search)
      } finally {
        search.rollback()
      }
      def analyzer = field(lucene, 'delegatingAnalyzers').get(lucene).get(index.storeName)
      field(analyzer, 'informations').set(analyzer, keys)
    } finally {
      tx.rollback()
    }
  }

  // Does what SchemaAction.REINDEX does, and getIndexJobStatus reports on it, but with a job that counts all its failures.
  static void reindex(graph, index) {
    steady(graph, index.name())
    def idClass = Class.forName('org.janusgraph.graphdb.database.management.ManagementSystem$IndexIdentifier')
    def makeId = idClass.getDeclaredConstructor(org.janusgraph.core.schema.Index)
    makeId.setAccessible(true)
    def name = index.name(), filledKeys = index.fieldKeys*.name()
    def id = makeId.newInstance(index), scan = graph.backend.buildEdgeScanJob()
    scan.setJobId(id)
    scan.setNumProcessingThreads(Runtime.runtime.availableProcessors())
    scan.setFinishJob({ metrics -> finish(graph, name, filledKeys, metrics) } as java.util.function.Consumer)
    scan.setJob(org.janusgraph.graphdb.olap.VertexJobConverter.convert(graph, new JgloadReindexJob(name)))
    scan.execute()
  }

  // Ends a reindex that had no failure. Its documents are searchable before any query turns to them.
  static void finish(graph, String name, keyNames, metrics) {
    if (metrics.get(org.janusgraph.diskstorage.keycolumnvalue.scan.ScanMetrics.Metric.FAILURE) > 0) return
    def m = graph.openManagement()
    try {
      if (isElastic(graph, indexOf(m.wrappedTx, name).backingIndexName)) refresh(graph, m.wrappedTx, name)
      enable(m, name, keyNames)
      m.commit()
    } catch (org.janusgraph.core.JanusGraphException e) {
      // It may have lost a lock. Whoever watches the job then enables the index.
      org.slf4j.LoggerFactory.getLogger(org.janusgraph.graphdb.olap.job.IndexRepairJob).error('Could not enable ' + name, e)
    } finally {
      if (m.wrappedTx.isOpen()) m.rollback()
    }
  }

  // Enables those of some keys that are REGISTERED. SchemaAction.ENABLE_INDEX would also enable a key that is disabled, or that
  // was added after the filling began, and either lacks values in the documents.
  static void enable(m, String name, keyNames) {
    def index = indexOf(m.wrappedTx, name)
    def keys = index.fieldKeys.findAll { it.status.name() == 'REGISTERED' && it.fieldKey.name() in keyNames }*.fieldKey as Set
    if (keys.isEmpty()) return
    m.setStatus(index.schemaBase, org.janusgraph.core.schema.SchemaStatus.ENABLED, keys)
    m.updatedTypes.addAll(keys + [index.schemaBase])
  }

  // JanusGraph only logs a failed write to a mixed index. The index's transaction then still holds its changes, so a second
  // commit either makes them or throws. After a success, it does nothing. Call it after tx.commit().
  static void confirm(graph, tx) {
    for (String backend : graph.backend.indexInformation.keySet()) {
      try {
        tx.txHandle.getIndexTransaction(backend).commit()
      } catch (Exception e) {
        // The server reports only the innermost cause.
        def cause = com.google.common.base.Throwables.getRootCause(e)
        def text = "the search backend \"$backend\" did not take the changes to its mixed indexes: $cause".toString()
        def passing = com.google.common.base.Throwables.getCausalChain(e).any { it.class.simpleName == 'TemporaryBackendException' }
        throw passing ? new org.janusgraph.diskstorage.TemporaryBackendException(text) : new IllegalStateException(text)
      }
    }
  }

  // Returns how many documents an index shows so far, or -1 for Lucene, which shows each at once.
  static long shown(graph, tx, String name) {
    def index = indexOf(tx, name)
    luceneOf(graph, index) == null ? tx.txHandle.getIndexTransaction(index.backingIndexName).totals(everything(index)) : -1
  }

  static long count(graph, tx, String name) {
    reach(graph, indexOf(tx, name).backingIndexName)
    long documents = shown(graph, tx, name)
    documents >= 0 ? documents : readerOf(tx, indexOf(tx, name))?.numDocs() ?: 0
  }

  // Returns the ids of an index's documents. A query would hold all of Lucene's in memory at once.
  static Iterator documents(graph, tx, String name) {
    def index = indexOf(tx, name)
    if (luceneOf(graph, index) == null) {
      return tx.txHandle.getIndexTransaction(index.backingIndexName).queryStream(everything(index)).map { it.result }.iterator()
    }
    def idField = '_____elementid', wanted = Collections.singleton(idField)
    def segments = (readerOf(tx, index)?.leaves() ?: []).collect { leaf ->
      def reader = leaf.reader(), live = reader.liveDocs
      def numbers = java.util.stream.IntStream.range(0, reader.maxDoc()).filter { live == null || live.get(it) }
      numbers.mapToObj { reader.document(it, wanted).get(idField) }.iterator()
    }
    com.google.common.collect.Iterators.concat(segments.iterator())
  }

  // Has Elasticsearch show all that an index has accepted. JanusGraph has no request for that.
  static void refresh(graph, tx, String name) {
    def index = indexOf(tx, name), backend = index.backingIndexName
    reach(graph, backend)
    def answer = ask(graph, backend, 'POST', serverNameOf(graph, backend, index.storeName), '/_refresh')
    def shards = new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().readValue(answer, Map)._shards
    if (shards.failed > 0) throw new IllegalStateException("${shards.failed} shards failed: ${shards.failures}".toString())
  }

  // Fails if a backend's Elasticsearch is absent or refuses the login. JanusGraph's own errors do not say who that is.
  static void reach(graph, String backend) {
    if (!isElastic(graph, backend)) return
    try {
      ask(graph, backend, 'HEAD', '', '')
    } catch (Exception e) {
      // Any other answer comes from a server that is only busy, or that keeps this login to its indexes.
      if (e.class.simpleName == 'ResponseException' && !(e.response.statusLine.statusCode in [401, 502, 503, 504])) return
      def hosts = restOf(graph, backend).nodes*.host*.toHostString().join(','), cause = com.google.common.base.Throwables.getRootCause(e)
      def text = "JanusGraph cannot use its search server (index.$backend is at $hosts): $cause"
      throw new IllegalStateException(text.toString().trim() + "; start that server, or mend the graph's settings for it")
    }
  }

  static Object restOf(graph, String backend) {
    def elastic = providerOf(graph, backend), client = field(elastic, 'client').get(elastic)
    field(client, 'delegate').get(client)
  }

  // Sends a request by JanusGraph's own client, about an index of the search server or with an empty name about the cluster.
  static String ask(graph, String backend, String method, String index, String rest) {
    def http = restOf(graph, backend)
    def requests = http.class.classLoader.loadClass('org.elasticsearch.client.Request').getConstructor(String, String)
    http.performRequest(requests.newInstance(method, '/' + URLEncoder.encode(index, 'UTF-8') + rest)).entity?.content?.getText('UTF-8')
  }

  static String serverNameOf(graph, String backend, String name) {
    def elastic = providerOf(graph, backend), naming = elastic.class.getDeclaredMethod('getIndexStoreName', String)
    naming.setAccessible(true)
    naming.invoke(elastic, name)
  }

  static boolean isElastic(graph, String backend) { providerOf(graph, backend).class.simpleName == 'ElasticSearchIndex' }

  static Object providerOf(graph, String backend) {
    def provider = graph.backend.indexInformation[backend]
    provider.class.simpleName == 'MetricInstrumentedIndexProvider' ? field(provider, 'indexProvider').get(provider) : provider
  }

  static Object luceneOf(graph, index) {
    def provider = providerOf(graph, index.backingIndexName)
    provider.class.simpleName == 'LuceneIndex' ? provider : null
  }

  static Object indexOf(tx, String name) {
    org.janusgraph.graphdb.database.management.ManagementSystem.getGraphIndexDirect(name, tx)
  }

  static Object everything(index) {
    new org.janusgraph.diskstorage.indexing.RawQuery(index.storeName, '*:*', new org.janusgraph.core.schema.Parameter[0])
  }

  // The transaction closes the reader. It is null until the index has been written to.
  static Object readerOf(tx, index) {
    def handle = tx.txHandle.getIndexTransaction(index.backingIndexName)
    field(handle, 'indexTx').get(handle).getSearcher(index.storeName)?.indexReader
  }

  static java.lang.reflect.Field field(Object owner, String name) {
    org.apache.commons.lang3.reflect.FieldUtils.getField(owner.class, name, true)
  }
}

// When the search backend refuses a batch, the thread of JanusGraph's own job dies, and the job reports success or never ends.
@groovy.transform.CompileStatic
class JgloadReindexJob extends org.janusgraph.graphdb.olap.job.IndexRepairJob {
  JgloadReindexJob(String index) { super(index, (String) null) }

  org.janusgraph.graphdb.olap.job.IndexRepairJob clone() { new JgloadReindexJob(indexName) }

  void workerIterationEnd(org.janusgraph.diskstorage.keycolumnvalue.scan.ScanMetrics metrics) {
    try {
      super.workerIterationEnd(metrics)
    } catch (Throwable e) {
      metrics.increment(org.janusgraph.diskstorage.keycolumnvalue.scan.ScanMetrics.Metric.FAILURE)
      org.slf4j.LoggerFactory.getLogger(org.janusgraph.graphdb.olap.job.IndexRepairJob).error('Could not reindex ' + indexName, e)
    }
  }
}
