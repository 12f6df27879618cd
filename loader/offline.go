package loader

import (
	"context"
	"fmt"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/source/file"
	"jgload/internal/store/preflight"
	"jgload/internal/work"
	"jgload/schema"
)

// Infer reads all input, and returns the schema that a load would create in an empty graph. It needs no server.
// Bad records are left out, with a notice; if all are bad, it returns the first one's *parsers.Error.
func Infer(ctx context.Context, opt Options) (inferred *schema.Schema, err error) {
	if len(opt.Inputs) == 0 {
		return nil, errNoInput
	}
	opt.SchemaFile, opt.NoInfer, opt.DryRun, opt.MaxErrors, opt.RejectsFile = "", false, true, -1, ""
	if work.Policy(opt.OnMissingVertex) != work.Create {
		opt.OnMissingVertex = string(work.Skip) // the vertices may be in another job
	}
	_, err = runJob(ctx, opt, func(j *job, ctx context.Context) error {
		j.offline = true
		files, err := j.inspect(ctx)
		if err != nil {
			return err
		}
		if err := j.checkOffline(ctx, files); err != nil {
			return err
		}
		if err := j.failIfAllRejected(ctx); err != nil {
			return err
		}
		if inferred, err = j.mapping.Inferred(); inferred == nil {
			inferred = &schema.Schema{}
		}
		if untyped := j.mapping.Untyped(); len(untyped) > 0 {
			inferred.Notes = []string{fmt.Sprintf("The input gives no type for %q, so they are Strings until you change them.", untyped)}
		}
		return err
	})
	return inferred, err
}

// checkOffline takes the input through all checks, against an empty graph that has the schema file.
func (j *job) checkOffline(ctx context.Context, files []*file.File) error {
	catalog := &janus.Catalog{}
	if j.declared != nil {
		catalog.Assume(j.declared)
	}
	if err := catalog.Link(); err != nil {
		return err
	}
	j.offline, j.graph, j.entry = true, &graph{info: &preflight.Graph{Catalog: catalog}}, &ledger.Job{}
	if err := j.mapFiles(files, j.notice); err != nil {
		return err
	}
	return j.runSteps(ctx, j.read, j.resolve, j.endDryRun)
}
