//go:build long

package acceptance

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"jgload/internal/client/groovy"
	"jgload/internal/testing/testgraph"
	"jgload/internal/testing/testservers"
)

// The releases that docs/versions.md lists. Preflight admits their series, and no other.
// JanusGraph before 1.1 cannot create its tables on Cassandra 5.0.
var versionPairs = []struct{ janusGraph, cassandra string }{
	{"0.6.4", "4.1.10"},
	{"1.0.0", "4.1.10"},
	{"1.1.0", "4.0.17"},
	{"1.1.0", "4.1.10"},
	{"1.1.0", "5.0.9"},
}

// stockLimits are those of the server's YAML file as JanusGraph ships it.
var stockLimits = map[string]any{"evaluationTimeout": 30_000, "maxContentLength": 65536}

func TestVersions(t *testing.T) {
	for _, pair := range versionPairs {
		t.Run(fmt.Sprint("JanusGraph ", pair.janusGraph, " Cassandra ", pair.cassandra), func(t *testing.T) {
			ring, in := startVersions(t, pair.janusGraph, pair.cassandra)
			in.routes = [][]string{byCQL, with(byImport, "--jmx", ring.Nodes[0].JMX), byStream, byGremlin}
			in.runsEveryVerb(t)
		})
	}
	t.Run("JanusGraph 1.1.0 Cassandra 3.11.19", func(t *testing.T) {
		_, in := startVersions(t, "1.1.0", "3.11.19")
		in.routes, in.serverOnly = [][]string{nil}, true
		in.runsEveryVerb(t)
	})
}

func startVersions(t *testing.T, janusGraph, cassandra string) (*testservers.Cassandra, installation) {
	ring := testservers.StartCassandra(t, testservers.CassandraOptions{Version: cassandra})
	server := testservers.StartJanusGraph(t, testservers.JanusGraphOptions{
		Version: janusGraph, Settings: ring.GraphSettings(), YAML: stockLimits,
	})
	ownGraphOf(t, server).answers(groovy.Store+`[org.janusgraph.graphdb.configuration.JanusGraphConstants.VERSION,
		jgloadStore.session.execute('SELECT release_version FROM system.local').one().getString(0)]`, janusGraph+" "+cassandra)
	return ring, installation{url: server.URL, settings: ring.GraphSettings()}
}

// The server has the cache of the official Docker image, and metrics. The node is as in a container that publishes only its
// CQL port: nothing listens at the addresses that it gives as its own.
func TestServersAsInDocker(t *testing.T) {
	const inside = "127.0.0.77"
	ring := testservers.StartCassandra(t, testservers.CassandraOptions{
		Seed: inside, YAML: map[string]any{"broadcast_address": inside, "broadcast_rpc_address": inside},
	})
	server := testservers.StartJanusGraph(t, testservers.JanusGraphOptions{Settings: ring.GraphSettings(), YAML: stockLimits})
	in := installation{
		url: server.URL, routes: [][]string{nil, byGremlin},
		settings: ring.GraphSettings(with(withMetrics, "cache.db-cache=true", "cache.db-cache-clean-wait=20", "cache.db-cache-time=180000",
			"cache.db-cache-size=0.05")...),
	}
	in.runsEveryVerb(t)

	t.Run("input that is large enough for SSTables", func(t *testing.T) {
		g, random := in.newGraph(t), rand.New(rand.NewPCG(1, 1))
		closedJMX := fmt.Sprint("127.0.0.1:", testservers.FreePort(t))
		for i, flags := range [][]string{nil, {"--jmx", closedJMX}} {
			rows := []string{"~id,text"}
			for row := range 400 {
				rows = append(rows, fmt.Sprint(i, "-", row, ",", randomLetters(random, 10_000)))
			}
			g.load(0, with(flags, g.file("v.csv", rows...))...).says("engine: cql", "storage port")
			g.answers("g.V().values('text').count()", fmt.Sprint(400*(i+1)))
		}
	})
}

// A server's own limit on a script's time is far too short here, and it has room for two requests.
func TestAnImpatientServer(t *testing.T) {
	ring := testservers.StartCassandra(t, testservers.CassandraOptions{})
	server := testservers.StartJanusGraph(t, testservers.JanusGraphOptions{
		Settings: ring.GraphSettings(), YAML: map[string]any{"evaluationTimeout": 1, "gremlinPool": 1, "maxWorkQueueSize": 1},
	})
	g := ownGraphOf(t, server)
	g.applySchema(chainSchema)
	g.load(0, with(g.writeChain(0, 100, 2), byCQL...)...)
	g.verifies()
	g.load(0, with(g.writeChain(100, 10_000, 2), with(byGremlin, "--workers", "8")...)...)
	g.answers("[g.V().count().next(), g.E().count().next()]", "10100 20200")
}

func graphAt(t *testing.T, url string, settings ...string) *graph {
	return &graph{Graph: testgraph.NewAt(t, url, with(settings, "ids.num-partitions=1")...), t: t, dir: t.TempDir(), keyProperty: defaultKey}
}
