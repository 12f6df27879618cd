// Returns JSON of how JanusGraph reaches the Elasticsearch or OpenSearch of an indexing backend, and of what that answers when
// JanusGraph's own client asks for its identity. It reads no password. mixed.groovy goes after it.
// Bindings: backend; indexName, which is empty to ask for the cluster; query, which ends the request's path.
def valueOf = { owner, name -> JgloadMixed.field(owner, name).get(owner) }
def provider = JgloadMixed.providerOf(graph, backend)
def client = valueOf(provider, 'client'), rest = JgloadMixed.restOf(graph, backend)

def root = org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.ROOT_NS
def loginType = org.janusgraph.diskstorage.configuration.ConfigElement.parse(root, 'index.x.elasticsearch.http.auth.type').element
def config = graph.configuration.configuration.restrictTo(backend)
def portOption = org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.INDEX_PORT
def answer = [
  hosts: config.get(org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.INDEX_HOSTS) as List,
  port: config.has(portOption) ? config.get(portOption) : 0, tls: rest.nodes[0].host.schemeName == 'https',
  hasCustomLogin: config.get(loginType).equalsIgnoreCase('CUSTOM'), hasMappingTypes: valueOf(client, 'useMappingTypes'), index: '']
if (indexName) {
  answer.index = JgloadMixed.serverNameOf(graph, backend, indexName)
  answer.hasPipeline = valueOf(provider, 'ingestPipelines').containsKey(indexName)
}

try {
  answer.reply = JgloadMixed.ask(graph, backend, 'GET', answer.index, query)
} catch (Exception e) {
  answer.isBusy = e.class.simpleName == 'ResponseException' && e.response.statusLine.statusCode == 429
  if (!e.message?.contains('index_not_found_exception')) answer.failure = com.google.common.base.Throwables.getRootCause(e).toString()
}
new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString(answer)
