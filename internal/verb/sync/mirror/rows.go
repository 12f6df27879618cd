package mirror

import (
	"context"
	"slices"

	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
)

// Rows gives some of a table's rows to its argument.
type Rows func(binlog.EachRow) error

const rowsAtOnce = 5000

// eachFact maps a stream of rows, a piece at a time.
func (m *Mirror) eachFact(ctx context.Context, source *Source, rows Rows, yield func(*facts) error) error {
	var held []*facts
	var size int
	flush := func() error {
		err := m.mapRows(ctx, source, held)
		for i := 0; i < len(held) && err == nil; i++ {
			err = yield(held[i])
		}
		held, size = nil, 0
		return err
	}
	err := rows(func(layout *binlog.Layout, row mysql.Row) error {
		if len(held) >= rowsAtOnce || size >= binlog.PieceSize || len(held) > 0 && held[0].layout != layout {
			if err := flush(); err != nil {
				return err
			}
		}
		row = slices.Clone(row)
		for i, cell := range row {
			row[i] = slices.Clone(cell)
			size += len(cell)
		}
		held = append(held, &facts{layout: layout, row: row})
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

const (
	keysPerQuestion = 1000
	// firstRows is as much of an answer as is read before asking again about the rest, which spares most rows of a
	// vertex that millions name.
	firstRows = 5000
)

// findUntil yields the rows that have some keys under a rule, until there are no more or open returns no key.
// A row may come more than once.
func (m *Mirror) findUntil(ctx context.Context, view *binlog.View, r *rule, open func() []any, yield func(*facts)) error {
	limit := firstRows
	for keys := open(); len(keys) > 0; {
		isWhole, err := m.find(ctx, view, r, keys, limit, yield)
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

// find yields at most so many of the rows that have some keys under a rule, or with 0 all, and perhaps some others.
func (m *Mirror) find(ctx context.Context, view *binlog.View, r *rule, keys []any, limit int, yield func(*facts)) (isWhole bool, err error) {
	query := binlog.Query{Table: r.source.Table, Columns: r.source.columns, Column: r.column, Values: keys, Limit: limit}
	rows := func(each binlog.EachRow) (err error) {
		isWhole, err = view.Find(ctx, query, each)
		return err
	}
	err = m.eachFact(ctx, r.source, rows, func(f *facts) error {
		yield(f)
		return nil
	})
	return isWhole, err
}

// AllRows is those of a source in a view.
func AllRows(ctx context.Context, view *binlog.View, s *Source) Rows {
	return func(each binlog.EachRow) error {
		_, err := view.Find(ctx, binlog.Query{Table: s.Table, Columns: s.columns}, each)
		return err
	}
}
