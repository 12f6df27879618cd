package cql

import (
	"context"
	"iter"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"jgload/internal/janus"
	"jgload/internal/store"
)

const (
	// maxDeletionsSize is below the size at which Cassandra warns of a batch, with deletionOverhead for what it adds.
	maxDeletionsSize       = 4 << 10
	deletionOverhead       = 59
	deletionBatchesPerNode = 8
)

// Delete implements store.Deleter.
func (w *Writer) Delete(ctx context.Context, table janus.Table, deletions iter.Seq[store.Deletion], done func(int)) error {
	name := w.session.Table(table.String())
	senders, sending := errgroup.WithContext(ctx)
	senders.SetLimit(deletionBatchesPerNode * len(w.session.Ring.Nodes))
	var statements []gocql.BatchEntry
	var size int
	send := func() {
		batch := w.session.NewBatch(gocql.UnloggedBatch).WithContext(sending)
		batch.Entries = statements
		statements = nil
		size = 0
		senders.Go(func() error {
			defer done(batch.Size())
			return w.session.Retry(sending, func() error { return w.session.ExecuteBatch(batch) })
		})
	}
	for d := range deletions {
		if sending.Err() != nil {
			break
		}
		more := len(d.Key) + len(d.First) + len(d.Last) + deletionOverhead
		if size > 0 && size+more > maxDeletionsSize {
			send()
		}
		statements = append(statements, deletionStatement(name, d))
		size += more
	}
	if size > 0 {
		send()
	}
	if err := senders.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

func deletionStatement(table string, d store.Deletion) gocql.BatchEntry {
	entry := gocql.BatchEntry{Stmt: `DELETE FROM ` + table + ` USING TIMESTAMP ? WHERE key = ?`, Args: []any{d.Time, d.Key}, Idempotent: true}
	bound := func(relation string, column []byte) {
		if len(column) > 0 {
			entry.Stmt += ` AND column1 ` + relation + ` ?`
			entry.Args = append(entry.Args, column)
		}
	}
	switch {
	case d.IsSingle():
		bound(`=`, d.First)
	case d.Between:
		bound(`>`, d.First)
		bound(`<`, d.Last)
	default:
		bound(`>=`, d.First)
		bound(`<=`, d.Last)
	}
	return entry
}
