package cassandra_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gocql/gocql"

	"jgload/internal/client/cassandra"
)

// readFailure is the reasons that Cassandra gives for a failed read.
type readFailure string

func (f readFailure) Code() int { return gocql.ErrCodeReadFailure }
func (f readFailure) Message() string {
	return "Operation failed - received 0 responses and " + string(f)
}
func (f readFailure) Error() string { return f.Message() }

func TestRetryRepeatsOnlyWhatIsTransient(t *testing.T) {
	for _, outcomes := range [][]error{
		{gocql.ErrTimeoutNoResponse, nil}, {io.EOF, errors.New("refused")},
		{readFailure("1 failures: UNKNOWN from localhost/127.0.0.1:7000"), nil},
		{readFailure("2 failures: UNKNOWN from /127.0.0.1:7000, READ_TOO_MANY_TOMBSTONES from /127.0.0.2:7000")},
		{readFailure("1 failures: READ_SIZE from /127.0.0.1:7000")},
		{context.Canceled, nil}, // that of a connection, not ours
		{errors.New("gocql: heartbeat failed"), errors.New("unable to read frame body: read 1/9 bytes: EOF"), nil},
	} {
		calls := 0
		err := new(cassandra.Session).Retry(t.Context(), func() error {
			calls++
			return outcomes[calls-1]
		})
		if calls != len(outcomes) || err != outcomes[calls-1] {
			t.Errorf("%v: Retry = %v after %d calls", outcomes, err, calls)
		}
	}
}

func TestRetryEndsWithItsTimeOrContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		session := &cassandra.Session{Config: cassandra.Config{RetryFor: time.Minute}}
		var calls []time.Time
		failing := func() error {
			calls = append(calls, time.Now())
			return io.EOF
		}
		err := session.Retry(t.Context(), failing)
		last := len(calls) - 1
		if took := calls[last].Sub(calls[0]); !errors.Is(err, io.EOF) || !strings.Contains(err.Error(), "--retry-for 1m") || took < time.Minute || took > 70*time.Second {
			t.Errorf("Retry = %v after %v", err, took)
		}
		if first, final := calls[1].Sub(calls[0]), calls[last].Sub(calls[last-1]); final < 10*first {
			t.Errorf("the pauses grow only from %v to %v", first, final)
		}

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := session.Retry(ctx, failing); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Retry = %v after its context ended", err)
		}
	})
}

func TestConsistency(t *testing.T) {
	ring := cassandra.Ring{Replicas: 7, LocalReplicas: 3}
	for name, want := range map[string]int{"": 4, "quorum": 4, "Local-Quorum": 2, "EACH_QUORUM": 2, "all": 7, "one": 1, "LOCAL_ONE": 1, "two": 2, "three": 3} {
		if level, err := cassandra.ParseConsistency(name); err != nil || level.Copies(ring) != want {
			t.Errorf("%q: %d copies (%v), want %d", name, level.Copies(ring), err, want)
		}
	}
	for _, name := range []string{"ANY", "SERIAL", "2"} {
		if _, err := cassandra.ParseConsistency(name); err == nil {
			t.Errorf("%s is accepted", name)
		}
	}
}

func TestTombstonesInAWarning(t *testing.T) {
	for warning, want := range map[string]int{
		"Read 12 live rows and 3400 tombstone cells for query SELECT":             3400,
		"2 nodes scanned up to 1001 tombstones and issued tombstone warnings for": 1001,
		"Aggregation query used without partition key":                            0,
	} {
		if got := cassandra.TombstonesIn(warning); got != want {
			t.Errorf("%q tells of %d tombstones, want %d", warning, got, want)
		}
	}
}
