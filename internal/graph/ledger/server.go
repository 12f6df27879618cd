package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gocql/gocql"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
)

var serverScript = groovy.Store + groovy.Ledger

// server keeps a ledger through JanusGraph Server: on Cassandra in the usual table, and otherwise in the graph's
// variables, where one server alone keeps two changes of the head apart.
type server struct{ client *gremlin.Client }

// ReadThrough is Read with no way to the backend but the server. Such a ledger has no locks and no key lists.
func ReadThrough(ctx context.Context, client *gremlin.Client) (*Ledger, error) {
	l := &Ledger{store: server{client}, table: tableName}
	return l, l.Refresh(ctx)
}

// run returns cells by their column. Every action may be repeated, but a sync must hear of an outage.
func (s server) run(ctx context.Context, action, key string, args ...string) (cells map[string]string, err error) {
	request := func() error {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
		defer cancel()
		bindings := map[string]any{"action": action, "row": key, "given": append([]string{}, args...)}
		return s.client.SubmitJSON(ctx, serverScript, bindings, &cells, gremlin.AnySize())
	}
	if strings.HasPrefix(key, syncPrefix) {
		err = request()
	} else {
		err = gremlin.Retry(ctx, 0, request)
	}
	if err != nil {
		return nil, fmt.Errorf("using the ledger through JanusGraph Server: %w", err)
	}
	return cells, nil
}

func (s server) create(ctx context.Context) error {
	missing, err := s.run(ctx, "missing", "")
	if id, isMissing := missing["edgestore"]; isMissing {
		edgeStore, _ := gocql.ParseUUID(id)
		_, err = s.run(ctx, "create", "", ledgerID(edgeStore).String())
	}
	return err
}

func (s server) decided(ctx context.Context, key string, yield func(string, []byte) error) error {
	return s.each(ctx, key, yield)
}

func (s server) each(ctx context.Context, key string, yield func(string, []byte) error) error {
	cells, err := s.run(ctx, "read", key)
	for _, column := range slices.Sorted(maps.Keys(cells)) {
		if err := yield(column, []byte(cells[column])); err != nil {
			return err
		}
	}
	return err
}

func (s server) cell(ctx context.Context, key, column string) ([]byte, error) {
	cells, err := s.run(ctx, "read", key, column)
	if value, ok := cells[column]; ok {
		return []byte(value), nil
	}
	return nil, err
}

func (s server) put(ctx context.Context, key, column string, value []byte) error {
	_, err := s.run(ctx, "put", key, column, string(value))
	return err
}

// cellsPerScript keeps a request small enough for most servers.
const cellsPerScript = 400

// eachOf gets each cell under its key, a space and its column.
func (s server) eachOf(ctx context.Context, keys []string, yield func(Cell)) error {
	for some := range slices.Chunk(keys, cellsPerScript) {
		cells, err := s.run(ctx, "readAll", syncPrefix, some...)
		if err != nil {
			return err
		}
		for name, value := range cells {
			key, column, _ := strings.Cut(name, " ")
			yield(Cell{key, column, value})
		}
	}
	return nil
}

func (s server) putAll(ctx context.Context, cells []Cell) error {
	for some := range slices.Chunk(cells, cellsPerScript) {
		var fields []string
		for _, c := range some {
			fields = append(fields, c.Value, c.Key, c.Column)
		}
		if _, err := s.run(ctx, "putAll", syncPrefix, fields...); err != nil {
			return err
		}
	}
	return nil
}

func (s server) swapHead(ctx context.Context, key string, expected, head []byte, column string, value []byte) ([]byte, error) {
	cells, err := s.run(ctx, "swap", key, string(expected), string(head), column, string(value))
	return []byte(cells[headName]), err
}
