package sqlsource

import (
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
)

const (
	// rowGroupSize bounds what the Parquet writer holds.
	rowGroupSize = 8 << 20
	// The writer's cost is mostly for each call, so it gets rows in batches, with copies of up to so many bytes.
	batchRows, batchBytes = 64, 64 << 10
)

// Table is a Parquet file that is being written.
type Table struct {
	writer      *parquet.GenericWriter[any]
	conversions []conversion
	places      []int // of the columns in a row, which has them by name
	batch       []parquet.Row
	values      []parquet.Value // of the batch
	copies      []byte          // of its cells
	held        int
	badDates    int64
}

// NewTable takes the first columns, under the names that a mapping has for them.
func NewTable(to io.Writer, names []string, columns []Column) *Table {
	t, group, sorted := &Table{values: make([]parquet.Value, batchRows*len(names))}, parquet.Group{}, slices.Sorted(slices.Values(names))
	for i, name := range names {
		t.conversions, t.places = append(t.conversions, columns[i].conversion()), append(t.places, slices.Index(sorted, name))
		group[name] = parquet.Optional(parquet.Encoded(t.conversions[i].node, &parquet.Plain))
	}
	t.writer = parquet.NewGenericWriter[any](to, parquet.NewSchema("row", group), parquet.Compression(&parquet.Snappy),
		parquet.DataPageStatistics(false)) // which would hold a long value twice more
	return t
}

// Add writes a row, whose cells the caller may then reuse.
func (t *Table) Add(cells Row) error {
	row, borrowed := t.values[len(t.batch)*len(t.places):][:len(t.places)], false
	for i, column := range t.conversions {
		value, defined := parquet.NullValue(), 0
		if cell := cells[i]; cell != nil {
			if start := len(t.copies); start+len(cell) > batchBytes {
				borrowed = true
			} else {
				t.copies = append(t.copies, cell...)
				cell = t.copies[start:]
			}
			if value = column.value(cell); value.IsNull() {
				t.badDates++
			} else {
				defined = 1
			}
		}
		row[t.places[i]] = value.Level(0, defined, t.places[i])
		t.held += len(cells[i]) + 8
	}
	if t.batch = append(t.batch, row); !borrowed && len(t.batch) < batchRows {
		return nil
	} else if err := t.writeBatch(); err != nil || t.held < rowGroupSize {
		return err
	}
	t.held = 0
	return t.writer.Flush()
}

func (t *Table) writeBatch() error {
	_, err := t.writer.WriteRows(t.batch)
	clear(t.values) // which may hold on to large cells
	t.batch, t.copies = t.batch[:0], t.copies[:0]
	return err
}

// Close completes the file.
func (t *Table) Close() error {
	if len(t.batch) > 0 {
		if err := t.writeBatch(); err != nil {
			return err
		}
	}
	return t.writer.Close()
}
