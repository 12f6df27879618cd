package main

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

// stateScript asks Cassandra from inside JanusGraph Server, which spares a start of nodetool for each question.
const stateScript = `
javax.management.remote.JMXConnectorFactory.connect(
    new javax.management.remote.JMXServiceURL('service:jmx:rmi:///jndi/rmi://' + jmx + '/jmxrmi')).withCloseable { connector ->
  def metric = { name, attribute = 'Value' -> connector.getMBeanServerConnection().getAttribute(
    new javax.management.ObjectName('org.apache.cassandra.metrics:' + name), attribute) }
  def total = { name, attribute = 'Value' ->
    ['edgestore', 'graphindex'].sum { metric("type=Table,keyspace=$keyspace,scope=$it,name=$name", attribute) as long } }
  def cpu = [connector.getMBeanServerConnection(), java.lang.management.ManagementFactory.platformMBeanServer]
    .sum { it.getAttribute(new javax.management.ObjectName('java.lang:type=OperatingSystem'), 'ProcessCpuTime') }
  groovy.json.JsonOutput.toJson([cpu_seconds: cpu / 1e9, pending_compactions: metric('type=Compaction,name=PendingTasks'),
    sstables: total('LiveSSTableCount'), disk_bytes: total('LiveDiskSpaceUsed', 'Count'), memtable_bytes: total('MemtableLiveDataSize')])
}`

// store is the Cassandra under one graph.
type store struct {
	graph   *testgraph.Graph
	jmx     string
	session *gocql.Session
	node    struct {
		Host, Datacenter string
		Port             int
	}
}

// cassandraState is what Cassandra holds of a graph's two data tables, and the work it has yet to do.
type cassandraState struct {
	PendingCompactions int64   `json:"pending_compactions"` // on the whole node, running ones among them
	SSTables           int64   `json:"sstables"`
	DiskBytes          int64   `json:"disk_bytes"`
	MemtableBytes      int64   `json:"memtable_bytes"`
	CPUSeconds         float64 `json:"cpu_seconds"` // of both servers since they started
}

type cellCounts struct{ edgestore, graphindex int64 }

func openStore(ctx context.Context, graph *testgraph.Graph, jmx string) (s *store, err error) {
	s = &store{graph: graph, jmx: jmx}
	if err := graph.Client.SubmitJSON(ctx, addressScript, nil, &s.node); err != nil {
		return nil, fmt.Errorf("asking for Cassandra's address: %w", err)
	}
	cluster := gocql.NewCluster(s.node.Host)
	cluster.Port, cluster.Keyspace = s.node.Port, graph.Keyspace
	cluster.ProtoVersion, cluster.Timeout, cluster.PageSize = 4, time.Minute, 20_000
	cluster.Events.DisableSchemaEvents = true
	if s.session, err = cluster.CreateSession(); err != nil {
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

func (s *store) state(ctx context.Context) (state cassandraState, err error) {
	err = s.graph.Client.SubmitJSON(ctx, stateScript, map[string]any{"jmx": s.jmx, "keyspace": s.graph.Keyspace}, &state)
	if err != nil {
		return state, fmt.Errorf("asking Cassandra's JMX at %s (--jmx): %w", s.jmx, err)
	}
	return state, nil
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
