package cql

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"jgload/internal/client/cassandra"
)

// With the stock commitlog_sync, a node acknowledges a write at once, and marks it for replay only every 100 ms. One that
// is killed in between comes back without it. So a part counts as written only when it has outlived that time on some node.
const replayDelay = 250 * time.Millisecond

var errSilent = errors.New("does not answer, and may have lost writes that it acknowledged")

// checkSurvived fails if so many nodes have ended since a roll call that some write may have been on no other.
func (w *Writer) checkSurvived(ctx context.Context, before []cassandra.Presence, lastWrite time.Time) error {
	select {
	case <-time.After(time.Until(lastWrite.Add(replayDelay))):
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	copies := w.session.Config.Consistency.Copies(w.session.Ring)
	return w.session.RetryIf(ctx, func() error {
		return judge(before, w.session.RollCall(ctx), copies)
	}, func(err error) bool { return errors.Is(err, errSilent) })
}

func judge(before, now []cassandra.Presence, copies int) error {
	var restarted, silent []string
	for i, node := range now {
		switch was := before[i].Start; {
		case was == 0: // It is out of our reach, or has been down all along.
		case node.Start != was:
			restarted = append(restarted, node.Node.String())
		case !node.Answers:
			silent = append(silent, node.Node.String())
		}
	}
	switch {
	case len(restarted) >= copies:
		return fmt.Errorf("the Cassandra node %s restarted, and may have lost writes that it acknowledged; the same command writes them again",
			strings.Join(restarted, " and "))
	case len(restarted)+len(silent) >= copies:
		return fmt.Errorf("the Cassandra node %s %w", strings.Join(silent, " and "), errSilent)
	}
	return nil
}
