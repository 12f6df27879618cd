package deliver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"jgload/internal/sstable"
	"jgload/internal/sstable/sstabletest"
)

const keysPerSet = 500

// writeSet writes a file set with keys of its own, each with one row.
func writeSet(t testing.TB, dir string, generation int) sstable.Info {
	t.Helper()
	var keys [][]byte
	for i := range keysPerSet {
		keys = append(keys, fmt.Appendf(nil, "%d/%d", generation, i))
	}
	slices.SortFunc(keys, func(a, b []byte) int { return cmp.Compare(sstable.Token(a), sstable.Token(b)) })
	w, err := sstable.Create(dir, generation, sstable.Options{Timestamp: 1, ExpectedPartitions: len(keys)})
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range keys {
		w.StartPartition(sstable.Token(key), key)
		w.AddRow([]byte{1}, key)
	}
	info, err := w.Close()
	if err != nil {
		t.Fatal(err)
	}
	return info
}

func script(t *testing.T, home, name, body string) {
	t.Helper()
	err := errors.Join(os.MkdirAll(filepath.Join(home, "bin"), 0o700),
		os.WriteFile(filepath.Join(home, "bin", name), []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	if err != nil {
		t.Fatal(err)
	}
}

// distribution makes a folder whose scripts run the real tools.
func distribution(t *testing.T) Options {
	home := t.TempDir()
	for name, class := range map[string]string{"nodetool": "NodeTool", "sstableloader": "BulkLoader"} {
		script(t, home, name, "exec '"+strings.Join(sstabletest.ToolCommand(t, class), "' '")+`' "$@"`)
	}
	return Options{CassandraHome: home}
}

func started(t *testing.T) func(*Deliverer, error) *Deliverer {
	return func(d *Deliverer, err error) *Deliverer {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { d.Close() })
		return d
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func TestDeliveriesToTheNode(t *testing.T) {
	keyspace := sstabletest.NewKeyspace(t)
	agent, scripts := Options{Home: sstabletest.Home(t)}, distribution(t)
	stream := StreamOptions{Hosts: []string{sstabletest.Host + ":9042"}}
	for _, c := range []struct {
		table   string
		tools   Options
		imports bool
		parts   int
	}{
		{"agent_import", agent, true, 3}, {"agent_stream", agent, false, 3},
		{"nodetool", scripts, true, 1}, {"sstableloader", scripts, false, 1},
	} {
		t.Run(c.table, func(t *testing.T) {
			var d *Deliverer
			if c.imports {
				d = started(t)(StartImport(t.Context(), c.tools, ImportOptions{OnlyNode: true}))
			} else {
				d = started(t)(StartStream(t.Context(), c.tools, stream))
			}
			keyspace.CreateTable(t, c.table)
			deliver := func(dir string) error { return d.Deliver(t.Context(), keyspace.Name, c.table, dir) }
			wantRows := func(want int) {
				t.Helper()
				var got int
				if err := keyspace.Session.Query("SELECT count(*) FROM " + keyspace.Name + "." + c.table).Scan(&got); err != nil || got != want {
					t.Fatalf("the table has %d rows (%v), want %d", got, err, want)
				}
			}

			var group errgroup.Group
			for part := range c.parts {
				dir := keyspace.Folder(t, c.table)
				writeSet(t, dir, 2*part)
				writeSet(t, dir, 2*part+1)
				group.Go(func() error { return deliver(dir) })
			}
			if err := group.Wait(); err != nil {
				t.Fatal(err)
			}
			wantRows(2 * c.parts * keysPerSet)

			if c.table == "agent_stream" {
				wantWholeFiles(t, keyspace, c.table)
			}

			// Both tools ignore a file whose name they cannot parse, and succeed.
			dir := keyspace.Folder(t, c.table)
			writeSet(t, dir, 0)
			if err := os.WriteFile(filepath.Join(dir, "stray-Data.db"), nil, 0o600); err != nil {
				t.Fatal(err)
			}
			wantError(t, deliver(dir), "stray-Data.db")
			if c.tools != agent {
				return
			}

			dir = keyspace.Folder(t, c.table)
			info := writeSet(t, dir, 100)
			if c.imports {
				data, _ := os.ReadFile(info.Base + "-Data.db")
				data[len(data)/2] ^= 1
				os.WriteFile(info.Base+"-Data.db", data, 0o600)
				wantError(t, deliver(dir), "refused the files")
			} else {
				os.Remove(info.Base + "-Index.db")
				wantError(t, deliver(dir), "Index.db is missing")
			}
			wantRows(2 * c.parts * keysPerSet)

			late := c.table + "_late"
			dir = keyspace.Folder(t, late)
			writeSet(t, dir, 1)
			wantError(t, d.Deliver(t.Context(), keyspace.Name, late, dir), "has no table")
			keyspace.CreateTable(t, late)
			if err := d.Deliver(t.Context(), keyspace.Name, late, dir); err != nil {
				t.Errorf("a table that is newer than the agent: %v", err)
			}
		})
	}
}

// wantWholeFiles knows a set that the node did not rewrite by its components being ours. Only the
// statistics change on the way.
func wantWholeFiles(t *testing.T, keyspace *sstabletest.Keyspace, table string) {
	t.Helper()
	printed := sstabletest.RunTool(t, "NodeTool", "getsstables", keyspace.Name, table, hex.EncodeToString([]byte("0/0")))
	theirs := strings.TrimSuffix(strings.TrimSpace(printed[strings.LastIndex("\n"+printed, "\n/"):]), "-Data.db")
	ours := writeSet(t, t.TempDir(), 0).Base
	for _, name := range []string{"-Data.db", "-Index.db", "-Filter.db", "-Summary.db", "-Digest.crc32"} {
		want, _ := os.ReadFile(ours + name)
		if got, err := os.ReadFile(theirs + name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("the node's %s is not ours (%v)", name, err)
		}
	}
}

func TestNodeThatIsDown(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	address, tools := listener.Addr().String(), Options{Home: sstabletest.Home(t)}
	dir := folderWithSet(t)

	d := started(t)(StartImport(t.Context(), tools, ImportOptions{JMX: address}))
	wantError(t, d.Deliver(t.Context(), "ks", "t", dir), "Failed to retrieve RMIServer stub")
	d = started(t)(StartStream(t.Context(), tools, StreamOptions{Hosts: []string{address}}))
	wantError(t, d.Deliver(t.Context(), "ks", "t", dir), "NoHostAvailable")

	d.Close()
	if err := d.Deliver(t.Context(), "ks", "t", dir); !errors.Is(err, context.Canceled) {
		t.Errorf("after Close: %v", err)
	}
}

func TestImportRefusesAnotherNode(t *testing.T) {
	keyspace := sstabletest.NewKeyspace(t)
	keyspace.CreateTable(t, "t")
	var id string
	if err := keyspace.Session.Query("SELECT host_id FROM system.local").Scan(&id); err != nil {
		t.Fatal(err)
	}
	for _, tools := range []Options{{Home: sstabletest.Home(t)}, distribution(t)} {
		dir := keyspace.Folder(t, "t")
		writeSet(t, dir, 0)
		other := started(t)(StartImport(t.Context(), tools, ImportOptions{HostID: "00000000-0000-4000-8000-000000000000"}))
		wantError(t, other.Deliver(t.Context(), keyspace.Name, "t", dir), "that is not the node")
		if err := started(t)(StartImport(t.Context(), tools, ImportOptions{HostID: id})).Deliver(t.Context(), keyspace.Name, "t", dir); err != nil {
			t.Error(err)
		}
	}
}

func folderWithSet(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "ks", "t")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	writeSet(t, dir, 1)
	return dir
}

func TestBadRequests(t *testing.T) {
	tools := Options{CassandraHome: t.TempDir()}
	_, err := StartImport(t.Context(), tools, ImportOptions{})
	wantError(t, err, "--cassandra-home")
	if CanImport(t.Context(), tools) || CanStream(t.Context(), tools) || CanStream(t.Context(), Options{Home: t.TempDir()}) {
		t.Error("empty folders count as tools")
	}

	script(t, tools.CassandraHome, "nodetool", `echo "error: Insufficient permissions on directory"; printf '\tat a.Frame\n'; exit 2`)
	if !CanImport(t.Context(), tools) {
		t.Error("nodetool was not found")
	}
	_, err = StartImport(t.Context(), tools, ImportOptions{JMX: "nowhere"})
	wantError(t, err, "--jmx")

	d, dir := started(t)(StartImport(t.Context(), tools, ImportOptions{})), folderWithSet(t)
	wantError(t, d.Deliver(t.Context(), "ks", "t,x=*", dir), "not the name of a table")
	wantError(t, d.Deliver(t.Context(), "ks", "other", dir), "must end in ks/other")
	if err := d.Deliver(t.Context(), "ks", "t", dir); !errors.Is(err, ErrNoAccess) || strings.Contains(err.Error(), "Frame") {
		t.Errorf("got %v, want ErrNoAccess without the stack", err)
	}
	os.Remove(filepath.Join(dir, "nb-1-big-Data.db"))
	wantError(t, d.Deliver(t.Context(), "ks", "t", dir), "no SSTable")
}

func TestOnlyTheGroupGainsAccess(t *testing.T) {
	tools, dir := Options{CassandraHome: t.TempDir()}, folderWithSet(t)
	script(t, tools.CassandraHome, "nodetool", "exit 0")
	d := started(t)(StartImport(t.Context(), tools, ImportOptions{Group: strconv.Itoa(os.Getgid())}))
	wantError(t, d.Deliver(t.Context(), "ks", "t", dir), "did not take nb-1-big-Data.db")
	for path, want := range map[string]os.FileMode{"..": 0o710, ".": 0o770, "nb-1-big-Index.db": 0o660} {
		if stat, err := os.Stat(filepath.Join(dir, path)); err != nil || stat.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want mode %v", path, stat, err, want)
		}
	}
}
