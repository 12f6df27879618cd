package shuffle

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/stage/radix"
	"jgload/internal/store"
)

const (
	// shortCell is the size up to which a cell is copied as one block.
	shortCell = 16
	// maxBatch bounds the cells that go to the sink at once.
	maxBatch = 32 << 10
)

// cellSorter orders the cells of one partition. An item's key is the first eight bytes of its column.
type cellSorter struct {
	cells  []item
	sorter radix.Sorter[span]
	batch  []byte
}

func (s *cellSorter) reset()      { s.cells = s.cells[:0] }
func (s *cellSorter) size() int64 { return 2 * itemSize * int64(len(s.cells)) }

// add adds the cells that lie between two offsets of data.
func (s *cellSorter) add(data []byte, start, end int) {
	for start < end {
		column, rest := janus.NextField(data[start:])
		_, rest = janus.NextField(rest)
		next := len(data) - len(rest)
		leading := binary.BigEndian.Uint64(column[:8]) &^ (^uint64(0) >> (8 * uint(len(column))))
		s.cells = append(s.cells, newItem(leading, start, next))
		start = next
	}
}

func compareColumns(a, b []byte) int {
	a, _ = janus.NextField(a)
	b, _ = janus.NextField(b)
	return bytes.Compare(a, b)
}

func (s *cellSorter) drain(data []byte, sink store.Sink) error {
	switch len(s.cells) {
	case 0:
		return nil
	case 1:
		sink.AddCells(s.cells[0].Value.in(data))
		return nil
	}
	s.sorter.Sort(s.cells)
	cells, batch := s.cells, slices.Grow(s.batch[:0], maxBatch+slack)
	for i, sortedTo := 0, 0; i < len(cells); i++ {
		if i >= sortedTo && i+1 < len(cells) && cells[i].Key == cells[i+1].Key {
			sortedTo = i + sortTies(cells[i:], data)
		} else if i < sortedTo {
			repeated, err := isRepeat(cells[i-1].Value.in(data), cells[i].Value.in(data))
			if err != nil {
				return err
			}
			if repeated {
				continue
			}
		}
		if len(batch) > maxBatch {
			sink.AddCells(batch)
			batch = batch[:0]
		}
		if c := cells[i].Value; c.end-c.start <= shortCell {
			*(*[shortCell]byte)(batch[len(batch):][:shortCell]) = [shortCell]byte(data[c.start:][:shortCell])
			batch = batch[:len(batch)+int(c.end-c.start)]
		} else {
			batch = append(batch, c.in(data)...)
		}
	}
	s.batch = batch
	sink.AddCells(batch)
	return nil
}

// sortTies orders the first cells, whose keys are equal, by their whole columns, and returns how many they are.
func sortTies(cells []item, data []byte) int {
	n := radix.Tied(cells)
	slices.SortFunc(cells[:n], func(a, b item) int { return compareColumns(a.Value.in(data), b.Value.in(data)) })
	return n
}

// isRepeat reports whether two cells are the same, as they are when a LIST repeats a value of a unique index. One column
// with two values is an error: Cassandra would silently keep the larger.
func isRepeat(a, b []byte) (bool, error) {
	switch {
	case compareColumns(a, b) != 0:
		return false, nil
	case !bytes.Equal(a, b):
		return false, fmt.Errorf("internal error: the cells %x and %x have one column", a, b)
	}
	return true, nil
}
