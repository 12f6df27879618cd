// Package write puts the parts of a plan that the graph lacks into it, has them read back, and closes the job.
//
// A job can be undone, abandoned or taken over while its process is suspended. All that changes the graph therefore passes
// the process's ledger.Lease at the last moment: CQL at the socket, files and Gremlin requests as they are handed over.
package write

import (
	"context"

	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/stage/readback"
	"jgload/internal/step"
	"jgload/internal/step/record"
	"jgload/internal/step/resolve"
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

// written is what the last steps need to know of the parts that were written.
type written struct {
	totals resolve.Totals
	// expected is what the last look at the graph must find.
	expected  *readback.Expected
	waitingIn string
	keyList   *ledger.Keys // nil unless the job leaves key lists for the next
	mixed     *mixedWork   // has nothing to do if the server has written the job
}

// Run writes a recorded job, or this process's shard of it: as cells, by SSTables or CQL, or as elements, through the server.
// Whatever a killed process leaves of a part, writing it again is harmless.
func Run(ctx context.Context, t step.Target, plan *resolve.Plan, rec record.Job, recheck Recheck) (Outcome, error) {
	rec.Unchanged = plan.Totals.Updates > 0 && !rec.Resumed && t.Graph.IsUndisturbed(ctx, rec.Mark)
	if t.Route.Engine != route.SSTable {
		rec.Mark = "" // the job's own writes will move it
	}
	hold := &hold{Target: t, job: rec}
	log := &partLog{Target: t, entry: rec.Entry, mark: rec.Mark}
	out, err := openOutput(ctx, t, plan, rec, &hold.lease)
	if err != nil {
		return Outcome{}, err
	}
	defer out.close()

	var done written
	if t.Route.ByServer() {
		done, err = writeElements(ctx, t, plan, rec, hold, log)
	} else {
		done, err = writeCells(ctx, t, plan, rec, hold, log, out)
	}
	if err != nil {
		return Outcome{Totals: plan.Totals, Volume: log.volume}, hold.explain(ctx, err)
	}
	outcome := Outcome{Totals: done.totals, WaitingIn: done.waitingIn, Volume: log.volume}
	if done.waitingIn != "" {
		return outcome, nil
	}
	shardsLeft, err := finish(ctx, t, plan, rec, hold, log, done, recheck)
	if err != nil {
		return outcome, hold.explain(ctx, err)
	}
	outcome.ShardsLeft = shardsLeft
	return outcome, nil
}
