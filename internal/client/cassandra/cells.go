package cassandra

import (
	"context"
	"math"
	"slices"

	"jgload/internal/sstable"
)

// Cell is one row of a table. Its slices are reused for the next one.
type Cell struct {
	Key, Column, Value []byte
	Time               int64
	// TTL is the seconds that the cell has left, or 0 if it does not expire. Only ScanWithTTL sets it.
	TTL int
}

// UnknownTTL is for other readers of cells than this package's.
const UnknownTTL = -1

// TokenRange is the tokens from First to Last, both included.
type TokenRange struct{ First, Last int64 }

// SplitRing cuts all tokens into a power of two of equal ranges.
func SplitRing(n int) []TokenRange {
	ranges := make([]TokenRange, n)
	width := math.MaxUint64/uint64(n) + 1
	for i := range ranges {
		first := math.MinInt64 + int64(uint64(i)*width)
		ranges[i] = TokenRange{first, first + int64(width-1)}
	}
	return ranges
}

// Rows reads of each row the given columns, or else those from one up to another, and at most limit if that is not 0.
func (s *Session) Rows(ctx context.Context, table string, keys, columns [][]byte, from, until []byte, limit int, yield func(*Cell) bool) error {
	if len(keys) == 0 {
		return nil
	}
	return s.read(ctx, selection{table: table, keys: keys, columns: columns, from: from, until: until, perRow: limit}, yield)
}

// First reads the first few cells of a row.
func (s *Session) First(ctx context.Context, table string, key []byte, n int, yield func(*Cell) bool) error {
	return s.Rows(ctx, table, [][]byte{key}, nil, nil, nil, n, yield)
}

// Between reads the cells of a row from one column up to, but not including, another.
func (s *Session) Between(ctx context.Context, table string, key, from, until []byte, yield func(*Cell) bool) error {
	return s.Rows(ctx, table, [][]byte{key}, nil, from, until, 0, yield)
}

// After is the first column that sorts after all that start with prefix.
func After(prefix []byte) []byte {
	next := slices.Clone(prefix)
	for next[len(next)-1] == 0xff {
		next = next[:len(next)-1]
	}
	next[len(next)-1]++
	return next
}

// Scan reads a range of rows in order: the given columns, or all if there are none.
func (s *Session) Scan(ctx context.Context, table string, tokens TokenRange, columns [][]byte, yield func(*Cell) bool) error {
	return s.read(ctx, selection{table: table, tokens: tokens, columns: columns}, yield)
}

// ScanUntil is Scan for the columns before until. Its cells have no time.
func (s *Session) ScanUntil(ctx context.Context, table string, tokens TokenRange, until []byte, yield func(*Cell) bool) error {
	return s.read(ctx, selection{table: table, tokens: tokens, until: until, timeless: true}, yield)
}

// ScanWithTTL is ScanUntil with each cell's time and TTL.
func (s *Session) ScanWithTTL(ctx context.Context, table string, tokens TokenRange, until []byte, yield func(*Cell) bool) error {
	return s.read(ctx, selection{table: table, tokens: tokens, until: until, withTTL: true}, yield)
}

// Keys reads the first n row keys of a range.
func (s *Session) Keys(ctx context.Context, table string, tokens TokenRange, n int, yield func(key []byte, token int64)) error {
	return s.read(ctx, selection{table: table, tokens: tokens, perRow: 1, timeless: true, pageSize: n}, func(c *Cell) bool {
		yield(c.Key, sstable.Token(c.Key))
		n--
		return n > 0
	})
}
