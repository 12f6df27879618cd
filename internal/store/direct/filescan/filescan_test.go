//go:build servers

package filescan

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"jgload/internal/janus"
	"jgload/internal/sstable"
	"jgload/internal/sstable/fetched"
	"jgload/internal/sstable/sstabletest"
	"jgload/internal/store"
	"jgload/internal/store/direct"
	"jgload/internal/testing/testservers"
)

func newLocalTable(t *testing.T, options string) *table {
	return newTable(t, []string{sstabletest.Host}, 9042, 1, options)
}

func TestBothWaysGiveTheSameCells(t *testing.T) {
	t.Parallel()
	tb := newLocalTable(t, compactsSoon+" AND gc_grace_seconds = 86400")
	files := tb.open(Options{Required: true})
	for _, compression := range compressions[:4] {
		tb.exec("ALTER TABLE edgestore WITH compression = " + compression.options)
		tb.writeAsALoad(20)
		tb.write(500)
		tb.compare(files)
	}
	if left, _ := os.ReadDir(files.opt.TempDir); len(left) > 0 {
		t.Errorf("a kill would leave %v behind", left)
	}

	count := 0
	must(t, files.Scan(t.Context(), everything, func(*store.Cell) bool {
		count++
		return count < 7
	}))
	if count != 7 {
		t.Errorf("a scan that was stopped at its 7th cell gave %d", count)
	}
}

func TestARangeHasTheRowsAtBothOfItsEnds(t *testing.T) {
	t.Parallel()
	tb := newLocalTable(t, neverCompacts)
	tb.writeAsALoad(5)
	key := []byte("at an end")
	tb.exec("INSERT INTO edgestore (key, column1, value) VALUES (?, 0x01, 0x02)", key)
	files, token := tb.open(Options{Required: true}), sstable.Token(key)
	for tokens, want := range map[store.TokenRange]int{
		{First: token, Last: token}: 1, {First: token - 9, Last: token - 1}: 0, {First: token + 1, Last: token + 9}: 0,
	} {
		if got := tb.scan(files, store.Scan{Tokens: tokens}); len(got) != want {
			t.Errorf("the tokens %v, around a row at %d, gave %q", tokens, token, got)
		}
	}
}

// countedScans counts those that reach CQL.
type countedScans struct {
	store.Reader
	count int
}

func (r *countedScans) Scan(ctx context.Context, scan store.Scan, yield func(*store.Cell) bool) error {
	r.count++
	return r.Reader.Scan(ctx, scan, yield)
}

// What the one node had earlier stands for a replica that has missed writes.
func TestAWriterHasCQLRepairReplicasThatDiffer(t *testing.T) {
	t.Parallel()
	tb := newLocalTable(t, neverCompacts)
	files := tb.open(Options{Required: true, Repairs: true})
	spool, err := files.takeSpool()
	must(t, err)
	defer spool.Close()
	fetch := func(tokens store.TokenRange) fetched.Replica {
		got, err := files.fetch(t.Context(), "edgestore", tokens, spool)
		must(t, err)
		return got.replicas[0]
	}
	after := func(statement string) fetched.Replica {
		tb.exec(statement)
		return fetch(everything.Tokens)
	}
	tb.writeAsALoad(40)
	loaded := fetch(everything.Tokens)
	added := after("INSERT INTO edgestore (key, column1, value) VALUES (0x01, 0x02, 0x03)")
	rewritten := after("INSERT INTO edgestore (key, column1, value) VALUES (0x01, 0x02, 0x03)")
	latest := after("DELETE FROM edgestore WHERE key = 0x01")
	halves := store.SplitRing(2)
	scan := store.Scan{Table: janus.EdgeStore, Tokens: everything.Tokens, Detail: store.WithTTLs}
	want := tb.scan(direct.New(tb.session), scan)

	for name, c := range map[string]struct {
		replicas []fetched.Replica
		differ   bool
	}{
		"equal ones":              {[]fetched.Replica{latest, latest}, false},
		"other nodes by token":    {[]fetched.Replica{latest, fetch(halves[0]), fetch(halves[1])}, false},
		"a missed cell":           {[]fetched.Replica{loaded, added}, true},
		"a missed later write":    {[]fetched.Replica{added, rewritten}, true},
		"a missed deletion":       {[]fetched.Replica{rewritten, latest}, true},
		"one that has no file":    {[]fetched.Replica{latest}, true},
		"one that lacks a region": {[]fetched.Replica{latest, fetch(halves[0])}, true},
	} {
		overCQL := &countedScans{Reader: direct.New(tb.session)}
		files.Reader = overCQL
		var got []string
		_, err := files.merge(t.Context(), answer{c.replicas, 2}, scan, func(c *store.Cell) bool {
			got = append(got, describe(c))
			return true
		})
		if err != nil || !slices.Equal(got, want) || (overCQL.count > 0) != c.differ {
			t.Errorf("%s: got %d of %d cells with %d scans over CQL, and %v", name, len(got), len(want), overCQL.count, err)
		}
	}
}

func TestCQLTakesOver(t *testing.T) {
	t.Parallel()
	tb := newLocalTable(t, neverCompacts)
	tb.writeAsALoad(40)
	takesOver := func(opt Options, prepare func(*Reader), cause string) {
		t.Helper()
		var notices []string
		opt.Notice = func(text string) { notices = append(notices, text) }
		files := tb.open(opt)
		prepare(files)
		tb.compare(files)
		if len(notices) != 2 || !strings.HasPrefix(notices[1], "scan: cql from here on") || !strings.Contains(notices[1], cause) {
			t.Errorf("expected to hear once that CQL took over, and of %q, but heard %q", cause, notices)
		}
		if files.ScansFiles() {
			t.Error("the reader still claims to scan files")
		}
	}
	takesOver(Options{Memory: 1}, func(*Reader) {}, "within this --memory")
	takesOver(Options{}, func(r *Reader) { r.opt.TempDir += "/gone" }, "no such file")
	node := &tb.session.Ring.Nodes[0]
	port := node.StoragePort
	takesOver(Options{}, func(*Reader) { node.StoragePort = testservers.FreePort(t) }, "cannot be reached from here")
	node.StoragePort = port

	tb.exec("ALTER TABLE edgestore ADD other int")
	tb.exec("INSERT INTO edgestore (key, column1, value, other) VALUES (0x01, 0x02, 0x03, 4)")
	takesOver(Options{}, func(*Reader) {}, "other columns than JanusGraph's")
	err := tb.open(Options{Required: true}).Scan(t.Context(), everything, func(*store.Cell) bool {
		t.Error("a scan that failed gave a cell")
		return false
	})
	if !errors.Is(err, fetched.ErrNotUnderstood) {
		t.Errorf("a scan that must use files ended with %v", err)
	}
}

func TestASmallTableIsLeftToCQL(t *testing.T) {
	t.Parallel()
	tb := newLocalTable(t, neverCompacts+" AND compression = {'enabled': false}")
	open := func() *Reader {
		reader, err := Open(t.Context(), direct.New(tb.session), tb.session, Options{Workers: 64})
		must(t, err)
		return reader
	}
	tb.writeAsALoad(5)
	tb.scan(tb.open(Options{Required: true}), everything) // which flushes
	if open() != nil {
		t.Error("files were chosen for a few rows")
	}
	for i := range 6 {
		tb.exec("INSERT INTO edgestore (key, column1, value) VALUES (?, 0x, ?)", []byte{byte(i)}, slices.Repeat([]byte{1}, 1<<20))
	}
	tb.scan(tb.open(Options{Required: true}), everything)
	reader := open()
	if reader == nil || !reader.ScansFiles() {
		t.Fatalf("files were not chosen for 6 MiB on the local Cassandra: %+v", reader)
	}
	if ranges := len(reader.Ranges(6)); ranges != 4 {
		t.Errorf("6 MiB in 6 rows are cut into %d ranges for 64 workers", ranges)
	}
}
