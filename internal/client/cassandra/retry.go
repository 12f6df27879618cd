package cassandra

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"time"

	"github.com/gocql/gocql"

	"jgload/internal/client/access"
	"jgload/internal/retry"
)

// Retry runs an idempotent request until it succeeds, fails for good, or has failed for Config.RetryFor.
func (s *Session) Retry(ctx context.Context, request func() error) error {
	err := s.RetryIf(ctx, request, func(err error) bool {
		// A connection that closes while it prepares a statement reports the end of its own context.
		return !s.NoRetry.Load() && (IsTransient(err) || errors.Is(err, context.Canceled))
	})
	if refusal, ok := err.(gocql.RequestError); ok && refusal.Code() == gocql.ErrCodeUnauthorized {
		return access.Errorf("%w; grant it, or give another --cassandra-user", err)
	}
	return err
}

// RetryTime returns Config.RetryFor, or its default.
func (s *Session) RetryTime() time.Duration { return cmp.Or(s.Config.RetryFor, retry.DefaultLimit) }

// RetryIf repeats a task at growing intervals for as long as again approves of its error, and at most for Config.RetryFor.
func (s *Session) RetryIf(ctx context.Context, task func() error, again func(error) bool) error {
	gaveUp, err := retry.While(ctx, s.RetryTime(), task, again)
	if gaveUp {
		return fmt.Errorf("%w (gave up after --retry-for %v; run the same command again once Cassandra is well)", err, s.RetryTime())
	}
	return err
}

// IsTransient reports whether a request failed because a node was slow, busy or away.
func IsTransient(err error) bool {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return false
	}
	if refusal, ok := errors.AsType[gocql.RequestError](err); ok {
		switch refusal.Code() {
		case gocql.ErrCodeUnavailable, gocql.ErrCodeOverloaded, gocql.ErrCodeBootstrapping,
			gocql.ErrCodeWriteTimeout, gocql.ErrCodeReadTimeout, gocql.ErrCodeWriteFailure:
			return true
		case gocql.ErrCodeReadFailure:
			// A node gives no reason when it drops a read of its own that has run out of time.
			return strings.Contains(refusal.Message(), "UNKNOWN from") && !TooManyTombstones(err)
		case gocql.ErrCodeServer:
			return strings.Contains(refusal.Message(), "RejectedExecutionException") // from a node that is shutting down
		}
		return false
	}
	for _, lost := range []error{
		gocql.ErrTimeoutNoResponse, gocql.ErrConnectionClosed, gocql.ErrNoConnections, gocql.ErrNoStreams,
		io.EOF, io.ErrUnexpectedEOF,
	} {
		if errors.Is(err, lost) {
			return true
		}
	}
	// gocql has no values for these two.
	if text := err.Error(); strings.Contains(text, "heartbeat failed") || strings.Contains(text, "unable to read frame body") {
		return true
	}
	_, ok := errors.AsType[net.Error](err)
	return ok
}

var listGuardrails = regexp.MustCompile(`cartesian product of the IN restrictions|partition keys in IN clause`)

// ListTooLong reports whether a guardrail refused a statement for the number of values after an IN. Despite its name,
// in_select_cartesian_product_fail_threshold holds for writes too.
func ListTooLong(err error) bool {
	refusal, ok := errors.AsType[gocql.RequestError](err)
	return ok && listGuardrails.MatchString(refusal.Message())
}
