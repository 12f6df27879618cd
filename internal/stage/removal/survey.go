package removal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"jgload/internal/graph/erase"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/spill"
	"jgload/internal/stage/documents"
	"jgload/internal/store"
)

// Input is what a survey reads.
type Input struct {
	Graph   *stored.Graph
	Catalog *janus.Catalog
	Set     *Set
	// Ranges cuts a table for a scan.
	Ranges func(context.Context) ([]store.TokenRange, error)
	// Quiet is a time of which no commit is still on its way.
	Quiet int64
	// MayBeInPieces says that some cells of the elements may be gone. The rest then cannot be told from their rows.
	MayBeInPieces bool
}

// Counts are of elements. The edges include those of the vertices.
type Counts struct{ Vertices, Edges int64 }

// Found is what the graph has of a Set.
type Found struct {
	Counts
	// Deletions are as JanusGraph would make them, if the graph is not direct.
	Deletions *erase.Plan
	// WasScanned says that it includes the pieces of elements whose rows do not lead to them.
	WasScanned bool
	// Documents are those of the elements.
	Documents *documents.Set
	// EdgesToDrop and VerticesToDrop are for the server, if it is not direct. Each has one bin of store.Elements, dealt to all lanes.
	EdgesToDrop, VerticesToDrop *spill.Bins
}

// Discard frees what has not been used.
func (f *Found) Discard() {
	f.Deletions.Discard()
	f.Documents.Discard()
	f.EdgesToDrop.Discard()
	f.VerticesToDrop.Discard()
}

type survey struct {
	Input
	jobRun *job.Run
	found  *Found
	// notesElements says that their ids are needed, for documents or for the server.
	notesElements bool
}

// Survey finds the cells of a Set by look-ups, or by a scan where that is quicker or look-ups would miss some. It changes nothing.
func Survey(ctx context.Context, run *job.Run, in Input) (*Found, error) {
	found, err := newSurvey(run, in).by(ctx, (*survey).lookUp)
	if errors.Is(err, errNeedsScan) {
		found.Discard()
		return newSurvey(run, in).by(ctx, (*survey).scan)
	}
	return found, err
}

func newSurvey(run *job.Run, in Input) *survey {
	space := run.Space
	mixed := slices.DeleteFunc(slices.Clone(in.Catalog.Indexes), func(ix *janus.Index) bool { return !ix.Mixed })
	found := &Found{
		Deletions: erase.NewPlan(space), Documents: documents.NewSet(space, mixed),
		EdgesToDrop: space.NewBins(space.Workers, 1), VerticesToDrop: space.NewBins(space.Workers, 1),
	}
	return &survey{Input: in, jobRun: run, found: found, notesElements: len(mixed) > 0 || !in.Graph.IsDirect}
}

func (s *survey) by(ctx context.Context, way func(*survey, context.Context) error) (*Found, error) {
	if err := way(s, ctx); err != nil {
		return s.found, err
	}
	return s.found, s.jobRun.Space.Check(ctx)
}

func (s *survey) scan(ctx context.Context) error {
	ranges, err := s.Ranges(ctx)
	if err != nil {
		return err
	}
	s.found.WasScanned = true
	tasks := len(ranges)
	if slices.ContainsFunc(s.Catalog.Indexes, func(ix *janus.Index) bool { return !ix.Mixed }) {
		tasks *= janus.Tables
	}
	space := s.jobRun.Space
	s.jobRun.BeginSteps("survey", int64(tasks))
	var mu sync.Mutex
	return space.Each(ctx, tasks, func(ctx context.Context, lane, i int) error {
		defer space.Done.Add(1)
		j := s.newJudge(lane)
		table := janus.Table(i / len(ranges))
		scan := store.Scan{Table: table, Tokens: ranges[i%len(ranges)], Detail: store.WithTimes}
		err := s.Graph.Cells.Scan(ctx, scan, func(c *store.Cell) bool {
			j.add(table, c)
			return true
		})
		if err != nil {
			return fmt.Errorf("reading %s: %w", table, err)
		}
		j.endRow()
		mu.Lock()
		defer mu.Unlock()
		s.found.Vertices += j.counts.Vertices
		s.found.Edges += j.counts.Edges
		return nil
	})
}
