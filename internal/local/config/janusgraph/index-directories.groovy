// Returns the absolute path of each index directory that the open graph uses.
import org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration

def settings = graph.configuration.configuration, option = GraphDatabaseConfiguration.INDEX_DIRECTORY
settings.getContainedNamespaces(GraphDatabaseConfiguration.INDEX_NS)
  .findAll { name -> settings.has(option, name) }
  .collect { name -> new File(settings.get(option, name)).absolutePath }
