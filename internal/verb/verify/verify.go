// Package verify compares a graph with itself, and with the input that should have given it. It changes nothing,
// unless it is to repair what it finds.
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
	// Repair, if set, has the damage mended. Only what is left then counts as a difference.
	Repair *RepairOptions
}

// Result is the outcome of a verification. loader.Verdict describes the fields.
type Result struct {
	Differences, AllowedExtra int64
	Kinds                     map[string]int64
	Census                    compare.Census
	Skipped, Rejected         int64
	Sampled                   int
	Repair                    Repair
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
	var r *repairer
	openGraph := sync.OnceValues(func() (_ *graph.Graph, err error) {
		if opt.Repair == nil {
			return open(ctx, run, opt.Graph)
		}
		r, err = openToRepair(ctx, run, opt.Graph, *opt.Repair)
		if err != nil {
			return nil, err
		}
		return r.Graph, nil
	})
	in, err := input.Open(ctx, run, opt.Input, input.History{Target: openGraph})
	if err != nil {
		return Result{}, err
	}
	g, err := openGraph()
	if err != nil {
		return Result{}, err
	}
	var found *comparison
	if r == nil {
		found, err = compareAll(ctx, run, g, in, opt.AllowExtra, nil)
	} else {
		found, err = repairAndCompare(ctx, r, in, opt.AllowExtra)
	}
	if err != nil {
		return Result{}, err
	}
	result := found.sumUp()
	if opt.Difference == nil {
		return result, nil
	}
	return result, found.list(ctx, run, sources(g, in.Options.Key, found.want), opt.Difference)
}

// comparison is what a reading of the whole graph has found.
type comparison struct {
	Result
	want     expected
	listings []listing
}

// listing is some differences, whose sentences have an end in common.
type listing struct {
	findings *compare.Findings
	suffix   string
}

// repairAndCompare repairs before it reads the input, whose schema file is then taken for applied.
func repairAndCompare(ctx context.Context, r *repairer, in *input.Input, allowExtra bool) (*comparison, error) {
	found, err := compareAll(ctx, r.Run, r.Graph, nil, false, r.suspects.Add)
	if err != nil {
		return nil, err
	}
	r.key = in.Options.Key
	if err := r.repair(ctx); err != nil {
		return nil, err
	}
	if len(in.Options.Inputs) > 0 {
		found, err = compareAll(ctx, r.Run, r.Graph, in, allowExtra, func(compare.Suspect) {}) // the repair has judged those
		if err != nil {
			return nil, err
		}
	}
	found.Repair = r.done
	found.listings = append(found.listings, r.left...)
	return found, nil
}

// compareAll compares the graph with itself, and with the input if there is one. Suspect is that of compare.Findings.
func compareAll(
	ctx context.Context, run *job.Run, g *graph.Graph, in *input.Input, allowExtra bool, suspect func(compare.Suspect),
) (_ *comparison, err error) {
	findings := compare.NewFindings(run.Space, allowExtra)
	findings.Suspect = suspect
	var records *input.Records
	if in != nil && len(in.Options.Inputs) > 0 {
		records, err = readInput(ctx, run, g, in, findings)
		if err != nil {
			return nil, err
		}
	}
	target, err := measure(ctx, g)
	if err != nil {
		return nil, err
	}
	want, err := expect(ctx, run, g, target, records, findings)
	if err != nil {
		return nil, err
	}
	scanned, err := scan(ctx, run, g, target, want.elements, findings)
	if err != nil {
		return nil, err
	}
	skipped, err := want.resolve(ctx, run, g, findings)
	if err != nil {
		return nil, err
	}
	if err := match(ctx, run, scanned, want.elements); err != nil {
		return nil, err
	}
	run.Begin("sample", 0)
	sampled, err := scanned.CompareSamples(ctx, g.Reference)
	if err != nil {
		return nil, err
	}
	result := Result{AllowedExtra: findings.AllowedExtra, Census: scanned.Census, Skipped: skipped, Sampled: sampled}
	return &comparison{Result: result, want: want, listings: []listing{{findings: findings}}}, nil
}

func open(ctx context.Context, run *job.Run, way graph.Opener) (*graph.Graph, error) {
	run.Begin("preflight", 0)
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
	mixed, err := g.OpenAllMixed(ctx, compare.MixedIndexes(g.Info.Catalog))
	if err != nil {
		return compare.Graph{}, err
	}
	vertices, err := g.Elements().EstimateVertices(ctx)
	return compare.Graph{
		Cells: g.Cells, Catalog: g.Info.Catalog, Layout: g.Info.Settings.IDLayout(), Rows: vertices + g.Ledger.DeletedRows(), Mixed: mixed,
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
	return scanned, scanned.AddDocuments(ctx, g)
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

func (c *comparison) sumUp() Result {
	result := c.Result
	result.Kinds = map[string]int64{}
	switch {
	case c.want.isUnloadable():
		result.Kinds[compare.Missing.String()] = c.want.records.Rejected()
	case c.want.records != nil:
		result.Rejected = c.want.records.Rejected()
	}
	for _, l := range c.listings {
		addCounts(result.Kinds, l.findings.Counts)
	}
	for _, n := range result.Kinds {
		result.Differences += n
	}
	return result
}

func addCounts(kinds map[string]int64, counts [compare.Kinds]int64) {
	for kind, n := range counts {
		if n > 0 {
			kinds[compare.Kind(kind).String()] += n
		}
	}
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

func (c *comparison) list(ctx context.Context, run *job.Run, from compare.Sources, yield func(compare.Difference) bool) error {
	run.EndPhase()
	isHeard := true
	for i := 0; i < len(c.listings) && isHeard; i++ {
		err := c.listings[i].findings.List(ctx, from, func(d compare.Difference) bool {
			d.Text += c.listings[i].suffix
			isHeard = yield(d)
			return isHeard
		})
		if err != nil {
			return err
		}
		from.Rejects = nil // they are listed once
	}
	return run.Space.Check(ctx)
}
