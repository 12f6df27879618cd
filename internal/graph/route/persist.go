package route

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"jgload/internal/client/access"
	"jgload/internal/client/cassandra"
	"jgload/internal/client/deliver"
	"jgload/internal/client/streaming"
	"jgload/internal/graph/ledger"
	"jgload/internal/store/direct/sstables"
)

// doubt is what to do about failures that no absent node explains: to try for some time, and at least thrice, and then to advise.
type doubt struct {
	advice   string
	patience time.Duration
}

const triesInDoubt = 3

// persist repeats a delivery until every replica has the folder. It waits out nodes that are away, and counts a success
// only if the ring stayed at rest, since a node that is about to own a range gets no files.
func (c *Courier) persist(ctx context.Context, dir string, doubt doubt, attempt func(context.Context) error) error {
	session := c.tools.site.cluster.Session
	ctx, cancel := context.WithTimeoutCause(ctx, session.RetryTime()+timeToDeliver(dir),
		fmt.Errorf("the delivery of %s has stalled; run the same command again", dir))
	defer cancel()
	var absent []cassandra.Node
	var failure error
	var unexplained int
	var doubtEnds time.Time
	err := session.RetryIf(ctx, func() error {
		// sstableloader would send the other nodes their share once more, even if it is bound to fail.
		if len(absent) > 0 {
			absent = session.Absent(ctx)
		}
		if len(absent) > 0 {
			return fmt.Errorf("the Cassandra node %s does not answer, and SSTables must reach every replica: %w", absent[0], failure)
		}
		if err := c.job.Lease.Hold(ctx); err != nil {
			return err
		}
		failure = attempt(ctx)
		return failure
	}, func(err error) bool {
		if isFinal(err) {
			return false
		}
		if len(absent) == 0 {
			absent = session.Absent(ctx)
		}
		if len(absent) > 0 {
			return true
		}
		if unexplained == 0 {
			doubtEnds = time.Now().Add(doubt.patience)
		}
		unexplained++
		return unexplained < triesInDoubt || time.Now().Before(doubtEnds)
	})
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil:
		return checkRingAgain(ctx, session)
	case isFinal(err) || len(absent) > 0 || errors.Is(err, streaming.ErrRefused):
		return err
	}
	return fmt.Errorf("%w\nAll nodes answer over CQL, so %s", err, doubt.advice)
}

// isFinal reports whether another try would fail in the same way.
func isFinal(err error) bool {
	_, isRefused := errors.AsType[*access.Error](err)
	_, isDamaged := errors.AsType[sstables.Damage](err)
	final := []error{ledger.ErrOvertaken, deliver.ErrNoAccess, deliver.ErrBrokenOff, cassandra.ErrRingMoves, streaming.ErrVersion}
	return isRefused || isDamaged || slices.ContainsFunc(final, func(kind error) bool { return errors.Is(err, kind) })
}

// checkRingAgain passes over gossip that cannot be read, since the user has heard of that.
func checkRingAgain(ctx context.Context, session *cassandra.Session) error {
	if err := session.CheckRing(ctx); !errors.Is(err, cassandra.ErrNoGossip) {
		return explainRing(err)
	}
	return nil
}

// timeToDeliver is far more than a folder needs. A tool would wait for ever for a node that froze halfway.
func timeToDeliver(dir string) time.Duration {
	const slowestBytesPerSecond = 100 << 10
	limit := 15 * time.Minute
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			limit += time.Duration(info.Size()/slowestBytesPerSecond) * time.Second
		}
	}
	return limit
}
