package figures

import "math/bits"

// TableBytes is the most that a Table takes for each key.
const TableBytes = 64

// Table maps numbers other than 0 to numbers. It is asked once for each edge, and is several times as quick as a Go map.
type Table struct {
	slots []slot
	shift int
	used  int
}

type slot struct{ key, value uint64 }

// Reset empties the table, and gives it room for so many keys. It must be called first.
func (t *Table) Reset(keys int) {
	size := bits.Len(uint(2*keys + 1))
	if cap(t.slots) < 1<<size {
		t.slots = make([]slot, 1<<size)
	}
	t.slots = t.slots[:1<<size]
	clear(t.slots)
	t.shift = 64 - size
	t.used = 0
}

// find returns the key's slot, or else an empty one.
func (t *Table) find(key uint64) *slot {
	const golden = 0x9e3779b97f4a7c15
	mixed := key * golden
	for i := (mixed ^ mixed>>32) * golden >> (t.shift & 63); ; i = (i + 1) & uint64(len(t.slots)-1) {
		if s := &t.slots[i]; s.key == key || s.key == 0 {
			return s
		}
	}
}

// Get returns 0 for a key that was never added.
func (t *Table) Get(key uint64) uint64 { return t.find(key).value }

// Add adds to a key's value.
func (t *Table) Add(key, n uint64) {
	s := t.find(key)
	if s.key == 0 {
		s.key = key
		t.used++
	}
	s.value += n
}

// Len is the number of keys.
func (t *Table) Len() int { return t.used }

// All yields the keys and their values, in no order.
func (t *Table) All(yield func(key, value uint64) bool) {
	for _, s := range t.slots {
		if s.key != 0 && !yield(s.key, s.value) {
			return
		}
	}
}
