package keymap

import (
	"jgload/internal/stage/scan"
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

// observe shows the table's vertices to Options.Observe.
func (w *joiner) observe() {
	var record scan.Vertex
	for i := range w.entries {
		e := &w.entries[i]
		hasRecord, hasLabel := false, false
		for link := e.first; link != 0; link = w.vertices[link-1].next {
			if v := &w.vertices[link-1]; v.origin != inGraph {
				hasRecord, hasLabel = hasRecord || v.record.size > 0 || w.inLabel(e), true
			}
		}
		for v := range w.each(e) {
			named, source := Named{Ref: Missing, Slot: int(e.slot), Key: w.key(e), Implied: e.creates && !hasLabel}, v
			if v.origin == inGraph {
				// A record means one of the stored vertices with its key, and no other.
				if named.Ref = v.ref; v.ref.Kind() == Unwritable || hasRecord && v.twin == 0 && v.ref != Ambiguous {
					continue
				}
				if v.twin != 0 {
					source = &w.vertices[v.twin-1]
				}
			}
			if named.Declared = source.record.size > 0; named.Declared {
				record.Parse(w.bytes(source.record))
				named.Position, named.Label, named.Properties = source.position, source.label, record.Properties
			}
			w.Observe(w.lane, named)
		}
	}
}
