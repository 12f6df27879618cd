package sync

import (
	"context"
	"errors"
	"fmt"
	"os"

	"jgload/bench/harness"
)

type results = harness.Results[result]

// result is one run. That of a steady load has no CPU times, and the others have no lag.
type result struct {
	harness.Header
	Size int    `json:"size"`
	Unit string `json:"unit,omitzero"`
	CPU  cpu    `json:"cpu_seconds,omitzero"`
	Lag  lag    `json:"lag,omitzero"`
}

func (r result) Rate() float64 { return float64(r.Size) / r.Seconds }

func (r result) Summary() string {
	if r.Case == lagCase.Name {
		return fmt.Sprintf("median %.0f ms, 99th percentile %.0f ms", r.Lag.Median, r.Lag.P99)
	}
	return fmt.Sprintf("%.1f s, CPU %v", r.Seconds, r.CPU)
}

// cpu is in seconds. Client is jgload with its children, or for the baseline this program.
type cpu struct{ Client, Cassandra, JanusGraph, MySQL float64 }

func (c cpu) String() string {
	return fmt.Sprintf("%.1f + %.1f + %.1f + %.1f", c.Client, c.Cassandra, c.JanusGraph, c.MySQL)
}

// measure times work, and records that in res.
func (t trial) measure(ctx context.Context, res *result, work func() error) error {
	timing, err := t.Time(ctx, func() error {
		before, err := t.localCPU()
		if err != nil {
			return err
		}
		if err := work(); err != nil {
			return err
		}
		after, err := t.localCPU()
		res.CPU = cpu{Client: after.Client - before.Client, MySQL: after.MySQL - before.MySQL}
		return err
	})
	res.Idle = timing.Idle
	res.Seconds = timing.Seconds
	res.CPU.Cassandra = timing.After.CassandraCPU - timing.Before.CassandraCPU
	res.CPU.JanusGraph = timing.After.JanusGraphCPU - timing.Before.JanusGraphCPU
	return errors.Join(timing.Failure, err)
}

// localCPU returns the times so far of the client and of MySQL.
func (b *bench) localCPU() (used cpu, err error) {
	used.MySQL, err = harness.CPUSeconds(b.mysqlPID)
	if err != nil {
		return used, err
	}
	used.Client, err = harness.CPUSeconds(os.Getpid())
	return used, err
}
