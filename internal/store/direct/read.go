package direct

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"jgload/internal/client/cassandra"
	"jgload/internal/store"
)

// read yields the cells of a selection until yield returns false.
//
// Cassandra aborts a page that passes too many tombstones, 100,000 by default, and no page size bounds how many lie
// before the next live cell. So what remains of an aborted read is cut into narrower ones: first by row, then by column.
// That passes any number of tombstones, and costs nothing where there are few.
func (c *Cluster) read(ctx context.Context, q selection, yield func(*store.Cell) bool) error {
	r := &reader{session: c.Session, yield: yield}
	return r.read(ctx, q)
}

// reader is one read, across all the queries that it takes.
type reader struct {
	session *cassandra.Session
	yield   func(*store.Cell) bool
	stopped bool
	cells   int  // yielded so far
	aborted bool // some query was
	// tombstones is how many the queries that went through passed, as far as Cassandra warned of them.
	tombstones int
}

// progress is how far a query came.
type progress struct {
	last  store.Cell
	key   []byte   // of the last row, or nil
	inRow int      // cells read of it
	rows  [][]byte // the keys that were met, unless it is a scan
}

// cellsAtOnce limits a read of several rows to one page. Cassandra then reads them all at once, and not each in turn.
const cellsAtOnce = 5000

// stretchesAtOnce limits a scan on a ring with many vnodes. To fill one page from a sparse table, a coordinator asks the
// replicas of stretch after stretch, all within the time limit of one request.
const stretchesAtOnce = 128

func (r *reader) read(ctx context.Context, q selection) error {
	ring := r.session.Ring
	if len(q.keys) == 0 && ring.Stretch(q.tokens.Last)-ring.Stretch(q.tokens.First) >= stretchesAtOnce {
		return r.readEach(ctx, q.byTokens())
	}
	limited := q
	before := r.cells
	if len(q.keys) > 1 {
		limited.most = cellsAtOnce
		limited.pageSize = cellsAtOnce
	}
	done, err := r.query(ctx, limited)
	if cassandra.ListTooLong(err) && done.key == nil {
		return r.readWithShorterLists(ctx, q, err)
	}
	isCutShort := err == nil && !r.stopped && limited.most > 0 && r.cells-before == limited.most
	if !isCutShort && !cassandra.TooManyTombstones(err) {
		return err
	}
	r.aborted = r.aborted || !isCutShort
	var rest []selection
	if done.key != nil {
		rest = q.restOfRow(&done.last, done.inRow)
	}
	switch {
	case q.isOneRow() && done.key == nil:
		return r.readByColumns(ctx, q, err)
	case len(q.keys) > 0:
		rest = append(rest, q.byKeys(done.rows)...)
	case done.key == nil:
		rest = q.byTokens()
	default:
		rest = append(rest, q.laterRows(done.key)...)
	}
	return r.readEach(ctx, rest)
}

func (r *reader) readEach(ctx context.Context, parts []selection) error {
	for _, part := range parts {
		if err := r.read(ctx, part); err != nil || r.stopped {
			return err
		}
	}
	return nil
}

// readByColumns reads one row in parts, which share its limit.
func (r *reader) readByColumns(ctx context.Context, q selection, failure error) error {
	parts := q.byColumns()
	if len(parts) == 0 {
		return fmt.Errorf("%w, even for a single cell; raise tombstone_failure_threshold in cassandra.yaml", failure)
	}
	enough := r.cells + q.perRow
	for _, part := range parts {
		if q.perRow > 0 {
			part.perRow = enough - r.cells
		}
		if err := r.read(ctx, part); err != nil || r.stopped || q.perRow > 0 && r.cells == enough {
			return err
		}
	}
	return nil
}

func (r *reader) query(ctx context.Context, q selection) (*progress, error) {
	done := &progress{}
	c := &done.last
	into := []any{&c.Key, &c.Column, &c.Value}
	if q.detail >= store.WithTimes {
		into = append(into, &c.Time)
	}
	if q.detail == store.WithTTLs {
		into = append(into, &c.TTL)
	}
	statement, values := q.statement(r.session.Table(q.table))
	pages := cassandra.Paging{Size: q.pageSize, Warned: func(warning string) { r.tombstones += cassandra.TombstonesIn(warning) }}
	return done, r.session.EachPage(ctx, statement, values, into, pages, func() bool {
		if !bytes.Equal(c.Key, done.key) {
			done.key = append(done.key[:0], c.Key...)
			done.inRow = 0
			if len(q.keys) > 0 {
				done.rows = append(done.rows, slices.Clone(c.Key))
			}
		}
		done.inRow++
		r.cells++
		r.stopped = !r.yield(c)
		return !r.stopped
	})
}
