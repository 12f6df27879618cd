// Makes each of the changes in a transaction of its own, as an application would, and returns whether it found what it needs.
new groovy.json.JsonSlurper().parseText(changes).collect { c ->
  def tx = graph.newTransaction()
  try {
    def find = { key -> tx.query().has(keyProperty, key).vertices().find { it.label() && g.V(it.id()).hasNext() } }
    def v = find(c.Key), value = c.Name in ['age', 'since'] ? c.Value as int : c.Value
    g.tx().rollback()
    if (c.Kind == 'add vertex') {
      if (v != null || tx.query().has('email', 'm' + c.Key).vertices().iterator().hasNext()) return false
      tx.addVertex(T.label, c.Label, keyProperty, c.Key, 'email', 'm' + c.Key, c.Name, value)
    } else if (v == null) {
      return false
    } else if (c.Kind == 'drop vertex') {
      v.remove()
    } else if (c.Kind == 'set value') {
      v.property(c.Name, value)
    } else if (c.Kind == 'drop value') {
      v.properties(c.Name).toList()*.remove()
    } else {
      def other = find(c.Other)
      if (other == null) return false
      def edges = v.edges(Direction.OUT, c.Label).findAll { it.inVertex() == other }
      if (c.Kind == 'add edge') v.addEdge(c.Label, other, c.Name, value)
      if (c.Kind == 'drop edges') edges*.remove()
      if (c.Kind == 'edit edges') edges*.property(c.Name, value)
    }
    tx.commit()
    true
  } finally {
    if (tx.isOpen()) tx.rollback()
  }
}
