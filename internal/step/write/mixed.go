package write

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/stage/documents"
	"jgload/internal/step"
	"jgload/internal/step/record"
	"jgload/internal/store"
	"jgload/internal/work"
)

// mixedWork is what a job's cells mean for its mixed indexes. It implements encode.Observer.
type mixedWork struct {
	// due are the documents that jgload writes itself, after the cells.
	due *documents.Set
	// direct are their indexes. A resumed job reads even its new elements, which others may have changed long since.
	direct    []*graph.MixedIndex
	isResumed bool

	// toReindex are the other indexes, each of which must then hold so many created elements.
	toReindex []*graph.MixedIndex
	created   []atomic.Int64

	// stale go before the cells, since reindexing would not take out a document whose element has no value left. They are those
	// that lose a value in the other indexes, and their last in a direct one, which is reindexed too if the job is stopped
	// and then mended through the server.
	stale   *documents.Set
	indexes []*graph.MixedIndex
}

func newMixedWork(space *work.Space, indexes []*graph.MixedIndex, isResumed bool) *mixedWork {
	w := &mixedWork{indexes: indexes, isResumed: isResumed}
	var direct, all []*janus.Index
	for _, ix := range indexes {
		all = append(all, ix.Index)
		if ix.IsDirect() {
			direct = append(direct, ix.Index)
			w.direct = append(w.direct, ix)
		} else {
			w.toReindex = append(w.toReindex, ix)
		}
	}
	w.due = documents.NewSet(space, direct)
	w.stale = documents.NewSet(space, all)
	w.created = make([]atomic.Int64, len(w.toReindex))
	return w
}

func (w *mixedWork) Created(worker int, e store.Element, on, label string, properties []janus.Property) {
	if w.isResumed {
		w.due.Add(worker, e, on, label, properties)
	} else {
		w.due.AddNew(worker, w.direct, e, on, label, properties)
	}
	for i, ix := range w.toReindex {
		if ix.HasDocument(on, label, properties, ix.FieldIDs) {
			w.created[i].Add(1)
		}
	}
}

func (w *mixedWork) Updated(worker int, e store.Element, on, label string, touched, removed, final []janus.Property) {
	w.due.Add(worker, e, on, label, touched)
	for _, ix := range w.indexes {
		if ix.HasDocument(on, label, removed, ix.FieldIDs) && !(ix.IsDirect() && ix.HasDocument(on, label, final, ix.FieldIDs)) {
			w.stale.AddTo(worker, ix.Index, e)
		}
	}
}

// writeDocuments comes once all cells are in the graph.
func (w *mixedWork) writeDocuments(ctx context.Context, t step.Target, rec record.Job, lease *ledger.Lease) error {
	if w.due.Len() == 0 {
		return nil
	}
	// The job may have made a small graph large.
	if err := t.Graph.UseFilesToWrite(ctx, t.Run); err != nil {
		return err
	}
	renewal := documents.Renewal{Lease: lease, Since: rec.Entry.Timestamp, Mark: rec.Mark, MayBeWritten: rec.Resumed && !t.Shard.HasPeers()}
	err := w.due.Renew(ctx, t.Run, t.Graph, renewal)
	return documents.Advise(err, fmt.Sprintf("the same command again, or else see `jgload jobs show %s`", rec.Entry.ID))
}

// reindex fails unless each index has taken a document for at least as many elements as the job gave it.
func (w *mixedWork) reindex(ctx context.Context, t step.Target, entry *ledger.Job, created int64) error {
	for i, ix := range w.toReindex {
		filled, err := t.Graph.FillMixedIndex(ctx, t.Run, ix, created)
		if err != nil {
			return err
		}
		want := w.created[i].Load()
		if filled.Scanned < created || filled.Documents < want {
			return fmt.Errorf("the reindexing of %q met %d vertices and %d elements for it, where the job alone has %d and %d; "+
				"run the same command again, or if the others were dropped meanwhile, close the job with `jgload jobs abandon %s`",
				ix.Name, filled.Scanned, filled.Documents, created, want, entry.ID)
		}
		t.Run.Notice(fmt.Sprintf("reindexed %q: it has %d documents, and the job has %d new elements for it", ix.Name, filled.Documents, want))
	}
	return nil
}

// haveSameKeys reports whether a later catalog has some mixed indexes as they were. A whole document leaves out a key that is new.
func haveSameKeys(indexes []*graph.MixedIndex, now *janus.Catalog) bool {
	for _, then := range indexes {
		isSame := func(ix *janus.Index) bool {
			return ix.Name == then.Name && slices.Equal(slices.Sorted(slices.Values(ix.FieldIDs)), slices.Sorted(slices.Values(then.FieldIDs)))
		}
		if then.IsDirect() && !slices.ContainsFunc(now.Indexes, isSame) {
			return false
		}
	}
	return true
}
