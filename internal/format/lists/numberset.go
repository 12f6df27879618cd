package lists

// numberSet has a bit for each number up to the highest in it.
type numberSet struct {
	bits  []uint64
	count int64
}

func (s *numberSet) has(n int64) bool {
	return n/64 < int64(len(s.bits)) && s.bits[n/64]>>(n%64)&1 == 1
}

func (s *numberSet) add(n int64) {
	if s.has(n) {
		return
	}
	if missing := int(n/64) + 1 - len(s.bits); missing > 0 {
		s.bits = append(s.bits, make([]uint64, missing)...)
	}
	s.bits[n/64] |= 1 << (n % 64)
	s.count++
}

func (s *numberSet) isWithin(other *numberSet) bool {
	if len(s.bits) > len(other.bits) {
		return false
	}
	for i, bits := range s.bits {
		if bits&^other.bits[i] != 0 {
			return false
		}
	}
	return true
}
