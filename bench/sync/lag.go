package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	probeInterval = 40 * time.Millisecond
	pollPause     = 5 * time.Millisecond
	probeTimeout  = time.Minute
)

// probeScript counts the probes that are visible, up to the first that is not.
const probeScript = `probes.takeWhile { g.V().has('userId', it).out('uses').hasNext() }.size() as long`

type probe struct {
	id   int64
	sent time.Time
}

// lagRun is the outcome of one steady load.
type lagRun struct {
	rate float64   // changes a second, as achieved
	lags []float64 // in milliseconds
	idle bool
}

func (b *bench) measureLag(ctx context.Context, r *report) error {
	var runs []lagRun
	for round := range b.opt.runs {
		var result lagRun
		if err := b.onSnapshot(ctx, func(t trial, w *workload) (changes []change, err error) {
			return t.follow(ctx, func(ctx context.Context) (changes []change, err error) {
				result, changes, err = t.steadyLoad(ctx, w)
				return changes, err
			})
		}); err != nil {
			return err
		}
		log.Printf("%d/%d lag: median %.0f ms, 99th percentile %.0f ms", round+1, b.opt.runs, median(result.lags), percentile(result.lags, 99))
		runs = append(runs, result)
	}
	r.lag = runs
	return nil
}

// follow has a sync run for as long as the work does.
func (t trial) follow(ctx context.Context, work func(context.Context) ([]change, error)) ([]change, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	sync, ended := t.job(ctx, "sync"), make(chan error)
	go func() {
		err := sync.run()
		early := ctx.Err() == nil
		if stop(); !early {
			err = nil
		} else if err == nil {
			err = errors.New("sync ended by itself")
		}
		ended <- err
	}()
	changes, err := work(ctx)
	stop()
	return changes, errors.Join(<-ended, err)
}

func (t trial) steadyLoad(ctx context.Context, w *workload) (result lagRun, changes []change, err error) {
	// The first keeps sync's start out of the figures.
	if err := t.roundTrip(ctx, w.probe()); err != nil {
		return result, nil, err
	} else if result.idle, err = t.settle(ctx); err != nil {
		return result, nil, err
	}
	// It has room for all, so that the writer never waits for the watcher.
	probes := make(chan probe, t.opt.lagFor/probeInterval+1)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		defer close(probes)
		start := time.Now()
		changes, err = t.writeSteadily(groupCtx, w, probes)
		result.rate = float64(len(changes)) / time.Since(start).Seconds()
		return err
	})
	group.Go(func() (err error) {
		result.lags, err = t.watch(groupCtx, probes)
		return err
	})
	if err := group.Wait(); err != nil {
		return result, nil, err
	} else if result.rate < 0.95*float64(t.opt.lagRate) {
		return result, nil, fmt.Errorf("MySQL took only %.0f changes a second, short of --lag-rate", result.rate)
	}
	// The first of these may share a batch with the load's end. The second shows that this batch is whole.
	return result, changes, errors.Join(t.roundTrip(ctx, w.probe()), t.roundTrip(ctx, w.probe()))
}

func (t trial) writeSteadily(ctx context.Context, w *workload, probes chan<- probe) (changes []change, err error) {
	step, start := changesPerTransaction*time.Second/time.Duration(t.opt.lagRate), time.Now()
	for due, probeDue := time.Duration(0), time.Duration(0); due < t.opt.lagFor; due += step {
		transaction, probed := w.take(changesPerTransaction-1), due >= probeDue
		last := w.next
		if probed {
			last, probeDue = w.probe, due+probeInterval
		}
		transaction = append(transaction, last())
		time.Sleep(time.Until(start.Add(due)))
		sent := time.Now()
		if err := t.commit(ctx, transaction); err != nil {
			return nil, err
		} else if changes = append(changes, transaction...); probed {
			probes <- probe{transaction[changesPerTransaction-1].id(), sent}
		}
	}
	return changes, nil
}

func (t trial) roundTrip(ctx context.Context, c change) error {
	if err := t.commit(ctx, []change{c}); err != nil {
		return err
	}
	probes := make(chan probe, 1)
	probes <- probe{c.id(), time.Now()}
	close(probes)
	_, err := t.watch(ctx, probes)
	return err
}

// watch returns the milliseconds that each probe took to show in JanusGraph.
func (t trial) watch(ctx context.Context, probes <-chan probe) (lags []float64, err error) {
	for first := range probes {
		for pending := []probe{first}; len(pending) > 0; time.Sleep(pollPause) {
			for len(probes) > 0 {
				pending = append(pending, <-probes)
			}
			var ids []int64
			for _, p := range pending {
				ids = append(ids, p.id)
			}
			answer, err := t.graph.Client.Submit(ctx, probeScript, map[string]any{"probes": ids})
			if err != nil {
				return nil, err
			}
			visible := answer[0].(int64)
			for _, p := range pending[:visible] {
				lags = append(lags, time.Since(p.sent).Seconds()*1000)
			}
			if pending = pending[visible:]; len(pending) > 0 && time.Since(pending[0].sent) > probeTimeout {
				return nil, fmt.Errorf("the row %d is not in the graph after %v", pending[0].id, probeTimeout)
			}
		}
	}
	return lags, nil
}
