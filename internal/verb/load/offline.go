package load

import (
	"context"
	"errors"
	"fmt"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/rules"
	"jgload/internal/step/identify"
	"jgload/internal/step/input"
	"jgload/internal/step/resolve"
	"jgload/internal/step/write"
	"jgload/parsers"
	"jgload/schema"
)

// Infer returns the schema that a load would create in an empty graph. It leaves bad records out, unless all are bad.
func Infer(ctx context.Context, resources job.Resources, opt input.Options) (inferred *schema.Schema, err error) {
	if len(opt.Inputs) == 0 {
		return nil, input.ErrNone
	}
	opt.SchemaFile = ""
	opt.NoInfer = false
	opt.RejectsFile = ""
	opt, err = opt.Complete()
	if err != nil {
		return nil, err
	}
	_, err = job.Do(ctx, resources, func(ctx context.Context, run *job.Run) (err error) {
		in, err := input.Open(ctx, run, opt, input.History{})
		if err != nil {
			return err
		}
		inferred, err = infer(ctx, run, in)
		return err
	})
	return inferred, err
}

func infer(ctx context.Context, run *job.Run, in *input.Input) (*schema.Schema, error) {
	if !in.Options.OnMissingVertex.CreatesMissing() {
		in.Options.OnMissingVertex = rules.Skip // the vertices may be in another job
	}
	plan, err := planOffline(ctx, run, in, input.Reading{AllowAll: true}, resolve.Options{})
	if err != nil {
		return nil, err
	}
	first, _, err := plan.ListRejects(ctx, run, "")
	if err != nil {
		return nil, err
	}
	if bad := plan.Rejected(); bad > 0 && bad >= plan.Totals.Vertices.Read+plan.Totals.Edges.Read {
		reason := first.Reason + "\nevery record is bad, so there is no schema to infer"
		return nil, &parsers.Error{File: first.File, Line: first.Line, Err: errors.New(reason)}
	}
	inferred, err := plan.Mapping.Inferred()
	if inferred == nil {
		inferred = &schema.Schema{}
	}
	if untyped := plan.Mapping.Untyped(); len(untyped) > 0 {
		inferred.Notes = []string{fmt.Sprintf("The input gives no type for %q, so they are Strings until you change them.", untyped)}
	}
	return inferred, err
}

// checkOffline is a dry run that no server answers.
func checkOffline(ctx context.Context, run *job.Run, in *input.Input, report *findings) (Result, error) {
	report.noteOffline()
	plan, err := planOffline(ctx, run, in, input.Reading{ToTheEnd: true}, report.resolveOptions(run, identify.Options{}))
	if err != nil {
		return Result{}, err
	}
	if err := report.takeCensus(ctx, run, plan, &ledger.Job{}); err != nil {
		return Result{}, err
	}
	return endDryRun(ctx, run, plan.Records, Result{Outcome: write.Outcome{Totals: plan.Totals}})
}

// planOffline takes the input through all checks, against an empty graph that has the schema file.
func planOffline(ctx context.Context, run *job.Run, in *input.Input, reading input.Reading, opt resolve.Options) (*resolve.Plan, error) {
	reading.Catalog = &janus.Catalog{}
	if in.Declared != nil {
		reading.Catalog.Assume(in.Declared)
	}
	if err := reading.Catalog.Link(); err != nil {
		return nil, err
	}
	records, err := in.Read(ctx, run, reading)
	if err != nil {
		return nil, err
	}
	return resolve.Alone(ctx, run, records, opt)
}
