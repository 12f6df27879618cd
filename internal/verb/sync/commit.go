package sync

import (
	"context"
	"fmt"

	"jgload/internal/graph/ledger"
	"jgload/internal/store"
	"jgload/internal/verb/sync/mirror"
)

// commit stores each part of a plan, the last with the progress that it makes, and applies it. The next save records that.
func (s *syncSession) commit(ctx context.Context, plan *mirror.Plan, next syncProgress) error {
	if err := s.reject(plan.Rejects...); err != nil {
		return err
	}
	if !s.opt.DryRun {
		s.noteGaps(plan)
		if err := s.sendNotes(ctx, plan.Notes); err != nil {
			return err
		}
	}
	s.count(func(t *Status) {
		t.Skipped += plan.Skipped
		t.Detached += plan.Detached
		t.Effect.Add(plan.Effect)
	})
	s.state.Time, s.state.Marked = s.mirror.Time, s.mirror.Marked
	for i, part := range plan.Parts {
		s.state.Pending = &pendingPlan{syncProgress: s.state.syncProgress, Name: fmt.Sprint(s.owner, "/", s.saves)}
		if i == len(plan.Parts)-1 {
			s.state.Pending.syncProgress = next
			s.state.Pending.Vertices = plan.Effect.Vertices.Created - plan.Effect.Vertices.Deleted - plan.Effect.Kept
		}
		if err := s.save(ctx, part); err != nil {
			return err
		}
		if err := s.apply(ctx, s.row, &s.state, false); err != nil {
			return err
		}
	}
	s.state.syncProgress = next
	return nil
}

// noteGaps records where a plan leaves the graph short of the tables.
func (s *syncSession) noteGaps(plan *mirror.Plan) {
	if plan.LacksEdges {
		s.state.Complete = false
		s.setLacksEdges(true)
	}
	if plan.Postponed {
		s.state.Unreported = true
		s.suspectAll("a row clashes with what a removed one may have left")
	}
	s.suspect(plan.Suspects)
}

func (s *syncSession) setLacksEdges(lacks bool) { s.state.LacksEdges, s.self.LacksEdges = lacks, lacks }

// apply writes the plan that a sync has stored, which may be a partner.
func (s *syncSession) apply(ctx context.Context, row *ledger.Sync, state *syncState, again bool) error {
	fence := store.Fence{Key: row.Key, Head: string(row.Head), Plan: state.Pending.Name}
	met, err := s.mirror.Apply(ctx, row.Plan, fence, again)
	if err != nil {
		return err
	}
	// Rows may look up such a vertex, whose edges were taken for those of one that goes.
	isUnsure := met.Kept > 0 && state.LacksEdges
	if row != s.row {
		state.Unsure = state.Unsure || isUnsure
	} else {
		s.countSurprises(met, again)
		if isUnsure {
			s.suspectAll("a vertex has stayed, as somebody added to it while it was being removed")
		}
	}
	// The plan stays stored until its rows are swept, so that a sync that is stopped here sweeps them at its next start.
	if err := s.mirror.Sweep(ctx, row.Plan); err != nil {
		return err
	}
	state.acknowledge()
	s.advanced = true
	return nil
}

// countSurprises corrects the counts of a plan, which an earlier run has made if it is applied again.
func (s *syncSession) countSurprises(met mirror.Surprises, again bool) {
	if met.Detached > 0 {
		s.once("a vertex has gone with edges that no change had removed; see `detached` in the counts")
	}
	s.count(func(t *Status) {
		t.Detached += met.Detached
		t.Edges.Deleted += met.Detached
		t.Kept += met.Kept
		if !again {
			t.Vertices.Deleted -= met.Kept
		}
	})
}

// finishPending applies the plan that an earlier session stored, and may have applied in part or in whole.
func (s *syncSession) finishPending(ctx context.Context) error {
	if s.state.Pending == nil {
		return nil
	}
	err := s.apply(ctx, s.row, &s.state, true)
	if err != nil && s.opt.Resnapshot && !isPassing(err) {
		s.job.Notice(fmt.Sprintf("the last changes are given up for the new snapshot: %v", err))
		s.state.Pending = nil
	} else if err != nil {
		return err
	}
	return s.save(ctx, nil)
}
