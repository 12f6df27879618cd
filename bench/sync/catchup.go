package sync

import (
	"context"
	"fmt"

	"jgload/bench/harness"
)

func (b *bench) catchUp(ctx context.Context, res *result) error {
	res.Size = b.opt.backlog
	return b.onSnapshot(ctx, func(t trial, w *workload) ([]change, error) {
		backlog := w.take(b.opt.backlog)
		if err := b.commit(ctx, backlog); err != nil {
			return nil, err
		}
		sync := t.job(ctx, "sync", "--until-caught-up")
		if err := t.measure(ctx, res, sync.Run); err != nil {
			return nil, err
		}
		return backlog, checkCounts(sync, backlog)
	})
}

// checkCounts makes sure that the timed command did all the work, and by the binlog.
func checkCounts(sync *harness.Command, changes []change) error {
	var got, want struct{ Inserts, Updates, Deletes int }
	if err := sync.Decode(&got); err != nil {
		return err
	}
	for _, c := range changes {
		switch {
		case c.before == nil:
			want.Inserts++
		case c.after == nil:
			want.Deletes++
		default:
			want.Updates++
		}
	}
	if got != want {
		return fmt.Errorf("sync counts %+v, and the table had %+v", got, want)
	}
	return nil
}
