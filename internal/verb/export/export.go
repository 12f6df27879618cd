package export

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"

	"jgload/internal/archive"
	"jgload/internal/graph"
	"jgload/internal/graph/stored"
	"jgload/internal/job"
	"jgload/internal/store"
	"jgload/internal/work"
	"jgload/schema"
)

// rangesPerWorker are read at once, since a worker mostly waits for Cassandra.
const rangesPerWorker = 2

// ErrWrittenMeanwhile is the refusal of a graph that changed while it was exported.
var ErrWrittenMeanwhile = work.Refuse("the graph was written while it was being read, so the export would not be the graph at any one " +
	"moment; nothing was exported. Pause its writers and run this again, or give --live to accept some of their writes without the rest")

// Request describes an export. loader.ExportOptions describes the fields.
type Request struct {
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
func Run(ctx context.Context, req Request) (*Result, error) {
	req.Format = cmp.Or(req.Format, archive.Native)
	if Formats[req.Format] == nil {
		return nil, work.Refuse("--format is %q; expected one of jgload, graphson, neo4j, neptune", req.Format)
	}
	if req.Resources.Workers >= 0 {
		req.Resources.Workers = rangesPerWorker * cmp.Or(req.Resources.Workers, runtime.GOMAXPROCS(0))
	}
	folder, err := archive.Create(req.Out)
	if err != nil {
		return nil, work.Refuse("--out: %v", err)
	}
	var result Result
	timing, err := job.Do(ctx, req.Resources, func(ctx context.Context, run *job.Run) (err error) {
		result, err = export(ctx, run, req, folder)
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
func export(ctx context.Context, run *job.Run, req Request, folder *archive.Folder) (Result, error) {
	run.Begin("preflight", 0)
	g, err := req.Graph.Open(ctx, graph.ToRead, run.Notice)
	if err != nil {
		return Result{}, err
	}
	run.AtEnd(g.Close)
	head, err := readHead(ctx, g)
	if err != nil {
		return Result{}, err
	}
	// The catalog is read after this dump of the schema and before the next, so it is theirs if they are equal.
	if err := g.ReadCatalog(ctx); err != nil {
		return Result{}, err
	}
	head.announce(run, g)
	from, ranges, err := source(ctx, run, g)
	if err != nil {
		return Result{}, err
	}
	scanned, err := scanAll(ctx, run, g, from, ranges, head.declared, req)
	if err != nil {
		return Result{}, err
	}
	if !req.Live {
		run.BeginSteps("recheck", int64(len(ranges)))
		if err := recheck(ctx, g, from, scanned, head); err != nil {
			return Result{}, err
		}
	}
	if err := match(ctx, run, scanned); err != nil {
		return Result{}, err
	}
	return writeFiles(ctx, run, g, scanned, head, req, folder)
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

func source(ctx context.Context, run *job.Run, g *graph.Graph) (*stored.Graph, []store.TokenRange, error) {
	from := g.Elements()
	if !g.IsDirect() {
		return from, from.Ranges(0), nil
	}
	vertices, err := from.EstimateVertices(ctx)
	// Several for each worker, so that they finish together.
	return from, store.SplitRing(max(len(from.Ranges(vertices)), work.PowerOfTwo(8*int64(run.Space.Workers)))), err
}

func scanAll(
	ctx context.Context, run *job.Run, g *graph.Graph, from *stored.Graph, ranges []store.TokenRange, declared *schema.Schema, req Request,
) (*Graph, error) {
	run.BeginSteps("scan", int64(len(ranges)))
	isNative := req.Format == archive.Native
	scanned, err := Scan(ctx, run.Space, from, Options{
		Ranges: ranges, Catalog: g.Info.Catalog, Declared: declared, Expiries: isNative && !req.FullTTL, Recheck: !req.Live,
	})
	if err == nil && scanned.Expiring && !isNative {
		run.Notice("the format " + req.Format + " has no TTLs, so it does not say which elements and properties expire")
	}
	return scanned, err
}

// recheck reads the graph, its schema and its variables a second time, and refuses them if they have changed.
func recheck(ctx context.Context, g *graph.Graph, from *stored.Graph, scanned *Graph, first head) error {
	err := scanned.Recheck(ctx, from, g.Info.Catalog)
	if errors.Is(err, ErrChanged) {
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

func match(ctx context.Context, run *job.Run, scanned *Graph) error {
	run.Begin("match", scanned.Vertices+scanned.Edges)
	if err := scanned.FindDangling(ctx); err != nil {
		return err
	}
	if scanned.Ghosts+scanned.Dangling > 0 {
		const format = "left out: ghost vertices: %d; edges that lack a vertex: %d; `jgload verify` names them"
		run.Notice(fmt.Sprintf(format, scanned.Ghosts, scanned.Dangling))
	}
	return nil
}

func writeFiles(ctx context.Context, run *job.Run, g *graph.Graph, scanned *Graph, head head, req Request, folder *archive.Folder) (Result, error) {
	result := Result{
		Format: req.Format, Vertices: scanned.Vertices, Edges: scanned.Edges, GhostVertices: scanned.Ghosts, DanglingEdges: scanned.Dangling,
	}
	run.Begin("write", result.Vertices+result.Edges)
	if err := folder.Add(archive.SchemaName, func(out *bufio.Writer) error { return head.declared.Write(out) }); err != nil {
		return result, err
	}
	if err := Formats[req.Format](ctx, scanned, Output{Folder: folder, Server: g.Reference, Notice: run.Notice}); err != nil {
		return result, err
	}
	manifest := &archive.Manifest{
		Format: req.Format, Vertices: result.Vertices, Edges: result.Edges, Live: req.Live, Variables: head.variables.Kept,
	}
	err := folder.Finish(manifest)
	for _, file := range manifest.Files {
		result.Bytes += file.Size
	}
	return result, err
}
