// Package shuffle puts rows in Cassandra's order: by token, then row key, then column.
//
// Rows are scattered over bins by the top bits of their token. When a bin's turn comes, it is scattered once more, into
// pieces that are sorted within the processor's cache. A bin too large for memory is first split into smaller ones.
// What no split can shrink, such as a vertex with millions of edges, goes through a merge sort on disk.
package shuffle

import (
	"context"
	"math/bits"
	"slices"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/sstable"
	"jgload/internal/work"
)

// Part is one of the equal ranges of tokens in which a table is written. It is the unit of delivery and of resuming.
type Part struct {
	Table     janus.Table
	Index, Of int // Of is a power of two
}

// Tokens is the part's range.
func (p Part) Tokens() cassandra.TokenRange { return cassandra.SplitRing(p.Of)[p.Index] }

// Sink takes the cells of a part in order. The slices are valid only during a call.
type Sink interface {
	StartPartition(token int64, key []byte)
	// AddCells takes one or more cells, as they stand in a janus row.
	AddCells(cells []byte)
	// Err returns the reason to stop, if there is one.
	Err() error
}

// Shuffle holds the rows of a job.
type Shuffle struct {
	space   *work.Space
	tables  [janus.Tables]table
	sorters []*binSorter

	cellBytes []laneCount // nil unless they are counted
}

type table struct {
	bins   *spill.Bins
	shift  uint   // from an unsigned token to its bin
	wanted []bool // for each bin
}

// New returns a shuffle for the given parts, of tables of about the given sizes. It drops the rows of other parts.
func New(space *work.Space, parts []Part, sizes [janus.Tables]int64) *Shuffle {
	s := &Shuffle{space: space, sorters: make([]*binSorter, space.Workers)}
	for t := range s.tables {
		// Only the larger table may have as many bins as a worker can fill.
		bins := space.BinsFor(sizes[t])
		if t != slices.Index(sizes[:], slices.Max(sizes[:])) {
			bins = min(bins, space.MaxBins/2)
		}
		for _, part := range parts {
			bins = max(bins, part.Of)
		}
		s.tables[t] = table{space.NewBins(space.Workers, bins), 64 - uint(bits.TrailingZeros(uint(bins))), make([]bool, bins)}
	}
	for _, part := range parts {
		for bin, end := s.binsOf(part); bin < end; bin++ {
			s.tables[part.Table].wanted[bin] = true
		}
	}
	return s
}

func (s *Shuffle) binsOf(part Part) (first, end int) {
	each := s.tables[part.Table].bins.Len() / part.Of
	return part.Index * each, (part.Index + 1) * each
}

// rank is a row key's token, moved so that it sorts as an unsigned number.
func rank(key []byte) uint64 { return uint64(sstable.Token(key)) ^ 1<<63 }

func token(rank uint64) int64 { return int64(rank ^ 1<<63) }

// Lane takes one worker's rows.
type Lane struct {
	tables  *[janus.Tables]table
	streams [janus.Tables]spill.Lane
}

// Lane returns the lane of one worker.
func (s *Shuffle) Lane(lane int) *Lane {
	l := &Lane{tables: &s.tables}
	for t := range s.tables {
		l.streams[t] = s.tables[t].bins.Lane(lane)
	}
	return l
}

// Filter returns a test of whether a row is in one of the parts, or nil if all are.
func (s *Shuffle) Filter() func(t janus.Table, key []byte) bool {
	if !slices.ContainsFunc(s.tables[:], func(t table) bool { return slices.Contains(t.wanted, false) }) {
		return nil
	}
	return s.wants
}

func (s *Shuffle) wants(t janus.Table, key []byte) bool {
	return s.tables[t].wanted[rank(key)>>s.tables[t].shift]
}

// CountCells makes the emitters count for CellBytes.
func (s *Shuffle) CountCells() { s.cellBytes = make([]laneCount, s.space.Workers) }

type laneCount struct {
	n int64
	_ [56]byte // fills a cache line
}

// CellBytes is the size of all cells that were emitted to the parts, as sinks get them.
func (s *Shuffle) CellBytes() (bytes int64) {
	for _, lane := range s.cellBytes {
		bytes += lane.n
	}
	return bytes
}

// Emitter returns the Add of a worker's lane, which also counts if CountCells was called.
func (s *Shuffle) Emitter(lane int) func(t janus.Table, row []byte) {
	l := s.Lane(lane)
	if s.cellBytes == nil {
		return l.Add
	}
	return func(t janus.Table, row []byte) {
		if key, cells := janus.NextField(row); s.wants(t, key) {
			s.cellBytes[lane].n += int64(len(cells))
			l.Add(t, row)
		}
	}
}

// Add adds a row as janus.Encoder emits it.
func (l *Lane) Add(t janus.Table, row []byte) {
	key, _ := janus.NextField(row)
	if bin := rank(key) >> l.tables[t].shift; l.tables[t].wanted[bin] {
		l.streams[t][bin].Append(row)
	}
}

// Size returns a part's bytes, and its rows as they were added: at least as many as it has partitions.
func (s *Shuffle) Size(part Part) (bytes, rows int64) {
	for bin, end := s.binsOf(part); bin < end; bin++ {
		for _, stream := range s.tables[part.Table].bins.Bin(bin) {
			bytes, rows = bytes+stream.Size(), rows+stream.Records()
		}
	}
	return bytes, rows
}

// Drain sends a part to a sink and frees it, counting its bytes as progress. A lane belongs to one goroutine.
func (s *Shuffle) Drain(ctx context.Context, lane int, part Part, sink Sink) error {
	if s.sorters[lane] == nil {
		s.sorters[lane] = newBinSorter(s.space)
	}
	t := &s.tables[part.Table]
	var bins [][]*spill.Stream
	for bin, end := s.binsOf(part); bin < end; bin++ {
		bins = append(bins, t.bins.Bin(bin))
	}
	return s.sorters[lane].drainAll(ctx, bins, t.shift, sink)
}
