package shuffle

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"

	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/work"
)

// CompactMark is the first byte of a compact record. That of a row is the length of its key, which is never empty.
const CompactMark = 0

// Expander reads the compact records of one task.
type Expander interface {
	// RowKey returns the key of the row that a record is of.
	RowKey(record []byte) uint64
	// AppendCells appends the cells of some records in order of column, and may add rows of graphindex to the shuffle.
	// It does neither unless the records are all of one row. Each record is expanded once.
	AppendCells(dst []byte, records [][]byte) (_ []byte, isOneRow bool)
}

// expansion is about how many bytes it takes to expand and order one byte of compact records.
const expansion = 8

// tokenSorter sends the records that share a token. It makes the cells of compact ones only now, so that those never leave the cache.
type tokenSorter struct {
	space    *work.Space
	expander Expander // nil if all records are rows
	cells    cellSorter
	external externalSorter

	records  [][]byte
	key      [8]byte
	expanded []byte
	rows     []item // in expanded
}

func isCompact(record []byte) bool { return record[0] == CompactMark }

func (s *tokenSorter) rankOf(record []byte) uint64 {
	if isCompact(record) {
		return rankOfNumber(s.expander.RowKey(record))
	}
	key, _ := janus.NextField(record)
	return rank(key)
}

// drain takes records that lie in data. Nearly always they share their key too, and their cells fit in memory.
func (s *tokenSorter) drain(ctx context.Context, data []byte, items []item, sink store.Sink) error {
	var compactSize, rowSize int64
	s.records = s.records[:0]
	for _, it := range items {
		record := it.Value.in(data)
		if isCompact(record) {
			compactSize += int64(len(record))
			s.records = append(s.records, record)
		} else {
			rowSize += int64(len(record))
		}
		// Rows among compact records are copied with them.
		if compactSize > 0 && compactSize*expansion+rowSize > s.space.Area/3 {
			return s.drainExternally(ctx, data, items, sink)
		}
	}
	if len(s.records) == len(items) && s.drainCompact(token(items[0].Key), sink) {
		return nil
	}
	if len(s.records) > 0 {
		data, items = s.expand(data, items)
	}
	return s.drainRows(ctx, data, items, sink)
}

// drainCompact sends the records if they are of one row.
func (s *tokenSorter) drainCompact(token int64, sink store.Sink) (isOneRow bool) {
	s.expanded, isOneRow = s.expander.AppendCells(s.expanded[:0], s.records)
	if !isOneRow {
		return false
	}
	s.expanded = withSlack(s.expanded)
	binary.BigEndian.PutUint64(s.key[:], s.expander.RowKey(s.records[0]))
	sink.StartPartition(token, s.key[:])
	sink.AddCells(s.expanded)
	return true
}

// expand returns a row for each record.
func (s *tokenSorter) expand(data []byte, items []item) ([]byte, []item) {
	s.expanded, s.rows = s.expanded[:0], s.rows[:0]
	for _, it := range items {
		start := len(s.expanded)
		s.expanded = s.appendRow(s.expanded, it.Value.in(data))
		s.rows = append(s.rows, newItem(it.Key, start, len(s.expanded)))
	}
	s.expanded = withSlack(s.expanded)
	return s.expanded, s.rows
}

func (s *tokenSorter) appendRow(dst, record []byte) []byte {
	if !isCompact(record) {
		return append(dst, record...)
	}
	binary.BigEndian.PutUint64(s.key[:], s.expander.RowKey(record))
	s.records = append(s.records[:0], record)
	dst, _ = s.expander.AppendCells(janus.AppendField(dst, s.key[:]), s.records)
	return dst
}

func (s *tokenSorter) drainRows(ctx context.Context, data []byte, rows []item, sink store.Sink) error {
	key, _ := janus.NextField(rows[0].Value.in(data))
	var own []byte
	s.cells.reset()
	for i, r := range rows {
		other, cells := janus.NextField(r.Value.in(data))
		switch {
		case i > 0 && !sameKey(other, key) || s.cells.size() > s.space.Area/8:
			return s.drainExternally(ctx, data, rows, sink)
		case !janus.IsVertexRow(cells):
			s.cells.add(data, int(r.Value.end)-len(cells), int(r.Value.end))
		case own == nil:
			own = cells
		default:
			return fmt.Errorf("internal error: two vertices have the row %x", key)
		}
	}
	sink.StartPartition(token(rows[0].Key), key)
	if own != nil {
		sink.AddCells(own)
	}
	return s.cells.drain(data, sink)
}

func sameKey(a, b []byte) bool {
	if len(a) == 8 && len(b) == 8 {
		return [8]byte(a) == [8]byte(b)
	}
	return bytes.Equal(a, b)
}

func (s *tokenSorter) drainExternally(ctx context.Context, data []byte, items []item, sink store.Sink) error {
	for _, it := range items {
		s.addExternally(it.Value.in(data))
	}
	return s.external.drain(ctx, sink)
}

// addExternally leaves the expanded rows alone if it is given one of them.
func (s *tokenSorter) addExternally(record []byte) {
	if isCompact(record) {
		s.expanded = s.appendRow(s.expanded[:0], record)
		record = s.expanded
	}
	s.external.add(record)
}
