package graph

import (
	"cmp"
	"context"
	"errors"
	"time"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/gremlin"
	"jgload/internal/job"
	"jgload/internal/store"
	"jgload/internal/store/direct"
	"jgload/internal/store/search"
	"jgload/internal/store/server"
	"jgload/internal/work"
	"jgload/schema"
)

// Purpose is what a graph is opened for.
type Purpose int

// The first three reach Cassandra where the graph allows that, and otherwise only its server. The others refuse such a graph.
const (
	ToRead Purpose = iota
	ToWrite
	// ToAmend is for a job that claims no ids, and adds nothing that a constraint could forbid.
	ToAmend
	ToReadDirectly
	ToWriteDirectly
)

// NoSearch in Connection.Search leaves the search server to JanusGraph.
const NoSearch = search.None

// Opener is a way to a graph.
type Opener interface {
	Open(ctx context.Context, purpose Purpose, notice func(string)) (*Graph, error)
}

// Connection is the way to a graph on real servers. loader.Connection describes its fields.
type Connection struct {
	GremlinURL  string
	Graph       string
	Cassandra   []string
	Keyspace    string
	GraphConfig string

	GremlinAccess, CassandraAccess schema.Access
	StreamAccess, JMXAccess        schema.Access

	Search       []string
	SearchAccess schema.Access

	ServerOnly bool
	Scan       string

	Consistency string
	RetryFor    time.Duration
}

func (c Connection) gremlinConfig() gremlin.Config {
	url := cmp.Or(c.GremlinURL, "ws://127.0.0.1:8182/gremlin")
	return gremlin.Config{URL: url, Graph: cmp.Or(c.Graph, "graph"), Access: c.GremlinAccess}
}

// Open implements Opener.
func (c Connection) Open(ctx context.Context, purpose Purpose, notice func(string)) (*Graph, error) {
	check := (*store.Info).CheckReadable
	switch purpose {
	case ToWrite, ToWriteDirectly:
		check = (*store.Info).Check
	case ToAmend:
		check = (*store.Info).CheckWritable
	}
	if purpose == ToReadDirectly || purpose == ToWriteDirectly {
		c.ServerOnly = false
		return c.openIf(ctx, purpose, check, notice)
	}
	why := ""
	if !c.ServerOnly {
		g, err := c.openIf(ctx, purpose, check, notice)
		if _, isUncovered := errors.AsType[store.Uncovered](err); !isUncovered {
			return g, err
		}
		why = ", as " + err.Error()
		c.ServerOnly = true
	}
	g, err := c.openIf(ctx, purpose, (*store.Info).CheckCells, notice)
	if err != nil {
		return nil, err
	}
	g.WhyServer = why
	return g, nil
}

// Check refuses values that no graph could be opened with.
func (c Connection) Check() error {
	if _, err := cassandra.ParseConsistency(c.Consistency); err != nil {
		return work.Refuse("--consistency %v", err)
	}
	if err := job.CheckChoice("--scan", c.Scan, "auto", ScanFiles, ScanCQL); err != nil {
		return err
	}
	if c.ServerOnly && c.Scan == ScanFiles {
		return work.Refuse("--scan sstable needs Cassandra itself, and this graph is reached through its server alone")
	}
	if c.RetryFor < 0 {
		return work.Refuse("--retry-for must not be negative")
	}
	return c.searchAddress().Check()
}

func (c Connection) searchAddress() search.Address {
	return search.Address{URLs: c.Search, GraphConfig: c.GraphConfig, Access: c.SearchAccess}
}

// OpenSchema reaches no more than the server.
func (c Connection) OpenSchema(ctx context.Context) (*schema.Graph, error) {
	config := c.gremlinConfig()
	return schema.ConnectWith(ctx, config.URL, config.Graph, config.Access)
}

// openIf connects to a graph whose settings pass a check.
func (c Connection) openIf(ctx context.Context, purpose Purpose, check func(*store.Info) error, notice func(string)) (_ *Graph, err error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	through, err := server.Dial(ctx, c.gremlinConfig(), c.RetryFor)
	if err != nil {
		return nil, err
	}
	g := &Graph{Store: through}
	defer func() {
		if err != nil {
			g.Close()
		}
	}()
	if err := g.ReadCatalog(ctx); err != nil {
		return nil, err
	}
	if err := check(g.Info); err != nil {
		return nil, err
	}
	if c.ServerOnly {
		return g, g.ReadLedger(ctx)
	}
	address := direct.Address{Hosts: c.Cassandra, Keyspace: c.Keyspace, GraphConfig: c.GraphConfig, Access: c.CassandraAccess}
	config, err := direct.Locate(g.Info, address, notice)
	if err != nil {
		return nil, err
	}
	config.Consistency, _ = cassandra.ParseConsistency(c.Consistency)
	config.RetryFor = c.RetryFor
	config.Notice = notice
	cluster, err := direct.Connect(ctx, g.Info, config)
	if err != nil {
		return nil, err
	}
	g.Store = cluster.Store(through, g.Info.Settings)
	g.cluster = &Cluster{Cluster: cluster, Connection: c}
	c.addSearch(&g.Store, purpose, notice)
	return g, g.ReadLedger(ctx)
}

// addSearch lets a direct store reach the servers of its mixed indexes. Nothing is sent to them yet.
func (c Connection) addSearch(s *store.Store, purpose Purpose, notice func(string)) {
	if c.searchAddress().IsNone() {
		return
	}
	servers := &search.Servers{
		Backends: s.SearchBackends, Address: c.searchAddress(), RetryFor: c.RetryFor, Notice: notice,
		OnlyReads: purpose == ToRead || purpose == ToReadDirectly,
	}
	closeOthers := s.Close
	s.Search = servers
	s.Close = func() {
		servers.Close()
		closeOthers()
	}
}

// Cluster is the Cassandra behind a direct graph, with the logins for it.
type Cluster struct {
	*direct.Cluster
	Connection Connection
}

// Cluster is for package route, which delivers SSTables to it. It is nil unless the graph is direct, and on a real Cassandra.
func (g *Graph) Cluster() *Cluster { return g.cluster }
