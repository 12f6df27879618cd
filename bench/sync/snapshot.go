package main

import "context"

const snapshotFloor = 0.5

func (b *bench) compareSnapshot(ctx context.Context, r *report) error {
	if _, err := b.fill(ctx, b.opt.snapshotRows); err != nil {
		return err
	}
	loading := func(name, verb string, more ...string) *contender {
		return &contender{name: name, size: b.opt.snapshotRows, unit: "rows", run: func() (result timing, err error) {
			err = b.onFreshGraph(ctx, func(t trial) (_ []change, err error) {
				result, err = t.time(ctx, t.job(ctx, verb, more...).run)
				return nil, err
			})
			return result, err
		}}
	}
	sync, load := loading("`sync`, the snapshot", "sync", "--until-caught-up"), loading("`load`, from CSV", "load")
	if err := r.race(b.opt.runs, sync, load); err != nil {
		return err
	}
	r.compare("the snapshot, over `load`", sync, load, snapshotFloor)
	return nil
}
