package loader

import (
	"context"
	"fmt"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/retry"
	"jgload/internal/graph/ledger"
)

// A job can be undone, abandoned or taken over while its process is suspended. All that changes the graph therefore passes
// the process's ledger.Lease at the last moment: CQL at the socket, files and Gremlin requests as they are handed over.

// leased opens a session that sends nothing once the lease is lost.
func (g *graph) leased(ctx context.Context, lease *ledger.Lease) (*cassandra.Session, func(), error) {
	return g.session.Gated(ctx, func() error { return lease.Hold(ctx) })
}

// whileHeld makes a step stop if the job is lost.
func (w *writer) whileHeld(step func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error { return w.lease.While(ctx, step) }
}

// explainLoss takes the lost job's entry as it is now. Writes that were on their way may have arrived after an undo
// had looked for the last time, so they are taken out.
func (w *writer) explainLoss(ctx context.Context, now *ledger.Job) error {
	undone := now.State == ledger.Undoing || now.State == ledger.Undone
	if !undone || w.files == nil && !w.lease.Lapsed() {
		return ledger.ErrOvertaken
	}
	w.notice(fmt.Sprintf("the job %s was undone while this process wrote it, so its last writes are taken out too", now.ID))
	w.route.close()
	if err := w.deleteLateCells(ctx); err != nil {
		return fmt.Errorf("the job %s was undone, and its last writes may be in the graph; run `jgload jobs undo %[1]s` again: %w", now.ID, err)
	}
	return ledger.ErrOvertaken
}

// deleteLateCells leaves the ledger as it is, since any change would stop the job that may be writing by now.
func (w *writer) deleteLateCells(ctx context.Context) error {
	if err := retry.Sleep(ctx, ledger.Handover); err != nil {
		return err
	}
	plan, err := w.surveyOwnCells(ctx, w.session, "survey")
	if err != nil {
		return err
	}
	w.begin(Progress{Phase: "delete", Total: plan.Len()})
	return plan.Apply(ctx)
}
