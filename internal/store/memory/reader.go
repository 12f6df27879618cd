package memory

import (
	"context"
	"slices"
	"strconv"
	"time"

	"jgload/internal/janus"
	"jgload/internal/store"
)

// reader implements store.Reader and store.Tombstones. It promises no more than they do, so that a caller who counts on
// more fails here too: it reuses its cell, leaves out what was not asked for, and reads the last row first.
type reader struct{ *connection }

// lend shows cells one after another in the same memory.
func lend(cells []store.Cell, detail store.Detail, yield func(*store.Cell) bool) {
	var lent store.Cell
	for _, c := range cells {
		lent = store.Cell{
			Key: append(lent.Key[:0], c.Key...), Column: append(lent.Column[:0], c.Column...), Value: append(lent.Value[:0], c.Value...),
		}
		if detail >= store.WithTimes {
			lent.Time = c.Time
		}
		if detail == store.WithTTLs {
			lent.TTL = c.TTL
		}
		if !yield(&lent) {
			return
		}
	}
}

func (r reader) row(ctx context.Context, table janus.Table, key []byte, slice store.Slice) ([]store.Cell, error) {
	return ask(ctx, r.connection, func(g *Graph) []store.Cell { return g.tables[table].read(key, slice) })
}

func (r reader) Read(ctx context.Context, table janus.Table, rows [][]byte, slice store.Slice, yield func(int, *store.Cell)) error {
	for i, key := range slices.Backward(rows) {
		cells, err := r.row(ctx, table, key, slice)
		if err != nil {
			return err
		}
		lend(cells, max(slice.Detail, store.WithTimes), func(c *store.Cell) bool {
			yield(i, c)
			return true
		})
	}
	return nil
}

func (r reader) Scan(ctx context.Context, scan store.Scan, yield func(*store.Cell) bool) error {
	cells, err := ask(ctx, r.connection, func(g *Graph) []store.Cell {
		return g.tables[scan.Table].scan(scan.Tokens, store.Slice{Columns: scan.Columns, Until: scan.Until})
	})
	lend(cells, scan.Detail, yield)
	return err
}

func (reader) Ranges(rows int64) []store.TokenRange { return store.RangesFor(rows) }

func (reader) ScansFiles() bool { return false }

func (r reader) EstimateVertices(ctx context.Context, layout janus.IDLayout, _ int64) (int64, error) {
	return ask(ctx, r.connection, func(g *Graph) (vertices int64) {
		for _, first := range g.tables[janus.EdgeStore].scan(store.SplitRing(1)[0], store.Slice{Limit: 1}) {
			if _, isVertex := layout.VertexOf(first.Key); isVertex {
				vertices++
			}
		}
		return vertices
	})
}

func (r reader) TombstoneLimit(ctx context.Context) (int, error) {
	return ask(ctx, r.connection, func(g *Graph) int { return g.TombstoneLimit })
}

// ReadStretch tells of tombstones only if they are more than a hundredth of the limit, as Cassandra does by default.
func (r reader) ReadStretch(ctx context.Context, table janus.Table, key, from []byte, n int) (store.Stretch, error) {
	return ask(ctx, r.connection, func(g *Graph) store.Stretch {
		stretch := store.Stretch{Cells: g.tables[table].read(key, store.Slice{From: from, Limit: n})}
		for i := range stretch.Cells {
			stretch.Cells[i].Value = nil
			stretch.Cells[i].TTL = 0
		}
		var until []byte
		if len(stretch.Cells) == n {
			until = stretch.Cells[n-1].Column
		}
		if count := g.tables[table].tombstones(key, from, until); count > g.TombstoneLimit/100 {
			stretch.Tombstones = count
			stretch.Unreadable = count > g.TombstoneLimit
		}
		return stretch
	})
}

func (r reader) ColumnBefore(ctx context.Context, table janus.Table, key, column []byte, n int) ([]byte, error) {
	cells, err := r.row(ctx, table, key, store.Slice{Until: column})
	if len(cells) < n {
		return nil, err
	}
	return cells[len(cells)-n].Column, nil
}

// marks implements store.Marks.
type marks struct{ *connection }

func (m marks) WriteMark(ctx context.Context) string {
	mark, _ := ask(ctx, m.connection, func(g *Graph) string { return strconv.Itoa(g.edgeWrites) + " " })
	return mark
}

// MarkAfter is asked about changes of the schema, which here are no writes.
func (marks) MarkAfter(writeMark string, _ int) string { return writeMark }

func (m marks) TableMark(ctx context.Context) string { return m.WriteMark(ctx) }

func (marks) MayHavePurged(context.Context, time.Time) (string, error) { return "", nil }
