import com.datastax.driver.core.Cluster;
import com.datastax.driver.core.Host;
import com.datastax.driver.core.KeyspaceMetadata;
import com.datastax.driver.core.Metadata;
import com.datastax.driver.core.RemoteEndpointAwareJdkSSLOptions;
import com.datastax.driver.core.SocketOptions;
import com.datastax.driver.core.TokenRange;
import com.datastax.driver.core.policies.RoundRobinPolicy;
import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jgload.Encryption;
import jgload.Link;
import jgload.Login;
import org.apache.cassandra.config.DatabaseDescriptor;
import org.apache.cassandra.config.EncryptionOptions.ServerEncryptionOptions;
import org.apache.cassandra.config.ParameterizedClass;
import org.apache.cassandra.db.marshal.BytesType;
import org.apache.cassandra.db.streaming.CassandraOutgoingFile;
import org.apache.cassandra.dht.Murmur3Partitioner;
import org.apache.cassandra.dht.Range;
import org.apache.cassandra.dht.Token;
import org.apache.cassandra.io.sstable.Component;
import org.apache.cassandra.io.sstable.Descriptor;
import org.apache.cassandra.io.sstable.format.SSTableReader;
import org.apache.cassandra.io.sstable.format.big.BigFormat.Components;
import org.apache.cassandra.io.util.File;
import org.apache.cassandra.locator.InetAddressAndPort;
import org.apache.cassandra.schema.TableId;
import org.apache.cassandra.schema.TableMetadata;
import org.apache.cassandra.schema.TableMetadataRef;
import org.apache.cassandra.streaming.OutgoingStream;
import org.apache.cassandra.streaming.PreviewKind;
import org.apache.cassandra.streaming.StreamOperation;
import org.apache.cassandra.streaming.StreamPlan;
import org.apache.cassandra.tools.BulkLoadConnectionFactory;

/**
 * Streams with the classes that sstableloader uses. The tool sleeps for three seconds a run, two of them
 * to close its driver; here one driver stays open, and follows the ring as it changes. The tool also keeps
 * back the bloom filter, which each node then builds again from the whole index.
 */
public final class Streamer extends Agent {
    private static final Set<Component> COMPONENTS = Set.of(Components.DATA, Components.PRIMARY_INDEX,
        Components.COMPRESSION_INFO, Components.STATS, Components.FILTER, Components.SUMMARY, Components.DIGEST);

    private final List<InetSocketAddress> hosts = new ArrayList<>();
    private volatile Cluster cluster;
    private volatile ServerEncryptionOptions encryption; // null for plain streams

    /** Takes the native addresses of some nodes, each as HOST:PORT. */
    public static void main(String[] args) throws IOException {
        Streamer streamer = new Streamer();
        for (String arg : args) {
            HostAndPort address = HostAndPort.fromString(arg);
            streamer.hosts.add(new InetSocketAddress(address.getHost(), address.getPort()));
        }
        streamer.serve();
    }

    @Override
    synchronized void connect() throws Exception {
        if (cluster == null) {
            DatabaseDescriptor.clientInitialization();
            DatabaseDescriptor.setStreamThroughputOutboundBytesPerSec(0);
            DatabaseDescriptor.setInterDCStreamThroughputOutboundBytesPerSec(0);
            DatabaseDescriptor.setEntireSSTableStreamThroughputOutboundMebibytesPerSec(0);
            DatabaseDescriptor.setEntireSSTableInterDCStreamThroughputOutboundMebibytesPerSec(0);
            if (Link.STREAM.hasTLS()) {
                encryption = new ServerEncryptionOptions()
                    .withSslContextFactory(new ParameterizedClass(Encryption.class.getName(), Map.of("link", Link.STREAM.name())))
                    .withInternodeEncryption(ServerEncryptionOptions.InternodeEncryption.all).withOptional(false);
            }
            cluster = openDriver();
        }
    }

    private Cluster openDriver() throws Exception {
        // The default policy would keep to one data center, and give up when only its nodes are down.
        Cluster.Builder builder = Cluster.builder().addContactPointsWithPorts(hosts).withoutMetrics()
            .withLoadBalancingPolicy(new RoundRobinPolicy()).withSocketOptions(new SocketOptions().setConnectTimeoutMillis(15_000));
        if (Link.CASSANDRA.user() != null || Link.CASSANDRA.hasTLS()) {
            builder.withAuthProvider(new Login());
        }
        if (Link.CASSANDRA.hasTLS()) {
            builder.withSSL(RemoteEndpointAwareJdkSSLOptions.builder().withSSLContext(Link.CASSANDRA.context()).build());
        }
        return builder.build().init();
    }

    /** A driver hears of a new table a second late, or later on a busy cluster, but reads the whole schema when it opens. */
    private synchronized Metadata metadataWith(String keyspace, String table) throws Exception {
        if (!hasTable(cluster.getMetadata(), keyspace, table)) {
            Cluster behind = cluster;
            cluster = openDriver();
            behind.closeAsync();
        }
        return cluster.getMetadata();
    }

    private static boolean hasTable(Metadata metadata, String keyspace, String table) {
        KeyspaceMetadata tables = metadata.getKeyspace(Metadata.quote(keyspace));
        return tables != null && tables.getTable(Metadata.quote(table)) != null;
    }

    /** Takes keyspace, table, and the path of each Data.db. */
    @Override
    void deliver(String[] arguments) throws Exception {
        String keyspace = arguments[0];
        Metadata metadata = metadataWith(keyspace, arguments[1]);
        TableMetadataRef table = describe(metadata, keyspace, arguments[1]);
        Map<InetAddressAndPort, List<Range<Token>>> ranges = rangesByNode(metadata, keyspace);
        int storagePort = ranges.keySet().iterator().next().getPort();
        StreamPlan plan = new StreamPlan(StreamOperation.BULK_LOAD, 1, false, null, PreviewKind.NONE)
            .connectionFactory(new BulkLoadConnectionFactory(encryption, storagePort));

        List<SSTableReader> sstables = new ArrayList<>();
        try {
            for (String path : Arrays.copyOfRange(arguments, 2, arguments.length)) {
                sstables.add(open(path, table));
            }
            ranges.forEach((node, owned) -> plan.transferStreams(node, parts(sstables, Range.normalize(owned))));
            sstables.forEach(SSTableReader::releaseInMemoryComponents);
            plan.execute().get();
        } finally {
            sstables.forEach(sstable -> sstable.selfRef().release());
        }
    }

    private static SSTableReader open(String path, TableMetadataRef table) throws IOException {
        Descriptor descriptor = Descriptor.fromFileWithComponent(new File(path), table.keyspace, table.name).left;
        for (Component component : COMPONENTS) {
            if (!descriptor.fileFor(component).exists()) {
                throw new IOException(descriptor.fileFor(component) + " is missing");
            }
        }
        return SSTableReader.openForBatch(null, descriptor, COMPONENTS, table);
    }

    /** A file that lies wholly within the ranges is sent as it is, with all components. */
    private static List<OutgoingStream> parts(List<SSTableReader> sstables, List<Range<Token>> ranges) {
        List<OutgoingStream> parts = new ArrayList<>();
        for (SSTableReader sstable : sstables) {
            List<SSTableReader.PartitionPositionBounds> sections = sstable.getPositionsForRanges(ranges);
            if (!sections.isEmpty()) {
                long keys = sstable.estimatedKeysForRanges(ranges);
                parts.add(new CassandraOutgoingFile(StreamOperation.BULK_LOAD, sstable.ref(), sections, ranges, keys));
            }
        }
        return parts;
    }

    private static TableMetadataRef describe(Metadata metadata, String keyspace, String table) throws IOException {
        if (!hasTable(metadata, keyspace, table)) {
            throw new IOException("the cluster has no table " + keyspace + "." + table);
        }
        if (!metadata.getPartitioner().equals(Murmur3Partitioner.class.getName())) {
            throw new IOException("the files do not fit the cluster's " + metadata.getPartitioner());
        }
        TableId id = TableId.fromUUID(metadata.getKeyspace(Metadata.quote(keyspace)).getTable(Metadata.quote(table)).getId());
        return TableMetadataRef.forOfflineTools(TableMetadata.builder(keyspace, table, id)
            .partitioner(Murmur3Partitioner.instance)
            .addPartitionKeyColumn("key", BytesType.instance)
            .addClusteringColumn("column1", BytesType.instance)
            .addRegularColumn("value", BytesType.instance)
            .build());
    }

    private static Map<InetAddressAndPort, List<Range<Token>>> rangesByNode(Metadata metadata, String keyspace) throws IOException {
        Map<InetAddressAndPort, List<Range<Token>>> ranges = new HashMap<>();
        for (TokenRange range : metadata.getTokenRanges()) {
            Set<Host> replicas = metadata.getReplicas(Metadata.quote(keyspace), range);
            if (replicas.isEmpty()) {
                throw new IOException("no node holds the range " + range + " of " + keyspace);
            }
            for (Host replica : replicas) {
                // The address for clients may be on another network than the one for streams.
                InetSocketAddress storage = replica.getBroadcastSocketAddress();
                InetAddressAndPort node = InetAddressAndPort.getByAddressOverrideDefaults(
                    storage.getAddress(), storage.getPort() != 0 ? storage.getPort() : DatabaseDescriptor.getStoragePort());
                ranges.computeIfAbsent(node, absent -> new ArrayList<>()).add(new Range<>(token(range.getStart()), token(range.getEnd())));
            }
        }
        return ranges;
    }

    private static Token token(com.datastax.driver.core.Token token) {
        return new Murmur3Partitioner.LongToken((Long) token.getValue());
    }
}
