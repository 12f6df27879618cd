// Reads sampled vertices through JanusGraph's own API. It knows no expected answer; check.go compares.
// Bindings: keyName, and samples, each with lookups (property key to value) and, for a hub, probes.
def tx = graph.newTransaction()
try {
  def find = { name, text ->
    def type = tx.getPropertyKey(name).dataType()
    tx.query().has(name, type == String ? text : type.valueOf(text)).limit(2).vertices().toList()
  }
  def keyOf = { vertex -> vertex.property(keyName).orElse('none').toString() }
  def between = { vertex, direction, label, other ->
    vertex.query().direction(direction).labels(label).adjacent(other).edges().toList()
  }
  groovy.json.JsonOutput.toJson(samples.collect { sample ->
    def seen = [found: sample.lookups.collectEntries { name, text -> [name, find(name, text).collect(keyOf)] }]
    def vertex = find(keyName, sample.lookups[keyName])[0]
    if (vertex == null) return seen
    seen.label = vertex.label()
    seen.values = vertex.properties().collect { it.key() + '=' + it.value() }

    def out = sample.probes == null ? vertex.edges(Direction.OUT).toList() : sample.probes.collectMany { probe ->
      find(keyName, probe[0]).collectMany { between(vertex, Direction.OUT, probe[1], it) }
    }
    seen.out = out.collect { keyOf(it.inVertex()) + ':' + it.label() }
    // A second transaction has none of these edges in its cache, so it must read the far end's own cells.
    def far = graph.newTransaction()
    try {
      seen.in = out.groupBy { [it.inVertex().id(), it.label()] }.collectMany { end, edges ->
        def ids = edges.collect { it.id() } as Set, target = keyOf(edges[0].inVertex())
        between(far.getInternalVertex(end[0]), Direction.IN, end[1], far.getInternalVertex(vertex.id()))
          .collect { target + ':' + it.label() + (it.id() in ids ? '' : ' with another id') }
      }
    } finally {
      far.rollback()
    }
    seen
  })
} finally {
  tx.rollback()
}
