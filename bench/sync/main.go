// Command sync measures `jgload sync` on the servers of `jgload local up` and a MySQL of its own.
// docs/performance.md describes the method. It needs Linux, whose /proc it reads.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

type options struct {
	cases                   []string
	runs, sample            int
	rows, backlog           int
	baselineChanges, warmUp int
	snapshotRows            int
	lagRate                 int
	lagFor, settle          time.Duration
	jgload, jmx, workDir    string
}

// cases are in the order in which they run.
var cases = []struct {
	name string
	run  func(*bench, context.Context, *report) error
}{{"catch-up", (*bench).compareCatchUp}, {"snapshot", (*bench).compareSnapshot}, {"lag", (*bench).measureLag}}

func parseOptions(args []string) (opt options, err error) {
	var names []string
	for _, c := range cases {
		names = append(names, c.name)
	}
	flags := pflag.NewFlagSet("sync", pflag.ExitOnError)
	flags.SortFlags = false
	flags.StringSliceVar(&opt.cases, "cases", names, "cases to run")
	flags.IntVar(&opt.runs, "runs", 3, "runs of each contender")
	flags.IntVar(&opt.rows, "rows", 50_000, "rows that the graph has before the backlog, and before the steady load")
	flags.IntVar(&opt.backlog, "backlog", 50_000, "changes that sync catches up on")
	flags.IntVar(&opt.baselineChanges, "baseline-changes", 2000, "how many of those the baseline is timed on")
	flags.IntVar(&opt.warmUp, "warm-up", 10_000, "changes that the baseline makes before its first run; a twentieth precedes each run")
	flags.IntVar(&opt.snapshotRows, "snapshot-rows", 2_000_000, "rows of the snapshot and of the CSV file")
	flags.IntVar(&opt.lagRate, "lag-rate", 500, "changes a second of the steady load")
	flags.DurationVar(&opt.lagFor, "lag-for", 20*time.Second, "length of the steady load in each run")
	flags.IntVar(&opt.sample, "sample", 200, "rows to read back after each run, and as many changes")
	flags.DurationVar(&opt.settle, "settle", 15*time.Second, "longest wait for an idle machine before a run")
	flags.StringVar(&opt.jgload, "jgload", "bin/jgload", "the binary to measure; JGLOAD_* variables reach it")
	flags.StringVar(&opt.jmx, "jmx", "127.0.0.1:7199", "Cassandra's JMX address, for its CPU time")
	flags.StringVar(&opt.workDir, "work-dir", os.TempDir(), "folder for MySQL's files, the CSV file and spill files; use Cassandra's file system")
	_ = flags.Parse(args) // exits on error
	for _, name := range opt.cases {
		if !slices.Contains(names, name) {
			return opt, fmt.Errorf("--cases: %q is none of %q", name, names)
		}
	}
	if min(len(opt.cases), opt.runs, opt.rows, opt.backlog, opt.baselineChanges, opt.warmUp, opt.snapshotRows, opt.sample) < 1 {
		return opt, errors.New("the cases must not be empty, and each count must be at least 1")
	} else if opt.lagRate < changesPerTransaction || opt.lagFor < time.Second {
		return opt, fmt.Errorf("the steady load needs at least %d changes a second, for at least 1s", changesPerTransaction)
	}
	return opt, nil
}

func main() {
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	opt, err := parseOptions(args)
	if err != nil {
		return err
	}
	b, err := newBench(opt)
	if err != nil {
		return err
	}
	defer b.close()
	var r report
	for _, c := range cases {
		if !slices.Contains(opt.cases, c.name) {
			continue
		} else if err := c.run(b, ctx, &r); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			r.failures = append(r.failures, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	fmt.Print(r.markdown())
	return errors.Join(r.failures...)
}
