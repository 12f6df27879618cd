// Package groundwork makes what a job's SSTables build on as durable as they are.
//
// A node syncs SSTables as it takes them, but its commit log only every few seconds. After a power cut, the job's cells could
// outlive the claims on their ids, the schema that explains them, and the job's entry in the ledger. Nothing in CQL makes a
// node sync, so those cells are copied into SSTables of their own, to be delivered first.
package groundwork

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/janus"
	"jgload/internal/sstable"
)

const (
	// margin covers clocks that differ, and a sync that is late.
	margin         = time.Minute
	requestTimeout = 5 * time.Minute
	rowsPerRequest = 20
)

// Tables has cells by the name of their table.
type Tables map[string][]cassandra.Cell

// Read returns the claims on ids and the cells of the schema that are recent enough to be in no more than a commit log.
func Read(ctx context.Context, session *cassandra.Session, server *gremlin.Client, settings janus.Settings,
	syncPeriod time.Duration) (Tables, error) {
	tables := Tables{}
	since := settings.Time(time.Now().Add(-syncPeriod - margin))
	keepRecent := func(table string) func(*cassandra.Cell) bool {
		return func(c *cassandra.Cell) bool {
			if c.Time >= since {
				tables.Add(table, c)
			}
			return true
		}
	}
	if err := session.Scan(ctx, settings.IDTable, cassandra.SplitRing(1)[0], nil, keepRecent(settings.IDTable)); err != nil {
		return nil, fmt.Errorf("reading the claims on ids: %w", err)
	}
	rows, err := schemaRows(ctx, server)
	if err != nil {
		return nil, fmt.Errorf("asking JanusGraph Server where the schema is stored: %w", err)
	}
	for table, keys := range rows {
		for some := range slices.Chunk(keys, rowsPerRequest) {
			if err := session.Rows(ctx, table, some, nil, nil, nil, 0, keepRecent(table)); err != nil {
				return nil, fmt.Errorf("reading the schema's cells: %w", err)
			}
		}
	}
	return tables, nil
}

func schemaRows(ctx context.Context, server *gremlin.Client) (rows map[string][][]byte, err error) {
	err = gremlin.Retry(ctx, 0, func() error {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		return server.SubmitJSON(ctx, groovy.SchemaRows, nil, &rows)
	})
	return rows, err
}

// Add keeps a copy of a cell.
func (t Tables) Add(table string, c *cassandra.Cell) {
	kept := cassandra.Cell{Key: slices.Clone(c.Key), Column: slices.Clone(c.Column), Value: slices.Clone(c.Value), Time: c.Time}
	t[table] = append(t[table], kept)
}

// Write sorts the cells of one table, and writes them into a new folder. A file set has one timestamp, so all get the oldest:
// no copy then wins against a later change or deletion.
func Write(dir string, cells []cassandra.Cell) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	oldest := slices.MinFunc(cells, func(a, b cassandra.Cell) int { return cmp.Compare(a.Time, b.Time) }).Time
	slices.SortFunc(cells, func(a, b cassandra.Cell) int {
		return cmp.Or(cmp.Compare(sstable.Token(a.Key), sstable.Token(b.Key)), bytes.Compare(a.Key, b.Key), bytes.Compare(a.Column, b.Column))
	})
	files, err := sstable.Create(dir, 1, sstable.Options{Timestamp: oldest, ExpectedPartitions: len(cells)})
	if err != nil {
		return err
	}
	for i, c := range cells {
		if i == 0 || !bytes.Equal(c.Key, cells[i-1].Key) {
			files.StartPartition(sstable.Token(c.Key), c.Key)
		}
		files.AddRow(c.Column, c.Value)
	}
	_, err = files.Close()
	return err
}
