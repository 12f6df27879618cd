// Returns some columns of a row with Cassandra's warnings, as JSON. It follows groovy.Store.
// Bindings: table, rowKey, start and most. If table is null, it returns the answer to limitQuery instead.
def session = jgloadStore.session, json = new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper()
if (table == null) {
  try {
    return json.writeValueAsString(session.execute(limitQuery as String).one()?.getString(0))
  } catch (com.datastax.oss.driver.api.core.servererrors.QueryValidationException ignored) {
    return 'null' // the user may not read the settings
  }
}
def bytes = { java.nio.ByteBuffer.wrap(Base64.decoder.decode(it as String)) }
def query = "SELECT column1 FROM ${jgloadStore.keyspaceName}.${table} WHERE key = ? AND column1 >= ? LIMIT ${most}".toString()
def statement = session.prepare(query).bind(bytes(rowKey), bytes(start)).setPageSize(most)
def page = session.execute(statement.setConsistencyLevel(com.datastax.oss.driver.api.core.ConsistencyLevel.QUORUM))
def warnings = page.executionInfo.warnings
def columns = page.all().collect { com.datastax.oss.driver.api.core.data.ByteUtils.getArray(it.getByteBuffer(0)) }
json.writeValueAsString([columns: columns, warnings: warnings])
