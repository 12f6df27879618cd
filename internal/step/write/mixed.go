package write

import (
	"context"
	"fmt"
	"sync/atomic"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/step"
	"jgload/internal/step/resolve"
)

// documentCount counts the new elements that each of some mixed indexes must hold. It is safe for concurrent use.
type documentCount struct {
	indexes []*janus.Index
	covered []atomic.Int64
}

func newDocumentCount(indexes []*janus.Index) *documentCount {
	return &documentCount{indexes: indexes, covered: make([]atomic.Int64, len(indexes))}
}

func (c *documentCount) isEmpty() bool { return len(c.indexes) == 0 }

func (c *documentCount) count(on, label string, properties []janus.Property) {
	for i, ix := range c.indexes {
		if ix.HasDocument(on, label, properties, ix.FieldIDs) {
			c.covered[i].Add(1)
		}
	}
}

func (c *documentCount) counts() (counts []int64) {
	for i := range c.covered {
		counts = append(counts, c.covered[i].Load())
	}
	return counts
}

// fillMixedIndexes fails unless each has taken a document for at least as many elements as the job gave it.
func fillMixedIndexes(ctx context.Context, t step.Target, plan *resolve.Plan, entry *ledger.Job, done written) error {
	created := done.totals.Vertices.Created
	for i, ix := range plan.IndexesToFill(t) {
		filled, err := t.Graph.FillMixedIndex(ctx, t.Run, ix, created)
		if err != nil {
			return err
		}
		want := done.documents[i]
		if filled.Scanned < created || filled.Documents < want {
			return fmt.Errorf("the reindexing of %q met %d vertices and %d elements for it, where the job alone has %d and %d; "+
				"run the same command again, or if the others were dropped meanwhile, close the job with `jgload jobs abandon %s`",
				ix.Name, filled.Scanned, filled.Documents, created, want, entry.ID)
		}
		t.Run.Notice(fmt.Sprintf("reindexed %q: it has %d documents, and the job has %d new elements for it", ix.Name, filled.Documents, want))
	}
	return nil
}
