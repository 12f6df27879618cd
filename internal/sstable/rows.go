package sstable

import "encoding/binary"

// AddRows adds rows to the open partition, each given as its column and its value with a binary.Uvarint length before
// either. It is faster than AddRow where rows has some spare capacity, which it may read.
func (w *Writer) AddRows(rows []byte) {
	for rows = w.addShortRows(rows); len(rows) > 0; rows = w.addShortRows(rows) {
		var fields [2][]byte
		for i := range fields {
			size, n := binary.Uvarint(rows)
			fields[i], rows = rows[n:][:size], rows[n:][size:]
		}
		w.AddRow(fields[0], fields[1])
	}
}

// Columns and values up to these sizes are copied as blocks of that size, which costs less than a call that branches on
// their length.
const (
	shortColumn = 16
	shortValue  = 48
	shortRow    = 96 // more than such a row takes, in either form
)

// leadingWord is the start of a column as a number that orders as columns do, unless it is equal.
func leadingWord(block []byte, size int) uint64 {
	return be.Uint64(block) &^ (^uint64(0) >> (8 * uint(size)))
}

// addShortRows adds rows while they are short, plainly in order, and fit the buffer and the open block. It returns the
// rest, of which AddRow can take the first.
func (w *Writer) addShortRows(rows []byte) []byte {
	if len(rows) == 0 || !w.open || w.previousSize >= 0x80 {
		return rows
	}
	plain, start := w.plain[:cap(w.plain)], len(w.plain)
	limit := min(len(plain)-framingRoom, start+indexBlockSize-w.blockSize) - shortRow
	var lastWord uint64
	if w.rows > 0 && start < limit {
		lastWord = leadingWord(plain[w.last.start:], w.last.end-w.last.start)
	}
	end := start
	previous := w.previousSize
	starts := w.compressor.rowStarts
	for len(rows) > 0 && cap(rows) >= shortRow && end < limit {
		from := (*[shortRow]byte)(rows[:shortRow])
		column := int(from[0])
		if column < 1 || column > shortColumn {
			break
		}
		value, word := int(from[1+column]), leadingWord(from[1:], column)
		if value > shortValue || word <= lastWord {
			break
		}
		to := (*[shortRow]byte)(plain[end:])
		to[0], to[1] = rowFlags, fullColumn
		to[2] = byte(column)
		*(*[shortColumn]byte)(to[3:]) = [shortColumn]byte(from[1:])
		size := 3 + column + 4
		if value == 0 {
			le.PutUint32(to[3+column:], 3|uint32(previous)<<8|emptyCell<<24)
		} else {
			le.PutUint32(to[3+column:], uint32(4+value)|uint32(previous)<<8|fullCell<<24)
			to[size] = byte(value)
			for i := 0; i < shortValue; i += 16 {
				*(*[16]byte)(to[size+1+i:]) = [16]byte(from[2+column+i:])
			}
			size += 1 + value
		}
		rows = rows[2+column+value:]
		lastWord = word
		previous = size
		starts = append(starts, uint32(w.plainStart)+uint32(end))
		end += size
	}
	count := len(starts) - len(w.compressor.rowStarts)
	if count == 0 {
		return rows
	}
	columnAt := func(row int) span { return span{row + 3, row + 3 + int(plain[row+2])} }
	if w.blockSize == 0 {
		w.first = columnAt(start)
	}
	w.plain = plain[:end]
	w.last = columnAt(end - previous)
	w.previousSize = previous
	w.rows += int64(count)
	w.compressor.rowStarts = starts
	w.blockSize += end - start
	return rows
}
