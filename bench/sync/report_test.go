package sync

import (
	"strings"
	"testing"

	"jgload/bench/harness"
)

func TestOnlyTheContributorsSeeAMissedFloor(t *testing.T) {
	run := func(name string, size int, seconds float64) result {
		return result{Header: harness.Header{Case: name, Seconds: seconds, Idle: true}, Size: size, Unit: "changes"}
	}
	steady := run("lag", 10_000, 20)
	steady.Lag = lag{Probes: 500, Median: 23, P99: 75}
	rs := harness.Latest([]result{run("catching-up", 50_000, 10), run("one-connection", 2000, 2), run("four-connections", 2000, 0.2), steady})
	b := benchmark(options{})
	for forManual, rows := range map[bool][]string{
		false: {"over 1 connection | 5.00 | 10 |  | **FAIL** |\n", "over 4 connections | 0.50 |  |  |  |\n"},
		true:  {"over 1 connection | 5.00 |\n", "| 50,000 changes | 1 | 10.0 (10.0 to 10.0) | 5,000 |", "| 500 | 1 | 500 | 23 ms | 75 ms |\n"},
	} {
		for _, row := range rows {
			if text := b.Markdown(rs, "", forManual); !strings.Contains(text, row) {
				t.Errorf("the report lacks %q:\n%s", row, text)
			}
		}
	}
	if failures := b.Failures(rs); len(failures) != 1 {
		t.Errorf("failures: %v", failures)
	}
}
