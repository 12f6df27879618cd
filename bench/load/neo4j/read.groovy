// Opens the database in NEO4J_HOME, counts its records, and reads the nodes whose ids are the arguments. peers.go compares.
import java.nio.file.Path
import org.neo4j.dbms.api.DatabaseManagementServiceBuilder
import org.neo4j.graphdb.Direction

def service = new DatabaseManagementServiceBuilder(Path.of(System.getenv('NEO4J_HOME')))
  .loadPropertiesFromFile(Path.of(System.getenv('NEO4J_CONF'), 'neo4j.conf')).build()
try {
  service.database('neo4j').beginTx().withCloseable { tx ->
    def sample = args.collect { key ->
      def node = tx.getNodeById(key as long), out = node.getRelationships(Direction.OUTGOING).toList()
      def arriving = out*.endNode.toSet().collectMany { it.getRelationships(Direction.INCOMING).toList() }.findAll { it.startNode == node }
      def describe = { it.endNode.id + ':' + it.type.name() }
      [label: node.labels*.name().join(':'),
       values: node.allProperties.collect { name, value -> name + '=' + value } + ('bulkLoader.vertex.id=' + node.id),
       out: out.collect(describe), in: arriving.collect(describe)]
    }
    println groovy.json.JsonOutput.toJson(
      vertices: tx.allNodes.stream().count(), edges: tx.allRelationships.stream().count(), sample: sample)
  }
} finally {
  service.shutdown()
}
