// Package reread answers many questions about rows by one scan of their table, in place of a look-up for each.
//
// The questions go to bins by the token of their row. A task sorts one bin into Cassandra's order, and walks it beside the scan
// of the bin's ranges. So it holds one answer at a time, and sees the table as it is then.
package reread

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"sort"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/sstable"
	"jgload/internal/stage/exchange"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Set is the questions for one scan.
type Set struct {
	space  *work.Space
	graph  *stored.Graph
	table  janus.Table
	ranges []store.TokenRange
	bins   *spill.Bins
	askers []asker
}

// asker is what one worker needs to ask.
type asker struct {
	key, record []byte
	until       []byte // the end of all its slices
	_           [64]byte
}

// New returns a set for about so many questions, or nil if it is better to look each of them up.
func New(ctx context.Context, space *work.Space, graph *stored.Graph, reach stored.Reach, questions int64) (*Set, error) {
	ranges, err := graph.RangesInPlaceOf(ctx, reach, questions)
	if ranges == nil {
		return nil, err
	}
	// Whoever asks may have all the bins open that a pass is allowed.
	bins := min(len(ranges), max(space.MaxBins/8, 1))
	return &Set{
		space: space, graph: graph, table: reach.Table(), ranges: ranges,
		bins: space.NewBins(space.Workers, bins), askers: make([]asker, space.Workers),
	}, nil
}

// Ask asks for the cells of a row From one column Until another. Two slices of a row must be the same, or not overlap.
// The note comes back with the answer.
func (s *Set) Ask(worker int, row []byte, slice store.Slice, note []byte) {
	a := &s.askers[worker]
	if bytes.Compare(slice.Until, a.until) > 0 {
		a.until = append(a.until[:0], slice.Until...)
	}
	token := sstable.Token(row)
	a.record = binary.BigEndian.AppendUint64(a.record[:0], uint64(token)^1<<63)
	for _, field := range [...][]byte{row, slice.From, slice.Until} {
		a.record = janus.AppendField(a.record, field)
	}
	a.record = append(a.record, note...)
	at := sort.Search(len(s.ranges), func(i int) bool { return s.ranges[i].Last >= token })
	s.bins.Lane(worker)[s.binOf(at)].Append(a.record)
}

// AskVertex is Ask for the row of a vertex.
func (s *Set) AskVertex(worker int, vertex uint64, slice store.Slice, note []byte) {
	a := &s.askers[worker]
	a.key = s.graph.IDs.AppendRowKey(a.key[:0], vertex)
	s.Ask(worker, a.key, slice, note)
}

func (s *Set) binOf(tokenRange int) int { return tokenRange * s.bins.Len() / len(s.ranges) }

// Answer gives each question its answer, on all workers at once, and frees them. Both are valid only during a call.
func (s *Set) Answer(ctx context.Context, answer func(worker int, note []byte, cells stored.Cells) error) error {
	s.bins.Finish()
	defer s.bins.Discard()
	scan := store.Scan{Table: s.table, Detail: store.WithTimes}
	scan.Until = slices.MaxFunc(s.askers, func(a, b asker) int { return bytes.Compare(a.until, b.until) }).until
	sorters := make([]*spill.Sorter, s.space.Workers)
	for worker := range sorters {
		sorters[worker] = s.space.NewSorter(byPlace, s.space.Area/2)
	}
	return s.space.Each(ctx, s.bins.Len(), func(ctx context.Context, worker, bin int) error {
		in := exchange.Bin(s.bins, bin)
		sorters[worker].Expect(in.Records(), in.Size())
		for record := range in.Drain {
			sorters[worker].Add(record)
		}
		next, stop := iter.Pull(sorters[worker].Sorted)
		defer stop()
		w := &walk{next: next, answer: func(note []byte, cells stored.Cells) error { return answer(worker, note, cells) }}
		return s.walkBin(ctx, bin, scan, w)
	})
}

func (s *Set) walkBin(ctx context.Context, bin int, scan store.Scan, w *walk) error {
	w.advance()
	for i, tokens := range s.ranges {
		if s.binOf(i) != bin || !w.isOpen() || w.open.token > tokens.Last {
			continue
		}
		scan.Tokens = tokens
		if err := s.graph.Cells.Scan(ctx, scan, w.take); err != nil {
			return fmt.Errorf("reading %s: %w", s.table, err)
		}
		for w.isOpen() && w.open.token <= tokens.Last {
			w.close()
		}
	}
	return w.err
}

// place is a row's place in a scan.
type place struct {
	token int64
	row   []byte
}

func (p *place) compare(other *place) int {
	if p.token != other.token {
		return cmp.Compare(p.token, other.token)
	}
	return bytes.Compare(p.row, other.row)
}

type question struct {
	place
	from, until, note []byte
}

func parse(record []byte) (q question) {
	q.token = int64(binary.BigEndian.Uint64(record) ^ 1<<63)
	q.row, record = janus.NextField(record[8:])
	q.from, record = janus.NextField(record)
	q.until, q.note = janus.NextField(record)
	return q
}

var byPlace = spill.Order{Rank: binary.BigEndian.Uint64, Compare: func(a, b []byte) int {
	x, y := parse(a), parse(b)
	return cmp.Or(bytes.Compare(x.row, y.row), bytes.Compare(x.from, y.from))
}}
