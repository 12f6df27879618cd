package jgload;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import javax.net.ServerSocketFactory;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * A Java agent that closes the connections of other accounts and of web pages before Cassandra reads a byte of them.
 * If it cannot put a check in place, it throws, and the JVM does not start.
 */
public final class CassandraGuard {
    private CassandraGuard() {}

    public static void premain(String arguments) throws IOException, ReflectiveOperationException {
        guardNetty();
        guardJmx();
    }

    /** Netty's acceptor calls this with each connection to the CQL port or the storage port. */
    public static boolean admit(Object accepted) {
        Channel channel = (Channel) accepted;
        if (Accounts.admit(channel.remoteAddress(), channel.localAddress())) {
            channel.pipeline().addFirst(new FirstByte());
            return true;
        }
        channel.unsafe().closeForcibly(); // No event loop has it yet.
        return false;
    }

    /**
     * Hangs up on what a browser can send. Cassandra would answer the head of a POST with an error and read on, and so run
     * a body of CQL. RMI hangs up by itself.
     */
    private static final class FirstByte extends ChannelInboundHandlerAdapter {
        private static final int OLDEST_CQL = 3, FUTURE_CQL = 15, DSE_V1 = 0x41, DSE_V2 = 0x42, INTERNODE = 0xca;

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf bytes = (ByteBuf) message;
            int first = bytes.getUnsignedByte(bytes.readerIndex());
            // Drivers try the versions of DataStax Enterprise first.
            boolean isCql = first >= OLDEST_CQL && first <= FUTURE_CQL || first == DSE_V1 || first == DSE_V2;
            if (isCql || first == INTERNODE) {
                context.pipeline().remove(this);
                context.fireChannelRead(message);
            } else {
                bytes.release();
                // Tells somebody who took this port for Gremlin Server's that something else is here.
                context.writeAndFlush(Unpooled.copiedBuffer("HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\n\r\n", StandardCharsets.US_ASCII));
                context.channel().close();
            }
        }
    }

    /** Cassandra has no hook for a CQL client that does not log in, so Netty's acceptor is defined with one. */
    private static void guardNetty() throws IOException, IllegalAccessException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        AcceptorPatch patch = new AcceptorPatch(writer);
        try (InputStream original = ServerBootstrap.class.getResourceAsStream("ServerBootstrap$ServerBootstrapAcceptor.class")) {
            new ClassReader(original).accept(patch, 0);
        }
        if (!patch.isApplied) {
            throw new IllegalStateException("Netty's acceptor has no channelRead to guard");
        }
        MethodHandles.privateLookupIn(ServerBootstrap.class, MethodHandles.lookup()).defineClass(writer.toByteArray());
    }

    /** Begins channelRead(context, accepted) with: if (!CassandraGuard.admit(accepted)) return; */
    private static final class AcceptorPatch extends ClassVisitor {
        boolean isApplied;

        AcceptorPatch(ClassVisitor next) {
            super(Opcodes.ASM7, next);
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] exceptions) {
            MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
            if (!name.equals("channelRead")) {
                return method;
            }
            return new MethodVisitor(Opcodes.ASM7, method) {
                @Override
                public void visitCode() {
                    super.visitCode();
                    Label admitted = new Label();
                    visitVarInsn(Opcodes.ALOAD, 2);
                    visitMethodInsn(Opcodes.INVOKESTATIC, "jgload/CassandraGuard", "admit", "(Ljava/lang/Object;)Z", false);
                    visitJumpInsn(Opcodes.IFNE, admitted);
                    visitInsn(Opcodes.RETURN);
                    visitLabel(admitted);
                    visitFrame(Opcodes.F_SAME, 0, null, 0, null);
                    isApplied = true;
                }
            };
        }
    }

    /** Both the JMX port and the port that RMI picks for itself come from the default factory, which has no setter. */
    private static void guardJmx() throws ReflectiveOperationException {
        Field factory = ServerSocketFactory.class.getDeclaredField("theFactory");
        factory.setAccessible(true);
        factory.set(null, new GuardedSockets());
    }

    private static final class GuardedSockets extends ServerSocketFactory {
        @Override
        public ServerSocket createServerSocket(int port) throws IOException {
            return createServerSocket(port, 0);
        }

        @Override
        public ServerSocket createServerSocket(int port, int backlog) throws IOException {
            return createServerSocket(port, backlog, null);
        }

        @Override
        public ServerSocket createServerSocket(int port, int backlog, InetAddress address) throws IOException {
            return new ServerSocket(port, backlog, address) {
                @Override
                public Socket accept() throws IOException {
                    while (true) {
                        Socket socket = super.accept();
                        if (Accounts.admit(socket.getRemoteSocketAddress(), socket.getLocalSocketAddress())) {
                            return socket;
                        }
                        socket.close();
                    }
                }
            };
        }
    }
}
