// Returns JSON of what their backends would make of some keys in a mixed index, and changes nothing.
// It follows unpack.groovy, and groovy.Mixed follows it.
def verdicts = items.collect { field ->
  def provider = JgloadMixed.providerOf(graph, field.backend)
  // Older releases lack some mappings.
  def mapping = org.janusgraph.core.schema.Mapping.values().find { it.name() == (field.mapping ?: 'DEFAULT') }
  if (mapping == null) return [isSupported: false]
  def key = new org.janusgraph.diskstorage.indexing.StandardKeyInformation(
    types[field.type] ?: Object, org.janusgraph.core.Cardinality.valueOf(field.cardinality), mapping.asParameter())
  if (!provider.supports(key)) return [isSupported: false]
  def isNamedAfterKey = graph.configuration.configuration
    .get(org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.INDEX_NAME_MAPPING, field.backend)
  def verdict = [isSupported: true, hasAllField: JgloadMixed.field(provider, 'useAllField')?.get(provider) ?: false]
  try {
    verdict + [name: isNamedAfterKey ? provider.mapKey2Field(field.key, key) : '']
  } catch (IllegalArgumentException e) {
    verdict + [badName: e.message]
  }
}
new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString(verdicts)
