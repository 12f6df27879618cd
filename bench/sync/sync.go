// Package sync measures `jgload sync` on a MySQL of its own.
package sync

import (
	"context"
	"errors"
	"fmt"
	"time"

	"jgload/bench/harness"
	"jgload/internal/testing/testservers"
)

// graphSettings are given to every graph. They were chosen for the baseline: no consistency checks, no wait for ids, and
// one request for each commit.
var graphSettings = []string{
	"storage.batch-loading=true", "ids.block-size=2000000", "ids.num-partitions=1", "storage.cql.atomic-batch-mutate=true",
}

type options struct {
	harness.Options
	rows, backlog           int
	baselineChanges, warmUp int
	snapshotRows            int
	lagRate                 int
	lagFor                  time.Duration
}

func Run(ctx context.Context, args []string) error {
	opt, err := parseOptions(args)
	if err != nil {
		return err
	}
	return benchmark(opt).Run(ctx)
}

func parseOptions(args []string) (opt options, err error) {
	opt.Options = harness.Options{Cases: []string{"catch-up", "snapshot", "lag"}, Settle: 15 * time.Second, GraphSettings: graphSettings}
	flags := opt.Flags(caseList())
	flags.IntVar(&opt.rows, "rows", 50_000, "rows that the graph has before the backlog, and before the steady load")
	flags.IntVar(&opt.backlog, "backlog", 50_000, "changes that sync catches up on")
	flags.IntVar(&opt.baselineChanges, "baseline-changes", 2000, "how many of those the baseline is timed on")
	flags.IntVar(&opt.warmUp, "warm-up", 10_000, "changes that the baseline makes before its first run; a twentieth precedes each run")
	flags.IntVar(&opt.snapshotRows, "snapshot-rows", 2_000_000, "rows of the snapshot and of the CSV file")
	flags.IntVar(&opt.lagRate, "lag-rate", 500, "changes a second of the steady load")
	flags.DurationVar(&opt.lagFor, "lag-for", 20*time.Second, "length of the steady load in each run")
	_ = flags.Parse(args) // exits on error
	if min(opt.rows, opt.backlog, opt.baselineChanges, opt.warmUp, opt.snapshotRows) < 1 {
		return opt, errors.New("each count must be at least 1")
	}
	if opt.lagRate < changesPerTransaction || opt.lagFor < time.Second {
		return opt, fmt.Errorf("the steady load needs at least %d changes a second, for at least 1s", changesPerTransaction)
	}
	return opt, nil
}

func benchmark(opt options) harness.Benchmark[result] {
	return harness.Benchmark[result]{
		Name: "bench-sync", Options: opt.Options, Cases: caseList(),
		Plan: func(_ context.Context, workspace *testservers.Workspace) ([]step, error) {
			b, err := newBench(opt, workspace)
			if err != nil {
				return nil, err
			}
			return b.steps(), nil
		},
		Targets: targets, Report: writeReport,
	}
}
