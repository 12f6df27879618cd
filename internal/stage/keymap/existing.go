package keymap

import (
	"context"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
)

// settleExisting drops a vertex record whose key the graph has, and returns the stored vertex that it means, if any.
func (w *joiner) settleExisting(e *entry, record, match *vertex) *vertex {
	record.origin = dropped
	for v := range w.each(e) {
		if match == nil && v.origin == inGraph && v.label == record.label {
			match = v
		}
	}
	labels := w.mapping.VertexLabels.List
	facts := rules.Match{
		Label: labels[record.label].Name, Implied: labels[w.mapping.ImpliedLabel].Name, HasValues: w.changes(record) != nil,
		Ambiguous: match == nil || match.ref == Ambiguous,
	}
	if !facts.Ambiguous {
		facts.StoredLabel = labels[match.label].Name
		facts.Static = match.ref.Kind() == Unwritable
		facts.Ours = w.isOurs(match)
	}
	if violation := rules.ExistingVertex(w.OnExisting, facts); violation != "" {
		w.reject(record.position, violation)
		return match
	}
	match.twin = w.linkOf(e, record)
	match.updated = w.OnExisting == rules.Update && match.ref.Kind() == Stored
	w.count(work.Counts{Existing: 1})
	return match
}

// isOurs reports whether an earlier job with the same input created a stored vertex, which may be nil.
func (w *joiner) isOurs(v *vertex) bool {
	return v != nil && v.ref != Ambiguous && w.Earlier.HasVertex(v.ref.ID())
}

// isOfOtherKind reports whether a stored vertex, which may be nil, lacks the label that the user gave an edge list's vertices.
func (w *joiner) isOfOtherKind(v *vertex) bool {
	implied := w.mapping.ImpliedLabel
	return w.OnExisting == rules.Check && !w.Creates && implied != mapping.DefaultLabel &&
		v != nil && v.ref != Ambiguous && v.label != implied && !w.isOurs(v)
}

// storedAs returns the stored vertex of a key that has a Ref.
func (t *table) storedAs(e *entry, ref Ref) *vertex {
	for v := range t.each(e) {
		if v.origin == inGraph && v.ref == ref {
			return v
		}
	}
	return nil
}

// meantBefore returns the one of a key's several stored vertices that it meant when the same input was loaded before:
// that which was there already, or else that which the first mention with a label created. It is nil if there is no such one.
func (w *joiner) meantBefore(e *entry) *vertex {
	var others []*vertex
	var firstMention *vertex
	for v := range w.each(e) {
		switch {
		case v.origin == inGraph && !w.isOurs(v):
			others = append(others, v)
		case v.origin == wished && (firstMention == nil || v.position < firstMention.position):
			firstMention = v
		}
	}
	if len(others) == 1 {
		return others[0]
	}
	for v := range w.each(e) {
		if len(others) == 0 && firstMention != nil && v.origin == inGraph && v.label == firstMention.label {
			return v
		}
	}
	return nil
}

// withValues reads the chosen stored vertices of the table, and shows each with its values.
func (w *joiner) withValues(ctx context.Context, chosen func(*vertex) bool, use func(*entry, *vertex, stored.Values)) error {
	type match struct {
		entry  *entry
		vertex *vertex
	}
	var ids []uint64
	matches := map[uint64][]match{} // a vertex may be named by two of its keys
	for i := range w.entries {
		for v := range w.each(&w.entries[i]) {
			if v.origin != inGraph || !chosen(v) {
				continue
			}
			id := v.ref.ID()
			if matches[id] == nil {
				ids = append(ids, id)
			}
			matches[id] = append(matches[id], match{&w.entries[i], v})
		}
	}
	return w.Graph.EachValues(ctx, ids, func(i int, found stored.Values) error {
		for _, m := range matches[ids[i]] {
			use(m.entry, m.vertex, found)
		}
		return nil
	})
}

// compareValues judges the records that mean stored vertices by their values, wherever the outcome depends on those.
func (w *joiner) compareValues(ctx context.Context) error {
	if w.OnExisting != rules.Check && len(w.Earlier) == 0 {
		return nil
	}
	return w.withValues(ctx, func(v *vertex) bool {
		switch {
		case v.twin == 0 || w.changes(&w.vertices[v.twin-1]) == nil:
			return false
		case w.isOurs(v):
			return v.ref.Kind() == Stored // a static vertex was written whole, and cannot change
		}
		return w.OnExisting == rules.Check || v.updated
	}, w.compare)
}

// compare rejects a record for a value that the graph lacks or contradicts, or leaves it just the values that are to be written.
func (w *joiner) compare(_ *entry, v *vertex, found stored.Values) {
	record, ours := &w.vertices[v.twin-1], w.isOurs(v)
	held := rules.NewHeld(found.Properties, found.Unread, func(p janus.Property) bool {
		// An update writes beside a value in a LIST, and over one that cannot be read, unless that came from the same input.
		isPassedOver := rules.IsList(p.Key) || p.Value == nil
		return !v.updated || !isPassedOver || w.Earlier.HasRelation(p.Relation)
	})
	var lacking []byte
	edited := false
	for packed := w.changes(record); len(packed) > 0; {
		slot, whole, rest := mapping.NextWithMeta(packed)
		packed = rest
		comparison := rules.Absent // if the graph lacks the key
		var other *janus.Property
		if unpacked := w.mapping.Unpack(nil, whole); len(unpacked) > 0 {
			comparison, other = held.Take(unpacked[0])
		}
		switch rules.ExistingValue(comparison, v.updated, ours, w.EditsStand || w.OnExisting == rules.Keep) {
		case rules.ToWrite:
			lacking = append(lacking, whole...)
		case rules.Edited:
			edited = true
		case rules.Contradicts:
			w.reject(record.position, rules.OtherValue("vertex", comparison, w.mapping.Slots[slot].Name, other))
			w.count(work.Counts{Existing: -1})
			return
		}
	}
	if edited && w.final {
		w.edited++
	}
	upToKey := w.bytes(record.record)[:int(record.record.size)-len(w.changes(record))]
	record.record = w.keep(slices.Concat(upToKey, lacking))
	v.updated = true
}
