// Reads search backends as JSON on standard input. In the server of each, it deletes the indexes that are named, and prints
// those that are left under the backend's prefix. JanusGraph's own client does that, so it has the graph's login and TLS.
import org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper
import org.elasticsearch.client.Request
import org.elasticsearch.client.ResponseException
import org.janusgraph.diskstorage.configuration.BasicConfiguration
import org.janusgraph.diskstorage.configuration.backend.CommonsConfiguration
import org.janusgraph.diskstorage.es.ElasticSearchSetup
import org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration

def json = new ObjectMapper()
def visit = { backend ->
  def values = new CommonsConfiguration()
  backend.settings.each { key, text -> values.set('index.search.' + key, text) }
  def settings = new BasicConfiguration(GraphDatabaseConfiguration.ROOT_NS, values, BasicConfiguration.Restriction.NONE)
  def client = ElasticSearchSetup.REST_CLIENT.connect(settings.restrictTo('search')).client
  try {
    def send = { method, name, rest -> client.@delegate.performRequest(new Request(method, '/' + URLEncoder.encode(name, 'UTF-8') + rest)) }
    def prefix = backend.settings['index-name']
    for (index in backend.delete) send('DELETE', index, '?ignore_unavailable=true')
    def indexes = json.readValue(send('GET', prefix + '_*', '/_alias?expand_wildcards=open,closed').entity.content, Map)
    [indexes: indexes.collectEntries { name, index -> [name, index.aliases.containsKey(prefix)] }]
  } finally {
    client.close()
  }
}
def answers = json.readValue(System.in, List).collect { backend ->
  try {
    visit(backend)
  } catch (ResponseException refusal) {
    [status: refusal.response.statusLine.statusCode, failure: refusal.response.statusLine.toString()]
  } catch (Exception failure) {
    [failure: failure.message ?: failure.toString()]
  }
}
println json.writeValueAsString(answers)
System.exit(0) // A client that fails to connect leaves its threads running.
