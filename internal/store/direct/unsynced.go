package direct

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"jgload/internal/janus"
	"jgload/internal/sstable"
	"jgload/internal/store"
)

// syncMargin covers clocks that differ, and a sync that is late.
const syncMargin = time.Minute

// Unsynced is cells that a job's SSTables build on, and that may be in no more than a commit log, by the name of their table.
//
// A node syncs SSTables as it takes them, but its commit log only every few seconds. After a power cut, the job's cells could
// outlive the claims on their ids, the schema that explains them, and the job's entry in the ledger. Nothing in CQL makes a
// node sync, so those cells are copied into SSTables of their own, to be delivered first.
type Unsynced map[string][]store.Cell

// ReadUnsynced returns the recent claims on ids, and the recent cells of the schema.
func (c *Cluster) ReadUnsynced(ctx context.Context, in store.Schema, settings janus.Settings, period time.Duration) (Unsynced, error) {
	tables := Unsynced{}
	since := settings.Time(time.Now().Add(-period - syncMargin))
	keepRecent := func(table string) func(*store.Cell) bool {
		return func(c *store.Cell) bool {
			if c.Time >= since {
				tables.Add(table, c)
			}
			return true
		}
	}
	all := store.Scan{Tokens: store.SplitRing(1)[0], Detail: store.WithTimes}
	if err := c.ScanTable(ctx, settings.IDTable, all, keepRecent(settings.IDTable)); err != nil {
		return nil, fmt.Errorf("reading the claims on ids: %w", err)
	}
	rows, err := in.Rows(ctx)
	if err != nil {
		return nil, fmt.Errorf("asking JanusGraph Server where the schema is stored: %w", err)
	}
	for table, keys := range rows {
		for some := range slices.Chunk(keys, rowsPerRequest) {
			if err := c.Rows(ctx, table, some, store.Slice{}, keepRecent(table)); err != nil {
				return nil, fmt.Errorf("reading the schema's cells: %w", err)
			}
		}
	}
	return tables, nil
}

// Add keeps a copy of a cell.
func (t Unsynced) Add(table string, c *store.Cell) {
	kept := store.Cell{Key: slices.Clone(c.Key), Column: slices.Clone(c.Column), Value: slices.Clone(c.Value), Time: c.Time}
	t[table] = append(t[table], kept)
}

// Source gives the cells of one table as a single part. A file set has one timestamp, so all get the oldest: no copy then wins
// against a later change or deletion.
func (t Unsynced) Source(table string) store.Source {
	cells := t[table]
	oldest := slices.MinFunc(cells, func(a, b store.Cell) int { return cmp.Compare(a.Time, b.Time) }).Time
	slices.SortFunc(cells, func(a, b store.Cell) int {
		return cmp.Or(cmp.Compare(sstable.Token(a.Key), sstable.Token(b.Key)), bytes.Compare(a.Key, b.Key), bytes.Compare(a.Column, b.Column))
	})
	drain := func(sink store.Sink) error {
		for i, c := range cells {
			if i == 0 || !bytes.Equal(c.Key, cells[i-1].Key) {
				sink.StartPartition(sstable.Token(c.Key), c.Key)
			}
			sink.AddCells(janus.AppendField(janus.AppendField(nil, c.Column), c.Value))
		}
		return sink.Err()
	}
	return store.Source{Part: store.Part{Of: 1}, Time: oldest, MaxPartitions: int64(len(cells)), Drain: drain}
}

// ReadLedgerRow yields some cells of a row of the ledger, or all of them, with their times.
func (c *Cluster) ReadLedgerRow(ctx context.Context, key string, columns [][]byte, yield func(*store.Cell)) error {
	return c.Rows(ctx, store.LedgerTableName, [][]byte{[]byte(key)}, store.Slice{Columns: columns}, func(cell *store.Cell) bool {
		yield(cell)
		return true
	})
}
