// Returns JanusGraph's own answers for the figures of `jgload stats`, one to a line. It leaves out the figures of 0.
def counts = [:].withDefault { 0L }
def span = { long degree -> degree < 2 ? degree : Long.highestOneBit(degree) }
def tx = graph.newTransaction(), m = graph.openManagement()
try {
  def g = tx.traversal(), vertices = g.V().toList(), edges = g.E().toList(), ids = vertices*.id() as Set
  counts.vertices = g.V().count().next()
  counts.edges = g.E().count().next()
  g.V().groupCount().by(label).next().each { name, n -> counts["vertex label $name"] = n }
  g.E().groupCount().by(label).next().each { name, n -> counts["edge label $name"] = n }

  for (e in edges) {
    def target = e.inVertex().id() // which may be that of one piece of a partitioned vertex
    boolean exists = (graph.IDManager.isPartitionedVertex(target) ? graph.IDManager.getCanonicalVertexId(target) : target) in ids
    counts["kind ${e.outVertex().label()} ${e.label()} ${exists ? e.inVertex().label() : ''}"]++
    if (!exists) counts.dangling++
    e.keys().each { counts["edges with $it"]++ }
  }
  for (v in vertices) {
    v.keys().each { counts["vertices with $it"]++ }
    for (p in v.properties()) {
      counts["values of ${p.key()}"]++
      p.keys().each { counts["values with $it"]++ }
    }
    def (out, incoming, both) = [g.V(v).outE(), g.V(v).inE(), g.V(v).bothE()]*.toList()*.size()
    counts["out from ${span(out)}"]++
    counts["in from ${span(incoming)}"]++
    counts["both from ${span(both)}"]++
    if (both) counts["vertex ${v.id()} ${v.label()} ${v.property(keyProperty).orElse('')} out $out in $incoming"] = both
  }

  def enabled = org.janusgraph.core.schema.SchemaStatus.ENABLED
  for (index in m.getGraphIndexes(Element)) {
    def status = index.getIndexStatus(index.fieldKeys[0]), name = index.name(), only = m.getIndexOnlyConstraint(name)?.name()
    counts["index $name $status"] = 1
    if (status != enabled) continue
    def query = tx.indexQuery(name, '*:*'), onEdges = Edge.isAssignableFrom(index.indexedElement)
    if (index.isMixedIndex()) {
      counts["entries of $name"] = onEdges ? query.edgeTotals() : query.vertexTotals()
      continue
    }
    def entries = (onEdges ? edges : vertices).findAll { only in [null, it.label()] }.collectMany { element ->
      def values = index.fieldKeys.collect { element.values(it.name()).toList() }
      values.every() ? values.combinations() : []
    }
    counts["entries of $name"] = entries.size()
    counts["values in $name"] = entries.toSet().size()
  }
  for (type in m.getRelationTypes(org.janusgraph.core.RelationType)) {
    for (index in m.getRelationIndexes(type)) {
      counts["index ${index.name()} ${index.indexStatus}"] = 1
      if (index.indexStatus != enabled) continue
      counts["entries of ${index.name()}"] = vertices.sum(0) { v ->
        (type.isPropertyKey() ? v.properties(type.name()) : v.edges(index.direction, type.name())).size()
      }
    }
  }
} finally {
  tx.rollback()
  m.rollback()
}
counts.findAll { it.value }.collect { "$it.key: $it.value".toString() }
