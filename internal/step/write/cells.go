package write

import (
	"context"
	"os"
	"time"

	"jgload/internal/graph"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/folder"
	"jgload/internal/graph/route"
	"jgload/internal/stage/coverage"
	"jgload/internal/stage/encode"
	"jgload/internal/stage/shuffle"
	"jgload/internal/store"
	"jgload/internal/store/direct/sstables"
)

// cellEngine makes the cells itself, and writes them past the server.
type cellEngine struct {
	task
	sink    store.PartWriter
	files   *sstables.Writer // the sink, if it is that one
	courier *route.Courier   // nil unless files are delivered
	writes  store.Writer     // under the lease; nil unless the job changes the graph over CQL
	probed  func() error
	closers []func()

	encoded encoded
}

// encoded is a job's parts, ready to be written.
type encoded struct {
	waiting   []*store.Written // parts whose files an earlier command left
	parts     []store.Part     // the others
	rows      *shuffle.Shuffle
	deletions *erase.Plan // of what updates replace
	covered   *documentCount
	keyList   *keyList // nil unless the job leaves one for the next
}

func newCellEngine(ctx context.Context, t task) (*cellEngine, error) {
	e := &cellEngine{task: t}
	if t.Route.Engine == route.CQL || t.plan.Totals.Updates > 0 {
		writes, closeWrites, err := t.Graph.Leased(ctx, &t.hold.lease)
		if err != nil {
			return nil, err
		}
		e.writes = writes
		e.closers = append(e.closers, closeWrites)
	}
	if t.Route.Engine == route.CQL {
		e.sink = e.writes
	} else if err := e.useFiles(); err != nil {
		e.close()
		return nil, err
	}
	layout := t.Graph.Info.Settings.IDLayout()
	e.probed = t.Run.Go(func() error { return coverage.Probe(ctx, t.Graph.Reference, layout, t.plan.Mapping) })
	return e, nil
}

func (e *cellEngine) useFiles() error {
	dir, err := e.Route.MakeFolder(e.entry.ID, e.Shard.Index)
	if err != nil {
		return err
	}
	if e.Route.Delivery != route.None {
		e.closers = append(e.closers, func() { os.RemoveAll(dir) })
	}
	e.hold.folder = dir
	e.courier = e.Route.Courier(route.Job{Entry: e.entry, Shard: e.Shard.Index, Lease: &e.hold.lease, Blobs: e.plan.Receipts()})
	e.files = e.Route.Files(dir, e.Run.Space, e.courier)
	e.sink = e.files
	return nil
}

func (e *cellEngine) check() error { return e.probed() }

func (e *cellEngine) close() {
	for _, closer := range e.closers {
		closer()
	}
}

func (e *cellEngine) encode(ctx context.Context, parts []store.Part) error {
	out := &e.encoded
	if err := e.findWaiting(parts); err != nil {
		return err
	}
	g, plan := e.Graph, e.plan
	hasUpdates := plan.Totals.Updates > 0
	out.rows = shuffle.New(e.Run.Space, out.parts, plan.TableSizes())
	out.deletions = erase.NewPlan(e.Run.Space)
	out.covered = newDocumentCount(plan.IndexesToFill(e.Target))
	if len(out.parts) == 0 && !hasUpdates && out.covered.isEmpty() {
		return nil
	}
	if e.Route.Asked.Rate > 0 {
		out.rows.CountCells()
	}
	e.Run.Begin("encode", plan.Totals.Elements())
	in := encode.Input{
		Mapping: plan.Mapping, Spool: plan.Spool, Keys: plan.Keys, Edges: plan.Edges, Layout: g.Info.Settings.IDLayout(),
		VertexIDs: e.entry.VertexIDs, RelationIDs: e.entry.RelationIDs, Timestamp: e.entry.Timestamp,
		Graph: g.ElementsBefore(e.entry), Catalog: g.Info.Catalog, Deletions: out.deletions, Expected: e.expected,
		Resumed:   e.resumed,
		Unchanged: hasUpdates && !e.resumed && e.hold.isUndisturbed(ctx),
		Now:       func() int64 { return g.Info.Settings.Time(time.Now().Add(time.Second)) },
	}
	if !out.covered.isEmpty() {
		in.Observe = out.covered.count
	}
	if e.leavesKeyList(ctx) {
		out.keyList = newKeyList(e.Run.Space, plan)
		in.KeyBlocks = out.keyList.blocks
		in.KeyProperty = g.Info.Catalog.Key(out.keyList.keys.Property)
	}
	if err := encode.Run(ctx, e.Run.Space, in, out.rows); err != nil || e.Route.Delivery == route.None {
		return err
	}
	return g.KeepReadable(ctx, e.Run, out.deletions, graph.Deleter{Job: e.entry.ID, Until: e.entry.Timestamp - 1})
}

// findWaiting tells the parts whose files an earlier command left from those that are to be encoded.
func (e *cellEngine) findWaiting(parts []store.Part) error {
	if e.files == nil {
		e.encoded.parts = parts
		return nil
	}
	left := e.Route.Files(folder.OfJob(e.Route.Dir, e.entry.ID), e.Run.Space, e.courier)
	for _, part := range parts {
		files, err := left.Waiting(part)
		if err != nil {
			return err
		}
		if files != nil {
			e.encoded.waiting = append(e.encoded.waiting, files)
		} else {
			e.encoded.parts = append(e.encoded.parts, part)
		}
	}
	return nil
}

// leavesKeyList reports whether the next job could trust a list of this one's keys. Only SSTables for a single node leave
// a mark that can prove it complete.
func (e *cellEngine) leavesKeyList(ctx context.Context) bool {
	if e.Shard.HasPeers() || e.plan.Totals.Updates > 0 || len(e.encoded.parts) == 0 || e.plan.Stored.Listed == nil {
		return false
	}
	return e.Route.DeliversToOneNode() && e.hold.isUndisturbed(ctx)
}

func (e *cellEngine) write(ctx context.Context) (written, error) {
	out := &e.encoded
	done := written{totals: e.plan.Totals, covered: out.covered.counts()}
	if e.Route.Delivery == route.None {
		done.waitingIn = e.files.Dir
		return done, e.writeParts(ctx, func(context.Context, *store.Written) error { return nil })
	}
	// What updates replace goes first. Package update says why.
	if out.deletions.Len() > 0 {
		e.Run.Begin("delete", out.deletions.Len())
		if err := out.deletions.Apply(ctx, e.writes); err != nil {
			return done, err
		}
	}
	if out.keyList != nil {
		done.keyList = out.keyList.keys
	}
	return done, e.writeAndDeliver(ctx)
}
