package shuffle_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"jgload/internal/janus"
	"jgload/internal/sstable"
	"jgload/internal/stage/shuffle"
	"jgload/internal/store"
)

// These row keys have the same token. Among 200M vertices, one graph in a thousand has such a pair.
const twin, otherTwin uint64 = 0x0a02062c9d84c8ea, 0x6a092976dc7a9262

// columnExpander reads records of a row key and a column. Each gives one cell, and an index entry whose key is the column.
type columnExpander struct{ entries func(janus.Table, []byte) }

func (columnExpander) RowKey(record []byte) uint64 { return binary.BigEndian.Uint64(record[1:]) }

func (x columnExpander) AppendCells(dst []byte, records [][]byte) ([]byte, bool) {
	if slices.ContainsFunc(records, func(record []byte) bool { return x.RowKey(record) != x.RowKey(records[0]) }) {
		return dst, false
	}
	for _, record := range slices.SortedFunc(slices.Values(records), bytes.Compare) {
		column := string(record[9:])
		dst = append(dst, row(column, "")...)
		x.entries(janus.GraphIndex, row(column, "entry", ""))
	}
	return dst, true
}

var wholeIndex = store.Part{Table: janus.GraphIndex, Of: 1}

func TestCompactRecordsBecomeCellsAndEntries(t *testing.T) {
	if sstable.TokenOfNumber(twin) != sstable.TokenOfNumber(otherTwin) {
		t.Fatal("the twins have different tokens")
	}
	const hub = 7
	for _, area := range []int64{4 << 10, 96 << 10, 64 << 20} {
		for _, percentAsRows := range []int{0, 20} {
			s := shuffle.New(newSpace(t, t.TempDir(), 1, area), []store.Part{whole, wholeIndex}, [janus.Tables]int64{})
			s.ExpandBy(func(entries func(janus.Table, []byte)) shuffle.Expander { return columnExpander{entries} })
			var cells, entries []cell
			r := rand.New(rand.NewPCG(1, 2))
			for i := range 3000 {
				rowKey := []uint64{hub, hub, twin, otherTwin, r.Uint64N(300)}[r.IntN(5)]
				key := binary.BigEndian.AppendUint64(nil, rowKey)
				column := fmt.Sprint("column", i*7%3001)
				cells = append(cells, cell{sstable.Token(key), string(key), column, ""})
				if r.IntN(100) < percentAsRows {
					s.Writer(0).Add(janus.EdgeStore, row(string(key), column, ""))
					continue
				}
				s.Writer(0).AddCompact(rowKey, slices.Concat([]byte{shuffle.CompactMark}, key, []byte(column)))
				entries = append(entries, cell{sstable.Token([]byte(column)), column, "entry", ""})
			}
			checkPart(t, s, 0, whole, cells)
			if _, made := s.Size(wholeIndex); made != int64(len(entries)) {
				t.Errorf("with an area of %d, %d records were expanded %d times", area, len(entries), made)
			}
			checkPart(t, s, 0, wholeIndex, entries)
		}
	}
}

func TestTheIndexCannotBeSortedBeforeItIsWhole(t *testing.T) {
	s := shuffle.New(newSpace(t, t.TempDir(), 1, 1<<20), []store.Part{whole, wholeIndex}, [janus.Tables]int64{})
	if err := s.Drain(t.Context(), 0, wholeIndex, &recorder{}); err == nil {
		t.Error("graphindex was sorted before edgestore")
	}
}
