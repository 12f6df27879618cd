//go:build servers

package sstabletest

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"jgload/internal/local"
)

// Host runs the node, on its stock ports.
const Host = "127.0.0.1"

// Keyspace is dropped when its test ends.
type Keyspace struct {
	Name    string
	Session *gocql.Session
}

// NewKeyspace fails the test if the node is not running.
func NewKeyspace(t testing.TB) *Keyspace {
	t.Helper()
	cluster := gocql.NewCluster(Host)
	cluster.Timeout, cluster.ConnectTimeout = time.Minute, time.Minute
	session, err := cluster.CreateSession()
	if err != nil {
		t.Fatalf("this test needs the servers of `jgload local up`: %v", err)
	}
	k := &Keyspace{Name: "sstable_" + strings.ToLower(rand.Text()[:10]), Session: session}
	t.Cleanup(session.Close)
	k.Exec(t, "CREATE KEYSPACE "+k.Name+" WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}")
	t.Cleanup(func() { k.Exec(t, "DROP KEYSPACE "+k.Name) })
	return k
}

// Exec runs one statement.
func (k *Keyspace) Exec(t testing.TB, cql string, values ...any) {
	t.Helper()
	if err := k.Session.Query(cql, values...).Exec(); err != nil {
		t.Fatalf("%s: %v", cql, err)
	}
}

// CreateTable makes a table that compacts only on request.
func (k *Keyspace) CreateTable(t testing.TB, table string) {
	t.Helper()
	k.Exec(t, "CREATE TABLE "+k.Name+"."+table+" (key blob, column1 blob, value blob, PRIMARY KEY (key, column1))"+
		" WITH compaction = {'class': 'SizeTieredCompactionStrategy', 'enabled': false}")
}

// Folder makes an empty folder from which the table's files can be delivered.
func (k *Keyspace) Folder(t testing.TB, table string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "ä folder+%20", k.Name, table)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Home returns jgload's home.
func Home(t testing.TB) string {
	t.Helper()
	home, err := local.DefaultHome()
	if err != nil {
		t.Fatal(err)
	}
	return home
}

// ToolCommand returns the command line of a class in org.apache.cassandra.tools.
func ToolCommand(t testing.TB, class string) []string {
	t.Helper()
	java, args, err := local.CassandraTool(t.Context(), Home(t))
	if err != nil {
		t.Fatal(err)
	}
	return append(append([]string{java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"}, args...), "org.apache.cassandra.tools."+class)
}

// RunTool runs such a class and returns what it printed.
func RunTool(t testing.TB, class string, args ...string) string {
	t.Helper()
	command := append(ToolCommand(t, class), args...)
	printed, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", class, args, err, printed)
	}
	return string(printed)
}
