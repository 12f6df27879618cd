package sync

import (
	"cmp"
	"context"
	"errors"
	"time"

	"jgload/internal/job"
	"jgload/internal/source/binlog"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/partners"
	"jgload/internal/verb/sync/plan"
	"jgload/internal/verb/sync/position"
	"jgload/internal/verb/sync/reconcile"
)

const (
	// A running sync follows the binlog so many times as long as it took to compare all vertices, before it compares again.
	pauseAfterComparing = 4
	// A busy table with no primary key spoils each view that MySQL gives without a lock.
	triesWithoutLock = 8
)

// recheck is the comparison of suspects with the tables. It waits until the sync is level, opens a view of the tables, and
// runs once the graph has the binlog up to just that view. So no change is made twice, and none is passed over.
type recheck struct {
	run    *job.Run
	status *tracker
	// pauses is false for a run that is to end once it has caught up.
	pauses   bool
	source   database
	own      *position.Own
	suspects *suspects
	comparer comparer
	turns    *partners.Turns

	due  *binlog.Position
	view view
	// late are the suspects that the view may be too early for.
	late plan.Suspects
	// These tell a view when the tables show what the binlog has. A statement has no row to tell it by.
	lastRow, lastParent *binlog.Change
	afterStatement      bool

	notBefore time.Time
	lost      int // views since the last comparison
	done      int // comparisons
}

// resume takes over from a session that ended with suspects.
func (r *recheck) resume() {
	if r.own.Unsure && !r.suspects.waiting.Any() {
		r.suspects.addAll("the last run was not sure that the binlog had shown it all changes")
	}
}

func (r *recheck) closeView() {
	if r.view != nil {
		r.view.Close()
	}
	r.view = nil
	r.late = plan.Suspects{}
}

// loseView has the recheck begin again, after a pause that grows.
func (r *recheck) loseView() {
	const firstPause, mostDoublings = 10 * time.Millisecond, 12
	r.closeView()
	r.due = nil
	r.notBefore = time.Now().Add(firstPause << min(r.lost, mostDoublings))
	r.lost++
}

// noteBatch takes a batch that is about to be applied.
func (r *recheck) noteBatch(batch binlog.Piece) error {
	var hidden plan.Suspects
	for _, h := range batch.Hidden {
		hidden.AddHidden(h)
		if !r.suspects.waiting.All {
			r.suspects.cause = h.Cause
		}
		r.lastParent = cmp.Or(h.Parent, r.lastParent)
		r.afterStatement = r.afterStatement || h.Parent == nil
		if h.Converts {
			r.own.MayHaveMissedRejects()
		}
	}
	r.suspects.add(hidden)
	if len(batch.Changes) > 0 {
		last := batch.Changes[len(batch.Changes)-1] // a copy, which keeps no other change alive
		r.lastRow = &last
	}
	if r.view == nil {
		return nil
	}
	if !r.view.IsExact() {
		r.late.Add(hidden)
	}
	err := r.view.Note(batch.Changes)
	if errors.Is(err, binlog.ErrViewLost) {
		r.loseView()
		return nil
	}
	return err
}

func (r *recheck) isAtView(at binlog.Checkpoint) bool {
	return r.view != nil && hasReached(r.source, at, r.view.End())
}

// advance takes those steps that the position allows.
func (r *recheck) advance(ctx context.Context) error {
	if !r.suspects.waiting.Any() || time.Now().Before(r.notBefore) {
		return nil
	}
	if r.due == nil {
		latest, err := r.source.Latest(ctx)
		if err != nil {
			return err
		}
		r.due = &latest
	}
	if r.view == nil && hasReached(r.source, r.own.At, *r.due) {
		if err := r.openView(ctx); err != nil {
			return err
		}
	}
	if !r.isAtView(r.own.At) {
		return nil
	}
	return r.turns.IfShared(ctx, func() error {
		if err := r.compare(ctx, r.view, r.view.Close); err != nil {
			return err
		}
		return r.finish(ctx)
	})
}

func (r *recheck) openView(ctx context.Context) error {
	view, err := r.source.ViewAfter(ctx, r.own.At.Position, r.afterStatement || r.lost >= triesWithoutLock, r.lastRow, r.lastParent)
	if errors.Is(err, binlog.ErrViewLost) {
		r.loseView()
		return nil
	}
	if err != nil {
		return err
	}
	r.view = view
	r.afterStatement = false
	return nil
}

// compare takes the waiting suspects. The late ones wait for the next comparison, with those that this one itself gives rise to.
func (r *recheck) compare(ctx context.Context, view facts.View, allRead func()) error {
	taken := r.suspects.waiting
	r.suspects.waiting = plan.Suspects{}
	r.suspects.waiting.Add(r.late)
	terms := reconcile.Terms{
		Purpose: reconcile.Recheck, Quiet: !r.own.Complete && !r.own.Unreported, OnlyNoted: !taken.Stale,
		Knowledge: r.comparer.out.knowledge(),
	}
	err := r.comparer.compareSuspects(ctx, terms, taken, view, allRead)
	if !errors.Is(err, reconcile.ErrUntraceable) {
		return err
	}

	cause := cmp.Or(r.suspects.cause, "a vertex has come or gone, and its edges may be out of date")
	r.status.once("comparing all rows with the graph, as " + cause)
	began := time.Now()
	outcome, err := r.comparer.compareAll(ctx, terms, rowsIn(ctx, view), allRead)
	if err != nil {
		return err
	}
	r.own.ComparedAll(outcome.Lacks, outcome.LacksEdges)
	if r.pauses {
		r.notBefore = time.Now().Add(pauseAfterComparing * time.Since(began))
	}
	r.run.Begin(PhaseFollow, 0)
	return nil
}

func (r *recheck) finish(ctx context.Context) error {
	r.closeView()
	r.due = nil
	r.lost = 0
	r.done++
	if !r.suspects.waiting.Any() {
		r.suspects.clear()
	}
	return r.own.Save(ctx)
}
