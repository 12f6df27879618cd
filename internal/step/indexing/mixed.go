package indexing

import (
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
	counts, err := j.writeDocuments(ctx, b.fingerprint, indexes)
	return b.conclude(ctx, j.order.Indexes, left, counts, err)
}

// awaitWriters returns once all of them maintain the indexes. One that does not would outdate a document.
func (j *build) awaitWriters(ctx context.Context) error {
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

// writeDocuments spares indexes that are right a job, unless an earlier command has left one.
func (j *build) writeDocuments(ctx context.Context, fingerprint string, indexes []*graph.MixedIndex) (counts []entries.Counts, _ error) {
	wrong, found, err := documents.Compare(ctx, j.Run, j.Graph, indexes)
	if err != nil {
		return nil, err
	}
	defer wrong.Discard()
	for _, n := range found {
		counts = append(counts, entries.Counts(n))
	}
	half := j.Graph.Ledger.HalfWritten()
	if j.DryRun || wrong.Len() == 0 && (half == nil || half.Kind != ledger.Index) {
		return counts, nil
	}
	if err := j.take(ctx, fingerprint); err != nil {
		return nil, err
	}
	since := j.Graph.Info.Settings.WriteTime(time.Now())
	err = j.end(ctx, wrong.Renew(ctx, j.Run, j.Graph, documents.Renewal{Lease: j.writer.Lease(), Since: since}))
	if _, is := errors.AsType[*documents.Incomplete](err); is {
		err = fmt.Errorf("%w; once that is put right in the graph, run the same command again", err)
	}
	return counts, err
}
