package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"jgload/internal/testing/testgraph"
)

// Graph is the graph of one run.
type Graph struct {
	*testgraph.Graph
	opt Options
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
	g := Graph{opened, opt}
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
	t.Before, err = g.serverState(ctx)
	if err != nil {
		return t, err
	}
	start := time.Now()
	t.Failure = work()
	t.Seconds = time.Since(start).Seconds()
	if t.Failure == nil {
		t.After, err = g.serverState(ctx)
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
	state, err := g.serverState(ctx)
	return state.PendingCompactions > 0, err
}

// ServerState is what Cassandra holds of a graph's two data tables, the work it has yet to do, and the servers' time so far.
type ServerState struct {
	PendingCompactions int64   `json:"pending_compactions"` // on the whole node, running ones among them
	SSTables           int64   `json:"sstables"`
	DiskBytes          int64   `json:"disk_bytes"`
	MemtableBytes      int64   `json:"memtable_bytes"`
	CassandraCPU       float64 `json:"cassandra_cpu_seconds"`
	JanusGraphCPU      float64 `json:"janusgraph_cpu_seconds"`
}

// stateScript asks Cassandra from inside JanusGraph Server, which spares a start of nodetool for each question.
const stateScript = `
javax.management.remote.JMXConnectorFactory.connect(
    new javax.management.remote.JMXServiceURL('service:jmx:rmi:///jndi/rmi://' + jmx + '/jmxrmi')).withCloseable { connector ->
  def metric = { name, attribute = 'Value' -> connector.getMBeanServerConnection().getAttribute(
    new javax.management.ObjectName('org.apache.cassandra.metrics:' + name), attribute) }
  def total = { name, attribute = 'Value' ->
    ['edgestore', 'graphindex'].sum { metric("type=Table,keyspace=$keyspace,scope=$it,name=$name", attribute) as long } }
  def cpu = { it.getAttribute(new javax.management.ObjectName('java.lang:type=OperatingSystem'), 'ProcessCpuTime') / 1e9 }
  groovy.json.JsonOutput.toJson([cassandra_cpu_seconds: cpu(connector.getMBeanServerConnection()),
    janusgraph_cpu_seconds: cpu(java.lang.management.ManagementFactory.platformMBeanServer),
    pending_compactions: metric('type=Compaction,name=PendingTasks'),
    sstables: total('LiveSSTableCount'), disk_bytes: total('LiveDiskSpaceUsed', 'Count'), memtable_bytes: total('MemtableLiveDataSize')])
}`

func (g Graph) serverState(ctx context.Context) (state ServerState, err error) {
	err = g.Client.SubmitJSON(ctx, stateScript, map[string]any{"jmx": g.opt.JMX, "keyspace": g.Keyspace}, &state)
	if err != nil {
		return state, fmt.Errorf("asking Cassandra's JMX at %s (--jmx): %w", g.opt.JMX, err)
	}
	return state, nil
}
