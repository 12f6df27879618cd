package sync

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
)

// shop is a database in memory. The first column of each table is its primary key. It is changed only while no sync runs.
type shop struct {
	tables tables
	// log has the transactions. The offset of a position counts those before it.
	log [][]event
	// cascades says that the orders of a user are deleted with it.
	cascades bool
}

type tables map[string]map[string]mysql.Row

type event struct {
	table         string
	before, after mysql.Row
}

var shopColumns = map[string][]mysql.Column{
	"users": {{Name: "id", Type: "BIGINT"}, {Name: "name", Type: "TEXT"}, {Name: "email", Type: "TEXT"}},
	"orders": {
		{Name: "id", Type: "BIGINT"}, {Name: "buyer", Type: "BIGINT"}, {Name: "product", Type: "BIGINT"},
		{Name: "tag", Type: "TEXT"}, {Name: "amount", Type: "TEXT"},
	},
}

func newShop() *shop { return &shop{tables: tables{"users": {}, "orders": {}}} }

// run commits statements as one transaction. Each is "TABLE KEY" to delete a row, or "TABLE KEY CELL..." to give it all its
// cells. A KEY may be "OLD>NEW", and a cell "-" for NULL.
func (s *shop) run(statements ...string) {
	var transaction []event
	for _, statement := range statements {
		words := strings.Fields(statement)
		rows := s.tables[words[0]]
		oldKey, newKey, isMoved := strings.Cut(words[1], ">")
		e := event{table: words[0], before: rows[oldKey]}
		delete(rows, oldKey)
		if !isMoved {
			newKey = oldKey
		}
		if len(words) > 2 {
			e.after = mysql.Row{[]byte(newKey)}
			for _, cell := range words[2:] {
				e.after = append(e.after, cellOf(cell))
			}
			rows[newKey] = e.after
		}
		if s.cascadesFrom(e) {
			maps.DeleteFunc(s.tables["orders"], func(_ string, order mysql.Row) bool { return string(order[1]) == oldKey })
		}
		if e.before != nil || e.after != nil {
			transaction = append(transaction, e)
		}
	}
	s.log = append(s.log, transaction)
}

func cellOf(word string) []byte {
	if word == "-" {
		return nil
	}
	return []byte(word)
}

func (s *shop) cascadesFrom(e event) bool {
	return s.cascades && e.table == "users" && e.before != nil && e.after == nil
}

// runUnlogged is as with sql_log_bin=0.
func (s *shop) runUnlogged(statements ...string) {
	s.run(statements...)
	s.log = s.log[:len(s.log)-1]
}

func (s *shop) connect(_ context.Context, _ mysql.Server, followed []*binlog.Table) (database, error) {
	c := &shopConnection{shop: s, followed: map[string]*binlog.Table{}}
	for _, t := range followed {
		c.followed[t.Name] = t
		t.Layout = &binlog.Layout{Columns: shopColumns[t.Name], Key: []int{0}}
		t.Details = map[string]binlog.Detail{}
		for _, column := range t.Layout.Columns {
			t.Details[column.Name] = binlog.Detail{DataType: strings.ToLower(column.Type), Indexed: true, Unique: column.Name == "email"}
		}
	}
	if s.cascades {
		c.keys = []*binlog.ForeignKey{{
			Name: "buyer", Child: c.followed["orders"], Parent: c.followed["users"],
			Columns: []string{"buyer"}, ParentColumns: []string{"id"}, OnDelete: binlog.DeletesRows,
		}}
	}
	return c, nil
}

// shopConnection is a database, and also each of its views.
type shopConnection struct {
	*shop
	followed map[string]*binlog.Table
	keys     []*binlog.ForeignKey
}

func positionAfter(transactions int) binlog.Position {
	return binlog.Position{File: "log.1", Offset: uint32(transactions)}
}

func (c *shopConnection) Identity() binlog.Identity                            { return binlog.Identity{ID: "1", Home: "shop"} }
func (c *shopConnection) Cascades() []*binlog.ForeignKey                       { return c.keys }
func (c *shopConnection) Lock(context.Context, string) (func(), error)         { return func() {}, nil }
func (c *shopConnection) Close()                                               {}
func (c *shopConnection) End() binlog.Position                                 { return positionAfter(len(c.log)) }
func (c *shopConnection) Latest(context.Context) (binlog.Position, error)      { return c.End(), nil }
func (c *shopConnection) ParsePosition(string) (binlog.Position, error)        { return positionAfter(0), nil }
func (c *shopConnection) Prove(context.Context, binlog.Position) (bool, error) { return true, nil }
func (c *shopConnection) Reached(at, target binlog.Position) bool              { return at.Offset >= target.Offset }
func (c *shopConnection) AwaitVisible(context.Context, *binlog.Change) error   { return nil }
func (c *shopConnection) Snapshot(context.Context) (view, error)               { return c, nil }
func (c *shopConnection) Unplaced(context.Context) (view, error)               { return c, nil }
func (c *shopConnection) IsExact() bool                                        { return true }
func (c *shopConnection) Note([]binlog.Change) error                           { return nil }

func (c *shopConnection) Anchored(_ context.Context, p binlog.Position) (binlog.Position, error) {
	return p, nil
}

func (c *shopConnection) ViewAfter(context.Context, binlog.Position, bool, ...*binlog.Change) (view, error) {
	return c, nil
}

// Follow pauses after some transactions, so that batches differ in size.
func (c *shopConnection) Follow(ctx context.Context, from binlog.Checkpoint, _ func(string), yield func(binlog.Piece) error) error {
	if err := yield(binlog.Piece{End: from}); err != nil {
		return err
	}
	for i := int(from.Offset); i < len(c.log); i++ {
		piece := c.pieceOf(i)
		if i == int(from.Offset) {
			piece.Changes = piece.Changes[from.Rows:]
		}
		if err := yield(piece); err != nil {
			return err
		}
		if i%3 == 0 {
			time.Sleep(time.Millisecond)
		}
	}
	<-ctx.Done()
	return ctx.Err()
}

func (c *shopConnection) pieceOf(transaction int) binlog.Piece {
	piece := binlog.Piece{End: binlog.Checkpoint{Position: positionAfter(transaction + 1)}}
	for _, e := range c.log[transaction] {
		t := c.followed[e.table]
		if t == nil {
			continue
		}
		at := binlog.Checkpoint{Position: positionAfter(transaction), Transaction: fmt.Sprint(transaction), Rows: int64(len(piece.Changes))}
		change := binlog.Change{Table: t, Layout: t.Layout, Kind: binlog.Update, Before: e.before, After: e.after, Time: time.Now(), At: at}
		if e.before == nil {
			change.Kind = binlog.Insert
		}
		if e.after == nil {
			change.Kind = binlog.Delete
		}
		piece.Changes = append(piece.Changes, change)
		if c.cascadesFrom(e) {
			piece.Hidden = append(piece.Hidden, binlog.Hidden{Key: c.keys[0], Values: []string{string(e.before[0])}, Parent: &change})
		}
	}
	return piece
}

// query yields some columns of all rows.
func (s *shop) query(table string, names []string, begin func([]mysql.Column) error, add func(mysql.Row) error) error {
	var columns []mysql.Column
	for _, name := range names {
		columns = append(columns, shopColumns[table][mysql.Find(shopColumns[table], name)])
	}
	if err := begin(columns); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(s.tables[table])) {
		var row mysql.Row
		for _, name := range names {
			row = append(row, s.tables[table][key][mysql.Find(shopColumns[table], name)])
		}
		if err := add(row); err != nil {
			return err
		}
	}
	return nil
}

func (s *shop) Find(_ context.Context, q binlog.Query, yield binlog.EachRow) (bool, error) {
	layout := &binlog.Layout{}
	begin := func(columns []mysql.Column) error {
		layout.Columns = columns
		return nil
	}
	return true, s.query(q.Table.Name, q.Columns, begin, func(row mysql.Row) error {
		if i := mysql.Find(layout.Columns, q.Column); i >= 0 && !slices.Contains(q.Values, layout.Columns[i].Argument(row[i])) {
			return nil
		}
		return yield(layout, row)
	})
}

func (s *shop) Copy(_ context.Context, source mysql.Source, to io.Writer) (int64, error) {
	table := strings.TrimPrefix(source.Table, "shop.")
	var out *mysql.ParquetWriter
	begin := func(columns []mysql.Column) error {
		out = mysql.NewParquetWriter(to, source.Columns, columns)
		return nil
	}
	if err := s.query(table, source.Columns, begin, func(row mysql.Row) error { return out.Add(row) }); err != nil {
		return 0, err
	}
	return int64(len(s.tables[table])), out.Close()
}

func (s *shop) Spool(_ context.Context, t *binlog.Table, to io.Writer) (int64, error) {
	return binlog.WriteSpool(to, func(begin func([]mysql.Column) error, add func(mysql.Row) error) error {
		return s.query(t.Name, t.Used, begin, add)
	})
}
