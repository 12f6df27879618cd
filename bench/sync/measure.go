package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"jgload/bench/internal/cores"
)

// cpuScript asks Cassandra from inside JanusGraph Server, which spares a JVM for each question.
const cpuScript = `
javax.management.remote.JMXConnectorFactory.connect(
    new javax.management.remote.JMXServiceURL('service:jmx:rmi:///jndi/rmi://' + jmx + '/jmxrmi')).withCloseable { connector ->
  def cpu = { it.getAttribute(new javax.management.ObjectName('java.lang:type=OperatingSystem'), 'ProcessCpuTime') / 1e9 }
  groovy.json.JsonOutput.toJson([cassandra: cpu(connector.getMBeanServerConnection()),
    janusGraph: cpu(java.lang.management.ManagementFactory.platformMBeanServer)])
}`

// cpu is in seconds. Client is jgload with its children, or for the baseline this program.
type cpu struct{ Client, Cassandra, JanusGraph, MySQL float64 }

func (c cpu) String() string {
	return fmt.Sprintf("%.1f + %.1f + %.1f + %.1f", c.Client, c.Cassandra, c.JanusGraph, c.MySQL)
}

// timing is the outcome of one run.
type timing struct {
	seconds float64
	cpu     cpu
	idle    bool // the machine was, at the start
}

// time measures work, once the machine has come to rest.
func (t trial) time(ctx context.Context, work func() error) (result timing, err error) {
	if result.idle, err = t.settle(ctx); err != nil {
		return result, err
	}
	before, err := t.cpu(ctx)
	if err != nil {
		return result, err
	}
	start := time.Now()
	if err := work(); err != nil {
		return result, err
	}
	result.seconds = time.Since(start).Seconds()
	after, err := t.cpu(ctx)
	result.cpu = cpu{after.Client - before.Client, after.Cassandra - before.Cassandra, after.JanusGraph - before.JanusGraph, after.MySQL - before.MySQL}
	return result, err
}

func (b *bench) settle(ctx context.Context) (idle bool, err error) {
	syscall.Sync()
	for deadline := time.Now().Add(b.opt.settle); !idle && err == nil && ctx.Err() == nil && time.Now().Before(deadline); {
		idle, err = cores.Rest()
	}
	return idle, err
}

// cpu returns the times so far.
func (t trial) cpu(ctx context.Context) (used cpu, err error) {
	if err := t.graph.Client.SubmitJSON(ctx, cpuScript, map[string]any{"jmx": t.opt.jmx}, &used); err != nil {
		return used, fmt.Errorf("asking Cassandra's JMX at %s (--jmx): %w", t.opt.jmx, err)
	}
	var pidFile string
	if err := t.mysql.DB.QueryRowContext(ctx, "SELECT @@pid_file").Scan(&pidFile); err != nil {
		return used, err
	}
	pid, err := os.ReadFile(pidFile)
	if err != nil {
		return used, err
	} else if used.MySQL, err = processSeconds(strings.TrimSpace(string(pid))); err != nil {
		return used, err
	}
	used.Client, err = processSeconds("self")
	return used, err
}

// processSeconds includes the children that have ended.
func processSeconds(pid string) (float64, error) {
	const ticksPerSecond = 100
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return 0, fmt.Errorf("the benchmark needs Linux: %w", err)
	}
	afterName := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	var user, system, childUser, childSystem float64
	_, err = fmt.Sscan(strings.Join(afterName[11:15], " "), &user, &system, &childUser, &childSystem)
	return (user + system + childUser + childSystem) / ticksPerSecond, err
}
