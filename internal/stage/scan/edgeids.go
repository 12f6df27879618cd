package scan

import (
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/work"
)

// hashSet is an open table, in which 0 is a free place.
type hashSet []uint64

// mayRepeat drains a bin of the hashes of edge ids, and tells whether one of them may be there twice. Nearly every input
// gives each edge an id of its own, and this spares it the exact check, which sorts whole edges.
func (s *hashSet) mayRepeat(in exchange.In, memory int64) bool {
	size := work.PowerOfTwo(2 * (in.Size() / 8))
	if int64(8*size) > memory {
		return true
	}
	if cap(*s) < size {
		*s = make(hashSet, size)
	}
	table := (*s)[:size]
	clear(table)
	for _, stream := range in {
		if !table.addAll(stream.Drain()) {
			return true
		}
	}
	return false
}

// addAll returns false at a hash that is there already.
func (s hashSet) addAll(reader *spill.Reader) bool {
	defer reader.Close()
	var buffer [256]uint64
	for batch := reader.Uint64s(buffer[:]); len(batch) > 0; batch = reader.Uint64s(buffer[:]) {
		for _, hash := range batch {
			hash |= 1
			place := int(hash>>1) & (len(s) - 1)
			for s[place] != 0 {
				if s[place] == hash {
					return false
				}
				place = (place + 1) & (len(s) - 1)
			}
			s[place] = hash
		}
	}
	return true
}
