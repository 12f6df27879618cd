package mapping

import (
	"fmt"
	"slices"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/schema"
)

// HoldsArrays reports whether the input has arrays for a key that is a LIST, or is to become one. The values of one
// record then belong together, as those of a vector do. All input must have been read.
func (s *Slot) HoldsArrays() bool {
	return s.has(hasArray) && (s.Cardinality == schema.List || s.lists && s.Cardinality == schema.Single)
}

// ArrayKeys returns the graph's keys for the slots that hold arrays.
func (m *Mapping) ArrayKeys() (keys []*janus.RelationType) {
	for _, slot := range m.Slots {
		if slot.Key != nil && slot.HoldsArrays() {
			keys = append(keys, slot.Key)
		}
	}
	return keys
}

// NextArray splits off the packed properties that have the slot of the first.
func NextArray(packed []byte) (array, rest []byte) {
	first, _, rest := NextWithMeta(packed)
	for len(rest) > 0 {
		slot, _, after := NextWithMeta(rest)
		if slot != first {
			break
		}
		rest = after
	}
	return packed[:len(packed)-len(rest)], rest
}

// noteArrays marks the slots for which a vertex has an array.
func (p *Packer) noteArrays(file *File, record *format.Record) {
	for _, column := range record.Listed {
		slot := p.mapping.Slots[file.Slots[column]]
		slot.flags |= hasArray
		isOfColumn := func(property format.Property) bool { return property.Column == column }
		if !slot.has(hasEmptyArray) && !slices.ContainsFunc(record.Properties, isOfColumn) {
			slot.flags |= hasEmptyArray
		}
	}
}

// TellEmptyArrays gives a notice for each key that had one. All input must have been read.
func (m *Mapping) TellEmptyArrays(notice func(string)) {
	for _, slot := range m.Slots {
		if slot.has(hasEmptyArray) {
			notice(fmt.Sprintf("some rows have no element in the array %q; the graph has no empty lists, so they give no such property", slot.Name))
		}
	}
}
