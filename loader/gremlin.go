package loader

import (
	"cmp"
	"context"
	"fmt"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/mixed"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/shuffle"
	"jgload/internal/store/gremlinengine"
	"jgload/internal/store/preflight"
	"jgload/internal/work"
)

// elementsPerPart is about what a resumed job sends again.
const elementsPerPart = 100_000

// checkCoverage turns an auto job to the gremlin engine if the direct ones cannot write what it has used so far.
func (j *job) checkCoverage() error {
	if j.offline {
		return nil
	}
	obstacle := preflight.Obstacle(j.mapping, j.info.Catalog, j.opt.Reindex, j.keys.Partitioned, j.result.Updates > 0)
	switch {
	case obstacle == "" || j.byGremlin():
		return nil
	case j.entry.Began:
		return outdated{reason: obstacle}
	case !j.opt.mayUseGremlin() && j.entry.Continues != "":
		return work.Refuse("%s; the sstable and cql engines cannot write that; leave out --engine and --deliver", obstacle)
	case !j.opt.mayUseGremlin():
		return work.Refuse("%s; the sstable and cql engines cannot write that, and nothing was loaded; use --engine gremlin", obstacle)
	}
	return j.useGremlin(", as " + obstacle)
}

// useGremlin turns the job to the gremlin engine.
func (j *job) useGremlin(why string) error {
	if j.sharded() {
		return work.Refuse("--shard is for the sstable and cql engines, and this job needs gremlin%s; the server is its limit, so run one command", why)
	}
	if j.route != nil {
		j.route.close()
	}
	j.route, j.result.Engine = &route{engine: engineGremlin, close: func() {}}, engineGremlin
	j.notice("engine: gremlin" + why)
	return nil
}

func (j *job) byGremlin() bool { return j.route != nil && j.route.engine == engineGremlin }

// mayUseGremlin reports whether the job has, or may turn to, the gremlin engine.
func (o *Options) mayUseGremlin() bool {
	return o.Engine == engineGremlin || o.Engine == auto && o.Deliver == auto
}

// gremlinParts are all counted as edgestore's: one half for the vertices, and one for the edges.
func (j *job) gremlinParts() [janus.Tables]int {
	elements := max(int64(j.keys.Vertices)+j.keys.Updates, j.edges.Counts.Created+j.edges.Updates)
	return [janus.Tables]int{2 * min(work.PowerOfTwo(elements/elementsPerPart), j.space.MaxBins/2, maxParts/2)}
}

// encodeForServer makes the records of the parts that are not yet in the graph, and checks what they will delete.
func (w *writer) encodeForServer(ctx context.Context) (err error) {
	w.begin(Progress{Phase: "encode", Total: w.elements()})
	wanted := make([]bool, w.entry.Parts[janus.EdgeStore])
	for _, part := range w.parts {
		wanted[part.Index] = true
	}
	w.records, err = gremlinengine.Encode(ctx, w.space, gremlinengine.Input{
		Mapping: w.mapping, Catalog: w.info.Catalog, Spool: w.spool, Keys: w.keys, Edges: w.edges, IDs: w.owned(w.entry), Resumed: w.resumed,
		Expected: w.expected,
	}, wanted)
	if err != nil || w.result.Updates == 0 || w.info.StoreManager != "CQLStoreManager" {
		return err
	}
	w.begin(Progress{Phase: "check rows"})
	w.deletions = erase.NewPlan(w.space, nil)
	if err := gremlinengine.ForecastDeletions(ctx, w.space, w.records, w.before(w.entry), w.info.Catalog, w.deletions); err != nil {
		return err
	}
	return w.checkDeletions(ctx)
}

// sendThroughServer is the gremlin engine's way to write those parts.
func (w *writer) sendThroughServer(ctx context.Context) error {
	for _, ix := range preflight.MixedIndexes(w.mapping) {
		if err := mixed.Steady(ctx, w.server, ix.Name); err != nil {
			return err
		}
	}
	pace := newPacer(w.opt.Rate)
	sender := &gremlinengine.Sender{
		Server: w.server, Version: w.info.Version, Catalog: w.info.Catalog, Layout: w.info.Settings.IDLayout(),
		Requests: 2 * w.opt.Workers, RetryFor: w.opt.RetryFor, Resumed: w.resumed,
		Pace: func(ctx context.Context, records int) error {
			return cmp.Or(pace.wait(ctx, float64(records)), w.lease.Hold(ctx))
		},
		Sent: func(records int) {
			w.space.Done.Add(int64(records))
			w.count(func(t *Totals) { t.ElementsDelivered += float64(records) })
		},
	}
	w.begin(Progress{Phase: "write", Total: w.records.Records()})
	if err := sender.Start(ctx); err != nil {
		return err
	}
	for _, part := range w.parts {
		if err := w.sendPart(ctx, sender, part, w.records); err != nil {
			return err
		}
	}
	w.countExpired(sender.Expired)
	return nil
}

// countExpired moves the elements whose time ran out before they were sent from the created to the skipped.
func (w *writer) countExpired(expired gremlinengine.Expired) {
	if expired == (gremlinengine.Expired{}) {
		return
	}
	w.notice(fmt.Sprintf("skipped, as they have expired since the export: vertices: %d; edges: %d", expired.Vertices, expired.Edges))
	w.result.Vertices.Created -= expired.Vertices
	w.result.Vertices.Skipped += expired.Vertices
	w.result.Edges.Created -= expired.Edges
	w.result.Edges.Skipped += expired.Edges
}

func (w *writer) sendPart(ctx context.Context, sender *gremlinengine.Sender, part shuffle.Part, records *spill.Bins) (err error) {
	d := ledger.Delivery{Table: part.Table, Index: part.Index}
	if d.Samples, err = sender.Send(ctx, records.Bin(part.Index)); err != nil {
		return err
	} else if err := w.space.Check(ctx); err != nil {
		return err
	}
	if err := gremlin.Retry(ctx, w.opt.RetryFor, func() error {
		found, err := w.countStored(ctx, w.entry, d)
		if err == nil && found < len(d.Samples) {
			return preflight.Unread(fmt.Sprintf("JanusGraph has only %d of %d sampled elements that it was sent", found, len(d.Samples)))
		}
		return err
	}); err != nil {
		return w.putOff(ctx, err)
	}
	w.result.PartsWritten++
	w.count(func(t *Totals) { t.PartsDelivered++ })
	return w.ledger.AddDelivery(ctx, w.entry, d)
}
