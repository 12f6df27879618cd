// Package export writes a graph, or a part of it, and its schema to a folder. It changes nothing in the graph.
package export

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"jgload/internal/archive"
	"jgload/internal/graph"
	"jgload/internal/job"
	"jgload/internal/stage/extract"
	"jgload/internal/stage/render"
	"jgload/internal/stage/subgraph"
	"jgload/internal/work"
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
	Key           string
	// Part is the whole graph if it has neither Labels nor From.
	Part Part
}

// Part is a choice among the elements.
type Part = archive.Part

// Result is the outcome of an export. loader.Exported describes the fields.
type Result struct {
	Format                       string
	Vertices, Edges, Bytes       int64
	GhostVertices, DanglingEdges int64
	// Objection is nil unless a restore would refuse the export.
	Objection *Objection
	job.Timing

	isDoubtful bool // the screen could not show that it restores
}

func (o Options) check() error {
	switch {
	case render.Formats[o.Format] == nil:
		return work.Refuse("--format is %q; expected one of jgload, graphml, csv, parquet, graphson, neo4j, neptune", o.Format)
	case o.Part.Hops < 0:
		return work.Refuse("--hops is %d; expected 0 or more", o.Part.Hops)
	case o.Part.Hops > 0 && len(o.Part.From) == 0:
		return work.Refuse("--hops needs --from, with the key of the vertex to start from")
	}
	return nil
}

// part is nil for the whole graph.
func (o Options) part() *archive.Part {
	if len(o.Part.Labels)+len(o.Part.From) == 0 {
		return nil
	}
	return &o.Part
}

// Run writes a graph and its schema to a new folder, which it leaves empty unless the export is complete.
func Run(ctx context.Context, opt Options) (*Result, error) {
	opt.Format = cmp.Or(opt.Format, archive.Native)
	if err := opt.check(); err != nil {
		return nil, err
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
	if result.isDoubtful {
		began := time.Now()
		result.Objection, err = findObjection(ctx, opt)
		result.Seconds += time.Since(began).Seconds()
		if err != nil {
			return nil, err
		}
	}
	return &result, nil
}

// export lists the verb's steps.
func export(ctx context.Context, run *job.Run, opt Options, folder *archive.Folder) (Result, error) {
	g, head, err := open(ctx, run, opt.Graph)
	if err != nil {
		return Result{}, err
	}
	keys, err := findKeys(g, opt)
	if err != nil {
		return Result{}, err
	}
	part, err := choosePart(ctx, run, g, keys, opt.part())
	if err != nil {
		return Result{}, err
	}
	scanned, err := read(ctx, run, g, head, part, opt)
	if err != nil {
		return Result{}, err
	}
	result, err := match(ctx, run, part, scanned)
	if err != nil {
		return Result{}, err
	}
	result.Format = opt.Format
	passes, err := screenRecords(ctx, run, g.Info.Catalog, scanned, opt)
	if err != nil {
		return Result{}, err
	}
	result.Bytes, err = writeFiles(ctx, run, toRender(scanned, keys), head, opt, folder)
	result.isDoubtful = opt.Format == archive.Native && !(passes && hasSoundSchema(opt.Out))
	return result, err
}

// match leaves out the edges that lead nowhere, and returns the counts.
func match(ctx context.Context, run *job.Run, part *subgraph.Part, scanned *extract.Scanned) (Result, error) {
	if part != nil {
		return trim(ctx, run, part, scanned)
	}
	run.Begin("match", scanned.Vertices.Count+scanned.Edges.Count)
	dropped, err := extract.DropDangling(ctx, run.Space, scanned.Vertices, scanned.Edges)
	if err != nil {
		return Result{}, err
	}
	return count(run, scanned, dropped), nil
}

// count also tells of what was left out.
func count(run *job.Run, scanned *extract.Scanned, dropped int64) Result {
	result := Result{
		Vertices: scanned.Vertices.Count, Edges: scanned.Edges.Count,
		GhostVertices: scanned.Ghosts, DanglingEdges: scanned.GhostEdges + dropped,
	}
	if result.GhostVertices+result.DanglingEdges > 0 {
		const format = "left out: ghost vertices: %d; edges that lack a vertex: %d; `jgload verify` names them"
		run.Notice(fmt.Sprintf(format, result.GhostVertices, result.DanglingEdges))
	}
	return result
}
