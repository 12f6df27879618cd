package verify

import (
	"context"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/job"
	"jgload/internal/rules"
	"jgload/internal/spill"
	"jgload/internal/stage/edges"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/step/identify"
	"jgload/internal/step/input"
	"jgload/internal/step/resolve"
	"jgload/schema"
)

// Options describe a verification. loader.VerifyOptions describes the fields.
type Options struct {
	Graph      graph.Opener
	Resources  job.Resources
	Input      input.Options
	AllowExtra bool
	Difference func(Finding) bool
}

// Verdict is the outcome of a verification. loader.Verdict describes the fields.
type Verdict struct {
	Differences, AllowedExtra int64
	Kinds                     map[string]int64
	Census                    Census
	Skipped, Rejected         int64
	Sampled                   int
	job.Timing
}

// Verify reads a whole graph, and compares it with itself and with the input, if there is any.
func Verify(ctx context.Context, opt Options) (*Verdict, error) {
	opt.Input.RejectsFile = ""
	var verdict Verdict
	timing, err := job.Do(ctx, opt.Resources, func(ctx context.Context, run *job.Run) (err error) {
		verdict, err = verify(ctx, run, opt)
		return err
	})
	if err != nil {
		return nil, err
	}
	verdict.Timing = timing
	return &verdict, nil
}

// verify lists the verb's steps.
func verify(ctx context.Context, run *job.Run, opt Options) (verdict Verdict, _ error) {
	run.Begin("preflight", 0)
	in, err := input.Open(ctx, run, opt.Input, input.History{})
	if err != nil {
		return verdict, err
	}
	g, err := opt.Graph.Open(ctx, graph.ToReadDirectly, run.Notice)
	if err != nil {
		return verdict, err
	}
	run.AtEnd(g.Close)
	if half := g.Ledger.HalfWritten(); half != nil {
		run.Notice("the job " + half.ID + " is unfinished, so expect differences")
	}
	target := Graph{Cells: g.Cells, Catalog: g.Info.Catalog, Layout: g.Info.Settings.IDLayout(), Accounted: map[int64]bool{}}
	var want expected
	if len(opt.Input.Inputs) > 0 {
		want, err = readInput(ctx, run, g, in)
		if err != nil {
			return verdict, err
		}
		want.own = account(&target, g, want.records)
	}
	comparison, err := scanGraph(ctx, run, g, target, want, opt.AllowExtra)
	if err != nil {
		return verdict, err
	}
	if want.records != nil {
		verdict.Skipped, err = addInput(ctx, run, g, comparison, want)
		if err != nil {
			return verdict, err
		}
		verdict.Rejected = want.records.Rejected()
	}
	run.BeginSteps("compare", comparison.Steps())
	if err := comparison.Compare(ctx); err != nil {
		return verdict, err
	}
	run.Begin("sample", 0)
	verdict.Sampled, err = comparison.AskServer(ctx, g.Reference)
	if err != nil {
		return verdict, err
	}
	verdict.sumUp(comparison, want)
	if opt.Difference == nil {
		return verdict, nil
	}
	return verdict, list(ctx, run, comparison, want, opt.Difference)
}

// expected is what the input says that the graph should hold. It is zero if there is no input.
type expected struct {
	records   *input.Records
	unapplied []schema.Change
	own       *ledger.Job // the job that loaded the input, if any
	// storedKeys takes the graph's vertices from the scan to the join with the records.
	storedKeys *spill.Bins
}

// isUnloadable reports whether a load would have stopped at so many bad records. The graph may then have lost what they name.
func (w expected) isUnloadable() bool { return w.records != nil && w.records.Rejects.TooMany() }

func readInput(ctx context.Context, run *job.Run, g *graph.Graph, in *input.Input) (want expected, err error) {
	if in.Declared != nil {
		want.unapplied, err = g.AssumeSchema(ctx, in.Declared)
		if err != nil {
			return want, err
		}
		if err := g.ReadCatalog(ctx); err != nil {
			return want, err
		}
	}
	want.records, err = in.Read(ctx, run, input.Reading{Catalog: g.Info.Catalog})
	if err != nil {
		return want, err
	}
	want.storedKeys = run.Space.NewBins(run.Space.Workers, want.records.Spool.Vertices.Len())
	return want, nil
}

// account tells the target which other jobs may have written what the input lacks, and returns the job that loaded this very input.
func account(target *Graph, g *graph.Graph, records *input.Records) (own *ledger.Job) {
	fingerprint := records.Fingerprint()
	wasUpdated := g.Ledger.Latest(func(e *ledger.Job) bool { return e.Updates > 0 }) != nil
	for _, entry := range g.Ledger.Jobs {
		switch {
		case !entry.Stands():
		case entry.Fingerprint == fingerprint:
			own = entry
			target.Own = g.IDsOf(entry)
		default:
			target.Accounted[entry.Timestamp] = true
			if entry.ByServer() || wasUpdated {
				target.AccountedIDs = append(target.AccountedIDs, g.IDsOf(entry))
			}
		}
	}
	target.EdgeKey = target.Catalog.Key(records.Options.EdgeKey)
	target.UpdatesEdges = records.Options.OnExistingEdge == rules.Update
	return own
}

func scanGraph(ctx context.Context, run *job.Run, g *graph.Graph, target Graph, want expected, allowExtra bool) (*Run, error) {
	vertices, err := g.Elements().EstimateVertices(ctx)
	if err != nil {
		return nil, err
	}
	target.Vertices = vertices + g.Ledger.DeletedRows()
	var mapped *mapping.Mapping
	if want.records != nil {
		mapped = want.records.Mapping
	}
	comparison := New(run.Space, target, mapped, allowExtra)
	for _, change := range want.unapplied {
		comparison.Add(Missing, "the schema file is not applied; it would %v", change)
	}
	run.BeginSteps("scan", comparison.ScanSteps())
	if err := comparison.Scan(ctx, want.storedKeys); err != nil {
		return nil, err
	}
	return comparison, comparison.AddDocuments(ctx, g.Mixed)
}

// addInput resolves the input as a load would, but lets no stored vertex or edge stand in the way of its own record.
func addInput(ctx context.Context, run *job.Run, g *graph.Graph, comparison *Run, want expected) (skipped int64, _ error) {
	records := want.records
	policies := records.Options.Policies
	want.storedKeys.Finish()
	if err := resolve.MatchRows(ctx, run, records, want.storedKeys, identify.Earlier{}); err != nil {
		return 0, err
	}
	run.Begin("resolve", records.Spool.VertexRecords+records.Spool.Mentions.Records())
	keys, err := keymap.Build(ctx, run.Space, records.Mapping, records.Spool, records.Rejects, keymap.Options{
		OnDuplicate: policies.OnDuplicateVertex, OnExisting: rules.Keep,
		Graph: g.Elements(), Stored: want.storedKeys, Observe: comparison.AddVertex,
	})
	if err != nil {
		return 0, err
	}
	set, err := edges.Check(ctx, run.Space, records.Mapping, records.Spool, keys, records.Rejects, edges.Options{
		OnMissing: policies.OnMissingVertex, OnExisting: policies.OnExistingEdge, EdgeKey: records.EdgeKey,
	})
	if err != nil {
		return 0, err
	}
	skipped = keys.Counts.Skipped + set.Counts.Skipped + set.LoneSkipped
	checkLeftOut(comparison, want, skipped+records.Rejected())
	return skipped, run.Space.Lanes(ctx, func(ctx context.Context, lane int) error {
		set.Drain(ctx, lane, func(e *edges.Edge) { comparison.AddEdge(lane, e) })
		return nil
	})
}

// checkLeftOut keeps the policies from excusing the edges of a vertex that was lost after the load.
func checkLeftOut(comparison *Run, want expected, now int64) {
	own := want.own
	if own == nil || want.isUnloadable() {
		return
	}
	then := own.Vertices.Skipped + own.Vertices.Rejected + own.Edges.Skipped + own.Edges.Rejected
	if now > then {
		comparison.Add(Missing, "%d records that the job %s loaded no longer find their vertices; "+
			"verify names them without --max-errors and --on-missing-vertex", now-then, own.ID)
	}
}

func (v *Verdict) sumUp(comparison *Run, want expected) {
	v.Census = comparison.Census
	v.AllowedExtra = comparison.AllowedExtra
	counts := comparison.Counts
	if want.isUnloadable() {
		counts[Missing] += v.Rejected
		v.Rejected = 0
	}
	v.Kinds = map[string]int64{}
	for kind, n := range counts {
		if n > 0 {
			v.Differences += n
			v.Kinds[Kind(kind).String()] = n
		}
	}
}

// list yields the differences, until yield returns false.
func list(ctx context.Context, run *job.Run, comparison *Run, want expected, yield func(Finding) bool) error {
	var files []*mapping.File
	if want.records != nil {
		files = want.records.Mapping.Files
	}
	run.EndPhase()
	if want.isUnloadable() {
		wantsMore := true
		err := want.records.Rejects.Report(ctx, files, func(r rejects.Reject) bool {
			wantsMore = yield(Finding{Kind: Missing.String(), File: r.File, Line: r.Line, Text: r.Reason})
			return wantsMore
		})
		if err != nil || !wantsMore {
			return err
		}
	}
	if err := comparison.Report(ctx, files, yield); err != nil {
		return err
	}
	return run.Space.Check(ctx)
}
