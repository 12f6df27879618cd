package erase

import (
	"bytes"
	"slices"

	"jgload/internal/store"
)

const (
	// pageSize is how many live cells JanusGraph's driver asks for at a time. Cassandra counts the tombstones of each page.
	pageSize = 5000
	// few tombstones in a page are not worth a range.
	few = 100
	// rangeCost is what a range of any length counts as: a tombstone at each end.
	rangeCost = 2
)

// sweep says how the gaps of a row may be deleted.
type sweep struct {
	// time is that of the ranges, or 0 if there are to be none. No cell of that time or before may still be on its way.
	time int64
	// replaces says that the row's tombstones are no later than that, so that a range takes the place of those under it.
	replaces bool
	limit    int // Cassandra's, on the tombstones of a page
}

// gap is the space between two cells that stay.
type gap struct {
	after, before []byte           // the columns of those cells, or empty at the row's ends
	singles       []store.Deletion // which a range would make needless
	mustSweep     bool
	cost          float64 // the tombstones that it will have in any case
}

// rowPlanner rewrites the deletions of one row as it is shown the row's cells, and predicts the tombstones of its worst page.
type rowPlanner struct {
	sweep
	key  []byte
	next func() (store.Deletion, bool) // yields the row's deletions in order of First
	emit func(store.Deletion)

	pending   *store.Deletion // taken from next, and not yet reached
	lastRange *store.Deletion
	open      gap
	closed    []gap // of this stretch
	deleted   int   // in this stretch

	costs       []float64 // of the latest gaps, as many as a page has
	page, worst float64
}

// add takes the next stretch of the row.
func (r *rowPlanner) add(stretch store.Stretch, isLast bool) {
	for i := range stretch.Cells {
		if c := &stretch.Cells[i]; !r.deletes(c) {
			r.closeGap(c.Column)
		}
	}
	kept := len(r.closed)
	if isLast {
		r.passOver(nil)
	}

	// Nothing tells where in the stretch the earlier tombstones lie, so they are only got rid of by sweeping all its gaps.
	earlier := stretch.Tombstones
	if stretch.Unreadable && r.time != 0 {
		earlier = max(earlier, r.limit+1)
	} else if stretch.Unreadable {
		earlier = 0 // no fault of this job's, and not in its power
	}
	sweepAll := r.time != 0 && earlier > max(rangeCost*(kept+1), few)
	if sweepAll && r.replaces {
		earlier = 0
	}
	share := float64(earlier) / float64(kept+1)
	r.open.cost += share
	r.open.mustSweep = r.open.mustSweep || sweepAll
	for i := range r.closed {
		r.closed[i].cost += share
		r.closed[i].mustSweep = r.closed[i].mustSweep || sweepAll
	}
	if isLast {
		r.closeGap(nil)
	}
	r.flush()
}

// stopAfter leaves the rest of the row, after a column, to its deletions as they are.
func (r *rowPlanner) stopAfter(column []byte) {
	r.closeGap(store.Next(column))
	r.flush()
	for d := r.take(nil); d != nil; d = r.take(nil) {
		r.emit(*d)
	}
}

// take returns the next deletion if it starts no later than a column, which may be nil for the row's end.
func (r *rowPlanner) take(column []byte) *store.Deletion {
	if r.pending == nil {
		d, ok := r.next()
		if !ok {
			return nil
		}
		r.pending = &d
	}
	if column != nil && bytes.Compare(r.pending.First, column) > 0 {
		return nil
	}
	d := r.pending
	r.pending = nil
	return d
}

// passOver takes the deletions up to a column, and returns that of the column itself, if there is one.
func (r *rowPlanner) passOver(column []byte) (own *store.Deletion) {
	for d := r.take(column); d != nil; d = r.take(column) {
		switch {
		case !d.IsSingle():
			r.lastRange = d
			r.open.cost += rangeCost
			r.emit(*d)
		case !bytes.Equal(d.First, column):
			r.hold(*d) // its cell is gone already, as after an interruption
		case own == nil || d.Time > own.Time:
			own = d
		}
	}
	return own
}

// deletes reports whether the plan removes a cell.
func (r *rowPlanner) deletes(c *store.Cell) bool {
	d := r.passOver(c.Column)
	switch {
	case d == nil || d.Time < c.Time:
		return r.lastRange != nil && covers(*r.lastRange, c)
	case c.Time <= r.time:
		r.hold(*d)
	default:
		r.open.cost++
		r.emit(*d)
	}
	return true
}

// hold keeps a deletion back until it is known whether its gap gets a range.
func (r *rowPlanner) hold(d store.Deletion) {
	r.deleted++
	switch {
	case r.time == 0:
		r.open.cost++
		r.emit(d)
	case len(r.open.singles) < few:
		r.open.singles = append(r.open.singles, d)
	default:
		r.open.mustSweep = true
	}
}

func (r *rowPlanner) closeGap(before []byte) {
	r.open.before = slices.Clone(before)
	r.closed = append(r.closed, r.open)
	r.open = gap{after: r.open.before}
}

// flush emits the deletions of the closed gaps.
func (r *rowPlanner) flush() {
	for _, g := range r.closed {
		if g.mustSweep || r.deleted > few && len(g.singles) > rangeCost {
			r.emit(store.Deletion{Time: r.time, Key: r.key, First: g.after, Last: g.before, Between: true})
			r.count(g.cost + rangeCost)
			continue
		}
		for _, d := range g.singles {
			r.emit(d)
		}
		r.count(g.cost + float64(len(g.singles)))
	}
	r.closed = r.closed[:0]
	r.deleted = len(r.open.singles)
}

// count adds a gap's tombstones. A query may start anywhere in the row, and so may a page.
func (r *rowPlanner) count(cost float64) {
	r.costs = append(r.costs, cost)
	r.page += cost
	if len(r.costs) > pageSize {
		r.page -= r.costs[0]
		r.costs = r.costs[1:]
	}
	r.worst = max(r.worst, r.page)
}
