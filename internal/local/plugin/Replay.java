package jgload;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.tinkerpop.gremlin.jsr223.JavaTranslator;
import org.apache.tinkerpop.gremlin.process.computer.Computer;
import org.apache.tinkerpop.gremlin.process.computer.GraphComputer;
import org.apache.tinkerpop.gremlin.process.computer.GraphFilter;
import org.apache.tinkerpop.gremlin.process.computer.traversal.TraversalVertexProgram;
import org.apache.tinkerpop.gremlin.process.computer.traversal.strategy.decoration.VertexProgramStrategy;
import org.apache.tinkerpop.gremlin.process.traversal.Bytecode;
import org.apache.tinkerpop.gremlin.process.traversal.Bytecode.Instruction;
import org.apache.tinkerpop.gremlin.process.traversal.Path;
import org.apache.tinkerpop.gremlin.process.traversal.Traversal;
import org.apache.tinkerpop.gremlin.process.traversal.TraversalStrategies;
import org.apache.tinkerpop.gremlin.process.traversal.step.util.MutablePath;
import org.apache.tinkerpop.gremlin.process.traversal.strategy.decoration.PartitionStrategy;
import org.apache.tinkerpop.gremlin.process.traversal.strategy.decoration.SubgraphStrategy;
import org.apache.tinkerpop.gremlin.process.traversal.strategy.verification.ReadOnlyStrategy;
import org.apache.tinkerpop.gremlin.structure.Edge;
import org.apache.tinkerpop.gremlin.structure.Graph;
import org.apache.tinkerpop.gremlin.structure.Vertex;
import org.apache.tinkerpop.gremlin.tinkergraph.structure.TinkerGraph;
import org.apache.tinkerpop.gremlin.tinkergraph.structure.TinkerHelper;

/**
 * Runs a traversal's steps on a copy of its graph. Only the algorithms go to the graph computer, and the rest is an ordinary
 * traversal: on a computer, order() would not outlast the next step, and by() could not look beyond one vertex.
 */
final class Replay {
    /** These give each vertex a property, and pass on what they get. */
    private static final Set<String> LABELLING = Set.of("pageRank", "connectedComponent", "peerPressure");
    /** This has results of its own. */
    private static final String SHORTEST_PATH = "shortestPath";
    private static final Set<String> MODULATING = Set.of("with", "by", "times", "as");

    /** Writes into the one copy, where it would otherwise make another for each step. */
    private static final Computer IN_PLACE =
            Computer.compute().result(GraphComputer.ResultGraph.ORIGINAL).persist(GraphComputer.Persist.EDGES);

    private final TinkerGraph copy;
    private final Deque<Instruction> ahead;
    private Bytecode plain; // the steps so far, less the algorithms

    Replay(Bytecode original, TinkerGraph copy) {
        this.copy = copy;
        this.ahead = new ArrayDeque<>(original.getStepInstructions());
        this.plain = withNoSteps(original);
    }

    /** Runs the algorithms, and returns the traversal that gives the results. */
    Traversal.Admin<?, ?> run() {
        dropWhatIsHidden();
        while (!ahead.isEmpty()) {
            Instruction step = ahead.poll();
            if (LABELLING.contains(step.getOperator()) || step.getOperator().equals(SHORTEST_PATH)) {
                compute(step);
            } else {
                add(plain, step);
            }
        }
        plain.addSource("withoutStrategies", VertexProgramStrategy.class);
        plain.addSource("withStrategies", ReadOnlyStrategy.instance());
        // With a view that has no keys, the copy refuses a vertex property from a closure too.
        TinkerHelper.createGraphComputerView(copy, new GraphFilter(), Set.of());
        return translate(plain);
    }

    /** An algorithm would follow the edges that these strategies hide. */
    private void dropWhatIsHidden() {
        TraversalStrategies strategies = start("V").getStrategies();
        if (strategies.getStrategy(SubgraphStrategy.class).isEmpty() && strategies.getStrategy(PartitionStrategy.class).isEmpty()) {
            return;
        }
        Set<Object> visible = new HashSet<>();
        start("V").forEachRemaining(visible::add);
        start("E").forEachRemaining(visible::add);
        start("V", "properties").forEachRemaining(visible::add);
        copy.traversal().E().filter(edge -> !visible.contains(edge.get())).drop().iterate();
        copy.traversal().V().filter(vertex -> !visible.contains(vertex.get())).drop().iterate();
        copy.traversal().V().properties().filter(property -> !visible.contains(property.get())).drop().iterate();
        plain.addSource("withoutStrategies", SubgraphStrategy.class, PartitionStrategy.class);
    }

    /** Returns an ordinary traversal of these steps, with the user's strategies. */
    private Traversal.Admin<?, ?> start(String... operators) {
        Bytecode steps = withNoSteps(plain);
        steps.addSource("withoutStrategies", VertexProgramStrategy.class);
        for (String operator : operators) {
            steps.addStep(operator);
        }
        return translate(steps);
    }

    private void compute(Instruction algorithm) {
        Bytecode job = plain.clone();
        job.addSource("withStrategies", new VertexProgramStrategy(IN_PLACE));
        add(job, algorithm);
        List<Instruction> labels = new ArrayList<>();
        while (!ahead.isEmpty() && MODULATING.contains(ahead.peek().getOperator())) {
            Instruction modulator = ahead.poll();
            if (modulator.getOperator().equals("as")) {
                labels.add(modulator);
            } else {
                add(job, modulator);
            }
        }

        List<Object> results = new ArrayList<>();
        translate(job).forEachRemaining(result -> results.add(findIn(copy, result)));
        copy.traversal().V().properties(TraversalVertexProgram.HALTED_TRAVERSERS).drop().iterate();
        if (algorithm.getOperator().equals(SHORTEST_PATH)) {
            plain = withNoSteps(plain);
            plain.addStep("inject", results);
            plain.addStep("unfold");
        }
        labels.forEach(label -> add(plain, label));
    }

    static Bytecode withNoSteps(Bytecode original) {
        Bytecode empty = new Bytecode();
        original.getSourceInstructions().forEach(source -> empty.addSource(source.getOperator(), source.getArguments()));
        return empty;
    }

    private Traversal.Admin<?, ?> translate(Bytecode steps) {
        return JavaTranslator.of(copy.traversal()).translate(steps);
    }

    private static void add(Bytecode steps, Instruction step) {
        steps.addStep(step.getOperator(), step.getArguments());
    }

    /** Returns the graph's own element for one of the same id, also in a path. */
    static Object findIn(Graph graph, Object object) {
        if (object instanceof Vertex) {
            return graph.vertices(((Vertex) object).id()).next();
        }
        if (object instanceof Edge) {
            return graph.edges(((Edge) object).id()).next();
        }
        if (!(object instanceof Path)) {
            return object;
        }
        Path path = MutablePath.make();
        ((Path) object).forEach((part, labels) -> path.extend(findIn(graph, part), labels));
        return path;
    }
}
