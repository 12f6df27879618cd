package memory

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"time"

	"jgload/internal/sstable"
	"jgload/internal/store"
)

// table has rows by their key. What its methods return shares no memory with it.
type table map[string]*row

// row holds no cell that a tombstone hides, and no tombstone of one cell that something later has replaced.
type row struct {
	cells   map[string]version // by column
	singles map[string]int64   // the times of the tombstones of single cells, by column
	ranges  []store.Deletion
}

type version struct {
	value   []byte
	time    int64
	expires time.Time // zero for never
}

// beats says which of two versions Cassandra keeps.
func (v version) beats(other version) bool {
	return cmp.Or(cmp.Compare(v.time, other.time), bytes.Compare(v.value, other.value)) >= 0
}

func (t table) row(key []byte) *row {
	r := t[string(key)]
	if r == nil {
		r = &row{cells: map[string]version{}, singles: map[string]int64{}}
		t[string(key)] = r
	}
	return r
}

func (t table) put(c store.Cell) {
	r := t.row(c.Key)
	column := string(c.Column)
	if r.isDeleted(column, c.Time) {
		return
	}
	next := version{value: append([]byte{}, c.Value...), time: c.Time}
	if c.TTL > 0 {
		next.expires = time.Now().Add(time.Duration(c.TTL) * time.Second)
	}
	if old, found := r.cells[column]; !found || next.beats(old) {
		r.cells[column] = next
		delete(r.singles, column)
	}
}

// isDeleted reports whether a tombstone of that time or later covers a column.
func (r *row) isDeleted(column string, time int64) bool {
	if deleted, found := r.singles[column]; found && deleted >= time {
		return true
	}
	return slices.ContainsFunc(r.ranges, func(d store.Deletion) bool { return d.Time >= time && spans(d, column) })
}

func spans(d store.Deletion, column string) bool {
	isAfterFirst := len(d.First) == 0 || column > string(d.First) || !d.Between && column == string(d.First)
	isBeforeLast := len(d.Last) == 0 || column < string(d.Last) || !d.Between && column == string(d.Last)
	return isAfterFirst && isBeforeLast
}

func (t table) delete(d store.Deletion) {
	r := t.row(d.Key)
	if d.IsSingle() {
		r.deleteOne(string(d.First), d.Time)
		return
	}
	maps.DeleteFunc(r.cells, func(column string, v version) bool { return v.time <= d.Time && spans(d, column) })
	maps.DeleteFunc(r.singles, func(column string, time int64) bool { return time <= d.Time && spans(d, column) })
	r.ranges = slices.DeleteFunc(r.ranges, func(old store.Deletion) bool { return old.Time <= d.Time && encloses(d, old) })
	r.ranges = append(r.ranges, store.Deletion{Time: d.Time, First: bytes.Clone(d.First), Last: bytes.Clone(d.Last), Between: d.Between})
}

// encloses reports whether one range spans all columns that another does. It may miss that where their bounds are equal.
func encloses(outer, inner store.Deletion) bool {
	spansBound := func(outerBound, bound []byte) bool {
		isSame := bytes.Equal(outerBound, bound) && inner.Between
		return len(outerBound) == 0 || len(bound) > 0 && (isSame || spans(outer, string(bound)))
	}
	return spansBound(outer.First, inner.First) && spansBound(outer.Last, inner.Last)
}

func (r *row) deleteOne(column string, time int64) {
	if v, found := r.cells[column]; found && v.time > time || r.isDeleted(column, time) {
		return
	}
	delete(r.cells, column)
	r.singles[column] = time
}

// read returns the live cells in a slice of a row, in order.
func (t table) read(key []byte, slice store.Slice) (cells []store.Cell) {
	r := t[string(key)]
	if r == nil {
		return nil
	}
	for _, column := range r.columnsIn(slice) {
		v := r.cells[column]
		c := store.Cell{Key: bytes.Clone(key), Column: []byte(column), Value: bytes.Clone(v.value), Time: v.time}
		if !v.expires.IsZero() {
			c.TTL = int((time.Until(v.expires) + time.Second - 1) / time.Second)
			if c.TTL <= 0 {
				continue
			}
		}
		cells = append(cells, c)
		if len(cells) == slice.Limit {
			break
		}
	}
	return cells
}

func (r *row) columnsIn(slice store.Slice) (columns []string) {
	for _, column := range slice.Columns {
		if _, found := r.cells[string(column)]; found {
			columns = append(columns, string(column))
		}
	}
	for column := range r.cells {
		if len(slice.Columns) == 0 && isWithin(column, slice.From, slice.Until) {
			columns = append(columns, column)
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

func isWithin(column string, from, until []byte) bool {
	return column >= string(from) && (len(until) == 0 || column < string(until))
}

// scan is read for all rows in a range of tokens, in Cassandra's order.
func (t table) scan(tokens store.TokenRange, slice store.Slice) (cells []store.Cell) {
	type place struct {
		token int64
		key   string
	}
	var places []place
	for key := range t {
		if token := sstable.Token([]byte(key)); token >= tokens.First && token <= tokens.Last {
			places = append(places, place{token, key})
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(a.token, b.token), cmp.Compare(a.key, b.key)) })
	for _, p := range places {
		cells = append(cells, t.read([]byte(p.key), slice)...)
	}
	return cells
}

// tombstones counts those between two columns of a row. A range has one at each end, and the deletion of a whole row none.
func (t table) tombstones(key, from, until []byte) (count int) {
	r := t[string(key)]
	if r == nil {
		return 0
	}
	for column := range r.singles {
		if isWithin(column, from, until) {
			count++
		}
	}
	for _, d := range r.ranges {
		isWholeRow := !d.Between && len(d.First)+len(d.Last) == 0
		overlaps := isWithin(string(d.First), nil, until) && (len(d.Last) == 0 || bytes.Compare(d.Last, from) >= 0)
		if !isWholeRow && overlaps {
			count += 2
		}
	}
	return count
}
