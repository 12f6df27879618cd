package binlog

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-mysql-org/go-mysql/replication"

	"jgload/internal/source/mysql"
)

// readRows takes an event with the rows of one statement, or with some of them.
func (r *reader) readRows(ctx context.Context, header *replication.EventHeader, e *replication.RowsEvent) error {
	t := r.tableOf(e.Table)
	if t == nil {
		return nil
	}
	if err := r.addCascades(ctx, t, e); err != nil {
		return err
	}
	if r.watch.follows(t) {
		return r.addRows(ctx, t, header, e)
	}
	if r.piece.Size >= PieceSize {
		return r.send()
	}
	return nil
}

// checkRows stops at an event of a followed table that cannot be applied.
func (r *reader) checkRows(t *Table, header *replication.EventHeader, e *replication.RowsEvent) error {
	lacksColumns := func(skipped []int) bool { return len(skipped) > 0 }
	switch {
	case r.tx.id == "":
		return &Stop{fmt.Sprintf("%s is inside a transaction; start where one ends, with --resnapshot, or under another --name", r.at)}
	case r.tx.xa:
		return stopf("the XA transaction %s changed %s, and sync does not follow those, as they are logged before they are decided", r.tx.id, t)
	case r.taken.Rows > 0 && r.tx.id != r.taken.Transaction:
		return stopf("the transaction %s is half applied, and this server has %s before it", r.taken.Transaction, r.tx.id)
	case header.EventType == replication.PARTIAL_UPDATE_ROWS_EVENT || slices.ContainsFunc(e.SkippedColumns, lacksColumns):
		return stopf("the transaction %s logged only parts of rows of %s; "+
			"its writer must use binlog_row_image = FULL, and no binlog_row_value_options", r.tx.id, t)
	}
	return nil
}

func (r *reader) addRows(ctx context.Context, t *Table, header *replication.EventHeader, e *replication.RowsEvent) error {
	if err := r.checkRows(t, header, e); err != nil {
		return err
	}
	l, err := r.layoutOf(ctx, t, e.Table)
	if err != nil {
		return err
	}
	for rows := e.Rows; len(rows) > 0; {
		c := Change{Table: t, Layout: &l.Layout, Kind: Insert, Time: r.tx.time, At: r.checkpoint()}
		var before, after []any
		switch e.Type() {
		case replication.EnumRowsEventTypeUpdate:
			c.Kind = Update
			before, after = rows[0], rows[1]
			rows = rows[2:]
		case replication.EnumRowsEventTypeDelete:
			c.Kind = Delete
			before = rows[0]
			rows = rows[1:]
		default:
			after = rows[0]
			rows = rows[1:]
		}
		if err := r.addRow(ctx, l, c, before, after); err != nil {
			return err
		}
	}
	return nil
}

// addRow completes a change, unless an earlier run has applied it.
func (r *reader) addRow(ctx context.Context, l *layout, c Change, before, after []any) (err error) {
	r.tx.rows++
	if r.tx.rows <= r.taken.Rows {
		return nil
	}
	if len(r.piece.Changes) >= PieceRows || r.piece.Size >= PieceSize {
		if err := r.sendUpTo(c.At); err != nil {
			return err
		}
	}
	c.Before, err = l.row(ctx, before)
	if err != nil {
		return err
	}
	c.After, err = l.row(ctx, after)
	if err != nil {
		return err
	}
	r.piece.Changes = append(r.piece.Changes, c)
	r.piece.Size += c.Size()
	return nil
}

// Size is about what the change takes in memory.
func (c *Change) Size() int {
	size := 200
	for _, row := range []mysql.Row{c.Before, c.After} {
		for _, cell := range row {
			size += 32 + len(cell)
		}
	}
	return size
}
