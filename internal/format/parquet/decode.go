package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	meta "github.com/parquet-go/parquet-go/format"

	"jgload/internal/format"
)

// An item is one row: its number, and for each field some marks, of which the last is markEnd.
const (
	markEnd         = iota
	markValue       // eight bytes follow, or a text for the physical types that are longer
	markNullElement // of a list
	markNullList
)

var errLongRow = fmt.Errorf("the row is longer than the limit of %d MiB", format.MaxRecordSize>>20)

// decoder makes the items of one file.
type decoder struct {
	*grammar
	stored     io.ReaderAt
	emit       func([]byte, int64) bool
	row, total int64
	nested     assembler
}

func (g *grammar) DecodeStored(stored io.ReaderAt, emit func([]byte, int64) bool) error {
	d := &decoder{grammar: g, stored: stored, emit: emit}
	d.nested.parser.Notation = g.notation
	return g.withFile(stored, &d.row, func(file *parquet.File) error {
		for _, group := range file.RowGroups() {
			d.total += group.NumRows()
		}
		for i, group := range file.RowGroups() {
			if more, err := d.decodeGroup(group, &file.Metadata().RowGroups[i]); !more {
				return err
			}
		}
		return nil
	})
}

func (d *decoder) decodeGroup(group parquet.RowGroup, metadata *meta.RowGroup) (more bool, err error) {
	const batchSize = 16 << 10
	bufferSize := d.bufferSize()
	cursors := make([][]cursor, len(d.fields))
	for i, f := range d.fields {
		cursors[i] = make([]cursor, len(f.leaves))
		for j, leaf := range f.leaves {
			pages := openPages(d.stored, group.ColumnChunks()[leaf.index], &metadata.Columns[leaf.index].MetaData, bufferSize)
			cursors[i][j] = cursor{leafColumn: leaf, pages: pages}
			defer cursors[i][j].close()
		}
	}
	var batch []byte
	for left := group.NumRows(); left > 0; left-- {
		d.row++
		batch, err = d.appendRow(batch, cursors)
		if err != nil {
			return false, err
		}
		if len(batch) >= batchSize || left == 1 {
			if !d.emit(batch, int64(float64(d.size)*float64(d.row)/float64(d.total))) {
				return false, nil
			}
			batch = batch[:0]
		}
	}
	for _, ofField := range cursors {
		for i := range ofField {
			if err := ofField[i].fill(); err != io.EOF {
				return false, cmp.Or(err, errors.New("a column has more values than the row group has rows"))
			}
		}
	}
	return true, nil
}

// room is what is left for the fields of one row.
type room struct{ values, end int }

// take counts a value that was added to the batch.
func (r *room) take(batch []byte) error {
	r.values--
	switch {
	case len(batch) > r.end:
		return errLongRow
	case r.values < 0:
		return format.ErrManyValues
	}
	return nil
}

func (d *decoder) appendRow(batch []byte, cursors [][]cursor) (_ []byte, err error) {
	room := room{values: format.MaxValues, end: len(batch) + format.MaxRecordSize}
	batch = binary.AppendUvarint(batch, uint64(d.row))
	for i := range d.fields {
		f := &d.fields[i]
		switch {
		case f.index != nil:
			batch = binary.LittleEndian.AppendUint64(append(batch, markValue), uint64(f.index.Start+(d.row-1)*f.index.Step))
			batch = append(batch, markEnd)
		case f.node.isSimple():
			batch, err = appendSimple(batch, f, &cursors[i][0], &room)
		default:
			batch, err = d.nested.appendField(batch, f, cursors[i], &room)
		}
		switch {
		case err == nil:
		case err == errLongRow:
			return nil, d.notes.Errorf(d.row, "%w", err)
		case err == format.ErrManyValues, errors.Is(err, errNotText):
			return nil, d.notes.Errorf(d.row, "column %q: %w", f.name, err)
		default:
			return nil, err
		}
	}
	return batch, nil
}

// appendSimple adds the values that a field's one leaf has in the row.
func appendSimple(item []byte, f *field, c *cursor, room *room) ([]byte, error) {
	for first := true; first || c.repeated; first = false {
		if len(c.next) == 0 {
			err := c.fill()
			if err == io.EOF && !first {
				break
			}
			if err == io.EOF {
				return item, errFewValues
			}
			if err != nil {
				return item, err
			}
		}
		if !first && c.next[0].RepetitionLevel() == 0 {
			break
		}
		switch v := c.take(); {
		case v.IsNull():
			item = appendNull(item, f, v.DefinitionLevel())
		case c.long:
			item = format.AppendText(append(item, markValue), v.ByteArray())
		default:
			item = binary.LittleEndian.AppendUint64(append(item, markValue), v.Uint64())
		}
		if err := room.take(item); err != nil {
			return item, err
		}
	}
	return append(item, markEnd), nil
}

// appendNull adds nothing for a missing value, an empty list, or a member that one struct of a list lacks.
func appendNull(item []byte, f *field, definitionLevel int) []byte {
	switch list := f.list(); {
	case list == nil:
	case definitionLevel < list.present:
		if f.marksNull {
			return append(item, markNullList)
		}
	case f.node.kind == listNode && definitionLevel >= f.node.filled:
		return append(item, markNullElement)
	default:
		f.hasEmptyList.Store(true)
	}
	return item
}
