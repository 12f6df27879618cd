//go:build long

package acceptance

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"jgload/internal/testing/testservers"
)

// countsFiles prints how many files a node gets, and what compaction they leave it. It needs five nodes.
func (c *cluster) countsFiles() {
	const groupsOfANode = 6 // it shares a range with two of the other four
	node := c.Nodes[0]
	// With the smaller memory, a worker can keep the sets of only seven of the ten groups open.
	for memory, parts := range map[string]int{"2GiB": 2, "192MiB": 4} {
		g := newGraph(c.t, c.GraphSettings(with(uncompacted, "storage.cql.replication-factor=3")...)...)
		g.startBare(nil, binary, "generate", "--vertices", "100000", "--edges", "500000", "--out", "made").exits(0)
		g.load(0, with(byStream, "made", "--workers", fmt.Sprint(parts), "--memory", memory)...)

		files, size := dataOf(c.t, node, g.Keyspace)
		// The copy of the schema's cells is one more part.
		if files == 0 || memory == "2GiB" && files > groupsOfANode*(parts+1) {
			c.t.Errorf("with %s, a node got %d files", memory, files)
		}
		compactions, read := c.compactsAway(node, g.Keyspace)
		left, _ := dataOf(c.t, node, g.Keyspace)
		c.t.Logf("with %s, a node got %d files of %d bytes; %d compactions read %d bytes, and left %d files",
			memory, files, size, compactions, read, left)
	}
}

func dataOf(t *testing.T, node *testservers.Node, keyspace string) (files int, size int64) {
	for _, path := range node.Files(keyspace, "edgestore", "Data.db") {
		stat, err := os.Stat(path)
		must(t, err)
		files++
		size += stat.Size()
	}
	return files, size
}

// compactsAway lets a node compact edgestore until it has no more to do, and returns what that took.
func (c *cluster) compactsAway(node *testservers.Node, keyspace string) (compactions int, read int64) {
	nodetool(c.t, node, "enableautocompaction", keyspace)
	giveUp := time.Now().Add(10 * time.Minute)
	for isIdle := false; !isIdle; time.Sleep(time.Second) {
		if time.Now().After(giveUp) {
			c.t.Fatalf("%s is still compacting", node.Address)
		}
		stats := strings.Join(strings.Fields(nodetool(c.t, node, "compactionstats")), " ")
		isIdle = strings.Contains(strings.ReplaceAll(stats, ":", ""), "pending tasks 0") && !strings.Contains(stats, keyspace)
	}
	must(c.t, c.ask(node, func(s *gocql.Session) error {
		return s.Query(`SELECT count(*), sum(bytes_in) FROM system.compaction_history
			WHERE keyspace_name = ? AND columnfamily_name = 'edgestore' ALLOW FILTERING`, keyspace).Scan(&compactions, &read)
	}))
	return compactions, read
}
