//go:build long

package acceptance

import (
	"fmt"
	"testing"

	"jgload/internal/testing/testservers"
)

// TestSyncOutlivesKillsAndRestarts has servers of its own. JanusGraph Server and Cassandra take turns to be killed.
func TestSyncOutlivesKillsAndRestarts(t *testing.T) {
	cassandra := testservers.StartCassandra(t, testservers.CassandraOptions{})
	server := testservers.StartJanusGraph(t, testservers.JanusGraphOptions{
		Settings: cassandra.GraphSettings("ids.num-partitions=1", "storage.cql.atomic-batch-mutate=true", "storage.buffer-size=200"),
		Flags:    []string{"-Ddatastax-java-driver.advanced.reconnection-policy.max-delay=1s"},
	})
	g, restarts := ownGraphOf(t, server), 0
	g.keyProperty, g.Keyspace = "k", "janusgraph"
	g.applySchema(shopSchema)
	restart := func() {
		process := []*testservers.Process{server.Process, cassandra.Nodes[0].Process}[restarts%2]
		process.Kill()
		process.Start()
		restarts++
	}
	for i, options := range []testservers.MySQLOptions{{Binlog: true, MariaDB: true}, {Binlog: true, GTID: true}} {
		audited := i == 1
		g.subtest(fmt.Sprint(options, " audited=", audited), func(g *graph) {
			g.dropEverything()
			follower{g, testservers.StartMySQL(g.t, options), options.String()}.followsAtRandom(*firstSeed+uint64(i), 50, audited, restart)
		})
	}
}

func TestSyncTakesAMillionRowsInBoundedMemory(t *testing.T) {
	const rows, memory = 1_000_000, 128 << 20
	f := follower{newGraph(t), testservers.StartMySQL(t, testservers.MySQLOptions{Binlog: true, GTID: true}), "million"}
	f.sql("CREATE TABLE t (id INT PRIMARY KEY, body TEXT)")
	job := f.job("\n- {table: t, vertices: {v: {label: Row, key: number, properties: {number: id, body: body}}}}", "--memory", fmt.Sprint(memory))
	f.catchUp(0, job)
	// Uncompressed, the transaction is larger than the memory.
	f.sql("SET binlog_transaction_compression = ON; INSERT INTO t " + numbers(rows, "n, CONCAT(n, REPEAT('-', 200))"))
	p := f.start(with(job, "--until-caught-up")...)
	peak := p.peakResidentBytes()
	p.exits(0).changes(fmt.Sprint(rows, 0, 0))
	if t.Logf("peak resident memory: %d MiB", peak>>20); peak > memory {
		t.Errorf("it took %d MiB", peak>>20)
	}
	f.answers(`g.V().has('number', within(0, 499999, 999999, 1000000)).values('body').map { it.get().replace('-', '') }.order()`, "0 499999 999999")
	f.run(0, "verify")
}

func TestSyncOnOtherGraphs(t *testing.T) {
	graphs := map[string]func(t *testing.T) testservers.JanusGraphOptions{
		"HBase": func(t *testing.T) testservers.JanusGraphOptions {
			return testservers.JanusGraphOptions{HBase: testservers.StartHBase(t), YAML: map[string]any{"maxContentLength": 65536}}
		},
		"JanusGraph 1.0": func(t *testing.T) testservers.JanusGraphOptions {
			return testservers.JanusGraphOptions{Version: "1.0.0", Settings: testservers.StartCassandra(t, testservers.CassandraOptions{Version: "4.1.10"}).GraphSettings()}
		},
	}
	for name, options := range graphs {
		t.Run(name, func(t *testing.T) {
			g := ownGraphOf(t, testservers.StartJanusGraph(t, options(t)))
			g.keyProperty = "k"
			g.applySchema(shopSchema)
			server := testservers.StartMySQL(t, testservers.MySQLOptions{Binlog: true})
			follower{g, server, "random"}.followsAtRandom(3, 3, true, func() {})
			g.dropEverything()
			server.Empty(t)
			syncDrift(follower{g, server, "drift"})
		})
	}
}
