//go:build servers

package ids_test

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"jgload/internal/client/cassandra"
	"jgload/internal/graph"
	"jgload/internal/graph/ids"
	"jgload/internal/janus"
	"jgload/internal/store/direct"
	"jgload/internal/testing/testgraph"
)

const blockSize = 20

func TestClaims(t *testing.T) {
	g := testgraph.New(t, fmt.Sprint("ids.block-size=", blockSize), "cluster.max-partitions=2")
	session, settings := connect(t, g)
	authority := func(name string) *ids.Authority {
		return &ids.Authority{Table: direct.New(session).Claims(settings), Settings: settings, Claimer: name}
	}
	wantHolds := func(t *testing.T, name string, pool ids.Pool, want bool) {
		t.Helper()
		if got, err := authority(name).Holds(t.Context(), janus.VertexIDs, pool, blockSize); err != nil || got != want {
			t.Errorf("%s: Holds = %v, %v; want %v", name, got, err, want)
		}
	}

	pools := race(t, g, session, settings)
	for i, pool := range pools {
		wantHolds(t, fmt.Sprint("claimer", i), pool, true)
	}
	wantHolds(t, "claimer1", pools[0], false)

	// This takes several writes.
	large, err := authority("large").Extend(t.Context(), janus.VertexIDs, nil, 450*blockSize+1)
	if err != nil || large.Size() <= 450*blockSize {
		t.Fatalf("a large claim won %d ids (error: %v)", large.Size(), err)
	}
	wantHolds(t, "large", large, true)
	if _, err := authority("greedy").Extend(t.Context(), janus.VertexIDs, nil, settings.IDLayout().CounterLimit(janus.VertexIDs)); err == nil {
		t.Error("more ids were claimed than the graph has")
	}

	if err := session.Exec(t.Context(), `TRUNCATE `+session.Table(settings.IDTable)); err != nil {
		t.Fatal(err)
	}
	wantHolds(t, "large", large, false)
}

// race has two claimers race each other and the server, for as long as it takes ids from their partition.
// It fails if two get the same id, and returns what the claimers won.
func race(t *testing.T, g *testgraph.Graph, session *cassandra.Session, settings janus.Settings) []ids.Pool {
	pools, serverDone := make([]ids.Pool, 2), make(chan struct{})
	var group errgroup.Group
	for i := range pools {
		group.Go(func() (err error) {
			authority := &ids.Authority{Table: direct.New(session).Claims(settings), Settings: settings, Claimer: fmt.Sprint("claimer", i)}
			for done := false; !done && err == nil; {
				pools[i], err = authority.Extend(t.Context(), janus.VertexIDs, pools[i], pools[i].Size()+3*blockSize)
				select {
				case <-serverDone:
					done = true
				case <-time.After(settings.Wait()): // leaves the others a chance
				}
			}
			return err
		})
	}
	created, err := g.Client.Submit(t.Context(), `
		def made = []
		while (made.size() < 100) {
		  def id = graph.addVertex().id()
		  graph.tx().commit()
		  if (graph.getIDManager().getPartitionId(id) == partition) made << id
		}
		made`, map[string]any{"partition": int64(settings.IDLayout().Partition)})
	close(serverDone)
	if claimErr := group.Wait(); err != nil || claimErr != nil || len(created) != 100 {
		t.Fatalf("the server made %d vertices (error: %v), and the claimers ended with %v", len(created), err, claimErr)
	}
	owners := map[uint64]string{}
	for _, id := range created {
		owners[uint64(id.(int64))] = "the server"
	}
	for i, pool := range pools {
		name, numbering := fmt.Sprint("claimer", i), pool.Numbering(settings.IDLayout(), janus.VertexIDs)
		for n := range pool.Size() {
			id := numbering.ID(n)
			if owners[id] != "" {
				t.Fatalf("both %s and %s have the id %d", owners[id], name, id)
			}
			owners[id] = name
		}
	}
	return pools
}

func connect(t *testing.T, g *testgraph.Graph) (*cassandra.Session, janus.Settings) {
	opened, err := graph.Connection{GremlinURL: g.URL, Graph: g.Name}.Open(t.Context(), graph.ToReadDirectly, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(opened.Close)
	return opened.Cluster().Session, opened.Info.Settings
}
