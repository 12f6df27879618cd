package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"jgload/internal/testing/testgraph"
	"jgload/internal/testing/testservers"
)

// graphSettings are given to every graph. They were chosen for the baseline: no consistency checks, no wait for ids, and
// one request for each commit.
var graphSettings = []string{
	"storage.batch-loading=true", "ids.block-size=2000000", "ids.num-partitions=1", "storage.cql.atomic-batch-mutate=true",
}

const schema = `
vertexLabels: [User, Phone]
edgeLabels:
  uses: {}
propertyKeys:
  userId: {type: Long}
  name: {type: String}
  email: {type: String}
  score: {type: Integer}
  number: {type: String}
indexes:
  byUserId: {keys: [userId]}
  byEmail: {keys: [email]}
  byNumber: {keys: [number]}
`

const job = `
sources:
  - %s
    vertices:
      user: {label: User, key: userId, properties: {userId: id, name: name, email: email, score: score}}
      phone: {label: Phone, key: number, properties: {number: phone}}
    edges:
      - {label: uses, from: user, to: phone}
`

// bench has what all runs share.
type bench struct {
	owner
	opt   options
	dir   string
	mysql *testservers.MySQL
}

func newBench(opt options) (*bench, error) {
	if _, err := exec.LookPath(opt.jgload); err != nil {
		return nil, fmt.Errorf("%w; run `make bench-sync`, or name the binary with --jgload", err)
	}
	workDir, err := filepath.Abs(opt.workDir)
	if err != nil {
		return nil, err
	}
	b := &bench{owner: owner{workDir: workDir}, opt: opt}
	b.dir = b.TempDir()
	for name, text := range map[string]string{
		"schema.yaml": schema, "sync.yaml": fmt.Sprintf(job, "table: users"), "load.yaml": fmt.Sprintf(job, "file: "+csvFile),
	} {
		if err := os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o600); err != nil {
			b.close()
			return nil, err
		}
	}
	b.mysql = testservers.StartMySQL(b, testservers.MySQLOptions{Binlog: true, GTID: true})
	// The table fits in MySQL's cache, as the CSV file does in the kernel's.
	b.mysql.Exec(b, "SET GLOBAL local_infile = 1, GLOBAL innodb_buffer_pool_size = 1 << 30")
	return b, nil
}

// trial is one run, on a graph of its own.
type trial struct {
	*bench
	graph *testgraph.Graph
}

// onFreshGraph has a contender work on a graph with only the schema, and then checks that against the table.
// The contender returns the changes that it has made.
func (b *bench) onFreshGraph(ctx context.Context, contender func(trial) ([]change, error)) (err error) {
	graph, err := testgraph.Open(ctx, graphSettings...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, graph.Drop(context.WithoutCancel(ctx))) }()
	t := trial{b, graph}
	if err := t.jgload(ctx, "schema", "apply", filepath.Join(b.dir, "schema.yaml")).run(); err != nil {
		return err
	}
	changes, err := contender(t)
	if err != nil {
		return err
	}
	return t.check(ctx, changes)
}

// onSnapshot is onFreshGraph with a new table, which the graph has as its snapshot.
func (b *bench) onSnapshot(ctx context.Context, contender func(trial, *workload) ([]change, error)) error {
	w, err := b.fill(ctx, b.opt.rows)
	if err != nil {
		return err
	}
	return b.onFreshGraph(ctx, func(t trial) ([]change, error) {
		if err := t.job(ctx, "sync", "--until-caught-up").run(); err != nil {
			return nil, err
		}
		return contender(t, w)
	})
}

// command is jgload, aimed at a trial's graph.
type command struct {
	*exec.Cmd
	stdout, stderr strings.Builder
}

func (t trial) jgload(ctx context.Context, args ...string) *command {
	c := &command{Cmd: exec.CommandContext(ctx, t.opt.jgload, append(args, "--gremlin", t.graph.URL, "--graph", t.graph.Name)...)}
	c.Stdout, c.Stderr, c.Env = &c.stdout, &c.stderr, append(os.Environ(), "JGLOAD_MYSQL="+t.mysql.SyncDSN)
	c.Cancel, c.WaitDelay = func() error { return c.Process.Signal(os.Interrupt) }, 30*time.Second
	return c
}

// job is a load or a sync, by the job file of that name.
func (t trial) job(ctx context.Context, verb string, more ...string) *command {
	return t.jgload(ctx, append([]string{verb, "--json", "--job", filepath.Join(t.dir, verb+".yaml"), "--jmx", t.opt.jmx,
		"--temp-dir", filepath.Join(t.dir, "temp"), "--rejects", filepath.Join(t.dir, "rejects.jsonl")}, more...)...)
}

func (c *command) run() error {
	if err := c.Run(); err != nil {
		return fmt.Errorf("jgload %s: %w\n%s", c.Args[1], err, &c.stderr)
	}
	return nil
}
