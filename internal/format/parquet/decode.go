package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"jgload/internal/format"
)

var errLongRow = fmt.Errorf("the row is longer than the limit of %d MiB", format.MaxRecordSize>>20)

func (g *grammar) DecodeStored(stored io.ReaderAt, emit func([]byte, int64) bool) error {
	var row int64
	return g.withFile(stored, &row, func(file *parquet.File) error {
		var total int64
		for _, group := range file.RowGroups() {
			total += group.NumRows()
		}
		for _, group := range file.RowGroups() {
			if more, err := g.decodeGroup(group, &row, total, emit); !more {
				return err
			}
		}
		return nil
	})
}

func (g *grammar) decodeGroup(group parquet.RowGroup, row *int64, total int64, emit func([]byte, int64) bool) (more bool, err error) {
	const batchSize = 16 << 10
	cursors := make([]cursor, len(g.columns))
	for i, column := range g.columns {
		cursors[i] = cursor{leafColumn: column, pages: group.ColumnChunks()[column.index].Pages()}
		defer cursors[i].close()
	}
	var batch []byte
	for left := group.NumRows(); left > 0; left-- {
		*row++
		start := len(batch)
		batch = binary.AppendUvarint(batch, uint64(*row))
		room := format.MaxValues
		for i := range cursors {
			batch, err = cursors[i].appendField(batch, start+format.MaxRecordSize, &room)
			switch err {
			case nil:
			case errLongRow:
				return false, g.notes.Errorf(*row, "%w", err)
			case format.ErrManyValues:
				return false, g.notes.Errorf(*row, "column %q: %w", g.mapper.Names[i], err)
			default:
				return false, err
			}
		}
		if len(batch) >= batchSize || left == 1 {
			if !emit(batch, int64(float64(g.size)*float64(*row)/float64(total))) {
				return false, nil
			}
			batch = batch[:0]
		}
	}
	for i := range cursors {
		if err := cursors[i].fill(); err != io.EOF {
			return false, cmp.Or(err, errors.New("a column has more values than the row group has rows"))
		}
	}
	return true, nil
}

// cursor reads the values of one column of a row group.
type cursor struct {
	leafColumn
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	next   []parquet.Value
	buffer [256]parquet.Value
}

// fill makes next hold a value, unless there is none.
func (c *cursor) fill() error {
	for len(c.next) == 0 {
		if c.values == nil {
			parquet.Release(c.page)
			var err error
			c.page, err = c.pages.ReadPage()
			if err != nil {
				c.page = nil
				return err
			}
			c.values = c.page.Values()
		}
		n, err := c.values.ReadValues(c.buffer[:])
		c.next = c.buffer[:n]
		if err == io.EOF {
			c.values = nil
		} else if err != nil || n == 0 {
			return cmp.Or(err, io.ErrNoProgress)
		}
	}
	return nil
}

// appendField takes the values that it reads from room.
func (c *cursor) appendField(item []byte, limit int, room *int) ([]byte, error) {
	for first := true; first || c.repeated; first = false {
		if len(c.next) == 0 {
			err := c.fill()
			if err == io.EOF && !first {
				break
			}
			if err == io.EOF {
				return item, errors.New("a column has fewer values than the row group has rows")
			}
			if err != nil {
				return item, err
			}
		}
		v := &c.next[0]
		if !first && v.RepetitionLevel() == 0 {
			break
		}
		c.next = c.next[1:]
		switch {
		case v.IsNull():
		case c.long:
			item = format.AppendText(append(item, 1), v.ByteArray())
		default:
			item = binary.LittleEndian.AppendUint64(append(item, 1), v.Uint64())
		}
		if len(item) > limit {
			return item, errLongRow
		}
		*room--
		if *room < 0 {
			return item, format.ErrManyValues
		}
	}
	return append(item, 0), nil
}

func (c *cursor) close() {
	parquet.Release(c.page)
	c.pages.Close()
}
