package mysql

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

// ParquetWriter writes rows as a Parquet file.
type ParquetWriter struct {
	writer      *parquet.GenericWriter[any]
	conversions []conversion
	places      []int // of the columns in a row, which has them by name
	batch       []parquet.Row
	values      []parquet.Value // of the batch
	copies      []byte          // of its cells
	held        int
	badDates    int64
}

// NewParquetWriter takes the first columns, under the names that a mapping has for them.
func NewParquetWriter(to io.Writer, names []string, columns []Column) *ParquetWriter {
	t := &ParquetWriter{values: make([]parquet.Value, batchRows*len(names))}
	group := parquet.Group{}
	sorted := slices.Sorted(slices.Values(names))
	for i, name := range names {
		t.conversions = append(t.conversions, columns[i].conversion())
		t.places = append(t.places, slices.Index(sorted, name))
		group[name] = parquet.Optional(parquet.Encoded(t.conversions[i].node, &parquet.Plain))
	}
	t.writer = parquet.NewGenericWriter[any](to, parquet.NewSchema("row", group), parquet.Compression(&parquet.Snappy),
		parquet.DataPageStatistics(false)) // which would hold a long value twice more
	return t
}

// Add writes a row, whose cells the caller may then reuse.
func (t *ParquetWriter) Add(cells Row) error {
	row := t.values[len(t.batch)*len(t.places):][:len(t.places)]
	borrowed := false
	for i, column := range t.conversions {
		value, defined := parquet.NullValue(), 0
		if cell := cells[i]; cell != nil {
			if start := len(t.copies); start+len(cell) > batchBytes {
				borrowed = true
			} else {
				t.copies = append(t.copies, cell...)
				cell = t.copies[start:]
			}
			value = column.value(cell)
			if value.IsNull() {
				t.badDates++
			} else {
				defined = 1
			}
		}
		row[t.places[i]] = value.Level(0, defined, t.places[i])
		t.held += len(cells[i]) + 8
	}
	t.batch = append(t.batch, row)
	if !borrowed && len(t.batch) < batchRows {
		return nil
	}
	if err := t.writeBatch(); err != nil || t.held < rowGroupSize {
		return err
	}
	t.held = 0
	return t.writer.Flush()
}

func (t *ParquetWriter) writeBatch() error {
	_, err := t.writer.WriteRows(t.batch)
	clear(t.values) // which may hold on to large cells
	t.batch = t.batch[:0]
	t.copies = t.copies[:0]
	return err
}

// Close completes the file.
func (t *ParquetWriter) Close() error {
	if len(t.batch) > 0 {
		if err := t.writeBatch(); err != nil {
			return err
		}
	}
	return t.writer.Close()
}
