package loader

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"jgload/internal/janus"
	"jgload/internal/store/preflight"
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
		done, err := w.fillMixedIndex(ctx, ix)
		switch want := w.covered[i].Load(); {
		case err != nil:
			return err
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

// refillMixedIndexes gives them what an unfinished job has written past the server.
func (j *job) refillMixedIndexes(ctx context.Context) error {
	if j.entry.Engine == engineGremlin {
		return nil
	}
	passed := slices.Clone(j.entry.MixedIndexes)
	for _, key := range j.keysNamed(j.entry.Properties) {
		for _, ix := range key.Indexes {
			// Whoever has just made an index must still fill it, and cannot have begun.
			if !ix.Mixed || ix.Status == janus.Installed || slices.Contains(passed, ix.Name) {
				continue
			}
			if _, err := j.fillMixedIndex(ctx, ix); err != nil {
				return err
			}
			j.notice(fmt.Sprintf("reindexed %q, for what the job %s has written", ix.Name, j.entry.ID))
			passed = append(passed, ix.Name)
		}
	}
	return nil
}

func (j *job) fillMixedIndex(ctx context.Context, ix *janus.Index) (preflight.Reindexed, error) {
	j.begin(Progress{Phase: "reindex", Total: j.result.Vertices.Created})
	done, err := preflight.Reindex(ctx, j.server, ix.Name, j.space.Done.Store)
	if err == nil && done.Failures > 0 {
		err = fmt.Errorf("the mixed index %q is incomplete: its reindexing had %d failures; "+
			"see the server's log, and run the same command again", ix.Name, done.Failures)
	}
	return done, err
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
