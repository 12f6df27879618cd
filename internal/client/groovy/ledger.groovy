// Reads or writes cells of the ledger, and returns some as a JSON object. Bindings: action, row, given. It follows groovy.Store.
def manager = jgloadStore, cells = [:]
if (manager.class.simpleName == 'CQLStoreManager') {
  def core = { manager.class.classLoader.loadClass('com.datastax.oss.driver.api.core.' + it) }
  def keyspace = core('CqlIdentifier').fromCql(manager.keyspaceName), table = keyspace.asCql(false) + '.jgload_ledger'
  def blob = { it ? java.nio.ByteBuffer.wrap(it.getBytes('UTF-8')) : null }
  def text = { it == null ? '' : java.nio.charset.StandardCharsets.UTF_8.decode(it).toString() }
  def cql = { level, statement, values ->
    manager.session.execute(core('cql.SimpleStatement').newInstance(statement as String, values as Object[])
      .setConsistencyLevel(core('DefaultConsistencyLevel').valueOf(level)).setTimeout(java.time.Duration.ofMinutes(1)))
  }
  def idOf = { cql('ONE', 'SELECT id FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?', [keyspace.asInternal(), it]).one()?.getUuid(0) }
  def update = "UPDATE $table SET value = ? WHERE key = ? AND column1 = ?"
  if (action == 'missing' && !idOf('jgload_ledger')) {
    cells.edgestore = idOf('edgestore').toString()
  } else if (action == 'create') {
    cql('QUORUM', "CREATE TABLE IF NOT EXISTS $table (key blob, column1 blob, value blob, PRIMARY KEY (key, column1)) WITH ID = '${UUID.fromString(given[0])}'", [])
  } else if (action == 'read' && (given || idOf('jgload_ledger'))) {
    cql((row == 'jobs' || row.startsWith('sync/')) && !given ? 'SERIAL' : 'QUORUM', "SELECT column1, value FROM $table WHERE key = ?${given ? ' AND column1 = ?' : ''}", ([row] + given).collect(blob))
      .each { cells[text(it.getByteBuffer(0))] = text(it.getByteBuffer(1)) }
  } else if (action == 'put') {
    cql('QUORUM', update, [given[1], row, given[0]].collect(blob))
  } else if (action == 'readAll') {
    given.collate(20).each { keys ->
      cql('QUORUM', "SELECT key, column1, value FROM $table WHERE key IN (${keys.collect { '?' }.join(', ')})", keys.collect(blob))
        .each { cells[text(it.getByteBuffer(0)) + ' ' + text(it.getByteBuffer(1))] = text(it.getByteBuffer(2)) }
    }
  } else if (action == 'putAll') {
    given.collate(30).each { fields ->
      cql('QUORUM', "BEGIN UNLOGGED BATCH ${(update + '; ') * fields.size().intdiv(3)} APPLY BATCH", fields.collect(blob))
    }
  } else if (action == 'swap') {
    def result = cql('QUORUM', "BEGIN BATCH $update IF value = ?; $update; APPLY BATCH", [given[1], row, 'head', given[0], given[3], row, given[2]].collect(blob))
    cells.head = result.wasApplied() ? given[1] : result.columnDefinitions.contains('value') ? text(result.one().getByteBuffer('value')) : ''
  }
} else {
  def variables = graph.variables(), prefix = 'jgload/' + row + '/'
  def get = { variables.get(prefix + it).orElse('') }
  synchronized (graph) {
    if (action == 'read') {
      def columns = given ?: variables.keys().findAll { it.startsWith(prefix) }.collect { it.substring(prefix.length()) }
      cells = columns.collectEntries { [it, get(it)] }.findAll { it.value }
    } else if (action == 'put') {
      variables.set(prefix + given[0], given[1])
    } else if (action == 'readAll') {
      def wanted = given.collect { 'jgload/' + it } as Set
      for (name in variables.keys()) {
        int end = name.lastIndexOf('/')
        if (end > 0 && wanted.contains(name.substring(0, end))) {
          cells[name.substring('jgload/'.length(), end) + ' ' + name.substring(end + 1)] = variables.get(name).get()
        }
      }
    } else if (action == 'putAll') {
      given.collate(3).each { variables.set('jgload/' + it[1] + '/' + it[2], it[0]) }
    } else if (action == 'swap') {
      if (get('head') == given[0]) {
        variables.set(prefix + given[2], given[3])
        variables.set(prefix + 'head', given[1])
      }
      cells.head = get('head')
    }
  }
}
new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString(cells)
