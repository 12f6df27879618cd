package gremlin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"jgload/internal/retry"
)

const (
	statusTooManyRequests = 429
	statusServerTemporary = 596
	statusServerTimeout   = 598
)

// passingFault matches the exceptions of a backend that is busy or away.
var passingFault = regexp.MustCompile(
	`Timeout|Temporary|Unavailable|NoNodeAvailable|AllNodesFailed|Overloaded|Connect|RetriesExhausted|WriteFailure`)

// isBusy reports whether the server, whose queue is full, or a proxy has turned a request away without running it.
func isBusy(err error) bool {
	refusal, ok := errors.AsType[*ServerError](err)
	return ok && refusal.Code == statusTooManyRequests
}

// IsTransient reports whether a request may succeed if it is sent again. It may also have succeeded the first time.
func IsTransient(err error) bool {
	if refusal, ok := errors.AsType[*ServerError](err); ok {
		return slices.Contains([]int{statusTooManyRequests, statusServerTemporary, statusServerTimeout}, refusal.Code) ||
			slices.ContainsFunc(refusal.Exceptions, passingFault.MatchString)
	}
	return errors.Is(err, ErrConnectionLost) || errors.Is(err, ErrNoServer) || errors.Is(err, context.DeadlineExceeded)
}

// Retry repeats an idempotent request while its failures are transient, for at most the limit, or two minutes if that is 0.
func Retry(ctx context.Context, limit time.Duration, request func() error) error {
	limit = cmp.Or(limit, retry.DefaultLimit)
	gaveUp, err := retry.While(ctx, limit, request, IsTransient)
	if gaveUp {
		return fmt.Errorf("%w (gave up after %v; run the same command again once the server is well)", err, limit)
	}
	return err
}
