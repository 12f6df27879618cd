package update

import (
	"encoding/binary"
	"fmt"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
)

// Standing is how a value of the input stands to a stored element.
type Standing int

// The standings.
const (
	Same      Standing = iota
	Absent             // the element could take it without losing another
	Different          // it has another in its place
	Unread             // it has a value for the key that jgload cannot read
)

// Describe ends the sentence "the element is in the graph …", for a key's name and the stored value that is Different.
func (s Standing) Describe(key string, other *janus.Property) string {
	switch s {
	case Different:
		return fmt.Sprintf("with another value for %q (%s)", key, janus.Text(other.Key.Type, other.Value))
	case Unread:
		return fmt.Sprintf("with a value for %q that jgload cannot compare", key)
	}
	return fmt.Sprintf("without this value for %q", key)
}

// Held is a stored vertex's values, for comparing the input's with.
type Held struct {
	left   map[string]int // how often it has each value that was not yet taken
	single map[*janus.RelationType]*janus.Property
	unread []*janus.RelationType
}

// NewHeld takes those of a vertex's values that count. One that cannot be read has no Value.
func NewHeld(values stored.Values, counts func(janus.Property) bool) *Held {
	h := &Held{left: map[string]int{}, single: map[*janus.RelationType]*janus.Property{}}
	for _, p := range values.Unread {
		if counts(p) {
			h.unread = append(h.unread, p.Key)
		}
	}
	for i, p := range values.Properties {
		if !counts(p) {
			continue
		}
		h.left[string(AppendValue(nil, p))]++
		if p.Meta != nil {
			h.left[string(appendWithMeta(nil, p))]++
		}
		if p.Key.Cardinality == "SINGLE" {
			h.single[p.Key] = &values.Properties[i]
		}
	}
	return h
}

// Take finds one property of the input, which is missing from the slice if the graph lacks its key. Each stored value
// matches only once. It also returns the stored value that is Different.
func (h *Held) Take(input []janus.Property) (Standing, *janus.Property) {
	if len(input) == 0 {
		return Absent, nil
	}
	p := input[0]
	text := string(appendWithMeta(nil, p))
	if p.Key.Cardinality == "SET" { // it cannot have the value again with other meta-properties
		text = string(AppendValue(nil, p))
	}
	switch {
	case h.left[text] > 0:
		h.left[text]--
		return Same, nil
	case slices.Contains(h.unread, p.Key):
		return Unread, nil
	case h.single[p.Key] != nil:
		return Different, h.single[p.Key]
	}
	return Absent, nil
}

// AppendValue appends a form of a property that is the same for equal keys and values.
func AppendValue(dst []byte, p janus.Property) []byte {
	return janus.AppendField(binary.AppendUvarint(dst, p.Key.ID), janus.Canonical(p.Key.Type, p.Value))
}

func appendWithMeta(dst []byte, p janus.Property) []byte {
	dst = AppendValue(dst, p)
	for _, meta := range p.Meta.List() {
		dst = AppendValue(dst, meta)
	}
	return dst
}
