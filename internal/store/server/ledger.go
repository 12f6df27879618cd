package server

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gocql/gocql"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/store"
)

var ledgerScript = groovy.Store + groovy.Ledger

// ledgerTable implements store.LedgerTable: on Cassandra in the usual table, and otherwise in the graph's
// variables, where one server alone keeps two changes of the head apart.
type ledgerTable struct{ client *gremlin.Client }

func (ledgerTable) Name() string { return store.LedgerTableName }

func (ledgerTable) Open(_ context.Context, read func() error) (bool, error) { return false, read() }

// run returns cells by their column. Every action may be repeated, but a sync must hear of an outage.
func (s ledgerTable) run(ctx context.Context, action, key string, args ...string) (cells map[string]string, err error) {
	request := func() error {
		bindings := map[string]any{"action": action, "row": key, "given": append([]string{}, args...)}
		return submitJSON(ctx, s.client, ledgerScript, bindings, &cells, gremlin.AnySize())
	}
	if strings.HasPrefix(key, store.SyncRowPrefix) {
		err = request()
	} else {
		err = gremlin.Retry(ctx, 0, request)
	}
	if err != nil {
		return nil, fmt.Errorf("using the ledger through JanusGraph Server: %w", err)
	}
	return cells, nil
}

func (s ledgerTable) Create(ctx context.Context) error {
	missing, err := s.run(ctx, "missing", "")
	if id, isMissing := missing["edgestore"]; isMissing {
		edgeStore, _ := gocql.ParseUUID(id)
		_, err = s.run(ctx, "create", "", cassandra.DerivedID(edgeStore).String())
	}
	return err
}

func (s ledgerTable) DecidedRow(ctx context.Context, key string, yield func(string, []byte) error) error {
	return s.Row(ctx, key, yield)
}

func (s ledgerTable) Row(ctx context.Context, key string, yield func(string, []byte) error) error {
	cells, err := s.run(ctx, "read", key)
	for _, column := range slices.Sorted(maps.Keys(cells)) {
		if err := yield(column, []byte(cells[column])); err != nil {
			return err
		}
	}
	return err
}

func (s ledgerTable) Cell(ctx context.Context, key, column string) ([]byte, error) {
	cells, err := s.run(ctx, "read", key, column)
	if value, ok := cells[column]; ok {
		return []byte(value), nil
	}
	return nil, err
}

func (s ledgerTable) Put(ctx context.Context, key, column string, value []byte) error {
	_, err := s.run(ctx, "put", key, column, string(value))
	return err
}

// cellsPerScript keeps a request small enough for most servers.
const cellsPerScript = 400

// Rows gets each cell under its key, a space and its column.
func (s ledgerTable) Rows(ctx context.Context, keys []string, yield func(store.TextCell)) error {
	for some := range slices.Chunk(keys, cellsPerScript) {
		cells, err := s.run(ctx, "readAll", store.SyncRowPrefix, some...)
		if err != nil {
			return err
		}
		for name, value := range cells {
			key, column, _ := strings.Cut(name, " ")
			yield(store.TextCell{Key: key, Column: column, Value: value})
		}
	}
	return nil
}

func (s ledgerTable) PutAll(ctx context.Context, cells []store.TextCell) error {
	for some := range slices.Chunk(cells, cellsPerScript) {
		var fields []string
		for _, c := range some {
			fields = append(fields, c.Value, c.Key, c.Column)
		}
		if _, err := s.run(ctx, "putAll", store.SyncRowPrefix, fields...); err != nil {
			return err
		}
	}
	return nil
}

func (s ledgerTable) SwapHead(ctx context.Context, key string, expected, head []byte, column string, value []byte) ([]byte, error) {
	cells, err := s.run(ctx, "swap", key, string(expected), string(head), column, string(value))
	return []byte(cells[store.HeadColumn]), err
}
