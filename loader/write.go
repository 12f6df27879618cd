package loader

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"jgload/internal/client/cassandra"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/encode"
	"jgload/internal/stage/shuffle"
	"jgload/internal/stage/update"
	"jgload/internal/store/cqlengine"
	"jgload/internal/store/engine"
	"jgload/internal/store/preflight"
	"jgload/internal/store/sstableengine"
)

// writer is the last step of a job.
type writer struct {
	*job
	engine  engine.Engine
	files   *sstableengine.Engine // the engine, if it is that one
	waiting []*engine.Written     // parts whose files an earlier command left
	parts   []shuffle.Part        // those to be encoded
	rows    *shuffle.Shuffle
	records *spill.Bins                 // in place of rows, for the gremlin engine
	held    func(context.Context) error // fails once another process has taken over
	lease   ledger.Lease
	writes  *cassandra.Session // under the lease; nil unless the job changes the graph over CQL

	resumed   bool
	deletions *erase.Plan    // of what updates replace
	covered   []atomic.Int64 // new elements, for each mixed index that is to be filled

	expected    *update.Expected
	unread      preflight.Unread // why a part did not read back, if one did not
	undisturbed bool             // nobody else wrote until the job's last look

	keyList   *ledger.Keys // nil unless the job leaves key lists for the next
	keyBlocks []*spill.Stream

	mu sync.Mutex // for the result, and unread
}

// write encodes the parts that are not yet in Cassandra, delivers them, reads them back, and closes the job.
func (j *job) write(ctx context.Context) error {
	w := &writer{job: j, resumed: j.entry.Began, expected: update.NewExpected(j.space)}
	if j.byGremlin() {
		return w.explain(ctx, w.runSteps(ctx, w.listParts, w.encodeForServer, w.take, w.whileHeld(w.sendThroughServer), w.finish))
	}
	j.route.lease = &w.lease
	if j.route.engine == engineCQL || j.result.Updates > 0 {
		writes, closeWrites, err := j.leased(ctx, &w.lease)
		if err != nil {
			return err
		}
		defer closeWrites()
		w.writes = writes
	}
	if j.route.engine == engineCQL {
		w.engine = cqlengine.New(w.writes, j.entry.Timestamp)
	} else {
		dir, err := j.makeFolder()
		if err != nil {
			return err
		}
		if j.route.delivery != deliverNone {
			defer os.RemoveAll(dir)
		}
		w.files = j.sstableEngine(dir)
		w.engine = w.files
	}
	probed := j.start(func() error { return preflight.Probe(ctx, j.server, j.info.Settings.IDLayout(), j.mapping) })
	probe := func(context.Context) error { return probed() }

	// A job blocks others from as late as possible, but the next shard must know that it will write before it can start.
	// Only the first shard of an update keeps the others waiting, since its deletions may yet be refused.
	erase, deliver := w.whileHeld(w.erase), w.whileHeld(w.writeAndDeliver)
	steps := []func(context.Context) error{w.listParts, w.encode, w.checkDeletions, probe, w.take, erase, deliver, w.finish}
	switch {
	case j.route.delivery == deliverNone:
		j.endTurn()
		steps = []func(context.Context) error{w.listParts, w.encode, probe, w.leaveFiles}
	case j.joins(j.entry) || j.sharded() && j.result.Updates == 0:
		steps = []func(context.Context) error{probe, w.take, w.listParts, w.encode, w.checkDeletions, w.lease.Hold, erase, deliver, w.finish}
	}
	return w.explain(ctx, w.runSteps(ctx, steps...))
}

func (j *job) sstableEngine(dir string) *sstableengine.Engine {
	return &sstableengine.Engine{
		Dir: dir, Keyspace: j.session.Config.Keyspace, Timestamp: j.entry.Timestamp,
		Cuts: j.session.Ring.Cuts, MaxPartitions: j.space.Area / 8, Deliver: j.route.deliver,
	}
}

// take makes the job, or one shard of it, this process's.
func (w *writer) take(ctx context.Context) (err error) {
	defer w.endTurn()
	if w.route.engine != engineSSTable {
		w.mark = ""
	}
	if !w.joins(w.entry) {
		w.entry.Shards, w.entry.Engine, w.entry.Mark = w.opt.Shards, w.route.engine, w.mark
		w.noteFolders()
		err = w.ledger.Save(ctx, w.entry, ledger.Writing)
		if err == ledger.ErrOvertaken && w.ledger.Refresh(ctx) == nil && w.joins(w.ledger.Find(w.entry.ID)) {
			w.entry, err = w.ledger.Find(w.entry.ID), nil
		}
		if err != nil {
			return err
		}
	}
	if w.held = w.ledger.Holder(); w.sharded() {
		if w.held, err = w.ledger.TakeShard(ctx, w.entry, w.opt.Shard); err != nil {
			return err
		}
	}
	w.lease.Bind(w.held)
	w.removeEarlierRuns()
	return nil
}

// explain looks behind a failure. A process that takes over also removes this one's files, and may finish the job.
func (w *writer) explain(ctx context.Context, failure error) error {
	if _, isOutdated := errors.AsType[outdated](failure); isOutdated || failure == nil {
		return failure
	}
	if failure != ledger.ErrOvertaken && (w.held == nil || cassandra.IsTransient(failure) || w.held(ctx) != ledger.ErrOvertaken) {
		return failure
	}
	if w.ledger.Refresh(ctx) != nil {
		return ledger.ErrOvertaken
	}
	now := w.ledger.Find(w.entry.ID)
	switch {
	case now == nil:
		return ledger.ErrOvertaken
	case now.State == ledger.Done:
		w.result.State, w.result.ShardsLeft = Loaded, nil
		return nil
	}
	return w.explainLoss(ctx, now)
}

func (w *writer) leaveFiles(ctx context.Context) error {
	if err := w.writeParts(ctx, func(context.Context, *engine.Written) error { return nil }); err != nil {
		return err
	}
	w.result.State, w.result.SSTableDir = Undelivered, w.files.Dir
	return nil
}

// finish closes the job, unless other shards have parts left. Each records its parts before it looks for the others',
// so of two that end at once, at least one sees all.
func (w *writer) finish(ctx context.Context) error {
	if w.sharded() && w.unread == "" {
		if missing, err := w.missingParts(ctx, func(p shuffle.Part) bool { return !w.owns(p) }); err != nil {
			return err
		} else if len(missing) > 0 {
			w.result.State, w.result.ShardsLeft = ShardDone, shardsOf(missing, w.opt.Shards)
			return w.held(ctx)
		}
	}
	if err := w.info.ClearCache(ctx, w.server); err != nil {
		return err
	}
	if err := w.runSteps(ctx, w.checkIndexes, w.confirm, w.reindex); err != nil {
		return err
	}
	w.noteEnd(ctx)
	if err := w.ledger.Save(ctx, w.entry, ledger.Done); err != nil {
		return err
	}
	w.result.State = Loaded
	removeLeftovers(w.ledger, w.opt.SSTableDir)
	return w.ledger.DropKeyLists(ctx, w.entry)
}

// listParts leaves out what earlier commands delivered, and the parts of other shards.
func (w *writer) listParts(ctx context.Context) error {
	missing, err := w.missingParts(ctx, w.owns)
	if err != nil {
		return err
	}
	w.count(func(t *Totals) { t.Parts = len(missing) })
	for _, part := range missing {
		var left *engine.Written
		if w.files != nil {
			if left, err = w.sstableEngine(jobFolder(w.opt.SSTableDir, w.entry.ID)).Waiting(part); err != nil {
				return err
			}
		}
		if left != nil {
			w.waiting = append(w.waiting, left)
		} else {
			w.parts = append(w.parts, part)
		}
	}
	return nil
}

func (w *writer) encode(ctx context.Context) error {
	w.rows = shuffle.New(w.space, w.parts, w.tableSizes())
	w.deletions = erase.NewPlan(w.space, cmp.Or(w.writes, w.session))
	count := w.countCovered()
	if len(w.parts) == 0 && w.result.Updates == 0 && count == nil {
		return nil
	}
	if w.opt.Rate > 0 {
		w.rows.CountCells()
	}
	w.begin(Progress{Phase: "encode", Total: w.elements()})
	if !w.sharded() && w.result.Updates == 0 && len(w.parts) > 0 {
		w.startKeyList(ctx)
	}
	in := encode.Input{
		Mapping: w.mapping, Spool: w.spool, Keys: w.keys, Edges: w.edges, Layout: w.info.Settings.IDLayout(),
		VertexIDs: w.entry.VertexIDs, RelationIDs: w.entry.RelationIDs, KeyBlocks: w.keyBlocks,
		Graph: w.before(w.entry), Catalog: w.info.Catalog, Timestamp: w.entry.Timestamp, Deletions: w.deletions, Observe: count,
		Resumed: w.resumed, Unchanged: w.result.Updates > 0 && !w.resumed && w.isUndisturbed(ctx), Expected: w.expected,
		Now: func() int64 { return w.info.Settings.Time(time.Now().Add(time.Second)) },
	}
	if w.keyList != nil {
		in.KeyProperty = w.info.Catalog.Key(w.keyList.Property)
	}
	return encode.Run(ctx, w.space, in, w.rows)
}

// erase deletes the index entries and other cells that updates replace. Package update says why that comes first.
func (w *writer) erase(ctx context.Context) error {
	if w.deletions.Len() == 0 {
		return nil
	}
	w.begin(Progress{Phase: "delete", Total: w.deletions.Len()})
	return w.deletions.Apply(ctx)
}

func (w *writer) writeParts(ctx context.Context, next func(context.Context, *engine.Written) error) error {
	var total int64
	for _, part := range w.parts {
		size, _ := w.rows.Size(part)
		total += size
	}
	w.begin(Progress{Phase: "write", Total: total, Bytes: true})
	pace := w.paceCells()
	return w.space.Each(ctx, len(w.waiting)+len(w.parts), func(ctx context.Context, lane, i int) (err error) {
		var written *engine.Written
		if i < len(w.waiting) {
			written = w.waiting[i]
			err = pace.wait(ctx, w.elementsIn(written.Part))
		} else {
			written, err = w.engine.Write(ctx, pace.slow(ctx, w.source(ctx, lane, w.parts[i-len(w.waiting)])))
		}
		if err != nil {
			return err
		}
		w.account(written)
		return next(ctx, written)
	})
}

func (w *writer) source(ctx context.Context, lane int, part shuffle.Part) engine.Source {
	_, partitions := w.rows.Size(part)
	if part.Table == janus.EdgeStore {
		partitions = min(partitions, w.keys.Touched/int64(part.Of)*21/20)
	}
	return engine.Source{Part: part, MaxPartitions: partitions, Drain: func(sink shuffle.Sink) error { return w.rows.Drain(ctx, lane, part, sink) }}
}

func (w *writer) account(written *engine.Written) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.result.BytesWritten += written.Bytes
	w.result.PlainBytes += written.PlainBytes
	w.result.PartsWritten++
	now, peak := w.space.Disk()
	if w.files != nil {
		now += w.files.OnDisk.Load()
	}
	w.result.PeakTempBytes = max(w.result.PeakTempBytes, now, peak)
}

// checkIndexes keeps a job from ending as a success if an index was added while it wrote, since that may lack its cells.
func (w *writer) checkIndexes(ctx context.Context) error {
	if w.byGremlin() {
		return nil
	}
	now, err := preflight.Describe(ctx, w.server, nil)
	if err != nil || slices.Equal(w.shapes(now.Catalog), w.shapes(w.info.Catalog)) {
		return err
	}
	w.opt.Reindex = true // what it has written is in no new mixed index either
	return outdated{reason: "an index was added or removed while it wrote"}
}
