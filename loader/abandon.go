package loader

import (
	"context"
	"errors"
	"fmt"

	"jgload/internal/graph/ledger"
	"jgload/internal/work"
)

// Abandon gives up an unfinished job, so that it blocks no other. The elements that it wrote whole stay, with their index
// entries, and the pieces of others are deleted. The id may be "last".
func Abandon(ctx context.Context, c Connection, id string) (abandoned Job, err error) {
	_, err = runJob(ctx, Options{Connection: c, Workers: undoWorkers, Memory: undoMemory}, func(j *job, ctx context.Context) (err error) {
		if j.graph, err = c.openToRead(ctx, j.notice); err != nil {
			return err
		}
		if j.entry, err = j.findToChange(id); err != nil {
			return err
		}
		abandoned, err = j.abandon(ctx)
		return err
	})
	return abandoned, err
}

func (j *job) abandon(ctx context.Context) (Job, error) {
	e := j.entry
	if e.State == ledger.Done || e.State == ledger.Undone || e.State == ledger.Superseded {
		return Job{}, work.Refuse("the job %s is %s; only an unfinished job can be abandoned", e.ID, e.State)
	}
	var failure error
	if e.Began {
		failure = j.mend(ctx)
	}
	if _, isClash := errors.AsType[clash](failure); failure != nil && !isClash {
		return Job{}, failure
	}
	abandoned, err := j.endJob(ctx, e, ledger.Abandoned)
	if err == nil && failure != nil {
		err = fmt.Errorf("the job is abandoned, but %w", failure)
	}
	return abandoned, err
}
