package fetched

import (
	"bytes"
	"cmp"
	"math"

	"jgload/internal/sstable"
)

// The flags of a row.
const (
	endOfPartition = 0x01
	isMarker       = 0x02
	hasTimestamp   = 0x04
	hasTTL         = 0x08
	hasDeletion    = 0x10
	hasAllColumns  = 0x20
)

// The flags of a cell.
const (
	isDeleted        = 0x01
	isExpiring       = 0x02
	isEmpty          = 0x04
	usesRowTimestamp = 0x08
	usesRowTTL       = 0x10
)

// side says where an item lies. A row is at its column. A marker is just before or after one, or before or after all.
type side int8

const (
	beforeAll side = iota - 2
	before
	at
	after
	afterAll
)

// markerKind describes one of Cassandra's ClusteringPrefix.Kind.
type markerKind struct {
	side          side
	closes, opens bool
}

var markerKinds = [...]markerKind{
	0: {before, true, false}, 1: {before, false, true}, 2: {before, true, true},
	5: {after, true, true}, 6: {after, true, false}, 7: {after, false, true},
}

// item is a row, or a marker, at which a deletion of a range of rows begins or ends.
type item struct {
	column []byte
	side   side
	flags  byte
	kind   markerKind
	body   []byte // what follows its size
}

func compareItems(a, b *item) int {
	if a.side == beforeAll || a.side == afterAll || b.side == beforeAll || b.side == afterAll {
		return cmp.Compare(a.side, b.side)
	}
	return cmp.Or(bytes.Compare(a.column, b.column), cmp.Compare(a.side, b.side))
}

// cursor walks through a file's partitions and their items.
type cursor struct {
	plainData
	replica int

	token            int64
	key              []byte
	ofPartition      deletion
	ofRange          deletion // that which the latest marker has opened
	item             item     // valid until the cursor moves
	passed           item     // the place of the latest item that was read
	isPartitionEnded bool
	isAtRow          bool // the item is the row that is being merged
}

func compareKeys(a, b *cursor) int {
	if a.token != b.token {
		return cmp.Compare(a.token, b.token)
	}
	return bytes.Compare(a.key, b.key)
}

const (
	deletionSize = 12
	// maxHead is the most that precedes a partition's items, or an item's body: a key or a column, and a few numbers.
	maxHead = math.MaxUint16 + 32
)

var errCutShort = damaged("it ends within a partition")

// nextPartition reports false at the end of the file. The cursor is then before the partition's first item.
func (c *cursor) nextPartition() (bool, error) {
	if err := c.fill(2); err != nil || len(c.ready) == 0 {
		return false, err
	}
	if len(c.ready) < 2 {
		return false, errCutShort
	}
	keyEnd := 2 + int(be.Uint16(c.ready))
	if err := c.fill(keyEnd + deletionSize); err != nil {
		return false, err
	}
	if len(c.ready) <= keyEnd {
		return false, errCutShort
	}
	key := c.ready[2:keyEnd]
	token := sstable.Token(key)
	if len(key) == 0 || token < c.token || token == c.token && bytes.Compare(key, c.key) <= 0 {
		return false, damaged("its partitions are out of order")
	}
	c.token = token
	c.key = append(c.key[:0], key...)
	c.ready = c.ready[keyEnd:]
	c.ofRange = noDeletion
	c.passed.side = beforeAll
	c.isPartitionEnded = false
	return true, c.readPartitionDeletion()
}

func (c *cursor) readPartitionDeletion() error {
	const none = 0x80
	switch {
	case c.file.isUnsigned && c.ready[0] == none:
		c.ofPartition = noDeletion
		c.ready = c.ready[1:]
		return nil
	case len(c.ready) < deletionSize:
		return errCutShort
	case !c.file.isUnsigned:
		c.ofPartition = deletion{int64(be.Uint64(c.ready[4:])), int64(be.Uint32(c.ready))}
	case c.ready[0] > none:
		return damaged("a partition's deletion has unknown flags")
	default:
		c.ofPartition = deletion{int64(be.Uint64(c.ready)), int64(be.Uint32(c.ready[8:]))}
	}
	c.ready = c.ready[deletionSize:]
	return nil
}

// nextItem moves to the next item, or else past the partition's end.
func (c *cursor) nextItem() error {
	for {
		size, err := c.frame(c.ready)
		switch {
		case err != nil:
			return err
		case size <= len(c.ready):
			c.ready = c.ready[size:]
			return nil
		case len(c.pieces) == 0:
			return errCutShort
		}
		if err := c.fill(size); err != nil {
			return err
		}
	}
}

// pass notes the place of the cursor's item. Only markers may share one.
func (c *cursor) pass() error {
	if order := compareItems(&c.item, &c.passed); order < 0 || order == 0 && c.item.side == at {
		return damaged("its rows are out of order")
	}
	c.passed.column = append(c.passed.column[:0], c.item.column...)
	c.passed.side = c.item.side
	return nil
}

// frame finds the item at the start of b, and returns its size. If that is more than b has, it may be only a part of the size.
func (c *cursor) frame(b []byte) (int, error) {
	in := numbers{rest: b}
	it := &c.item
	it.flags = in.byte()
	it.side = at
	hasColumn := true
	switch {
	case it.flags == endOfPartition:
		c.isPartitionEnded = true
		return 1, nil
	case it.flags == isMarker:
		kind, values := in.byte(), in.take(2)
		if in.isShort {
			return len(b) + 1, nil
		}
		if int(kind) >= len(markerKinds) || markerKinds[kind] == (markerKind{}) || be.Uint16(values) > 1 {
			return 0, damaged("a deletion has an unknown kind of bound")
		}
		it.kind = markerKinds[kind]
		it.side = it.kind.side
		hasColumn = values[1] == 1
	case it.flags&^(hasTimestamp|hasTTL|hasDeletion|hasAllColumns) != 0:
		return 0, damaged("a row has the unknown flags %02x", it.flags)
	}
	it.column = nil
	if !hasColumn {
		it.side *= 2
	} else if form := in.byte(); form == 0 {
		it.column = in.take(in.vint())
	} else if form != 1 {
		return 0, damaged("a row has no column")
	}
	size := in.vint()
	switch {
	case in.isShort && len(b) > maxHead, size > maxRow:
		return 0, damaged("a row is too long")
	case in.isShort:
		return len(b) + 1, nil
	}
	end := len(b) - len(in.rest) + int(size)
	it.body = in.take(size)
	return end, nil
}

// skipPartition moves past the partition's end.
func (c *cursor) skipPartition() error {
	for !c.isPartitionEnded {
		c.skipShortRows()
		if err := c.nextItem(); err != nil {
			return err
		}
	}
	return nil
}
