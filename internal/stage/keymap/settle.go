package keymap

import (
	"encoding/binary"
	"fmt"

	"jgload/internal/rules"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
	"jgload/parsers"
)

func (w *joiner) onDuplicate(at work.Position) rules.Policy {
	switch {
	case w.OnDuplicate != "":
		return w.OnDuplicate
	case w.format(at) == parsers.Neptune || w.format(at) == parsers.Mapped:
		return rules.Merge
	}
	return rules.Reject
}

func (j *job) format(at work.Position) parsers.Format { return j.mapping.Files[at.File()].Format }

// inLabel tells whether the entry's key names one vertex for each label.
func (j *job) inLabel(e *entry) bool { return j.mapping.Slots[e.slot].Space.InLabel }

func (w *joiner) reject(at work.Position, violation rules.Violation) {
	if w.final {
		w.log.Add(at, rejects.Vertex, rejects.Key, string(violation))
	}
}

func (w *joiner) count(c work.Counts) {
	if w.final {
		w.counts.Add(c)
	}
}

func (j *job) place(at work.Position, line uint64) string {
	return fmt.Sprintf("%s:%d", j.mapping.Files[at.File()].Path, line)
}

// settleRepeats applies the policy for duplicates to each record whose key came earlier, in the order of the input.
func (w *joiner) settleRepeats() error {
	var merging *vertex
	var first, repeat scan.Vertex
	finish := func() {
		if merging != nil {
			first.Parse(w.bytes(merging.record))
			header := w.bytes(merging.record)[:int(merging.record.size)-len(first.Properties)]
			merging.record = w.keep(header)
			merging.record.size += w.keep(w.merger.Packed()).size
		}
	}
	for record := range w.repeats.Sorted {
		v := &w.vertices[binary.BigEndian.Uint64(record)-1]
		repeat.Parse(record[8:])
		policy := w.onDuplicate(repeat.Position)
		if policy == rules.Merge && v != merging {
			finish()
			merging = v
			first.Parse(w.bytes(v.record))
			w.merger.Reset(true)
			w.merger.Add(first.Properties) // they passed it when they were packed
		}
		first.Parse(w.bytes(v.record))
		switch policy {
		case rules.First:
			w.count(work.Counts{Skipped: 1})
		case rules.Merge:
			if err := w.merge(v, &repeat); err != nil {
				w.reject(repeat.Position, rules.Unmergeable(w.place(first.Position, first.Line), err))
			} else if w.merger.Size() > w.maxMerged() {
				return w.refuseTooLarge(&first, &repeat)
			} else if v.origin == dropped {
				w.reject(repeat.Position, rules.MergedIntoShared(w.place(first.Position, first.Line)))
			} else {
				w.count(work.Counts{Existing: 1})
			}
		default:
			w.reject(repeat.Position, rules.RepeatedKey(w.place(first.Position, first.Line)))
		}
	}
	finish()
	return nil
}

func (w *joiner) merge(v *vertex, repeat *scan.Vertex) error {
	w.merger.FirstStands = w.format(repeat.Position) == parsers.Mapped
	label, agree := rules.MergeLabels(v.label, repeat.Label, mapping.DefaultLabel)
	if !agree {
		return w.merger.AddWithLabels(repeat.Properties, v.label, repeat.Label)
	}
	err := w.merger.Add(repeat.Properties)
	if err == nil {
		v.label = label
	}
	return err
}

// settle drops those of a key's vertices that are not to be, and decides what the key means without a label.
// Afterwards no two of them share a label.
func (w *joiner) settle(e *entry) {
	if w.inLabel(e) {
		w.settleByLabel(e)
		return
	}
	var own, match, earliest *vertex // declared; stored and meant; wished for
	storedCount, wishes := 0, false
	for v := range w.each(e) {
		switch v.origin {
		case declared:
			own = v
		case inGraph:
			match, storedCount = v, storedCount+1
		case wished:
			wishes = true
		}
	}
	if storedCount > 1 {
		match = nil
	}
	if storedCount > 1 && own == nil {
		match = w.meantBefore(e)
	}
	switch {
	case own != nil && storedCount > 0:
		match = w.settleExisting(e, own, match)
		own = nil
	case e.creates && w.isOfOtherKind(match):
		e.clashes = true
	case storedCount > 0 && (wishes || e.creates):
		w.count(work.Counts{Existing: 1})
	}
	if wishes {
		earliest = w.settleWishes(e, own != nil || storedCount > 0)
	}

	// A new vertex has no number yet, so the answer carries its link.
	switch {
	case own != nil:
		e.answer = newRef(New, uint64(w.linkOf(e, own)))
	case match != nil:
		e.answer = match.ref
	case storedCount > 0:
		e.answer = Ambiguous
	case earliest != nil:
		e.answer = newRef(New, uint64(w.linkOf(e, earliest)))
	case e.creates:
		w.add(e, vertex{ref: New, label: w.mapping.ImpliedLabel, origin: wished})
		e.answer = newRef(New, uint64(e.first))
	default:
		e.answer = Missing
	}
}

// settleByLabel is settle for a key that names one vertex for each label.
func (w *joiner) settleByLabel(e *entry) {
	taken := false
	for v := range w.each(e) {
		if taken = taken || v.origin != wished; v.origin != inGraph {
			continue
		}
		for meant := range w.each(e) {
			if meant.origin == declared && meant.label == v.label {
				w.settleExisting(e, meant, v)
			}
		}
		for meant := range w.each(e) {
			if meant.origin == wished && meant.label == v.label && v.twin == 0 {
				v.twin = w.linkOf(e, meant)
				w.count(work.Counts{Existing: 1})
			}
		}
	}
	w.settleWishes(e, taken)
	if e.answer = Missing; e.creates && !w.hasAny(e) {
		w.add(e, vertex{ref: New, label: w.mapping.ImpliedLabel, origin: wished})
	}
	for v := range w.each(e) {
		switch {
		case e.answer != Missing:
			e.answer = Ambiguous
		case v.origin == inGraph:
			e.answer = v.ref
		default:
			e.answer = newRef(New, uint64(w.linkOf(e, v)))
		}
	}
}

func (t *table) hasAny(e *entry) bool {
	for range t.each(e) {
		return true
	}
	return false
}

func (t *table) linkOf(e *entry, v *vertex) uint32 {
	link := e.first
	for &t.vertices[link-1] != v {
		link = t.vertices[link-1].next
	}
	return link
}

// settleWishes drops the wishes that another vertex fulfils, or that a unique key forbids, and returns the earliest of
// the rest.
func (w *joiner) settleWishes(e *entry, taken bool) (earliest *vertex) {
	for v := range w.each(e) {
		if v.origin != wished {
			continue
		}
		for other := range w.each(e) {
			if other.origin != wished && other.label == v.label {
				v.origin = dropped
			}
		}
		if v.origin == wished && (earliest == nil || v.position < earliest.position) {
			earliest = v
		}
	}
	if rules.IsUniqueAlone(w.mapping.Slots[e.slot].Key) {
		for v := range w.each(e) {
			if v.origin == wished && (taken || v != earliest) {
				v.origin = dropped
			}
		}
	}
	return earliest
}
