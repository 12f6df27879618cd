// Command bench measures jgload against JanusGraph's own ways of loading, on the servers of `jgload local up`.
// docs/performance.md describes the method. Runs go one at a time; it needs Linux, whose /proc it reads.
//
// Each finished run is appended to a results file as one line of JSON, and the report is made from that file alone.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

type options struct {
	cases           []string
	runs, scaleRuns int
	vertices, edges int64
	slowDivisor     int64
	seed            uint64
	sample          int
	countAll        bool
	settle          time.Duration

	jgload, jmx, workDir string
	results, docs        string

	graphSettings     []string
	embedded, gremlin baselineKnobs
	jvmFlags          string
}

// baselineKnobs are the settings that each baseline has to itself.
type baselineKnobs struct{ threads, linesPerTx int }

func parseOptions(args []string) options {
	var opt options
	flags := pflag.NewFlagSet("bench", pflag.ExitOnError)
	flags.SortFlags = false
	flags.StringSliceVar(&opt.cases, "cases", []string{"default"}, "cases or groups to run: "+caseNames())
	flags.IntVar(&opt.runs, "runs", 3, "runs of each case")
	flags.IntVar(&opt.scaleRuns, "scale-runs", 1, "runs of tenfold, narrow and star")
	flags.Int64Var(&opt.vertices, "vertices", referenceVertices, "vertices of the plain case; the other sizes follow from it")
	flags.Int64Var(&opt.edges, "edges", referenceEdges, "edges of the plain case")
	flags.Int64Var(&opt.slowDivisor, "slow-divisor", 10, "the baselines and cql load the plain case divided by this")
	flags.Uint64Var(&opt.seed, "seed", 1, "seed of the data and the samples")
	flags.IntVar(&opt.sample, "sample", 200, "vertices to read back after each run")
	flags.BoolVar(&opt.countAll, "count-all", false, "count the stored cells after every run, however long that takes")
	flags.DurationVar(&opt.settle, "settle", time.Minute, "longest wait for an idle machine before a run")

	flags.StringVar(&opt.jgload, "jgload", "bin/jgload", "the binary to measure; JGLOAD_* variables reach it")
	flags.StringVar(&opt.jmx, "jmx", "127.0.0.1:7199", "Cassandra's JMX address, for its compaction figures")
	flags.StringVar(&opt.workDir, "work-dir", os.TempDir(), "folder for data sets and spill files; use Cassandra's file system")
	flags.StringVar(&opt.results, "results", filepath.Join("bench", "results", time.Now().Format("20060102-150405")+".jsonl"),
		"file to append runs to; the report also covers cases already in it")
	flags.StringVar(&opt.docs, "docs", "", "Markdown page whose marked section the report replaces")

	flags.StringArrayVar(&opt.graphSettings, "set", nil, "graph setting `KEY=VALUE` for all contenders, over the tuned ones")
	flags.IntVar(&opt.embedded.threads, "embedded-threads", 2*runtime.NumCPU(), "threads of the embedded baseline")
	flags.IntVar(&opt.embedded.linesPerTx, "embedded-lines", 500, "input lines in each of its transactions")
	flags.IntVar(&opt.gremlin.threads, "gremlin-threads", 2*runtime.NumCPU(), "requests in flight of the Gremlin baseline")
	flags.IntVar(&opt.gremlin.linesPerTx, "gremlin-lines", 500, "input lines in each of its requests")
	flags.StringVar(&opt.jvmFlags, "jvm-flags", "-XX:+UseParallelGC -Xms3g -Xmx3g -Xmn2g", "flags of the baselines' JVM")
	_ = flags.Parse(args) // exits on error
	return opt
}

func main() {
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, parseOptions(os.Args[1:]))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, opt options) error {
	runs, err := plan(opt)
	if err != nil {
		return err
	}
	if opt.docs != "" {
		if _, err := withReport(opt.docs, ""); err != nil {
			return err // now, not after the runs
		}
	}
	if err := runAll(ctx, opt, runs); err != nil {
		return err
	}
	all, err := readResults(opt.results)
	if err != nil {
		return err
	}
	latest := latestResults(all)
	if err := publish(latest, opt); err != nil {
		return err
	}
	return errors.Join(latest.failures()...)
}
