package load

import (
	"context"
	"fmt"
	"slices"
	"time"

	"jgload/internal/graph"
	"jgload/internal/graph/route"
	"jgload/internal/job"
	"jgload/internal/step"
	"jgload/internal/step/indexing"
	"jgload/internal/step/input"
	"jgload/internal/work"
	"jgload/schema"
)

// newTarget leaves the graph to be opened.
func newTarget(run *job.Run, opt Options, shard *step.Shard) (step.Target, error) {
	way, err := route.New(run, opt.Route)
	return step.Target{Run: run, Route: way, Shard: shard, DryRun: opt.DryRun}, err
}

func open(ctx context.Context, run *job.Run, opener graph.Opener) (*graph.Graph, error) {
	g, err := opener.Open(ctx, graph.ToWrite, run.Notice)
	if err != nil {
		return nil, err
	}
	run.AtEnd(g.Close)
	return g, g.UseFilesToWrite(ctx, run)
}

// prepare chooses the engine as far as the graph's settings and the input's size decide, and applies the schema file.
func prepare(ctx context.Context, t step.Target, in *input.Input) error {
	if err := refuseForActions(t, in); err != nil {
		return err
	}
	if err := chooseEngine(ctx, t, in); err != nil {
		return err
	}
	if !t.DryRun {
		t.Graph.CreateLedger(ctx, t.Run)
	}
	if err := indexing.CloseLeftover(ctx, t); err != nil {
		return err
	}
	if in.Declared != nil {
		if err := applyDeclared(ctx, t, in.Declared); err != nil {
			return err
		}
	}
	if info := t.Graph.Info; info.Cache && info.Instances > 1 {
		t.Run.Notice(fmt.Sprintf("the server has cache.db-cache=true, and jgload clears only its cache; the graph's other instances "+
			"may answer without the loaded data for up to %v (0s: until they restart)", time.Duration(info.CacheMillis)*time.Millisecond))
	}
	return nil
}

// refuseForActions goes by the mappings and not by the rows, so that a command does not work on one day and fail on the next.
func refuseForActions(t step.Target, in *input.Input) error {
	switch {
	case !in.HasActions():
		return nil
	case t.Shard.HasPeers():
		return work.Refuse("--shard cannot take a mapping with an action, as all deletions come before the first write; run one command")
	case t.Route.Asked.Deliver == route.None:
		return work.Refuse("--deliver none cannot take a mapping with an action, as the graph must be read when the deletions are made; " +
			"leave it out")
	}
	return nil
}

func chooseEngine(ctx context.Context, t step.Target, in *input.Input) error {
	g := t.Graph
	if g.IsDirect() {
		return t.Route.UseDirect(ctx, t.Run, g, route.Load{Size: in.PlainSize(), MayUpdate: in.Options.MayUpdate(), DryRun: t.DryRun})
	}
	if !t.Route.Asked.MayUseServer() {
		return work.Refuse("the sstable and cql engines cannot write this graph%s; use --engine gremlin", g.WhyServer)
	}
	if err := g.Info.CheckIDs(); err != nil {
		return err
	}
	return t.UseServer(g.WhyServer)
}

// applyDeclared keeps two shards from creating the same definitions. JanusGraph's own locks are off with
// storage.batch-loading, and otherwise fail the slower client.
func applyDeclared(ctx context.Context, t step.Target, declared *schema.Schema) error {
	var backends []string
	for _, ix := range declared.Indexes {
		backends = append(backends, ix.Backend)
	}
	if err := t.Graph.ReachSearch(ctx, backends); err != nil {
		return err
	}
	unlock, err := t.Lock(ctx, "schema", "waiting for another shard to apply the schema")
	if err != nil {
		return err
	}
	defer unlock()
	lacked, err := t.Graph.ApplySchema(ctx, t.Run, declared, "schema", t.DryRun, indexing.ForLoad(t))
	if err != nil {
		return err
	}
	// The catalog may be from before another shard applied the schema, or the request of a command that was killed.
	isMissing := func(key schema.PropertyKey) bool { return t.Graph.Info.Catalog.Key(key.Name) == nil }
	if lacked || t.Shard.HasPeers() || slices.ContainsFunc(declared.PropertyKeys, isMissing) {
		return t.Graph.ReadCatalog(ctx)
	}
	return nil
}
