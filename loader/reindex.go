package loader

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"jgload/internal/janus"
	"jgload/loader/internal/preflight"
)

// mixedIndexes returns those that the direct engines leave without the job's elements.
func (j *job) mixedIndexes() []*janus.Index {
	if j.byGremlin() {
		return nil
	}
	return preflight.MixedIndexes(j.mapping)
}

// reindex fills the mixed indexes, and fails unless each has taken a document for at least as many elements as the job gave it.
func (w *writer) reindex(ctx context.Context) error {
	for i, ix := range w.mixedIndexes() {
		w.begin(Progress{Phase: "reindex", Total: w.result.Vertices.Created})
		done, err := preflight.Reindex(ctx, w.server, ix.Name, w.space.Done.Store)
		switch want := w.covered[i].Load(); {
		case err != nil:
			return err
		case done.Failures > 0:
			return fmt.Errorf("the mixed index %q is incomplete: its reindexing had %d failures; "+
				"see the server's log, and run the same command again", ix.Name, done.Failures)
		case done.Scanned < w.result.Vertices.Created || done.Documents < want:
			return fmt.Errorf("the reindexing of %q met %d vertices and %d elements for it, where the job alone has %d and %d; "+
				"run the same command again, or if the others were dropped meanwhile, close the job with `jgload jobs abandon %s`",
				ix.Name, done.Scanned, done.Documents, w.result.Vertices.Created, want, w.entry.ID)
		default:
			w.notice(fmt.Sprintf("reindexed %q: it has %d documents, and the job has %d new elements for it", ix.Name, done.Documents, want))
		}
	}
	return nil
}

// countCovered returns what counts the new elements that each mixed index must hold, or nil if there is none.
func (w *writer) countCovered() func(on, label string, properties []janus.Property) {
	indexes := w.mixedIndexes()
	if w.covered = make([]atomic.Int64, len(indexes)); len(indexes) == 0 {
		return nil
	}
	return func(on, label string, properties []janus.Property) {
		for i, ix := range indexes {
			if ix.Covers(on, label) && slices.ContainsFunc(properties, func(p janus.Property) bool { return slices.Contains(ix.Fields, p.Key) }) {
				w.covered[i].Add(1)
			}
		}
	}
}
