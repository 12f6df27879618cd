// Removes instances from the graph's list, and returns the list as it was, in JSON. Binding: instances.
def m = graph.openManagement()
try {
  def open = m.openInstancesInternal.sort()
  for (instance in open.intersect(instances)) m.forceCloseInstance(instance)
  m.commit()
  new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString(open)
} finally {
  if (m.wrappedTx.isOpen()) m.rollback()
}
