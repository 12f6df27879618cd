package keymap

import (
	"context"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/scan"
)

// valueReader gives the stored vertices of a table their values: from the blocks of a scan, or else by look-ups.
type valueReader struct {
	plan    *Plan
	table   *table
	scanned exchange.In // Input.Stored
}

// useValues takes a stored vertex with its values, which are valid only during the call.
type useValues func(*entry, *vertex, stored.Values)

// each shows the chosen stored vertices, in no particular order.
func (r valueReader) each(ctx context.Context, chosen func(*vertex) bool, use useValues) error {
	isChosen := func(v *vertex) bool { return v.origin == inGraph && chosen(v) }
	if !slices.ContainsFunc(r.table.vertices, func(v vertex) bool { return v.origin == inGraph && v.input != 0 }) {
		return nil
	}
	if !r.plan.hasValues {
		return r.lookUp(ctx, isChosen, use)
	}
	r.join(isChosen, use)
	return nil
}

func (r valueReader) join(isChosen func(*vertex) bool, use useValues) {
	graph := r.plan.graph
	decoder := graph.Decoder.Fork()
	var values stored.Values
	for record := range r.scanned.Read {
		slot, found := parseStored(record)
		if len(found.Cells) == 0 {
			continue
		}
		e, _ := r.table.find(scan.Hash(slot, found.Key), found.Key)
		if e == nil {
			continue
		}
		for v := range r.table.each(e) {
			if isChosen(v) && v.ref.ID() == found.ID {
				graph.ReadValues(decoder, found.Cells, &values)
				use(e, v, values)
			}
		}
	}
}

func (r valueReader) lookUp(ctx context.Context, isChosen func(*vertex) bool, use useValues) error {
	type match struct {
		entry  *entry
		vertex *vertex
	}
	t := r.table
	var ids []uint64
	matches := map[uint64][]match{} // a vertex may be named by two of its keys
	for i := range t.entries {
		for v := range t.each(&t.entries[i]) {
			if !isChosen(v) {
				continue
			}
			id := v.ref.ID()
			if matches[id] == nil {
				ids = append(ids, id)
			}
			matches[id] = append(matches[id], match{&t.entries[i], v})
		}
	}
	return r.plan.graph.EachValues(ctx, ids, func(i int, found stored.Values) error {
		for _, m := range matches[ids[i]] {
			use(m.entry, m.vertex, found)
		}
		return nil
	})
}
