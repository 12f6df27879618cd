package documents

import (
	"context"
	"errors"
	"fmt"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/store"
)

// A document has no timestamp, so one that is written from an earlier reading may undo what an application has put there since.
// Each element is therefore read again after its document is written, until it has not changed. That is enough, since JanusGraph
// writes an element's cells before its documents: a commit that does not show in the cells has yet to reach the index.

// maxRounds is how often a document is written while an application keeps changing its element.
const maxRounds = 20

// Renewal says how documents are written.
type Renewal struct {
	Lease *ledger.Lease
	// Since is the job's timestamp. A vertex with a later cell may belong to a commit that is still under way.
	Since int64
	// Mark is the write mark from before the elements of AddNew were written, or empty.
	Mark string
	// MayBeWritten has the index asked first for each document, which costs much less than writing it again.
	MayBeWritten bool
	// Left, if set, hears of each document that stays wrong, in words that follow the element. Otherwise they are an Incomplete.
	Left func(e store.Element, why string)
}

// Incomplete is the error for documents that stay wrong, though all others were written.
type Incomplete struct {
	Count int64
	first string
}

func (i *Incomplete) Error() string {
	if i.Count == 1 {
		return i.first
	}
	return fmt.Sprintf("%s, and %d more documents are not written", i.first, i.Count-1)
}

// Advise says what to run after an Incomplete. It leaves any other error as it is.
func Advise(err error, command string) error {
	if _, is := errors.AsType[*Incomplete](err); is {
		return fmt.Errorf("%w; once that is put right in the graph, run %s", err, command)
	}
	return err
}

func (i *Incomplete) add(e store.Element, why string) {
	i.Count++
	switch {
	case i.Count > 1:
	case e.Relation == 0:
		i.first = fmt.Sprintf("the vertex %d %s", e.Vertex, why)
	default:
		i.first = fmt.Sprintf("the edge %s %s", janus.EdgeID(e.Relation, e.Vertex, e.Type, e.Target), why)
	}
}

// Renew drains the set. It gives each element the document that its cells call for, or none, and returns once searches show that.
// The indexes must be on vertices or edges.
func (s *Set) Renew(ctx context.Context, run *job.Run, g *graph.Graph, opt Renewal) error {
	if s.Len() == 0 {
		return nil
	}
	opened, err := s.open(ctx, g)
	if err != nil {
		return err
	}
	var incomplete Incomplete
	if opt.Left == nil {
		opt.Left = incomplete.add
	}
	r := &renewer{Renewal: opt, graph: g, indexes: opened}
	if err := opt.Lease.While(ctx, func(ctx context.Context) error { return r.settle(ctx, run, s) }); err != nil {
		return err
	}
	run.Begin("refresh", 0)
	if err := publish(ctx, g, opened); err != nil || incomplete.Count == 0 {
		return err
	}
	return &incomplete
}

type renewer struct {
	Renewal
	graph   *graph.Graph
	indexes []*graph.MixedIndex
}

func (r *renewer) settle(ctx context.Context, run *job.Run, due *Set) error {
	run.Begin("documents", due.Len())
	for round := range maxRounds {
		mark := r.graph.Marks.WriteMark(ctx)
		if due.spelled.Records() > 0 {
			mark = r.Mark
		}
		written, err := r.round(ctx, due)
		if err != nil || written.Len() == 0 || r.graph.IsUndisturbed(ctx, mark) {
			written.Discard()
			return err
		}
		due = written
		if round == 0 {
			run.Begin("confirm documents", due.Len())
		}
	}
	for i, ix := range due.indexes {
		for _, stream := range due.entries.Bin(i) {
			for record := range stream.Drain().All {
				r.Left(parseEntry(record).Element, fmt.Sprintf("kept changing while its document in the mixed index %q was written", ix.Name))
			}
		}
	}
	return nil
}

// round drains a set, and returns the documents that it has written.
func (r *renewer) round(ctx context.Context, due *Set) (*Set, error) {
	written := NewSet(due.space, due.indexes)
	ctx, out := newSender(ctx, r, written)
	err := due.read(ctx, r.graph, r.indexes, func(worker, index int, e entry, want wanted) error {
		if e.known == isWritten && e.digest == want.digest {
			out.pass(worker)
			return nil
		}
		return out.add(worker, index, e, want)
	})
	return written, out.finish(err)
}
