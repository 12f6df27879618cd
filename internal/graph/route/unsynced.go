package route

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"jgload/internal/janus"
	"jgload/internal/retry"
	"jgload/internal/store"
	"jgload/internal/store/direct/sstables"
)

// copyArea lets the copy of a table keep sixteen sets open. They are tiny, and leave most of their buffers untouched.
const copyArea = 48 << 20

// flushUnsynced has the importing node flush what the job's files build on. direct.Unsynced says why.
// The ledger is last, so that it tells of nothing that may yet be lost.
func (c *Courier) flushUnsynced(ctx context.Context) error {
	g := c.tools.site.graph
	tables := []string{g.Info.Settings.IDTable, janus.EdgeStore.String(), janus.GraphIndex.String(), store.LedgerTableName}
	return c.persist(ctx, c.route.Dir, doubtOfImport, func(ctx context.Context) error {
		return c.tools.importer.Flush(ctx, g.Keyspace, tables...)
	})
}

// copyUnsynced returns once a power cut cannot take from the nodes what the job's files build on.
func (c *Courier) copyUnsynced(ctx context.Context) error {
	g := c.tools.site.graph
	cluster := c.tools.site.cluster
	period, err := cluster.Session.SyncPeriod(ctx)
	if err != nil || period == 0 {
		return err
	}
	if c.job.Entry.Updates > 0 && (c.job.Resumed || c.job.Entry.Continues != "") {
		// Whoever began the update may have made its deletions over CQL. They cannot be read, and so not be copied.
		return retry.Sleep(ctx, period+time.Second)
	}
	tables, err := cluster.ReadUnsynced(ctx, g.Schema, g.Info.Settings, period)
	if err != nil {
		return err
	}
	add := func(cell *store.Cell) { tables.Add(store.LedgerTableName, cell) }
	if err := g.Ledger.CellsOf(ctx, cluster.ReadLedgerRow, c.job.Entry, c.job.Blobs, add); err != nil {
		return err
	}
	folder, err := c.route.MakeFolder(c.job.Entry.ID, c.job.Shard)
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)

	keyspace := g.Keyspace
	cutter := sstables.Cutter{Placement: cluster.Session.Ring.Placement, Area: copyArea}
	group, ctx := errgroup.WithContext(ctx)
	for table := range tables {
		group.Go(func() error {
			dir := filepath.Join(folder, keyspace, table)
			if err := os.MkdirAll(dir, 0o700); err != nil {
				return err
			}
			sets, _, err := cutter.Cut(dir, tables.Source(table))
			if err != nil {
				return err
			}
			return c.stream(ctx, sstables.Folder{Keyspace: keyspace, Table: table, Dir: dir, Sets: sets})
		})
	}
	return group.Wait()
}
