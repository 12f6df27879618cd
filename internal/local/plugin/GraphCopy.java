package jgload;

import com.google.common.collect.Iterators;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.configuration2.BaseConfiguration;
import org.apache.tinkerpop.gremlin.process.computer.GraphFilter;
import org.apache.tinkerpop.gremlin.process.traversal.util.TraversalInterruptedException;
import org.apache.tinkerpop.gremlin.structure.Direction;
import org.apache.tinkerpop.gremlin.structure.Edge;
import org.apache.tinkerpop.gremlin.structure.Element;
import org.apache.tinkerpop.gremlin.structure.Graph;
import org.apache.tinkerpop.gremlin.structure.Property;
import org.apache.tinkerpop.gremlin.structure.T;
import org.apache.tinkerpop.gremlin.structure.Vertex;
import org.apache.tinkerpop.gremlin.structure.VertexProperty;
import org.apache.tinkerpop.gremlin.tinkergraph.structure.AbstractTinkerGraph;
import org.apache.tinkerpop.gremlin.tinkergraph.structure.TinkerGraph;
import org.janusgraph.core.JanusGraphEdge;
import org.janusgraph.core.JanusGraphVertex;
import org.janusgraph.core.Transaction;
import org.janusgraph.graphdb.query.vertex.BasicVertexCentricQueryUtil;
import org.janusgraph.graphdb.query.vertex.MultiVertexCentricQueryBuilder;
import org.janusgraph.graphdb.relations.RelationIdentifier;

/** A JanusGraph as its transaction sees it, copied into a TinkerGraph with the same ids. */
final class GraphCopy {
    private static final int VERTICES_PER_READ = 500;

    // What an element takes of the heap in bytes, with what an algorithm adds to it.
    private static final int VERTEX_SIZE = 2000;
    private static final int EDGE_SIZE = 300;
    private static final int PROPERTY_SIZE = 250;

    private final TinkerGraph graph;
    private long room = Runtime.getRuntime().maxMemory() / 2;

    private GraphCopy(Graph source) {
        BaseConfiguration settings = new BaseConfiguration();
        if (!source.features().vertex().supportsStringIds()) {
            settings.setProperty(TinkerGraph.GREMLIN_TINKERGRAPH_VERTEX_ID_MANAGER, TinkerGraph.DefaultIdManager.LONG.name());
        }
        settings.setProperty(TinkerGraph.GREMLIN_TINKERGRAPH_EDGE_ID_MANAGER, EdgeIds.class.getName());
        graph = TinkerGraph.open(settings);
    }

    /** Returns a copy of what passes the filter. */
    static TinkerGraph of(Graph source, GraphFilter filter) {
        GraphCopy copy = new GraphCopy(source);
        inBatches(source, batch -> copy.copyVertices(source, batch));
        inBatches(source, batch -> copy.copyEdges(source, batch));
        copy.prune(filter);
        return copy.graph;
    }

    private void prune(GraphFilter filter) {
        if (filter.hasVertexFilter()) {
            graph.traversal().V().filter(vertex -> !filter.legalVertex(vertex.get())).drop().iterate();
        }
        if (filter.hasEdgeFilter()) {
            Set<Edge> legal = new HashSet<>();
            graph.vertices().forEachRemaining(vertex -> filter.legalEdges(vertex).forEachRemaining(legal::add));
            graph.traversal().E().filter(edge -> !legal.contains(edge.get())).drop().iterate();
        }
    }

    private static void inBatches(Graph source, Consumer<List<JanusGraphVertex>> action) {
        Iterator<JanusGraphVertex> vertices = Iterators.transform(source.vertices(), JanusGraphVertex.class::cast);
        Iterators.partition(vertices, VERTICES_PER_READ).forEachRemaining(action);
    }

    private static MultiVertexCentricQueryBuilder query(Graph source, List<JanusGraphVertex> batch) {
        return (MultiVertexCentricQueryBuilder) ((Transaction) source).multiQuery(batch);
    }

    private void copyVertices(Graph source, List<JanusGraphVertex> batch) {
        // These two fill the transaction's cache, which saves two round trips for each vertex.
        BasicVertexCentricQueryUtil.withLabelVertices(query(source, batch)).vertices();
        query(source, batch).properties();
        for (Vertex vertex : batch) {
            take(VERTEX_SIZE);
            Vertex copy = graph.addVertex(T.id, vertex.id(), T.label, vertex.label());
            vertex.properties().forEachRemaining(property -> {
                take(sizeOf(property));
                Element added = copy.property(VertexProperty.Cardinality.list, property.key(), property.value(), T.id, property.id());
                copyProperties(property, added);
            });
        }
    }

    private void copyEdges(Graph source, List<JanusGraphVertex> batch) {
        for (Iterable<JanusGraphEdge> edges : query(source, batch).direction(Direction.OUT).edges().values()) {
            edges.forEach(this::copyEdge);
        }
    }

    private void copyEdge(JanusGraphEdge edge) {
        Iterator<Vertex> from = graph.vertices(edge.outVertex().id());
        Iterator<Vertex> to = graph.vertices(edge.inVertex().id());
        if (!from.hasNext() || !to.hasNext()) {
            return; // Its vertex was removed, or added since the vertices were read.
        }
        take(EDGE_SIZE);
        copyProperties(edge, from.next().addEdge(edge.label(), to.next(), T.id, edge.id()));
    }

    private void copyProperties(Element from, Element to) {
        from.properties().forEachRemaining(property -> {
            take(sizeOf(property));
            to.property(property.key(), property.value());
        });
    }

    private static long sizeOf(Property<?> property) {
        return PROPERTY_SIZE + (property.value() instanceof String ? 2L * ((String) property.value()).length() : 0);
    }

    private void take(long bytes) {
        if (Thread.interrupted()) {
            throw new TraversalInterruptedException();
        }
        room -= bytes;
        if (room < 0) {
            throw new IllegalStateException("the graph is too large to compute on, as its copy must fit into half of the server's heap of "
                    + (Runtime.getRuntime().maxMemory() >> 20) + " MiB: give it more with `jgload local up --janusgraph-heap SIZE`");
        }
    }

    /** Lets the text of an edge's id stand for it, as JanusGraph does. */
    public static final class EdgeIds implements TinkerGraph.IdManager<Object> {
        @Override
        public Object getNextId(AbstractTinkerGraph graph) {
            throw new UnsupportedOperationException("A copy gets no new edges");
        }

        @Override
        public Object convert(Object id) {
            return id instanceof String ? RelationIdentifier.parse((String) id) : id;
        }

        @Override
        public boolean allow(Object id) {
            return true;
        }
    }
}
