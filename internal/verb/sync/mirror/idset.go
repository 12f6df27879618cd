package mirror

// idSet holds vertex ids in a few bits each, since these are given out in blocks.
type idSet map[uint64]uint64

// The ids of a block differ in the bits above their partition and their tag, which mostly take fewer than these.
const counterShift = 16

func idBit(id uint64) (word, bit uint64) {
	return id &^ (63 << counterShift), 1 << (id >> counterShift & 63)
}

func (s idSet) has(id uint64) bool {
	word, bit := idBit(id)
	return s[word]&bit != 0
}

func (s *idSet) add(id uint64) {
	if *s == nil {
		*s = idSet{}
	}
	word, bit := idBit(id)
	(*s)[word] |= bit
}
