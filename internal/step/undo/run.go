package undo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/job"
	"jgload/internal/retry"
	"jgload/internal/step"
	"jgload/internal/step/amend"
	"jgload/internal/store"
	"jgload/internal/work"
)

// maxPasses is for a process that goes on writing the job.
const maxPasses = 5

// Refuse says why a job cannot be undone, and adds the way out for one that blocks the graph.
func Refuse(l *ledger.Ledger, entry *ledger.Job, reason string) error {
	if entry == l.HalfWritten() {
		reason += fmt.Sprintf("; `jgload jobs abandon %s` unblocks the graph", entry.ID)
	}
	if entry == l.HalfWritten() && entry.Kind == ledger.Load {
		reason += " and keeps its whole elements"
	}
	return work.Refuse("the job %s cannot be undone, as %s", entry.ID, reason)
}

// Guard says why some of a job's vertices and edges must stay, or nothing. It is called concurrently.
type Guard func(context.Context, []store.Element) (obstacle string, _ error)

// Check returns what an undo of some jobs together would remove, or refuses it. It changes nothing. The guard may be nil.
func Check(ctx context.Context, t step.Target, entries []*ledger.Job, guard Guard) (ledger.Removed, error) {
	found, err := prepare(ctx, amend.New(t, entries[0]), entries, guard, "survey")
	if err != nil {
		return ledger.Removed{}, err
	}
	found.discard()
	return found.Removed, nil
}

// prepare surveys the graph, and checks the deletions.
func prepare(ctx context.Context, w *amend.Writer, entries []*ledger.Job, guard Guard, phase string) (*findings, error) {
	found, err := survey(ctx, w.Run, w.Graph, entries, guard, phase)
	if reason, ok := errors.AsType[obstacle](err); ok {
		return nil, Refuse(w.Graph.Ledger, entries[0], string(reason))
	}
	if err != nil {
		return nil, err
	}
	if err := found.documents.Check(ctx, w.Graph); err != nil {
		return nil, err
	}
	found.edits.Time = w.Graph.Info.Settings.WriteTime(time.Now())
	return found, w.Check(ctx, found.edits)
}

// Run surveys the graph for a job's cells and deletes them, until a survey finds none. It counts them in the entry, which
// the caller saves as undone. The guard may be nil.
func Run(ctx context.Context, t step.Target, entry *ledger.Job, guard Guard) error {
	w := amend.New(t, entry)
	isCounted := entry.UndoBegan && entry.State != ledger.Undone // by a command that then was stopped
	wasUnfinished := entry.State == ledger.Writing || entry.State == ledger.Undoing
	phase := "survey"
	for pass := range maxPasses {
		found, err := prepare(ctx, w, []*ledger.Job{entry}, guard, phase)
		if _, isRefused := errors.AsType[*work.Refusal](err); isRefused && pass > 0 {
			return fmt.Errorf("the undo stopped halfway: %v", err)
		}
		if err != nil {
			return err
		}
		if !isCounted {
			entry.Undid = found.Removed.Plus(entry.Undid)
		}
		isCounted = false
		isGone := found.edits.Deletions.Len() == 0 && entry.State != ledger.Writing
		if isGone && wasUnfinished {
			return removeStrayDocuments(ctx, t.Run, t.Graph, entry)
		}
		if isGone {
			return nil
		}
		if err := remove(ctx, w, found); err != nil {
			return err
		}
		phase = "confirm"
	}
	return fmt.Errorf("cells of the job %s keep arriving; stop what is writing or delivering it, and run the same command again", entry.ID)
}

// remove takes out the documents first, since only the cells tell which they are.
func remove(ctx context.Context, w *amend.Writer, found *findings) error {
	if err := w.TakeAs(ctx, ledger.Undoing); err != nil {
		return err
	}
	defer w.Lease().Unbind() // the next survey only reads
	if found.documents.Len() > 0 {
		w.Run.Begin("delete documents", found.documents.Len())
		if err := w.Lease().While(ctx, func(ctx context.Context) error { return found.documents.Remove(ctx, w.Graph) }); err != nil {
			return err
		}
	}
	return w.Apply(ctx, found.edits)
}

// LateCells deletes what a process wrote of a job after that was undone. It leaves the ledger as it is, since any change
// would stop the job that may be writing by now.
func LateCells(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job) error {
	if err := retry.Sleep(ctx, ledger.Handover); err != nil {
		return err
	}
	found, err := survey(ctx, run, g, []*ledger.Job{entry}, nil, "survey")
	if err != nil {
		return err
	}
	run.Begin("delete", found.documents.Len()+found.edits.Deletions.Len())
	if err := found.documents.Remove(ctx, g); err != nil {
		return err
	}
	return found.edits.Deletions.Apply(ctx, g.Writer)
}
