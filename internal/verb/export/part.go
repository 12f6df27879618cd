package export

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"jgload/internal/graph"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/rules"
	"jgload/internal/stage/extract"
	"jgload/internal/stage/render"
	"jgload/internal/stage/subgraph"
	"jgload/internal/step/input"
	"jgload/internal/work"
	"jgload/schema"
)

// findKeys returns the properties that hold the users' keys, the best first: the given one, the default, those by which
// jobs have found vertices, and those that a unique index has alone. It returns none if the export has no use for them.
func findKeys(g *graph.Graph, opt Options) ([]*janus.RelationType, error) {
	if len(opt.Part.From) == 0 && !render.HasKeysAsIDs(opt.Format) {
		return nil, nil
	}
	given := opt.Key
	catalog := g.Info.Catalog
	isUnfit := func(key *janus.RelationType) bool { return key.Type == schema.Untyped || !rules.IsSingle(key) }
	switch key := catalog.Key(given); {
	case given == "" || given == input.DefaultKey:
	case key == nil:
		return nil, work.Refuse("--key: the graph has no property %q", given)
	case isUnfit(key):
		return nil, work.Refuse("--key: %q is a %s of the type %s; expected a SINGLE property of a type that an export can hold",
			given, key.Cardinality, key.TypeName)
	}
	names := []string{given, input.DefaultKey}
	for _, entry := range g.Ledger.Jobs {
		if entry.Stands() {
			names = append(names, entry.KeyProperties...)
		}
	}
	return slices.DeleteFunc(stored.IdentifyingKeys(catalog, names...), isUnfit), nil
}

// choosePart returns nil for the whole graph.
func choosePart(ctx context.Context, run *job.Run, g *graph.Graph, keys []*janus.RelationType, wanted *Part) (*subgraph.Part, error) {
	if wanted == nil {
		return nil, nil
	}
	if len(wanted.From) > 0 {
		run.Begin("walk", 0)
	}
	return subgraph.Choose(ctx, run.Space, g.Elements(), g.Info.Catalog, subgraph.Options{Part: *wanted, Keys: keys, Notice: run.Notice})
}

// recheckPart refuses a neighbourhood that has gained or lost a vertex.
func recheckPart(ctx context.Context, part *subgraph.Part) error {
	if part == nil {
		return nil
	}
	hasMoved, err := part.HasMoved(ctx)
	if err == nil && hasMoved {
		return ErrWrittenMeanwhile
	}
	return err
}

// trim is match for a part of the graph, in which an edge to a ghost cannot be told from one that leads outside.
func trim(ctx context.Context, run *job.Run, part *subgraph.Part, scanned *extract.Scanned) (Result, error) {
	run.Begin("match", 0)
	cut, err := part.Trim(ctx, run.Space, scanned)
	if err != nil {
		return Result{}, err
	}
	if cut > 0 && !part.IsNeighbourhood() {
		run.Notice(fmt.Sprintf("left out: edges that lead to a vertex outside the part: %s", humanize.Comma(cut)))
	}
	return count(run, scanned, 0), nil
}
