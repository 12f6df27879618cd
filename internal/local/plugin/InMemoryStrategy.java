package jgload;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.tinkerpop.gremlin.process.computer.Computer;
import org.apache.tinkerpop.gremlin.process.computer.GraphComputer;
import org.apache.tinkerpop.gremlin.process.computer.traversal.step.map.ProgramVertexProgramStep;
import org.apache.tinkerpop.gremlin.process.computer.traversal.step.map.VertexProgramStep;
import org.apache.tinkerpop.gremlin.process.computer.traversal.strategy.decoration.VertexProgramStrategy;
import org.apache.tinkerpop.gremlin.process.traversal.Traversal;
import org.apache.tinkerpop.gremlin.process.traversal.TraversalStrategies;
import org.apache.tinkerpop.gremlin.process.traversal.TraversalStrategy.DecorationStrategy;
import org.apache.tinkerpop.gremlin.process.traversal.strategy.AbstractTraversalStrategy;
import org.apache.tinkerpop.gremlin.process.traversal.util.TraversalHelper;
import org.janusgraph.graphdb.database.StandardJanusGraph;
import org.janusgraph.graphdb.transaction.StandardJanusGraphTx;

/**
 * Has TinkerPop's own graph computer run pageRank() and its kin, on a copy of the graph in memory.
 *
 * <p>JanusGraph's computer, Fulgora, hands one step's results to the next by committing them to the graph. That fails under
 * schema.default=none, and otherwise changes the schema and every vertex. It also leaves transactions open, reads the whole
 * graph again in each round, and cannot be interrupted.
 */
final class InMemoryStrategy extends AbstractTraversalStrategy<DecorationStrategy> implements DecorationStrategy {
    private static final long serialVersionUID = 1;

    /** Adds the strategy to every traversal source that a JanusGraph makes from now on. */
    static void register() {
        for (Class<?> graph : List.of(StandardJanusGraph.class, StandardJanusGraphTx.class)) {
            TraversalStrategies strategies = TraversalStrategies.GlobalCache.getStrategies(graph).clone();
            TraversalStrategies.GlobalCache.registerStrategies(graph, strategies.addStrategies(new InMemoryStrategy()));
        }
    }

    @Override
    public Set<Class<? extends DecorationStrategy>> applyPrior() {
        return Set.of(VertexProgramStrategy.class);
    }

    @Override
    public void apply(Traversal.Admin<?, ?> traversal) {
        if (!traversal.isRoot() || traversal.getSteps().isEmpty() || traversal.getGraph().isEmpty()) {
            return;
        }
        Optional<Computer> given = VertexProgramStrategy.getComputer(traversal.getStrategies());
        boolean isOurs = given.isPresent()
                ? !isForFulgora(given.get())
                : TraversalHelper.hasStepOfAssignableClass(VertexProgramStep.class, traversal);
        // program() leaves no trace in the bytecode, so it cannot be replayed.
        if (!isOurs || TraversalHelper.hasStepOfClass(ProgramVertexProgramStep.class, traversal)) {
            return;
        }
        TraversalHelper.removeAllSteps(traversal);
        traversal.addStep(new InMemoryStep(traversal, given.orElse(Computer.compute())));
    }

    /** A user may name a computer, or ask for the results to be written to the graph. */
    private static boolean isForFulgora(Computer computer) {
        return computer.getGraphComputerClass() != GraphComputer.class || computer.getResultGraph() == GraphComputer.ResultGraph.ORIGINAL;
    }
}
