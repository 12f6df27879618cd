package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jgload/internal/generate"
	"jgload/internal/testing/testgraph"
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

// runner carries out the runs of one invocation.
type runner struct {
	opt      options
	dir      string // removed at the end
	settings []string
	setup    setup
	java     []string // the command that starts Baseline
	data     map[generate.Options]dataSet
}

type dataSet struct {
	graph *generate.Graph
	files generate.Files
	dir   string
}

// runAll appends a result for each run. A failed load or check is a result; an error means the harness cannot go on.
func runAll(ctx context.Context, opt options, runs []plannedRun) (err error) {
	if len(runs) == 0 {
		return nil
	}
	r := &runner{opt: opt, settings: slices.Concat([]string{driverSetting}, tunedSettings, opt.graphSettings), data: map[generate.Options]dataSet{}}
	if r.setup, err = describeSetup(opt); err != nil {
		return err
	}
	if r.dir, err = os.MkdirTemp(opt.workDir, "jgload-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.dir)
	if slices.ContainsFunc(runs, func(p plannedRun) bool { return p.baseline != "" }) {
		if r.java, err = compileBaseline(ctx, r.dir, strings.Fields(opt.jvmFlags)); err != nil {
			return err
		}
	}
	log.Printf("%d runs; results go to %s", len(runs), opt.results)
	for i, planned := range runs {
		res, err := r.run(ctx, planned)
		if err != nil {
			return fmt.Errorf("%s: %w", planned.name, err)
		}
		if err := appendResult(opt.results, res); err != nil {
			return err
		}
		log.Printf("%d/%d %s", i+1, len(runs), res.summary())
		if !slices.ContainsFunc(runs[i+1:], func(p plannedRun) bool { return p.data == planned.data }) {
			if err := os.RemoveAll(r.data[planned.data].dir); err != nil {
				return err
			}
		}
	}
	return nil
}

// run loads one data set into a fresh graph, checks it and drops it.
func (r *runner) run(ctx context.Context, planned plannedRun) (res result, err error) {
	data, err := r.dataSet(ctx, planned.data)
	if err != nil {
		return res, err
	}
	graph, err := testgraph.Open(ctx, r.settings...)
	if err != nil {
		return res, err
	}
	defer func() { err = errors.Join(err, graph.Drop(context.WithoutCancel(ctx))) }()
	apply := exec.CommandContext(ctx, r.opt.jgload, "schema", "apply", data.files.Schema, "--gremlin", graph.URL, "--graph", graph.Name)
	if output, err := apply.CombinedOutput(); err != nil {
		return res, fmt.Errorf("applying the schema: %w\n%s", err, output)
	}
	store, err := openStore(ctx, graph, r.opt.jmx)
	if err != nil {
		return res, err
	}
	defer store.close()
	schemaCells, err := store.countCells(ctx)
	if err != nil {
		return res, err
	}

	res = result{Version: resultVersion, Setup: r.setup, Case: planned.name, Round: planned.round,
		Vertices: planned.data.Vertices, Edges: planned.data.Edges, MemoryLimit: planned.memory}
	if planned.format != "" {
		if err := data.convert(planned.format); err != nil {
			return res, err
		}
	}
	if res.InputBytes, err = folderSize(data.folderOf(planned.format)); err != nil {
		return res, err
	}
	timed := func() error { return r.load(ctx, planned.benchCase, data, store, &res) }
	if planned.task != nil {
		on := loaded{opt: r.opt, data: data, store: store}
		if on.dir, err = os.MkdirTemp(r.dir, "task-"); err != nil {
			return res, err
		}
		defer os.RemoveAll(on.dir)
		if err := on.preload(ctx); err != nil {
			return res, err
		}
		timed = func() error { return planned.task(ctx, on, &res) }
	}
	if res.Idle, err = waitUntilIdle(ctx, store, r.opt.settle); err != nil {
		return res, err
	}
	before, err := store.state(ctx)
	if err != nil {
		return res, err
	}
	failure := timed()
	if failure == nil {
		if res.Cassandra, err = store.state(ctx); err != nil {
			return res, err
		}
		res.ServerCPUSeconds = res.Cassandra.CPUSeconds - before.CPUSeconds
	}
	if failure == nil && planned.task == nil {
		failure = r.check(ctx, planned, data.graph, store, schemaCells, &res)
	}
	if failure != nil {
		res.Failure = failure.Error()
	} else if planned.name == "import" {
		if res.Limit, err = r.measureLimit(ctx, store, data, res); err != nil {
			return res, err
		}
	}
	return res, ctx.Err()
}

func (r *runner) check(ctx context.Context, planned plannedRun, want *generate.Graph, store *store, schemaCells cellCounts, res *result) (err error) {
	start := time.Now()
	defer func() { res.CheckSeconds = time.Since(start).Seconds() }()
	sample := chooseSample(want, r.opt.sample, uint64(planned.round))
	if err := checkSample(ctx, store.graph.Client, want, sample); err != nil {
		return err
	}
	res.Sampled = len(sample)
	if res.Counted = r.opt.countAll || planned.counted && planned.round == 1; res.Counted {
		return checkCounts(ctx, store, want, schemaCells)
	}
	return nil
}

// dataSet generates a data set at its first use.
func (r *runner) dataSet(ctx context.Context, opt generate.Options) (data dataSet, err error) {
	if data, ok := r.data[opt]; ok {
		return data, nil
	}
	data.dir = filepath.Join(r.dir, fmt.Sprint("data-", len(r.data)))
	if data.graph, err = generate.New(opt); err != nil {
		return data, err
	}
	if data.files, err = data.graph.Write(ctx, data.folderOf(""), generate.Layout{}); err != nil {
		return data, err
	}
	r.data[opt] = data
	return data, nil
}
