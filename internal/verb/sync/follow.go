package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"jgload/internal/source/binlog"
	"jgload/internal/verb/sync/partners"
	"jgload/internal/verb/sync/position"
)

// PhaseFollow is the phase in which a sync follows the binlog. Its progress is in Totals.Sync.
const PhaseFollow = "follow"

// idleSaveInterval is how often the position is stored while nothing else is.
const idleSaveInterval = time.Second

var errCaughtUp = errors.New("caught up")

func announceFollowing(t task, from binlog.Checkpoint, others *partners.Set) {
	t.run.Notice("following the binlog from " + from.String())
	t.status.update(func(s *Status) { s.Behind = cmp.Or(s.Behind, time.Now()) })
	t.run.Begin(PhaseFollow, 0)
	for _, name := range others.Names() {
		t.status.once(fmt.Sprintf("the sync %s names the same vertices, and what it gives stays; "+
			"if this one has taken its place, run it once with --resnapshot --replaces '%[1]s'", name))
	}
}

// follow applies the binlog's changes, and reads on meanwhile.
func follow(ctx context.Context, f *follower) error {
	pieces := newQueue()
	from := f.own.At
	group, ctx := errgroup.WithContext(ctx)
	// What was read before a failure is applied before that is reported.
	var failure error
	group.Go(func() error {
		defer pieces.close()
		failure = f.source.Follow(ctx, from, f.status.once, func(p binlog.Piece) error { return pieces.put(ctx, p) })
		return nil
	})
	group.Go(func() error {
		if err := f.run(ctx, pieces); err != nil {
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
	source        database
	own           *position.Own
	status        *tracker
	untilCaughtUp bool
	changes       changeWriter
	turns         *partners.Turns
	recheck       *recheck
	news          *news

	// The graph is level once it has the binlog up to the target, which was its end at some time.
	target   binlog.Position
	aimedAt  time.Time
	hasHeard bool // from the server, which therefore has the position
	saved    binlog.Checkpoint
	savedAt  time.Time
	compared int // how often, when it last was level
}

func (f *follower) run(ctx context.Context, pieces *queue) error {
	f.aimedAt = time.Now()
	f.saved = f.own.At
	f.savedAt = time.Now()
	f.recheck.resume()
	defer f.recheck.closeView()
	if err := f.aim(ctx); err != nil {
		return err
	}
	if err := f.news.read(ctx); err != nil {
		return err
	}
	idle := time.NewTicker(idleSaveInterval)
	defer idle.Stop()
	for {
		batch := binlog.Piece{End: f.own.At}
		select {
		case <-idle.C:
		case first, isOpen := <-pieces.waiting:
			if !isOpen {
				return f.saveAtEnd(ctx)
			}
			f.hasHeard = true
			batch = pieces.batchFrom(first, f.recheck.isAtView)
		}
		if err := f.apply(ctx, batch); err != nil {
			if isFinal(err) && f.own.Pending == nil {
				return errors.Join(err, f.own.Save(ctx))
			}
			return err
		}
		if err := f.afterBatch(ctx, len(batch.Changes) == 0 || len(pieces.waiting) == 0); err != nil {
			return err
		}
	}
}

func (f *follower) saveAtEnd(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return f.own.Save(ctx)
}

func (f *follower) aim(ctx context.Context) (err error) {
	f.target, err = f.source.Latest(ctx)
	return err
}

func (f *follower) apply(ctx context.Context, batch binlog.Piece) error {
	if err := f.recheck.noteBatch(batch); err != nil {
		return err
	}
	if err := f.write(ctx, batch); err != nil {
		return err
	}
	if err := f.news.readIfDue(ctx); err != nil {
		return err
	}
	if !f.hasHeard {
		return nil
	}
	return f.recheck.advance(ctx)
}

func (f *follower) write(ctx context.Context, batch binlog.Piece) error {
	if len(batch.Changes) == 0 {
		f.own.PassedTo(batch.End)
		return nil
	}
	return f.turns.IfShared(ctx, func() error { return f.changes.write(ctx, stretchOf(batch)) })
}

func hasReached(source database, at binlog.Checkpoint, target binlog.Position) bool {
	return !at.InTransaction() && source.Reached(at.Position, target)
}

// afterBatch stores the position now and then. It returns errCaughtUp if the run is over.
func (f *follower) afterBatch(ctx context.Context, isIdle bool) (err error) {
	isLevel := f.hasHeard && hasReached(f.source, f.own.At, f.target)
	if isLevel && isIdle {
		f.status.update(func(s *Status) { s.Behind = f.recheck.suspects.since })
	}
	isDone := false
	if isLevel && f.untilCaughtUp {
		isDone, err = f.isCaughtUp(ctx)
		if err != nil {
			return err
		}
	}
	if isDone || f.own.At != f.saved && time.Since(f.savedAt) >= idleSaveInterval/2 {
		if err := f.own.Save(ctx); err != nil {
			return err
		}
		f.saved = f.own.At
		f.savedAt = time.Now()
		f.own.NoteAdvance()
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
	if err := f.news.read(ctx); err != nil {
		return false, err
	}
	if err := f.recheck.advance(ctx); err != nil {
		return false, err
	}
	if err := f.aim(ctx); err != nil {
		return false, err
	}
	f.aimedAt = time.Now()
	hasJustCompared := f.recheck.done > f.compared
	f.compared = f.recheck.done
	if f.recheck.suspects.waiting.Any() {
		return hasJustCompared && f.compared >= tooManyComparisons, nil
	}
	return wasQuick || hasReached(f.source, f.own.At, f.target) || hasJustCompared && f.compared >= enoughComparisons, nil
}
