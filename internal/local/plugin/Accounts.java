package jgload;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Asks the kernel whose socket is at the other end of a connection over loopback. */
final class Accounts {
    /** The uid that may connect, besides root's. Without it, every account may. */
    private static final String OWNER = System.getProperty("jgload.owner");
    private static final String ROOT = "0";

    /** Linux's tables of sockets. Java clients are in the second even when they speak IPv4. */
    private static final List<Path> TABLES = List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"));
    private static final int LOCAL = 1, REMOTE = 2, UID = 7, INODE = 9;

    /** A table that changes while it is read can skip a row. */
    private static final int TRIES = 3;

    private Accounts() {}

    /** Reports whether a client may connect, and logs why not. One whose account cannot be told may not. */
    static boolean admit(SocketAddress client, SocketAddress server) {
        String refusal = "it is not of the account that started the server";
        try {
            if (OWNER == null || isOwners((InetSocketAddress) client, (InetSocketAddress) server)) {
                return true;
            }
        } catch (IOException | RuntimeException failure) {
            refusal = "its account cannot be told: " + failure;
        }
        System.err.println("jgload refused a connection from " + client + " to " + server + ", as " + refusal);
        return false;
    }

    private static boolean isOwners(InetSocketAddress client, InetSocketAddress server) throws IOException {
        if (!Files.exists(TABLES.get(0))) {
            return isListedByLsof(client, server);
        }
        for (int i = 0; i < TRIES; i++) {
            for (Path table : TABLES) {
                String uid = Files.exists(table) ? findUid(table, client, server) : null;
                if (uid != null) {
                    return uid.equals(OWNER) || uid.equals(ROOT);
                }
            }
        }
        return false;
    }

    /** Returns the uid of the client's socket, or null. */
    private static String findUid(Path table, InetSocketAddress client, InetSocketAddress server) throws IOException {
        String port = String.format(":%04X ", client.getPort());
        try (BufferedReader rows = Files.newBufferedReader(table)) {
            for (String row = rows.readLine(); row != null; row = rows.readLine()) {
                if (!row.contains(port)) {
                    continue;
                }
                String[] fields = row.trim().split(" +");
                // A socket that its process has closed has no inode, and is listed as root's.
                boolean isOpen = !fields[INODE].equals("0");
                if (isOpen && parse(fields[LOCAL]).equals(client) && parse(fields[REMOTE]).equals(server)) {
                    return fields[UID];
                }
            }
        }
        return null;
    }

    /** Reads ADDRESS:PORT in hexadecimal. The address is words of 32 bits in the machine's byte order. */
    private static InetSocketAddress parse(String field) throws IOException {
        int colon = field.indexOf(':');
        ByteBuffer address = ByteBuffer.allocate(colon / 2).order(ByteOrder.nativeOrder());
        for (int at = 0; at < colon; at += 8) {
            address.putInt(Integer.parseUnsignedInt(field.substring(at, at + 8), 16));
        }
        return new InetSocketAddress(InetAddress.getByAddress(address.array()), Integer.parseInt(field.substring(colon + 1), 16));
    }

    /** For macOS, which has no such tables. There, only root can see root's sockets. */
    private static boolean isListedByLsof(InetSocketAddress client, InetSocketAddress server) throws IOException {
        String program = Files.exists(Path.of("/usr/sbin/lsof")) ? "/usr/sbin/lsof" : "lsof";
        Process lsof = new ProcessBuilder(program, "-nPbw", "-a", "-u", OWNER, "-iTCP:" + client.getPort(), "-Fn")
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            String listed = new String(lsof.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            return listed.lines().anyMatch(("n" + format(client) + "->" + format(server))::equals);
        } finally {
            lsof.destroy();
        }
    }

    private static String format(InetSocketAddress end) {
        return end.getAddress().getHostAddress() + ":" + end.getPort();
    }
}
