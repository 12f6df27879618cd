package export

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"jgload/internal/archive"
	"jgload/internal/graph"
	"jgload/internal/job"
	"jgload/internal/stage/extract"
	"jgload/internal/stage/subgraph"
	"jgload/internal/store"
	"jgload/schema"
)

// head is what an export has of a graph beside its elements.
type head struct {
	declared  *schema.Schema
	variables store.VariableList
}

// open returns the graph, with a catalog that fits the head.
func open(ctx context.Context, run *job.Run, opener graph.Opener) (*graph.Graph, head, error) {
	run.Begin("preflight", 0)
	g, err := opener.Open(ctx, graph.ToRead, run.Notice)
	if err != nil {
		return nil, head{}, err
	}
	run.AtEnd(g.Close)
	if err := g.UseFiles(ctx, run); err != nil {
		return nil, head{}, err
	}
	first, err := readHead(ctx, g)
	if err != nil {
		return nil, head{}, err
	}
	// The catalog is read after this dump of the schema and before the next, so it is theirs if they are equal.
	if err := g.ReadCatalog(ctx); err != nil {
		return nil, head{}, err
	}
	first.announce(run, g)
	return g, first, nil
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

// read scans the elements. Unless the export is live, it then refuses a graph that has changed since it was opened.
func read(ctx context.Context, run *job.Run, g *graph.Graph, first head, part *subgraph.Part, opt Options) (*extract.Scanned, error) {
	from, err := source(ctx, run, g, part)
	if err != nil {
		return nil, err
	}
	mark := g.Marks.TableMark(ctx)
	scanned, err := scan(ctx, run, from, first.declared, opt)
	if err != nil || opt.Live {
		return scanned, err
	}
	if err := recheckCells(ctx, run, g, mark, from, scanned.Trails); err != nil {
		return nil, err
	}
	if err := recheckHead(ctx, g, first); err != nil {
		return nil, err
	}
	return scanned, recheckPart(ctx, part)
}

func source(ctx context.Context, run *job.Run, g *graph.Graph, part *subgraph.Part) (extract.Source, error) {
	ranges, _, err := g.WholeRanges(ctx, run.Space.Workers)
	whole := extract.Source{Graph: g.Elements(), Catalog: g.Info.Catalog, Ranges: ranges}
	if err != nil || part == nil {
		return whole, err
	}
	return part.Source(run.Space, whole), nil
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

// recheckCells refuses a graph that has changed. It scans it again, unless a mark from before the first scan proves that it has not.
func recheckCells(ctx context.Context, run *job.Run, g *graph.Graph, mark string, from extract.Source, trails []*extract.Trail) error {
	run.BeginSteps("recheck", int64(len(from.Ranges)))
	if g.IsUnchanged(ctx, mark) {
		return nil
	}
	err := extract.Recheck(ctx, run.Space, from, trails)
	if errors.Is(err, extract.ErrChanged) {
		return ErrWrittenMeanwhile
	}
	return err
}

// recheckHead refuses a graph whose schema or variables have changed.
func recheckHead(ctx context.Context, g *graph.Graph, first head) error {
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
