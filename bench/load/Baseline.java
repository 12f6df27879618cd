import java.io.BufferedReader;
import java.io.Reader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.tinkerpop.gremlin.driver.Client;
import org.apache.tinkerpop.gremlin.driver.Cluster;
import org.apache.tinkerpop.gremlin.driver.Result;
import org.apache.tinkerpop.gremlin.util.ser.GraphBinaryMessageSerializerV1;
import org.janusgraph.core.JanusGraphFactory;
import org.janusgraph.core.JanusGraphVertex;
import org.janusgraph.graphdb.database.StandardJanusGraph;
import org.janusgraph.graphdb.transaction.StandardJanusGraphTx;

/**
 * The two ways people load JanusGraph today, tuned in their favour. Vertex ids stay in an array, so no edge costs a
 * look-up; the input is trusted; the server's scripts are compiled statically. It reads the credit shape with keys 1
 * to N into a graph that has the schema, and prints the time of the load alone as JSON.
 *
 * <pre>
 * Baseline POINTS EDGES N THREADS LINES_PER_TX embedded GRAPH_PROPERTIES
 * Baseline POINTS EDGES N THREADS LINES_PER_TX gremlin URL GRAPH_NAME
 * </pre>
 */
public final class Baseline {
  /** Names the values of a vertex row, which follow its label. */
  private static final List<String> KEYS = List.of("bulkLoader.vertex.id", "orderNo", "status", "appTime", "status2",
      "historyOverdueTime", "currentOverdueTime", "Identification", "vlabel", "phoneNum", "bankCardNum");

  /** Stores one batch in one transaction. */
  private interface Target extends AutoCloseable {
    /** Returns the ids of the new vertices. */
    List<Long> addVertices(List<List<Object>> rows);

    /** A row is source id, label and target id. */
    void addEdges(List<List<Object>> rows);

    @Override
    void close();
  }

  private static final class Embedded implements Target {
    private final StandardJanusGraph graph;

    Embedded(Path propertiesFile) throws Exception {
      Properties settings = new Properties();
      try (Reader in = Files.newBufferedReader(propertiesFile)) {
        settings.load(in);
      }
      JanusGraphFactory.Builder builder = JanusGraphFactory.build();
      settings.forEach((key, value) -> builder.set((String) key, value));
      graph = (StandardJanusGraph) builder.open();
    }

    @Override
    public List<Long> addVertices(List<List<Object>> rows) {
      StandardJanusGraphTx tx = (StandardJanusGraphTx) graph.getCurrentThreadTx();
      List<Long> ids = new ArrayList<>(rows.size());
      for (List<Object> row : rows) {
        JanusGraphVertex vertex = tx.addVertex((String) row.get(0));
        for (int i = 0; i < KEYS.size(); i++) {
          vertex.property(KEYS.get(i), row.get(i + 1));
        }
        ids.add((Long) vertex.id());
      }
      graph.tx().commit();
      return ids;
    }

    @Override
    public void addEdges(List<List<Object>> rows) {
      StandardJanusGraphTx tx = (StandardJanusGraphTx) graph.getCurrentThreadTx();
      for (List<Object> row : rows) {
        tx.getInternalVertex(row.get(0)).addEdge((String) row.get(1), tx.getInternalVertex(row.get(2)));
      }
      graph.tx().commit();
    }

    @Override
    public void close() {
      graph.close();
    }
  }

  private static final class Remote implements Target {
    private static final String ADD_VERTICES = """
        @groovy.transform.CompileStatic
        static List addVertices(org.janusgraph.core.JanusGraphTransaction tx, List<String> names, List<List> rows) {
          List ids = new ArrayList(rows.size())
          for (List row : rows) {
            org.janusgraph.core.JanusGraphVertex vertex = tx.addVertex((String) row.get(0))
            for (int i = 0; i < names.size(); i++) vertex.property(names.get(i), row.get(i + 1))
            ids.add(vertex.id())
          }
          ids
        }
        def ids = addVertices(graph.currentThreadTx, names, rows)
        graph.tx().commit()
        [ids]""";
    private static final String ADD_EDGES = """
        @groovy.transform.CompileStatic
        static void addEdges(org.janusgraph.graphdb.transaction.StandardJanusGraphTx tx, List<List> rows) {
          for (List row : rows) tx.getInternalVertex(row.get(0)).addEdge((String) row.get(1), tx.getInternalVertex(row.get(2)))
        }
        addEdges(graph.currentThreadTx, rows)
        graph.tx().commit()
        []""";

    private final Cluster cluster;
    private final Client client;

    Remote(URI url, String graphName) {
      cluster = Cluster.build(url.getHost()).port(url.getPort()).path(url.getPath())
          .serializer(new GraphBinaryMessageSerializerV1()).create();
      Client unaliased = cluster.connect();
      client = unaliased.init().alias(Map.of("graph", graphName));
    }

    @Override
    public List<Long> addVertices(List<List<Object>> rows) {
      Result ids = client.submit(ADD_VERTICES, Map.of("names", KEYS, "rows", rows)).all().join().get(0);
      return ((List<?>) ids.getObject()).stream().map(Long.class::cast).toList();
    }

    @Override
    public void addEdges(List<List<Object>> rows) {
      client.submit(ADD_EDGES, Map.of("rows", rows)).all().join();
    }

    @Override
    public void close() {
      cluster.close();
    }
  }

  /** The time for a file, and what it would be at the pace of its second half, when the JIT has done its work. */
  private record Timing(double seconds, double warmSeconds) {}

  private final long[] ids; // by source key
  private final int threads;
  private final int linesPerTx;
  private long linesStored;
  private long halfwayLines;
  private long halfwayTime;

  private Baseline(int vertices, int threads, int linesPerTx) {
    this.ids = new long[vertices + 1];
    this.threads = threads;
    this.linesPerTx = linesPerTx;
  }

  public static void main(String[] args) {
    Baseline baseline = new Baseline(Integer.parseInt(args[2]), Integer.parseInt(args[3]), Integer.parseInt(args[4]));
    int status = 0;
    try (Target target = args[5].equals("embedded") ? new Embedded(Path.of(args[6])) : new Remote(new URI(args[6]), args[7])) {
      Timing points = baseline.inBatches(Path.of(args[0]), lines -> baseline.loadPoints(target, lines));
      Timing edges = baseline.inBatches(Path.of(args[1]), lines -> baseline.loadEdges(target, lines));
      System.out.printf(Locale.ROOT, """
          {"seconds": %f, "warm_seconds": %f, "phases": [{"name": "vertices", "seconds": %f}, {"name": "edges", "seconds": %f}]}
          """, points.seconds + edges.seconds, points.warmSeconds + edges.warmSeconds, points.seconds, edges.seconds);
    } catch (Exception e) {
      e.printStackTrace();
      status = 1;
    }
    System.exit(status); // the drivers' threads would keep the JVM alive
  }

  private void loadPoints(Target target, List<String> lines) {
    List<List<Object>> rows = new ArrayList<>(lines.size());
    for (String line : lines) {
      String[] f = line.split(",");
      rows.add(List.of(f[1], Integer.valueOf(f[0]), f[2], f[3], f[4], f[5], Integer.valueOf(f[6]), Integer.valueOf(f[7]),
          f[8], Integer.valueOf(f[9]), Long.valueOf(f[10]), f[11]));
    }
    List<Long> made = target.addVertices(rows);
    for (int i = 0; i < rows.size(); i++) {
      ids[(Integer) rows.get(i).get(1)] = made.get(i);
    }
  }

  private void loadEdges(Target target, List<String> lines) {
    List<List<Object>> rows = new ArrayList<>();
    for (String line : lines) {
      int space = line.indexOf(' ');
      if (space < 0) {
        continue;
      }
      Long source = ids[Integer.parseInt(line, 0, line.indexOf(','), 10)];
      for (String item : line.substring(space + 1).split(",")) {
        int colon = item.indexOf(':');
        rows.add(List.of(source, item.substring(colon + 1), ids[Integer.parseInt(item, 0, colon, 10)]));
      }
    }
    target.addEdges(rows);
  }

  /** Hands a file's lines to all threads, a batch at a time. Both files have a line for each vertex. */
  private Timing inBatches(Path file, Consumer<List<String>> load) throws Exception {
    long start = System.nanoTime();
    linesStored = 0;
    halfwayLines = 0;
    halfwayTime = start;
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try (BufferedReader in = Files.newBufferedReader(file)) {
      Callable<Void> worker = () -> {
        for (List<String> batch = nextBatch(in); !batch.isEmpty(); batch = nextBatch(in)) {
          load.accept(batch);
          stored(batch.size());
        }
        return null;
      };
      for (Future<Void> done : pool.invokeAll(Collections.nCopies(threads, worker))) {
        done.get();
      }
    } finally {
      pool.shutdown();
    }
    long end = System.nanoTime();
    return new Timing((end - start) / 1e9, (end - halfwayTime) / 1e9 * linesStored / (linesStored - halfwayLines));
  }

  private synchronized void stored(int lines) {
    linesStored += lines;
    if (linesStored < ids.length / 2) {
      halfwayLines = linesStored;
      halfwayTime = System.nanoTime();
    }
  }

  private synchronized List<String> nextBatch(BufferedReader in) throws Exception {
    List<String> batch = new ArrayList<>(linesPerTx);
    for (String line; batch.size() < linesPerTx && (line = in.readLine()) != null; ) {
      batch.add(line);
    }
    return batch;
  }
}
