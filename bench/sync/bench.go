package sync

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"jgload/bench/harness"
	"jgload/internal/testing/testservers"
)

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
	opt      options
	dir      string
	mysql    *testservers.MySQL
	mysqlPID int
}

func newBench(opt options, workspace *testservers.Workspace) (b *bench, err error) {
	b = &bench{opt: opt, dir: workspace.Dir}
	for name, text := range map[string]string{
		"schema.yaml": schema, "sync.yaml": fmt.Sprintf(job, "table: users"), "load.yaml": fmt.Sprintf(job, "file: "+csvFile),
	} {
		if err := os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	b.mysql = testservers.StartMySQL(workspace, testservers.MySQLOptions{Binlog: true, GTID: true})
	// The table fits in MySQL's cache, as the CSV file does in the kernel's.
	b.mysql.Exec(workspace, "SET GLOBAL local_infile = 1, GLOBAL innodb_buffer_pool_size = 1 << 30")
	b.mysqlPID, err = processOf(b.mysql)
	return b, err
}

func processOf(mysql *testservers.MySQL) (int, error) {
	var pidFile string
	if err := mysql.DB.QueryRow("SELECT @@pid_file").Scan(&pidFile); err != nil {
		return 0, err
	}
	pid, err := os.ReadFile(pidFile)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(pid)))
}

// trial is one run, on a graph of its own.
type trial struct {
	*bench
	harness.Graph
}

// onFreshGraph has a contender work on a graph with only the schema, and then checks that against the table.
// The contender returns the changes that it has made.
func (b *bench) onFreshGraph(ctx context.Context, contender func(trial) ([]change, error)) error {
	return harness.OnFreshGraph(ctx, b.opt.Options, filepath.Join(b.dir, "schema.yaml"), func(graph harness.Graph) error {
		t := trial{b, graph}
		changes, err := contender(t)
		if err != nil {
			return err
		}
		return t.check(ctx, changes)
	})
}

// onSnapshot is onFreshGraph with a new table, which the graph has as its snapshot.
func (b *bench) onSnapshot(ctx context.Context, contender func(trial, *workload) ([]change, error)) error {
	w, err := b.fill(ctx, b.opt.rows)
	if err != nil {
		return err
	}
	return b.onFreshGraph(ctx, func(t trial) ([]change, error) {
		if err := t.job(ctx, "sync", "--until-caught-up").Run(); err != nil {
			return nil, err
		}
		return contender(t, w)
	})
}

// job is a load or a sync, by the job file of that name.
func (t trial) job(ctx context.Context, verb string, more ...string) *harness.Command {
	command := t.Jgload(ctx, append([]string{verb, "--json", "--job", filepath.Join(t.dir, verb+".yaml"), "--jmx", t.opt.JMX,
		"--temp-dir", filepath.Join(t.dir, "temp"), "--rejects", filepath.Join(t.dir, "rejects.jsonl")}, more...)...)
	command.Setenv("JGLOAD_MYSQL", t.mysql.SyncDSN)
	return command
}
