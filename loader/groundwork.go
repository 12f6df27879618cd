package loader

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/retry"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/store/groundwork"
)

// groundworkTables are those that an importing node flushes before it takes a job's files. Package groundwork says why.
// The ledger is last, so that it tells of nothing that may yet be lost.
func (j *job) groundworkTables() []string {
	return []string{j.info.Settings.IDTable, janus.EdgeStore.String(), janus.GraphIndex.String(), ledger.TableName}
}

// streamGroundwork returns once a power cut cannot take from the nodes what the job's files build on.
func (j *job) streamGroundwork(ctx context.Context, stream deliverFunc) error {
	period, err := j.session.SyncPeriod(ctx)
	if err != nil || period == 0 {
		return err
	}
	if j.entry.Updates > 0 {
		// Our files hold no deletions, so those of an update must wait for the commit log.
		return retry.Sleep(ctx, period+time.Second)
	}
	tables, err := groundwork.Read(ctx, j.session, j.server, j.info.Settings, period)
	if err != nil {
		return err
	}
	var receipts []ledger.Blob
	for _, source := range j.sql {
		receipts = append(receipts, source.receiptBlob)
	}
	if err := j.ledger.CellsOf(ctx, j.entry, receipts, func(c *cassandra.Cell) { tables.Add(ledger.TableName, c) }); err != nil {
		return err
	}
	folder, err := j.makeFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)

	keyspace := j.session.Config.Keyspace
	group, ctx := errgroup.WithContext(ctx)
	for table, cells := range tables {
		group.Go(func() error {
			dir := filepath.Join(folder, keyspace, table)
			if err := groundwork.Write(dir, cells); err != nil {
				return err
			}
			return stream(ctx, keyspace, table, dir)
		})
	}
	return group.Wait()
}
