package loader

import (
	"cmp"
	"context"
	"errors"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/gremlin"
	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/store/preflight"
	"jgload/internal/work"
	"jgload/schema"
)

// graph is an open graph: its server, its keyspace and its ledger.
type graph struct {
	server  *gremlin.Client
	info    *preflight.Graph
	session *cassandra.Session // nil if all goes through the server
	ledger  *ledger.Ledger
}

func (c Connection) gremlinConfig() gremlin.Config {
	return gremlin.Config{URL: cmp.Or(c.GremlinURL, "ws://127.0.0.1:8182/gremlin"), Graph: cmp.Or(c.Graph, "graph"), Access: c.GremlinAccess}
}

// open connects to a graph that the direct engines can write.
func (c Connection) open(ctx context.Context, notice func(string)) (*graph, error) {
	return c.openIf(ctx, notice, (*preflight.Graph).Check)
}

// openAny connects to a graph's keyspace if the graph passes a check, and otherwise only to its server, saying why.
func (c Connection) openAny(ctx context.Context, notice func(string), check func(*preflight.Graph) error) (g *graph, why string, err error) {
	if !c.ServerOnly {
		g, err = c.openIf(ctx, notice, check)
		if _, ok := errors.AsType[preflight.Uncovered](err); !ok {
			return g, "", err
		}
		why, c.ServerOnly = ", as "+err.Error(), true
	}
	g, err = c.openIf(ctx, notice, (*preflight.Graph).CheckCells)
	return g, why, err
}

// openToRead connects to a graph on any backend.
func (c Connection) openToRead(ctx context.Context, notice func(string)) (*graph, error) {
	g, _, err := c.openAny(ctx, notice, (*preflight.Graph).CheckReadable)
	return g, err
}

// openIf connects to a graph whose settings pass a check.
func (c Connection) openIf(ctx context.Context, notice func(string), check func(*preflight.Graph) error) (_ *graph, err error) {
	consistency, err := cassandra.ParseConsistency(c.Consistency)
	if err != nil {
		return nil, work.Refuse("--consistency %v", err)
	}
	if c.RetryFor < 0 {
		return nil, work.Refuse("--retry-for must not be negative")
	}
	g := &graph{}
	if g.server, err = gremlin.Dial(ctx, c.gremlinConfig()); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			g.close()
		}
	}()
	if g.info, err = preflight.Describe(ctx, g.server, nil); err != nil {
		return nil, err
	}
	if err := check(g.info); err != nil {
		return nil, err
	}
	if c.ServerOnly {
		return g, g.readLedger(ctx)
	}
	config, err := g.info.Locate(preflight.Address{Hosts: c.Cassandra, Keyspace: c.Keyspace, GraphConfig: c.GraphConfig, Access: c.CassandraAccess}, notice)
	if err != nil {
		return nil, err
	}
	config.Consistency, config.RetryFor, config.Notice = consistency, c.RetryFor, notice
	if g.session, err = preflight.Connect(ctx, config); err != nil {
		return nil, err
	}
	if err := g.info.CheckKeyspace(ctx, g.session); err != nil {
		return nil, err
	}
	return g, g.readLedger(ctx)
}

func (g *graph) readLedger(ctx context.Context) (err error) {
	if g.session == nil {
		g.ledger, err = ledger.ReadThrough(ctx, g.server)
	} else {
		g.ledger, err = ledger.Read(ctx, g.session)
	}
	if err != nil || !g.info.LedgerInVariables {
		return err
	}
	return g.ledger.TakeVariables(ctx, g.server, g.info.Wrapped)
}

func (g *graph) close() {
	g.server.Close()
	if g.session != nil {
		g.session.Close()
	}
}

// claimerPrefix begins the name under which ids are claimed.
const claimerPrefix = "jgload-"

func (g *graph) authority(entry *ledger.Job) *ids.Authority {
	return &ids.Authority{Session: g.session, Settings: g.info.Settings, Claimer: claimerPrefix + entry.ID}
}

// before returns the graph without a job's own cells.
func (g *graph) before(entry *ledger.Job) *stored.Graph {
	before := &stored.Graph{
		Cells: g.cells(), Decoder: janus.NewDecoder(g.info.Catalog), IDs: g.info.Settings.IDLayout(), Buried: g.ledger.Buried(),
	}
	if entry.State == "" { // its ids are still being claimed
		return before
	}
	if before.Own = g.owned(entry); entry.Updates > 0 && entry.Vertices.Rejected > 0 {
		before.WasTaken = func(ctx context.Context, row []byte) (bool, error) { return g.ledger.WasTaken(ctx, entry, row) }
	}
	return before
}

func (g *graph) cells() stored.Cells {
	if g.session == nil {
		return stored.ServerCells{Server: g.server}
	}
	return stored.CQLCells{Session: g.session}
}

func (g *graph) owned(entry *ledger.Job) ids.Owned {
	owned := ids.Owned{Layout: g.info.Settings.IDLayout()}
	for space, pool := range entry.Pools() {
		owned.Pools[space] = *pool
	}
	return owned
}

// withSchema runs a task on the graph's schema.
func (c Connection) withSchema(ctx context.Context, task func(*schema.Graph) ([]schema.Change, error)) ([]schema.Change, error) {
	config := c.gremlinConfig()
	g, err := schema.ConnectWith(ctx, config.URL, config.Graph, config.Access)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	return task(g)
}
