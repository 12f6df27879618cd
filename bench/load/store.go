package load

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"jgload/internal/testing/testgraph"
)

const addressScript = `
def node = graph.backend.storeManager.session.metadata.nodes.values().first(), address = node.endPoint.resolve()
groovy.json.JsonOutput.toJson([host: address.address.hostAddress, port: address.port, datacenter: node.datacenter])`

// store is the Cassandra under one graph.
type store struct {
	graph   *testgraph.Graph
	session *gocql.Session
	node    struct {
		Host, Datacenter string
		Port             int
	}
}

type cellCounts struct{ edgestore, graphindex int64 }

// A counter counts every cell of a graph.
type counter func(context.Context) (cellCounts, error)

func openStore(ctx context.Context, graph *testgraph.Graph) (s *store, err error) {
	s = &store{graph: graph}
	if err := graph.Client.SubmitJSON(ctx, addressScript, nil, &s.node); err != nil {
		return nil, fmt.Errorf("asking for Cassandra's address: %w", err)
	}
	cluster := gocql.NewCluster(s.node.Host)
	cluster.Port = s.node.Port
	cluster.Keyspace = graph.Keyspace
	cluster.ProtoVersion = 4
	cluster.Timeout = time.Minute
	cluster.PageSize = 20_000
	cluster.DefaultIdempotence = true
	cluster.RetryPolicy = &gocql.SimpleRetryPolicy{NumRetries: 3} // a busy node gives up on a page, which says nothing of the load
	cluster.Events.DisableSchemaEvents = true
	s.session, err = cluster.CreateSession()
	if err != nil {
		return nil, fmt.Errorf("connecting to Cassandra: %w", err)
	}
	return s, nil
}

func (s *store) close() { s.session.Close() }

// connectionSettings open the same graph in another JVM.
func (s *store) connectionSettings() []string {
	return []string{"storage.backend=cql", "storage.hostname=" + s.node.Host, fmt.Sprint("storage.port=", s.node.Port),
		"storage.cql.local-datacenter=" + s.node.Datacenter, "storage.cql.keyspace=" + s.graph.Keyspace}
}

// countCells reads every row of both tables. It pages, since count(*) times out on a large partition.
func (s *store) countCells(ctx context.Context) (cellCounts, error) {
	var edgestore, graphindex atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for query, total := range map[string]*atomic.Int64{
		"SELECT column1 FROM edgestore WHERE token(key) > ? AND token(key) <= ?":  &edgestore,
		"SELECT column1 FROM graphindex WHERE token(key) > ? AND token(key) <= ?": &graphindex,
	} {
		for _, half := range [][2]int64{{math.MinInt64, 0}, {0, math.MaxInt64}} {
			group.Go(func() error {
				for page := []byte(nil); ; {
					rows := s.session.Query(query, half[0], half[1]).WithContext(ctx).PageState(page).Iter()
					total.Add(int64(rows.NumRows()))
					page = rows.PageState()
					if err := rows.Close(); err != nil || len(page) == 0 {
						return err
					}
				}
			})
		}
	}
	if err := group.Wait(); err != nil {
		return cellCounts{}, fmt.Errorf("counting cells: %w", err)
	}
	return cellCounts{edgestore.Load(), graphindex.Load()}, nil
}
