// Returns JSON of how JanusGraph reaches the Elasticsearch or OpenSearch of an indexing backend, and of what that answers when
// JanusGraph's own client asks for its identity. It reads no password. mixed.groovy goes after it.
// Bindings: backend; indexName, which is empty to ask for the cluster; query, which ends the request's path.
def valueOf = { owner, name -> JgloadMixed.field(owner, name).get(owner) }
def provider = JgloadMixed.providerOf(graph, backend)
def client = valueOf(provider, 'client'), rest = valueOf(client, 'delegate')

def root = org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.ROOT_NS
def loginType = org.janusgraph.diskstorage.configuration.ConfigElement.parse(root, 'index.x.elasticsearch.http.auth.type').element
def config = graph.configuration.configuration.restrictTo(backend)
def portOption = org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.INDEX_PORT
def answer = [
  hosts: config.get(org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.INDEX_HOSTS) as List,
  port: config.has(portOption) ? config.get(portOption) : 0, tls: rest.nodes[0].host.schemeName == 'https',
  hasCustomLogin: config.get(loginType).equalsIgnoreCase('CUSTOM'), hasMappingTypes: valueOf(client, 'useMappingTypes'), index: '']
if (indexName) {
  def naming = provider.class.getDeclaredMethod('getIndexStoreName', String)
  naming.setAccessible(true)
  answer.index = naming.invoke(provider, indexName)
  answer.hasPipeline = valueOf(provider, 'ingestPipelines').containsKey(indexName)
}

def path = '/' + URLEncoder.encode(answer.index, 'UTF-8') + query
def request = rest.class.classLoader.loadClass('org.elasticsearch.client.Request').getConstructor(String, String).newInstance('GET', path)
try {
  answer.reply = rest.performRequest(request).entity.content.getText('UTF-8')
} catch (Exception e) {
  answer.isBusy = e.class.simpleName == 'ResponseException' && e.response.statusLine.statusCode == 429
  if (!e.message?.contains('index_not_found_exception')) answer.failure = com.google.common.base.Throwables.getRootCause(e).toString()
}
new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString(answer)
