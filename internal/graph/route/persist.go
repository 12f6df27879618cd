package route

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"jgload/internal/client/access"
	"jgload/internal/client/cassandra"
	"jgload/internal/client/deliver"
	"jgload/internal/graph/ledger"
)

// triesWhileAllAnswer ends a delivery whose failures no absent node explains.
const triesWhileAllAnswer = 3

// persist repeats a delivery until every replica has the folder. It waits out nodes that are away, and counts a success
// only if the ring stayed at rest, since a node that is about to own a range gets no files.
func (c *Courier) persist(ctx context.Context, dir, advice string, attempt func(context.Context) error) error {
	session := c.tools.site.cluster.Session
	ctx, cancel := context.WithTimeoutCause(ctx, session.RetryTime()+timeToDeliver(dir),
		fmt.Errorf("the delivery of %s has stalled; run the same command again", dir))
	defer cancel()
	var absent []cassandra.Node
	var failure error
	unexplained := 0
	err := session.RetryIf(ctx, func() error {
		// A stream that is bound to fail would still send the other nodes their share once more.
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
		_, isRefused := errors.AsType[*access.Error](err)
		if err == ledger.ErrOvertaken || isRefused || errors.Is(err, deliver.ErrNoAccess) || errors.Is(err, deliver.ErrBrokenOff) {
			return false
		}
		if len(absent) == 0 {
			absent = session.Absent(ctx)
		}
		if len(absent) == 0 {
			unexplained++
		}
		return unexplained < triesWhileAllAnswer
	})
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case unexplained == triesWhileAllAnswer:
		return fmt.Errorf("%w\nAll nodes answer over CQL, so %s", err, advice)
	case err != nil:
		return err
	}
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
