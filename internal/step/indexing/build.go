package indexing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"jgload/internal/definitions"
	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/janus"
	"jgload/internal/stage/entries"
	"jgload/internal/step"
	"jgload/internal/step/amend"
	"jgload/internal/store"
)

// A unique index is compared at most so often. It is again only if an entry had to be written.
const maxUniqueChecks = 3

// build is one job.
type build struct {
	step.Target
	order definitions.FillOrder
	set   *entries.Set
	from  entries.Source
	mark  string // see Builder

	entry      *ledger.Job
	writer     *amend.Writer
	probed     func() error
	registered func() error
	isKnown    bool      // every writer maintained the new indexes as the job began
	awaited    time.Time // all commits until then have arrived
	counts     []entries.Counts
}

// build returns an entries.Uncovered if the server must take over, which it may do at any point.
func (b *Builder) build(ctx context.Context, info *store.Info, order definitions.FillOrder) (_ []entries.Counts, err error) {
	j := &build{Target: b.target, order: order, mark: b.mark, counts: make([]entries.Counts, len(order.Indexes))}
	j.set, err = entries.NewSet(info, order.Indexes)
	if err != nil {
		return nil, err
	}
	j.from, err = sourceOf(ctx, j.Target)
	if err != nil {
		return nil, err
	}
	if j.DryRun {
		return j.count(ctx)
	}
	j.isKnown, err = j.isKnownAlready(ctx)
	if err != nil {
		return nil, err
	}
	beside, stop := context.WithCancel(ctx)
	defer stop()
	began := time.Now()
	acknowledged := j.Run.Go(func() error { return order.AwaitRegistered(beside) })
	j.registered = sync.OnceValue(func() error {
		if err := acknowledged(); err != nil || j.set.AreEnabled() {
			return err
		}
		return j.Graph.AwaitSyncs(ctx, began)
	})
	if order.AreNew && j.from.Vertices == 0 {
		if isRight, err := j.isRightAsItIs(ctx); isRight || err != nil {
			return j.counts, err
		}
	}
	set := j.set
	j.probed = j.Run.Go(func() error { return probe(beside, j.Graph, set, info) })
	err = j.take(ctx, b.fingerprint)
	if err == nil {
		err = j.end(ctx, j.complete(ctx))
	}
	err = b.unlessOvertaken(err)
	if isUncovered(err) { // The server's scan must come after the syncs too.
		err = cmp.Or(j.registered(), err)
	}
	return j.counts, err
}

// unlessOvertaken turns to the server if another job has taken the lease, since several processes may apply one schema at once.
func (b *Builder) unlessOvertaken(err error) error {
	if errors.Is(err, ledger.ErrOvertaken) && b.fingerprint == ownCommand {
		return entries.Uncovered(err.Error())
	}
	return err
}

// isKnownAlready comes before the job's own requests open transactions on the server.
func (j *build) isKnownAlready(ctx context.Context) (bool, error) {
	if !j.order.AreNew {
		return false, nil
	}
	if hasSyncs, err := j.Graph.HasSyncs(ctx); hasSyncs || err != nil {
		return false, err
	}
	return j.order.AreKnown(ctx)
}

// isRightAsItIs spares an empty graph a job.
func (j *build) isRightAsItIs(ctx context.Context) (bool, error) {
	if err := j.registered(); err != nil {
		return false, err
	}
	found, err := j.compare(ctx, entries.WithStored)
	if err != nil {
		return false, err
	}
	defer found.Discard()
	return found.Len() == 0, nil
}

func probe(ctx context.Context, g *graph.Graph, set *entries.Set, info *store.Info) error {
	err := set.Probe(ctx, g.Reference, info.Catalog)
	if err == nil || ctx.Err() != nil {
		return err
	}
	return entries.Uncovered(fmt.Sprintf("it has not confirmed jgload's encoding (%v)", err))
}

// take comes before the first scan, since the cells of another job may be stamped long before they arrive.
func (j *build) take(ctx context.Context, fingerprint string) (err error) {
	// A load has planned by the ledger as it read it, and must hear of any job since.
	if fingerprint == ownCommand {
		if err := j.Graph.ReadLedger(ctx); err != nil {
			return err
		}
	}
	switch half := j.Graph.Ledger.HalfWritten(); {
	case half == nil:
	case half.Kind != ledger.Index:
		return entries.Uncovered(fmt.Sprintf("the job %s is unfinished, and no other can begin", half.ID))
	default:
		half.Fingerprint = fingerprint
	}
	j.entry, err = amend.Identify(ctx, j.Target, ledger.Index, fingerprint)
	if err != nil {
		return err
	}
	j.entry.Subject = subjectOf(j.order.Indexes)
	j.writer = amend.New(j.Target, j.entry)
	if err := j.chooseEngineEarly(ctx); err != nil {
		return err
	}
	err = j.writer.Take(ctx)
	mayOnlyRead := err != nil && fingerprint == ownCommand && j.Graph.ReadLedger(ctx) == nil && j.Graph.Ledger.HalfWritten() == nil
	if mayOnlyRead {
		return entries.Uncovered(fmt.Sprintf("the job cannot be recorded (%v)", err))
	}
	return err
}

// chooseEngineEarly does nothing while the size of the edits is unknown.
func (j *build) chooseEngineEarly(ctx context.Context) error {
	switch {
	case j.order.AreMixed: // It writes no cell.
		j.Route.Engine = route.CQL
	case j.order.AreNew:
		sizes := j.set.Sizes(j.from)
		return j.writer.Expect(ctx, sizes[janus.EdgeStore]+sizes[janus.GraphIndex])
	}
	return nil
}

// end closes the job even after a failure, so that it blocks no other: an index that is half filled harms nothing.
func (j *build) end(ctx context.Context, failure error) error {
	defer j.Route.Close()
	if failure == nil {
		return j.writer.Finish(ctx)
	}
	j.writer.End(failure)
	if !errors.Is(failure, ledger.ErrOvertaken) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ledger.Handover+time.Second)
		defer cancel()
		_ = errors.Join(j.Graph.ClearCache(ctx), j.Graph.EndJob(ctx, j.entry, ledger.Abandoned, j.Route.Dir))
	}
	return failure
}

// complete lists the job's steps.
func (j *build) complete(ctx context.Context) error {
	// A writer that does not know the indexes would outdate their entries, and the server, should it take over, removes none.
	if !j.isKnown {
		if err := j.acknowledge(); err != nil {
			return err
		}
	}
	var unread error
	if j.order.AreNew {
		unread = j.fill(ctx)
		if unread != nil && !store.IsUnread(unread) {
			return unread
		}
	}
	if j.isKnown {
		if err := j.acknowledge(); err != nil {
			return err
		}
	}
	unique := j.set.UniqueToEnable()
	for check := range maxUniqueChecks {
		// A transaction that found a value free, before its entry was written, may yet commit a second vertex with it.
		if len(unique) > 0 {
			if err := j.order.AwaitTransactions(ctx); err != nil {
				return err
			}
		}
		if check == 0 && j.order.AreNew && j.isUndisturbed(ctx) {
			return unread
		}
		hasWritten, err := j.check(ctx)
		if err != nil || !hasWritten || len(unique) == 0 {
			return err
		}
	}
	return nil
}

func (j *build) acknowledge() error {
	j.Run.Begin("acknowledge", 0)
	return j.registered()
}

// isUndisturbed reports whether it is certain that nothing but the indexes' definitions has been written since before they existed.
func (j *build) isUndisturbed(ctx context.Context) bool {
	// A recent deletion of a range or a row of edgestore may hide new cells there.
	if j.set.HasCopies() && j.Graph.Ledger.Latest((*ledger.Job).DeletesRows) != nil {
		return false
	}
	return j.mark != "" && j.Graph.IsUndisturbed(ctx, j.Graph.Marks.MarkAfter(j.mark, j.set.DefinitionRows()))
}

// fill writes the entries of all elements, as if the indexes had none.
func (j *build) fill(ctx context.Context) error {
	at, err := j.Graph.SettledTime(ctx, j.awaited)
	if err != nil {
		return err
	}
	if j.set.HasUnique() {
		all, err := j.compare(ctx, entries.WithEmpty)
		if err != nil {
			return err
		}
		return j.mendAll(ctx, all, at)
	}
	j.Run.BeginSteps("scan", j.set.Steps(j.from, entries.WithEmpty))
	edits := j.newEdits(at, j.set.Sizes(j.from))
	j.counts, err = j.set.Fill(ctx, j.Run.Space, j.from, edits.entries)
	if err != nil {
		return err
	}
	return j.apply(ctx, edits, j.from.Cells.ScansFiles())
}
