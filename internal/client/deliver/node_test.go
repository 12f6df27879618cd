//go:build servers

package deliver

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"jgload/internal/sstable/sstabletest"
)

// distribution makes a folder whose scripts run the real tools.
func distribution(t *testing.T) Options {
	home := t.TempDir()
	for name, class := range map[string]string{"nodetool": "NodeTool", "sstableloader": "BulkLoader"} {
		script(t, home, name, "exec '"+strings.Join(sstabletest.ToolCommand(t, class), "' '")+`' "$@"`)
	}
	return Options{CassandraHome: home}
}

func TestDeliveriesToTheNode(t *testing.T) {
	keyspace := sstabletest.NewKeyspace(t)
	agent, scripts := Options{Home: sstabletest.Home(t)}, distribution(t)
	stream := LoaderOptions{Hosts: []string{sstabletest.Host + ":9042"}}
	for _, c := range []struct {
		table   string
		tools   Options
		imports bool
		parts   int
	}{
		{"agent_import", agent, true, 3},
		{"nodetool", scripts, true, 1}, {"sstableloader", scripts, false, 1},
	} {
		t.Run(c.table, func(t *testing.T) {
			var d *Deliverer
			if c.imports {
				d = started(t)(StartImport(t.Context(), c.tools, ImportOptions{OnlyNode: true}))
			} else {
				d = started(t)(NewLoader(t.Context(), c.tools, stream))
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
			data, _ := os.ReadFile(info.Base + "-Data.db")
			data[len(data)/2] ^= 1
			os.WriteFile(info.Base+"-Data.db", data, 0o600)
			wantError(t, deliver(dir), "refused the files")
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
