package jgload;

import java.util.Arrays;
import org.janusgraph.graphdb.olap.computer.FulgoraGraphComputer;
import org.janusgraph.graphdb.transaction.StandardJanusGraphTx;

/** The transactions in which JanusGraph's graph computer reads. It opens them on threads of its own, and closes only some. */
final class FulgoraScans {
    private static final Transactions OPENED = new Transactions();

    private FulgoraScans() {}

    /** Notes a new transaction, if the computer is opening it. */
    static void note(StandardJanusGraphTx transaction) {
        if (!transaction.getConfiguration().hasPreloadedData() || !isInFulgora(new Throwable().getStackTrace())) {
            return;
        }
        synchronized (OPENED) {
            OPENED.add(transaction);
        }
    }

    /** Rolls them all back, unless a computer still runs. */
    static void closeIfDone() {
        synchronized (OPENED) {
            if (!OPENED.isEmpty() && Thread.getAllStackTraces().values().stream().noneMatch(FulgoraScans::isInFulgora)) {
                OPENED.rollBack();
            }
        }
    }

    private static boolean isInFulgora(StackTraceElement[] stack) {
        return Arrays.stream(stack).anyMatch(frame -> frame.getClassName().startsWith(FulgoraGraphComputer.class.getPackageName()));
    }
}
