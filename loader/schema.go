package loader

import (
	"context"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/store/preflight"
	"jgload/schema"
)

// applyDeclared keeps two shards from creating the same definitions. JanusGraph's own locks are off with
// storage.batch-loading, and otherwise fail the slower client.
func (j *job) applyDeclared(ctx context.Context) error {
	unlock, err := j.lock(ctx, "schema", "waiting for another shard to apply the schema")
	if err != nil {
		return err
	}
	defer unlock()
	return j.applySchema(ctx, j.declared, "schema")
}

// lacksKeys tells that a catalog was read before a schema was applied, as by the request of a command that was killed.
func lacksKeys(catalog *janus.Catalog, want *schema.Schema) bool {
	return slices.ContainsFunc(want.PropertyKeys, func(key schema.PropertyKey) bool { return catalog.Key(key.Name) == nil })
}

// applySchema creates what the graph lacks, and reads the catalog again. A dry run only acts as if it had.
func (j *job) applySchema(ctx context.Context, want *schema.Schema, source string) error {
	changes, err := j.opt.withSchema(ctx, func(g *schema.Graph) ([]schema.Change, error) {
		if j.opt.DryRun {
			return g.Plan(ctx, want)
		}
		return g.Apply(ctx, want, schema.ApplyOptions{Notice: j.notice, TempDir: j.opt.TempDir})
	})
	if err != nil {
		return err
	}
	var assumed *schema.Schema
	if j.opt.DryRun {
		assumed, source = want, source+", not applied"
	}
	for _, change := range changes {
		j.notice(source + ": " + change.String())
	}
	if len(changes) > 0 || want != j.declared || j.sharded() || lacksKeys(j.info.Catalog, want) {
		j.info, err = preflight.Describe(ctx, j.server, assumed)
	}
	return err
}

// readCatalog is for a job that has waited, or been interrupted, since it last did.
func (j *job) readCatalog(ctx context.Context) (err error) {
	var assumed *schema.Schema
	if j.opt.DryRun {
		assumed = j.declared
	}
	j.info, err = preflight.Describe(ctx, j.server, assumed)
	return err
}
