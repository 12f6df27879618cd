package mapping

import (
	"bytes"
	"slices"

	"jgload/internal/janus"
)

// NextWithMeta splits the first property, whole and with its meta-properties, off packed ones.
func NextWithMeta(packed []byte) (slot int, whole, rest []byte) {
	slot, _, rest = NextProperty(packed)
	if len(rest) > 0 && rest[0] == MetaSlot {
		_, _, rest = NextProperty(rest)
	}
	return slot, packed[:len(packed)-len(rest)], rest
}

// ValueOf returns the first of the packed values that is in a slot, or nil.
func ValueOf(packed []byte, slot int) []byte {
	for len(packed) > 0 {
		number, value, rest := NextProperty(packed)
		if number == slot {
			return value
		}
		packed = rest
	}
	return nil
}

// SortedBySlot returns an edge's packed properties in an order that does not depend on their columns.
func SortedBySlot(packed []byte) []byte {
	var properties [][]byte
	for len(packed) > 0 {
		_, whole, rest := NextWithMeta(packed)
		properties = append(properties, whole)
		packed = rest
	}
	slices.SortFunc(properties, bytes.Compare)
	return slices.Concat(properties...)
}

// PackKnown packs a stored edge's properties as the input's would be, less those for which it has no slot.
func (m *Mapping) PackKnown(properties []janus.Property) (packed []byte) {
	for _, p := range properties {
		if slot := slices.IndexFunc(m.Slots, func(s *Slot) bool { return s.Key == p.Key }); slot >= 0 {
			packed = AppendProperty(packed, slot, janus.Canonical(p.Key.Type, p.Value))
		}
	}
	return packed
}
