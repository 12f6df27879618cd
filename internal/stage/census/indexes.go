package census

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/report"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
)

const listedValues = 5

// index is a composite index in terms of slots, since an inferred one is not yet in any catalog.
type index struct {
	janus.Index // only its name and what it covers
	slots       []int
}

// indexValues counts the entries that new elements add to each row of each composite index.
// A subject is the index's number, and then each value as a field.
type indexValues struct {
	mapping  *mapping.Mapping
	indexes  []index
	tally    *tally
	subjects [][]byte // of each worker
}

func newIndexValues(space *work.Space, m *mapping.Mapping, vertices, edges int64) *indexValues {
	const bytesPerEntry = 40
	v := &indexValues{mapping: m, indexes: indexesOf(m), subjects: make([][]byte, space.Workers)}
	var entries int64
	for _, ix := range v.indexes {
		if ix.On == janus.OnVertex {
			entries += vertices
		} else {
			entries += edges
		}
	}
	v.tally = newTally(space, entries*bytesPerEntry)
	return v
}

// indexesOf returns the indexes for all of whose fields the input has a column.
func indexesOf(m *mapping.Mapping) (indexes []index) {
	slotOf := func(name string) int {
		return slices.IndexFunc(m.Slots, func(s *mapping.Slot) bool { return s.Name == name })
	}
	for _, slot := range m.Slots {
		if slot.Key == nil {
			continue
		}
		for _, ix := range slot.Key.Indexes {
			if ix.Mixed || ix.Fields[0] != slot.Key {
				continue
			}
			var slots []int
			for _, key := range ix.Fields {
				slots = append(slots, slotOf(key.Name))
			}
			if !slices.Contains(slots, -1) {
				indexes = append(indexes, index{*ix, slots})
			}
		}
	}
	// The job fails by itself if its schema cannot be inferred.
	if inferred, _ := m.Inferred(); inferred != nil {
		for _, ix := range inferred.Indexes {
			indexes = append(indexes, index{janus.Index{Name: ix.Name, On: janus.OnVertex}, []int{slotOf(ix.Keys[0])}})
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
	for i := range v.indexes {
		if ix := &v.indexes[i]; ix.Covers(on, label) {
			v.subjects[worker] = v.combine(worker, binary.AppendUvarint(v.subjects[worker][:0], uint64(i)), ix.slots, packed)
		}
	}
}

// combine counts one entry for each combination of values, as JanusGraph makes them. It returns the subject's buffer.
func (v *indexValues) combine(worker int, subject []byte, slots []int, packed []byte) []byte {
	if len(slots) == 0 {
		v.tally.add(worker, subject, 1)
		return subject
	}
	for rest, chosen := packed, len(subject); len(rest) > 0; {
		slot, value, next := mapping.NextProperty(rest)
		rest = next
		if slot == slots[0] {
			subject = v.combine(worker, janus.AppendField(subject[:chosen], value), slots[1:], packed)
		}
	}
	return subject
}

// mostShared returns the indexes that get entries, the one with the largest row first.
func (v *indexValues) mostShared(ctx context.Context) ([]report.Index, error) {
	found, shared := make([]report.Index, len(v.indexes)), make([]top[report.Value], len(v.indexes))
	for i := range shared {
		shared[i] = top[report.Value]{
			limit: listedValues, size: func(v report.Value) int64 { return v.Entries },
			tie: func(a, b report.Value) int { return cmp.Compare(a.Text, b.Text) },
		}
	}
	err := v.tally.each(ctx, func(subject []byte, count int64) {
		i, size := binary.Uvarint(subject)
		found[i].Entries += count
		found[i].Values++
		if count >= report.Heavy {
			found[i].Heavy++
		}
		if count > 1 && shared[i].mayTake(count) {
			shared[i].add(report.Value{Text: v.text(v.indexes[i].slots, subject[size:]), Entries: count})
		}
	})
	for i, ix := range v.indexes {
		found[i].Name = ix.Name
		found[i].Shared = shared[i].list
		for _, slot := range ix.slots {
			found[i].Keys = append(found[i].Keys, v.mapping.Slots[slot].Name)
		}
	}
	found = slices.DeleteFunc(found, func(ix report.Index) bool { return ix.Entries == 0 })
	slices.SortFunc(found, func(a, b report.Index) int {
		return cmp.Or(cmp.Compare(b.LargestRow(), a.LargestRow()), cmp.Compare(a.Name, b.Name))
	})
	return found, err
}

func (v *indexValues) text(slots []int, values []byte) (text string) {
	for i, slot := range slots {
		if i > 0 {
			text += ", "
		}
		var value []byte
		value, values = janus.NextField(values)
		text += valueText(v.mapping.Slots[slot].Type, value)
	}
	return text
}
