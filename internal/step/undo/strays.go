package undo

import (
	"context"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/job"
	"jgload/internal/stage/documents"
	"jgload/internal/store"
)

// removeStrayDocuments follows the undo of a job that was stopped. That may have written the document of an element which an
// application had just dropped, and to which no cell leads.
func removeStrayDocuments(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job) error {
	if g.Search == nil {
		return nil
	}
	sought := subjectOf(g, []*ledger.Job{entry})
	indexes := sought.mixedIndexes(g.Info.Catalog)
	opened, err := g.OpenAllMixed(ctx, indexes)
	if err != nil {
		return err
	}
	strays := documents.NewSet(run.Space, indexes)
	defer strays.Discard()
	for _, ix := range opened {
		if !ix.IsDirect() {
			continue
		}
		run.Begin("list documents", 0)
		err := ix.Search.List(ctx, func(held store.Document) error {
			if sought.HasVertex(held.Vertex) || held.Relation != 0 && sought.HasRelation(held.Relation) {
				strays.AddTo(0, ix.Index, held.Element)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return strays.Remove(ctx, g)
}
