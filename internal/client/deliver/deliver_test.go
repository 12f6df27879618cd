package deliver

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"jgload/internal/sstable"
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
	if CanImport(t.Context(), tools) || HasLoader(tools) {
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
