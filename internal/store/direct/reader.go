package direct

import (
	"bytes"
	"context"
	"math"
	"slices"
	"sync"

	"jgload/internal/janus"
	"jgload/internal/sstable"
	"jgload/internal/store"
)

// rowsPerRequest is the limit of a guardrail that clusters commonly set. A request for several rows costs Cassandra much
// less than one for each.
const rowsPerRequest = 20

// Read implements store.Reader.
func (c *Cluster) Read(ctx context.Context, table janus.Table, rows [][]byte, slice store.Slice, yield func(int, *store.Cell)) error {
	return c.readMany(ctx, 8*len(c.Session.Ring.Nodes), table.String(), rows, slice, yield)
}

// readMany is Read for any table, with so many requests under way.
func (c *Cluster) readMany(
	ctx context.Context, atOnce int, table string, rows [][]byte, slice store.Slice, yield func(int, *store.Cell),
) error {
	var mu sync.Mutex
	return store.AtMost(ctx, atOnce, (len(rows)+rowsPerRequest-1)/rowsPerRequest, func(ctx context.Context, request int) error {
		first := request * rowsPerRequest
		keys := rows[first:min(first+rowsPerRequest, len(rows))]
		row := 0
		return c.Rows(ctx, table, keys, slice, func(cell *store.Cell) bool {
			if !bytes.Equal(keys[row], cell.Key) {
				row = slices.IndexFunc(keys, func(key []byte) bool { return bytes.Equal(key, cell.Key) })
			}
			mu.Lock()
			defer mu.Unlock()
			yield(first+row, cell)
			return true
		})
	})
}

// Rows reads a few rows of any table of the keyspace, until yield returns false.
func (c *Cluster) Rows(ctx context.Context, table string, keys [][]byte, slice store.Slice, yield func(*store.Cell) bool) error {
	if len(keys) == 0 {
		return nil
	}
	return c.read(ctx, selection{
		table: table, keys: keys, columns: slice.Columns, from: slice.From, until: slice.Until, perRow: slice.Limit,
		detail: max(slice.Detail, store.WithTimes),
	}, yield)
}

// Scan implements store.Reader.
func (c *Cluster) Scan(ctx context.Context, scan store.Scan, yield func(*store.Cell) bool) error {
	return c.ScanTable(ctx, scan.Table.String(), scan, yield)
}

// ScanTable is Scan over CQL, for any table of the keyspace in place of the scan's own.
func (c *Cluster) ScanTable(ctx context.Context, table string, scan store.Scan, yield func(*store.Cell) bool) error {
	return c.read(ctx, selection{table: table, tokens: scan.Tokens, columns: scan.Columns, until: scan.Until, detail: scan.Detail}, yield)
}

// Keys reads the first n row keys of a range.
func (c *Cluster) Keys(ctx context.Context, table string, tokens store.TokenRange, n int, yield func(key []byte, token int64)) error {
	return c.read(ctx, selection{table: table, tokens: tokens, perRow: 1, pageSize: n}, func(cell *store.Cell) bool {
		yield(cell.Key, sstable.Token(cell.Key))
		n--
		return n > 0
	})
}

// Ranges implements store.Reader.
func (c *Cluster) Ranges(rows int64) []store.TokenRange { return store.RangesFor(rows) }

// ScansFiles implements store.Reader. Package filescan has one that does.
func (c *Cluster) ScansFiles() bool { return false }

// EstimateVertices implements store.Reader. It guesses from how densely the first rows lie.
func (c *Cluster) EstimateVertices(ctx context.Context, layout janus.IDLayout, deletedRows int64) (int64, error) {
	const sample = 500
	var rows, vertices float64
	var last int64
	count := func(key []byte, token int64) {
		rows++
		last = token
		if _, ok := layout.VertexOf(key); ok {
			vertices++
		}
	}
	for _, tokens := range store.RangesFor(deletedRows) {
		for {
			before := rows
			if err := c.Keys(ctx, janus.EdgeStore.String(), tokens, sample, count); err != nil {
				return 0, err
			}
			if rows >= sample && vertices > 0 {
				return int64(vertices * math.MaxUint64 / (float64(last) - math.MinInt64)), nil
			}
			if rows-before < sample || last >= tokens.Last {
				break
			}
			tokens.First = last + 1
		}
	}
	return int64(vertices), nil
}
