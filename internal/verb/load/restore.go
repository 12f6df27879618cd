package load

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jgload/internal/archive"
	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/job"
	"jgload/internal/rules"
	"jgload/internal/step"
	"jgload/internal/step/identify"
	"jgload/internal/step/input"
	"jgload/internal/step/resolve"
	"jgload/internal/work"
	"jgload/parsers"
)

var errOccupied = work.Refuse("the graph has vertices, and restore needs one that has none; name another with --graph")

// Restore loads the export in a folder into a graph that has no vertices. Of the options for the input, it takes only
// those for bad records. A dry run checks the export alone, and opens no graph.
func Restore(ctx context.Context, dir string, opt Options) (*Result, error) {
	manifest, err := archive.ReadManifest(dir)
	if err != nil {
		return nil, asBadInput(err)
	}
	if manifest.Format != archive.Native {
		return nil, work.Refuse("%s was exported with --format %s, which `jgload load` reads; restore needs the default format",
			dir, manifest.Format)
	}
	result, err := do(ctx, opt.Resources, func(ctx context.Context, run *job.Run) (Result, error) {
		if opt.DryRun {
			return checkRestore(ctx, run, dir, manifest, opt)
		}
		return restore(ctx, run, dir, manifest, opt)
	})
	return result.unlessFailed(err)
}

// restore lists the verb's steps.
func restore(ctx context.Context, run *job.Run, dir string, manifest *archive.Manifest, opt Options) (Result, error) {
	files, err := exportAsInput(dir, manifest, opt.Input).Complete()
	if err != nil {
		return Result{}, err
	}
	shard, err := step.NewShard(opt.Shard, opt.Shards)
	if err != nil {
		return Result{}, err
	}
	target, err := newTarget(run, opt, shard)
	if err != nil {
		return Result{}, err
	}
	run.Begin("connect", 0)
	target.Graph, err = open(ctx, run, opt.Graph)
	if err != nil {
		return Result{}, err
	}
	if err := refuseOccupied(ctx, target.Graph, files.Fingerprint); err != nil {
		return Result{}, err
	}
	if err := checkExport(ctx, run, dir, manifest); err != nil {
		return Result{}, err
	}
	run.Begin("preflight", 0)
	in, err := input.Open(ctx, run, files, input.History{})
	if err != nil {
		return Result{}, err
	}
	if err := prepare(ctx, target, in); err != nil {
		return Result{}, err
	}
	records, err := in.Read(ctx, run, input.Reading{Catalog: target.Graph.Info.Catalog})
	if err != nil {
		return Result{}, err
	}
	if err := target.AwaitTurn(ctx); err != nil {
		return Result{}, err
	}
	result, entry, err := writeExport(ctx, target, records, restoring(target, manifest, opt.Rescan))
	if cause, isOutdated := step.AsOutdated(err); isOutdated {
		return result, graph.RefuseUnfinished("the restore %s cannot be finished, since %s, and an export has no keys by which to tell "+
			"what the graph lacks; %s, and then restore into an empty graph", entry.ID, cause, target.Graph.WaysOut(ctx, entry))
	}
	return result, err
}

// checkRestore takes an export through the steps of a restore that need no graph.
func checkRestore(ctx context.Context, run *job.Run, dir string, manifest *archive.Manifest, opt Options) (Result, error) {
	files, err := exportAsInput(dir, manifest, opt.Input).Complete()
	if err != nil {
		return Result{}, err
	}
	if err := checkExport(ctx, run, dir, manifest); err != nil {
		return Result{}, err
	}
	run.Begin("preflight", 0)
	in, err := input.Open(ctx, run, files, input.History{})
	if err != nil {
		return Result{}, err
	}
	return checkOffline(ctx, run, in, nil)
}

func exportAsInput(dir string, manifest *archive.Manifest, given input.Options) input.Options {
	opt := input.Options{
		SchemaFile: filepath.Join(dir, archive.SchemaName), NoInfer: true, Policies: input.Policies{OnExistingEdge: rules.Add},
		MaxErrors: given.MaxErrors, RejectsFile: given.RejectsFile, Fingerprint: job.Digest("restore", manifest.SHA256),
	}
	// Backward puts the vertices first, so that an error names a bad vertex rather than one of its edges.
	for _, file := range slices.Backward(manifest.Files) {
		if file.Name != archive.SchemaName {
			opt.Inputs = append(opt.Inputs, parsers.Input{Path: filepath.Join(dir, file.Name), Format: parsers.Export})
		}
	}
	return opt
}

// refuseOccupied comes before the schema is applied. A graph that this very export went into is left for the job to judge.
func refuseOccupied(ctx context.Context, g *graph.Graph, fingerprint string) error {
	if g.Ledger.Latest(func(e *ledger.Job) bool { return e.Fingerprint == fingerprint && e.State != ledger.Undone }) != nil {
		return nil
	}
	hasVertices, err := g.HasVertices(ctx)
	if err == nil && hasVertices {
		return errOccupied
	}
	return err
}

// checkExport reads every byte, and repeats what the export noted of itself. One of version 1 has the graph's TTLs only in such notes.
func checkExport(ctx context.Context, run *job.Run, dir string, manifest *archive.Manifest) error {
	run.BeginBytes("check", manifest.Size())
	if err := manifest.Check(ctx, dir, func(n int64) { run.Space.Done.Add(n) }); err != nil {
		return asBadInput(err)
	}
	if manifest.Live {
		run.Notice("the export was made with --live, so it may have some of what was written during it without the rest")
	}
	if manifest.Part != nil {
		run.Notice("the export has only a part of its graph, as it was made with " + manifest.Part.String())
	}
	text, err := os.ReadFile(filepath.Join(dir, archive.SchemaName))
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "# Not shown") || strings.HasPrefix(line, "# Left out") {
			run.Notice("not in the export's schema, and not restored: " + strings.TrimSpace(line[2:]))
		}
	}
	return err
}

func asBadInput(err error) error {
	if fault, ok := errors.AsType[*archive.Fault](err); ok {
		return &parsers.Error{File: fault.Path, Err: errors.New("the file " + fault.Reason + "; nothing was restored")}
	}
	return err
}

func restoring(t step.Target, manifest *archive.Manifest, rescan bool) way {
	return way{
		Options: identify.Options{Rescan: rescan, NoKeys: true},
		accept: func(plan *resolve.Plan) error {
			if !plan.Stored.IsEmpty() { // of vertices other than those of a job that is being resumed
				return errOccupied
			}
			return nil
		},
		beforeWriting: func(ctx context.Context) error { return t.Graph.Variables.Set(ctx, manifest.Variables) },
		recheck: func(ctx context.Context, _ *resolve.Plan, id identify.Job) error {
			return recountRestored(ctx, t, id.Entry)
		},
	}
}

// writeExport makes one attempt, unless the graph holds just what an earlier restore of the export wrote.
func writeExport(ctx context.Context, t step.Target, records *input.Records, way way) (Result, *ledger.Job, error) {
	id, err := identify.Run(ctx, t, records, way.Options)
	if err != nil {
		return Result{}, id.Entry, err
	}
	if last := id.Earlier.Last; last != nil && last.State == ledger.Done && !id.Entry.Began {
		found, err := countOwn(ctx, t.Graph, last, func(found stored.Tally) bool { return found.Others > 0 })
		if err != nil {
			return Result{}, id.Entry, err
		}
		if found == (stored.Tally{Vertices: last.Vertices.Created, Edges: last.Edges.Created}) {
			id.Finished = last
		}
	}
	id.Earlier = identify.Earlier{}
	return attempt(ctx, t, records, id, way)
}

// recountRestored counts the elements of a restore that was interrupted, unless some may have expired.
func recountRestored(ctx context.Context, t step.Target, entry *ledger.Job) error {
	if t.Graph.Info.Catalog.HasTTL() {
		return nil
	}
	t.Run.Begin("confirm", 0)
	found, err := countOwn(ctx, t.Graph, entry, func(stored.Tally) bool { return false })
	if err == nil && (found.Vertices != entry.Vertices.Created || found.Edges != entry.Edges.Created) {
		return step.Outdated{Reason: "somebody dropped some of its elements while it was interrupted"}
	}
	return err
}

// countOwn scans the graph for a job's elements, until it has seen enough.
func countOwn(ctx context.Context, g *graph.Graph, entry *ledger.Job, enough func(stored.Tally) bool) (stored.Tally, error) {
	if held, err := g.HoldsIDs(ctx, entry); !held || err != nil {
		return stored.Tally{}, err
	}
	return g.Count(ctx, g.IDsOf(entry), enough)
}
