// Merges a batch of CSV rows in one transaction. All its vertices are looked up at once, and then all their rows read.
import org.janusgraph.core.JanusGraphEdge
import org.janusgraph.core.JanusGraphTransaction
import org.janusgraph.core.JanusGraphVertex

@groovy.transform.CompileStatic
static void merge(JanusGraphTransaction tx, String keyName, String[] columns, List<String[]> rows, boolean areEdges) {
  Set<Integer> keys = new HashSet<>()
  for (String[] row : rows) {
    keys.add(Integer.valueOf(row[0]))
    if (areEdges) keys.add(Integer.valueOf(row[1]))
  }
  List<JanusGraphVertex> found = (List) tx.traversal().V().has(keyName, P.within((Collection) keys)).toList()
  if (found) (areEdges ? tx.multiQuery(found).keys(keyName) : tx.multiQuery(found)).properties()
  Map<String, JanusGraphVertex> byKey = new HashMap<>()
  for (JanusGraphVertex vertex : found) byKey.put(vertex.value(keyName).toString(), vertex)

  if (areEdges) {
    Map stored = tx.multiQuery(rows.collect { String[] row -> byKey.get(row[0]) }.toSet()).direction(Direction.OUT).edges()
    for (String[] row : rows) {
      JanusGraphVertex source = byKey.get(row[0]), target = byKey.get(row[1])
      JanusGraphEdge edge = (JanusGraphEdge) ((Iterable<JanusGraphEdge>) stored.get(source)).find { JanusGraphEdge e -> e.label() == row[2] && e.inVertex() == target }
      (edge ?: source.addEdge(row[2], target)).property('weight', Integer.valueOf(row[3]))
    }
    return
  }
  for (String[] row : rows) {
    JanusGraphVertex vertex = byKey.get(row[0])
    if (vertex == null) (vertex = tx.addVertex(row[1])).property(keyName, Integer.valueOf(row[0]))
    for (int i = 2; i < row.length; i++) {
      if (row[i]) vertex.property(columns[i - 2], row[i])
    }
  }
}
merge(graph.currentThreadTx, keyName, columns.replaceAll(':\\w+', '').split(','), rows.split('\n').collect { it.split(',') }, areEdges)
graph.tx().commit()
[]
