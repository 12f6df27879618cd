// Package export writes a whole graph and its schema to a folder. It changes nothing in the graph.
package export

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"jgload/internal/archive"
	"jgload/internal/graph"
	"jgload/internal/job"
	"jgload/internal/stage/extract"
	"jgload/internal/stage/render"
	"jgload/internal/store"
	"jgload/internal/work"
	"jgload/schema"
)

// ErrWrittenMeanwhile is the refusal of a graph that changed while it was exported.
var ErrWrittenMeanwhile = work.Refuse("the graph was written while it was being read, so the export would not be the graph at any one " +
	"moment; nothing was exported. Pause its writers and run this again, or give --live to accept some of their writes without the rest")

// Options describe an export. loader.ExportOptions describes the fields.
type Options struct {
	Graph         graph.Opener
	Resources     job.Resources
	Out, Format   string
	Live, FullTTL bool
}

// Result is the outcome of an export. loader.Exported describes the fields.
type Result struct {
	Format                       string
	Vertices, Edges, Bytes       int64
	GhostVertices, DanglingEdges int64
	job.Timing
}

// Run writes a whole graph and its schema to a new folder, which it leaves empty if it fails.
func Run(ctx context.Context, opt Options) (*Result, error) {
	opt.Format = cmp.Or(opt.Format, archive.Native)
	if render.Formats[opt.Format] == nil {
		return nil, work.Refuse("--format is %q; expected one of jgload, graphson, neo4j, neptune", opt.Format)
	}
	folder, err := archive.Create(opt.Out)
	if err != nil {
		return nil, work.Refuse("--out: %v", err)
	}
	var result Result
	timing, err := job.Do(ctx, opt.Resources.ForScan(), func(ctx context.Context, run *job.Run) (err error) {
		result, err = export(ctx, run, opt, folder)
		return err
	})
	if err != nil {
		folder.Discard()
		return nil, err
	}
	result.Timing = timing
	return &result, nil
}

// export lists the verb's steps.
func export(ctx context.Context, run *job.Run, opt Options, folder *archive.Folder) (Result, error) {
	run.Begin("preflight", 0)
	g, err := opt.Graph.Open(ctx, graph.ToRead, run.Notice)
	if err != nil {
		return Result{}, err
	}
	run.AtEnd(g.Close)
	if err := g.UseFiles(ctx, run); err != nil {
		return Result{}, err
	}
	head, err := readHead(ctx, g)
	if err != nil {
		return Result{}, err
	}
	// The catalog is read after this dump of the schema and before the next, so it is theirs if they are equal.
	if err := g.ReadCatalog(ctx); err != nil {
		return Result{}, err
	}
	head.announce(run, g)
	from, err := source(ctx, run, g)
	if err != nil {
		return Result{}, err
	}
	scanned, err := scan(ctx, run, from, head.declared, opt)
	if err != nil {
		return Result{}, err
	}
	if !opt.Live {
		if err := recheck(ctx, run, g, from, scanned.Trails, head); err != nil {
			return Result{}, err
		}
	}
	result, err := match(ctx, run, scanned)
	if err != nil {
		return Result{}, err
	}
	result.Format = opt.Format
	to := render.Output{Folder: folder, Notice: run.Notice}
	result.Bytes, err = writeFiles(ctx, run, render.Graph{Vertices: scanned.Vertices, Edges: scanned.Edges}, head, opt, to)
	return result, err
}

// head is what an export has of a graph beside its elements.
type head struct {
	declared  *schema.Schema
	variables store.VariableList
}

func readHead(ctx context.Context, g *graph.Graph) (head, error) {
	if half := g.Ledger.HalfWritten(); half != nil {
		return head{}, g.RefuseWhileUnfinished(ctx, half, "so the graph is incomplete")
	}
	declared, err := g.DumpSchema(ctx)
	if err != nil {
		return head{}, err
	}
	variables, err := g.Variables.Read(ctx)
	return head{declared, variables}, err
}

func (h head) announce(run *job.Run, g *graph.Graph) {
	for _, name := range h.variables.LeftOut {
		run.Notice(fmt.Sprintf("left out: the graph's variable %q, whose value is of a type that an export cannot hold", name))
	}
	for _, note := range h.declared.Notes {
		run.Notice("schema: " + note)
	}
	if g.Info.CustomIDs {
		run.Notice("the graph has graph.set-vertex-id=true; its ids are in the export, but a restore gives new ones")
	}
}

func source(ctx context.Context, run *job.Run, g *graph.Graph) (extract.Source, error) {
	ranges, _, err := g.WholeRanges(ctx, run.Space.Workers)
	return extract.Source{Graph: g.Elements(), Catalog: g.Info.Catalog, Ranges: ranges}, err
}

func scan(ctx context.Context, run *job.Run, from extract.Source, declared *schema.Schema, opt Options) (*extract.Scanned, error) {
	run.BeginSteps("scan", int64(len(from.Ranges)))
	isNative := opt.Format == archive.Native
	scanned, err := extract.Scan(ctx, run.Space, from, extract.Options{
		Declared: declared, Expiries: isNative && !opt.FullTTL, Trails: !opt.Live,
	})
	if err == nil && scanned.Expiring && !isNative {
		run.Notice("the format " + opt.Format + " has no TTLs, so it does not say which elements and properties expire")
	}
	return scanned, err
}

// recheck reads the graph, its schema and its variables a second time, and refuses them if they have changed.
func recheck(ctx context.Context, run *job.Run, g *graph.Graph, from extract.Source, trails []*extract.Trail, first head) error {
	run.BeginSteps("recheck", int64(len(from.Ranges)))
	err := extract.Recheck(ctx, run.Space, from, trails)
	if errors.Is(err, extract.ErrChanged) {
		return ErrWrittenMeanwhile
	}
	if err != nil {
		return err
	}
	// A job may have begun, written ahead of the first scan, and stopped.
	if err := g.ReadLedger(ctx); err != nil {
		return err
	}
	second, err := readHead(ctx, g)
	if err == nil && !reflect.DeepEqual(first, second) {
		return ErrWrittenMeanwhile
	}
	return err
}

// match leaves out the edges that lead nowhere, and returns the counts.
func match(ctx context.Context, run *job.Run, scanned *extract.Scanned) (Result, error) {
	run.Begin("match", scanned.Vertices.Count+scanned.Edges.Count)
	dropped, err := extract.DropDangling(ctx, run.Space, scanned.Vertices, scanned.Edges)
	if err != nil {
		return Result{}, err
	}
	result := Result{
		Vertices: scanned.Vertices.Count, Edges: scanned.Edges.Count,
		GhostVertices: scanned.Ghosts, DanglingEdges: scanned.GhostEdges + dropped,
	}
	if result.GhostVertices+result.DanglingEdges > 0 {
		const format = "left out: ghost vertices: %d; edges that lack a vertex: %d; `jgload verify` names them"
		run.Notice(fmt.Sprintf(format, result.GhostVertices, result.DanglingEdges))
	}
	return result, nil
}

// writeFiles returns their size.
func writeFiles(ctx context.Context, run *job.Run, elements render.Graph, head head, opt Options, to render.Output) (size int64, _ error) {
	manifest := &archive.Manifest{
		Format: opt.Format, Vertices: elements.Vertices.Count, Edges: elements.Edges.Count, Live: opt.Live, Variables: head.variables.Kept,
	}
	run.Begin("write", manifest.Vertices+manifest.Edges)
	if err := to.Folder.Add(archive.SchemaName, func(out *bufio.Writer) error { return head.declared.Write(out) }); err != nil {
		return 0, err
	}
	if err := render.Formats[opt.Format](ctx, run.Space, elements, to); err != nil {
		return 0, err
	}
	if err := to.Folder.Finish(manifest); err != nil {
		return 0, err
	}
	return manifest.Size(), nil
}
