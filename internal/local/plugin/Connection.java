package jgload;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.tinkerpop.gremlin.util.Tokens;
import org.apache.tinkerpop.gremlin.util.message.RequestMessage;
import org.apache.tinkerpop.gremlin.util.message.ResponseMessage;

/** Tells a client's scripts when the client has been sent an error, or has gone. */
final class Connection extends ChannelDuplexHandler {
    private final Map<UUID, Request> pending = new HashMap<>();
    /** What the statements of a session have left open for later ones, such as a management. */
    private final Transactions ofSession = new Transactions();
    private boolean isClosed;

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof RequestMessage && ((RequestMessage) message).getOp().equals(Tokens.OPS_EVAL)) {
            expect((RequestMessage) message);
        }
        context.fireChannelRead(message);
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (message instanceof ResponseMessage && !((ResponseMessage) message).getStatus().getCode().isSuccess()) {
            fail(((ResponseMessage) message).getRequestId());
        }
        context.write(message, promise);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        close();
        context.fireChannelInactive();
    }

    private synchronized void expect(RequestMessage message) {
        pending.put(message.getRequestId(), Request.expect(message, this));
    }

    private synchronized void fail(UUID id) {
        Request request = pending.get(id);
        if (request == null) {
            return;
        }
        request.forbidCommit();
        if (!request.isRunning()) {
            pending.remove(id);
        }
    }

    private synchronized void close() {
        isClosed = true;
        pending.values().stream().filter(Request::endsWithItsClient).forEach(Request::stop);
        endSessionIfIdle();
    }

    /** Takes over what a request that has ended leaves to its session. */
    synchronized void forget(UUID id, Transactions left) {
        pending.remove(id);
        left.moveTo(ofSession);
        endSessionIfIdle();
    }

    /** A transaction must not be rolled back under a statement that still uses it. */
    private void endSessionIfIdle() {
        if (isClosed && pending.values().stream().noneMatch(Request::isRunning)) {
            ofSession.rollBack();
        }
    }
}
