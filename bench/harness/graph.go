package harness

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"jgload/internal/testing/testgraph"
)

// Graph is the graph of one run.
type Graph struct {
	*testgraph.Graph
	Node Node
	opt  Options
}

// Settings returns all that a graph is opened with.
func (o Options) Settings() []string {
	if o.DriverSetting == "" {
		return o.GraphSettings
	}
	return append([]string{o.DriverSetting}, o.GraphSettings...)
}

// OnFreshGraph calls use with a graph that has only the schema of a file, and then drops it.
func OnFreshGraph(ctx context.Context, opt Options, schemaFile string, use func(Graph) error) (err error) {
	opened, err := testgraph.Open(ctx, opt.Settings()...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, opened.Drop(context.WithoutCancel(ctx))) }()
	g := Graph{opened, Node{opened, opt.JMX}, opt}
	if err := g.Jgload(ctx, "schema", "apply", schemaFile).Run(); err != nil {
		return err
	}
	return use(g)
}

// Jgload returns a command of the binary, aimed at the graph.
func (g Graph) Jgload(ctx context.Context, args ...string) *Command {
	return NewCommand(ctx, g.opt.Jgload, slices.Concat(args, []string{"--gremlin", g.URL, "--graph", g.Name})...)
}

// Timing is the outcome of some work on a graph.
type Timing struct {
	Idle          bool // the machine was, at the start
	Seconds       float64
	Before, After ServerState
	Failure       error // of the work; the figures are then void
}

// Time measures work, once the machine has come to rest. Its error is the harness's own.
func (g Graph) Time(ctx context.Context, work func() error) (t Timing, err error) {
	t.Idle, err = g.AwaitIdle(ctx)
	if err != nil {
		return t, err
	}
	t.Before, err = g.Node.state(ctx)
	if err != nil {
		return t, err
	}
	start := time.Now()
	t.Failure = work()
	t.Seconds = time.Since(start).Seconds()
	if t.Failure == nil {
		t.After, err = g.Node.state(ctx)
	}
	return t, err
}

// AwaitIdle waits until nothing is left to write back and the cores rest. It reports whether that came about within --settle.
func (g Graph) AwaitIdle(ctx context.Context) (bool, error) {
	syscall.Sync()
	for deadline := time.Now().Add(g.opt.Settle); ctx.Err() == nil && time.Now().Before(deadline); {
		compacting, err := g.isCompacting(ctx)
		if err != nil {
			return false, err
		}
		resting, err := coresRest()
		if err != nil {
			return false, err
		}
		if resting && !compacting {
			return true, nil
		}
	}
	return false, ctx.Err()
}

func (g Graph) isCompacting(ctx context.Context) (bool, error) {
	if !g.opt.AwaitCompactions {
		return false, nil
	}
	state, err := g.Node.state(ctx)
	return state.PendingCompactions > 0, err
}
