package sstable

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func packRow(rows, column, value []byte) []byte {
	rows = append(binary.AppendUvarint(rows, uint64(len(column))), column...)
	return append(binary.AppendUvarint(rows, uint64(len(value))), value...)
}

func TestAddRowsWritesTheBytesOfAddRow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(sizes ...int) []byte {
		b := make([]byte, random.IntN(sizes[random.IntN(len(sizes))]+1))
		for i := range b {
			b[i] = byte(random.IntN(6))
		}
		return b
	}
	var keys [][]byte
	for i := range 300 {
		keys = append(keys, binary.BigEndian.AppendUint64(nil, uint64(i)))
	}
	slices.SortFunc(keys, func(a, b []byte) int { return int(Token(a)>>1 - Token(b)>>1) })

	one, many := newWriter(1, 64, false), newWriter(1, 64, false)
	for i, key := range keys {
		columns := make([][]byte, []int{1, 20, 20, 20, 9000}[i%5])
		for c := range columns {
			columns[c] = append(text(7, 7, 17, 200), 1)
		}
		slices.SortFunc(columns, bytes.Compare)
		one.StartPartition(Token(key), key)
		many.StartPartition(Token(key), key)
		rows := make([]byte, 0, random.IntN(2)<<20)
		for _, column := range slices.CompactFunc(columns, bytes.Equal) {
			value := text(0, 0, 50, 50, 50, 300)
			one.AddRow(column, value)
			if rows = packRow(rows, column, value); random.IntN(500) == 0 {
				many.AddRows(rows)
				rows = rows[:0]
			}
		}
		many.AddRows(rows)
	}
	want, err := one.finish()
	if err != nil {
		t.Fatal(err)
	}
	got, err := many.finish()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAddRowsRefusesDisorder(t *testing.T) {
	for _, second := range []string{"a", "b"} {
		w := newWriter(1, 64, false)
		w.StartPartition(Token([]byte("k")), []byte("k"))
		w.AddRows(packRow(packRow(make([]byte, 0, 1024), []byte("b"), nil), []byte(second), nil))
		if w.Err() == nil {
			t.Errorf("took %q after b", second)
		}
	}
}
