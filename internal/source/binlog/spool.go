package binlog

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/gob"
	"fmt"
	"io"
	"os"

	"jgload/internal/source/mysql"
)

// Spool copies a table's wanted columns with WriteSpool. The view must be a Snapshot.
func (v *View) Spool(ctx context.Context, t *Table, to io.Writer) (rows int64, err error) {
	names := t.Used
	if t.All {
		// Columns may have come or gone between the table's description and the view.
		now := Table{Database: t.Database, Name: t.Name}
		if err := readLayout(ctx, v.session, &now); err != nil {
			return 0, mysql.Explain("copying "+t.String(), err)
		}
		names = nil
		for _, column := range now.Layout.Columns {
			names = append(names, column.Name)
		}
	}
	rows, err = WriteSpool(to, func(begin func([]mysql.Column) error, add func(mysql.Row) error) error {
		return v.session.Rows(ctx, t.selectAll(names), nil, begin, add)
	})
	if err != nil {
		return 0, mysql.Explain("copying "+t.String(), err)
	}
	return rows, nil
}

// WriteSpool copies the result of a query: a gob of its columns, and then one for each row. Unlike a copy in Parquet, a spool
// keeps the text of each cell, from which the id of a row's event follows.
func WriteSpool(to io.Writer, query func(begin func([]mysql.Column) error, add func(mysql.Row) error) error) (rows int64, _ error) {
	buffer := bufio.NewWriter(to)
	out := gob.NewEncoder(buffer)
	begin := func(columns []mysql.Column) error { return out.Encode(columns) }
	add := func(row mysql.Row) error {
		cells := make([]sql.NullString, len(row))
		for i, cell := range row {
			cells[i] = sql.NullString{String: string(cell), Valid: cell != nil}
		}
		rows++
		return out.Encode(cells)
	}
	if err := query(begin, add); err != nil {
		return 0, err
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
	for {
		var cells []sql.NullString
		err := in.Decode(&cells)
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return fmt.Errorf("reading %s: %w", path, err)
		}
		row := make(mysql.Row, len(cells))
		for i, cell := range cells {
			if cell.Valid {
				row[i] = text(cell.String)
			}
		}
		if err := yield(layout, row); err != nil {
			return err
		}
	}
}
