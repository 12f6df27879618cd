package jgload;

import java.lang.reflect.Field;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.Set;
import java.util.function.Function;
import org.apache.tinkerpop.gremlin.server.Settings;
import org.apache.tinkerpop.gremlin.structure.Graph;
import org.apache.tinkerpop.gremlin.util.message.RequestMessage;
import org.janusgraph.core.ConfiguredGraphFactory;
import org.janusgraph.graphdb.database.StandardJanusGraph;
import org.janusgraph.graphdb.management.JanusGraphManager;
import org.janusgraph.graphdb.transaction.StandardJanusGraphTx;

/**
 * Rolls back every transaction that a failed request has opened.
 *
 * <p>Gremlin Server alone rolls back only the transaction of the thread, and not even that after a timeout, so that the
 * thread's next request commits it. A management that stays open keeps a new index waiting for ever.
 */
public final class GraphManager extends JanusGraphManager {
    static {
        InMemoryStrategy.register();
    }

    public GraphManager(Settings settings) {
        super(settings);
        for (String name : getGraphNames()) {
            putTraversalSource(ConfiguredGraphFactory.toTraversalSourceName(name), getGraph(name).traversal());
        }
    }

    /** Is what Ctrl-C calls in the console, whose own connection is busy with the statement. */
    public void stopSession(String session) {
        Request.stopSession(session);
    }

    @Override
    public Graph openGraph(String name, Function<String, Graph> opener) {
        return super.openGraph(name, opener.andThen(GraphManager::watch));
    }

    @Override
    public void putGraph(String name, Graph graph) {
        super.putGraph(name, watch(graph));
    }

    @Override
    public void beforeQueryStart(RequestMessage message) {
        Request.begin(message);
    }

    @Override
    public void onQuerySuccess(RequestMessage message) {
        Request.end(message, false);
        FulgoraScans.closeIfDone();
    }

    @Override
    public void onQueryError(RequestMessage message, Throwable error) {
        Request.end(message, true);
        FulgoraScans.closeIfDone();
    }

    @Override
    public void commitAll() {
        if (Request.current() != null) {
            Request.current().beginCommit();
        }
        super.commitAll();
    }

    /** Is the only sign of a result that cannot be serialized: the server then reports a success. */
    @Override
    public void rollbackAll() {
        super.rollbackAll();
        if (Request.current() != null) {
            Request.current().transactions.rollBack();
        }
    }

    /** JanusGraph has no hook for a new transaction, so this takes the place of the set in which it notes them. */
    @SuppressWarnings("unchecked")
    private static Graph watch(Graph graph) {
        if (!(graph instanceof StandardJanusGraph)) {
            return graph;
        }
        try {
            Field field = StandardJanusGraph.class.getDeclaredField("openTransactions");
            field.setAccessible(true);
            Set<StandardJanusGraphTx> open = (Set<StandardJanusGraphTx>) field.get(graph);
            if (!(open instanceof WatchedSet)) {
                field.set(graph, new WatchedSet(open));
            }
            return graph;
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("This JanusGraph keeps its open transactions elsewhere", failure);
        }
    }

    /** Gives each new transaction to the request of its thread as well. */
    private static final class WatchedSet extends AbstractSet<StandardJanusGraphTx> {
        private final Set<StandardJanusGraphTx> open;

        WatchedSet(Set<StandardJanusGraphTx> open) {
            this.open = open;
        }

        @Override
        public boolean add(StandardJanusGraphTx transaction) {
            if (Request.current() != null) {
                Request.current().transactions.add(transaction);
            }
            FulgoraScans.note(transaction);
            return open.add(transaction);
        }

        @Override
        public boolean remove(Object transaction) {
            return open.remove(transaction);
        }

        @Override
        public Iterator<StandardJanusGraphTx> iterator() {
            return open.iterator();
        }

        @Override
        public int size() {
            return open.size();
        }
    }
}
