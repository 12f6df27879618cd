// Package shuffle is the pass that puts rows in Cassandra's order: by token, then row key, then column.
//
// Rows are scattered over bins by the top bits of their token. When a bin's turn comes, it is scattered once more, into
// pieces that are sorted within the processor's cache. A bin too large for memory is first split into smaller ones.
// What no split can shrink, such as a vertex with millions of edges, goes through a merge sort on disk.
//
// A row of edgestore may travel as a compact record, which an Expander turns into cells once it is in order. That yields rows of
// graphindex too, so all of edgestore is sorted first.
//
// Sorter.Sort is one task. A Shuffle is the exchange, and the driver, for one machine.
package shuffle

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Shuffle holds the rows of a job.
type Shuffle struct {
	space   *work.Space
	plan    *Plan
	bins    [janus.Tables]*spill.Bins
	writers []*Writer
	sorters []*Sorter

	newExpander func(entries func(janus.Table, []byte)) Expander // nil if there are only rows
	unexpanded  atomic.Int64                                     // parts of edgestore that have not been drained
}

// New returns a shuffle for the given parts, of tables of about the given sizes. It drops the rows of other parts.
func New(space *work.Space, parts []store.Part, sizes [janus.Tables]int64) *Shuffle {
	var counts [janus.Tables]int
	for t := range counts {
		counts[t] = space.BinsFor(sizes[t])
		// Only the larger table may have as many bins as a worker can fill.
		if t != slices.Index(sizes[:], slices.Max(sizes[:])) {
			counts[t] = min(counts[t], space.MaxBins/2)
		}
	}
	s := &Shuffle{space: space, plan: NewPlan(parts, counts), sorters: make([]*Sorter, space.Workers)}
	for _, part := range parts {
		if part.Table == janus.EdgeStore {
			s.unexpanded.Add(1)
		}
	}
	for t := range s.bins {
		s.bins[t] = space.NewBins(space.Workers, s.plan.Bins(janus.Table(t)))
	}
	for worker := range space.Workers {
		w := &Writer{Plan: s.plan}
		for t, bins := range s.bins {
			w.Out[t] = bins.Lane(worker)
		}
		s.writers = append(s.writers, w)
	}
	return s
}

// Writer returns the one that the tasks of a worker write to.
func (s *Shuffle) Writer(worker int) *Writer { return s.writers[worker] }

// ExpandBy says how to read the compact records. Each expander is given the function that takes its rows of graphindex.
func (s *Shuffle) ExpandBy(newExpander func(entries func(janus.Table, []byte)) Expander) {
	s.newExpander = newExpander
}

// Filter is Plan.Filter.
func (s *Shuffle) Filter() func(rowKey uint64) bool { return s.plan.Filter() }

// CellBytes is the size of all cells that were added as rows, as sinks get them.
func (s *Shuffle) CellBytes() (bytes int64) {
	for _, w := range s.writers {
		bytes += w.CellBytes
	}
	return bytes
}

// Size returns a part's bytes, and its rows as they were added: at least as many as it has partitions.
func (s *Shuffle) Size(part store.Part) (bytes, rows int64) {
	for _, in := range s.input(part) {
		bytes += in.Size()
		rows += in.Records()
	}
	return bytes, rows
}

// Drain sorts a part on a worker, which must have no other task at the time. All parts of edgestore come first.
func (s *Shuffle) Drain(ctx context.Context, worker int, part store.Part, sink store.Sink) error {
	if s.sorters[worker] == nil {
		s.sorters[worker] = NewSorter(s.space)
	}
	var expander Expander
	if part.Table == janus.EdgeStore {
		defer s.unexpanded.Add(-1)
		if s.newExpander != nil {
			expander = s.newExpander(s.writers[worker].Add)
		}
	} else if s.unexpanded.Load() > 0 {
		return errors.New("internal error: graphindex is sorted before edgestore has given all its entries")
	}
	return s.sorters[worker].Sort(ctx, s.plan, part, s.input(part), expander, sink)
}

func (s *Shuffle) input(part store.Part) (bins []exchange.In) {
	first, end := s.plan.BinsOf(part)
	for bin := first; bin < end; bin++ {
		bins = append(bins, exchange.Bin(s.bins[part.Table], bin))
	}
	return bins
}
