package loader

import (
	"context"
	"time"

	"jgload/internal/graph"
	"jgload/internal/verb/index"
	"jgload/schema"
)

// SchemaOptions describe ApplySchema or Reindex. Of Options, those for the connection, the engine, the resources and a dry run count.
// Only the server must be within reach: without Cassandra, it fills the indexes itself.
type SchemaOptions struct {
	Options
	// Timeout and ForceCloseInstances are those of schema.ApplyOptions.
	Timeout             time.Duration
	ForceCloseInstances []string
}

// SchemaResult says what was changed, or in a dry run what would be.
type SchemaResult struct {
	Changes []schema.Change `json:"changes"`
	// Indexes has those that were filled from stored elements, unless they are in Lucene or Solr. Of the dry runs, only Reindex
	// has them.
	Indexes []FilledIndex `json:"indexes,omitempty"`
	// These are set only with Indexes.
	Seconds float64 `json:"seconds,omitempty"`
	Phases  []Phase `json:"phases,omitempty"`
}

// FilledIndex says how an index got its entries, which in a mixed index are documents.
type FilledIndex struct {
	Name string `json:"name"`
	// Owner is the label or the key of a vertex-centric index.
	Owner string `json:"owner,omitempty"`
	// WhyServer is set if the server filled it. The counts are then zero.
	WhyServer string `json:"why_server,omitempty"`
	// Entries is how many the elements call for. Written were missing or outdated, and Removed were stale.
	Entries int64 `json:"entries"`
	Written int64 `json:"written"`
	Removed int64 `json:"removed"`
}

// ApplySchema is [schema.Graph.Apply], but fills indexes from its own scan, which is many times faster.
// Applications may go on writing meanwhile. The server fills an index in Lucene or Solr.
func ApplySchema(ctx context.Context, opt SchemaOptions, want *schema.Schema) (*SchemaResult, error) {
	return opt.run(ctx, func(ctx context.Context, g *schema.Graph, with schema.ApplyOptions) ([]schema.Change, error) {
		return g.Apply(ctx, want, with)
	})
}

// Reindex gives the index of a name the entries that it lacks, removes its stale ones, and enables it.
// The server fills an index in Lucene or Solr, and removes nothing from it.
func Reindex(ctx context.Context, opt SchemaOptions, name string) (*SchemaResult, error) {
	return opt.run(ctx, func(ctx context.Context, g *schema.Graph, with schema.ApplyOptions) ([]schema.Change, error) {
		return g.Reindex(ctx, name, with)
	})
}

func (o SchemaOptions) run(
	ctx context.Context, change func(context.Context, *schema.Graph, schema.ApplyOptions) ([]schema.Change, error),
) (*SchemaResult, error) {
	connection, err := index.Fit(o.route(), graph.Connection(o.Connection), o.Timeout)
	if err != nil {
		return nil, err
	}
	server, err := connection.OpenSchema(ctx)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	r, err := index.Run(ctx, index.Options{
		Graph: connection, Route: o.route(), Resources: o.resources(),
		DryRun: o.DryRun, Timeout: o.Timeout, ForceCloseInstances: o.ForceCloseInstances,
	}, func(ctx context.Context, with schema.ApplyOptions) ([]schema.Change, error) {
		return change(ctx, server, with)
	})
	if err != nil {
		return nil, err
	}
	result := &SchemaResult{Changes: append([]schema.Change{}, r.Changes...)}
	for _, ix := range r.Filled {
		result.Indexes = append(result.Indexes, FilledIndex{
			Name: ix.Name, Owner: ix.Owner, WhyServer: ix.WhyServer, Entries: ix.Wanted, Written: ix.Written, Removed: ix.Removed,
		})
		result.Seconds = r.Seconds
		result.Phases = phasesOf(r.Phases)
	}
	return result, nil
}
