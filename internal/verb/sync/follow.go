package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"jgload/internal/source/binlog"
	"jgload/internal/verb/sync/mirror"
)

const (
	// A batch is what has come while the last was applied, up to these limits.
	batchRows, batchSize = 8000, 4 << 20
	// statementRows bounds a transaction of the server's, in which statements get slower as it grows.
	statementRows = 500
	// idleSaveInterval is how often the position is stored while nothing else is.
	idleSaveInterval = time.Second
)

// PhaseFollow is the phase in which a sync follows the binlog. Its progress is in Totals.Sync.
const PhaseFollow = "follow"

var errCaughtUp = errors.New("caught up")

// follow applies the binlog's changes, and reads on meanwhile.
func (s *syncSession) follow(ctx context.Context) error {
	s.job.Notice("following the binlog from " + s.state.At.String())
	s.count(func(t *Status) { t.Behind = cmp.Or(t.Behind, time.Now()) })
	s.job.Begin(PhaseFollow, 0)
	for _, p := range s.partners {
		s.once(fmt.Sprintf("the sync %s names the same vertices, and what it gives stays; "+
			"if this one has taken its place, run it once with --resnapshot --replaces '%[1]s'", p.name))
	}
	if s.state.Unsure && !s.recheck.suspects.Any() {
		s.suspectAll("the last run was not sure that the binlog had shown it all changes")
	}
	pieces, room := make(chan binlog.Piece, batchRows), semaphore.NewWeighted(batchSize)
	weight := func(p binlog.Piece) int64 { return min(int64(p.Size), batchSize) }
	group, ctx := errgroup.WithContext(ctx)
	from := s.state.At
	// What was read before a failure is applied before that is reported.
	var failure error
	group.Go(func() error {
		defer close(pieces)
		failure = s.source.Follow(ctx, from, s.once, func(p binlog.Piece) error {
			if err := room.Acquire(ctx, weight(p)); err != nil {
				return err
			}
			select {
			case pieces <- p:
				return nil
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		})
		return nil
	})
	group.Go(func() error {
		f := &follower{syncSession: s, pieces: pieces, taken: func(p binlog.Piece) { room.Release(weight(p)) }, aimedAt: time.Now()}
		if err := f.run(ctx); err != nil {
			return err
		}
		return failure
	})
	if err := group.Wait(); !errors.Is(err, errCaughtUp) {
		return err
	}
	return nil
}

// follower applies the pieces that a session reads.
type follower struct {
	*syncSession
	pieces <-chan binlog.Piece
	taken  func(binlog.Piece)

	// The graph is level once it has the binlog up to the target, which was its end at some time.
	target   binlog.Position
	aimedAt  time.Time
	heard    bool // from the server, which therefore has the position
	saved    binlog.Checkpoint
	savedAt  time.Time
	compared int // how often, when it last was level
}

func (f *follower) run(ctx context.Context) error {
	f.saved, f.savedAt = f.state.At, time.Now()
	defer f.recheck.closeView()
	if err := inOrder(ctx, f.aim, f.hearNews); err != nil {
		return err
	}
	idle := time.NewTicker(idleSaveInterval)
	defer idle.Stop()
	for {
		batch, isOpen := f.nextBatch(idle.C)
		if !isOpen {
			break
		}
		if err := f.applyBatch(ctx, batch); err != nil {
			if isFinal(err) && f.state.Pending == nil {
				err = errors.Join(err, f.save(ctx, nil))
			}
			return err
		}
		if err := f.takeStock(ctx, len(batch.Changes) == 0 || len(f.pieces) == 0); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return f.save(ctx, nil)
}

func (f *follower) aim(ctx context.Context) (err error) {
	f.target, err = f.source.Latest(ctx)
	return err
}

// nextBatch joins the pieces that have come, up to where the tables are to be compared. While none come, it is empty.
func (f *follower) nextBatch(idle <-chan time.Time) (batch binlog.Piece, isOpen bool) {
	select {
	case batch, isOpen = <-f.pieces:
	case <-idle:
		return binlog.Piece{End: f.state.At}, true
	}
	f.heard = true
	f.taken(batch)
	for len(f.pieces) > 0 && len(batch.Changes) < batchRows && batch.Size < batchSize && !f.isAtView(batch.End) {
		next := <-f.pieces
		f.taken(next)
		batch.Changes = append(batch.Changes, next.Changes...)
		batch.Hidden = append(batch.Hidden, next.Hidden...)
		batch.Size += next.Size
		batch.End = next.End
	}
	return batch, isOpen
}

func (f *follower) applyBatch(ctx context.Context, batch binlog.Piece) error {
	if err := f.noteBatch(batch); err != nil {
		return err
	}
	apply := func() error {
		return f.applyChanges(ctx, batch.Changes, mirror.Scope{}, syncProgress{At: batch.End}, nil)
	}
	if len(batch.Changes) == 0 {
		f.state.At = batch.End
	} else if err := f.inTurn(ctx, apply); err != nil {
		return err
	}
	if time.Since(f.recheck.newsAt) >= newsInterval {
		if err := f.hearNews(ctx); err != nil {
			return err
		}
	}
	if !f.heard {
		return nil
	}
	return f.advanceRecheck(ctx)
}

func (s *syncSession) hasReached(at binlog.Checkpoint, target binlog.Position) bool {
	return !at.InTransaction() && s.source.Reached(at.Position, target)
}

// takeStock stores the position now and then. It returns errCaughtUp if the run is over.
func (f *follower) takeStock(ctx context.Context, isIdle bool) (err error) {
	isLevel := f.heard && f.hasReached(f.state.At, f.target)
	if isLevel && isIdle {
		f.count(func(t *Status) { t.Behind = f.recheck.since })
	}
	isDone := false
	if isLevel && f.opt.UntilCaughtUp {
		if isDone, err = f.isCaughtUp(ctx); err != nil {
			return err
		}
	}
	if isDone || f.state.At != f.saved && time.Since(f.savedAt) >= idleSaveInterval/2 {
		if err := f.save(ctx, nil); err != nil {
			return err
		}
		f.saved, f.savedAt, f.advanced = f.state.At, time.Now(), true
	}
	if isDone {
		return errCaughtUp
	}
	return nil
}

// isCaughtUp is asked once the target is reached. Writers may never pause, so a round that was quick counts too, and so does
// one of several that each needed a comparison. Suspects that arise even during those are left to the next run.
func (f *follower) isCaughtUp(ctx context.Context) (bool, error) {
	const enoughComparisons, tooManyComparisons = 3, 8
	wasQuick := time.Since(f.aimedAt) < time.Second
	if err := inOrder(ctx, f.hearNews, f.advanceRecheck, f.aim); err != nil {
		return false, err
	}
	f.aimedAt = time.Now()
	hasJustCompared := f.recheck.done > f.compared
	f.compared = f.recheck.done
	if f.recheck.suspects.Any() {
		return hasJustCompared && f.compared >= tooManyComparisons, nil
	}
	return wasQuick || f.hasReached(f.state.At, f.target) || hasJustCompared && f.compared >= enoughComparisons, nil
}

// applyChanges commits changes that end at some progress: all at once, unless their plan is too large or has too many
// rejects. In a snapshot, before gives the progress just before a change.
func (s *syncSession) applyChanges(ctx context.Context, changes []binlog.Change, scope mirror.Scope, end syncProgress, before func(*binlog.Change) syncProgress) error {
	if len(changes) == 0 {
		s.state.syncProgress = end
		return nil
	} else if before == nil {
		before = func(c *binlog.Change) syncProgress { return syncProgress{At: c.At} }
	}
	cutAt := func(n int) error {
		if err := s.applyChanges(ctx, changes[:n], scope, before(&changes[n]), before); err != nil {
			return err
		}
		return s.applyChanges(ctx, changes[n:], scope, end, before)
	}
	if s.mirror.ByGremlin != "" && len(changes) > statementRows {
		return cutAt(transactionStart(changes, statementRows))
	}
	s.count(func(t *Status) { t.Behind = changes[0].Time })
	scope.Complete, scope.Stale, scope.TakeOver = s.state.Complete, s.recheck.suspects.Stale, !s.state.Surveyed
	plan, err := s.mirror.Plan(ctx, changes, scope)
	if err == nil && scope.Complete && len(plan.Rejects)+int(plan.Skipped) > 0 {
		// A later one of these changes may mend what is left out.
		scope.Complete = false
		plan, err = s.mirror.Plan(ctx, changes, scope)
	}
	if err != nil {
		return err
	}
	if plan.Cut > 0 {
		return cutAt(plan.Cut)
	}
	if room := s.room(); room >= 0 && int64(len(plan.Rejects)) > room {
		// The transactions before the one that stops the sync are applied.
		if bad := plan.Rejects[room].Change; bad > int(changes[bad].At.Rows) {
			return cutAt(bad - int(changes[bad].At.Rows))
		}
	} else if limit, err := s.mirror.Limit(ctx); err != nil {
		return err
	} else if plan.Size() > limit && len(changes) > 1 {
		return cutAt(transactionStart(changes, max(1, len(changes)*limit/plan.Size()*3/4)))
	}
	if err := s.commit(ctx, plan, end); err != nil {
		return err
	} else if scope.Snapshot {
		return nil
	}
	s.count(func(t *Status) {
		counts := map[binlog.Kind]*int64{binlog.Insert: &t.Inserts, binlog.Update: &t.Updates, binlog.Delete: &t.Deletes}
		for i := range changes {
			*counts[changes[i].Kind]++
		}
	})
	return nil
}

// transactionStart moves a cut back to where its transaction starts, if that leaves anything before it.
func transactionStart(changes []binlog.Change, cut int) int {
	if start := int64(cut) - changes[cut].At.Rows; start > 0 {
		return int(start)
	}
	return cut
}
