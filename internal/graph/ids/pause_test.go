//go:build long

package ids_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"jgload/internal/testing/testgraph"
	"jgload/internal/testing/testservers"
)

// Cassandra stands still again and again, for longer than a claim may take to write.
func TestClaimsThroughPauses(t *testing.T) {
	ring := testservers.StartCassandra(t, testservers.CassandraOptions{})
	g := testgraph.New(t, ring.GraphSettings(fmt.Sprint("ids.block-size=", blockSize), "cluster.max-partitions=2", "ids.authority.wait-time=200")...)
	session, settings := connect(t, g)

	var pausing sync.WaitGroup
	defer pausing.Wait()
	pausing.Go(func() {
		for range 5 {
			ring.Nodes[0].Pause()
			time.Sleep(3 * settings.Wait())
			ring.Nodes[0].Resume()
			time.Sleep(settings.Wait() * 7 / 2)
		}
	})
	race(t, g, session, settings)
}
