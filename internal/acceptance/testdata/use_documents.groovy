// Has JanusGraph work on the vertices with some keys and on their edges, and returns what went wrong. Bindings: action; names.
def vertices = names.collect { g.V().has('bulkLoader.vertex.id', it).next() }
def edges = vertices.collectMany { it.edges(Direction.OUT).toList() }
def indexed = { element -> element.properties().findAll { it.key() != 'bulkLoader.vertex.id' } }

// Returns null for a value that no query finds, in any document.
def predicateFor = { String key, value ->
  if (value instanceof Geoshape) {
    return key.contains('DEFAULT') ? Geo.geoWithin(Geoshape.circle(value.point.latitude, value.point.longitude, 1)) :
      Geo.geoIntersect(Geoshape.box(-80, -179, 80, 179))
  }
  if (value instanceof String && !key.contains('STRING')) return value =~ /^\w+ / ? Text.textContains(value.split(' ')[0]) : null
  if (value instanceof java.time.Instant && value.nano % 1000000) return null
  P.eq(value)
}

def faults = []
if (action == 'find') {
  int asked = 0
  for (element in vertices + edges) {
    for (property in indexed(element)) {
      def predicate = predicateFor(property.key(), property.value())
      if (predicate == null) continue
      def found = (element instanceof Vertex ? g.V() : g.E()).has(element.label(), property.key(), predicate).toList()
      if (!found.contains(element)) faults << "$property of $element is not found".toString()
      asked++
    }
  }
  if (asked < 2 * names.size()) faults << "only $asked values were looked for".toString()
} else if (action == 'update') {
  // Each element loses the first value of each key, and gets the last one of the next element.
  // JanusGraph cannot replace a shape by a collection in any document: it merges the two objects, and the server refuses the result.
  def isGiven = { !(it.key().endsWith('SINGLE') && it.value() instanceof Geoshape && it.value().type == Geoshape.Type.GEOMETRYCOLLECTION) }
  for (elements in [vertices, edges]) {
    def gifts = elements.collect { element -> indexed(element).findAll(isGiven).collectEntries { [it.key(), it.value()] } }
    elements.eachWithIndex { element, i ->
      indexed(element).unique { it.key() }*.remove()
      gifts[(i + 1) % gifts.size()].each { key, value -> element.property(key, value) }
    }
  }
} else {
  vertices*.remove()
}
faults
