package mapping

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/parsers"
	"jgload/schema"
)

// NextProperty splits the first property off packed ones.
func NextProperty(packed []byte) (slot int, value, rest []byte) {
	if packed[0]|packed[1] < 0x80 {
		end := 2 + int(packed[1])
		return int(packed[0]), packed[2:end], packed[end:]
	}
	return nextLongProperty(packed)
}

func nextLongProperty(packed []byte) (slot int, value, rest []byte) {
	number, n := binary.Uvarint(packed)
	value, rest = janus.NextField(packed[n:])
	return int(number), value, rest
}

// AppendProperty packs one more property.
func AppendProperty(packed []byte, slot int, value []byte) []byte {
	return janus.AppendField(binary.AppendUvarint(packed, uint64(slot)), value)
}

// CountProperties is the number of packed properties, in which those with meta-properties count twice.
func CountProperties(packed []byte) (n int) {
	for ; len(packed) > 0; n++ {
		_, _, packed = NextProperty(packed)
	}
	return n
}

// Unpack appends packed properties to dst, less those whose key the graph does not have yet.
func (m *Mapping) Unpack(dst []janus.Property, packed []byte) []janus.Property {
	for len(packed) > 0 {
		slot, value, rest := NextProperty(packed)
		if key := m.Slots[slot].Key; key != nil {
			dst = append(dst, janus.Property{Key: key, Value: value})
			if len(rest) > 0 && rest[0] == MetaSlot {
				_, meta, _ := NextProperty(rest)
				dst[len(dst)-1].Meta = janus.NewMeta(m.Unpack(nil, meta))
			}
		}
		packed = rest
	}
	return dst
}

// HasKeysFor reports whether Unpack would leave out none of some packed properties, and none of their meta-properties.
func (m *Mapping) HasKeysFor(packed []byte) bool {
	for len(packed) > 0 {
		slot, value, rest := NextProperty(packed)
		if slot == MetaSlot && !m.HasKeysFor(value) || slot != MetaSlot && m.Slots[slot].Key == nil {
			return false
		}
		packed = rest
	}
	return true
}

// Packer packs the properties of records.
type Packer struct {
	mapping *Mapping
	merger  *Merger
	value   []byte
	meta    []byte
	empties emptySet
}

// NewPacker returns a packer for one goroutine.
func (m *Mapping) NewPacker() *Packer {
	p := &Packer{mapping: m, merger: m.NewMerger()}
	p.merger.oneRecord = true
	return p
}

// Pack appends a record's properties, a vertex's key first. An error makes it a bad record.
func (p *Packer) Pack(dst []byte, file *File, record *format.Record) ([]byte, error) {
	start := len(dst)
	isVertex := record.Kind == parsers.Vertex
	var err error
	keySlot := -1
	if isVertex {
		keySlot = file.KeySlotOf(record.KeyColumn)
		dst, err = p.append(dst, record, nil, keySlot, &record.Key)
		if err != nil {
			return dst, err
		}
	}
	previous := -1
	mayRepeat := false
	for i := 0; i < len(record.Properties); i++ {
		property := &record.Properties[i]
		slot := file.Slots[property.Column]
		dst, err = p.append(dst, record, nil, slot, &property.Value)
		if err != nil {
			return dst, err
		}
		mayRepeat = mayRepeat || property.Column == previous || slot == keySlot || slot == p.mapping.LabelsSlot
		previous = property.Column
		if !file.hasMeta {
			continue
		}
		count, err := p.packMeta(file, record, p.mapping.Slots[slot], record.Properties[i+1:])
		if err != nil {
			return dst, err
		}
		if count > 0 {
			dst = AppendProperty(dst, MetaSlot, p.meta)
			i += count
		}
	}
	if isVertex && len(record.Listed) > 0 {
		p.noteArrays(file, record)
	}
	if mayRepeat {
		p.merger.Reset(isVertex)
		p.merger.Label = p.mapping.VertexLabels.NameOf(string(record.Label))
		err = p.merger.Add(dst[start:])
		dst = append(dst[:start], p.merger.Packed()...)
	}
	if p.mapping.EmptySlot != 0 {
		dst = p.appendEmpties(dst, start, file, record)
	}
	return dst, err
}

// packMeta packs the meta-properties with which some properties start, and returns their number.
func (p *Packer) packMeta(file *File, record *format.Record, owner *Slot, properties []format.Property) (count int, err error) {
	p.meta = p.meta[:0]
	for count < len(properties) && file.Columns[properties[count].Column].On == format.OnProperty {
		meta := &properties[count]
		p.meta, err = p.append(p.meta, record, owner, file.Slots[meta.Column], &meta.Value)
		if err != nil {
			return count, err
		}
		count++
	}
	return count, nil
}

// append packs one value. Only a meta-property has an owner.
func (p *Packer) append(dst []byte, record *format.Record, owner *Slot, number int, value *janus.Value) ([]byte, error) {
	slot := p.mapping.Slots[number]
	if slot.unknown != nil {
		return dst, slot.unknown
	}
	slot.flags |= hasValue
	// Nearly every value is too short to need a long length, or to meet a limit.
	if len(value.Bytes) < 0x40 && number < 0x80 && (slot.Key == nil || slot.Key.SortWidth == 0) && !value.IsShape() {
		start := len(dst) + 2
		dst = janus.AppendValue(append(dst, byte(number), 0), value)
		dst[start-1] = byte(len(dst) - start)
		if rules.MayBeRefused(slot.Key, dst[start:]) {
			return dst, slot.checkMixed(p.holder(record, owner), dst[start:])
		}
		return dst, nil
	}
	p.value = janus.AppendValue(p.value[:0], value)
	if value.Type == schema.String {
		if err := slot.checkString(value.Bytes, p.value, slot.Space != nil); err != nil {
			return dst, err
		}
	}
	if value.IsShape() {
		if err := slot.checkShape(p.value); err != nil {
			return dst, err
		}
	}
	if rules.MayBeRefused(slot.Key, p.value) {
		if err := slot.checkMixed(p.holder(record, owner), p.value); err != nil {
			return dst, err
		}
	}
	return AppendProperty(dst, number, p.value), nil
}

func (p *Packer) holder(record *format.Record, owner *Slot) rules.Holder {
	switch {
	case owner != nil:
		return rules.Holder{On: janus.OnProperty, Label: owner.Name}
	case record.Kind == parsers.Vertex:
		return p.mapping.vertexHolder(record.Label)
	}
	return rules.Holder{On: janus.OnEdge, Label: p.mapping.EdgeLabels.NameOf(string(record.Label))}
}

func (m *Mapping) vertexHolder(label []byte) rules.Holder {
	if len(label) == 0 {
		return rules.Holder{On: janus.OnVertex}
	}
	return rules.Holder{On: janus.OnVertex, Label: m.VertexLabels.NameOf(string(label))}
}

// CheckKey tells whether the key of an edge's end, in its bare form, can be stored.
func (m *Mapping) CheckKey(slot int, end *format.Endpoint, bare []byte) error {
	s, key := m.Slots[slot], &end.Key
	if rules.MayBeRefused(s.Key, bare) {
		if err := s.checkMixed(m.vertexHolder(end.Label), bare); err != nil {
			return err
		}
	}
	if key.IsShape() {
		return rules.CheckShape(s.Key, true, bare)
	}
	if key.Type != schema.String || len(key.Bytes) < 0x40 && bytes.IndexByte(key.Bytes, 0) < 0 {
		return nil
	}
	return s.checkString(key.Bytes, bare, true)
}

func (s *Slot) checkMixed(holder rules.Holder, bare []byte) error {
	if err := rules.CheckMixed(s.Key, holder, bare); err != nil {
		return fmt.Errorf("column %q: %w", s.Name, err)
	}
	return nil
}

// checkShape applies the limits on a Geoshape that is no point, and notes one that no SET could hold.
func (s *Slot) checkShape(bare []byte) error {
	if err := rules.CheckShape(s.Key, s.Space != nil || s.Cardinality == schema.Set, bare); err != nil {
		return fmt.Errorf("column %q: %w", s.Name, err)
	}
	if rules.CheckShape(nil, true, bare) != nil {
		s.flags |= hasLongValue
	}
	return nil
}

// checkString applies the limits on a String, and notes one that no SET could hold.
func (s *Slot) checkString(text, bare []byte, isKey bool) error {
	if err := rules.CheckString(s.Key, isKey || s.Cardinality == schema.Set, text, bare); err != nil {
		return fmt.Errorf("column %q: %w", s.Name, err)
	}
	if janus.IsGzipped(bare) {
		s.flags |= hasLongValue
	}
	return nil
}
