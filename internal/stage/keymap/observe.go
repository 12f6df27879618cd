package keymap

import (
	"jgload/internal/work"
)

// Named is a vertex that the input names.
type Named struct {
	Ref  Ref // Stored, Ambiguous, or Missing if it would be new
	Slot int
	Key  []byte
	// Implied is true if only edges name the vertex, give it no label, and would create it.
	Implied bool
	// Declared is true if a vertex record has it. Only then are the fields below set.
	Declared   bool
	Position   work.Position
	Label      uint32
	Properties []byte // packed, with those of merged records
}

// observe shows the vertices of a settled table.
func observe(plan *Plan, t *table, show func(Named)) {
	for i := range t.entries {
		e := &t.entries[i]
		hasRecord, hasLabel := false, false
		for link := e.first; link != 0; link = t.at(link).next {
			if v := t.at(link); v.origin != inGraph {
				hasRecord = hasRecord || v.hasRecord() || plan.inLabel(e)
				hasLabel = true
			}
		}
		for v := range t.each(e) {
			named := Named{Ref: Missing, Slot: int(e.slot), Key: t.key(e), Implied: e.creates && !hasLabel}
			source := v
			if v.origin == inGraph {
				// A record means one of the stored vertices with its key, and no other.
				if v.ref.Kind() == Unwritable || hasRecord && v.input == 0 && v.ref != Ambiguous {
					continue
				}
				named.Ref = v.ref
				if v.input != 0 {
					source = t.at(v.input)
				}
			}
			if source.hasRecord() {
				named.Declared = true
				named.Position = source.position
				named.Label = source.label
				named.Properties = t.propertiesOf(e, source)
			}
			show(named)
		}
	}
}
