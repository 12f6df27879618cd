package sync

import (
	"context"

	"jgload/internal/source/binlog"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/verb/sync/plan"
	"jgload/internal/verb/sync/position"
)

// statementRows bounds a transaction of the server's, in which statements get slower as it grows.
const statementRows = 500

// changeWriter takes changes of rows into the graph.
type changeWriter struct {
	mirror *mirror.Mirror
	tables facts.Tables
	out    *committer
	status *tracker
}

// stretch is some changes, and the progress that they make.
type stretch struct {
	changes []binlog.Change
	facts.Selection
	end position.Progress
	// before returns the progress just before one of them.
	before func(*binlog.Change) position.Progress
}

func stretchOf(batch binlog.Piece) stretch {
	before := func(c *binlog.Change) position.Progress { return position.Progress{At: c.At} }
	return stretch{changes: batch.Changes, end: position.Progress{At: batch.End}, before: before}
}

// write commits changes all at once, unless their plan is too large or has too many rejects.
func (w changeWriter) write(ctx context.Context, s stretch) error {
	if len(s.changes) == 0 {
		w.out.passTo(s.end)
		return nil
	}
	if w.mirror.Encoder.ByServer() && len(s.changes) > statementRows {
		return w.writeInTwo(ctx, s, transactionStart(s.changes, statementRows))
	}
	w.status.update(func(st *Status) { st.Behind = s.changes[0].Time })
	p, err := w.plan(ctx, s)
	if err != nil {
		return err
	}
	cut, err := w.findCut(ctx, p, s.changes)
	if err != nil {
		return err
	}
	if cut > 0 {
		return w.writeInTwo(ctx, s, cut)
	}
	isStored, err := w.out.commit(ctx, p, s.end)
	if isStored && !s.Snapshot {
		w.count(s.changes)
	}
	return err
}

func (w changeWriter) writeInTwo(ctx context.Context, s stretch, cut int) error {
	first, second := s, s
	first.changes = s.changes[:cut]
	first.end = s.before(&s.changes[cut])
	second.changes = s.changes[cut:]
	if err := w.write(ctx, first); err != nil {
		return err
	}
	return w.write(ctx, second)
}

func (w changeWriter) plan(ctx context.Context, s stretch) (*plan.Plan, error) {
	batch := mirror.Batch{
		Changes: s.changes, Selection: s.Selection, Knowledge: w.out.knowledge(), Owners: w.out.partners.Owners(), Tables: w.tables,
	}
	p, err := w.mirror.Plan(ctx, batch)
	if err != nil || !batch.Complete || len(p.Rejects) == 0 && p.Skipped == 0 {
		return p, err
	}
	// A later one of these changes may mend what is left out.
	batch.Complete = false
	return w.mirror.Plan(ctx, batch)
}

// findCut returns how many changes have to be written before the rest, or 0 if their plan can be committed.
func (w changeWriter) findCut(ctx context.Context, p *plan.Plan, changes []binlog.Change) (int, error) {
	if p.Cut > 0 {
		return p.Cut, nil
	}
	if room := w.out.rejects.room(); room >= 0 && int64(len(p.Rejects)) > room {
		// The transactions before the one that stops the sync are applied.
		bad := p.Rejects[room].Change
		return max(0, bad-int(changes[bad].At.Rows)), nil
	}
	limit, err := w.out.applier.Limit(ctx)
	if err != nil || p.Size() <= limit || len(changes) == 1 {
		return 0, err
	}
	return transactionStart(changes, max(1, len(changes)*limit/p.Size()*3/4)), nil
}

// transactionStart moves a cut back to where its transaction starts, if that leaves anything before it.
func transactionStart(changes []binlog.Change, cut int) int {
	if start := int64(cut) - changes[cut].At.Rows; start > 0 {
		return int(start)
	}
	return cut
}

func (w changeWriter) count(changes []binlog.Change) {
	w.status.update(func(s *Status) {
		counts := map[binlog.Kind]*int64{binlog.Insert: &s.Inserts, binlog.Update: &s.Updates, binlog.Delete: &s.Deletes}
		for i := range changes {
			*counts[changes[i].Kind]++
		}
	})
}
