package mapping

import (
	"fmt"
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
	// Odd is the start of a value that is text, for messages.
	Odd  string
	Keys KeyForms
}

func (f *Finding) add(other Finding) {
	f.Kinds |= other.Kinds
	f.Misfit = f.Misfit || other.Misfit
	f.Keys |= other.Keys
	if f.Odd == "" || other.Odd != "" && other.Odd < f.Odd {
		f.Odd = other.Odd
	}
}

// Note takes the news of a good record.
func (m *Mapping) Note(file *File, news []format.News) {
	for _, n := range news {
		found := &m.Slots[file.Slots[n.Column]].found
		if n.Kind&value.Texts&^found.Kinds != 0 && (found.Odd == "" || n.Kind == value.Text) {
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

// IsOpen reports whether the slot's type depends on its values.
func (s *Slot) IsOpen() bool { return s.typing != fixed }

// LacksValues reports whether the slot's type is to be detected, and no value has been seen.
func (s *Slot) LacksValues() bool { return s.typing == detected && s.found.Kinds == 0 }

// typing says how a slot's type follows from its values.
type typing uint8

const (
	fixed    typing = iota
	widened         // it is the given type, or the widest of its kind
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

// TellFindings says which types the values have led to, and which option would give a better one.
func (m *Mapping) TellFindings(notice func(string)) {
	var types, remarks []string
	for _, slot := range m.Slots {
		if slot.typing == detected && slot.Type != schema.String {
			types = append(types, fmt.Sprintf("%s %s", slot.Name, slot.Type))
		}
		if remark := slot.remark(); remark != "" {
			remarks = append(remarks, remark)
		}
	}
	const mostShown = 20
	if more := len(types) - mostShown; more > 0 {
		types = append(types[:mostShown], fmt.Sprintf("and %d more", more))
	}
	if len(types) > 0 {
		notice("types found from the values: " + strings.Join(types, ", "))
	}
	for _, remark := range remarks {
		notice(remark)
	}
}

func (s *Slot) remark() string {
	kinds, odd := s.found.Kinds, s.found.Odd
	others := (kinds &^ value.Texts).Type()
	switch {
	case s.wholeKeys:
		return fmt.Sprintf("the keys in %q are written both like 1 and like 1.0, which are taken for the same", s.Name)
	case s.typing == widened && s.Type != s.given:
		return fmt.Sprintf("%q is widened from %s to %s, so that its values keep all their digits", s.Name, s.given, s.Type)
	case s.typing != detected || s.Type != schema.String:
		return ""
	case kinds&value.CommaNumber != 0 && kinds.Within(value.CommaNumber|value.Whole|value.NullWord):
		return fmt.Sprintf("%q is a String, as it has values like %q; if the comma is the decimal mark, give --decimal-comma", s.Name, odd)
	case kinds&value.OtherDate != 0 && kinds.Within(value.OtherDate|value.NullWord):
		return fmt.Sprintf("%q is a String, as it has values like %q; if they are dates, name their form with --date-format", s.Name, odd)
	case kinds&value.Texts == value.NullWord && others > schema.String:
		return fmt.Sprintf("%q is a String, not a %s, as it has the value %q; if that means no value, give --null '%[3]s'", s.Name, others, odd)
	case kinds&value.Texts != 0 && others > schema.String:
		return fmt.Sprintf("%q is a String, not a %s, as it has the value %q", s.Name, others, odd)
	case kinds&value.Texts == 0 && kinds&(kinds-1) != 0:
		return fmt.Sprintf("%q is a String, as no other type holds all its values", s.Name)
	}
	return ""
}
