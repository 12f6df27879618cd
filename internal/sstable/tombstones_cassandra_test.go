//go:build servers

package sstable

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"jgload/internal/client/deliver"
	"jgload/internal/sstable/sstabletest"
)

// deleteAtRandom writes deletions for most rows of some partitions, and returns what they leave of cells with a timestamp.
// Some are too early to count, and some lie within a range.
func deleteAtRandom(t *testing.T, dir string, timestamp int64, deletedAt time.Time, partitions []partition) (Info, []partition) {
	random := rand.New(rand.NewPCG(5, 5))
	w := must(Create(dir, 2, Options{Timestamp: timestamp - 1, DeletedAt: deletedAt, ExpectedPartitions: len(partitions)}))
	var left []partition
	for _, p := range partitions {
		w.StartPartition(p.token, p.key)
		columnAt := func(i int) []byte {
			if i < 0 || i >= len(p.rows) {
				return nil
			}
			return p.rows[i].column
		}
		kept := partition{key: p.key, token: p.token}
		rangeEnd, rangeTime := -1, int64(0)
		for i := -1; i < len(p.rows); i++ {
			isGone := i < rangeEnd && rangeTime >= timestamp
			if i == len(p.rows)-1 || i >= 0 && random.IntN(3) > 0 {
				at := timestamp - 1 + 300*random.Int64N(2)
				if i < rangeEnd {
					at = timestamp + 1000 // a compaction would drop one that the range covers
				}
				if i >= rangeEnd || random.IntN(2) == 0 {
					w.DeleteRow(columnAt(i), at)
					isGone = isGone || at >= timestamp
				}
			}
			if i >= 0 && !isGone {
				kept.rows = append(kept.rows, p.rows[i])
			}
			if i >= rangeEnd && random.IntN(4) == 0 {
				rangeEnd = i + 1 + random.IntN(1+random.IntN(len(p.rows)/8+3))
				rangeTime = timestamp - 1 + random.Int64N(2)
				w.DeleteBetween(columnAt(i), columnAt(rangeEnd), rangeTime)
			}
		}
		left = append(left, kept)
	}
	return must(w.Close()), left
}

func TestCassandraReadsOurDeletions(t *testing.T) {
	keyspace := sstabletest.NewKeyspace(t)
	importer := must(deliver.StartImport(t.Context(), deliver.Options{Home: sstabletest.Home(t)}, deliver.ImportOptions{}))
	defer importer.Close()
	give := func(table, dir string) {
		if err := importer.Deliver(t.Context(), keyspace.Name, table, dir); err != nil {
			t.Fatal(err)
		}
	}
	now := time.Now()
	timestamp := now.UnixMicro()
	large := partition{key: largeKey}
	for i := range 40_000 {
		large.rows = append(large.rows, row{be.AppendUint32(nil, uint32(2*i)), []byte{1}})
	}
	partitions := sorted(append(wideShape(100), large))
	both, alone := node{keyspace, "both"}, node{keyspace, "alone"}
	var left []partition
	for _, n := range []node{both, alone} {
		keyspace.CreateTable(t, n.table)
		dir := keyspace.Folder(t, n.table)
		if n == both {
			write(t, dir, 1, timestamp, partitions)
		}
		_, left = deleteAtRandom(t, dir, timestamp, now, partitions)
		give(n.table, dir)
	}

	both.wantPartitions(t, timestamp, left)
	// A slice may start in an index block that begins within a range.
	large = left[slices.IndexFunc(left, func(p partition) bool { return string(p.key) == string(largeKey) })]
	for first := uint32(0); first < 80_000; first += 3001 {
		from, to := be.AppendUint32(nil, first), be.AppendUint32(nil, first+4000)
		want := slices.DeleteFunc(slices.Clone(large.rows), func(r row) bool { return before(r.column, from) || before(to, r.column) })
		if got := both.rows(t, timestamp, large, "AND column1 >= ? AND column1 <= ?", from, to); !sameRows(got, want) {
			t.Fatalf("forward from %x: %d rows, want %d", from, len(got), len(want))
		}
		slices.Reverse(want)
		if got := both.rows(t, timestamp, large, "AND column1 >= ? AND column1 <= ? ORDER BY column1 DESC", from, to); !sameRows(got, want) {
			t.Fatalf("back from %x: %d rows, want %d", to, len(got), len(want))
		}
	}

	sstabletest.RunTool(t, "NodeTool", "verify", "--force", "--extended-verify", keyspace.Name)
	sstabletest.RunTool(t, "NodeTool", "compact", keyspace.Name)
	both.wantPartitions(t, timestamp, left)
	ours, _ := deleteAtRandom(t, t.TempDir(), timestamp, now, partitions)
	compareWithCassandras(t, ours, alone.base(t), partitions)
}
