//go:build servers

package sstable

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"jgload/internal/client/deliver"
	"jgload/internal/sstable/sstabletest"
)

// variedShape has keys of every short length, each size of column and value at which the encoding
// changes, and partitions that end before, at and after the end of an index block.
func variedShape() []partition {
	random := rand.New(rand.NewPCG(3, 3))
	partitions := wideShape(300)
	for size := 1; size <= 70; size++ {
		for i := range 10 {
			key := randomBytes(random, size)
			key[0] = byte(25*i + 1)
			partitions = append(partitions, partition{key: key, rows: []row{{randomBytes(random, 1+i), randomBytes(random, i)}}})
		}
	}
	for _, keySize := range []int{113, 114, 300, maxKeySize} {
		p := partition{key: randomBytes(random, keySize)}
		for _, size := range []int{0, 1, 126, 127, 128, 16383, 16384, maxColumnSize} {
			p.rows = append(p.rows, row{randomBytes(random, size), randomBytes(random, 7)})
		}
		for size := range 135 {
			p.rows = append(p.rows, row{[]byte{7, byte(size)}, randomBytes(random, size)})
		}
		partitions = append(partitions, p)
	}
	for size := indexBlockSize - 20; size < indexBlockSize-8; size++ {
		value := bytes.Repeat([]byte{9}, size)
		partitions = append(partitions,
			partition{key: fmt.Append(nil, "one", size), rows: []row{{[]byte{1}, value}}},
			partition{key: fmt.Append(nil, "two", size), rows: []row{{[]byte{1}, value}, {[]byte{2}, value}}})
	}
	large := partition{key: largeKey}
	for i := range 40_000 {
		large.rows = append(large.rows, row{be.AppendUint32(nil, uint32(2*i)), randomText(random, i%40)})
	}
	return sorted(append(partitions, large, partition{key: []byte("big value"), rows: []row{{[]byte{1}, randomBytes(random, 3<<20)}}}))
}

// node is a table on the real Cassandra.
type node struct {
	*sstabletest.Keyspace
	table string
}

func (n node) rows(t *testing.T, timestamp int64, p partition, condition string, values ...any) (rows []row) {
	t.Helper()
	cql := fmt.Sprintf("SELECT token(key), writetime(value), column1, value FROM %s.%s WHERE key = ? %s", n.Name, n.table, condition)
	iter := n.Session.Query(cql, append([]any{p.key}, values...)...).Iter()
	for {
		var r row
		var token, written int64
		if !iter.Scan(&token, &written, &r.column, &r.value) {
			break
		}
		if token != p.token || written != timestamp {
			t.Fatalf("key %.40x: token %d and time %d, want %d and %d", p.key, token, written, p.token, timestamp)
		}
		rows = append(rows, r)
	}
	if err := iter.Close(); err != nil {
		t.Fatal(err)
	}
	return rows
}

func sameRows(a, b []row) bool {
	return slices.EqualFunc(a, b, func(a, b row) bool { return bytes.Equal(a.column, b.column) && bytes.Equal(a.value, b.value) })
}

func (n node) wantPartitions(t *testing.T, timestamp int64, partitions []partition) {
	t.Helper()
	for _, p := range partitions {
		if got := n.rows(t, timestamp, p, ""); !sameRows(got, p.rows) {
			t.Fatalf("key %.40x: read %d rows that are not the %d written", p.key, len(got), len(p.rows))
		}
	}
}

// base finds the table's only file set among the node's data.
func (n node) base(t *testing.T) string {
	t.Helper()
	printed := sstabletest.RunTool(t, "NodeTool", "getsstables", n.Name, n.table, hex.EncodeToString(largeKey))
	found := regexp.MustCompile(`(?m)^(/.*)-Data\.db$`).FindAllStringSubmatch(printed, -1)
	if len(found) != 1 {
		t.Fatalf("want one file, got:\n%s", printed)
	}
	return found[0][1]
}

func TestCassandraReadsOurFiles(t *testing.T) {
	keyspace := sstabletest.NewKeyspace(t)
	importer := must(deliver.StartImport(t.Context(), deliver.Options{Home: sstabletest.Home(t)}, deliver.ImportOptions{}))
	defer importer.Close()
	now := time.Date(2026, 1, 2, 3, 4, 5, 678_901_235, time.UTC)
	timestamp, partitions := now.UnixMicro(), variedShape()

	n := node{keyspace, "varied"}
	keyspace.CreateTable(t, n.table)
	dir := keyspace.Folder(t, n.table)
	ours := write(t, t.TempDir(), 1, timestamp, partitions)
	delivered := write(t, dir, 1, timestamp, partitions)
	written := map[string]time.Time{}
	for _, name := range []string{"-Filter.db", "-Summary.db"} {
		written[name] = must(os.Stat(delivered.Base + name)).ModTime()
	}
	if err := importer.Deliver(t.Context(), n.Name, n.table, dir); err != nil {
		t.Fatal(err)
	}

	t.Run("every key, by our filter and summary", func(t *testing.T) {
		n.wantPartitions(t, timestamp, partitions)
		base := n.base(t)
		for name, at := range written {
			if !must(os.Stat(base + name)).ModTime().Equal(at) {
				t.Errorf("the node rebuilt %s", name)
			}
		}
	})

	t.Run("slices of a large partition", func(t *testing.T) {
		large := partitions[slices.IndexFunc(partitions, func(p partition) bool { return bytes.Equal(p.key, largeKey) })]
		random := rand.New(rand.NewPCG(4, 4))
		for range 25 {
			from := random.IntN(len(large.rows) - 3000)
			want := slices.Clone(large.rows[from : from+1+random.IntN(3000)])
			first, last := want[0].column, want[len(want)-1].column
			if got := n.rows(t, timestamp, large, "AND column1 >= ? AND column1 <= ?", first, last); !sameRows(got, want) {
				t.Fatalf("forward from %x to %x: %d rows, want %d", first, last, len(got), len(want))
			}
			slices.Reverse(want)
			if got := n.rows(t, timestamp, large, "AND column1 >= ? AND column1 <= ? ORDER BY column1 DESC", first, last); !sameRows(got, want) {
				t.Fatalf("back from %x to %x: %d rows, want %d", last, first, len(got), len(want))
			}
			if got := n.rows(t, timestamp, large, "AND column1 = ?", last); !sameRows(got, want[:1]) {
				t.Fatalf("column %x: got %x", last, got)
			}
		}
	})

	t.Run("verify and compact", func(t *testing.T) {
		sstabletest.RunTool(t, "NodeTool", "verify", "--force", "--extended-verify", n.Name, n.table)
		sstabletest.RunTool(t, "NodeTool", "compact", n.Name, n.table)
		n.wantPartitions(t, timestamp, partitions)
		compareWithCassandras(t, ours, n.base(t), partitions)
	})

	for unit, timestamp := range map[string]int64{"milli": now.UnixMilli(), "nano": now.UnixNano()} {
		t.Run(unit+"seconds", func(t *testing.T) {
			n, partitions := node{keyspace, unit}, wideShape(20)
			keyspace.CreateTable(t, n.table)
			dir := keyspace.Folder(t, n.table)
			write(t, dir, 1, timestamp, partitions)
			if err := importer.Deliver(t.Context(), n.Name, n.table, dir); err != nil {
				t.Fatal(err)
			}
			// An older deletion must lose, and a newer one win.
			remove := "DELETE FROM " + n.Name + "." + n.table + " USING TIMESTAMP ? WHERE key = ?"
			keyspace.Exec(t, remove, timestamp-1, partitions[0].key)
			keyspace.Exec(t, remove, timestamp+1, partitions[1].key)
			partitions[1].rows = nil
			n.wantPartitions(t, timestamp, partitions)
		})
	}
}

// compareWithCassandras holds our files against those that the node wrote for the same rows.
func compareWithCassandras(t *testing.T, ours Info, theirs string, partitions []partition) {
	for _, name := range []string{"-Index.db", "-Summary.db"} {
		if !bytes.Equal(must(os.ReadFile(ours.Base+name)), must(os.ReadFile(theirs+name))) {
			t.Errorf("%s differs from Cassandra's", name)
		}
	}
	plain := func(base string) []byte {
		chunks := must(openChunks(base))
		defer chunks.file.Close()
		return must(io.ReadAll(chunks))
	}
	if !bytes.Equal(plain(ours.Base), plain(theirs)) {
		t.Error("Data.db decompresses to other bytes than Cassandra's")
	}

	theirFilter := must(os.ReadFile(theirs + "-Filter.db"))
	filter := newFilter((len(theirFilter) - filterHeadSize) / 8)
	for _, p := range partitions {
		filter.add(murmur3(p.key))
	}
	if !bytes.Equal(filter.encode(), theirFilter) {
		t.Error("a filter of the same size differs from Cassandra's")
	}

	// Cassandra's sketch of so few keys is sparse and ours dense, so their estimates differ a little.
	differing := regexp.MustCompile(`(?m)^(SSTable:|Compression ratio|Estimated cardinality|Originating host id).*\n`)
	view := func(base string) string { return sstabletest.RunTool(t, "SSTableMetadataViewer", base+"-Data.db") }
	ourView, theirView := view(ours.Base), view(theirs)
	if differing.ReplaceAllString(ourView, "") != differing.ReplaceAllString(theirView, "") {
		ourLines := strings.Split(differing.ReplaceAllString(ourView, ""), "\n")
		t.Errorf("statistics differ; ours alone have %.300q", slices.DeleteFunc(ourLines, func(line string) bool { return strings.Contains(theirView, line) }))
	}
	ratio := float64(ours.Components[dataFile].Size) / float64(ours.PlainBytes)
	for label, want := range map[string]float64{"Estimated cardinality:": float64(len(partitions)), "Compression ratio:": ratio} {
		var got float64
		_, rest, _ := strings.Cut(ourView, label)
		if _, err := fmt.Sscan(rest, &got); err != nil || got < 0.97*want || got > 1.03*want {
			t.Errorf("%s %v (%v), want about %v", label, got, err, want)
		}
	}
}
