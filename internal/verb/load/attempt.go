package load

import (
	"context"

	"jgload/internal/graph/ledger"
	"jgload/internal/job"
	"jgload/internal/step"
	"jgload/internal/step/identify"
	"jgload/internal/step/input"
	"jgload/internal/step/record"
	"jgload/internal/step/resolve"
	"jgload/internal/step/write"
)

// way is what load and restore do differently within one attempt.
type way struct {
	identify.Options
	report *findings // or nil
	// accept, if set, may refuse the plan.
	accept func(*resolve.Plan) error
	// beforeWriting, if set, runs once the job is recorded.
	beforeWriting func(context.Context) error
	recheck       func(context.Context, *resolve.Plan, identify.Job) error
}

// attempt takes the records of an identified job into the graph. With its result it returns the job's entry, which after a
// step.Outdated is the one to mend.
func attempt(ctx context.Context, t step.Target, records *input.Records, id identify.Job, way way) (Result, *ledger.Job, error) {
	if id.Finished != nil {
		return alreadyLoaded(t.Run, id.Finished, resolve.TotalsOf(id.Finished)), id.Finished, nil
	}
	id, err := takeUpRemoval(ctx, t, records, id)
	if err != nil {
		return Result{Engine: t.Route.Engine}, id.Entry, err
	}
	claimed := record.ClaimEarly(ctx, t, records, id)
	plan, mark, err := resolve.Run(ctx, t, records, id, way.report.resolveOptions(t.Run, way.Options))
	if err != nil {
		return Result{Engine: t.Route.Engine}, id.Entry, err
	}
	defer plan.Discard()
	if isLoaded(plan, id.Earlier) {
		result := alreadyLoaded(t.Run, id.Earlier.Last, plan.Totals)
		_, result.RejectsFile, err = records.ListRejects(ctx, t.Run, rejectsFolder(t, id.Earlier.Last))
		return result, id.Entry, err
	}
	if err := check(ctx, t, plan, id.Entry, way); err != nil {
		return planned(t, plan), id.Entry, err
	}
	mark, err = record.Prepare(ctx, t, plan, id.Entry, mark)
	if err != nil {
		return planned(t, plan), id.Entry, err
	}
	if t.DryRun {
		result, err := endDryRun(ctx, t.Run, records, planned(t, plan))
		return result, id.Entry, err
	}
	entry, err := record.Run(ctx, t, plan, id, claimed)
	if err != nil {
		return planned(t, plan), id.Entry, err
	}
	id.Entry = entry
	endRun := t.NoteRun(ctx, entry.ID, optionsOf(t, plan.Options, way.Options))
	result, err := writeRecorded(ctx, t, plan, id, mark, way)
	endRun(string(result.State), err)
	return result, entry, err
}

// isLoaded reports whether a finished job had the same input, and the graph still holds all of it.
func isLoaded(plan *resolve.Plan, earlier identify.Earlier) bool {
	return earlier.Last != nil && !earlier.Unfinished() && plan.Totals.Elements() == 0 && !plan.Removes() && !plan.Rejects.TooMany()
}

// check is the last step that can refuse the input.
func check(ctx context.Context, t step.Target, plan *resolve.Plan, entry *ledger.Job, way way) error {
	if err := plan.FitEngine(ctx, t, entry); err != nil {
		return err
	}
	if err := surveyRemoval(ctx, t, plan, entry); err != nil {
		return err
	}
	if err := way.report.takeCensus(ctx, t.Run, plan, entry); err != nil {
		return err
	}
	if plan.Rejects.TooMany() && !t.DryRun {
		return plan.TooManyRejects(ctx, t.Run)
	}
	if way.accept != nil {
		return way.accept(plan)
	}
	return nil
}

func writeRecorded(ctx context.Context, t step.Target, plan *resolve.Plan, id identify.Job, mark string, way way) (_ Result, err error) {
	result := planned(t, plan)
	result.Job = id.Entry.ID
	_, result.RejectsFile, err = plan.ListRejects(ctx, t.Run, id.Entry.ID)
	if err == nil && way.beforeWriting != nil {
		err = way.beforeWriting(ctx)
	}
	if err != nil {
		return result, err
	}
	recheck := func(ctx context.Context) error { return way.recheck(ctx, plan, id) }
	result.Outcome, err = write.Run(ctx, t, plan, record.Job{Entry: id.Entry, Mark: mark, Resumed: id.Entry.Began}, recheck)
	if err == nil {
		result.State = stateAfter(result.Outcome)
	}
	return result, err
}

func planned(t step.Target, plan *resolve.Plan) Result {
	return Result{Engine: t.Route.Engine, Outcome: write.Outcome{Totals: plan.Totals}}
}

// rejectsFolder is empty for a dry run, which writes a rejects file only where the user names one.
// The job must be in the ledger, or no delete could find the keys in that file.
func rejectsFolder(t step.Target, entry *ledger.Job) string {
	if t.DryRun {
		return ""
	}
	return entry.ID
}

// endDryRun sums up the bad records, and fails as the load would.
func endDryRun(ctx context.Context, run *job.Run, records *input.Records, result Result) (_ Result, err error) {
	result.State = DryRun
	result.Problems, err = records.Rejects.Problems(ctx, records.Mapping.Files)
	if err != nil {
		return result, err
	}
	if records.Rejects.TooMany() {
		return result, records.TooManyRejects(ctx, run)
	}
	_, result.RejectsFile, err = records.ListRejects(ctx, run, "")
	return result, err
}
