// Returns whether each of the named graphs is open.
import org.janusgraph.graphdb.management.JanusGraphManager

names.every { name -> JanusGraphManager.instance.getGraph(name)?.isOpen() }
