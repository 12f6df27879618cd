package jgload;

import java.util.Set;
import org.apache.tinkerpop.gremlin.process.computer.Computer;
import org.apache.tinkerpop.gremlin.process.computer.GraphFilter;
import org.apache.tinkerpop.gremlin.process.traversal.Bytecode;
import org.apache.tinkerpop.gremlin.process.traversal.Path;
import org.apache.tinkerpop.gremlin.process.traversal.Step;
import org.apache.tinkerpop.gremlin.process.traversal.Traversal;
import org.apache.tinkerpop.gremlin.process.traversal.Traverser;
import org.apache.tinkerpop.gremlin.process.traversal.step.util.AbstractStep;
import org.apache.tinkerpop.gremlin.process.traversal.traverser.TraverserRequirement;
import org.apache.tinkerpop.gremlin.structure.Graph;
import org.apache.tinkerpop.gremlin.structure.util.detached.DetachedFactory;

/** Stands for a whole traversal, which it runs on a {@link GraphCopy}. */
final class InMemoryStep extends AbstractStep<Object, Object> {
    private static final long serialVersionUID = 1;

    private final Computer computer; // for its filters

    private transient Traversal.Admin<?, ?> results; // null until the first is asked for

    InMemoryStep(Traversal.Admin<?, ?> traversal, Computer computer) {
        super(traversal);
        this.computer = computer;
    }

    @Override
    protected Traverser.Admin<Object> processNextStart() {
        Graph graph = getTraversal().getGraph().orElseThrow();
        if (results == null) {
            Bytecode steps = HasValues.convert(getTraversal().getBytecode(), graph);
            results = new Replay(steps, GraphCopy.of(graph, new GraphFilter(computer))).run();
        }
        Traverser.Admin<?> result = results.nextTraverser();
        // A detached element refuses a change, which the copy would lose. A path is of use to further traversals.
        Object value = result.get() instanceof Path ? Replay.findIn(graph, result.get()) : DetachedFactory.detach(result.get(), true);
        Step<Object, ?> self = this;
        return getTraversal().getTraverserGenerator().generate(value, self, result.bulk());
    }

    @Override
    public Set<TraverserRequirement> getRequirements() {
        return Set.of(TraverserRequirement.BULK);
    }

    @Override
    public void reset() {
        super.reset();
        results = null;
    }
}
