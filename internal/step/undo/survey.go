// Package undo finds a job's cells in a graph, with no help from its input, and deletes them.
//
// A job that can be undone only adds cells, and each holds an id from the job's own blocks. The ids decide what is the job's: its timestamp
// alone would not, since another writer may use the same, and a reindex copies its elements under a later one.
//
// Cassandra aborts a read that passes 100,000 tombstones. So a row that is all the job's gets one deletion of the
// partition, and a shared row one for each run of the job's columns. A live cell then lies between any two, and a page
// of a read, which ends after so many live cells, passes a bounded number of them. Package erase sees to those that others left.
package undo

import (
	"bytes"
	"context"
	"fmt"

	"jgload/internal/graph"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/store"
)

// minElements cuts even a small graph into a range for each worker.
const minElements = 80_000

// obstacle is the error for something that another writer has done to the job's elements.
type obstacle string

func (o obstacle) Error() string { return string(o) }

// survey reads both tables, and plans the deletion of a job's cells. The job's claims on its ids must still hold.
func survey(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job, phase string) (*erase.Plan, error) {
	var elements, lastUndone int64
	for _, other := range g.Ledger.Jobs {
		elements += other.Vertices.Created + other.Edges.Created
		if other.UndoBegan && other.ID != entry.ID {
			lastUndone = max(lastUndone, other.Timestamp)
		}
	}
	ranges := g.Cells.Ranges(max(elements, minElements))
	tasks := janus.Tables * len(ranges)
	run.BeginSteps(phase, int64(tasks))
	plan := erase.NewPlan(run.Space)
	return plan, run.Space.Each(ctx, tasks, func(ctx context.Context, lane, i int) error {
		defer run.Space.Done.Add(1)
		s := &surveyor{
			Owned: g.IDsOf(entry), timestamp: entry.Timestamp, lastUndone: lastUndone,
			table: janus.Table(i / len(ranges)), decoder: janus.NewDecoder(g.Info.Catalog),
			emit: func(stage erase.Stage, d store.Deletion) { plan.Add(lane, stage, d) },
		}
		scan := store.Scan{Table: s.table, Tokens: ranges[i%len(ranges)], Detail: store.WithTimes}
		if err := g.Cells.Scan(ctx, scan, s.add); err != nil {
			return fmt.Errorf("reading %s: %w", s.table, err)
		}
		s.endRow()
		return s.err
	})
}

// surveyor turns the cells of one table, in Cassandra's order, into deletions.
type surveyor struct {
	ids.Owned
	timestamp int64
	// lastUndone is the latest timestamp of any job that was undone. Only deletions that are later still take the place of
	// that job's, which lie between this one's cells.
	lastUndone int64

	table   janus.Table
	decoder *janus.Decoder
	emit    func(erase.Stage, store.Deletion)
	err     error

	run      store.Deletion // the open row, and its latest columns if they are the job's
	running  bool
	shared   bool // the open row has cells of others
	vertex   uint64
	isVertex bool
	isOwn    bool // it is one of the job's vertices
}

func (s *surveyor) add(c *store.Cell) bool {
	if !bytes.Equal(c.Key, s.run.Key) {
		s.endRow()
		s.run.Key = append(s.run.Key[:0], c.Key...)
		s.shared = false
		s.vertex, s.isVertex = s.Layout.VertexOf(c.Key)
		s.isOwn = s.table == janus.EdgeStore && s.isVertex && s.HasVertex(s.vertex)
	}
	own, err := s.owns(c)
	s.err = err
	if !own {
		s.shared = true
		s.endRun()
		return s.err == nil
	}
	if !s.running {
		s.running = true
		s.run.First = append(s.run.First[:0], c.Column...)
		s.run.Time = 0
		s.run.Cells = 0
	}
	s.run.Cells++
	s.run.Last = append(s.run.Last[:0], c.Column...)
	// An even time just after the cells', so that whatever anybody has written since outlives the deletion.
	s.run.Time = max(s.run.Time, c.Time|1+1, s.lastUndone|1+3)
	return true
}

func (s *surveyor) endRow() {
	if !s.shared {
		s.run.First, s.run.Last = s.run.First[:0], s.run.Last[:0]
	}
	s.endRun()
}

func (s *surveyor) endRun() {
	switch {
	case !s.running:
	case s.table == janus.GraphIndex:
		s.emit(erase.IndexEntries, s.run)
	case s.isOwn:
		s.emit(erase.OwnVertices, s.run)
	default:
		s.emit(erase.StoredVertices, s.run)
	}
	s.running = false
}

// owns tells whether a cell is to be deleted, or why the job cannot be undone.
func (s *surveyor) owns(c *store.Cell) (bool, error) {
	switch {
	case s.isOwn && c.Time == s.timestamp:
		return true, nil
	case !s.isOwn && c.Time < s.timestamp:
		return false, nil
	case s.table == janus.GraphIndex:
		return s.ownsEntry(c), nil
	case !s.isVertex:
		return false, nil
	}
	r, err := s.decoder.Relation(c.Column, c.Value)
	switch {
	case err != nil && s.isOwn:
		return false, obstacle(fmt.Sprintf("its vertex %d has been changed since", s.vertex))
	case err != nil && c.Time == s.timestamp:
		return false, fmt.Errorf("the cell %x of the vertex %d may be the job's, but cannot be read: %w", c.Column, s.vertex, err)
	case err != nil:
		return false, nil
	case s.HasRelation(r.ID) && (c.Time == s.timestamp || r.Copy != nil):
		return true, nil
	case s.HasRelation(r.ID):
		return false, obstacle(fmt.Sprintf("its %s at the vertex %d has been changed since", describe(r), s.vertex))
	case s.isOwn:
		return false, obstacle(fmt.Sprintf("its vertex %d has since been given the %s", s.vertex, describe(r)))
	case r.Kind == janus.EdgeCell && s.HasVertex(r.Other):
		return false, obstacle(fmt.Sprintf("its vertex %d has since been given the %s", r.Other, describe(r)))
	}
	return false, nil
}

func describe(r *janus.Relation) string {
	switch r.Kind {
	case janus.EdgeCell:
		return fmt.Sprintf("edge %q", r.Type.Name)
	case janus.PropertyCell:
		return fmt.Sprintf("property %q", r.Type.Name)
	}
	return "label or existence"
}

// ownsEntry goes by the element that an index entry names. Were that changed, edgestore would show it.
func (s *surveyor) ownsEntry(c *store.Cell) bool {
	switch e, err := s.decoder.Entry(c.Key, c.Value); {
	case err != nil || e.Index == nil:
		return false
	case e.Index.On == janus.OnVertex:
		return s.HasVertex(e.Vertex)
	default:
		return s.HasRelation(e.Relation)
	}
}
