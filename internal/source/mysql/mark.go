package mysql

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
)

// Mark is how a source stood when a job read it.
type Mark struct {
	// Value is the highest of the watermark column, or empty if no row had one. Rows is the number of rows that had it.
	Value string `json:"value,omitempty"`
	Rows  int64  `json:"rows,omitempty"`
	// Layout sums up the primary key and the columns' types. Receipts of one layout mean nothing under another.
	Layout string `json:"layout,omitempty"`
	// Hashes is only in version 1 of the ledger, which has no receipts: eight bytes for each of the Rows, if they are few.
	Hashes []byte `json:"hashes,omitempty"`
}

// argument keeps MySQL from comparing a large integer as a DOUBLE.
func (m *Mark) argument() any {
	if n, err := strconv.ParseInt(m.Value, 10, 64); err == nil {
		return n
	}
	if n, err := strconv.ParseUint(m.Value, 10, 64); err == nil {
		return n
	}
	return m.Value
}

// rank orders the values of a watermark. The zero rank, which is the lowest, is that of NULL and of a zero date.
type rank struct {
	class int // 1, or 2 for a number beyond int64
	n     int64
}

func rankOf(text []byte) rank {
	if len(text) == 0 {
		return rank{}
	}
	if len(text) >= len("2006-01-02") && text[4] == '-' {
		if at, ok := moment(text); ok {
			return rank{1, at.UnixMicro()}
		}
		return rank{}
	}
	n := integer(text)
	if n < 0 && text[0] != '-' {
		return rank{2, n}
	}
	return rank{1, n}
}

func (r rank) compare(other rank) int {
	return cmp.Or(cmp.Compare(r.class, other.class), cmp.Compare(r.n, other.n))
}

// marker finds the Mark of rows that come in any order.
type marker struct {
	Mark
	top rank
}

func (m *marker) add(value []byte, at rank) {
	if at.compare(m.top) > 0 {
		m.top = at
		m.Value = string(value)
		m.Rows = 0
	}
	if at == m.top && at != (rank{}) {
		m.Rows++
	}
}

// bareMark tells which rows were taken by a Mark alone, for want of receipts. It cannot see a row that came late.
type bareMark struct {
	top      rank
	ties     map[uint64]int // how many rows at the top had each hash
	allTaken bool           // at the top
}

func newBareMark(m *Mark) *bareMark {
	bare := &bareMark{top: rankOf([]byte(m.Value)), ties: map[uint64]int{}, allTaken: len(m.Hashes) == 0}
	for hash := range slices.Chunk(m.Hashes, 8) {
		bare.ties[binary.BigEndian.Uint64(hash)]++
	}
	return bare
}

func (b *bareMark) took(at rank, hash uint64) bool {
	switch {
	case at != b.top:
		return at.compare(b.top) < 0
	case b.ties[hash] > 0:
		b.ties[hash]--
		return true
	}
	return b.allTaken
}
