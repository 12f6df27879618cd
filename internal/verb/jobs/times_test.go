package jobs

import (
	"testing"
	"time"

	"jgload/internal/graph/ledger"
	"jgload/internal/job"
)

func TestAJobsTimeIsThatInWhichAnyCommandRan(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(1000+second, 0) }
	run := func(from, to int64, outcome string) ledger.Run {
		return ledger.Run{Started: at(from), Seconds: float64(to - from), Outcome: outcome}
	}
	for name, c := range map[string]struct {
		state         ledger.State
		runs          []ledger.Run
		started       int64
		seconds, rate float64
	}{
		"resumed a day later":         {ledger.Done, []ledger.Run{run(0, 4, ""), run(86400, 86406, ledger.Loaded)}, 0, 10, 12},
		"shards at once":              {ledger.Done, []ledger.Run{run(0, 8, ""), run(1, 3, ""), run(2, 12, ledger.Loaded)}, 0, 12, 10},
		"taken over while suspended":  {ledger.Done, []ledger.Run{run(0, 900, "failed"), run(4, 10, ledger.Loaded)}, 0, 10, 12},
		"undelivered":                 {ledger.Planned, []ledger.Run{run(0, 4, "undelivered")}, 0, 4, 0},
		"undone after it was done":    {ledger.Undone, []ledger.Run{run(0, 4, ledger.Loaded)}, 0, 4, 30},
		"of an earlier release":       {ledger.Done, nil, 1, 0, 0},
		"begun by an earlier release": {ledger.Done, []ledger.Run{run(50, 51, ledger.Loaded)}, 1, 0, 0},
	} {
		entry := &ledger.Job{State: c.state, Created: at(1), Vertices: job.Counts{Created: 20}, Edges: job.Counts{Created: 90}, Updates: 10}
		got := timesOf(entry, c.runs)
		if !got.Started.Equal(at(c.started)) || got.Seconds != c.seconds || got.ElementsPerSecond != c.rate {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
