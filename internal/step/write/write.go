// Package write puts the parts of a plan that the graph lacks into it, has them read back, and closes the job.
//
// A job can be undone, abandoned or taken over while its process is suspended. All that changes the graph therefore passes
// the process's ledger.Lease at the last moment: CQL at the socket, files and Gremlin requests as they are handed over.
package write

import (
	"context"

	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/stage/update"
	"jgload/internal/step"
	"jgload/internal/step/record"
	"jgload/internal/step/resolve"
	"jgload/internal/store"
)

// Outcome is how far this process has brought a job. Unless it says what is left, the job is done.
type Outcome struct {
	// Totals are the plan's, but for the elements that expired before they could be written.
	Totals resolve.Totals
	// WaitingIn is the folder of SSTables that a later command is to deliver.
	WaitingIn string
	// ShardsLeft are those that had parts left when this one ended.
	ShardsLeft []int
	// Volume is set after an error too.
	Volume Volume
}

// Volume is how much a process has written.
type Volume struct {
	Parts                            int
	Bytes, PlainBytes, PeakTempBytes int64
}

// Add adds what a later attempt has written.
func (v *Volume) Add(other Volume) {
	v.Parts += other.Parts
	v.Bytes += other.Bytes
	v.PlainBytes += other.PlainBytes
	v.PeakTempBytes = max(v.PeakTempBytes, other.PeakTempBytes)
}

// Recheck compares the graph with the input of a job that others may have disturbed while it was interrupted.
// It returns a step.Outdated if the graph lacks some of that.
type Recheck func(context.Context) error

// engine writes the parts of one job: as cells, by SSTables or CQL, or as elements, through the server.
// Whatever a killed process leaves of a part, writing it again is harmless.
type engine interface {
	// check returns once the server has confirmed the engine's encoding. It may be called twice.
	check() error
	// encode prepares the parts, and refuses deletions that would leave a row unreadable. It changes nothing in the graph.
	encode(ctx context.Context, parts []store.Part) error
	// write is called once, after both. It records each part that has been read back.
	write(ctx context.Context) (written, error)
	close()
}

// task is what an engine is given.
type task struct {
	step.Target
	plan  *resolve.Plan
	entry *ledger.Job
	// resumed says that an earlier command may have written some of the job.
	resumed bool
	hold    *hold
	parts   *partLog
	// expected collects what the last look at the graph must find.
	expected *update.Expected
}

// written is what an engine knows of a job that the last steps need.
type written struct {
	totals    resolve.Totals
	waitingIn string
	keyList   *ledger.Keys // nil unless the job leaves key lists for the next
	covered   []int64      // new elements, for each mixed index that is to be filled
}

// Run writes a recorded job, or this process's shard of it.
func Run(ctx context.Context, t step.Target, plan *resolve.Plan, recorded record.Job, recheck Recheck) (Outcome, error) {
	hold := &hold{Target: t, entry: recorded.Entry, mark: recorded.Mark}
	task := task{
		Target: t, plan: plan, entry: recorded.Entry, resumed: recorded.Entry.Began,
		hold: hold, parts: &partLog{Target: t, entry: recorded.Entry}, expected: update.NewExpected(t.Run.Space),
	}
	engine, err := newEngine(ctx, task)
	if err != nil {
		return Outcome{}, err
	}
	defer engine.close()

	outcome := Outcome{Totals: plan.Totals}
	done, err := writeParts(ctx, task, engine)
	if err == nil {
		outcome = Outcome{Totals: done.totals, WaitingIn: done.waitingIn}
	}
	if err == nil && done.waitingIn == "" {
		outcome.ShardsLeft, err = finish(ctx, task, done, recheck)
	}
	outcome.Volume = task.parts.volume
	if err != nil {
		outcome.ShardsLeft = nil
		err = hold.explain(ctx, err)
	}
	return outcome, err
}

func newEngine(ctx context.Context, t task) (engine, error) {
	if t.Route.ByServer() {
		return &serverEngine{task: t}, nil
	}
	return newCellEngine(ctx, t)
}

func writeParts(ctx context.Context, t task, engine engine) (done written, _ error) {
	leavesFiles := t.Route.Delivery == route.None
	// A job blocks others from as late as possible, but the next shard must know that it will write before it can start.
	// Only the first shard of an update keeps the others waiting, since its deletions may yet be refused.
	takesFirst := t.Shard.Joins(t.entry) || t.Shard.HasPeers() && t.plan.Totals.Updates == 0
	if leavesFiles {
		t.Shard.EndTurn()
	} else if takesFirst {
		if err := checkAndTake(ctx, t, engine); err != nil {
			return done, err
		}
	}
	parts, err := t.parts.toWrite(ctx)
	if err != nil {
		return done, err
	}
	if err := engine.encode(ctx, parts); err != nil {
		return done, err
	}
	if leavesFiles {
		if err := engine.check(); err != nil {
			return done, err
		}
		return engine.write(ctx)
	}
	if err := checkAndTake(ctx, t, engine); err != nil {
		return done, err
	}
	err = t.hold.lease.While(ctx, func(ctx context.Context) (err error) {
		done, err = engine.write(ctx)
		return err
	})
	return done, err
}

func checkAndTake(ctx context.Context, t task, engine engine) error {
	if err := engine.check(); err != nil {
		return err
	}
	return t.hold.take(ctx, t.plan)
}
