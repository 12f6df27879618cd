import java.io.IOException;
import java.rmi.RemoteException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import jgload.Link;

/** Makes the JMX calls that "nodetool import" and "nodetool flush" make. It needs none of Cassandra's jars. */
public final class Importer extends Agent {
    private final String address, hostId;
    private MBeanServerConnection connection;

    private Importer(String address, String hostId) {
        this.address = address;
        this.hostId = hostId;
    }

    /** Takes the JMX address as HOST:PORT, and the id of the node that must answer there, or an empty one. */
    public static void main(String[] args) throws IOException {
        new Importer(args[0], args[1]).serve();
    }

    @Override
    synchronized void connect() throws Exception {
        if (connection == null) {
            Map<String, Object> settings = new HashMap<>();
            if (Link.JMX.user() != null) {
                settings.put(JMXConnector.CREDENTIALS, new String[] {Link.JMX.user(), Link.JMX.password()});
            }
            JMXServiceURL url = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://" + address + "/jmxrmi");
            connection = JMXConnectorFactory.connect(url, settings).getMBeanServerConnection();
        }
    }

    /** Takes "flush" or "import", and the arguments of that. */
    @Override
    void deliver(String[] arguments) throws Exception {
        MBeanServerConnection node;
        synchronized (this) {
            connect();
            node = connection;
        }
        try {
            ObjectName storage = new ObjectName("org.apache.cassandra.db:type=StorageService");
            if (!hostId.isEmpty() && !hostId.equals(node.getAttribute(storage, "LocalHostId"))) {
                throw new IOException("that is not the node " + hostId + "; give its address with --jmx");
            }
            String[] rest = Arrays.copyOfRange(arguments, 1, arguments.length);
            if (arguments[0].equals("flush")) {
                flush(node, storage, rest);
            } else {
                importFolder(node, rest);
            }
        } catch (RemoteException lost) {
            synchronized (this) {
                connection = null; // A node that has restarted does not know it.
            }
            throw lost;
        }
    }

    /** Takes a keyspace, and tables. */
    private static void flush(MBeanServerConnection node, ObjectName storage, String[] arguments) throws Exception {
        Object[] values = {arguments[0], Arrays.copyOfRange(arguments, 1, arguments.length)};
        node.invoke(storage, "forceKeyspaceFlush", values, new String[] {String.class.getName(), String[].class.getName()});
    }

    /** Takes keyspace, table, folder, and whether to verify the files and the tokens. */
    private static void importFolder(MBeanServerConnection node, String[] arguments) throws Exception {
        ObjectName table = new ObjectName("org.apache.cassandra.db:type=Tables,keyspace=" + arguments[0] + ",table=" + arguments[1]);
        if (!node.isRegistered(table)) {
            throw new IOException("the node has no table " + arguments[0] + "." + arguments[1]);
        }
        boolean resetLevel = true, clearRepaired = true, invalidateCaches = true, extendedVerify = false;
        boolean verifyFiles = Boolean.parseBoolean(arguments[3]), verifyTokens = Boolean.parseBoolean(arguments[4]);
        Object[] values = {
            new HashSet<>(List.of(arguments[2])), resetLevel, clearRepaired, verifyFiles, verifyTokens, invalidateCaches, extendedVerify,
        };
        String[] types = {"java.util.Set", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean"};
        List<?> refused = (List<?>) node.invoke(table, "importNewSSTables", values, types);
        if (!refused.isEmpty()) {
            throw new IOException("the node refused the files; its log says why");
        }
    }
}
