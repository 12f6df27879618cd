package jobs

import (
	"context"
	"fmt"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/job"
	"jgload/internal/stage/documents"
	"jgload/internal/step"
	"jgload/internal/step/amend"
	"jgload/internal/step/mend"
	"jgload/internal/step/remove"
	"jgload/internal/verb/drop"
	"jgload/internal/work"
)

// Options are for Undo and Abandon.
type Options struct {
	Graph     graph.Opener
	Resources job.Resources
	Route     route.Options
	DryRun    bool
}

// Abandon gives up an unfinished job, and deletes the pieces of the elements that it did not write whole. The id may be "last".
// If two vertices are left with one value of a unique index, it returns the abandoned job with the error.
func Abandon(ctx context.Context, id string, opt Options) (Job, error) {
	return change(ctx, graph.ToRead, id, opt, abandon)
}

type verb func(context.Context, step.Target, *ledger.Job) (Job, error)

func change(ctx context.Context, purpose graph.Purpose, id string, opt Options, verb verb) (ended Job, err error) {
	_, err = job.Do(ctx, opt.Resources.ForScan(), func(ctx context.Context, run *job.Run) error {
		run.Begin("preflight", 0)
		g, err := opt.Graph.Open(ctx, purpose, run.Notice)
		if err != nil {
			return err
		}
		run.AtEnd(g.Close)
		t, err := amend.TargetOf(run, g, opt.Route, opt.DryRun)
		if err != nil {
			return err
		}
		if err := g.UseFilesToWrite(ctx, run); err != nil {
			return err
		}
		entry, err := findToChange(ctx, g, id)
		if err != nil {
			return err
		}
		ended, err = verb(ctx, t, entry)
		return err
	})
	return ended, err
}

// findToChange refuses a job while another is half written, since any change of the ledger would stop that one.
// A planned job is the exception, as its undelivered cells can keep the half-written one from being mended.
func findToChange(ctx context.Context, g *graph.Graph, id string) (*ledger.Job, error) {
	entry, err := find(g.Ledger, id)
	if err != nil {
		return nil, err
	}
	half := g.Ledger.HalfWritten()
	if half == nil || half == entry || half.Outdated && entry.State == ledger.Planned {
		return entry, nil
	}
	return nil, g.RefuseWhileUnfinished(ctx, half, "and comes first")
}

func abandon(ctx context.Context, t step.Target, entry *ledger.Job) (Job, error) {
	switch {
	case entry.State == ledger.Done || entry.State == ledger.Undone || entry.State == ledger.Superseded:
		return Job{}, work.Refuse("the job %s is %s; only an unfinished job can be abandoned", entry.ID, entry.State)
	case t.DryRun:
		shown, err := showEnded(ctx, t, entry)
		shown.Removed = nil // which is for what a dry run of an undo has counted
		return shown, err
	case entry.Kind == ledger.Delete:
		return finishDelete(ctx, t, entry)
	}
	var failure error
	if entry.Began && entry.Kind == ledger.Load {
		failure = mend.Run(ctx, t.Run, t.Graph, entry)
	}
	if !mend.IsWhole(failure) {
		return Job{}, failure
	}
	abandoned, err := end(ctx, t, entry, ledger.Abandoned)
	if err == nil && failure != nil {
		err = fmt.Errorf("the job is abandoned, but %w", documents.Advise(failure, "`jgload verify --repair`"))
	}
	if err == nil && entry.Kind == ledger.Drop { // only now can its process no longer remove the definition
		err = drop.RestoreName(ctx, t.Graph, entry, t.Run.Notice)
	}
	return abandoned, err
}

// finishDelete is the only way to a whole graph, since what is deleted cannot come back.
func finishDelete(ctx context.Context, t step.Target, entry *ledger.Job) (Job, error) {
	if err := remove.Finish(ctx, t, entry); err != nil {
		return Job{}, err
	}
	return end(ctx, t, entry, ledger.Done)
}

func end(ctx context.Context, t step.Target, entry *ledger.Job, state ledger.State) (Job, error) {
	if err := t.Graph.ClearCache(ctx); err != nil {
		return Job{}, err
	}
	if err := t.Graph.EndJob(ctx, entry, state, t.Route.Dir); err != nil {
		return Job{}, err
	}
	return showEnded(ctx, t, entry)
}

// showEnded does not fail for want of the notes of a job's commands, since the work is done.
func showEnded(ctx context.Context, t step.Target, entry *ledger.Job) (Job, error) {
	runs, err := readRuns(ctx, t.Graph.Ledger, entry)
	if err != nil {
		t.Run.Notice(fmt.Sprintf("the job is %s, but is shown without its times: %v", entry.State, err))
	}
	shown, err := describe(ctx, t.Graph.Ledger, entry, runs[entry.ID], true)
	shown.DryRun = t.DryRun
	return shown, err
}
