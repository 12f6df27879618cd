package mapping

import (
	"fmt"

	"jgload/internal/janus"
	"jgload/schema"
)

// valueOverhead is about what a vertex's value adds to its bytes in each of the forms that it takes on its way to a cell.
const valueOverhead = 32

// Merger unites the properties of the records of one vertex, or of one edge.
type Merger struct {
	// FirstStands drops a second value of a single-valued key, which is otherwise an error.
	FirstStands bool

	oneRecord bool // it is a Packer's
	mapping   *Mapping
	isVertex  bool
	packed    []byte
	count     int             // of the properties in packed
	slots     map[int]bool    // those that have a value
	values    map[string]bool // each packed property
}

// NewMerger returns a merger for one goroutine.
func (m *Mapping) NewMerger() *Merger {
	return &Merger{mapping: m, slots: map[int]bool{}, values: map[string]bool{}}
}

// Reset starts on another element.
func (m *Merger) Reset(isVertex bool) {
	m.isVertex, m.packed, m.count = isVertex, m.packed[:0], 0
	clear(m.slots)
	if len(m.values) > 64 {
		m.values = map[string]bool{} // clearing takes as long as the map was ever large
	}
	clear(m.values)
}

// Packed returns the properties so far. They are valid until the next call.
func (m *Merger) Packed() []byte { return m.packed }

// Size is the bytes of the properties so far, with an allowance for each.
func (m *Merger) Size() int64 { return int64(len(m.packed) + m.count*valueOverhead) }

// Add adds the packed properties that are new. It adds none if one is a second value of a single-valued key, or if they
// would make an edge too large for its one cell.
func (m *Merger) Add(packed []byte) error {
	before, added := len(m.packed), 0
	var opened []int
	var grown []*Slot
	for len(packed) > 0 {
		number, _, rest := NextProperty(packed)
		property, slot := packed[:len(packed)-len(rest)], m.mapping.Slots[number]
		if len(rest) > 0 && rest[0] == MetaSlot {
			_, _, rest = NextProperty(rest)
		}
		whole := packed[:len(packed)-len(rest)] // with its meta-properties
		switch packed = rest; {
		case m.isVertex && slot.Cardinality == schema.List:
			m.packed = append(m.packed, whole...)
			added++
			continue
		case m.values[string(whole)] || m.values[string(property)] && len(whole) == len(property):
			continue
		case m.values[string(property)]:
			m.undo(before, opened)
			return fmt.Errorf("column %q: one value twice, with other meta-properties; expected it once, or a LIST", slot.Name)
		case !m.slots[number]:
			m.slots[number], opened = true, append(opened, number)
		case m.isVertex && (slot.flexible || slot.lists && (m.oneRecord || slot.many.Load())):
			grown = append(grown, slot)
		case m.isVertex && slot.Cardinality == schema.Set:
		case m.FirstStands:
			continue
		case m.isVertex && m.oneRecord && number == KeySlot:
			m.undo(before, opened)
			return fmt.Errorf("column %q: a value other than the vertex's id, which is stored in that property; "+
				"name another for the ids with --key OTHER", slot.Name)
		default:
			m.undo(before, opened)
			return fmt.Errorf("column %q: a second, different value; expected one, as the property is single-valued", slot.Name)
		}
		if m.values[string(property)] = true; len(whole) > len(property) {
			m.values[string(whole)] = true
		}
		m.packed = append(m.packed, whole...)
		added++
	}
	if !m.isVertex && before > 0 && added > 0 && len(m.packed) > maxValueSize {
		m.undo(before, opened)
		return fmt.Errorf("their values come to over %d MiB; expected at most that for one edge", maxValueSize>>20)
	}
	m.count += added
	for _, slot := range grown {
		set(&slot.many)
	}
	return nil
}

func (m *Merger) undo(size int, opened []int) {
	for added := m.packed[size:]; len(added) > 0; {
		_, _, rest := NextProperty(added)
		if delete(m.values, string(added[:len(added)-len(rest)])); len(rest) > 0 && rest[0] == MetaSlot {
			_, _, rest = NextProperty(rest)
			delete(m.values, string(added[:len(added)-len(rest)]))
		}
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
		return fmt.Errorf("the label is %q; expected %q", labels[recordLabel].Name, labels[vertexLabel].Name)
	}
	var all []byte
	for _, label := range []uint32{vertexLabel, recordLabel} {
		name := janus.AppendValue(nil, &schema.Value{Type: schema.String, Bytes: []byte(labels[label].Name)})
		all = appendProperty(all, m.mapping.LabelsSlot, name)
	}
	set(&slot.used)
	return m.Add(append(all, packed...))
}
