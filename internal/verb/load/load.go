// Package load is the verbs that bring records into a graph: load, restore, and the inference of a schema.
//
// All input is read and checked before the first write. Every cell, id and timestamp then follows from the input and
// from the job's entry in the graph's ledger, so running the same job again writes what the graph lacks of it, and no more.
package load

import (
	"context"
	"errors"
	"sync"

	"jgload/internal/graph"
	"jgload/internal/graph/route"
	"jgload/internal/job"
	"jgload/internal/step"
	"jgload/internal/step/identify"
	"jgload/internal/step/input"
)

// Options describe a load. loader.Options describes the fields.
type Options struct {
	Graph     graph.Opener
	Resources job.Resources
	Input     input.Options
	Route     route.Options

	Shard, Shards  int
	Rescan, DryRun bool
	// ReportFile is where the report goes, and GraphName what it calls the graph.
	ReportFile, GraphName string
}

// Run loads the input. A dry run that finds too many bad records returns its result with the error.
func Run(ctx context.Context, opt Options) (*Result, error) {
	if len(opt.Input.Inputs) == 0 {
		return nil, input.ErrNone
	}
	var err error
	opt.Input, err = opt.Input.WithExports()
	if err != nil {
		return nil, err
	}
	opt.Input, err = opt.Input.Complete()
	if err != nil {
		return nil, err
	}
	shard, err := step.NewShard(opt.Shard, opt.Shards)
	if err != nil {
		return nil, err
	}
	if opt.ReportFile != "" {
		return runAndReport(ctx, opt, shard)
	}
	result, err := do(ctx, opt.Resources, func(ctx context.Context, run *job.Run) (Result, error) {
		return load(ctx, run, opt, shard, nil)
	})
	return result.unlessFailed(err)
}

// load lists the verb's steps. After an error, the result says how far it came.
func load(ctx context.Context, run *job.Run, opt Options, shard *step.Shard, report *findings) (Result, error) {
	target, err := newTarget(run, opt, shard)
	if err != nil {
		return Result{}, err
	}
	run.Begin("preflight", 0)
	openGraph := sync.OnceValues(func() (*graph.Graph, error) { return open(ctx, run, opt.Graph) })
	in, err := input.Open(ctx, run, opt.Input, input.History{Graph: opt.Graph, DryRun: opt.DryRun, Target: openGraph})
	if err != nil {
		return Result{}, err
	}
	report.noteInput(in)
	if in.NoNewRows && !opt.DryRun {
		return Result{State: NoNewRows}, nil
	}

	target.Graph, err = openGraph()
	if errors.Is(err, graph.ErrNoServer) && opt.DryRun && in.Declared != nil {
		run.Notice("no server answers, so the input is checked against the schema file and an empty graph")
		return checkOffline(ctx, run, in, report)
	}
	if err != nil {
		return Result{}, err
	}
	target.Graph.PrefersScans = opt.Rescan
	if err := in.Options.RefuseMadeUpIDs(ctx, target.Graph); err != nil {
		return Result{}, err
	}
	if err := prepare(ctx, target, in); err != nil {
		return Result{}, err
	}
	reading := input.Reading{Catalog: target.Graph.Info.Catalog, ToTheEnd: opt.DryRun || report != nil}
	records, err := in.Read(ctx, run, reading)
	if err != nil {
		return Result{Engine: target.Route.Engine}, err
	}
	records, err = joinShards(ctx, target, records, reading)
	if err != nil {
		return Result{Engine: target.Route.Engine}, err
	}
	result, err := writeAll(ctx, target, records, reading, way{Options: identify.Options{Rescan: opt.Rescan}, report: report})
	report.noteShare(target.Shard)
	if err == nil && result.State == AlreadyLoaded {
		err = report.recount(ctx, target, in, result.Job)
	}
	return result, err
}
