package direct

import (
	"bytes"
	"context"
	"slices"

	"jgload/internal/store"
)

// readWithShorterLists reads a selection that a guardrail has refused, in the same order.
func (r *reader) readWithShorterLists(ctx context.Context, q selection, refusal error) error {
	switch {
	case len(q.keys) > 1:
		for keys := range slices.Chunk(q.keys, (len(q.keys)+1)/2) {
			half := q
			half.keys = keys
			if err := r.read(ctx, half); err != nil || r.stopped {
				return err
			}
		}
		return nil
	case q.isOneRow():
		return r.readByColumns(ctx, q, refusal)
	case len(q.columns) > 1 && q.perRow == 0:
		return r.scanAndFilter(ctx, q)
	}
	return refusal
}

// scanAndFilter reads the stretch of each row in which a scan's columns lie, and picks those out.
func (r *reader) scanAndFilter(ctx context.Context, q selection) error {
	columns := slices.SortedFunc(slices.Values(q.columns), bytes.Compare)
	q.columns = nil
	q.from, q.until = columns[0], store.Next(columns[len(columns)-1])
	filter := &reader{session: r.session, yield: func(c *store.Cell) bool {
		if _, wanted := slices.BinarySearchFunc(columns, c.Column, bytes.Compare); wanted {
			r.cells++
			r.stopped = !r.yield(c)
		}
		return !r.stopped
	}}
	return filter.read(ctx, q)
}
