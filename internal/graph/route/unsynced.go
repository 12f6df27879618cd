package route

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"jgload/internal/graph/ledger"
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

// BuildsOn tells of a stored element that the job updates, by the time of its last change. Call it before any delivery.
func (c *Courier) BuildsOn(time int64) {
	for newest := c.newest.Load(); time > newest && !c.newest.CompareAndSwap(newest, time); {
		newest = c.newest.Load()
	}
}

// latestUnseen returns the time by which the last job had written, if its cells do not tell: over CQL they have the time at which
// their job began, however long that took.
func latestUnseen(jobs *ledger.Ledger, entry *ledger.Job) int64 {
	last := jobs.Latest(func(other *ledger.Job) bool { return other.Began && other.ID != entry.ID })
	if entry.Updates > 0 && last != nil && last.Engine == string(CQL) {
		return entry.Timestamp
	}
	return 0
}

// awaitUpdated returns once the nodes have synced the last changes to the elements that the job updates. Those came with
// deletions, which cannot be read, and so not be copied. If they were lost, the index entries of still older values would stay.
func (c *Courier) awaitUpdated(ctx context.Context, period time.Duration) error {
	entry := c.job.Entry
	settings := c.tools.site.graph.Info.Settings
	wait := period + time.Second
	if entry.Updates > 0 && (c.job.Resumed || entry.Continues != "") { // an earlier command may have deleted over CQL
		return retry.Sleep(ctx, wait)
	}
	end := time.Now().Add(wait)
	for time.Now().Before(end) && settings.Time(time.Now().Add(-wait)) < c.newest.Load() {
		if err := retry.Sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

// copyUnsynced returns once a power cut cannot take from the nodes what the job's files build on.
func (c *Courier) copyUnsynced(ctx context.Context) error {
	g := c.tools.site.graph
	cluster := c.tools.site.cluster
	period, err := cluster.Session.SyncPeriod(ctx)
	if err != nil || period == 0 {
		return err
	}
	if err := c.awaitUpdated(ctx, period); err != nil {
		return err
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
