package erase

import (
	"bytes"
	"encoding/binary"

	"jgload/internal/janus"
	"jgload/internal/store"
)

// covers reports whether a deletion, as it was added, removes a cell of its row that does not come before First.
func covers(d store.Deletion, c *store.Cell) bool {
	return c.Time <= d.Time && (len(d.Last) == 0 || bytes.Compare(c.Column, d.Last) <= 0)
}

// appendDeletion appends a record of the form: time(8), twice Cells plus one if between, key-field, first-field, last.
func appendDeletion(dst []byte, d store.Deletion) []byte {
	kind := 2 * uint64(d.Cells)
	if d.Between {
		kind++
	}
	dst = binary.AppendUvarint(binary.BigEndian.AppendUint64(dst, uint64(d.Time)), kind)
	return append(janus.AppendField(janus.AppendField(dst, d.Key), d.First), d.Last...)
}

func parseDeletion(record []byte) store.Deletion {
	kind, size := binary.Uvarint(record[8:])
	d := store.Deletion{Time: int64(binary.BigEndian.Uint64(record)), Cells: int(kind / 2), Between: kind%2 == 1}
	d.Key, record = janus.NextField(record[8+size:])
	d.First, d.Last = janus.NextField(record)
	return d
}
