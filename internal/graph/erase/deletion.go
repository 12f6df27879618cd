package erase

import (
	"bytes"
	"encoding/binary"

	"github.com/gocql/gocql"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
)

// Deletion removes the columns of a row from First to Last, or the whole row if they are empty.
type Deletion struct {
	Time             int64
	Key, First, Last []byte
	// Cells is how many it removes, if that is more than one.
	Cells int

	between bool // it spares First and Last themselves, and either may be empty for no bound
}

func (d Deletion) isSingle() bool {
	return !d.between && len(d.First) > 0 && bytes.Equal(d.First, d.Last)
}

// covers reports whether a deletion, as it was added, removes a cell of its row that does not come before First.
func (d Deletion) covers(c *cassandra.Cell) bool {
	return c.Time <= d.Time && (len(d.Last) == 0 || bytes.Compare(c.Column, d.Last) <= 0)
}

// appendTo appends a record of the form: time(8), twice Cells plus one if between, key-field, first-field, last.
func (d Deletion) appendTo(dst []byte) []byte {
	kind := 2 * uint64(d.Cells)
	if d.between {
		kind++
	}
	dst = binary.AppendUvarint(binary.BigEndian.AppendUint64(dst, uint64(d.Time)), kind)
	return append(janus.AppendField(janus.AppendField(dst, d.Key), d.First), d.Last...)
}

func parseDeletion(record []byte) Deletion {
	kind, size := binary.Uvarint(record[8:])
	d := Deletion{Time: int64(binary.BigEndian.Uint64(record)), Cells: int(kind / 2), between: kind%2 == 1}
	d.Key, record = janus.NextField(record[8+size:])
	d.First, d.Last = janus.NextField(record)
	return d
}

func (d Deletion) statement(table string) gocql.BatchEntry {
	entry := gocql.BatchEntry{Stmt: `DELETE FROM ` + table + ` USING TIMESTAMP ? WHERE key = ?`, Args: []any{d.Time, d.Key}, Idempotent: true}
	bound := func(relation string, column []byte) {
		if len(column) > 0 {
			entry.Stmt += ` AND column1 ` + relation + ` ?`
			entry.Args = append(entry.Args, column)
		}
	}
	switch {
	case d.isSingle():
		bound(`=`, d.First)
	case d.between:
		bound(`>`, d.First)
		bound(`<`, d.Last)
	default:
		bound(`>=`, d.First)
		bound(`<=`, d.Last)
	}
	return entry
}
