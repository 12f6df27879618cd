package sync

import (
	"context"
	"fmt"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/verb/sync/claims"
	"jgload/internal/verb/sync/partners"
	"jgload/internal/verb/sync/position"
	"jgload/internal/verb/sync/reconcile"
	"jgload/internal/work"
)

// runSession connects to both sides, and reports whether it came that far.
func runSession(ctx context.Context, t task, connect connector, holder *position.Holder) (wasConnected bool, _ error) {
	t.run.Begin("connect", 0)
	source, err := connect(ctx, t.tables.server, t.tables.list)
	if err != nil {
		return false, err
	}
	defer source.Close()
	for _, key := range source.Cascades() {
		if key.Child.All {
			t.status.once(fmt.Sprintf("the rows of %s that the foreign key %s changes run no statements, as with triggers", key.Child, key.Name))
		}
	}
	g, err := t.Graph.Open(ctx, graph.ToWrite, t.status.once)
	if err != nil {
		return false, err
	}
	defer g.Close()
	if !g.IsDirect() && !t.Route.MayUseServer() {
		return true, work.Refuse("the sstable and cql engines cannot write this graph%s; leave out --engine", g.WhyServer)
	}
	if err := g.Info.CheckIDs(); err != nil {
		return true, err
	}
	if t.DryRun {
		return true, dryRun(ctx, t, source, g, holder)
	}
	// JanusGraph would write the cells of a plan, and only then miss the search server.
	if err := refreshSearches(ctx, g); err != nil {
		return false, err
	}
	if err := keepInStep(ctx, t, source, g, holder); err != nil {
		return true, err
	}
	return true, refreshSearches(ctx, g)
}

// refreshSearches returns once searches in Elasticsearch show all changes. It asks through JanusGraph, which is the way of those.
func refreshSearches(ctx context.Context, g *graph.Graph) error {
	for _, ix := range g.Info.Catalog.Indexes {
		if !ix.IsElastic || len(ix.EnabledIDs) == 0 {
			continue
		}
		if err := g.Mixed.Publish(ctx, ix.Name); err != nil {
			return err
		}
	}
	return nil
}

// keepInStep lists the verb's steps.
func keepInStep(ctx context.Context, t task, source database, g *graph.Graph, holder *position.Holder) error {
	if err := g.Ledger.Create(ctx); err != nil {
		return err
	}
	// A node that crashes takes back its last writes, a plan's and the position's alike. That leaves a state from which a new
	// session can go on, but only if nothing of the old one is written after the restart.
	g.SetRetries(false)

	own, unlock, err := holder.Take(ctx, g.Ledger, source.Lock)
	if err != nil {
		return err
	}
	defer unlock()
	if own.HasRestarted() {
		t.Resnapshot = false
	}
	if err := g.Ledger.Refresh(ctx); err != nil {
		return err
	}
	suspects := &suspects{own: own}
	claimed, err := readClaims(ctx, t, source, g, own, suspects)
	if err != nil {
		return err
	}
	if err := own.Confirm(ctx); err != nil {
		return err
	}

	m, applier, err := openMirror(ctx, t, g, own, claimed)
	if err != nil {
		return err
	}
	defer m.Mapper.Close()
	describeToOthers(t, own, m.Mapping().Reach)
	others, err := partners.Join(ctx, g, selfOf(own, claimed, m))
	if err != nil {
		return err
	}
	committer := newCommitter(t, own, applier, others, suspects)
	turns := partners.NewTurns(others, committer.finishForPartner, t.Replaces, t.status.once)
	changes := changeWriter{mirror: m, tables: source, out: committer, status: t.status}
	comparer := comparer{run: t.run, mirror: m, out: committer}

	successor := succession{task: t, source: source, graph: g, own: own, claims: claimed, partners: others}
	begin := starter{succession: successor, suspects: suspects, comparer: comparer}
	snapshot := snapshotLoader{task: t, graph: g, own: own, claims: claimed, changes: changes, comparer: comparer}
	if err := start(ctx, begin, snapshot, committer, turns); err != nil {
		return err
	}

	announceFollowing(t, own.At, others)
	return follow(ctx, &follower{
		source: source, own: own, status: t.status, untilCaughtUp: t.UntilCaughtUp, changes: changes, turns: turns,
		recheck: &recheck{
			run: t.run, status: t.status, pauses: !t.UntilCaughtUp,
			source: source, own: own, suspects: suspects, comparer: comparer, turns: turns,
		},
		news: &news{ledger: g.Ledger, own: own, suspects: suspects, mirror: m, turns: turns, looksUp: t.tables.looksUp()},
	})
}

// dryRun counts what a snapshot would change.
func dryRun(ctx context.Context, t task, source database, g *graph.Graph, holder *position.Holder) error {
	var existing *ledger.Ledger
	if !g.IsDirect() || g.Ledger.Existed() {
		existing = g.Ledger
	}
	own, err := holder.Look(ctx, existing)
	if err != nil {
		return err
	}
	suspects := &suspects{own: own}
	claimed := claims.None(g, own)
	if existing != nil {
		claimed, err = readClaims(ctx, t, source, g, own, suspects)
		if err != nil {
			return err
		}
	}
	m, applier, err := openMirror(ctx, t, g, own, claimed)
	if err != nil {
		return err
	}
	defer m.Mapper.Close()
	others, err := partners.Find(ctx, g, selfOf(own, claimed, m))
	if err != nil {
		return err
	}
	successor := succession{task: t, source: source, graph: g, own: own, claims: claimed, partners: others}
	if err := successor.inherit(ctx); err != nil {
		return err
	}
	view, err := source.Unplaced(ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	comparer := comparer{run: t.run, mirror: m, out: newCommitter(t, own, applier, others, suspects)}
	_, err = comparer.compareAll(ctx, reconcile.Terms{Purpose: reconcile.Snapshot}, rowsIn(ctx, view), view.Close)
	return err
}

func readClaims(ctx context.Context, t task, source database, g *graph.Graph, own *position.Own, s *suspects) (*claims.Own, error) {
	if own.Version == 1 {
		return upgrade{tables: t.tables, renames: t.Input.Renames, graph: g, own: own}.apply(ctx, len(source.Cascades()) > 0, s)
	}
	return claims.Read(ctx, g, own)
}
