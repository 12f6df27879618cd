package write

import (
	"context"
	"fmt"
	"iter"

	"jgload/internal/janus"
	"jgload/internal/store"
)

// checkedDeleter reads a sample of the deleted cells back: a tool's word that it has delivered their tombstones proves little.
type checkedDeleter struct {
	store.Deleter
	cells store.Reader
}

// Delete samples the first deletion of a single cell, the second, the fourth and so on.
func (d checkedDeleter) Delete(ctx context.Context, table janus.Table, deletions iter.Seq[store.Deletion], done func(int)) error {
	var samples []store.Deletion
	sampled := func(yield func(store.Deletion) bool) {
		singles := 0
		for deletion := range deletions {
			if deletion.IsSingle() {
				singles++
				if singles&(singles-1) == 0 {
					samples = append(samples, deletion)
				}
			}
			if !yield(deletion) {
				return
			}
		}
	}
	if err := d.Deleter.Delete(ctx, table, sampled, done); err != nil {
		return err
	}
	return store.Concurrently(ctx, len(samples), func(ctx context.Context, i int) error { return d.checkGone(ctx, table, samples[i]) })
}

func (d checkedDeleter) checkGone(ctx context.Context, table janus.Table, deletion store.Deletion) error {
	stands := false
	cell := store.Slice{Columns: [][]byte{deletion.First}}
	err := d.cells.Read(ctx, table, [][]byte{deletion.Key}, cell, func(_ int, c *store.Cell) { stands = c.Time <= deletion.Time })
	if err == nil && stands {
		return fmt.Errorf("the cell %.40x of the row %.40x is still there after its deletion was delivered; run the same command again",
			deletion.First, deletion.Key)
	}
	return err
}
