//go:build long

package acceptance

import (
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"jgload/internal/sstable"
	"jgload/internal/sstable/sstabletest"
	"jgload/internal/testing/testservers"
)

func nodetool(t *testing.T, node *testservers.Node, args ...string) string {
	t.Helper()
	_, port, _ := net.SplitHostPort(node.JMX)
	return sstabletest.RunTool(t, "NodeTool", with([]string{"-p", port}, args...)...)
}

var describedRange = regexp.MustCompile(`end_token:(-?\d+), endpoints:\[(.*?)]`)

// ownersIn returns a function that gives the addresses of a key's replicas, as Cassandra itself describes its ring.
func (c *cluster) ownersIn(keyspace string) func(key string) []string {
	owners := map[int64][]string{}
	for _, match := range describedRange.FindAllStringSubmatch(nodetool(c.t, c.Nodes[0], "describering", keyspace), -1) {
		end, err := strconv.ParseInt(match[1], 10, 64)
		must(c.t, err)
		owners[end] = slices.Sorted(strings.SplitSeq(match[2], ", "))
	}
	ends := slices.Sorted(maps.Keys(owners))
	return func(key string) []string {
		i, _ := slices.BinarySearch(ends, sstable.Token([]byte(key)))
		return owners[ends[i%len(ends)]]
	}
}

// isPlacedRight checks that the files of a key's replicas have it, and those of no other node. It comes before JanusGraph's
// reading, which might mend a replica.
func (c *cluster) isPlacedRight(factors ...int) {
	c.t.Helper()
	for _, node := range c.Nodes {
		nodetool(c.t, node, "flush")
	}
	for _, factor := range factors {
		g := c.graphs[factor]
		owners := c.ownersIn(g.Keyspace)
		holders := map[string][]string{}
		for _, node := range c.Nodes {
			for _, index := range append(node.Files(g.Keyspace, "edgestore", "Index.db"), node.Files(g.Keyspace, "graphindex", "Index.db")...) {
				for _, key := range sstabletest.Keys(c.t, index) {
					holders[key] = append(holders[key], node.Address)
				}
			}
		}
		if len(holders) < 200 {
			c.t.Fatalf("the files of graph %d have only %d keys", factor, len(holders))
		}
		for key, nodes := range holders {
			if nodes = slices.Compact(nodes); !slices.Equal(nodes, owners(key)) {
				c.t.Fatalf("in graph %d, the key %x is on %v, and belongs on %v", factor, key, nodes, owners(key))
			}
		}
		g.holds(c.want[factor]...)
	}
}

// startFrozen stops a load that has read the ring, and has yet to write.
func (c *cluster) startFrozen(factor int, args []string) *process {
	p := c.graphs[factor].start(loadCommand(with(args, "--verbose"))...)
	return p.signalWhen(syscall.SIGSTOP, func() bool { return strings.Contains(p.stderr.String(), "read: started") })
}

var uncompacted = []string{
	"storage.cql.compaction-strategy-class=SizeTieredCompactionStrategy", "storage.cql.compaction-strategy-options=enabled,false",
	"ids.authority.wait-time=1000", "storage.cql.init-wait-time=500",
}

// startDataCenters starts a ring in which racks decide, with a graph for each way to replicate. Nothing is compacted.
func startDataCenters(t *testing.T) *cluster {
	places := []string{"datacenter1 a", "datacenter1 a", "datacenter1 b", "east a", "datacenter1 b"}
	c := &cluster{t: t, graphs: map[int]*graph{}, want: map[int][]string{}}
	c.Cassandra = testservers.StartCassandra(t, testservers.CassandraOptions{
		Addresses: []string{"127.0.0.31", "127.0.0.32", "127.0.0.33", "127.0.0.34"},
		YAML:      map[string]any{"endpoint_snitch": "GossipingPropertyFileSnitch", "num_tokens": 256, "materialized_views_enabled": true},
		Flags:     []string{"-Dcassandra.test.flush_local_schema_changes=false"},
		Files: func(node int) map[string]string {
			dataCenter, rack, _ := strings.Cut(places[node], " ")
			return map[string]string{"cassandra-rackdc.properties": fmt.Sprintf("dc=%s\nrack=%s\n", dataCenter, rack)}
		},
	})
	c.awaitPeers()
	const byTopology, options = "storage.cql.replication-strategy-class=NetworkTopologyStrategy", "storage.cql.replication-strategy-options="
	for factor, replication := range map[int][]string{
		0: {"storage.cql.replication-factor=2"},
		1: {byTopology, options + "datacenter1,1,east,1"},
		2: {byTopology, options + "datacenter1,2"},
		3: {byTopology, options + "datacenter1,3,east,1"},
	} {
		c.graphs[factor] = newGraph(t, c.GraphSettings(with(replication, uncompacted...)...)...)
		c.graphs[factor].applySchema(chainSchema)
	}
	return c
}

// awaitPeers returns once each node lists all others, since a driver knows only the nodes that its first one lists.
func (c *cluster) awaitPeers() {
	giveUp := time.Now().Add(3 * time.Minute)
	for _, node := range c.Nodes {
		for peers := 0; peers < len(c.Nodes)-1; time.Sleep(time.Second) {
			if time.Now().After(giveUp) {
				c.t.Fatalf("%s lists only %d peers", node.Address, peers)
			}
			must(c.t, c.ask(node, func(s *gocql.Session) error {
				return s.Query("SELECT count(tokens) FROM system.peers_v2").Scan(&peers)
			}))
		}
	}
}

func TestPlacementOnRacksAndDataCenters(t *testing.T) {
	c := startDataCenters(t)
	all := []int{0, 1, 2, 3}
	streams := func(factors ...int) {
		t.Helper()
		for _, factor := range factors {
			c.graphs[factor].load(0, c.more(factor, byStream...)...)
		}
	}

	c.step("each key reaches its replicas and no other node")
	streams(all...)
	c.isPlacedRight(all...)

	c.step("nothing is streamed while a node joins")
	waiting := c.more(2, "--engine", "sstable", "--sstable-dir", "tables", "--deliver")
	c.graphs[2].load(0, with(waiting, "none")...)
	overtaken := c.more(3, byStream...)
	frozen := c.startFrozen(3, overtaken)
	joining := c.AddNode("127.0.0.35", nil, "-Dcassandra.write_survey=true") // which keeps it from finishing
	refused := c.more(1, byStream...)
	c.graphs[1].load(1, refused...).says(joining.Address, "is joining")

	c.step("nor by a ring that has changed since")
	nodetool(t, joining, "join")
	c.settle()
	for _, node := range c.Nodes[:4] {
		nodetool(t, node, "cleanup")
	}
	frozen.signalWhen(syscall.SIGCONT, func() bool { return true }).exits(1).says("the ring is changing")

	c.step("the same commands then follow the new ring")
	c.graphs[3].load(0, overtaken...)
	c.graphs[2].load(0, with(waiting, "stream")...)
	c.graphs[1].load(0, refused...)
	streams(0)
	c.isPlacedRight(all...)

	c.step("files are few, if memory allows")
	c.countsFiles()

	c.step("a node dies, and the others get their share only once")
	c.streamsAroundADeath(c.Nodes[1])
	c.isPlacedRight(3)

	c.step("a view is filled too")
	c.streamsIntoAView()
}

func (c *cluster) streamsAroundADeath(dying *testservers.Node) {
	g := c.graphs[3]
	// While the node is away, the load gets no further than the copy of its ledger's entry and its claims on ids.
	sets := func() (digests []string) {
		for _, node := range c.Nodes {
			digests = append(digests, node.Files(g.Keyspace, "*", "Digest.crc32")...)
		}
		return digests
	}
	nodetool(c.t, dying, "flush")
	before := sets()
	p := c.startFrozen(3, with(c.more(3, byStream...), "--retry-for", "10m"))
	dying.CutPower() // Its commit log could bring back rows that the cleanup took.
	p.signalWhen(syscall.SIGCONT, func() bool { return true })
	p.signalWhen(noSignal, func() bool { return len(sets()) > len(before) })
	dying.Start()
	p.exits(0).says(dying.Address, "does not answer")
	c.settle()

	seen := map[string]bool{}
	for _, path := range without(sets(), before) {
		digest, err := os.ReadFile(path)
		must(c.t, err)
		set := filepath.Join(filepath.Dir(path), string(digest))
		if seen[set] {
			c.t.Errorf("%s was sent twice", path)
		}
		seen[set] = true
	}
}

func (c *cluster) streamsIntoAView() {
	g := c.graphs[2]
	must(c.t, c.ask(c.Nodes[0], func(s *gocql.Session) error {
		return s.Query(fmt.Sprintf(`CREATE MATERIALIZED VIEW %s.by_column AS SELECT * FROM %[1]s.edgestore
			WHERE key IS NOT NULL AND column1 IS NOT NULL PRIMARY KEY (column1, key)`, g.Keyspace)).Exec()
	}))
	g.load(0, c.more(2, byStream...)...)
	c.isPlacedRight(2)
	var cells, inView int
	must(c.t, c.ask(c.Nodes[0], func(s *gocql.Session) error {
		if err := s.Query("SELECT count(*) FROM " + g.Keyspace + ".edgestore").Scan(&cells); err != nil {
			return err
		}
		return s.Query("SELECT count(*) FROM " + g.Keyspace + ".by_column").Consistency(gocql.All).Scan(&inView)
	}))
	if inView != cells {
		c.t.Errorf("the view has %d of %d cells", inView, cells)
	}
}
