// Defines jgloadStore, the backend's own store manager. JanusGraph may have wrapped it, as it does to count its calls.
def jgloadStore = graph.backend.storeManager
while (true) {
  if (jgloadStore instanceof org.janusgraph.diskstorage.util.MetricInstrumentedStoreManager) jgloadStore = jgloadStore.backend
  else if (jgloadStore instanceof org.janusgraph.diskstorage.keycolumnvalue.KCVSManagerProxy) jgloadStore = jgloadStore.manager
  else break
}
