// Returns the name and the source of the document that a mixed index would get for each of some sample elements, or why the server
// cannot tell. The elements are built past the transaction, which neither stores them nor applies schema.constraints.
// mixed.groovy goes after it. Bindings: indexName; plan, as JSON.
def json = new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper()
def isNew = org.janusgraph.graphdb.internal.ElementLifeCycle.New
def labelLink = org.janusgraph.graphdb.types.system.BaseLabel.VertexLabelEdge
def tx = graph.buildTransaction().readOnly().start()
try {
  def index = JgloadMixed.indexOf(tx, indexName)
  def only = index.schemaTypeConstraint
  def newVertex = { new org.janusgraph.graphdb.vertices.StandardVertex(tx, it as long, isNew) }
  def newEdge = { id, label, from, to -> new org.janusgraph.graphdb.relations.StandardEdge(id as long, label, from, to, isNew) }
  def build = { sample ->
    def values = sample.values.collect {
      def key = tx.getExistingPropertyKey(it.key as long)
      def bare = org.janusgraph.diskstorage.util.StaticArrayBuffer.of(Base64.decoder.decode(it.bare))
      [key, graph.dataSerializer.readObjectNotNull(bare.asReadBuffer(), key.dataType())]
    }
    def vertex = newVertex(sample.vertex)
    if (sample.target) {
      def edge = newEdge(sample.relation, only ?: labelLink, vertex, newVertex(sample.target))
      JgloadMixed.field(edge, 'properties').set(edge, values.collectEntries())
      return edge
    }
    long relation = 1
    if (only != null) vertex.addRelation(newEdge(relation++, labelLink, vertex, only))
    for (value in values) {
      vertex.addRelation(new org.janusgraph.graphdb.relations.StandardVertexProperty(relation++, value[0], vertex, value[1], isNew))
    }
    vertex
  }

  def provider = JgloadMixed.providerOf(graph, index.backingIndexName)
  def keys = graph.indexSerializer.getIndexInfoRetriever(tx).get(index.backingIndexName).get(index.storeName)
  def client = JgloadMixed.field(provider, 'client').get(provider)
  def writer = JgloadMixed.field(client, 'mapWriter').get(null)
  def documents = json.readValue(plan, List).collect { sample ->
    def element = build(sample), entries = [:]
    graph.indexSerializer.reindexElement(element, index, entries)
    def document = entries[index.storeName].entrySet().first()
    [name: document.key, label: sample.target ? element.type.longId() : 0,
     source: writer.writeValueAsBytes(provider.getNewDocument(document.value, keys))]
  }
  json.writeValueAsString([documents: documents])
} catch (RuntimeException e) {
  json.writeValueAsString([failure: e.toString()])
} finally {
  tx.rollback()
}
