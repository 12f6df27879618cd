package keymap

import (
	"bytes"
	"cmp"
	"math/bits"
	"unsafe"

	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
)

// table holds the keys of one range of hashes, and for each a list of the vertices that have it.
// Links are indexes plus one, so that 0 is none.
type table struct {
	slots    []uint32 // open addressing, in order of hash but for collisions
	skip     uint     // the bits that all hashes share
	shift    uint
	entries  []entry
	vertices []vertex
	keys     []byte
	arena    []byte   // records
	order    []uint32 // for inOrder
	packed   []byte   // for propertiesOf
	loaded   uint32   // keeps the compiler from dropping the loads that prefetch
}

type span struct{ start, size uint32 }

type entry struct {
	hash    uint64
	answer  Ref // to a mention with no label
	key     span
	first   uint32 // vertex
	slot    uint16 // of the key
	creates bool   // a mention with no label creates the vertex if there is none
	clashes bool   // such a mention implies another label than the stored vertex has
}

type origin uint8

const (
	declared origin = iota // by a vertex record
	inGraph
	implicit // only edges name it
	dropped
)

type vertex struct {
	ref      Ref
	position work.Position
	record   span // as in the spool, with the label number of its parse task
	label    uint32
	next     uint32
	input    uint32 // of a stored vertex: the link to the dropped record, or implicit vertex, that means it
	origin   origin
	updated  bool // of a stored vertex: it gets the values of its input
}

func (v *vertex) hasRecord() bool { return v.record.size > 0 }

// reset empties the table, with room for so many vertex records of so many bytes.
func (t *table) reset(hashes hashRange, records, size int) {
	t.skip = hashes.bits
	t.keys = t.keys[:0]
	t.arena = withRoom(t.arena, size)
	t.entries = withRoom(t.entries, records)
	t.vertices = withRoom(t.vertices, records)
	t.resize(work.PowerOfTwo(int64(max(3*records, 64))))
}

// withRoom returns an empty slice with room for n, and a little more so that the next bin fits too.
func withRoom[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, 0, n+n/16)
	}
	return s[:0]
}

func (t *table) resize(slots int) {
	if slots > cap(t.slots) {
		t.slots = make([]uint32, slots)
	} else {
		t.slots = t.slots[:slots]
		clear(t.slots)
	}
	t.shift = 64 - uint(bits.TrailingZeros(uint(slots)))
	for i := range t.entries {
		slot := t.home(t.entries[i].hash)
		for t.slots[slot] != 0 {
			slot = (slot + 1) & (slots - 1)
		}
		t.slots[slot] = uint32(i + 1)
	}
}

func (t *table) size() int64 {
	return int64(len(t.keys) + len(t.arena) + 4*len(t.slots) +
		len(t.entries)*int(unsafe.Sizeof(entry{})) + len(t.vertices)*int(unsafe.Sizeof(vertex{})))
}

func (t *table) home(hash uint64) int { return int(hash << (t.skip & 63) >> (t.shift & 63)) }

func (t *table) at(link uint32) *vertex { return &t.vertices[link-1] }

func (t *table) bytes(s span) []byte { return t.arena[s.start : s.start+s.size] }

func (t *table) key(e *entry) []byte { return t.keys[e.key.start : e.key.start+e.key.size] }

func (t *table) keep(data []byte) span {
	t.arena = append(t.arena, data...)
	return span{uint32(len(t.arena) - len(data)), uint32(len(data))}
}

// find returns the entry of a key, or nil and the slot where it belongs.
func (t *table) find(hash uint64, key []byte) (*entry, int) {
	for slot := t.home(hash); ; slot = (slot + 1) & (len(t.slots) - 1) {
		link := t.slots[slot]
		if link == 0 {
			return nil, slot
		}
		if e := &t.entries[link-1]; e.hash == hash && string(t.key(e)) == string(key) {
			return e, slot
		}
	}
}

// insert adds an entry in the slot that find gave. Pointers to other entries do not survive it.
func (t *table) insert(slot int, hash uint64, keySlot int, key []byte) *entry {
	t.entries = append(t.entries, entry{hash: hash, slot: uint16(keySlot), key: span{uint32(len(t.keys)), uint32(len(key))}})
	t.keys = append(t.keys, key...)
	t.slots[slot] = uint32(len(t.entries))
	if 2*len(t.entries) > len(t.slots) {
		t.resize(2 * len(t.slots))
	}
	return &t.entries[len(t.entries)-1]
}

// add gives a key one more vertex. Pointers to other vertices do not survive it.
func (t *table) add(e *entry, v vertex) {
	v.next = e.first
	t.vertices = append(t.vertices, v)
	e.first = uint32(len(t.vertices))
}

// each yields the vertices of a key that have not been dropped.
func (t *table) each(e *entry) func(yield func(*vertex) bool) {
	return func(yield func(*vertex) bool) {
		for link := e.first; link != 0; link = t.vertices[link-1].next {
			if v := &t.vertices[link-1]; v.origin != dropped && !yield(v) {
				return
			}
		}
	}
}

func (t *table) hasAny(e *entry) bool {
	for range t.each(e) {
		return true
	}
	return false
}

func (t *table) linkOf(e *entry, v *vertex) uint32 {
	link := e.first
	for t.at(link) != v {
		link = t.at(link).next
	}
	return link
}

// storedAs returns the stored vertex of a key that has a Ref.
func (t *table) storedAs(e *entry, ref Ref) *vertex {
	for v := range t.each(e) {
		if v.origin == inGraph && v.ref == ref {
			return v
		}
	}
	return nil
}

// propertiesOf returns the packed properties of a vertex of the input, the key first. They are valid until the next call.
func (t *table) propertiesOf(e *entry, v *vertex) []byte {
	if !v.hasRecord() {
		t.packed = mapping.AppendProperty(t.packed[:0], int(e.slot), t.key(e))
		return t.packed
	}
	var record scan.Vertex
	record.Parse(t.bytes(v.record))
	return record.Properties
}

// valuesOf returns the packed properties that a vertex's record has beside its key, or nil.
func (t *table) valuesOf(v *vertex) []byte {
	if !v.hasRecord() {
		return nil
	}
	var record scan.Vertex
	record.Parse(t.bytes(v.record))
	if _, _, rest := mapping.NextProperty(record.Properties); len(rest) > 0 {
		return rest
	}
	return nil
}

// updateOf returns the values that the input has for a stored vertex, or nil.
func (t *table) updateOf(v *vertex) []byte {
	if !v.updated {
		return nil
	}
	return t.valuesOf(t.at(v.input))
}

// replaceEnd puts other packed properties in place of the last so many bytes of a vertex's record.
func (t *table) replaceEnd(v *vertex, size int, packed []byte) {
	start := t.bytes(v.record)[:int(v.record.size)-size]
	v.record = t.keep(start)
	v.record.size += t.keep(packed).size
}

// inOrder returns the entries' indexes by hash, then key. The slots nearly have that order already.
func (t *table) inOrder() []uint32 {
	order := t.order[:0]
	for _, link := range t.slots {
		if link == 0 {
			continue
		}
		e, i := &t.entries[link-1], len(order)
		order = append(order, 0)
		for ; i > 0 && t.compare(&t.entries[order[i-1]], e) > 0; i-- {
			order[i] = order[i-1]
		}
		order[i] = link - 1
	}
	t.order = order
	return order
}

func (t *table) compare(a, b *entry) int {
	if a.hash != b.hash {
		return cmp.Compare(a.hash, b.hash)
	}
	return bytes.Compare(t.key(a), t.key(b))
}
