package stored

import (
	"context"
	"math"
	"slices"
	"sync"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
	"jgload/internal/work"
)

var edgeStore = janus.EdgeStore.String()

// CQLCells reads from Cassandra.
type CQLCells struct {
	Session *cassandra.Session
	// WithTTL gives the cells of a scan with bounds their times and TTLs.
	WithTTL bool
}

// Read implements Cells. A request for several rows costs Cassandra much less than one for each.
func (q CQLCells) Read(ctx context.Context, table janus.Table, rows [][]byte, slice Slice, yield func(int, *cassandra.Cell)) error {
	const rowsPerRequest = 20 // the limit of a guardrail that clusters commonly set
	var mu sync.Mutex
	return atMost(ctx, 8*len(q.Session.Ring.Nodes), (len(rows)+rowsPerRequest-1)/rowsPerRequest, func(ctx context.Context, request int) error {
		first := request * rowsPerRequest
		keys, row := rows[first:min(first+rowsPerRequest, len(rows))], 0
		return q.Session.Rows(ctx, table.String(), keys, slice.Columns, slice.From, slice.Until, slice.Limit, func(c *cassandra.Cell) bool {
			if string(keys[row]) != string(c.Key) {
				row = slices.IndexFunc(keys, func(key []byte) bool { return string(key) == string(c.Key) })
			}
			mu.Lock()
			defer mu.Unlock()
			yield(first+row, c)
			return true
		})
	})
}

// Scan implements Cells. Cassandra pays for each cell and each time, so a slice with bounds comes without times.
func (q CQLCells) Scan(ctx context.Context, tokens cassandra.TokenRange, slice Slice, yield func(*cassandra.Cell) bool) error {
	if len(slice.Columns) > 0 {
		return q.Session.Scan(ctx, edgeStore, tokens, slice.Columns, yield)
	}
	if q.WithTTL {
		return q.Session.ScanWithTTL(ctx, edgeStore, tokens, slice.Until, yield)
	}
	return q.Session.ScanUntil(ctx, edgeStore, tokens, slice.Until, yield)
}

// Ranges implements Cells.
func (CQLCells) Ranges(rows int64) []cassandra.TokenRange { return RangesFor(rows) }

// RangesFor cuts the ring for a scan of so many rows. No page size bounds a read that finds only deleted ones, and
// Cassandra gives up on it after some seconds.
func RangesFor(rows int64) []cassandra.TokenRange {
	return cassandra.SplitRing(work.PowerOfTwo(rows / 20_000))
}

// EstimateVertices implements Cells. It guesses from how densely the first rows lie.
func (q CQLCells) EstimateVertices(ctx context.Context, layout janus.IDLayout, buried int64) (int64, error) {
	const sample = 500
	var rows, vertices float64
	var last int64
	for _, tokens := range RangesFor(buried) {
		for full := true; full; tokens.First = last + 1 {
			before := rows
			if err := q.Session.Keys(ctx, edgeStore, tokens, sample, func(key []byte, token int64) {
				rows, last = rows+1, token
				if _, ok := layout.VertexOf(key); ok {
					vertices++
				}
			}); err != nil {
				return 0, err
			}
			if rows >= sample && vertices > 0 {
				return int64(vertices * math.MaxUint64 / (float64(last) - math.MinInt64)), nil
			}
			full = rows-before == sample && last < tokens.Last
		}
	}
	return int64(vertices), nil
}
