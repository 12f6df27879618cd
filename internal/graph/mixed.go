package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"jgload/internal/definitions"
	"jgload/internal/document"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/store"
)

// MixedIndex is one of the catalog's, with the way to its documents.
type MixedIndex struct {
	*janus.Index
	// WhyServer completes "as …", unless jgload writes the documents itself.
	WhyServer string
	// These are nil with WhyServer. Search is also nil if a dry run only assumes the index, or some of its keys.
	Format *document.Format
	Search store.SearchIndex
}

// IsDirect reports whether jgload writes the index's documents itself.
func (ix *MixedIndex) IsDirect() bool { return ix.WhyServer == "" }

// OpenMixed fails if the index is in Elasticsearch, and that is absent or refuses the login. It changes nothing.
// It is not safe for concurrent use.
func (g *Graph) OpenMixed(ctx context.Context, ix *janus.Index) (*MixedIndex, error) {
	if opened := g.mixed[ix]; opened != nil {
		return opened, nil
	}
	opened, err := g.openDirectly(ctx, ix)
	if _, isUncovered := errors.AsType[store.Uncovered](err); isUncovered {
		opened = &MixedIndex{Index: ix, WhyServer: err.Error()}
		err = g.checkThroughServer(ctx, ix)
	}
	if err != nil {
		return nil, err
	}
	if g.mixed == nil {
		g.mixed = map[*janus.Index]*MixedIndex{}
	}
	g.mixed[ix] = opened
	return opened, nil
}

// OpenAllMixed is OpenMixed for several.
func (g *Graph) OpenAllMixed(ctx context.Context, indexes []*janus.Index) (opened []*MixedIndex, _ error) {
	for _, ix := range indexes {
		one, err := g.OpenMixed(ctx, ix)
		if err != nil {
			return nil, err
		}
		opened = append(opened, one)
	}
	return opened, nil
}

func (g *Graph) openDirectly(ctx context.Context, ix *janus.Index) (*MixedIndex, error) {
	switch {
	case !ix.IsElastic:
		return nil, store.RefuseUncovered("it is not in Elasticsearch or OpenSearch")
	case g.Search == nil:
		return nil, store.RefuseUncovered("the search server is left to JanusGraph")
	}
	format, err := document.NewFormat(ix)
	if err != nil {
		return nil, store.RefuseUncovered("%v", err)
	}
	opened := &MixedIndex{Index: ix, Format: format}
	if g.isAssumed(ix) {
		return opened, g.Search.Reach(ctx, ix.Backend)
	}
	opened.Search, err = g.Search.Open(ctx, format)
	if err != nil {
		return nil, err
	}
	return opened, g.Reference.ProbeDocuments(ctx, format)
}

// checkThroughServer is needed since JanusGraph would write the cells of a transaction, and only then miss the search server.
func (g *Graph) checkThroughServer(ctx context.Context, ix *janus.Index) error {
	if !ix.IsElastic || g.isAssumed(ix) {
		return nil
	}
	_, err := g.Mixed.Count(ctx, ix.Name)
	return err
}

// isAssumed is false in any job but a dry run, also for an index from a later catalog than the graph's.
func (g *Graph) isAssumed(ix *janus.Index) bool {
	return g.assumed != nil && !slices.ContainsFunc(g.Info.Definitions.Indexes, func(defined definitions.Index) bool {
		return defined.Name == ix.Name && !slices.ContainsFunc(ix.FieldIDs, func(id uint64) bool {
			return !slices.ContainsFunc(defined.Fields, func(field definitions.Field) bool { return field.ID == id })
		})
	})
}

// ReachSearch does for some indexing backends what OpenMixed does, before they have an index.
func (g *Graph) ReachSearch(ctx context.Context, backends []string) error {
	for _, backend := range g.Info.Catalog.ElasticBackends {
		if g.Search == nil || !slices.Contains(backends, backend) {
			continue
		}
		err := g.Search.Reach(ctx, backend)
		if _, isUncovered := errors.AsType[store.Uncovered](err); err != nil && !isUncovered {
			return err
		}
	}
	return nil
}

// Publish returns once searches show what a job has written to an index in Elasticsearch, by whichever way.
func (g *Graph) Publish(ctx context.Context, ix *MixedIndex) error {
	switch {
	case ix.IsDirect():
		return ix.Search.Publish(ctx)
	case ix.IsElastic:
		return g.Mixed.Publish(ctx, ix.Name)
	}
	return nil
}

// FillMixedIndex has the server fill a mixed index from the whole graph, which has at least so many vertices.
func (g *Graph) FillMixedIndex(ctx context.Context, run *job.Run, ix *MixedIndex, vertices int64) (store.Reindexed, error) {
	run.Begin("reindex", vertices)
	done, err := g.Mixed.Reindex(ctx, ix.Name, run.Space.Done.Store)
	if err != nil {
		return done, err
	}
	if done.Failures > 0 {
		return done, fmt.Errorf("the mixed index %q is incomplete: its reindexing had %d failures; "+
			"see the server's log, and run the same command again", ix.Name, done.Failures)
	}
	return done, g.Publish(ctx, ix)
}
