package sync

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"jgload/internal/graph/ledger"
	"jgload/internal/source/binlog"
	"jgload/internal/verb/sync/mirror"
)

// recheck is the comparison of suspects with the tables. It waits until the sync is level, opens a view of the tables, and
// runs once the graph has the binlog up to just that view. So no change is made twice, and none is passed over.
//
// The ledger records only that there are suspects. A sync that is stopped with some compares all its vertices.
type recheck struct {
	suspects mirror.Suspects
	cause    string    // of the latest, for the notice if all are compared
	since    time.Time // when the first arose

	due  *binlog.Position
	view *binlog.View
	// late are the suspects that the view may be too early for.
	late mirror.Suspects
	// These tell a view when the tables show what the binlog has. A statement has no row to tell it by.
	lastRow, lastParent *binlog.Change
	afterStatement      bool

	notBefore time.Time
	lost      int // views since the last comparison
	done      int // comparisons
	newsAt    time.Time
	loadsAt   time.Time
}

const (
	newsInterval, loadsInterval = time.Second, 5 * time.Second
	// A running sync follows the binlog so many times as long as it took to compare all vertices, before it compares again.
	pauseAfterComparing = 4
	// A busy table with no primary key spoils each view that MySQL gives without a lock.
	triesWithoutLock = 8
)

func (r *recheck) closeView() {
	if r.view != nil {
		r.view.Close()
	}
	r.view, r.late = nil, mirror.Suspects{}
}

// loseView has the recheck begin again, after a pause that grows.
func (r *recheck) loseView() {
	const firstPause, mostDoublings = 10 * time.Millisecond, 12
	r.closeView()
	r.due, r.notBefore = nil, time.Now().Add(firstPause<<min(r.lost, mostDoublings))
	r.lost++
}

func (s *syncSession) suspect(more mirror.Suspects) {
	s.recheck.suspects.Add(more)
	if s.recheck.suspects.Any() {
		s.state.Unsure = true
		s.recheck.since = cmp.Or(s.recheck.since, time.Now())
	}
}

func (s *syncSession) suspectAll(cause string) {
	s.recheck.cause = cause
	s.suspect(mirror.Suspects{All: true})
}

// noteBatch takes a batch that is about to be applied.
func (s *syncSession) noteBatch(batch binlog.Piece) error {
	r := &s.recheck
	var hidden mirror.Suspects
	for _, h := range batch.Hidden {
		hidden.AddHidden(h)
		if !r.suspects.All {
			r.cause = h.Cause
		}
		r.lastParent, r.afterStatement = cmp.Or(h.Parent, r.lastParent), r.afterStatement || h.Parent == nil
		s.state.Unreported = s.state.Unreported || h.Converts
	}
	s.suspect(hidden)
	if len(batch.Changes) > 0 {
		last := batch.Changes[len(batch.Changes)-1]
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

// hearNews looks for what others have done to the vertices that the sync's rows need.
func (s *syncSession) hearNews(ctx context.Context) error {
	r := &s.recheck
	r.newsAt = time.Now()
	if len(s.partners) > 0 {
		if err := s.takeNotes(ctx); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(s.sources, looksUp) || time.Since(r.loadsAt) < loadsInterval {
		return nil
	}
	r.loadsAt = time.Now()
	if err := s.graph.Ledger.Refresh(ctx); err != nil {
		return err
	}
	if s.lastLoad() != s.state.Loads && s.state.LacksEdges {
		s.suspectAll("a load may have brought vertices that rows have looked up in vain")
	}
	s.state.Loads = s.lastLoad()
	return nil
}

func (s *syncSession) lastLoad() int64 {
	if job := s.graph.Ledger.Latest(func(job *ledger.Job) bool { return job.State == ledger.Done }); job != nil {
		return job.Serial
	}
	return 0
}

func (s *syncSession) isAtView(at binlog.Checkpoint) bool {
	return s.recheck.view != nil && s.hasReached(at, s.recheck.view.End)
}

// advanceRecheck takes those of its steps that the position allows.
func (s *syncSession) advanceRecheck(ctx context.Context) error {
	r := &s.recheck
	if !r.suspects.Any() || time.Now().Before(r.notBefore) {
		return nil
	}
	if r.due == nil {
		latest, err := s.source.Latest(ctx)
		if err != nil {
			return err
		}
		r.due = &latest
	}
	if r.view == nil && s.hasReached(s.state.At, *r.due) {
		view, err := s.source.ViewAfter(ctx, s.state.At.Position, r.afterStatement || r.lost >= triesWithoutLock, r.lastRow, r.lastParent)
		if errors.Is(err, binlog.ErrViewLost) {
			r.loseView()
			return nil
		} else if err != nil {
			return err
		}
		r.view, r.afterStatement = view, false
	}
	if !s.isAtView(s.state.At) {
		return nil
	}
	return s.inTurn(ctx, func() error { return s.runRecheck(ctx) })
}

func (s *syncSession) runRecheck(ctx context.Context) error {
	r := &s.recheck
	suspects, view := r.suspects, r.view
	// What the comparison itself leaves in doubt goes with these into the next one.
	r.suspects = mirror.Suspects{}
	r.suspects.Add(r.late)
	terms := mirror.Terms{
		Purpose: mirror.Recheck, Quiet: !s.state.Complete && !s.state.Unreported, Noted: !suspects.Stale,
		Scope: mirror.Scope{Complete: s.state.Complete, Stale: r.late.Stale, TakeOver: !s.state.Surveyed},
	}
	err := s.compareSuspects(ctx, terms, suspects, view)
	if errors.Is(err, mirror.ErrUntraceable) {
		err = s.compareAll(ctx, terms, view)
	}
	if err != nil {
		return err
	}
	r.closeView()
	r.due, r.lost = nil, 0
	r.done++
	if !r.suspects.Any() {
		s.state.Unsure, s.state.Unreported = false, false
		r.since, r.cause = time.Time{}, ""
	}
	return s.save(ctx, nil)
}

func (s *syncSession) compareSuspects(ctx context.Context, terms mirror.Terms, suspects mirror.Suspects, view *binlog.View) error {
	r, err := s.mirror.Reconcile(ctx, terms)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := r.AddSuspects(ctx, suspects, view); err != nil {
		return err
	}
	view.Close()
	return r.Run(ctx, func(plan *mirror.Plan) error { return s.commit(ctx, plan, s.state.syncProgress) })
}

func (s *syncSession) compareAll(ctx context.Context, terms mirror.Terms, view *binlog.View) error {
	s.once("comparing all rows with the graph, as " + cmp.Or(s.recheck.cause, "the edges of a vertex that has come or gone are in doubt"))
	began := time.Now()
	r, err := s.reconcileView(ctx, terms, view)
	if err != nil {
		return err
	}
	s.state.Complete, s.state.Surveyed = !r.Lacks, true
	s.setLacksEdges(r.LacksEdges)
	if !s.opt.UntilCaughtUp {
		s.recheck.notBefore = time.Now().Add(pauseAfterComparing * time.Since(began))
	}
	s.job.Begin(PhaseFollow, 0)
	return nil
}
