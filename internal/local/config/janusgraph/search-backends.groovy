// Returns JSON of each index backend of the open graph: its settings in force, and the names of its mixed indexes.
import org.janusgraph.core.JanusGraphVertexProperty
import org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration

def settings = graph.configuration.configuration, namespace = GraphDatabaseConfiguration.INDEX_NS, management = graph.openManagement()
try {
  def mixed = [Vertex, Edge, JanusGraphVertexProperty].collectMany { management.getGraphIndexes(it).findAll { it.isMixedIndex() } }
  def backends = settings.getContainedNamespaces(namespace).collect { name ->
    def values = settings.getSubset(namespace).findAll { it.key.startsWith(name + '.') }.collectEntries { key, value ->
      [key - (name + '.'), value instanceof Object[] || value instanceof List ? value.join(',') : value.toString()]
    }
    values['index-name'] = settings.get(GraphDatabaseConfiguration.INDEX_NAME, name)
    [name: name, settings: values, mixed: mixed.findAll { it.backingIndex == name }.collect { it.name().toLowerCase() }]
  }
  new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString(backends)
} finally {
  management.rollback()
}
