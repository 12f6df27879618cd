package jgload;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.tinkerpop.gremlin.process.traversal.Bytecode;
import org.apache.tinkerpop.gremlin.process.traversal.Bytecode.Instruction;
import org.apache.tinkerpop.gremlin.process.traversal.Compare;
import org.apache.tinkerpop.gremlin.process.traversal.Contains;
import org.apache.tinkerpop.gremlin.process.traversal.P;
import org.apache.tinkerpop.gremlin.process.traversal.util.AndP;
import org.apache.tinkerpop.gremlin.process.traversal.util.ConnectiveP;
import org.apache.tinkerpop.gremlin.process.traversal.util.OrP;
import org.apache.tinkerpop.gremlin.structure.Graph;
import org.janusgraph.core.JanusGraphException;
import org.janusgraph.core.PropertyKey;
import org.janusgraph.graphdb.database.StandardJanusGraph;
import org.janusgraph.graphdb.transaction.StandardJanusGraphTx;

/** Gives the values in has() the types of their keys. JanusGraph finds the text "1" by has('id', 1), and so must its copy. */
final class HasValues {
    private final StandardJanusGraphTx schema;
    /** The keys that an algorithm has filled so far, with values of its own type. */
    private final Set<Object> computed = new HashSet<>();

    private HasValues(Graph graph) {
        schema = (StandardJanusGraphTx) (graph instanceof StandardJanusGraph ? ((StandardJanusGraph) graph).getCurrentThreadTx() : graph);
    }

    static Bytecode convert(Bytecode traversal, Graph graph) {
        return new HasValues(graph).convertSteps(traversal);
    }

    private Bytecode convertSteps(Bytecode traversal) {
        Bytecode converted = Replay.withNoSteps(traversal);
        for (Instruction step : traversal.getStepInstructions()) {
            converted.addStep(step.getOperator(), convertArguments(step));
        }
        return converted;
    }

    private Object[] convertArguments(Instruction step) {
        Object[] arguments = step.getArguments().clone();
        for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] instanceof Bytecode) {
                arguments[i] = convertSteps((Bytecode) arguments[i]);
            }
        }
        int last = arguments.length - 1;
        if (last < 1 || !(arguments[last - 1] instanceof String)) {
            return arguments;
        }
        String name = (String) arguments[last - 1];
        if (step.getOperator().equals("with") && name.endsWith(".propertyName")) {
            computed.add(arguments[last]);
        } else if (step.getOperator().equals("has") && !computed.contains(name) && schema.containsPropertyKey(name)) {
            arguments[last] = convertValue(schema.getPropertyKey(name), arguments[last]);
        }
        return arguments;
    }

    @SuppressWarnings("unchecked") // a predicate of any type takes an Object
    private Object convertValue(PropertyKey key, Object value) {
        if (value == null || value instanceof Bytecode) {
            return value;
        }
        if (value instanceof Bytecode.Binding) {
            return convertValue(key, ((Bytecode.Binding<?>) value).value());
        }
        if (value instanceof P) {
            return convertPredicate(key, (P<Object>) value);
        }
        try {
            return schema.verifyAttribute(key, value);
        } catch (JanusGraphException | IllegalArgumentException failure) {
            return value; // such as 2.5 for a Long, which still compares
        }
    }

    private P<Object> convertPredicate(PropertyKey key, P<Object> predicate) {
        if (predicate instanceof ConnectiveP) {
            List<P<Object>> parts = ((ConnectiveP<Object>) predicate).getPredicates().stream()
                    .map(part -> convertPredicate(key, part))
                    .collect(Collectors.toList());
            return predicate instanceof AndP ? new AndP<>(parts) : new OrP<>(parts);
        }
        Object test = predicate.getBiPredicate(), value = predicate.getValue();
        if (test instanceof Compare) {
            return new P<>(predicate.getBiPredicate(), convertValue(key, value));
        }
        if (test instanceof Contains) {
            Object values = ((Collection<?>) value).stream().map(one -> convertValue(key, one)).collect(Collectors.toList());
            return new P<>(predicate.getBiPredicate(), values);
        }
        return predicate;
    }
}
