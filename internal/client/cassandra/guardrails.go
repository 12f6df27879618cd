package cassandra

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/gocql/gocql"
)

var listGuardrails = regexp.MustCompile(`cartesian product of the IN restrictions|partition keys in IN clause`)

// ListTooLong reports whether a guardrail refused a statement for the number of values after an IN. Despite its name,
// in_select_cartesian_product_fail_threshold holds for writes too.
func ListTooLong(err error) bool {
	refusal, ok := errors.AsType[gocql.RequestError](err)
	return ok && listGuardrails.MatchString(refusal.Message())
}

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
	q.columns, q.from, q.until = nil, columns[0], Next(columns[len(columns)-1])
	return r.session.read(ctx, q, func(c *Cell) bool {
		if _, wanted := slices.BinarySearchFunc(columns, c.Column, bytes.Compare); wanted {
			r.cells++
			r.stopped = !r.yield(c)
		}
		return !r.stopped
	})
}
