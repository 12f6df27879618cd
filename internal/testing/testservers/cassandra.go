package testservers

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jgload/internal/local"
)

// CassandraOptions change what `jgload local` would run.
type CassandraOptions struct {
	Version   string         // such as 4.1.10
	Addresses []string       // a node for each, in one ring; by default one on 127.0.0.1
	Seed      string         // the address by which the ring knows its first node, if that is not its own
	YAML      map[string]any // top-level keys of cassandra.yaml; a nil value removes one
	Flags     []string       // for the JVM
	// Files go on each node's class path, as cassandra-rackdc.properties must. The function gets the node's number.
	Files func(node int) map[string]string
}

// Cassandra is a ring. Its nodes have the same ports, on addresses of their own.
type Cassandra struct {
	Nodes             []*Node
	Port, StoragePort int

	t       testing.TB
	options CassandraOptions
	name    string
}

// Node is one member of a ring.
type Node struct {
	*Process
	Address string
	CQL     string // HOST:PORT, for --cassandra
	JMX     string // HOST:PORT, for --jmx

	data string
}

// StartCassandra returns when every node is ready.
func StartCassandra(t testing.TB, options CassandraOptions) *Cassandra {
	t.Helper()
	if len(options.Addresses) == 0 {
		options.Addresses = []string{"127.0.0.1"}
	}
	c := &Cassandra{
		Port: FreePort(t, options.Addresses...), StoragePort: FreePort(t, options.Addresses...),
		t: t, options: options, name: "test-" + rand.Text()[:8],
	}
	for _, address := range options.Addresses {
		c.AddNode(address, map[string]any{"auto_bootstrap": false})
	}
	return c
}

// AddNode joins a node to the ring. Unless its own keys of cassandra.yaml say otherwise, it streams its share of the data.
func (c *Cassandra) AddNode(address string, yaml map[string]any, jvmFlags ...string) *Node {
	t := c.t
	t.Helper()
	if !net.ParseIP(address).IsLoopback() {
		t.Fatalf("%s is not a loopback address", address)
	}
	dir := t.TempDir()
	conf, data := filepath.Join(dir, "conf"), filepath.Join(dir, "data")
	ports := local.Ports{CQL: c.Port, Storage: c.StoragePort, JMX: FreePort(t)}
	jars := cassandraJars(t, c.options.Version)
	launch, err := local.CassandraLaunch(jars, conf, data, ports)
	check(t, err)
	overrideYAML(t, filepath.Join(conf, "cassandra.yaml"), map[string]any{
		"cluster_name": c.name, "listen_address": address, "rpc_address": address,
		"seed_provider": []any{map[string]any{
			"class_name": "org.apache.cassandra.locator.SimpleSeedProvider",
			"parameters": []any{map[string]any{"seeds": c.seed()}},
		}},
	}, olderYAML(c.options.Version), c.options.YAML, yaml)
	if c.options.Files != nil {
		writeFiles(t, conf, c.options.Files(len(c.Nodes)))
	}

	flags := slices.Concat([]string{
		"-XX:+IgnoreUnrecognizedVMOptions", // Java 8 has no modules to open
		"-Xmx768m", "-cp", conf + string(os.PathListSeparator) + filepath.Join(jars, "*"),
		"-Dcassandra.ring_delay_ms=5000", "-Dcassandra.shutdown_announce_in_ms=200", "-Dcassandra.superuser_setup_delay_ms=0",
	}, c.options.Flags, jvmFlags)
	node := &Node{
		Process: newProcess(t, conf, cassandraJava(t, c.options.Version), launch, flags...),
		Address: address, CQL: hostPort(address, c.Port), JMX: hostPort("127.0.0.1", ports.JMX), data: data,
	}
	node.Start()
	c.Nodes = append(c.Nodes, node)
	return node
}

func (c *Cassandra) seed() string {
	address := cmp.Or(c.options.Seed, c.options.Addresses[0])
	if isBeforeCassandra4(c.options.Version) {
		return address
	}
	return hostPort(address, c.StoragePort)
}

// CutPower kills the node, and takes all that only its commit log holds, as if none of that had reached the disk.
func (n *Node) CutPower() {
	n.t.Helper()
	n.Kill()
	check(n.t, os.RemoveAll(filepath.Join(n.data, "commitlog")))
}

// Files returns the paths of one component of each SSTable that the node has of a table.
func (n *Node) Files(keyspace, table, component string) []string {
	paths, _ := filepath.Glob(filepath.Join(n.data, "data", keyspace, table+"-*", "*-"+component))
	return paths
}

// Addresses returns those of the nodes.
func (c *Cassandra) Addresses() (addresses []string) {
	for _, node := range c.Nodes {
		addresses = append(addresses, node.Address)
	}
	return addresses
}

// GraphSettings returns the settings that put a graph on this ring, followed by more. With them testgraph.New opens one
// in the shared JanusGraph Server, which saves starting another. Some node must then run when the test ends.
func (c *Cassandra) GraphSettings(more ...string) []string {
	settings := []string{"storage.hostname=" + strings.Join(c.Addresses(), ","), fmt.Sprint("storage.port=", c.Port)}
	if len(c.Nodes) > 1 {
		// JanusGraph uses a new keyspace or table at once, on a node that may not have heard of it. With its metadata on, the
		// driver first looks for agreement. That is not enough for the tables, after which JanusGraph can also pause.
		settings = append(settings, "storage.cql.metadata-schema-enabled=true", "storage.cql.init-wait-time=2000")
	}
	return append(settings, more...)
}
