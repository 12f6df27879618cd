// Package retry repeats a request to a server that is busy or away.
package retry

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// DefaultLimit outlasts the restart of a server.
const DefaultLimit = 2 * time.Minute

// While repeats a task at growing intervals for as long as again approves of its error, and gives up at the limit.
// That counts from the first failure, unlike the limit of backoff.Retry, since a delivery alone may take longer.
func While(ctx context.Context, limit time.Duration, task func() error, again func(error) bool) (gaveUp bool, err error) {
	err = task()
	if err == nil {
		return false, nil
	}
	failedAt := time.Now()
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 100 * time.Millisecond
	pauses.MaxInterval = 4 * time.Second
	pauses.Multiplier = 2
	for err != nil && ctx.Err() == nil && again(err) {
		if time.Since(failedAt) >= limit {
			return true, err
		}
		if err := Sleep(ctx, pauses.NextBackOff()); err != nil {
			return false, err
		}
		err = task()
	}
	return false, err
}

// Sleep waits, or returns why the context ended first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
