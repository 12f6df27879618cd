package fetched

import (
	"bytes"
	"container/heap"
	"context"
	"fmt"
	"math"
	"slices"
	"time"
)

// Cell is a row as CQL gives it. One whose value alone is deleted has no Value and no Time.
type Cell struct {
	Key, Column, Value []byte
	Time               int64
	TTL                int // the seconds that are left, or 0
}

// Replica is all that one node has of some tokens.
type Replica []*File

// Query says what a merge yields.
type Query struct {
	// First and Last are the tokens that the nodes were asked for.
	First, Last int64
	// Until, if set, is the column before which each partition ends.
	Until []byte
	// Grace is the table's gc_grace_seconds. A replica does not tell the others of a deletion that is older.
	Grace int64
	// Memory bounds the buffers.
	Memory int64
	// Now is the clock by which cells expire.
	Now func() time.Time
}

// Merge yields the cells in order of token, key and column, until yield returns false. It reuses the Cell and its slices.
// Only before the first does it return ErrNotUnderstood.
func Merge(ctx context.Context, replicas []Replica, q Query, yield func(*Cell) bool) error {
	m := &merger{Query: q, yield: yield}
	if err := m.open(replicas); err != nil {
		return err
	}
	for count := 0; len(m.waiting) > 0 && !m.isStopped; count++ {
		if count%1024 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := m.mergeFirstPartition(); err != nil {
			return err
		}
	}
	return nil
}

type merger struct {
	Query
	yield     func(*Cell) bool
	isStopped bool

	waiting byKey
	// Of the partition that is being merged.
	holders []*cursor // in order of replica
	cell    Cell
	now     int64 // 0 until it is needed
}

// byKey is a heap.
type byKey []*cursor

func (h byKey) Len() int      { return len(h) }
func (h byKey) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *byKey) Push(c any)   { *h = append(*h, c.(*cursor)) }

func (h byKey) Less(i, j int) bool {
	order := compareKeys(h[i], h[j])
	return order < 0 || order == 0 && h[i].replica < h[j].replica
}

func (h *byKey) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func (m *merger) open(replicas []Replica) error {
	files := slices.Concat(replicas...)
	spare := m.Memory
	for _, f := range files {
		spare -= f.memory()
	}
	if spare < 0 {
		return fmt.Errorf("one range has %d SSTables, %w within this --memory", len(files), ErrNotUnderstood)
	}
	for number, replica := range replicas {
		for _, f := range replica {
			readAhead := min(spare/int64(len(files)), copySize)
			c := &cursor{plainData: newPlainData(f, int(readAhead)), replica: number, token: math.MinInt64}
			if err := m.queue(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// queue has a cursor wait with its next partition, if it has one.
func (m *merger) queue(c *cursor) error {
	found, err := c.nextPartition()
	if err != nil || !found {
		return err
	}
	if c.token < m.First || c.token > m.Last {
		return damaged("it has a partition that was not asked for")
	}
	heap.Push(&m.waiting, c)
	return nil
}

func (m *merger) mergeFirstPartition() error {
	first := heap.Pop(&m.waiting).(*cursor)
	m.holders = append(m.holders[:0], first)
	for len(m.waiting) > 0 && compareKeys(m.waiting[0], first) == 0 {
		m.holders = append(m.holders, heap.Pop(&m.waiting).(*cursor))
	}
	m.cell.Key = first.key
	m.now = 0
	if err := m.mergeItems(); err != nil || m.isStopped {
		return err
	}
	for _, c := range m.holders {
		if err := c.skipPartition(); err != nil {
			return err
		}
		if err := m.queue(c); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) isPastSlice(column []byte) bool {
	if len(m.Until) == 0 || len(column) == 0 || column[0] < m.Until[0] {
		return false
	}
	return bytes.Compare(column, m.Until) >= 0
}

// mergeItems yields the rows of the partition that the holders are at.
func (m *merger) mergeItems() error {
	for _, c := range m.holders {
		if err := m.advance(c); err != nil {
			return err
		}
	}
	for !m.isStopped {
		var least *cursor
		for _, c := range m.holders {
			if !c.isPartitionEnded && (least == nil || compareItems(&c.item, &least.item) < 0) {
				least = c
			}
		}
		if least == nil || m.isPastSlice(least.item.column) {
			return nil
		}
		take := m.takeRow
		if least.item.side != at {
			take = m.takeMarker
		}
		if err := take(least); err != nil {
			return err
		}
	}
	return nil
}

// advance moves a holder to its next item that needs merging.
func (m *merger) advance(c *cursor) error {
	if len(m.holders) == 1 && c.hasOnlyRows() {
		m.yieldShortRows(c)
	}
	if m.isStopped {
		return nil
	}
	if err := c.nextItem(); err != nil || c.isPartitionEnded {
		return err
	}
	return c.pass()
}

func (m *merger) takeMarker(c *cursor) error {
	if err := c.passMarker(); err != nil {
		return err
	}
	return m.advance(c)
}

// takeRow yields what comes of the versions of one cursor's row, and moves past all of them.
func (m *merger) takeRow(least *cursor) error {
	column := least.item.column
	for _, c := range m.holders {
		c.isAtRow = c == least || !c.isPartitionEnded && c.item.side == at && bytes.Equal(c.item.column, column)
	}
	merged := noRow
	if err := m.settle(&merged); err != nil {
		return err
	}
	m.show(column, &merged)
	for _, c := range m.holders {
		if !c.isAtRow {
			continue
		}
		if err := m.advance(c); err != nil {
			return err
		}
	}
	return nil
}

// settle merges each replica's versions of a row, and then what the replicas would answer.
func (m *merger) settle(merged *row) error {
	own := noRow
	for i, c := range m.holders {
		ofRow := noDeletion
		if c.isAtRow {
			var mark, cell version
			var err error
			ofRow, err = c.readRow(&mark, &cell)
			if err != nil {
				return err
			}
			own.add(&mark, &cell)
		}
		for _, d := range [...]deletion{c.ofPartition, c.ofRange, ofRow} {
			own.hiddenUntil = max(own.hiddenUntil, d.timestamp)
			if d.timestamp > merged.hiddenUntil && !m.isForgotten(d.madeAt) {
				merged.hiddenUntil = d.timestamp
			}
		}
		if i+1 == len(m.holders) || m.holders[i+1].replica != c.replica {
			own.dropHidden()
			m.dropForgotten(&own)
			merged.add(&own.mark, &own.cell)
			own = noRow
		}
	}
	merged.dropHidden()
	return nil
}

// second is the same for a whole partition, as it is for one read.
func (m *merger) second() int64 {
	if m.now == 0 {
		m.now = m.Now().Unix()
	}
	return m.now
}

func (m *merger) isForgotten(deletedAt int64) bool { return deletedAt < m.second()-m.Grace }

func (m *merger) isLive(v *version) bool {
	return v.timestamp != noTimestamp && (v.end == never || v.ttl > 0 && m.second() < v.end)
}

// dropForgotten counts an expired value as deleted when it was written, as Cassandra does.
func (m *merger) dropForgotten(r *row) {
	if r.mark.end != never && m.isForgotten(r.mark.end) {
		r.mark = noVersion
	}
	if r.cell.end != never && !m.isLive(&r.cell) && m.isForgotten(r.cell.end-r.cell.ttl) {
		r.cell = noVersion
	}
}

func (m *merger) show(column []byte, r *row) {
	c := &m.cell
	*c = Cell{Key: c.Key, Column: column}
	switch {
	case m.isLive(&r.cell):
		c.Value = r.cell.value
		c.Time = r.cell.timestamp
		if r.cell.ttl > 0 {
			c.TTL = int(r.cell.end - m.second())
		}
	case !m.isLive(&r.mark):
		return
	}
	m.isStopped = !m.yield(c)
}
