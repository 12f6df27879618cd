package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gocql/gocql"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
	"jgload/internal/store"
)

// ledgerTable implements store.LedgerTable and store.ExpiringCells.
type ledgerTable struct {
	cluster *Cluster
	session *cassandra.Session
	name    string
}

// LedgerTable returns the ledger's table in the keyspace, which need not exist.
func (c *Cluster) LedgerTable() store.LedgerTable {
	return &ledgerTable{cluster: c, session: c.Session, name: c.Session.Table(store.LedgerTableName)}
}

func (t *ledgerTable) Name() string { return t.name }

func (t *ledgerTable) Open(ctx context.Context, read func() error) (exists bool, _ error) {
	if _, found, err := t.session.TableID(ctx, store.LedgerTableName); err != nil || !found {
		return false, err
	}
	return true, awaitTable(ctx, read)
}

// awaitTable repeats a read of a table that some process, perhaps one that was killed, may be creating. A node lists such
// a table before it can read it, and meanwhile answers "Unknown CF" or "does not exist", or another replica fails the read.
func awaitTable(ctx context.Context, read func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := read()
		if refusal, ok := errors.AsType[gocql.RequestError](err); err != nil && (!ok || !slices.Contains(unreadyCodes, refusal.Code())) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	return err
}

var unreadyCodes = []int{gocql.ErrCodeServer, gocql.ErrCodeInvalid, gocql.ErrCodeReadFailure, gocql.ErrCodeWriteFailure}

func (t *ledgerTable) Create(ctx context.Context) error {
	id, _, err := t.session.TableID(ctx, janus.EdgeStore.String())
	if err != nil {
		return err
	}
	if err := t.session.Exec(ctx, `CREATE TABLE IF NOT EXISTS `+t.name+
		` (key blob, column1 blob, value blob, PRIMARY KEY (key, column1)) WITH ID = '`+cassandra.DerivedID(id).String()+`'`); err != nil {
		return err
	}
	return awaitTable(ctx, func() error {
		_, err := t.Cell(ctx, "jobs", store.HeadColumn)
		return err
	})
}

func (t *ledgerTable) DecidedRow(ctx context.Context, key string, yield func(string, []byte) error) error {
	// A transaction whose process or coordinator died may be decided and yet on too few replicas for a quorum to see it.
	// A serial read completes it.
	var cells []map[string]any
	err := t.session.Retry(ctx, func() (err error) {
		cells, err = t.session.Query(`SELECT column1, value FROM `+t.name+` WHERE key = ?`, key).
			Consistency(gocql.Consistency(gocql.Serial)).WithContext(ctx).Iter().SliceMap()
		return err
	})
	for i := 0; i < len(cells) && err == nil; i++ {
		err = yield(string(cells[i]["column1"].([]byte)), cells[i]["value"].([]byte))
	}
	return err
}

func (t *ledgerTable) Row(ctx context.Context, key string, yield func(string, []byte) error) error {
	var column, value []byte
	var failure error
	err := t.session.Each(ctx, `SELECT column1, value FROM `+t.name+` WHERE key = ?`, []any{key}, []any{&column, &value}, func() bool {
		failure = yield(string(column), value)
		return failure == nil
	})
	if err := errors.Join(err, failure); err != nil {
		return fmt.Errorf("reading the ledger %s: %w", t.name, err)
	}
	return nil
}

func (t *ledgerTable) Cell(ctx context.Context, key, column string) (value []byte, err error) {
	err = t.session.Each(ctx, `SELECT value FROM `+t.name+` WHERE key = ? AND column1 = ?`, []any{key, column}, []any{&value},
		func() bool { return false })
	return value, err
}

func (t *ledgerTable) Put(ctx context.Context, key, column string, value []byte) error {
	return t.session.Exec(ctx, `INSERT INTO `+t.name+` (key, column1, value) VALUES (?, ?, ?)`, key, column, value)
}

func (t *ledgerTable) Rows(ctx context.Context, keys []string, yield func(store.TextCell)) error {
	const requestsAtOnce = 32
	rows := make([][]byte, len(keys))
	for i, key := range keys {
		rows[i] = []byte(key)
	}
	return t.cluster.readMany(ctx, requestsAtOnce, store.LedgerTableName, rows, store.Slice{}, func(row int, c *store.Cell) {
		yield(store.TextCell{Key: keys[row], Column: string(c.Column), Value: string(c.Value)})
	})
}

func (t *ledgerTable) PutAll(ctx context.Context, cells []store.TextCell) error {
	const cellsPerBatch = 10 // Cassandra warns of a batch with more rows
	batches := slices.Collect(slices.Chunk(cells, cellsPerBatch))
	return store.Concurrently(ctx, len(batches), func(ctx context.Context, i int) error {
		batch := t.session.NewBatch(gocql.UnloggedBatch).WithContext(ctx)
		for _, c := range batches[i] {
			batch.Query(`INSERT INTO `+t.name+` (key, column1, value) VALUES (?, ?, ?)`, c.Key, c.Column, c.Value)
		}
		return t.session.Retry(ctx, func() error { return t.session.ExecuteBatch(batch) })
	})
}

func (t *ledgerTable) SwapHead(ctx context.Context, key string, expected, head []byte, column string, value []byte) ([]byte, error) {
	var now []byte
	batch := t.session.NewBatch(gocql.LoggedBatch).WithContext(ctx)
	batch.Query(`UPDATE `+t.name+` SET value = ? WHERE key = ? AND column1 = ? IF value = ?`, head, key, store.HeadColumn, expected)
	batch.Query(`UPDATE `+t.name+` SET value = ? WHERE key = ? AND column1 = ?`, value, key, column)
	err := t.session.Retry(ctx, func() error {
		found := map[string]any{}
		applied, rest, err := t.session.MapExecuteBatchCAS(batch, found)
		if err != nil {
			return err
		}
		now, _ = found["value"].([]byte)
		if applied {
			now = head
		}
		rest.Close()
		return nil
	})
	return now, err
}

func (t *ledgerTable) PutFor(ctx context.Context, key, column string, value []byte, life time.Duration) error {
	return t.session.Exec(ctx, `INSERT INTO `+t.name+` (key, column1, value) VALUES (?, ?, ?) USING TTL ?`,
		key, column, value, int(life.Seconds()))
}

func (t *ledgerTable) SwapFor(ctx context.Context, key, column string, expected, next []byte, life time.Duration) (now []byte, err error) {
	err = t.session.Retry(ctx, func() error {
		found := map[string]any{}
		applied, err := t.session.Query(`UPDATE `+t.name+` USING TTL ? SET value = ? WHERE key = ? AND column1 = ? IF value = ?`,
			int(life.Seconds()), next, key, column, expected).WithContext(ctx).MapScanCAS(found)
		now, _ = found["value"].([]byte)
		if applied {
			now = next
		}
		return err
	})
	return now, err
}

func (t *ledgerTable) DeleteRow(ctx context.Context, key string) error {
	return t.session.Exec(ctx, `DELETE FROM `+t.name+` WHERE key = ?`, key)
}
