// Package stats counts what a graph has. It changes nothing.
package stats

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"jgload/internal/definitions"
	"jgload/internal/graph"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/report"
	"jgload/internal/stage/survey"
	"jgload/internal/step/input"
	"jgload/internal/step/reportfile"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Options describe a count. loader.StatsOptions describes the fields.
type Options struct {
	Graph           graph.Opener
	GraphName       string
	Resources       job.Resources
	Key, ReportFile string
}

// Result is the outcome of a count.
type Result struct {
	*report.Graph
	// Notes say, in sentences, what the figures leave out.
	Notes []string
	job.Timing
}

// Run reads a whole graph once. If only its report cannot be written, it returns the result with the error.
func Run(ctx context.Context, opt Options) (*Result, error) {
	if opt.ReportFile != "" {
		if err := reportfile.Check(opt.ReportFile); err != nil {
			return nil, err
		}
	}
	var result Result
	timing, err := job.Do(ctx, opt.Resources.ForScan(), func(ctx context.Context, run *job.Run) (err error) {
		result, err = count(ctx, run, opt)
		return err
	})
	if err != nil {
		return nil, err
	}
	result.Timing = timing
	if opt.ReportFile == "" {
		return &result, nil
	}
	page := &report.GraphPage{
		Name: cmp.Or(opt.GraphName, "graph"), Began: timing.Started, Took: time.Since(timing.Started), Notes: result.Notes, Graph: result.Graph,
	}
	if err := reportfile.Write(opt.ReportFile, page); err != nil {
		return &result, fmt.Errorf("--report: %w", err)
	}
	return &result, nil
}

// count lists the verb's steps.
func count(ctx context.Context, run *job.Run, opt Options) (Result, error) {
	run.Begin("preflight", 0)
	g, err := opt.Graph.Open(ctx, graph.ToRead, run.Notice)
	if err != nil {
		return Result{}, err
	}
	run.AtEnd(g.Close)
	if err := g.UseFiles(ctx, run); err != nil {
		return Result{}, err
	}
	from, err := source(ctx, run, g, opt.Key)
	if err != nil {
		return Result{}, err
	}
	counts := survey.New(run.Space, from)
	run.BeginSteps("scan", int64(len(from.Ranges)))
	if err := counts.ScanElements(ctx); err != nil {
		return Result{}, err
	}
	if g.IsDirect() && hasCompositeIndex(g.Info.Catalog) {
		run.BeginSteps("scan indexes", int64(len(from.Ranges)))
		if err := counts.ScanIndexes(ctx); err != nil {
			return Result{}, err
		}
	}
	run.BeginSteps("join", counts.JoinSteps())
	figures, err := counts.Join(ctx)
	if err != nil {
		return Result{}, err
	}
	uncounted := countDocuments(ctx, g.Mixed, figures.Indexes)
	return Result{Graph: figures, Notes: slices.Concat(notesOnGraph(g), notesOnFigures(figures), uncounted)}, context.Cause(ctx)
}

func source(ctx context.Context, run *job.Run, g *graph.Graph, key string) (survey.Source, error) {
	keys, err := namingKeys(g, key)
	if err != nil {
		return survey.Source{}, err
	}
	ranges, vertices, err := g.WholeRanges(ctx, run.Space.Workers)
	return survey.Source{Cells: g.Cells, Info: g.Info, Ranges: ranges, Vertices: vertices, Keys: keys}, err
}

// namingKeys prefers the user's key to those by which loads have found vertices, and those to the keys of unique indexes.
func namingKeys(g *graph.Graph, given string) ([]*janus.RelationType, error) {
	catalog := g.Info.Catalog
	names := []string{given}
	for _, entry := range g.Ledger.Jobs {
		names = append(names, entry.KeyProperties...)
	}
	keys := stored.IdentifyingKeys(catalog, append(names, input.DefaultKey)...)
	switch key := catalog.Key(given); {
	case given == "":
	case key == nil:
		return nil, work.Refuse("--key is %q, and the graph has no such property key; `jgload schema dump` lists them", given)
	case !slices.Contains(keys, key):
		return nil, work.Refuse("--key is %q, whose values of the type %s jgload cannot show; choose another", given, key.TypeName)
	}
	return keys, nil
}

func hasCompositeIndex(catalog *janus.Catalog) bool {
	return slices.ContainsFunc(catalog.Indexes, func(ix *janus.Index) bool { return !ix.Mixed })
}

// countDocuments gives the mixed indexes their sizes. A search backend that fails costs only a note, and not the whole scan.
func countDocuments(ctx context.Context, search store.MixedIndexes, indexes []report.IndexSize) (notes []string) {
	for i, ix := range indexes {
		if ix.Kind != report.Mixed || ix.State == definitions.Discarded {
			continue
		}
		documents, err := search.Count(ctx, ix.Name)
		if err != nil {
			notes = append(notes, fmt.Sprintf("The size of an index is missing, because of an error in %v.", err))
			continue
		}
		indexes[i].Entries = &documents
	}
	return notes
}

func notesOnGraph(g *graph.Graph) (notes []string) {
	if half := g.Ledger.HalfWritten(); half != nil {
		notes = append(notes, "The job "+half.ID+" is unfinished, so the graph has only part of what it writes.")
	}
	if !g.IsDirect() {
		notes = append(notes, "The graph was read through JanusGraph Server"+g.WhyServer+
			". That gives no sizes of composite indexes, and on Cassandra no ghost vertices.")
	}
	return notes
}

func notesOnFigures(g *report.Graph) (notes []string) {
	for _, aside := range []struct {
		count int64
		text  string
	}{
		{g.GhostVertices, "Ghost vertices, which have cells but do not exist, left out with their edges: %s. `jgload verify` names them."},
		{g.DanglingEdges, "Edges whose target does not exist, which are counted as JanusGraph counts them: %s. `jgload verify` names them."},
		{g.UnreadableCells, "Cells that are damaged, or of a label or key that was created during the scan: %s."},
		{g.OpaqueValues, "Values of a custom class, after which their edge or property may have keys that are not counted: %s."},
	} {
		if aside.count > 0 {
			notes = append(notes, fmt.Sprintf(aside.text, humanize.Comma(aside.count)))
		}
	}
	return notes
}
