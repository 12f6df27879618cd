package direct

import (
	"context"
	"slices"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
	"jgload/internal/store"
)

// ReadStretch implements store.Tombstones.
func (c *Cluster) ReadStretch(ctx context.Context, table janus.Table, key, from []byte, n int) (store.Stretch, error) {
	var cells []store.Cell
	r := &reader{session: c.Session, yield: func(cell *store.Cell) bool {
		cells = append(cells, store.Cell{Key: key, Column: slices.Clone(cell.Column), Time: cell.Time})
		return len(cells) < n
	}}
	err := r.read(ctx, selection{table: table.String(), keys: [][]byte{key}, from: from, perRow: n, pageSize: n, detail: store.WithTimes})
	return store.Stretch{Cells: cells, Tombstones: r.tombstones, Unreadable: r.aborted}, err
}

// ColumnBefore implements store.Tombstones.
func (c *Cluster) ColumnBefore(ctx context.Context, table janus.Table, key, column []byte, n int) ([]byte, error) {
	statement := `SELECT column1 FROM ` + c.Session.Table(table.String()) + ` WHERE key = ? AND column1 < ? ORDER BY column1 DESC LIMIT ?`
	var found []byte
	passed := 0
	err := c.Session.EachPage(ctx, statement, []any{key, column, n}, []any{&found}, cassandra.Paging{Size: n}, func() bool {
		passed++
		return passed < n
	})
	if cassandra.TooManyTombstones(err) || err == nil && passed < n {
		return nil, nil
	}
	return found, err
}

// TombstoneLimit implements store.Tombstones.
func (c *Cluster) TombstoneLimit(ctx context.Context) (int, error) {
	return c.Session.TombstoneLimit(ctx)
}
