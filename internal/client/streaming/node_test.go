//go:build servers

package streaming_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gocql/gocql"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/streaming"
	"jgload/internal/janus"
	"jgload/internal/sstable"
	"jgload/internal/sstable/sstabletest"
	"jgload/internal/store"
	"jgload/internal/store/direct"
	"jgload/internal/store/direct/sstables"
	"jgload/internal/testing/testservers"
)

const (
	storagePort = sstabletest.Host + ":7000"
	rows        = 300
)

// twoSets have some megabytes each.
func twoSets(t *testing.T) sstables.Folder {
	cells := direct.Unsynced{}
	value := make([]byte, 20_000)
	for i := range rows {
		rand.NewChaCha8([32]byte{byte(i)}).Read(value)
		cells.Add("t", &store.Cell{Key: fmt.Append(nil, i), Column: janus.ExistsColumn, Value: value, Time: 1})
	}
	dir := t.TempDir()
	sets, _, err := sstables.Cutter{Area: 8 * rows / 2}.Cut(dir, cells.Source("t"))
	if err != nil || len(sets) != 2 {
		t.Fatalf("%d sets: %v", len(sets), err)
	}
	return sstables.Folder{Dir: dir, Sets: sets}
}

func send(t *testing.T, folder sstables.Folder, table gocql.UUID, address string) error {
	t.Helper()
	endpoint, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	sets, err := folder.Addressed(cassandra.Place([]cassandra.Node{{StorageAddress: endpoint.IP, StoragePort: endpoint.Port}}, nil))
	if err != nil {
		return err
	}
	plan := streaming.Plan{Table: table, Sets: sets, Answers: func(context.Context, string) bool { return true }}
	served, err := plan.Send(t.Context())
	if slices.Equal(served, []string{address}) != (err == nil) {
		t.Errorf("%v were served, with the error %v", served, err)
	}
	return err
}

func TestTheNodeTakesAllSetsOrNone(t *testing.T) {
	keyspace := sstabletest.NewKeyspace(t)
	keyspace.CreateTable(t, "t")
	ask := func(result any, query string, values ...any) {
		t.Helper()
		if err := keyspace.Session.Query(query, values...).Scan(result); err != nil {
			t.Fatal(err)
		}
	}
	wantRows := func(after string, want int) {
		t.Helper()
		var got int
		if ask(&got, "SELECT count(*) FROM "+keyspace.Name+".t"); got != want {
			t.Fatalf("after %s the table has %d rows, want %d", after, got, want)
		}
	}
	var table gocql.UUID
	ask(&table, "SELECT id FROM system_schema.tables WHERE keyspace_name = ? AND table_name = 't'", keyspace.Name)
	folder := twoSets(t)
	last := folder.Sets[1]

	if err := send(t, folder, gocql.TimeUUID(), storagePort); err == nil || !strings.Contains(err.Error(), "stream #") {
		t.Errorf("for an unknown table, got %v", err)
	}
	for _, component := range last.Components[:7] {
		path := last.Base + "-" + component.Name
		flipLastBit(t, path)
		if err := send(t, folder, table, storagePort); err == nil || !strings.Contains(err.Error(), path+" is damaged") {
			t.Errorf("for damage to %s, got %v", component.Name, err)
		}
		wantRows("damage to "+component.Name, 0)
		flipLastBit(t, path)
	}
	proxy := testservers.StartProxy(t, "[::1]:0", storagePort)
	proxy.CutAfter(folder.Sets[0].Bytes + last.Bytes/2)
	if err := send(t, folder, table, proxy.Address); err == nil {
		t.Error("a connection that was cut counts as a success")
	}
	wantRows("a cut", 0)

	if err := send(t, folder, table, proxy.Address); err != nil {
		t.Fatal(err)
	}
	wantRows("a stream from an IPv6 address", rows)
	wantWhole(t, last.Info, keyspace.Name)

	keyspace.Exec(t, "ALTER TABLE "+keyspace.Name+".t WITH cdc = true")
	keyspace.Exec(t, "TRUNCATE "+keyspace.Name+".t")
	if err := send(t, folder, table, storagePort); err != nil {
		t.Fatal(err)
	}
	wantRows("a stream into a table with CDC", rows)
}

func TestTryTellsAStoragePortFromAnother(t *testing.T) {
	if err := streaming.Try(t.Context(), []string{storagePort}); err != nil {
		t.Error(err)
	}
	const cqlPort = sstabletest.Host + ":9042"
	if err := streaming.Try(t.Context(), []string{storagePort, cqlPort}); err == nil || !strings.Contains(err.Error(), cqlPort) {
		t.Errorf("for the CQL port, got %v", err)
	}
}

func flipLastBit(t *testing.T, path string) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	content[len(content)-1] ^= 1
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// wantWhole knows a set that the node did not rewrite by its components being ours. Only the statistics change on the way.
func wantWhole(t *testing.T, ours sstable.Info, keyspace string) {
	t.Helper()
	for _, name := range []string{"-Data.db", "-Index.db", "-CompressionInfo.db", "-Filter.db", "-Summary.db", "-Digest.crc32"} {
		want, readErr := os.ReadFile(ours.Base + name)
		theirs, err := filepath.Glob(filepath.Join(sstabletest.Home(t), "cassandra-data", "data", keyspace, "t-*", "*"+name))
		isOurs := func(path string) bool {
			got, _ := os.ReadFile(path)
			return bytes.Equal(got, want)
		}
		if !slices.ContainsFunc(theirs, isOurs) {
			t.Errorf("none of the node's %q is our %s (%v)", theirs, name, errors.Join(readErr, err))
		}
	}
}
