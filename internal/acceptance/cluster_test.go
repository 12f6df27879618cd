//go:build long

package acceptance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"jgload/internal/testing/testservers"
)

// cluster is a ring with vnodes, and a graph for each replication factor.
type cluster struct {
	*testservers.Cassandra
	t      *testing.T
	graphs map[int]*graph
	want   map[int][]string
	next   int
}

// JanusGraph reads at ONE, so no replica can mend another.
func startCluster(t *testing.T) *cluster {
	c := &cluster{t: t, graphs: map[int]*graph{}, want: map[int][]string{}}
	c.Cassandra = testservers.StartCassandra(t, testservers.CassandraOptions{Addresses: []string{"127.0.0.11", "127.0.0.12", "127.0.0.13"}})
	for factor := 1; factor <= 3; factor++ {
		c.graphs[factor] = c.newGraph(factor)
		c.graphs[factor].applySchema(chainSchema)
	}
	return c
}

func (c *cluster) newGraph(factor int, settings ...string) *graph {
	return newGraph(c.t, c.GraphSettings(with(settings, "storage.cql.replication-strategy-class=NetworkTopologyStrategy",
		fmt.Sprint("storage.cql.replication-strategy-options=datacenter1,", factor),
		"storage.cql.read-consistency-level=ONE", "ids.authority.wait-time=500")...)...)
}

// step logs where a long test is, and since when.
func (c *cluster) step(name string) {
	c.t.Helper()
	c.t.Log(time.Now().Format(time.TimeOnly), name)
}

// more returns the arguments that add a further chain to a graph.
func (c *cluster) more(factor int, flags ...string) []string {
	const size, degree = 100, 2
	c.next += size
	c.want[factor] = append(c.want[factor], chain(c.next, size, degree)...)
	return with(c.graphs[factor].writeChain(c.next, size, degree), flags...)
}

// ask runs a task on a session with one node.
func (c *cluster) ask(node *testservers.Node, task func(*gocql.Session) error) error {
	config := gocql.NewCluster(node.CQL)
	config.HostFilter, config.Timeout, config.Consistency = gocql.WhiteListHostFilter(node.Address), time.Minute, gocql.One
	session, err := config.CreateSession()
	if err != nil {
		return err
	}
	defer session.Close()
	return task(session)
}

// settle returns once every node reaches all others, and JanusGraph's driver has had the time to reconnect.
func (c *cluster) settle() {
	c.t.Helper()
	for _, node := range c.Nodes {
		for began := time.Now(); ; time.Sleep(300 * time.Millisecond) {
			err := c.ask(node, func(s *gocql.Session) error {
				return s.Query("SELECT count(*) FROM " + c.graphs[3].Keyspace + ".txlog").Consistency(gocql.All).Exec()
			})
			if err == nil {
				break
			} else if time.Since(began) > 2*time.Minute {
				c.t.Fatal(err)
			}
		}
	}
	time.Sleep(2 * time.Second)
}

// ticketUpdate is a graph at replication 2 whose tickets get new states, and whose edges get a new sort key.
type ticketUpdate struct{ *graph }

const ringTickets = 400

func (c *cluster) loadTickets() ticketUpdate {
	u := ticketUpdate{c.newGraph(2, "storage.write-time=10000")}
	u.applySchema(ticketSchema)
	u.load(0, with(byStream, u.files("open", 1)...)...)
	return u
}

// files lets half of the tickets share a state, whose entries go by a range. Each of the others has an index row to itself.
func (u ticketUpdate) files(state string, at int) []string {
	tickets, edges := []string{"~id,~label,state"}, []string{"~from,~to,~label,at"}
	for i := range ringTickets {
		own := []string{"", fmt.Sprint(i)}[i%2]
		tickets = append(tickets, fmt.Sprintf("t%d,ticket,%s%s", i, state, own))
		edges = append(edges, fmt.Sprintf("t%d,t%d,sent,%d", i, (i+1)%ringTickets, at))
	}
	return []string{u.file(state+".csv", tickets...), u.file(state+"-sent.csv", edges...)}
}

func (u ticketUpdate) run() {
	u.t.Helper()
	job := u.load(0, slices.Concat(byStream, updating, []string{"--rescan", "--scan", "sstable"}, u.files("closed", 2))...)
	if phases := job.report().Phases; !slices.Contains(phases, struct{ Name string }{"scan graph"}) {
		u.t.Errorf("the update was no join: %v", phases)
	}
	if changed := job.loadResult().ValuesUpdated; changed != 2*ringTickets {
		u.t.Errorf("the update changed %d values", changed)
	}
}

// isWhole asks the indexes, in which a replica that missed a deletion still has the old value.
func (u ticketUpdate) isWhole() {
	u.t.Helper()
	want := fmt.Sprint("0 ", ringTickets)
	u.answers(fmt.Sprintf("['open', 'closed'].collect { s -> g.V().has('state', within([s] + (0..<%d).collect { s + it })).count().next() }",
		ringTickets), want)
	u.answers("[1, 2].collect { g.V().local(outE('sent').has('at', it)).count().next() }", want)
}

func (c *cluster) bytesBetweenNodes() (sum int64) {
	for _, node := range c.Nodes {
		var sent int64
		if err := c.ask(node, func(s *gocql.Session) error {
			return s.Query("SELECT sum(sent_bytes) FROM system_views.internode_outbound").Scan(&sent)
		}); err != nil {
			c.t.Fatal(err)
		}
		sum += sent
	}
	return sum
}

func TestAClusterOfThreeNodes(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	one, two, three := c.graphs[1], c.graphs[2], c.graphs[3]
	update := c.loadTickets()

	c.step("a batch goes to the node that owns all its keys, so with one replica no data passes between nodes")
	random, lines := rand.New(rand.NewPCG(1, 1)), []string{"~id,text"}
	for i := range 5000 {
		lines = append(lines, fmt.Sprint(i, ",", randomLetters(random, 1000)))
	}
	before := c.bytesBetweenNodes()
	written := one.load(0, with(byCQL, one.file("v.csv", lines...))...).loadResult().BytesWritten
	if passed := c.bytesBetweenNodes() - before; passed == 0 || passed > written/5 {
		t.Errorf("%d bytes passed between the nodes for %d written", passed, written)
	}

	c.step("both engines load, and import is refused")
	for factor, g := range map[int]*graph{2: two, 3: three} {
		g.load(0, c.more(factor, "--engine", "cql", "--consistency", "all")...)
		// This comes last, since a later job's reads at QUORUM would mend a replica.
		args := c.more(factor)
		g.load(2, with(args, byImport...)...).says("--deliver import feeds one node")
		g.load(0, with(args, "--engine", "sstable")...).says("delivery: stream")
		g.holds(c.want[factor]...) // JanusGraph reads its schema at QUORUM, and then keeps it.
	}

	c.step("an update joins, and streams its deletions")
	update.run()
	update.isWhole()

	c.step("each node is down in turn")
	for i, node := range c.Nodes {
		node.Stop()
		two.holds(c.want[2]...)
		three.holds(c.want[3]...)
		update.isWhole()
		var waiting *process
		switch i {
		case 2:
			c.step("--consistency decides whether that stops a load")
			args := c.more(3, byCQL...)
			three.load(1, with(args, "--consistency", "ALL", "--retry-for", "1s")...).says("ALL", "--retry-for")
			three.load(0, args...)
		case 1:
			c.step("streaming waits for the node")
			waiting = three.start(loadCommand(c.more(3, byStream...))...)
		}
		node.Start()
		if c.settle(); waiting != nil {
			waiting.exits(0).says("does not answer")
		}
	}
	update.verifies()

	c.step("a node is killed and restarts in the middle of a load")
	load := three.start(loadCommand(c.more(3, "--engine", "cql", "--rate", "10"))...)
	load.signalWhen(noSignal, func() bool { return three.job("last").State == "writing" })
	c.Nodes[1].Kill()
	c.Nodes[1].Start()
	load.exits(0)
	c.settle()
	// A node that was away lacks writes at QUORUM until its hints arrive, or a read at ALL mends it.
	for _, table := range []string{"edgestore", "graphindex"} {
		if err := c.ask(c.Nodes[0], func(s *gocql.Session) error {
			return s.Query("SELECT count(*) FROM " + three.Keyspace + "." + table).Consistency(gocql.All).Exec()
		}); err != nil {
			t.Fatal(err)
		}
	}
	three.holds(c.want[3]...)

	c.step("a node joins between writing and delivery")
	args := c.more(2, "--engine", "sstable", "--sstable-dir", "tables", "--deliver")
	two.load(0, with(args, "none")...)
	c.AddNode("127.0.0.14", nil)
	c.settle()
	if phases := two.load(0, with(args, "stream")...).report().Phases; !slices.Contains(phases, struct{ Name string }{"encode"}) {
		t.Errorf("files that the new ring divides were not written anew: %v", phases)
	}
	for _, node := range c.Nodes[:3] {
		node.Stop()
		two.holds(c.want[2]...)
		node.Start()
		c.settle()
	}
	two.verifies(args[:4]...)
}
