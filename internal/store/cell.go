package store

import (
	"math"
	"slices"

	"jgload/internal/work"
)

// Cell is one column of one row. A reader reuses it and its slices for the next one.
type Cell struct {
	Key, Column, Value []byte
	Time               int64
	// TTL is the seconds that the cell has left, or 0 if it does not expire. Only a scan or a read WithTTLs is sure to set it.
	TTL int
}

// UnknownTTL is the TTL of a cell from a store that cannot tell.
const UnknownTTL = -1

// Slice is a part of each row: the Columns, or else those from one up to another, and of these at most Limit if that is set.
// Only a direct store takes an empty bound, which is none.
type Slice struct {
	Columns     [][]byte
	From, Until []byte
	Limit       int
	// Detail, if it is WithTTLs, has a read tell those too.
	Detail Detail
}

// Prefixed is the columns that start with prefix.
func Prefixed(prefix []byte) Slice { return Slice{From: prefix, Until: After(prefix)} }

// IndexEntries is all of a row of graphindex.
var IndexEntries = Prefixed([]byte{0})

// After is the first column that sorts after all that start with prefix.
func After(prefix []byte) []byte {
	next := slices.Clone(prefix)
	for next[len(next)-1] == 0xff {
		next = next[:len(next)-1]
	}
	next[len(next)-1]++
	return next
}

// Next is the first column that sorts after one.
func Next(column []byte) []byte { return append(slices.Clone(column), 0) }

// TokenRange is the tokens from First to Last, both included.
type TokenRange struct{ First, Last int64 }

// Split cuts the tokens into at most so many ranges, in order.
func (r TokenRange) Split(n int) (parts []TokenRange) {
	step := uint64(r.Last-r.First) / uint64(n)
	for uint64(r.Last-r.First) > step {
		parts = append(parts, TokenRange{r.First, r.First + int64(step)})
		r.First += int64(step) + 1
	}
	return append(parts, r)
}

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

// RangesFor cuts the ring for a scan of so many rows. No page size bounds a read that finds only deleted ones, and
// Cassandra gives up on it after some seconds.
func RangesFor(rows int64) []TokenRange {
	return SplitRing(work.PowerOfTwo(rows / 20_000))
}
