package mapping

import (
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/schema"
)

// Findings are what the input's values have shown, by the name of their slot.
type Findings map[string]Finding

// Finding is what the values of one slot have shown.
type Finding struct {
	Kinds value.Kinds
	// Misfit says that some value did not fit the type that it was read as.
	Misfit bool
	// Odd is the start of a value of the last of the Texts that it has, for messages.
	Odd  string
	Keys KeyForms
}

func (f *Finding) add(other Finding) {
	if other.Kinds&value.Texts > f.Kinds&value.Texts {
		f.Odd = other.Odd
	}
	f.Kinds |= other.Kinds
	f.Misfit = f.Misfit || other.Misfit
	f.Keys |= other.Keys
}

// Note takes the news of a good record.
func (m *Mapping) Note(file *File, news []format.News) {
	for _, n := range news {
		found := &m.Slots[file.Slots[n.Column]].found
		if n.Kind&value.Texts != 0 && n.Kind > found.Kinds&value.Texts {
			found.Odd = strings.ToValidUTF8(string(n.Text[:min(len(n.Text), 40)]), "")
		}
		found.Kinds |= n.Kind
		found.Misfit = found.Misfit || n.Misfit
	}
}

// Findings returns those that the mapping was made with, and all that records have shown since.
func (m *Mapping) Findings() Findings {
	all := Findings{}
	for _, slot := range m.Slots {
		if found := slot.found; found != (Finding{}) {
			found.Misfit = false
			all[slot.Name] = found
		}
	}
	return all
}

// HasMisread reports whether the values have shown that they were not read as they should be.
// The input must then be read again, by a Mapping that is made with the Findings.
func (m *Mapping) HasMisread() bool {
	for _, slot := range m.Slots {
		wrongType := slot.typing != fixed && slot.foundType() != slot.Type
		if slot.found.Misfit || wrongType || slot.found.Keys.areOneSpelling() != slot.wholeKeys {
			return true
		}
	}
	return false
}

// IsOpen reports whether the slot's type, or a notice, depends on its values.
func (s *Slot) IsOpen() bool { return s.typing != fixed }

// LacksValues reports whether the slot's type is to be detected, and no value has been seen.
func (s *Slot) LacksValues() bool { return s.typing == detected && s.found.Kinds == 0 }

// typing says how a slot's type follows from its values.
type typing uint8

const (
	fixed    typing = iota
	widened         // it is the given type, or the widest of its kind
	watched         // it is a String in the graph, and the user is told if the values are not text
	detected        // it holds the values and the given type, which may be Untyped
)

// foundType is the type of an open slot, as far as its values are known.
func (s *Slot) foundType() schema.Type {
	switch {
	case s.typing == detected:
		wider, _ := format.Wider(s.given, s.found.Kinds.Type())
		return format.OrString(wider)
	case s.found.Kinds&value.TooWide != 0:
		return value.Widest(s.given)
	}
	return s.given
}
