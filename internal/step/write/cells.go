package write

import (
	"context"
	"time"

	"jgload/internal/graph"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/stage/coverage"
	"jgload/internal/stage/encode"
	"jgload/internal/stage/readback"
	"jgload/internal/stage/shuffle"
	"jgload/internal/step"
	"jgload/internal/step/record"
	"jgload/internal/step/resolve"
	"jgload/internal/store"
)

// writeCells makes the job's cells, and writes them past the server. It changes nothing before the server has confirmed
// the encoding, and before it is known that the deletions leave each row readable.
func writeCells(
	ctx context.Context, t step.Target, plan *resolve.Plan, rec record.Job, hold *hold, log *partLog, out *output,
) (written, error) {
	layout := t.Graph.Info.Settings.IDLayout()
	probed := t.Run.Go(func() error { return coverage.Probe(ctx, t.Graph.Reference, layout, plan.Mapping) })
	take := func() error { return hold.take(ctx, plan, out.dir) }
	if err := enterEarly(t, plan, rec.Entry, probed, take); err != nil {
		return written{}, err
	}
	missing, err := log.toWrite(ctx)
	if err != nil {
		return written{}, err
	}
	waiting, parts, err := out.findWaiting(missing)
	if err != nil {
		return written{}, err
	}
	cells, err := encodeCells(ctx, t, plan, rec, parts, out.courier)
	if err != nil {
		return written{}, err
	}
	if err := probed(); err != nil {
		return written{}, err
	}

	done := written{totals: plan.Totals, expected: cells.expected, mixed: cells.mixed}
	if cells.keyList != nil {
		done.keyList = cells.keyList.keys
	}
	feed := &feed{Target: t, plan: plan, rows: cells.rows, time: rec.Entry.Timestamp, waiting: waiting, parts: parts}
	if t.Route.Delivery == route.None {
		done.waitingIn = out.dir
		return done, feed.run(ctx, out, log, func(context.Context, *store.Written) error { return nil })
	}
	if err := take(); err != nil {
		return written{}, err
	}
	if err := hold.removeFirst(ctx, plan, out.deleter); err != nil {
		return written{}, err
	}
	return done, hold.lease.While(ctx, func(ctx context.Context) error {
		if stale := cells.mixed.stale; stale.Len() > 0 {
			t.Run.Begin("remove documents", stale.Len())
			if err := stale.Remove(ctx, t.Graph); err != nil {
				return err
			}
		}
		// What updates replace goes first. Package encode says why.
		if cells.deletions.Len() > 0 {
			t.Run.Begin("delete", cells.deletions.Len())
			if err := cells.deletions.Apply(ctx, out.deleter); err != nil {
				return err
			}
		}
		return writeAndDeliver(ctx, feed, out, cells.keyList, deliverer{Target: t, plan: plan, isHeld: hold.check, log: log})
	})
}

// enterEarly lets the next shard start while this one encodes.
//
// A job blocks others from as late as possible, but the next shard must know that it will write before it can start.
// Only the first shard of an update keeps the others waiting, since its deletions may yet be refused.
func enterEarly(t step.Target, plan *resolve.Plan, entry *ledger.Job, probed, take func() error) error {
	if t.Route.Delivery == route.None {
		t.Shard.EndTurn()
		return nil
	}
	isEarly := t.Shard.Joins(entry) || t.Shard.HasPeers() && plan.Totals.Updates == 0
	if !isEarly {
		return nil
	}
	if err := probed(); err != nil {
		return err
	}
	return take()
}

// encodedCells are some parts of a job, ready to be written.
type encodedCells struct {
	rows      *shuffle.Shuffle
	deletions *erase.Plan // of what updates replace
	expected  *readback.Expected
	mixed     *mixedWork
	keyList   *keyList // nil unless the job leaves one for the next
}

// encodeCells refuses deletions that would leave a row unreadable.
func encodeCells(
	ctx context.Context, t step.Target, plan *resolve.Plan, rec record.Job, parts []store.Part, courier *route.Courier,
) (encodedCells, error) {
	g := t.Graph
	entry := rec.Entry
	space := t.Run.Space
	cells := encodedCells{
		rows: shuffle.New(space, parts, plan.ShuffleSizes()), deletions: erase.NewPlan(space), expected: readback.NewExpected(space),
		mixed: newMixedWork(space, plan.Mixed, rec.Resumed),
	}
	hasUpdates := plan.Totals.Updates > 0
	if len(parts) == 0 && !hasUpdates && len(plan.Mixed) == 0 {
		return cells, nil
	}
	t.Run.Begin("encode", plan.Totals.Elements())
	in := encode.Input{
		Job: encode.Job{
			Mapping: plan.Mapping, Layout: g.Info.Settings.IDLayout(), KeepsGaps: entry.KeepsGaps,
			Graph: g.ElementsBefore(entry), Catalog: g.Info.Catalog, Timestamp: entry.Timestamp, Resumed: rec.Resumed,
			Unchanged: rec.Unchanged && plan.SawAllValues(g.Info.Catalog),
			Now:       func() int64 { return g.Info.Settings.Time(time.Now().Add(time.Second)) },
		},
		Spool: plan.Spool, Keys: plan.Keys, Edges: plan.Edges, VertexIDs: entry.VertexIDs, RelationIDs: entry.RelationIDs,
		Deletions: cells.deletions, Expected: cells.expected, AllCells: plan.AllCells,
	}
	if courier != nil {
		in.BuildsOn = courier.BuildsOn
	}
	if len(plan.Mixed) > 0 {
		in.Observer = cells.mixed
	}
	if len(parts) > 0 && mayLeaveKeyList(t, plan) && t.Graph.IsUndisturbed(ctx, rec.Mark) {
		cells.keyList = newKeyList(space, plan)
		in.KeyBlocks = cells.keyList.blocks
		in.KeyProperty = g.Info.Catalog.Key(cells.keyList.keys.Property)
	}
	if err := encode.Run(ctx, space, in, cells.rows); err != nil || t.Route.Delivery == route.None {
		return cells, err
	}
	return cells, g.KeepReadable(ctx, t.Run, cells.deletions, graph.Deleter{Job: entry.ID, Until: entry.Timestamp - 1})
}
