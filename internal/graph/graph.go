// Package graph is an open graph as the verbs see it: its schema, its elements, its ids and its ledger.
package graph

import (
	"context"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/store"
	"jgload/schema"
)

// Graph is an open graph.
type Graph struct {
	store.Store
	// Info is the graph's settings and catalog as they were last read.
	Info   *store.Info
	Ledger *ledger.Ledger
	// WhyServer completes a sentence with the reason why the graph is reached through its server alone, if the user did not
	// ask for that.
	WhyServer string
	// PrefersScans has a job scan rather than look up wherever that costs little more.
	PrefersScans bool

	cluster     *Cluster
	assumed     *schema.Schema // what a dry run acts as if it had applied
	ledgerReady func() error
	mixed       map[*janus.Index]*MixedIndex // those that are open
}

// New reads the catalog and the ledger of a graph in any store.
func New(ctx context.Context, s store.Store) (*Graph, error) {
	g := &Graph{Store: s}
	if err := g.ReadCatalog(ctx); err != nil {
		return nil, err
	}
	return g, g.ReadLedger(ctx)
}

// ReadLedger replaces the Ledger. Unlike Refresh, it does not need the table to exist.
func (g *Graph) ReadLedger(ctx context.Context) (err error) {
	g.Ledger, err = ledger.Read(ctx, g.LedgerTable)
	if err != nil || !g.Info.LedgerInVariables {
		return err
	}
	return g.Ledger.TakeVariables(ctx, g.LedgerVariables, g.Info.Wrapped)
}

// CreateLedger makes the ledger's table in the background. Even a run that fails waits for that, or the next command could
// meet a table that is listed and cannot be read yet.
func (g *Graph) CreateLedger(ctx context.Context, run *job.Run) {
	g.ledgerReady = run.Go(func() error { return g.Ledger.Create(context.WithoutCancel(ctx)) })
}

// AwaitLedger returns once CreateLedger is done.
func (g *Graph) AwaitLedger() error { return g.ledgerReady() }

// ClearCache has the server forget what it has read of cells that were since changed past it.
func (g *Graph) ClearCache(ctx context.Context) error {
	if !g.Info.Cache {
		return nil
	}
	return g.Cache.Clear(ctx)
}

// Elements reads the graph as it is.
func (g *Graph) Elements() *stored.Graph {
	return &stored.Graph{
		Cells: g.Cells, Decoder: janus.NewDecoder(g.Info.Catalog), IDs: g.Info.Settings.IDLayout(), DeletedRows: g.Ledger.DeletedRows(),
		KnownEdges: g.loadedEdges(), IsDirect: g.IsDirect(), PrefersScans: g.PrefersScans,
	}
}

func (g *Graph) loadedEdges() (edges int64) {
	for _, entry := range g.Ledger.Jobs {
		if entry.Stands() {
			edges += entry.Edges.Created
		}
	}
	return edges
}

// ElementsBefore reads the graph without what a job has written, so that a resumed job sees it as it first did.
func (g *Graph) ElementsBefore(entry *ledger.Job) *stored.Graph {
	before := g.Elements()
	if entry.State == "" { // its ids are still being claimed
		return before
	}
	before.Own = g.IDsOf(entry)
	if entry.Updates > 0 && entry.Vertices.Rejected > 0 {
		before.WasTaken = func(ctx context.Context, row []byte) (bool, error) { return g.Ledger.WasTaken(ctx, entry, row) }
	}
	return before
}

// HasVertices reports whether the graph holds any.
func (g *Graph) HasVertices(ctx context.Context) (bool, error) {
	vertices, err := g.Elements().EstimateVertices(ctx)
	return vertices > 0, err
}

// Count scans the graph for the elements that have some ids, until it has seen enough.
func (g *Graph) Count(ctx context.Context, owned ids.Owned, enough func(stored.Tally) bool) (stored.Tally, error) {
	elements := g.Elements()
	vertices, err := elements.EstimateVertices(ctx)
	if err != nil || vertices == 0 {
		return stored.Tally{}, err
	}
	return elements.Count(ctx, g.Info.Catalog, owned, vertices, enough)
}
