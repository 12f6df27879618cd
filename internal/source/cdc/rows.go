package cdc

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/go-mysql-org/go-mysql/replication"

	"jgload/internal/source/sqlsource"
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

func (r *reader) addRows(ctx context.Context, t *Table, header *replication.EventHeader, e *replication.RowsEvent) (err error) {
	switch {
	case r.tx.id == "":
		return &Stop{fmt.Sprintf("%s is inside a transaction; start where one ends, with --resnapshot, or under another --name", r.at)}
	case r.tx.xa:
		return stopf("the XA transaction %s changed %s, and sync does not follow those, as they are logged before they are decided", r.tx.id, t)
	case r.taken.Rows > 0 && r.tx.id != r.taken.Transaction:
		return stopf("the transaction %s is half applied, and this server has %s before it", r.taken.Transaction, r.tx.id)
	case header.EventType == replication.PARTIAL_UPDATE_ROWS_EVENT || slices.ContainsFunc(e.SkippedColumns, func(skipped []int) bool { return len(skipped) > 0 }):
		return stopf("the transaction %s logged only parts of rows of %s; its writer must use binlog_row_image = FULL, and no binlog_row_value_options", r.tx.id, t)
	}
	l, err := r.layoutOf(ctx, t, e.Table)
	for rows := e.Rows; len(rows) > 0 && err == nil; {
		c := Change{Table: t, Layout: &l.Layout, Kind: Insert, Time: r.tx.time, At: r.checkpoint()}
		var before, after []any
		switch e.Type() {
		case replication.EnumRowsEventTypeUpdate:
			c.Kind, before, after, rows = Update, rows[0], rows[1], rows[2:]
		case replication.EnumRowsEventTypeDelete:
			c.Kind, before, rows = Delete, rows[0], rows[1:]
		default:
			after, rows = rows[0], rows[1:]
		}
		if r.tx.rows++; r.tx.rows <= r.taken.Rows {
			continue
		}
		if len(r.piece.Changes) >= PieceRows || r.piece.Size >= PieceSize {
			full := r.piece
			full.End, r.piece = c.At, Piece{}
			err = r.yield(full)
		}
		var badBefore, badAfter error
		c.Before, badBefore = l.row(ctx, before)
		c.After, badAfter = l.row(ctx, after)
		r.piece.Changes, r.piece.Size, err = append(r.piece.Changes, c), r.piece.Size+c.Size(), cmp.Or(err, badBefore, badAfter)
	}
	return err
}

// Size is about what the change takes in memory.
func (c *Change) Size() int {
	size := 200
	for _, row := range []sqlsource.Row{c.Before, c.After} {
		for _, cell := range row {
			size += 32 + len(cell)
		}
	}
	return size
}
