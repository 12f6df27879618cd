package mapping

import (
	"fmt"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/schema"
)

// valueOverhead is about what a vertex's value adds to its bytes in each of the forms that it takes on its way to a cell.
const valueOverhead = 32

// Merger unites the properties of the records of one vertex, or of one edge.
type Merger struct {
	// FirstStands drops a second value of a single-valued key, which is otherwise an error, and a value after an empty cell.
	// Without it, a value in any record goes before an empty cell in another.
	FirstStands bool
	// Label is that of the vertex, with the next record.
	Label string

	oneRecord bool // it is a Packer's
	mapping   *Mapping
	isVertex  bool
	packed    []byte
	count     int             // of the properties in packed
	slots     map[int]bool    // those that have a value
	values    map[string]bool // each packed property
	empties   emptySet
	shapes    rules.Shapes
}

// NewMerger returns a merger for one goroutine.
func (m *Mapping) NewMerger() *Merger {
	return &Merger{mapping: m, slots: map[int]bool{}, values: map[string]bool{}}
}

// Reset starts on another element.
func (m *Merger) Reset(isVertex bool) {
	m.isVertex = isVertex
	m.packed = m.packed[:0]
	m.count = 0
	m.shapes = rules.Shapes{}
	m.empties.clear()
	clear(m.slots)
	if len(m.values) > 64 {
		m.values = map[string]bool{} // clearing takes as long as the map was ever large
	}
	clear(m.values)
}

// Packed returns the properties so far. They are valid until the next call.
func (m *Merger) Packed() []byte {
	m.empties.dropSlotsOf(m.packed)
	return m.empties.appendTo(m.packed, m.mapping)
}

// Size is the bytes of the properties so far, with an allowance for each.
func (m *Merger) Size() int64 { return int64(len(m.packed) + m.count*valueOverhead) }

// Add adds the packed properties that are new. It adds none if one is a second value of a single-valued key, if they
// would make an edge too large for its one cell, or if they would give a vertex more shapes than an index takes.
func (m *Merger) Add(packed []byte) error {
	packed, empties := m.mapping.SplitEmpties(packed)
	before, added := len(m.packed), 0
	var opened []int
	var grown []*Slot
	shapes := m.shapes
	for len(packed) > 0 {
		number, property, whole, rest := m.next(packed)
		packed = rest
		slot := m.mapping.Slots[number]
		cardinality, mayGrow := m.cardinality(slot)
		hasAny := m.slots[number] || m.FirstStands && m.empties.has(number)
		switch rules.EffectOf(cardinality, hasAny, m.values[string(property)]) {
		case rules.Repeats:
			if m.values[string(whole)] {
				continue
			}
			m.undo(before, opened)
			return fmt.Errorf("column %q: one value twice, with other meta-properties; expected it once, or a LIST", slot.Name)
		case rules.Replaces:
			if m.FirstStands {
				continue
			}
			m.undo(before, opened)
			return m.secondValue(number)
		}
		m.packed = append(m.packed, whole...)
		added += CountProperties(property)
		if m.isVertex && rules.LimitsShapes(slot.Key) {
			shapes = shapes.With(m.mapping.Unpack(nil, whole))
		}
		if cardinality == schema.List {
			continue
		}
		if !hasAny {
			m.slots[number] = true
			opened = append(opened, number)
		} else if mayGrow {
			grown = append(grown, slot)
		}
		m.values[string(property)] = true
		if len(whole) > len(property) {
			m.values[string(whole)] = true
		}
	}
	if !m.isVertex && before > 0 && added > 0 {
		if err := rules.CheckMergedEdge(len(m.packed)); err != nil {
			m.undo(before, opened)
			return err
		}
	}
	if violation := shapes.Check(m.Label); violation != "" {
		m.undo(before, opened)
		return violation.By("the vertex")
	}
	m.shapes = shapes
	m.count += added
	for slot := range empties.All {
		m.empties.add(slot)
	}
	for _, slot := range grown {
		slot.flags |= hasMany
	}
	return nil
}

// next splits off what merges as one value: a property, without and with its meta-properties, or all of an array.
func (m *Merger) next(packed []byte) (slot int, property, whole, rest []byte) {
	slot, _, afterValue := NextProperty(packed)
	if m.takesWhole(m.mapping.Slots[slot]) {
		whole, rest = NextArray(packed)
		return slot, whole, whole, rest
	}
	_, whole, rest = NextWithMeta(packed)
	return slot, packed[:len(packed)-len(afterValue)], whole, rest
}

// takesWhole reports whether the values that one record has for a slot must be the same in any other record.
func (m *Merger) takesWhole(slot *Slot) bool { return m.isVertex && !m.oneRecord && slot.HoldsArrays() }

// cardinality is a slot's on the current element. mayGrow says that its key is yet to be inferred, and that a second value
// makes it a SET.
func (m *Merger) cardinality(slot *Slot) (c schema.Cardinality, mayGrow bool) {
	switch {
	case !m.isVertex:
		return schema.Single, false
	case m.takesWhole(slot):
		return schema.Single, false
	case slot.Cardinality == schema.List, slot.HoldsArrays():
		return schema.List, false
	case slot.flexible:
		return schema.Set, true
	}
	return slot.Cardinality, false
}

func (m *Merger) secondValue(slot int) error {
	name := m.mapping.Slots[slot].Name
	if m.isVertex && m.oneRecord && slot == KeySlot {
		return fmt.Errorf("column %q: a value other than the vertex's id, which is stored in that property; "+
			"name another for the ids with --key OTHER", name)
	}
	if m.takesWhole(m.mapping.Slots[slot]) {
		return fmt.Errorf("column %q: a second, different array; expected the same, "+
			"or a --schema file that declares a SET, in which the values are united", name)
	}
	advice := ""
	if m.isVertex && !m.oneRecord {
		advice = "; --on-duplicate-vertex first keeps the earlier record"
	}
	return fmt.Errorf("column %q: a second, different value; expected one, as the property is single-valued%s", name, advice)
}

func (m *Merger) undo(size int, opened []int) {
	for added := m.packed[size:]; len(added) > 0; {
		_, property, whole, rest := m.next(added)
		delete(m.values, string(property))
		delete(m.values, string(whole))
		added = rest
	}
	for _, number := range opened {
		delete(m.slots, number)
	}
	m.packed = m.packed[:size]
}

// AddWithLabels is Add for a record whose label differs from the vertex's: both go to the property that lists labels.
func (m *Merger) AddWithLabels(packed []byte, vertexLabel, recordLabel uint32) error {
	labels, slot := m.mapping.VertexLabels.List, m.mapping.Slots[m.mapping.LabelsSlot]
	if m.mapping.LabelsSlot == KeySlot || slot.unknown != nil || slot.Type != schema.String {
		return rules.OtherLabel(labels[vertexLabel].Name, labels[recordLabel].Name)
	}
	var all []byte
	for _, label := range []uint32{vertexLabel, recordLabel} {
		name := janus.AppendValue(nil, &janus.Value{Type: schema.String, Bytes: []byte(labels[label].Name)})
		all = AppendProperty(all, m.mapping.LabelsSlot, name)
	}
	slot.flags |= hasValue
	return m.Add(append(all, packed...))
}
