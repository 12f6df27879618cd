package write

import (
	"context"
	"fmt"

	"jgload/internal/graph"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/spill"
	"jgload/internal/stage/coverage"
	"jgload/internal/stage/elements"
	"jgload/internal/stage/readback"
	"jgload/internal/step"
	"jgload/internal/step/record"
	"jgload/internal/step/resolve"
	"jgload/internal/store"
)

// writeElements sends the job's elements, with their ids, to JanusGraph Server.
func writeElements(ctx context.Context, t step.Target, plan *resolve.Plan, rec record.Job, hold *hold, log *partLog) (written, error) {
	parts, err := log.toWrite(ctx)
	if err != nil {
		return written{}, err
	}
	expected := readback.NewExpected(t.Run.Space)
	records, err := encodeElements(ctx, t, plan, rec, parts, expected)
	if err != nil {
		return written{}, err
	}
	if err := checkServerDeletions(ctx, t, plan, rec.Entry, records); err != nil {
		return written{}, err
	}
	if err := hold.take(ctx, plan, ""); err != nil {
		return written{}, err
	}
	if err := hold.removeFirst(ctx, plan, nil); err != nil {
		return written{}, err
	}
	var expired elements.Expired
	err = hold.lease.While(ctx, func(ctx context.Context) error {
		for _, ix := range plan.Mixed {
			if err := t.Graph.Mixed.Steady(ctx, ix.Name); err != nil {
				return err
			}
		}
		var err error
		expired, err = sendParts(ctx, t, sendOptions(t, &hold.lease, rec.Resumed), log, records, parts)
		return err
	})
	if err != nil {
		return written{}, err
	}
	for _, ix := range plan.Mixed {
		if err := t.Graph.Publish(ctx, ix); err != nil {
			return written{}, err
		}
	}
	return written{totals: withoutExpired(t.Run, plan.Totals, expired), expected: expected, mixed: newMixedWork(t.Run.Space, nil, false)}, nil
}

// encodeElements returns a bin for each part of the job. Those that are not among the given ones are empty.
func encodeElements(
	ctx context.Context, t step.Target, plan *resolve.Plan, rec record.Job, parts []store.Part, expected *readback.Expected,
) (*spill.Bins, error) {
	t.Run.Begin("encode", plan.Totals.Elements())
	wanted := make([]bool, rec.Entry.Parts[janus.EdgeStore])
	for _, part := range parts {
		wanted[part.Index] = true
	}
	return elements.Encode(ctx, t.Run.Space, elements.Input{
		Mapping: plan.Mapping, Spool: plan.Spool, Keys: plan.Keys, Edges: plan.Edges,
		IDs: t.Graph.IDsOf(rec.Entry), Resumed: rec.Resumed, Expected: expected,
	}, wanted)
}

// checkServerDeletions refuses updates for which the server would delete so many cells that a row became unreadable.
func checkServerDeletions(ctx context.Context, t step.Target, plan *resolve.Plan, entry *ledger.Job, records *spill.Bins) error {
	g := t.Graph
	if plan.Totals.Updates == 0 || !g.Info.OnCassandra() {
		return nil
	}
	t.Run.Begin("check rows", 0)
	deletions := erase.NewPlan(t.Run.Space)
	if err := elements.ForecastDeletions(ctx, t.Run.Space, records, g.ElementsBefore(entry), g.Info.Catalog, deletions); err != nil {
		return err
	}
	by := graph.Deleter{Job: entry.ID, Until: entry.Timestamp - 1, ServerRemedy: remedy(g.Info, plan, entry)}
	return g.KeepReadable(ctx, t.Run, deletions, by)
}

// remedy is for deletions that are too many for the server. It names a direct engine only if that can take the job.
func remedy(info *store.Info, plan *resolve.Plan, entry *ledger.Job) string {
	switch {
	case entry.Began || info.Check() != nil || coverage.Obstacle(plan.Mapping, info.Catalog, plan.Keys.Partitioned, true) != "":
		return graph.RaiseLimit
	case len(plan.Mixed) > 0:
		return "use --engine cql --reindex, which deletes by range"
	}
	return "use --engine cql, which deletes by range"
}

// sendParts sends one part after another, so that all vertices are there before the first edge.
func sendParts(
	ctx context.Context, t step.Target, options store.SendOptions, log *partLog, records *spill.Bins, parts []store.Part,
) (expired elements.Expired, _ error) {
	t.Run.Begin("write", records.Records())
	sender, err := t.Graph.Transactions.NewSender(ctx, t.Graph.Info, options)
	if err != nil {
		return expired, err
	}
	for _, part := range parts {
		sent, err := elements.Send(ctx, sender, t.Graph.Info, records.Bin(part.Index))
		if err != nil {
			return expired, err
		}
		if err := t.Run.Space.Check(ctx); err != nil {
			return expired, err
		}
		expired.Vertices += sent.Expired.Vertices
		expired.Edges += sent.Expired.Edges
		if err := recordSent(ctx, sender, log, ledger.Delivery{Table: part.Table, Index: part.Index, Samples: sent.Samples}); err != nil {
			return expired, err
		}
	}
	return expired, nil
}

func sendOptions(t step.Target, lease *ledger.Lease, resumed bool) store.SendOptions {
	pace := newPacer(t.Route.Asked.Rate)
	return store.SendOptions{
		Requests: 2 * t.Run.Workers, Resumed: resumed,
		Pace: func(ctx context.Context, records int) error {
			if err := pace.wait(ctx, float64(records)); err != nil {
				return err
			}
			return lease.Hold(ctx)
		},
		Sent: func(records int) {
			t.Run.Space.Done.Add(int64(records))
			t.Run.Count(func(totals *job.Totals) { totals.ElementsDelivered += float64(records) })
		},
	}
}

// recordSent records a part once its samples are found.
func recordSent(ctx context.Context, sender store.Sender, log *partLog, d ledger.Delivery) error {
	err := sender.Retry(ctx, func() error {
		found, err := log.countStored(ctx, d)
		if err == nil && found < len(d.Samples) {
			return store.Unread(fmt.Sprintf("JanusGraph has only %d of %d sampled elements that it was sent", found, len(d.Samples)))
		}
		return err
	})
	if err != nil {
		return log.putOff(ctx, err)
	}
	log.addVolume(Volume{Parts: 1})
	return log.record(ctx, d)
}

// withoutExpired moves the elements whose time ran out before they were sent from the created to the skipped.
func withoutExpired(run *job.Run, totals resolve.Totals, expired elements.Expired) resolve.Totals {
	if expired == (elements.Expired{}) {
		return totals
	}
	run.Notice(fmt.Sprintf("skipped, as they have expired since the export: vertices: %d; edges: %d", expired.Vertices, expired.Edges))
	totals.Vertices.Created -= expired.Vertices
	totals.Vertices.Skipped += expired.Vertices
	totals.Edges.Created -= expired.Edges
	totals.Edges.Skipped += expired.Edges
	return totals
}
