// Sets one of the graph's variables, or else returns all but the ledger's as JSON: {kept, leftOut}.
// Binding: given, which is empty or has a name, a type, and Base64 of a bare value.
def types = [String, Character, Boolean, Byte, Short, Integer, Long, Float, Double,
  java.util.Date, java.time.Instant, java.util.UUID, org.janusgraph.core.attribute.Geoshape]
def variables = graph.variables(), kept = [], leftOut = []
if (given) {
  def (name, typeName, text) = given
  def type = types.find { it.simpleName == typeName }
  if (type == null) throw new IllegalArgumentException('the variable ' + name + ' has the unknown type ' + typeName)
  def bare = org.janusgraph.diskstorage.util.StaticArrayBuffer.of(text.decodeBase64())
  variables.set(name, graph.dataSerializer.readObjectNotNull(bare.asReadBuffer(), type))
  return '{}'
}
for (name in variables.keys().findAll { !it.startsWith('jgload/') }.sort()) {
  def value = variables.get(name).orElse(null), type = types.find { it == value?.getClass() }
  if (type == null) {
    leftOut << name
    continue
  }
  def bare = graph.dataSerializer.getDataOutput(64).writeObjectNotNull(value).staticBuffer
  kept << [name: name, type: type.simpleName, value: bare.getBytes(0, bare.length())]
}
new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString([kept: kept, leftOut: leftOut])
