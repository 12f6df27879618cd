package spill

import (
	"bytes"
	"cmp"
	"container/heap"
	"encoding/binary"
	"iter"
	"slices"
)

// Order sorts records by a number that is cheap to compare, and those that share it by Compare.
type Order struct {
	Rank    func(record []byte) uint64
	Compare func(a, b []byte) int
}

// ByBytes orders records of at least eight bytes as bytes.Compare does.
var ByBytes = Order{Rank: binary.BigEndian.Uint64, Compare: bytes.Compare}

// maxMergeWidth bounds the pages that a merge holds.
const maxMergeWidth = 64

// Sorter sorts any number of records in bounded memory. It belongs to one goroutine.
type Sorter struct {
	store  *Store
	order  Order
	memory int
	data   []byte
	items  []item
	runs   []*Stream

	largest int // record
}

type item struct {
	rank       uint64
	start, end uint32
}

const itemSize = 16

// NewSorter returns a sorter that holds about so many bytes.
func (s *Store) NewSorter(order Order, memory int64) *Sorter {
	// Half is left for the copies that growing slices make.
	return &Sorter{store: s, order: order, memory: int(min(memory/2, 1<<30))}
}

// Expect makes room at once for so many records of so many bytes in all, if they fit. Growing would copy them several times.
func (s *Sorter) Expect(records, bytes int64) {
	if bytes+records*itemSize <= int64(s.memory) {
		s.data = slices.Grow(s.data, int(bytes))
		s.items = slices.Grow(s.items, int(records))
	}
}

// Add adds a copy of a record.
func (s *Sorter) Add(record []byte) {
	if len(s.items) > 0 && len(s.data)+len(record)+len(s.items)*itemSize > s.memory {
		s.spillRun()
	}
	s.largest = max(s.largest, len(record))
	start := len(s.data)
	s.data = append(s.data, record...)
	s.items = append(s.items, item{s.order.Rank(record), uint32(start), uint32(len(s.data))})
}

func (s *Sorter) sortedInMemory(yield func([]byte) bool) {
	slices.SortFunc(s.items, func(a, b item) int {
		if a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		return s.order.Compare(s.data[a.start:a.end], s.data[b.start:b.end])
	})
	for _, it := range s.items {
		if !yield(s.data[it.start:it.end]) {
			break
		}
	}
	s.data, s.items = s.data[:0], s.items[:0]
}

func (s *Sorter) spillRun() { s.addRun(s.sortedInMemory) }

func (s *Sorter) addRun(records iter.Seq[[]byte]) {
	run := s.store.NewStream()
	for record := range records {
		run.Append(record)
	}
	run.Finish()
	s.runs = append(s.runs, run)
}

// Sorted yields the records in order, each valid until the next, and leaves the sorter empty.
func (s *Sorter) Sorted(yield func([]byte) bool) {
	if len(s.runs) == 0 {
		s.largest = 0
		s.sortedInMemory(yield)
		return
	}
	s.spillRun()
	// A merge also holds a record of each run, so large ones are merged a few at a time.
	width := min(max(s.memory/max(s.largest, 1), 2), maxMergeWidth)
	s.largest = 0
	for len(s.runs) > width {
		s.addRun(s.mergeRuns(width))
	}
	s.mergeRuns(len(s.runs))(yield)
}

// Discard frees the records that have not been yielded.
func (s *Sorter) Discard() {
	for _, run := range s.runs {
		run.Discard()
	}
	s.runs = nil
	s.data = nil
	s.items = nil
}

func (s *Sorter) mergeRuns(n int) iter.Seq[[]byte] {
	readers := make([]*Reader, n)
	for i, run := range s.runs[:n] {
		readers[i] = run.Drain().Window(1)
	}
	s.runs = s.runs[n:]
	return Merge(readers, s.order)
}

// Merge yields the records of sorted streams in order, and closes the readers.
func Merge(readers []*Reader, order Order) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		h := &heads{order: order}
		for _, r := range readers {
			defer r.Close()
			if record, ok := r.Next(); ok {
				h.list = append(h.list, head{order.Rank(record), record, r})
			}
		}
		heap.Init(h)
		for len(h.list) > 0 && yield(h.list[0].record) {
			first := &h.list[0]
			if record, ok := first.reader.Next(); ok {
				first.rank, first.record = order.Rank(record), record
				heap.Fix(h, 0)
			} else {
				heap.Pop(h)
			}
		}
	}
}

type head struct {
	rank   uint64
	record []byte
	reader *Reader
}

type heads struct {
	order Order
	list  []head
}

func (h *heads) Len() int      { return len(h.list) }
func (h *heads) Swap(i, j int) { h.list[i], h.list[j] = h.list[j], h.list[i] }
func (h *heads) Push(x any)    { h.list = append(h.list, x.(head)) }

func (h *heads) Pop() any {
	h.list = h.list[:len(h.list)-1]
	return nil
}

func (h *heads) Less(i, j int) bool {
	a, b := &h.list[i], &h.list[j]
	if a.rank != b.rank {
		return a.rank < b.rank
	}
	return h.order.Compare(a.record, b.record) < 0
}
