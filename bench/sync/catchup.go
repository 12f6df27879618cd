package main

import (
	"context"
	"encoding/json"
	"fmt"
)

const catchUpFloor = 10

func (b *bench) compareCatchUp(ctx context.Context, r *report) error {
	if _, err := b.rowByRow(ctx, 4, b.opt.warmUp, 0); err != nil {
		return fmt.Errorf("warming up: %w", err)
	}
	baseline := func(name string, connections int) *contender {
		return &contender{name: "a Gremlin transaction per row, " + name, size: b.opt.baselineChanges, unit: "changes",
			run: func() (timing, error) { return b.rowByRow(ctx, connections, b.opt.warmUp/20, b.opt.baselineChanges) }}
	}
	one, four := baseline("1 connection", 1), baseline("4 connections", 4)
	sync := &contender{name: "`sync`, catching up", size: b.opt.backlog, unit: "changes", run: func() (timing, error) { return b.catchUp(ctx) }}
	if err := r.race(b.opt.runs, sync, one, four); err != nil {
		return err
	}
	r.compare("catching up, over 1 connection", sync, one, catchUpFloor)
	r.compare("catching up, over 4 connections", sync, four, 0)
	return nil
}

func (b *bench) catchUp(ctx context.Context) (result timing, err error) {
	err = b.onSnapshot(ctx, func(t trial, w *workload) (backlog []change, err error) {
		backlog = w.take(b.opt.backlog)
		if err := b.commit(ctx, backlog); err != nil {
			return nil, err
		}
		sync := t.job(ctx, "sync", "--until-caught-up")
		if result, err = t.time(ctx, sync.run); err != nil {
			return nil, err
		}
		return backlog, checkCounts(sync, backlog)
	})
	return result, err
}

// checkCounts makes sure that the timed command did all the work, and by the binlog.
func checkCounts(sync *command, changes []change) error {
	var got, want struct{ Inserts, Updates, Deletes int }
	if err := json.Unmarshal([]byte(sync.stdout.String()), &got); err != nil {
		return fmt.Errorf("reading sync's result: %w", err)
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
