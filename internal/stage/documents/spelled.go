package documents

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/schema"
)

// paddedBuffer keeps those of two lanes out of one cache line.
type paddedBuffer struct {
	bytes []byte
	_     [64]byte
}

// AddNew is Add for all properties of an element that a job is about to create. It spells the documents at once, so that Renew need not
// read a graph to which nobody else writes. The indexes are those of the set, and all are direct.
func (s *Set) AddNew(lane int, indexes []*graph.MixedIndex, e store.Element, on, label string, properties []janus.Property) {
	buffer := &s.buffers[lane]
	properties = asStored(properties)
	for i, ix := range indexes {
		if !ix.Covers(on, label) {
			continue
		}
		room := append(buffer.bytes[:0], make([]byte, entrySize)...)
		record, digest, isCovered := ix.Format.Append(room, properties)
		buffer.bytes = record
		if !isCovered {
			s.add(lane, i, entry{Element: e})
		} else if len(record) > entrySize {
			entry{Element: e, digest: digest}.appendTo(record[:0])
			s.spelled.Lane(lane)[i].Append(record)
		}
	}
}

// asStored gives the values of a SET the order of their cells, in which JanusGraph has them. It leaves its argument as it is.
func asStored(properties []janus.Property) []janus.Property {
	isInSet := func(p janus.Property) bool { return p.Key.Cardinality == schema.Set.String() }
	if !slices.ContainsFunc(properties, isInSet) {
		return properties
	}
	ordered := slices.Clone(properties)
	slices.SortStableFunc(ordered, func(a, b janus.Property) int {
		if a.Key != b.Key || !isInSet(a) {
			return cmp.Compare(a.Key.ID, b.Key.ID)
		}
		return bytes.Compare(a.Value, b.Value)
	})
	return ordered
}

// drainSpelled yields the documents of AddNew on all workers.
func (s *Set) drainSpelled(ctx context.Context, yield receiver) error {
	return s.space.Lanes(ctx, func(_ context.Context, worker int) error {
		for i := range s.indexes {
			for record := range s.spelled.Lane(worker)[i].Drain().All {
				e := parseEntry(record)
				if err := yield(worker, i, e, wanted{source: record[entrySize:], digest: e.digest}); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
