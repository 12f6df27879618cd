package ledger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gocql/gocql"

	"jgload/internal/client/cassandra"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
)

const tableName = "jgload_ledger"

// store keeps a ledger's cells.
type store interface {
	// create returns once the store can be written.
	create(ctx context.Context) error
	// decided yields a row that has a head, as it is decided and in order. The store must exist.
	decided(ctx context.Context, key string, yield func(column string, value []byte) error) error
	each(ctx context.Context, key string, yield func(column string, value []byte) error) error
	// cell returns nil if there is none.
	cell(ctx context.Context, key, column string) ([]byte, error)
	put(ctx context.Context, key, column string, value []byte) error
	// eachOf and putAll are for many small rows, whose keys, columns and values are text.
	eachOf(ctx context.Context, keys []string, yield func(Cell)) error
	putAll(ctx context.Context, cells []Cell) error
	// swapHead writes the head of a row and one more cell if the head is as expected, and returns the head as it is afterwards.
	swapHead(ctx context.Context, key string, expected, head []byte, column string, value []byte) ([]byte, error)
}

// table is a ledger's table, reached over CQL.
type table struct {
	session *cassandra.Session
	name    string
}

// Read reads a graph's ledger, which need not exist.
func Read(ctx context.Context, session *cassandra.Session) (*Ledger, error) {
	t := &table{session, session.Table(tableName)}
	l := &Ledger{store: t, session: session, table: t.name}
	if _, found, err := t.idOf(ctx, tableName); err != nil || !found {
		return l, err
	}
	l.exists = true
	return l, awaitTable(ctx, func() error { return l.Refresh(ctx) })
}

func (t *table) idOf(ctx context.Context, name string) (id gocql.UUID, found bool, err error) {
	err = t.session.Each(ctx, `SELECT id FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?`,
		[]any{t.session.Config.Keyspace, name}, []any{&id}, func() bool {
			found = true
			return true
		})
	return id, found, err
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

// ledgerID gives the table an id that follows from edgestore's. Two nodes that are asked at once would each give it a
// random one, and then disagree. This is the same for all, and new in a keyspace that was dropped and made again.
func ledgerID(edgeStore gocql.UUID) gocql.UUID {
	sum := sha256.Sum256(edgeStore[:])
	copy(edgeStore[10:], sum[:])
	return edgeStore
}

func (t *table) create(ctx context.Context) error {
	id, _, err := t.idOf(ctx, janus.EdgeStore.String())
	if err != nil {
		return err
	}
	if err := t.session.Exec(ctx, `CREATE TABLE IF NOT EXISTS `+t.name+
		` (key blob, column1 blob, value blob, PRIMARY KEY (key, column1)) WITH ID = '`+ledgerID(id).String()+`'`); err != nil {
		return err
	}
	return awaitTable(ctx, func() error {
		_, err := t.cell(ctx, jobsKey, headName)
		return err
	})
}

func (t *table) decided(ctx context.Context, key string, yield func(string, []byte) error) error {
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

func (t *table) each(ctx context.Context, key string, yield func(string, []byte) error) error {
	var column, value []byte
	var failure error
	err := t.session.Each(ctx, `SELECT column1, value FROM `+t.name+` WHERE key = ?`, []any{key}, []any{&column, &value}, func() bool {
		failure = yield(string(column), value)
		return failure == nil
	})
	if err = errors.Join(err, failure); err != nil {
		return fmt.Errorf("reading the ledger %s: %w", t.name, err)
	}
	return nil
}

func (t *table) cell(ctx context.Context, key, column string) (value []byte, err error) {
	err = t.session.Each(ctx, `SELECT value FROM `+t.name+` WHERE key = ? AND column1 = ?`, []any{key, column}, []any{&value},
		func() bool { return false })
	return value, err
}

func (t *table) put(ctx context.Context, key, column string, value []byte) error {
	return t.session.Exec(ctx, `INSERT INTO `+t.name+` (key, column1, value) VALUES (?, ?, ?)`, key, column, value)
}

func (t *table) eachOf(ctx context.Context, keys []string, yield func(Cell)) error {
	const rowsPerRequest = 20 // the limit of a guardrail that clusters commonly set
	requests := slices.Collect(slices.Chunk(keys, rowsPerRequest))
	var mu sync.Mutex
	return stored.Concurrently(ctx, len(requests), func(ctx context.Context, i int) error {
		var rows [][]byte
		for _, key := range requests[i] {
			rows = append(rows, []byte(key))
		}
		return t.session.Rows(ctx, tableName, rows, nil, nil, nil, 0, func(c *cassandra.Cell) bool {
			mu.Lock()
			defer mu.Unlock()
			yield(Cell{string(c.Key), string(c.Column), string(c.Value)})
			return true
		})
	})
}

func (t *table) putAll(ctx context.Context, cells []Cell) error {
	const cellsPerBatch = 10 // Cassandra warns of a batch with more rows
	batches := slices.Collect(slices.Chunk(cells, cellsPerBatch))
	return stored.Concurrently(ctx, len(batches), func(ctx context.Context, i int) error {
		batch := t.session.NewBatch(gocql.UnloggedBatch).WithContext(ctx)
		for _, c := range batches[i] {
			batch.Query(`INSERT INTO `+t.name+` (key, column1, value) VALUES (?, ?, ?)`, c.Key, c.Column, c.Value)
		}
		return t.session.Retry(ctx, func() error { return t.session.ExecuteBatch(batch) })
	})
}

func (t *table) swapHead(ctx context.Context, key string, expected, head []byte, column string, value []byte) (now []byte, err error) {
	batch := t.session.NewBatch(gocql.LoggedBatch).WithContext(ctx)
	batch.Query(`UPDATE `+t.name+` SET value = ? WHERE key = ? AND column1 = ? IF value = ?`, head, key, headName, expected)
	batch.Query(`UPDATE `+t.name+` SET value = ? WHERE key = ? AND column1 = ?`, value, key, column)
	err = t.session.Retry(ctx, func() error {
		found := map[string]any{}
		applied, rest, err := t.session.MapExecuteBatchCAS(batch, found)
		if err != nil {
			return err
		}
		if now, _ = found["value"].([]byte); applied {
			now = head
		}
		rest.Close()
		return nil
	})
	return now, err
}
