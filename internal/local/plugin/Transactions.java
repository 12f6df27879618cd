package jgload;

import java.util.ArrayList;
import java.util.List;
import org.janusgraph.core.JanusGraphTransaction;
import org.slf4j.LoggerFactory;

/** The transactions that one request, session or computer has opened. */
final class Transactions {
    private final List<JanusGraphTransaction> opened = new ArrayList<>();

    void add(JanusGraphTransaction transaction) {
        opened.removeIf(JanusGraphTransaction::isClosed);
        opened.add(transaction);
    }

    boolean isEmpty() {
        return opened.isEmpty();
    }

    void moveTo(Transactions other) {
        opened.forEach(other::add);
        opened.clear();
    }

    void rollBack() {
        List<JanusGraphTransaction> all = new ArrayList<>(opened); // A rollback may read the schema, in one more.
        opened.clear();
        for (JanusGraphTransaction transaction : all) {
            try {
                if (transaction.isOpen()) {
                    transaction.rollback();
                }
            } catch (RuntimeException failure) {
                LoggerFactory.getLogger(Transactions.class).warn("Could not roll back a transaction that was left open", failure);
            }
        }
    }
}
