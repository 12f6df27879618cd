//go:build servers

package filescan

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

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
		reader, err := Open(t.Context(), direct.New(tb.session), tb.session, Options{Workers: 2})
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
	if reader := open(); reader == nil || !reader.ScansFiles() {
		t.Errorf("files were not chosen for 6 MiB on the local Cassandra: %+v", reader)
	}
}
