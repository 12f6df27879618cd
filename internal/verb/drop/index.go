package drop

import (
	"context"
	"fmt"
	"time"

	"jgload/internal/graph"
	"jgload/internal/graph/erase"
	"jgload/internal/janus"
	"jgload/internal/stage/traces"
	"jgload/internal/step/amend"
	"jgload/internal/work"
)

// emptyIndex disables an index, and deletes its entries. It returns their number, if it can tell.
func (d *dropper) emptyIndex(ctx context.Context) (entries *int64, err error) {
	if err := d.checkIndex(ctx); err != nil {
		return nil, err
	}
	if d.DryRun {
		return d.countEntries(ctx)
	}
	if err := d.begin(ctx); err != nil {
		return nil, err
	}
	changed, err := d.change(ctx, "disabling", func() ([]uint64, error) { return d.Graph.Shrinker.Disable(ctx, d.ID) })
	if err != nil {
		return nil, err
	}
	if err := d.await(ctx, changed, "disabled"); err != nil {
		return nil, err
	}
	if err := d.restartSyncs(ctx); err != nil {
		return nil, err
	}
	if d.isMixed {
		return d.discardDocuments(ctx)
	}
	eraseAll := d.eraseDirectly
	if !d.Graph.IsDirect() {
		eraseAll = d.eraseThroughServer
	}
	count, err := eraseAll(ctx)
	return &count, err
}

func (d *dropper) checkIndex(ctx context.Context) error {
	isReindexing, err := d.Graph.Shrinker.IsReindexing(ctx, d.ID)
	if err != nil {
		return err
	}
	if isReindexing {
		return work.Refuse("the server is reindexing the %v, and would enable it at the end; wait until `jgload schema status` "+
			"shows that no more", d.Subject)
	}
	if err := d.checkLedger(ctx); err != nil {
		return err
	}
	if d.isMixed { // or else it would be left disabled, with an unfinished job that blocks the graph
		return d.Graph.Mixed.Reach(ctx, d.Name)
	}
	return d.checkRows(ctx)
}

// checkRows refuses to have the server leave a vertex with more tombstones than it can read past. Nobody reads the rows of a
// composite index again.
func (d *dropper) checkRows(ctx context.Context) error {
	g := d.Graph
	if g.IsDirect() || !g.Info.OnCassandra() || d.Kind == graphIndex {
		return nil
	}
	now := g.Info.Settings.WriteTime(time.Now())
	plan := erase.NewPlan(d.Run.Space)
	if _, err := d.scanEntries(ctx, traces.Erasure{Plan: plan, Time: now, Singly: true}); err != nil {
		return err
	}
	remedy := "leave out --engine gremlin and --server-only"
	if g.WhyServer != "" {
		remedy = graph.RaiseLimit
	}
	return g.KeepReadable(ctx, d.Run, plan, graph.Deleter{Job: d.entry.ID, Until: now, ServerRemedy: remedy})
}

func (d *dropper) scanEntries(ctx context.Context, to traces.Erasure) (int64, error) {
	source, err := d.source(ctx, "scan")
	if err != nil {
		return 0, err
	}
	return source.Entries(ctx, traces.Index{ID: d.ID, IsVertexCentric: d.Kind != graphIndex, OnEdges: d.onEdges}, to)
}

// countEntries cannot count those of a composite index through the server. A search backend that fails to costs only the figure,
// as it does for an index that has been discarded.
func (d *dropper) countEntries(ctx context.Context) (*int64, error) {
	switch {
	case d.isMixed:
		if documents, err := d.Graph.Mixed.Count(ctx, d.Name); err == nil {
			return &documents, nil
		}
	case d.Graph.IsDirect() || d.Kind != graphIndex:
		count, err := d.scanEntries(ctx, traces.Erasure{})
		return &count, err
	}
	return nil, context.Cause(ctx)
}

// eraseDirectly needs no check of the rows: each gets one deletion, which hides none but the index's own cells.
func (d *dropper) eraseDirectly(ctx context.Context) (int64, error) {
	edits := amend.NewEdits(d.Run.Space, d.Graph.Info.Settings.WriteTime(time.Now()), [janus.Tables]int64{})
	count, err := d.scanEntries(ctx, traces.Erasure{Plan: edits.Deletions, Time: edits.Time})
	if err != nil {
		return 0, err
	}
	if err := d.Expect(ctx, edits.Size()); err != nil {
		return 0, err
	}
	if err := d.Take(ctx); err != nil { // to record the engine and its files
		return 0, err
	}
	if err := d.Apply(ctx, edits); err != nil {
		return 0, err
	}
	// A server that still had a copy cached could not read its vertex once the definition is gone.
	return count, d.Graph.ClearCache(ctx)
}

// eraseThroughServer repeats the server's job for a vertex-centric index, of which that deletes only so many at each vertex.
func (d *dropper) eraseThroughServer(ctx context.Context) (total int64, _ error) {
	for {
		deleted, err := d.haveServerEmpty(ctx)
		total += deleted
		if err != nil || d.Kind == graphIndex {
			return total, err
		}
		left, err := d.scanEntries(ctx, traces.Erasure{})
		switch {
		case err != nil || left == 0:
			return total, err
		case deleted == 0:
			return total, fmt.Errorf("the server has left %d entries of the %v, so that stays disabled; see the server's log", left, d.Subject)
		}
	}
}

func (d *dropper) discardDocuments(ctx context.Context) (*int64, error) {
	documents, err := d.countEntries(ctx)
	if err != nil {
		return nil, err
	}
	_, err = d.haveServerEmpty(ctx)
	return documents, err
}

func (d *dropper) haveServerEmpty(ctx context.Context) (deleted int64, err error) {
	d.Run.Begin("delete", 0)
	_, err = d.change(ctx, "emptying", func() ([]uint64, error) {
		return nil, d.Graph.Shrinker.Empty(ctx, d.ID, func(soFar int64) {
			d.Run.Space.Done.Add(soFar - deleted)
			deleted = soFar
		})
	})
	return deleted, err
}
