package facts

import (
	"context"
	"slices"

	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
)

// View reads the followed tables, as a binlog.View does.
type View interface {
	Find(context.Context, binlog.Query, binlog.EachRow) (isWhole bool, err error)
}

// Stream gives some of a table's rows to its argument.
type Stream func(binlog.EachRow) error

// AllRows streams those of a source in a view.
func AllRows(ctx context.Context, view View, s *Source) Stream {
	return func(each binlog.EachRow) error {
		_, err := view.Find(ctx, binlog.Query{Table: s.Table, Columns: s.columns}, each)
		return err
	}
}

const rowsAtOnce = 5000

// Each maps a stream of rows, a piece at a time.
func (m *Mapper) Each(ctx context.Context, source *Source, stream Stream, yield func(*Row) error) error {
	var held []*Row
	var size int
	flush := func() error {
		rows := held
		held = nil
		size = 0
		if err := m.mapRows(ctx, source, rows); err != nil {
			return err
		}
		for _, row := range rows {
			if err := yield(row); err != nil {
				return err
			}
		}
		return nil
	}
	err := stream(func(layout *binlog.Layout, cells mysql.Row) error {
		if len(held) >= rowsAtOnce || size >= binlog.PieceSize || len(held) > 0 && held[0].layout != layout {
			if err := flush(); err != nil {
				return err
			}
		}
		cells = slices.Clone(cells)
		for i, cell := range cells {
			cells[i] = slices.Clone(cell)
			size += len(cell)
		}
		held = append(held, &Row{layout: layout, cells: cells})
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

const (
	// KeysPerQuery bounds the keys that are given to Find.
	KeysPerQuery = 1000
	// firstRows is as much of an answer as is read before asking again about the rest, which spares most rows of a
	// vertex that millions name.
	firstRows = 5000
)

// FindUntil yields the rows that have some keys under a role, until there are no more or open returns no key.
// A row may come more than once.
func (m *Mapper) FindUntil(ctx context.Context, view View, r *Role, open func() []any, yield func(*Row)) error {
	limit := firstRows
	for keys := open(); len(keys) > 0; {
		isWhole, err := m.Find(ctx, view, r, keys, limit, yield)
		if err != nil || isWhole {
			return err
		}
		rest := open()
		if len(rest) == len(keys) {
			limit = 0
		}
		keys = rest
	}
	return nil
}

// Find yields at most so many of the rows that have some keys under a role, or with 0 all, and perhaps some others.
func (m *Mapper) Find(ctx context.Context, view View, r *Role, keys []any, limit int, yield func(*Row)) (isWhole bool, err error) {
	query := binlog.Query{Table: r.Source.Table, Columns: r.Source.columns, Column: r.Column, Values: keys, Limit: limit}
	answer := func(each binlog.EachRow) (err error) {
		isWhole, err = view.Find(ctx, query, each)
		return err
	}
	err = m.Each(ctx, r.Source, answer, func(row *Row) error {
		yield(row)
		return nil
	})
	return isWhole, err
}
