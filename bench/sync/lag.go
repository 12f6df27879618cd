package sync

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jgload/bench/harness"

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

// lag is the milliseconds that the probes of one steady load took.
type lag struct {
	Probes      int
	Median, P99 float64
}

func lagOf(probes []float64) lag {
	sorted := slices.Sorted(slices.Values(probes))
	nearestRank := (len(sorted)*99 + 99) / 100
	return lag{Probes: len(sorted), Median: harness.Median(sorted), P99: sorted[nearestRank-1]}
}

func (b *bench) measureLag(ctx context.Context, res *result) error {
	return b.onSnapshot(ctx, func(t trial, w *workload) ([]change, error) {
		return t.follow(ctx, func(ctx context.Context) ([]change, error) { return t.steadyLoad(ctx, w, res) })
	})
}

// follow has a sync run for as long as the work does.
func (t trial) follow(ctx context.Context, work func(context.Context) ([]change, error)) ([]change, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	endedEarly := make(chan error)
	go func() {
		err := t.job(ctx, "sync").Run()
		switch {
		case ctx.Err() != nil:
			err = nil
		case err == nil:
			err = errors.New("sync ended by itself")
		}
		stop()
		endedEarly <- err
	}()
	changes, err := work(ctx)
	stop()
	return changes, errors.Join(<-endedEarly, err)
}

func (t trial) steadyLoad(ctx context.Context, w *workload, res *result) (changes []change, err error) {
	// The first keeps sync's start out of the figures.
	if err := t.roundTrip(ctx, w.probe()); err != nil {
		return nil, err
	}
	res.Idle, err = t.AwaitIdle(ctx)
	if err != nil {
		return nil, err
	}
	// It has room for all, so that the writer never waits for the watcher.
	probes := make(chan probe, t.opt.lagFor/probeInterval+1)
	var lags []float64
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		defer close(probes)
		start := time.Now()
		changes, err = t.writeSteadily(groupCtx, w, probes)
		res.Seconds = time.Since(start).Seconds()
		return err
	})
	group.Go(func() (err error) {
		lags, err = t.watch(groupCtx, probes)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	res.Size = len(changes)
	res.Lag = lagOf(lags)
	if res.Rate() < 0.95*float64(t.opt.lagRate) {
		return nil, fmt.Errorf("MySQL took only %.0f changes a second, short of --lag-rate", res.Rate())
	}
	// The first of these may share a batch with the load's end. The second shows that this batch is whole.
	return changes, errors.Join(t.roundTrip(ctx, w.probe()), t.roundTrip(ctx, w.probe()))
}

func (t trial) writeSteadily(ctx context.Context, w *workload, probes chan<- probe) (changes []change, err error) {
	pace := changesPerTransaction * time.Second / time.Duration(t.opt.lagRate)
	start := time.Now()
	var probeDue time.Duration
	for due := time.Duration(0); due < t.opt.lagFor; due += pace {
		transaction := w.take(changesPerTransaction - 1)
		probed := due >= probeDue
		if probed {
			transaction = append(transaction, w.probe())
			probeDue = due + probeInterval
		} else {
			transaction = append(transaction, w.next())
		}
		time.Sleep(time.Until(start.Add(due)))
		sent := time.Now()
		if err := t.commit(ctx, transaction); err != nil {
			return nil, err
		}
		changes = append(changes, transaction...)
		if probed {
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
			answer, err := t.Client.Submit(ctx, probeScript, map[string]any{"probes": ids})
			if err != nil {
				return nil, err
			}
			visible := answer[0].(int64)
			for _, p := range pending[:visible] {
				lags = append(lags, time.Since(p.sent).Seconds()*1000)
			}
			pending = pending[visible:]
			if len(pending) > 0 && time.Since(pending[0].sent) > probeTimeout {
				return nil, fmt.Errorf("the row %d is not in the graph after %v", pending[0].id, probeTimeout)
			}
		}
	}
	return lags, nil
}
