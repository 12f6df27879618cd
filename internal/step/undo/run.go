package undo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/job"
	"jgload/internal/retry"
	"jgload/internal/work"
)

// maxPasses is for a process that goes on writing the job.
const maxPasses = 5

// Refuse says why a job cannot be undone, and adds the way out for one that blocks the graph.
func Refuse(l *ledger.Ledger, entry *ledger.Job, reason string) error {
	if entry == l.HalfWritten() {
		reason += fmt.Sprintf("; `jgload jobs abandon %s` unblocks the graph and keeps its whole elements", entry.ID)
	}
	return work.Refuse("the job %s cannot be undone, as %s", entry.ID, reason)
}

// Run surveys the graph for a job's cells and deletes them, until a survey finds none.
func Run(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job) error {
	var lease ledger.Lease
	writer, closeWriter, err := g.Leased(ctx, &lease)
	if err != nil {
		return err
	}
	defer closeWriter()
	phase := "survey"
	for pass := range maxPasses {
		plan, err := survey(ctx, run, g, entry, phase)
		if found, ok := errors.AsType[obstacle](err); ok {
			err = Refuse(g.Ledger, entry, found.Error()+"; remove what was added to the job's elements first")
			if pass > 0 {
				return fmt.Errorf("the undo stopped halfway: %v", err)
			}
		}
		if err != nil || plan.Len() == 0 && entry.State != ledger.Writing {
			return err
		}
		if err := g.KeepReadable(ctx, run, plan, graph.Deleter{Job: entry.ID, Until: g.Info.Settings.Time(time.Now())}); err != nil {
			return err
		}
		if err := g.Ledger.Save(ctx, entry, ledger.Undoing); err != nil {
			return err
		}
		lease.Bind(g.Ledger.Holder())
		run.Begin("delete", plan.Len())
		if err := lease.While(ctx, func(ctx context.Context) error { return plan.Apply(ctx, writer) }); err != nil {
			return err
		}
		lease.Unbind() // the next survey only reads
		phase = "confirm"
	}
	return fmt.Errorf("cells of the job %s keep arriving; stop what is writing or delivering it, and run the same command again", entry.ID)
}

// LateCells deletes what a process wrote of a job after that was undone. It leaves the ledger as it is, since any change
// would stop the job that may be writing by now.
func LateCells(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job) error {
	if err := retry.Sleep(ctx, ledger.Handover); err != nil {
		return err
	}
	plan, err := survey(ctx, run, g, entry, "survey")
	if err != nil {
		return err
	}
	run.Begin("delete", plan.Len())
	return plan.Apply(ctx, g.Writer)
}
