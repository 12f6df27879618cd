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
	"jgload/internal/step/resolve"
	"jgload/internal/store"
)

// serverEngine sends elements, with their ids, to JanusGraph Server.
type serverEngine struct {
	task
	toSend  []store.Part
	records *spill.Bins // a bin for each part
	expired elements.Expired
}

func (e *serverEngine) check() error { return nil } // the server encodes the cells itself

func (e *serverEngine) close() {}

func (e *serverEngine) encode(ctx context.Context, parts []store.Part) (err error) {
	g, plan := e.Graph, e.plan
	e.Run.Begin("encode", plan.Totals.Elements())
	e.toSend = parts
	wanted := make([]bool, e.entry.Parts[janus.EdgeStore])
	for _, part := range parts {
		wanted[part.Index] = true
	}
	e.records, err = elements.Encode(ctx, e.Run.Space, elements.Input{
		Mapping: plan.Mapping, Catalog: g.Info.Catalog, Spool: plan.Spool, Keys: plan.Keys, Edges: plan.Edges,
		IDs: g.IDsOf(e.entry), Resumed: e.resumed, Expected: e.expected,
	}, wanted)
	if err != nil || plan.Totals.Updates == 0 || !g.Info.OnCassandra() {
		return err
	}
	e.Run.Begin("check rows", 0)
	deletions := erase.NewPlan(e.Run.Space)
	if err := elements.ForecastDeletions(ctx, e.Run.Space, e.records, g.ElementsBefore(e.entry), g.Info.Catalog, deletions); err != nil {
		return err
	}
	return g.KeepReadable(ctx, e.Run, deletions, graph.Deleter{Job: e.entry.ID, Until: e.entry.Timestamp - 1, ServerRemedy: e.remedy()})
}

// remedy is for deletions that are too many for the server. It names a direct engine only if that can take the job.
func (e *serverEngine) remedy() string {
	info, plan := e.Graph.Info, e.plan
	switch {
	case e.entry.Began || info.Check() != nil || coverage.Obstacle(plan.Mapping, info.Catalog, true, plan.Keys.Partitioned, true) != "":
		return graph.RaiseLimit
	case len(coverage.MixedIndexes(plan.Mapping)) > 0:
		return "use --engine cql --reindex, which deletes by range"
	}
	return "use --engine cql, which deletes by range"
}

func (e *serverEngine) write(ctx context.Context) (written, error) {
	for _, ix := range coverage.MixedIndexes(e.plan.Mapping) {
		if err := e.Graph.Mixed.Steady(ctx, ix.Name); err != nil {
			return written{}, err
		}
	}
	e.Run.Begin("write", e.records.Records())
	sender, err := e.Graph.Transactions.NewSender(ctx, e.Graph.Info, e.sendOptions())
	if err != nil {
		return written{}, err
	}
	for _, part := range e.toSend {
		if err := e.send(ctx, sender, part); err != nil {
			return written{}, err
		}
	}
	return written{totals: e.withoutExpired(e.expired)}, nil
}

func (e *serverEngine) sendOptions() store.SendOptions {
	pace := newPacer(e.Route.Asked.Rate)
	return store.SendOptions{
		Requests: 2 * e.Run.Workers, Resumed: e.resumed,
		Pace: func(ctx context.Context, records int) error {
			if err := pace.wait(ctx, float64(records)); err != nil {
				return err
			}
			return e.hold.lease.Hold(ctx)
		},
		Sent: func(records int) {
			e.Run.Space.Done.Add(int64(records))
			e.Run.Count(func(t *job.Totals) { t.ElementsDelivered += float64(records) })
		},
	}
}

func (e *serverEngine) send(ctx context.Context, sender store.Sender, part store.Part) error {
	sent, err := elements.Send(ctx, sender, e.Graph.Info, e.records.Bin(part.Index))
	if err != nil {
		return err
	}
	if err := e.Run.Space.Check(ctx); err != nil {
		return err
	}
	e.expired.Vertices += sent.Expired.Vertices
	e.expired.Edges += sent.Expired.Edges
	samples := sent.Samples
	d := ledger.Delivery{Table: part.Table, Index: part.Index, Samples: samples}
	err = sender.Retry(ctx, func() error {
		found, err := e.parts.countStored(ctx, d)
		if err == nil && found < len(samples) {
			return store.Unread(fmt.Sprintf("JanusGraph has only %d of %d sampled elements that it was sent", found, len(samples)))
		}
		return err
	})
	if err != nil {
		return e.parts.putOff(ctx, e.hold, err)
	}
	e.parts.addVolume(Volume{Parts: 1})
	return e.parts.record(ctx, d)
}

// withoutExpired moves the elements whose time ran out before they were sent from the created to the skipped.
func (e *serverEngine) withoutExpired(expired elements.Expired) resolve.Totals {
	totals := e.plan.Totals
	if expired == (elements.Expired{}) {
		return totals
	}
	e.Run.Notice(fmt.Sprintf("skipped, as they have expired since the export: vertices: %d; edges: %d", expired.Vertices, expired.Edges))
	totals.Vertices.Created -= expired.Vertices
	totals.Vertices.Skipped += expired.Vertices
	totals.Edges.Created -= expired.Edges
	totals.Edges.Skipped += expired.Edges
	return totals
}
