package sync

import (
	"context"
	"errors"

	"jgload/internal/source/binlog"
	"jgload/internal/verb/sync/mirror"
)

// rowSupply gives the rows of each source.
type rowSupply func(*mirror.Source) mirror.Rows

func rowsIn(ctx context.Context, view *binlog.View) rowSupply {
	return func(source *mirror.Source) mirror.Rows { return mirror.AllRows(ctx, view, source) }
}

// reconcileAll makes what the sync has given to the graph equal to all rows. It calls read once it has them.
func (s *syncSession) reconcileAll(ctx context.Context, terms mirror.Terms, rows rowSupply, read func()) (*mirror.Reconciliation, error) {
	r, _, err := s.scanGraph(ctx, terms)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if err := s.addRows(ctx, r, rows); err != nil {
		return nil, err
	}
	read()
	s.job.Begin("reconcile", r.Records)
	return r, r.Run(ctx, func(plan *mirror.Plan) error { return s.commit(ctx, plan, s.state.syncProgress) })
}

// reconcileView closes the view as soon as it can, since an ALTER TABLE waits for it, and all queries for that.
func (s *syncSession) reconcileView(ctx context.Context, terms mirror.Terms, view *binlog.View) (*mirror.Reconciliation, error) {
	return s.reconcileAll(ctx, terms, rowsIn(ctx, view), view.Close)
}

// scanGraph begins a reconciliation, and reports whether the graph has any vertex of a mapped kind.
func (s *syncSession) scanGraph(ctx context.Context, terms mirror.Terms) (r *mirror.Reconciliation, found bool, err error) {
	s.job.Begin("compare", 0)
	if r, err = s.mirror.Reconcile(ctx, terms); err != nil {
		return nil, false, err
	}
	s.setRetries(true) // for the scan, which writes nothing
	defer s.setRetries(false)
	if found, err = r.Scan(ctx); err != nil {
		r.Close()
	}
	return r, found, err
}

func (s *syncSession) addRows(ctx context.Context, r *mirror.Reconciliation, rows rowSupply) error {
	for _, source := range s.sources {
		if source.Mapping == nil {
			continue
		}
		if err := r.Add(ctx, source, rows(source), s.reject); err != nil {
			return err
		}
	}
	return nil
}

// beginSurvey returns nil if the graph has nothing that rows could take over.
func (s *syncSession) beginSurvey(ctx context.Context) (*mirror.Reconciliation, error) {
	r, found, err := s.scanGraph(ctx, mirror.Terms{Purpose: mirror.Survey, Quiet: true})
	if err != nil || !found {
		return nil, err
	}
	return r, nil
}

// runSurvey has the rows take over what outsiders have written of them, until isOver.
func (s *syncSession) runSurvey(ctx context.Context, r *mirror.Reconciliation, view *binlog.View, isOver func() bool) error {
	if isOver() {
		return nil
	}
	if err := s.addRows(ctx, r, rowsIn(ctx, view)); err != nil {
		return err
	}
	s.job.Begin("survey", r.Records)
	errOver := errors.New("the survey is over")
	err := r.Run(ctx, func(plan *mirror.Plan) error {
		if isOver() {
			return errOver
		}
		return s.commit(ctx, plan, s.state.syncProgress)
	})
	if errors.Is(err, errOver) {
		return nil
	}
	return err
}

// overlaps surveys the graph for a first snapshot, and reports whether that has to be reconciled, since a load would double it.
func (s *syncSession) overlaps(ctx context.Context, r *mirror.Reconciliation, view *binlog.View) (bool, error) {
	defer r.Close()
	err := s.runSurvey(ctx, r, view, func() bool { return r.Overlaps })
	if r.Overlaps {
		s.job.Notice("the graph has some of what the tables give, so the snapshot is compared with it, and not loaded in bulk")
	}
	return r.Overlaps, err
}

// surveyNow is for a sync that starts without a snapshot.
func (s *syncSession) surveyNow(ctx context.Context) error {
	r, err := s.beginSurvey(ctx)
	if r == nil {
		return err
	}
	defer r.Close()
	view, err := s.source.Unplaced(ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	return s.runSurvey(ctx, r, view, func() bool { return false })
}
