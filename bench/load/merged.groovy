// Returns those rows of an increment that the graph does not hold.
def vertex = { g.V().has(keyName, it as int).next() }
vertexRows.findAll { row ->
  def fields = row.split(',')
  g.V().has('orderNo', fields[2]).has('status', fields[3]).has('phoneNum').toList() != [vertex(fields[0])]
} + edgeRows.findAll { row ->
  def (from, to, label) = row.split(',')
  [[from, to, Direction.OUT], [to, from, Direction.IN]].any { near, far, direction ->
    graph.tx().rollback() // or both ends would show one cached edge
    !vertex(near).query().labels(label).direction(direction).adjacent(vertex(far)).edges().any { it.property('weight').orElse(0) == 1 }
  }
}
