package memory

import (
	"bytes"
	"context"
	"errors"
	"time"

	"jgload/internal/store"
)

var errNoLedger = errors.New("the table " + store.LedgerTableName + " does not exist")

// ledgerTable implements store.LedgerTable and store.ExpiringCells. The count of changes serves as their timestamp.
type ledgerTable struct{ *connection }

func (ledgerTable) Name() string { return store.LedgerTableName }

func (t ledgerTable) Open(ctx context.Context, read func() error) (bool, error) {
	exists, err := ask(ctx, t.connection, func(g *Graph) bool { return g.ledger != nil })
	if !exists {
		return false, err
	}
	return true, read()
}

func (t ledgerTable) Create(ctx context.Context) error {
	return t.change(ctx, Change{Table: store.LedgerTableName}, func(g *Graph) error {
		if g.ledger == nil {
			g.ledger = table{}
		}
		return nil
	})
}

func (t ledgerTable) read(ctx context.Context, key string) (cells []store.Cell, err error) {
	err = t.use(ctx, func(g *Graph) error {
		if g.ledger == nil {
			return errNoLedger
		}
		cells = g.ledger.read([]byte(key), store.Slice{})
		return nil
	})
	return cells, err
}

func (t ledgerTable) Row(ctx context.Context, key string, yield func(column string, value []byte) error) error {
	cells, err := t.read(ctx, key)
	for _, c := range cells {
		if err := yield(string(c.Column), c.Value); err != nil {
			return err
		}
	}
	return err
}

func (t ledgerTable) DecidedRow(ctx context.Context, key string, yield func(column string, value []byte) error) error {
	return t.Row(ctx, key, yield)
}

func (t ledgerTable) Cell(ctx context.Context, key, column string) (found []byte, err error) {
	err = t.Row(ctx, key, func(other string, value []byte) error {
		if other == column {
			found = value
		}
		return nil
	})
	return found, err
}

func (t ledgerTable) Rows(ctx context.Context, keys []string, yield func(store.TextCell)) error {
	for _, key := range keys {
		cells, err := t.read(ctx, key)
		if err != nil {
			return err
		}
		for _, c := range cells {
			yield(store.TextCell{Key: key, Column: string(c.Column), Value: string(c.Value)})
		}
	}
	return nil
}

// ledgerRow is a row that is being changed, with the graph locked.
type ledgerRow struct {
	table table
	key   []byte
	time  int64
}

func (t ledgerTable) edit(ctx context.Context, key string, edit func(ledgerRow)) error {
	return t.change(ctx, Change{Table: store.LedgerTableName, Key: []byte(key)}, func(g *Graph) error {
		if g.ledger == nil {
			return errNoLedger
		}
		edit(ledgerRow{table: g.ledger, key: []byte(key), time: int64(g.changes)})
		return nil
	})
}

// set deletes the cell if the value is nil. A life of 0 is for ever.
func (r ledgerRow) set(column string, value []byte, life time.Duration) {
	if value == nil {
		r.table.delete(store.Deletion{Time: r.time, Key: r.key, First: []byte(column), Last: []byte(column)})
		return
	}
	r.table.put(store.Cell{Key: r.key, Column: []byte(column), Value: value, Time: r.time, TTL: int(life.Seconds())})
}

func (r ledgerRow) get(column string) []byte {
	for _, c := range r.table.read(r.key, store.Slice{Columns: [][]byte{[]byte(column)}}) {
		return c.Value
	}
	return nil
}

func (t ledgerTable) Put(ctx context.Context, key, column string, value []byte) error {
	return t.PutFor(ctx, key, column, value, 0)
}

func (t ledgerTable) PutFor(ctx context.Context, key, column string, value []byte, life time.Duration) error {
	return t.edit(ctx, key, func(r ledgerRow) { r.set(column, value, life) })
}

func (t ledgerTable) PutAll(ctx context.Context, cells []store.TextCell) error {
	for _, c := range cells {
		if err := t.Put(ctx, c.Key, c.Column, []byte(c.Value)); err != nil {
			return err
		}
	}
	return nil
}

func (t ledgerTable) SwapHead(ctx context.Context, key string, expected, head []byte, column string, value []byte) (now []byte, err error) {
	err = t.edit(ctx, key, func(r ledgerRow) {
		if bytes.Equal(r.get(store.HeadColumn), expected) {
			r.set(store.HeadColumn, head, 0)
			r.set(column, value, 0)
		}
		now = r.get(store.HeadColumn)
	})
	return now, err
}

func (t ledgerTable) SwapFor(ctx context.Context, key, column string, expected, next []byte, life time.Duration) (now []byte, err error) {
	err = t.edit(ctx, key, func(r ledgerRow) {
		if bytes.Equal(r.get(column), expected) {
			r.set(column, next, life)
		}
		now = r.get(column)
	})
	return now, err
}

func (t ledgerTable) DeleteRow(ctx context.Context, key string) error {
	return t.edit(ctx, key, func(r ledgerRow) { delete(r.table, key) })
}
