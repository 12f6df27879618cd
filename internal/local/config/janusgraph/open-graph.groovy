// Opens a graph and binds it, unless the server has one of that name. Returns the keyspace of the graph that has the name.
import org.janusgraph.diskstorage.cql.CQLConfigOptions

JanusGraphFactory.open(file, name).configuration.configuration.get(CQLConfigOptions.KEYSPACE)
