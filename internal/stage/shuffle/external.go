package shuffle

import (
	"bytes"
	"context"
	"encoding/binary"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/store"
	"jgload/internal/work"
)

// externalSorter sorts any number of rows in bounded memory, as records of one cell: rank(8) key column value.
type externalSorter struct {
	space     *work.Space
	sorter    *spill.Sorter
	record    []byte
	key, cell []byte // the last that were sent
}

func newExternalSorter(space *work.Space, memory int64) externalSorter {
	return externalSorter{space: space, sorter: space.NewSorter(spill.Order{Rank: binary.BigEndian.Uint64, Compare: compareCells}, memory)}
}

func compareCells(a, b []byte) int {
	aKey, a := janus.NextField(a[8:])
	bKey, b := janus.NextField(b[8:])
	if string(aKey) != string(bKey) {
		return bytes.Compare(aKey, bKey)
	}
	return compareColumns(a, b)
}

func (e *externalSorter) add(row []byte) {
	key, cells := janus.NextField(row)
	e.record = janus.AppendField(binary.BigEndian.AppendUint64(e.record[:0], rank(key)), key)
	for head := len(e.record); len(cells) > 0; {
		_, rest := janus.NextField(cells)
		_, rest = janus.NextField(rest)
		e.record = append(e.record[:head], cells[:len(cells)-len(rest)]...)
		e.sorter.Add(e.record)
		cells = rest
	}
}

func (e *externalSorter) drain(ctx context.Context, sink store.Sink) error {
	const cellsPerCheck = 1 << 16
	sent := 0
	for record := range e.sorter.Sorted {
		key, cell := janus.NextField(record[8:])
		if sent > 0 && bytes.Equal(key, e.key) {
			repeated, err := isRepeat(e.cell, cell)
			if err != nil {
				return err
			}
			if repeated {
				continue
			}
		} else {
			e.key = append(e.key[:0], key...)
			sink.StartPartition(token(binary.BigEndian.Uint64(record)), key)
		}
		e.cell = append(e.cell[:0], cell...)
		sink.AddCells(cell)
		sent++
		if sent%cellsPerCheck != 0 {
			continue
		}
		if err := e.space.Check(ctx); err != nil {
			return err
		}
		if err := sink.Err(); err != nil {
			return err
		}
	}
	return nil
}
