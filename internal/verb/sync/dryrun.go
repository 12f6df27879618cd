package sync

import (
	"cmp"
	"context"
	"time"

	"jgload/internal/graph/ledger"
	"jgload/internal/verb/sync/mirror"
)

// hasLedger is false for a dry run on a graph that has had no job.
func (s *syncSession) hasLedger() bool {
	return !s.opt.DryRun || !s.graph.IsDirect() || s.graph.Ledger.Existed()
}

// lookAtPosition is a dry run's takePosition. The sync may be running meanwhile.
func (s *syncSession) lookAtPosition(ctx context.Context) error {
	s.claimed = map[string]bool{}
	if !s.hasLedger() {
		s.result.Name = cmp.Or(s.opt.Name, s.tableNames()[0])
		return nil
	}
	if err := inOrder(ctx, s.findName, s.readState); err != nil {
		return err
	}
	if s.row.Head == nil {
		s.state.Maker = ledger.NewID(time.Now())
	}
	return s.readClaims(ctx)
}

// rehearse counts what a snapshot would change.
func (s *syncSession) rehearse(ctx context.Context) error {
	if err := inOrder(ctx, s.findPartners, s.inherit); err != nil {
		return err
	}
	view, err := s.source.Unplaced(ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	_, err = s.reconcileView(ctx, mirror.Terms{Purpose: mirror.Snapshot}, view)
	return err
}
