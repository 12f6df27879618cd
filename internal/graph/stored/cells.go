package stored

import (
	"context"

	"golang.org/x/sync/errgroup"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
)

// Slice is a part of each row: the Columns, or else those from one up to another, and of these at most Limit if that is set.
type Slice struct {
	Columns     [][]byte
	From, Until []byte
	Limit       int
}

// Prefixed is the columns that start with prefix.
func Prefixed(prefix []byte) Slice { return Slice{From: prefix, Until: cassandra.After(prefix)} }

// Cells reads a graph's storage. JanusGraph's cells are the same on every backend.
type Cells interface {
	// Read yields the cells of distinct rows, one at a time, each with the index of its row and in its order.
	Read(ctx context.Context, table janus.Table, rows [][]byte, slice Slice, yield func(row int, c *cassandra.Cell)) error
	// Scan yields the cells of edgestore in one of the Ranges, row by row, until yield returns false. It yields at least
	// those of the slice, whose Limit it ignores, and may leave out their times.
	Scan(ctx context.Context, tokens cassandra.TokenRange, slice Slice, yield func(*cassandra.Cell) bool) error
	// Ranges cuts edgestore for a scan of so many rows.
	Ranges(rows int64) []cassandra.TokenRange
	// EstimateVertices returns 0 if edgestore has no vertex, and otherwise a guess. It has about buried deleted rows.
	EstimateVertices(ctx context.Context, layout janus.IDLayout, buried int64) (int64, error)
}

// Concurrently runs reads 0 to n-1, with enough under way to keep a node busy.
func Concurrently(ctx context.Context, n int, read func(ctx context.Context, i int) error) error {
	return atMost(ctx, 32, n, read)
}

func atMost(ctx context.Context, limit, n int, read func(ctx context.Context, i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i := 0; i < n && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return read(groupCtx, i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}
