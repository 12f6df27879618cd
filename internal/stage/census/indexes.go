package census

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/report"
	"jgload/internal/stage/figures"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
)

// indexValues counts the entries that new elements add to each row of each composite index.
// A subject is the index's number, and then each value as a field.
type indexValues struct {
	mapping *mapping.Mapping
	// keys and indexes stand in for the graph's, which lacks the inferred ones. A key's id is its slot, and an index's
	// its number.
	keys    []*janus.RelationType
	indexes []*janus.Index
	tally   *figures.Tally
	buffers []indexBuffers // of each worker
}

type indexBuffers struct {
	entries    janus.IndexEntries
	properties []janus.Property
	subject    []byte
}

func newIndexValues(space *work.Space, m *mapping.Mapping, vertices, edges int64) (*indexValues, error) {
	const bytesPerEntry = 40
	v := &indexValues{mapping: m, indexes: indexesOf(m), buffers: make([]indexBuffers, space.Workers)}
	for i, slot := range m.Slots {
		v.keys = append(v.keys, &janus.RelationType{ID: uint64(i), Name: slot.Name, TypeName: slot.Type.String()})
	}
	standIns := janus.Catalog{Keys: v.keys, Indexes: slices.Clone(v.indexes)}
	if err := standIns.Link(); err != nil {
		return nil, err
	}
	var entries int64
	for _, ix := range v.indexes {
		if ix.On == janus.OnVertex {
			entries += vertices
		} else {
			entries += edges
		}
	}
	v.tally = figures.NewTally(space, entries*bytesPerEntry)
	return v, nil
}

// indexesOf returns stand-ins for the indexes for all of whose fields the input has a column.
func indexesOf(m *mapping.Mapping) (indexes []*janus.Index) {
	add := func(name, on, only string, fields []string) {
		ix := &janus.Index{ID: uint64(len(indexes)), Name: name, On: on, Only: only}
		for _, field := range fields {
			slot := slices.IndexFunc(m.Slots, func(s *mapping.Slot) bool { return s.Name == field })
			if slot < 0 {
				return
			}
			ix.FieldIDs = append(ix.FieldIDs, uint64(slot))
		}
		indexes = append(indexes, ix)
	}
	for _, slot := range m.Slots {
		if slot.Key == nil {
			continue
		}
		for _, ix := range slot.Key.Indexes {
			if !ix.Mixed && ix.Fields[0] == slot.Key {
				add(ix.Name, ix.On, ix.Only, ix.FieldNames())
			}
		}
	}
	// The job fails by itself if its schema cannot be inferred.
	if inferred, _ := m.Inferred(); inferred != nil {
		for _, ix := range inferred.Indexes {
			add(ix.Name, janus.OnVertex, "", ix.Keys)
		}
	}
	return indexes
}

func (v *indexValues) addVertex(worker int, label uint32, packed []byte) {
	v.add(worker, janus.OnVertex, v.mapping.VertexLabels.List[label].Name, packed)
}

func (v *indexValues) addEdge(worker int, label uint32, packed []byte) {
	if len(packed) > 0 {
		v.add(worker, janus.OnEdge, v.mapping.EdgeLabels.List[label].Name, packed)
	}
}

func (v *indexValues) add(worker int, on, label string, packed []byte) {
	b := &v.buffers[worker]
	b.properties = b.properties[:0]
	for len(packed) > 0 {
		slot, value, rest := mapping.NextProperty(packed)
		b.properties = append(b.properties, janus.Property{Key: v.keys[slot], Value: value})
		packed = rest
	}
	b.entries.Each(on, label, b.properties, func(ix *janus.Index, _ []byte, fields []*janus.Property) {
		b.subject = binary.AppendUvarint(b.subject[:0], ix.ID)
		for _, p := range fields {
			b.subject = janus.AppendField(b.subject, p.Value)
		}
		v.tally.Add(worker, b.subject, 1)
	})
}

// mostShared returns the indexes that get entries, the one with the largest row first.
func (v *indexValues) mostShared(ctx context.Context) ([]report.Index, error) {
	found, shared := make([]report.Index, len(v.indexes)), make([]figures.Top[report.Value], len(v.indexes))
	for i := range shared {
		shared[i] = figures.Top[report.Value]{
			Limit: figures.ListedValues, Size: func(v report.Value) int64 { return v.Entries },
			Tie: func(a, b report.Value) int { return cmp.Compare(a.Text, b.Text) },
		}
	}
	err := v.tally.Each(ctx, func(subject []byte, count int64) {
		i, size := binary.Uvarint(subject)
		found[i].AddRow(count)
		if count > 1 && shared[i].MayTake(count) {
			shared[i].Add(report.Value{Text: v.text(v.indexes[i].FieldIDs, subject[size:]), Entries: count})
		}
	})
	for i, ix := range v.indexes {
		found[i].Name = ix.Name
		found[i].Shared = shared[i].List
		found[i].Keys = ix.FieldNames()
	}
	found = slices.DeleteFunc(found, func(ix report.Index) bool { return ix.Entries == 0 })
	report.SortIndexes(found)
	return found, err
}

func (v *indexValues) text(slots []uint64, values []byte) (text string) {
	for i, slot := range slots {
		if i > 0 {
			text += ", "
		}
		var value []byte
		value, values = janus.NextField(values)
		text += figures.ValueText(v.mapping.Slots[slot].Type, value)
	}
	return text
}
