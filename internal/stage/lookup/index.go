package lookup

import "encoding/binary"

// spread makes a uniform hash of an id. Its upper half chooses the bin, and its lower half the slot.
func spread(id uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	id *= golden
	return (id ^ id>>32) * golden
}

func appendEntry(dst []byte, id uint64, value []byte) []byte {
	return append(binary.LittleEndian.AppendUint64(dst, id), value...)
}

func splitEntry(entry []byte) (id uint64, value []byte) {
	return binary.LittleEndian.Uint64(entry), entry[8:]
}

// index holds the entries of one bin. It has no pointers to follow, and keeps its memory for the next bin.
type index struct {
	slots  []slot // a power of two, at most half of them in use
	count  int
	values []byte
}

type slot struct {
	id         uint64 // 0 if it is free
	start, end uint32
}

func (ix *index) reset() {
	if ix.slots == nil {
		ix.slots = make([]slot, 64)
	}
	clear(ix.slots)
	ix.count = 0
	ix.values = ix.values[:0]
}

// size is the bytes that its entries need, with room to grow once more.
func (ix *index) size() int64 {
	const perEntry = 6 * 16
	return int64(perEntry*ix.count + 2*len(ix.values))
}

// slotOf returns the slot that has an id, or else the one that would get it.
func (ix *index) slotOf(id uint64) *slot {
	mask := uint64(len(ix.slots) - 1)
	for at := spread(id) >> 4; ; at++ {
		if s := &ix.slots[at&mask]; s.id == id || s.id == 0 {
			return s
		}
	}
}

// add leaves an id that it has as it is.
func (ix *index) add(id uint64, value []byte) (isNew bool) {
	s := ix.slotOf(id)
	if s.id != 0 {
		return false
	}
	start := len(ix.values)
	ix.values = append(ix.values, value...)
	*s = slot{id, uint32(start), uint32(len(ix.values))}
	ix.count++
	if 2*ix.count > len(ix.slots) {
		ix.grow()
	}
	return true
}

func (ix *index) grow() {
	old := ix.slots
	ix.slots = make([]slot, 2*len(old))
	for _, s := range old {
		if s.id != 0 {
			*ix.slotOf(s.id) = s
		}
	}
}

func (ix *index) find(id uint64) []byte {
	s := ix.slotOf(id)
	return ix.values[s.start:s.end]
}
