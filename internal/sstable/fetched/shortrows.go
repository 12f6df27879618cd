package fetched

import "bytes"

// Nearly all of a graph's rows are what an INSERT without a TTL makes, with a column and a value so short that each size
// is one byte:
//
//	24 | 00 | column size | column | size | previous size | timestamp | 08 | value size | value, or 0c if it is empty
//
// These functions take such rows for as long as they come, and leave anything else to cursor.nextItem, even if it is damaged.

const insertedRow = hasTimestamp | hasAllColumns

// shortRow returns the parts of the row at the start of b. The body is empty unless it is a short one, and whole.
func shortRow(b []byte) (column, body, rest []byte) {
	if len(b) < 3 || b[0] != insertedRow || b[1] != 0 || b[2] >= 0x80 {
		return nil, nil, b
	}
	sizeAt := 3 + int(b[2])
	if sizeAt >= len(b) || b[sizeAt] >= 0x80 || sizeAt+int(b[sizeAt]) >= len(b) {
		return nil, nil, b
	}
	end := sizeAt + 1 + int(b[sizeAt])
	return b[3:sizeAt:sizeAt], b[sizeAt+1 : end : end], b[end:]
}

func (c *cursor) skipShortRows() {
	for {
		_, body, rest := shortRow(c.ready)
		if len(body) == 0 {
			return
		}
		c.ready = rest
	}
}

// hasOnlyRows reports whether no deletion is in force, nor was just ended.
func (c *cursor) hasOnlyRows() bool {
	isAfterRow := c.passed.side == at || c.passed.side == beforeAll
	return isAfterRow && c.file.hasValues && c.ofPartition.timestamp == noTimestamp && c.ofRange == noDeletion
}

// yieldShortRows is for a partition that only this cursor has.
func (m *merger) yieldShortRows(c *cursor) {
	var latest []byte
	if c.passed.side == at {
		latest = c.passed.column
	}
	readyBefore := len(c.ready)
	latest = m.yieldShortRowsAfter(c, latest)
	if len(c.ready) < readyBefore {
		c.passed.column = append(c.passed.column[:0], latest...)
		c.passed.side = at
	}
}

// yieldShortRowsAfter returns the latest column.
func (m *merger) yieldShortRowsAfter(c *cursor, latest []byte) []byte {
	cell := &m.cell
	cell.TTL = 0
	base := c.file.baseTimestamp
	for !m.isStopped {
		column, body, rest := shortRow(c.ready)
		if len(body) < 3 || body[0] >= 0x80 || m.isPastSlice(column) || bytes.Compare(column, latest) <= 0 {
			return latest
		}
		timestamp, size := uint64(body[1]), 1
		if timestamp >= 0x80 {
			timestamp, size = nextVint(body[1:])
		}
		tail := body[1+size:]
		switch {
		case size == 0:
			return latest
		case len(tail) == 1 && tail[0] == usesRowTimestamp|isEmpty:
			cell.Value = tail[1:]
		case len(tail) > 2 && tail[0] == usesRowTimestamp && int(tail[1]) == len(tail)-2:
			cell.Value = tail[2:]
		default:
			return latest
		}
		cell.Column = column
		cell.Time = int64(timestamp) + base
		c.ready = rest
		latest = column
		m.isStopped = !m.yield(cell)
	}
	return latest
}
