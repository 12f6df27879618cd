package mend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jgload/internal/definitions"
	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/stage/documents"
	"jgload/internal/step/amend"
	"jgload/internal/store"
)

// refillMixedIndexes gives them what an unfinished job has written to the cells alone.
func refillMixedIndexes(ctx context.Context, w *amend.Writer, entry *ledger.Job) error {
	var direct, others []*graph.MixedIndex
	var missing error
	for _, doubtful := range doubtfulAfter(w.Graph, entry) {
		switch ix, err := w.Graph.OpenMixed(ctx, doubtful); {
		case errors.Is(err, store.ErrIndexMissing):
			missing = err
		case err != nil:
			return err
		case ix.IsDirect():
			direct = append(direct, ix)
		default:
			others = append(others, ix)
		}
	}
	return cmp.Or(refill(ctx, w, entry, direct, others), missing)
}

func refill(ctx context.Context, w *amend.Writer, entry *ledger.Job, direct, others []*graph.MixedIndex) error {
	if err := reindex(ctx, w, entry, others); err != nil || len(direct) == 0 {
		return err
	}
	wrong, _, err := documents.Compare(ctx, w.Run, w.Graph, direct)
	if _, isUncovered := errors.AsType[store.Uncovered](err); isUncovered {
		return reindex(ctx, w, entry, direct)
	}
	if err != nil {
		return err
	}
	since := w.Graph.Info.Settings.WriteTime(time.Now())
	return wrong.Renew(ctx, w.Run, w.Graph, documents.Renewal{Lease: w.Lease(), Since: since})
}

// doubtfulAfter returns the indexes that a job has bypassed. A job of the server bypasses none, but a commit of it may have failed
// at a search server, which is often why it is unfinished.
func doubtfulAfter(g *graph.Graph, entry *ledger.Job) (indexes []*janus.Index) {
	for _, key := range g.KeysNamed(entry.Properties) {
		for _, ix := range key.Indexes {
			isDoubtful := ix.Mixed && !slices.Contains(entry.MixedIndexes, ix.Name)
			if entry.ByServer() {
				isDoubtful = ix.IsElastic && g.Search != nil
			}
			if isDoubtful && !slices.Contains(indexes, ix) {
				indexes = append(indexes, ix)
			}
		}
	}
	return indexes
}

func reindex(ctx context.Context, w *amend.Writer, entry *ledger.Job, indexes []*graph.MixedIndex) error {
	for _, ix := range indexes {
		if ix.Status == definitions.Installed { // Whoever has just made it must still fill it, and cannot have begun.
			continue
		}
		if _, err := w.Graph.FillMixedIndex(ctx, w.Run, ix, entry.Vertices.Created); err != nil {
			return err
		}
		w.Run.Notice(fmt.Sprintf("reindexed %q, for what the job %s has written", ix.Name, entry.ID))
	}
	return nil
}
