// Returns the keys of the rows that hold the schema, by table, as JSON.
import org.janusgraph.graphdb.types.system.BaseKey

def tx = graph.buildTransaction().readOnly().start()
try {
  tx.txHandle.disableCache()
  def indexRow = { key, value ->
    graph.indexSerializer.getQuery(key.keyIndexes.first(), Collections.singletonList([value] as Object[])).queries.first().key
  }
  def edgestore = [], graphindex = []
  for (category in org.janusgraph.graphdb.internal.JanusGraphSchemaCategory.values()) {
    graphindex << indexRow(BaseKey.SchemaCategory, category)
    for (element in org.janusgraph.graphdb.query.QueryUtil.getVertices(tx, BaseKey.SchemaCategory, category)) {
      edgestore << graph.IDManager.getKey(element.longId())
      if (category.hasName()) graphindex << indexRow(BaseKey.SchemaName, category.getSchemaName(element.name()))
    }
  }
  def bytes = { rows -> rows.collect { it.getBytes(0, it.length()) } }
  new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper()
    .writeValueAsString([edgestore: bytes(edgestore), graphindex: bytes(graphindex)])
} finally {
  tx.rollback()
}
