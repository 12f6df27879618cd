// Package verify compares a graph with itself, and with the input that should have given it. It changes nothing.
package verify

import (
	"context"
	"sync"

	"jgload/internal/graph"
	"jgload/internal/graph/stored"
	"jgload/internal/job"
	"jgload/internal/stage/compare"
	"jgload/internal/step/input"
)

// Options describe a verification. loader.VerifyOptions describes the fields.
type Options struct {
	Graph      graph.Opener
	Resources  job.Resources
	Input      input.Options
	AllowExtra bool
	Difference func(compare.Difference) bool
}

// Result is the outcome of a verification. loader.Verdict describes the fields.
type Result struct {
	Differences, AllowedExtra int64
	Kinds                     map[string]int64
	Census                    compare.Census
	Skipped, Rejected         int64
	Sampled                   int
	job.Timing
}

// Run reads a whole graph, and compares it with itself and with the input, if there is any.
func Run(ctx context.Context, opt Options) (*Result, error) {
	opt.Input.RejectsFile = ""
	var err error
	opt.Input, err = opt.Input.WithExports()
	if err != nil {
		return nil, err
	}
	opt.Input, err = opt.Input.Complete()
	if err != nil {
		return nil, err
	}
	var result Result
	timing, err := job.Do(ctx, opt.Resources, func(ctx context.Context, run *job.Run) (err error) {
		result, err = verify(ctx, run, opt)
		return err
	})
	if err != nil {
		return nil, err
	}
	result.Timing = timing
	return &result, nil
}

// verify lists the verb's steps.
func verify(ctx context.Context, run *job.Run, opt Options) (Result, error) {
	run.Begin("preflight", 0)
	openGraph := sync.OnceValues(func() (*graph.Graph, error) { return open(ctx, run, opt.Graph) })
	in, err := input.Open(ctx, run, opt.Input, input.History{Target: openGraph})
	if err != nil {
		return Result{}, err
	}
	g, err := openGraph()
	if err != nil {
		return Result{}, err
	}
	findings := compare.NewFindings(run.Space, opt.AllowExtra)
	var records *input.Records
	if len(opt.Input.Inputs) > 0 {
		records, err = readInput(ctx, run, g, in, findings)
		if err != nil {
			return Result{}, err
		}
	}
	target, err := measure(ctx, g)
	if err != nil {
		return Result{}, err
	}
	want, err := expect(ctx, run, g, target, records, findings)
	if err != nil {
		return Result{}, err
	}
	scanned, err := scan(ctx, run, g, target, want.elements, findings)
	if err != nil {
		return Result{}, err
	}
	skipped, err := want.resolve(ctx, run, g, findings)
	if err != nil {
		return Result{}, err
	}
	if err := match(ctx, run, scanned, want.elements); err != nil {
		return Result{}, err
	}
	run.Begin("sample", 0)
	sampled, err := scanned.CompareSamples(ctx, g.Reference)
	if err != nil {
		return Result{}, err
	}
	result := sumUp(findings, want)
	result.Census = scanned.Census
	result.Skipped = skipped
	result.Sampled = sampled
	if opt.Difference == nil {
		return result, nil
	}
	return result, list(ctx, run, findings, sources(g, in.Options.Key, want), opt.Difference)
}

func open(ctx context.Context, run *job.Run, way graph.Opener) (*graph.Graph, error) {
	g, err := way.Open(ctx, graph.ToReadDirectly, run.Notice)
	if err != nil {
		return nil, err
	}
	run.AtEnd(g.Close)
	if half := g.Ledger.HalfWritten(); half != nil {
		run.Notice("the job " + half.ID + " is unfinished, so expect differences")
	}
	return g, g.UseFiles(ctx, run)
}

func measure(ctx context.Context, g *graph.Graph) (compare.Graph, error) {
	vertices, err := g.Elements().EstimateVertices(ctx)
	return compare.Graph{
		Cells: g.Cells, Catalog: g.Info.Catalog, Layout: g.Info.Settings.IDLayout(), Rows: vertices + g.Ledger.DeletedRows(),
	}, err
}

func scan(
	ctx context.Context, run *job.Run, g *graph.Graph, target compare.Graph, elements *compare.Input, findings *compare.Findings,
) (*compare.Scanned, error) {
	run.BeginSteps("scan", compare.ScanSteps(target))
	scanned, err := compare.Scan(ctx, run.Space, target, elements, findings)
	if err != nil {
		return nil, err
	}
	return scanned, scanned.AddDocuments(ctx, g.Mixed)
}

// match takes nil for the elements if there is no input.
func match(ctx context.Context, run *job.Run, scanned *compare.Scanned, elements *compare.Input) error {
	if elements == nil {
		run.BeginSteps("compare", scanned.Steps())
		return scanned.Compare(ctx)
	}
	run.BeginSteps("compare", scanned.Steps()+elements.Steps())
	if err := scanned.Compare(ctx); err != nil {
		return err
	}
	return elements.Compare(ctx)
}

func sumUp(findings *compare.Findings, want expected) Result {
	result := Result{AllowedExtra: findings.AllowedExtra, Kinds: map[string]int64{}}
	counts := findings.Counts
	switch {
	case want.isUnloadable():
		counts[compare.Missing] += want.records.Rejected()
	case want.records != nil:
		result.Rejected = want.records.Rejected()
	}
	for kind, n := range counts {
		if n > 0 {
			result.Differences += n
			result.Kinds[compare.Kind(kind).String()] = n
		}
	}
	return result
}

// sources names vertices by the input's keys if they have one, and otherwise by that of --key or of a unique index.
func sources(g *graph.Graph, key string, want expected) compare.Sources {
	from := compare.Sources{Graph: g.Elements(), Catalog: g.Info.Catalog}
	var keys []string
	if want.records != nil {
		from.Mapping = want.records.Mapping
		keys = want.records.KeyProperties()
	}
	if want.isUnloadable() {
		from.Rejects = want.records.Rejects
	}
	from.Keys = stored.IdentifyingKeys(g.Info.Catalog, append(keys, key)...)
	return from
}

func list(ctx context.Context, run *job.Run, findings *compare.Findings, from compare.Sources, yield func(compare.Difference) bool) error {
	run.EndPhase()
	if err := findings.List(ctx, from, yield); err != nil {
		return err
	}
	return run.Space.Check(ctx)
}
