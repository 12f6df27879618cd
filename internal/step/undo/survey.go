// Package undo finds a job's cells in a graph, with no help from its input, and deletes them.
//
// A job that can be undone only adds cells, and each holds an id from the job's own blocks. The ids decide what is the job's: its timestamp
// alone would not, since another writer may use the same, and an index that is built later copies its elements under another.
//
// Cassandra aborts a read that passes 100,000 tombstones. So a row that is all the job's gets one deletion of the
// partition, and a shared row one for each run of the job's columns. A live cell then lies between any two, and a page
// of a read, which ends after so many live cells, passes a bounded number of them. Package erase sees to those that others left.
package undo

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"jgload/internal/graph"
	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/spill"
	"jgload/internal/stage/documents"
	"jgload/internal/step/amend"
	"jgload/internal/store"
	"jgload/internal/work"
)

// minElements cuts even a small graph into a range for each worker.
const minElements = 80_000

// obstacle is the error for something that makes another writer count on the job's elements.
type obstacle string

func (o obstacle) Error() string { return string(o) }

// subject is the jobs whose cells are sought, as one.
type subject struct {
	ids.Owned
	timestamps []int64
	// values stand for all that the jobs have written, of which they have only the keys.
	values []janus.Property
	// lastUndone is the latest timestamp of any job that was undone. Only deletions that are later still take the place of
	// that job's, which lie between this one's cells.
	lastUndone int64
	// rewritten is nil unless a repair has come after one of the jobs.
	rewritten *rewrittenHalves
}

func subjectOf(g *graph.Graph, entries []*ledger.Job) *subject {
	s := &subject{Owned: ids.Owned{Layout: g.Info.Settings.IDLayout()}}
	for _, entry := range entries {
		for space, pool := range entry.Pools() {
			s.Pools[space] = append(s.Pools[space], *pool...)
		}
		s.timestamps = append(s.timestamps, entry.Timestamp)
		for _, key := range g.KeysNamed(entry.Properties) {
			s.values = append(s.values, janus.Property{Key: key})
		}
	}
	for _, other := range g.Ledger.Jobs {
		if other.UndoBegan && !slices.Contains(entries, other) {
			s.lastUndone = max(s.lastUndone, other.Timestamp)
		}
		if other.Kind == ledger.Repair && other.Timestamp > slices.Min(s.timestamps) {
			s.rewritten = &rewrittenHalves{edges: map[uint64]bool{}}
		}
	}
	return s
}

// mixedIndexes returns those that may have documents of the jobs' elements.
func (s *subject) mixedIndexes(catalog *janus.Catalog) []*janus.Index {
	return slices.DeleteFunc(slices.Clone(catalog.Indexes), func(ix *janus.Index) bool {
		return !ix.Mixed || !slices.ContainsFunc(s.values, func(p janus.Property) bool { return ix.Holds(p.Key) })
	})
}

// rewrittenHalves tells the half of an edge that a repair has put back from an edge that was changed, which has two new ones.
type rewrittenHalves struct {
	mu    sync.Mutex
	edges map[uint64]bool
}

// maxRewritten bounds the memory. So many halves that are all alone are hardly a repair's.
const maxRewritten = 1 << 20

// isAlone takes a half that is newer than the job, and reports whether it is the first of its edge.
func (r *rewrittenHalves) isAlone(edge uint64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.edges[edge] || len(r.edges) == maxRewritten {
		return false
	}
	r.edges[edge] = true
	return true
}

// findings are what the graph has of some jobs.
type findings struct {
	ledger.Removed
	edits     *amend.Edits
	documents *documents.Set
}

func (f *findings) discard() {
	f.edits.Deletions.Discard()
	f.documents.Discard()
}

// survey reads both tables, and plans the deletion of some jobs' cells. The jobs' claims on their ids must still hold.
func survey(ctx context.Context, run *job.Run, g *graph.Graph, entries []*ledger.Job, guard Guard, phase string) (*findings, error) {
	var elements int64
	for _, other := range g.Ledger.Jobs {
		elements += other.Vertices.Created + other.Edges.Created
	}
	ranges := g.Cells.Ranges(max(elements, minElements))
	tasks := janus.Tables * len(ranges)
	run.BeginSteps(phase, int64(tasks))
	sought := subjectOf(g, entries)
	found := &findings{
		edits:     amend.NewEdits(run.Space, 0, [janus.Tables]int64{}),
		documents: documents.NewSet(run.Space, sought.mixedIndexes(g.Info.Catalog)),
	}
	counts := make([]ledger.Removed, tasks)
	err := run.Space.Each(ctx, tasks, func(ctx context.Context, lane, i int) error {
		defer run.Space.Done.Add(1)
		s := newSurveyor(sought, found, g.Info.Catalog, janus.Table(i/len(ranges)), lane)
		if guard != nil {
			s.elements = run.Space.NewStream()
			defer s.elements.Discard()
		}
		scan := store.Scan{Table: s.table, Tokens: ranges[i%len(ranges)], Detail: store.WithTimes}
		if err := g.Cells.Scan(ctx, scan, s.add); err != nil {
			return fmt.Errorf("reading %s: %w", s.table, err)
		}
		s.endRow()
		counts[i] = s.counts
		if s.err != nil || guard == nil {
			return s.err
		}
		return guard.ask(ctx, s.elements)
	})
	for _, count := range counts {
		found.Removed = *count.Plus(&found.Removed)
	}
	return found, err
}

func (guard Guard) ask(ctx context.Context, elements *spill.Stream) error {
	batch := work.Batch[store.Element]{Flush: func(some []store.Element) error {
		reason, err := guard(ctx, some)
		if reason != "" {
			return obstacle(reason)
		}
		return err
	}}
	for record := range elements.Drain().All {
		e, _ := store.NextElement(record)
		if err := batch.Add(e); err != nil {
			return err
		}
	}
	return batch.Finish()
}
