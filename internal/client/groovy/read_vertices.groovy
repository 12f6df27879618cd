// Reads the vertices of the binding ids past the server's cache, and returns those that it can as JSON.
def tx = graph.buildTransaction().readOnly().start(), management = graph.openManagement()
try {
  [tx, management.wrappedTx]*.txHandle*.disableCache()
  def indexes = management.getGraphIndexes(Vertex).findAll { it.isCompositeIndex() && it.baseIndex.status.name() == 'ENABLED' }
  def plain = [Boolean, Byte, Short, Integer, Long], longestRow = 200
  def isListed = { v, index ->
    def only = index.baseIndex.schemaTypeConstraint, values = index.fieldKeys.collect { v.values(it.name()).find { true } }
    if (only && only.name() != v.label() || values.contains(null)) return true
    def query = tx.query()
    index.fieldKeys.eachWithIndex { key, i -> query.has(key.name(), values[i]) }
    if (only) query.has('~label', only.name())
    def found = query.limit(longestRow).vertices().collect { it.id() }
    found.size() == longestRow || v.id() in found
  }
  def read = [:]
  ids.each { id ->
    try {
      def v = tx.getVertex(id)
      def lines = v.properties().collect { "${it.longId()} ${it.key()}${it.value().class in plain ? '=' + it.value() : ''}" } +
        v.edges(Direction.OUT).collect { "${it.longId()} ${it.label()} to ${it.inVertex().id()}" } +
        v.edges(Direction.IN).collect { "${it.longId()} ${it.label()} from ${it.outVertex().id()}" }
      read[id] = [label: v.label(), lines: lines*.toString(), unlisted: indexes.findAll { !isListed(v, it) }*.name()]
    } catch (NullPointerException | IllegalArgumentException | IllegalStateException | IndexOutOfBoundsException unreadable) {
      // Its absence from the answer is the finding.
    }
  }
  new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString(read)
} finally {
  tx.rollback()
  management.rollback()
}
