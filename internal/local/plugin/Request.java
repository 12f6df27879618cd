package jgload;

import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import java.util.WeakHashMap;
import org.apache.tinkerpop.gremlin.util.Tokens;
import org.apache.tinkerpop.gremlin.util.message.RequestMessage;

/** One script or traversal of a client. It runs on one thread, and owns the transactions that this thread opens meanwhile. */
final class Request {
    /** The binding by which a script of `jgload query` is known. */
    private static final String QUERY_BINDING = "jgloadValues";

    private static final Map<RequestMessage, Request> EXPECTED = Collections.synchronizedMap(new WeakHashMap<>());
    private static final ThreadLocal<Request> CURRENT = new ThreadLocal<>();

    final Transactions transactions = new Transactions();

    private final UUID id;
    private final Connection connection; // null unless it is a script
    private final Object session; // null outside one
    private final boolean isQuery;

    private Thread thread; // null unless it runs
    private boolean mayCommit = true;
    private boolean isCommitting;

    private Request(RequestMessage message, Connection connection) {
        Object bindings = message.getArgs().get(Tokens.ARGS_BINDINGS);
        this.id = message.getRequestId();
        this.connection = connection;
        this.session = message.getArgs().get(Tokens.ARGS_SESSION);
        this.isQuery = bindings instanceof Map && ((Map<?, ?>) bindings).containsKey(QUERY_BINDING);
    }

    /** Announces a script that has arrived, and may have to wait for a thread. */
    static Request expect(RequestMessage message, Connection connection) {
        Request request = new Request(message, connection);
        EXPECTED.put(message, request);
        return request;
    }

    /** Makes a request that of this thread. */
    static void begin(RequestMessage message) {
        Request request = EXPECTED.computeIfAbsent(message, unexpected -> new Request(unexpected, null));
        CURRENT.set(request);
        request.runOn(Thread.currentThread());
    }

    /** Returns the request of this thread, or null. */
    static Request current() {
        return CURRENT.get();
    }

    /** Ends the request of this thread, if it has one. */
    static void end(RequestMessage message, boolean hasFailed) {
        Request request = CURRENT.get();
        if (request == null) {
            return;
        }
        CURRENT.remove();
        EXPECTED.remove(message);
        if (hasFailed || request.isQuery) {
            request.transactions.rollBack();
        }
        request.runOn(null);
        if (request.connection != null) {
            request.connection.forget(request.id, request.session == null ? new Transactions() : request.transactions);
        }
    }

    static void stopSession(String session) {
        synchronized (EXPECTED) {
            EXPECTED.values().stream().filter(request -> session.equals(request.session)).forEach(Request::stop);
        }
    }

    /** Other scripts, such as a load's, run on: to interrupt one could cut a commit of its own in half. */
    boolean endsWithItsClient() {
        return isQuery || session != null;
    }

    synchronized boolean isRunning() {
        return thread != null;
    }

    synchronized void forbidCommit() {
        mayCommit = false;
    }

    /** Interrupts the request, unless it has begun to commit. */
    synchronized void stop() {
        mayCommit = false;
        if (thread != null && !isCommitting) {
            thread.interrupt();
        }
    }

    /** Refuses a script that has sat out its interruption, as Groovy's sleep does. */
    synchronized void beginCommit() {
        if (!mayCommit || thread.isInterrupted()) {
            throw new IllegalStateException("The request was stopped, so its changes are rolled back");
        }
        isCommitting = true;
    }

    private synchronized void runOn(Thread runner) {
        thread = runner;
        if (!mayCommit) {
            stop();
        }
    }
}
