package indexing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jgload/internal/definitions"
	"jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/stage/documents"
	"jgload/internal/stage/entries"
)

// fillMixed is Fill for mixed indexes. Each is compared with the graph, and gets the documents that differ.
func (b *Builder) fillMixed(ctx context.Context, order definitions.FillOrder) (left []definitions.IndexName, _ error) {
	j := &build{Target: b.target, order: order}
	if !j.DryRun {
		if err := j.awaitWriters(ctx); err != nil {
			return nil, err
		}
	}
	if err := j.Graph.ReadCatalog(ctx); err != nil {
		return nil, err
	}
	var indexes []*graph.MixedIndex
	j.order.Indexes = nil
	for _, name := range order.Indexes {
		ix, err := openMixed(ctx, j.Graph, name)
		if err != nil {
			return nil, err
		}
		if !ix.IsDirect() {
			b.leave(ctx, []definitions.IndexName{name}, errors.New(ix.WhyServer))
			left = append(left, name)
			continue
		}
		indexes = append(indexes, ix)
		j.order.Indexes = append(j.order.Indexes, name)
	}
	if len(indexes) == 0 {
		return left, b.closeEarlier(ctx, order.Indexes)
	}
	err := j.buildMixed(ctx, b.fingerprint, indexes)
	return b.conclude(ctx, j.order.Indexes, left, j.counts, b.unlessOvertaken(err))
}

// awaitWriters returns once all of them maintain the indexes. One that does not would outdate a document.
func (j *build) awaitWriters(ctx context.Context) error {
	if j.order.AreEnabled {
		return nil
	}
	j.Run.Begin("acknowledge", 0)
	began := time.Now()
	if err := j.order.AwaitRegistered(ctx); err != nil {
		return err
	}
	return j.Graph.AwaitSyncs(ctx, began)
}

func openMixed(ctx context.Context, g *graph.Graph, name definitions.IndexName) (*graph.MixedIndex, error) {
	all := g.Info.Catalog.Indexes
	at := slices.IndexFunc(all, func(ix *janus.Index) bool { return ix.Name == name.Name })
	if at < 0 {
		return nil, fmt.Errorf("something else removed the %v while jgload was filling it", name)
	}
	return g.OpenMixed(ctx, all[at])
}

// buildMixed spares an empty graph a job.
func (j *build) buildMixed(ctx context.Context, fingerprint string, indexes []*graph.MixedIndex) error {
	vertices, err := j.Graph.Elements().EstimateVertices(ctx)
	if err != nil {
		return err
	}
	if j.DryRun || j.order.AreNew && vertices == 0 {
		wrong, err := j.compareDocuments(ctx, indexes)
		if err != nil {
			return err
		}
		isRight := wrong.Len() == 0
		wrong.Discard()
		if j.DryRun || isRight {
			return nil
		}
	}
	if err := j.take(ctx, fingerprint); err != nil {
		return err
	}
	return j.end(ctx, j.writeDocuments(ctx, indexes))
}

func (j *build) compareDocuments(ctx context.Context, indexes []*graph.MixedIndex) (*documents.Set, error) {
	wrong, found, err := documents.Compare(ctx, j.Run, j.Graph, indexes)
	j.counts = nil
	for _, n := range found {
		j.counts = append(j.counts, entries.Counts(n))
	}
	return wrong, err
}

func (j *build) writeDocuments(ctx context.Context, indexes []*graph.MixedIndex) error {
	wrong, err := j.compareDocuments(ctx, indexes)
	if err != nil {
		return err
	}
	defer wrong.Discard()
	since := j.Graph.Info.Settings.WriteTime(time.Now())
	err = wrong.Renew(ctx, j.Run, j.Graph, documents.Renewal{Lease: j.writer.Lease(), Since: since})
	return documents.Advise(err, "the same command again")
}
