// Package load measures jgload's loads, merges and exports against JanusGraph's own ways of doing them, and its loads
// against the importers of two other databases.
package load

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"jgload/bench/harness"
	"jgload/internal/testing/testservers"
)

// tunedSettings are given to every graph. They were chosen for the baselines.
var tunedSettings = []string{
	"storage.batch-loading=true",
	"ids.block-size=2000000",
	"ids.num-partitions=1",
	// Otherwise JanusGraph sends a request for each partition. The buffer keeps batches under Cassandra's 50 KiB.
	"storage.cql.atomic-batch-mutate=true",
	"storage.buffer-size=400",
}

// driverSetting stops the driver from logging each large batch, and from lingering when it is closed.
const driverSetting = `storage.cql.internal.string-configuration=datastax-java-driver.advanced {
request.log-warnings = false
netty.io-group.shutdown.quiet-period = 0
netty.admin-group.shutdown.quiet-period = 0
}`

type options struct {
	harness.Options
	scaleRuns       int
	graph500Scale   int
	vertices, edges int64
	slowDivisor     int64
	seed            uint64
	countAll        bool

	embedded, gremlin baselineKnobs
	dropsPerTx        int
	reindexThreads    int
	jvmFlags          string
	search            searchKnobs
}

// baselineKnobs are the settings that each baseline has to itself.
type baselineKnobs struct{ threads, linesPerTx int }

func Run(ctx context.Context, args []string) error {
	opt := parseOptions(args)
	if opt.scaleRuns < 1 || opt.slowDivisor < 1 || slices.Min(slices.Concat(opt.search.documents, opt.search.requests)) < 1 {
		return errors.New("--scale-runs, --slow-divisor, --bulk-documents and --bulk-requests must be at least 1")
	}
	return benchmark(opt).Run(ctx)
}

func parseOptions(args []string) options {
	opt := options{Options: harness.Options{
		Cases: []string{"default"}, Settle: time.Minute, DriverSetting: driverSetting, AwaitCompactions: true,
	}}
	flags := opt.Flags(caseList())
	flags.IntVar(&opt.scaleRuns, "scale-runs", 1, "runs of each case in the group scale")
	flags.IntVar(&opt.graph500Scale, "graph500-scale", 26, "graph500 has 2 to this power vertices, and 16 times as many edges")
	flags.Int64Var(&opt.vertices, "vertices", referenceVertices, "vertices of the plain case; the other sizes follow from it")
	flags.Int64Var(&opt.edges, "edges", referenceEdges, "edges of the plain case")
	flags.Int64Var(&opt.slowDivisor, "slow-divisor", 10, "the baselines, cql and the gremlin engine load the plain case divided by this")
	flags.Uint64Var(&opt.seed, "seed", 1, "seed of the data and the samples")
	flags.BoolVar(&opt.countAll, "count-all", false, "count the stored cells after every run, not only after the first")

	settings := flags.StringArray("set", nil, "graph setting `KEY=VALUE` for all contenders, over the tuned ones")
	flags.IntVar(&opt.embedded.threads, "embedded-threads", 2*runtime.NumCPU(), "threads of the embedded baseline")
	flags.IntVar(&opt.embedded.linesPerTx, "embedded-lines", 500, "input lines in each of its transactions")
	flags.IntVar(&opt.gremlin.threads, "gremlin-threads", 2*runtime.NumCPU(), "requests in flight of the Gremlin baseline")
	flags.IntVar(&opt.gremlin.linesPerTx, "gremlin-lines", 500, "input lines in each of its requests")
	flags.IntVar(&opt.dropsPerTx, "gremlin-drops", 100, "vertices in each of its requests that drop")
	flags.IntVar(&opt.reindexThreads, "reindex-threads", 2*runtime.NumCPU(), "threads of the server's REINDEX")
	flags.StringVar(&opt.jvmFlags, "jvm-flags", "-XX:+UseParallelGC -Xms3g -Xmx3g -Xmn2g", "flags of the baselines' JVM")
	flags.StringVar(&opt.search.jvmFlags, "search-jvm-flags", "-XX:+UseG1GC -Xms2g -Xmx2g", "flags of OpenSearch's JVM")
	flags.IntSliceVar(&opt.search.documents, "bulk-documents", []int{5000}, "documents in a request of mixed-limit; it tries each")
	flags.IntSliceVar(&opt.search.requests, "bulk-requests", []int{runtime.NumCPU(), 2 * runtime.NumCPU()},
		"its requests in flight; it tries each")
	flags.StringVar(&opt.search.refreshInterval, "bulk-refresh-interval", "", "refresh_interval of its index, such as -1")
	_ = flags.Parse(args) // exits on error
	opt.GraphSettings = slices.Concat(tunedSettings, *settings)
	return opt
}

func benchmark(opt options) harness.Benchmark[result] {
	b := harness.Benchmark[result]{
		Name: "bench", Options: opt.Options, Cases: caseList(),
		Plan:    func(ctx context.Context, w *testservers.Workspace) ([]step, error) { return steps(ctx, opt, w) },
		Targets: targets, Report: writeReport, Chart: chart,
	}
	if opt.choseABaseline() {
		b.Baselines = fmt.Sprintf(
			"embedded with %d threads and %d lines a transaction, Gremlin with %d threads and %d lines a request, `%s`",
			opt.embedded.threads, opt.embedded.linesPerTx, opt.gremlin.threads, opt.gremlin.linesPerTx, opt.jvmFlags)
	}
	return b
}

func (opt options) choseABaseline() bool {
	return slices.ContainsFunc(catalogue(), func(c benchCase) bool { return c.baseline != "" && opt.Chose(c.Case) })
}
