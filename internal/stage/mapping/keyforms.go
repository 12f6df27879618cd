package mapping

import (
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/schema"
)

// KeyForms is a set of the ways in which an id space's keys are written. pandas writes 1 as 1.0 in a column that has
// a gap, so that one file's 1.0 may be another's 1.
type KeyForms uint8

// The forms of a vertex's key. Those of an edge's end are shifted by endShift.
const (
	wholeKey   KeyForms = 1 << iota // 1
	decimalKey                      // 1.0
	otherKey
	endShift = iota
)

// NoteKey notes how a vertex's key, or an edge's end, is written.
func (m *Mapping) NoteKey(slot int, key *janus.Value, isEnd bool) {
	s := m.Slots[slot]
	if key.Type != schema.String || !s.notesKeys {
		return
	}
	form := otherKey
	switch rest, ok := value.CutWhole(key.Bytes); {
	case ok && len(rest) == 0:
		form = wholeKey
	case ok && string(rest) == ".0":
		form = decimalKey
	}
	if isEnd {
		form <<= endShift
	}
	s.found.Keys |= form
}

// areAllDecimal reports whether there are keys, and each is like 1.0.
func (f KeyForms) areAllDecimal() bool { return f != 0 && f&^(decimalKey|decimalKey<<endShift) == 0 }

// areOneSpelling reports whether both 1 and 1.0 occur, and nothing suggests that they differ, as versions would.
func (f KeyForms) areOneSpelling() bool {
	vertices, ends := f&(1<<endShift-1), f>>endShift
	both := wholeKey | decimalKey
	return (vertices|ends)&both == both && ends&otherKey == 0 && (vertices&decimalKey == 0 || vertices == decimalKey)
}
