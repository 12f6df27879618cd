package cdc

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/gob"
	"fmt"
	"io"
	"os"

	"jgload/internal/source/sqlsource"
)

// Spool copies the table's wanted columns, and returns the number of its rows. The copy is a gob of the columns, and
// then one for each row.
func (t *Table) Spool(ctx context.Context, session *sqlsource.Session, to io.Writer) (rows int64, err error) {
	names := t.Used
	if t.All {
		names = nil
		for _, column := range t.Layout.Columns {
			names = append(names, column.Name)
		}
	}
	buffer := bufio.NewWriter(to)
	out := gob.NewEncoder(buffer)
	if err := session.Rows(ctx, t.Select(names), nil, func(columns []sqlsource.Column) error { return out.Encode(columns) }, func(row sqlsource.Row) error {
		cells := make([]sql.NullString, len(row))
		for i, cell := range row {
			cells[i] = sql.NullString{String: string(cell), Valid: cell != nil}
		}
		rows++
		return out.Encode(cells)
	}); err != nil {
		return 0, sqlsource.Explain("copying "+t.String(), err)
	}
	return rows, buffer.Flush()
}

// ReadSpool yields the rows of a copy, which may be kept.
func ReadSpool(path string, yield EachRow) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	in := gob.NewDecoder(bufio.NewReader(file))
	layout := &Layout{}
	if err := in.Decode(&layout.Columns); err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	for err == nil {
		var cells []sql.NullString
		if err := in.Decode(&cells); err == io.EOF {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading %s: %w", path, err)
		}
		row := make(sqlsource.Row, len(cells))
		for i, cell := range cells {
			if cell.Valid {
				row[i] = text(cell.String)
			}
		}
		err = yield(layout, row)
	}
	return err
}
