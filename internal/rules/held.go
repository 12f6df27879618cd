package rules

import (
	"slices"

	"jgload/internal/janus"
	"jgload/schema"
)

// Comparison is how a value of the input compares with a stored element.
type Comparison int

// The comparisons.
const (
	Same      Comparison = iota
	Absent               // the element could take it without losing another
	Different            // it has another in its place
	Unread               // it has a value for the key that jgload cannot read
)

// Held is a stored vertex's values, for comparing the input's with.
type Held struct {
	left   map[string]int // how often it has each value that was not yet taken
	single map[*janus.RelationType]*janus.Property
	unread []*janus.RelationType
}

// NewHeld takes those of a vertex's values that count. One that is unread has no Value.
func NewHeld(values, unread []janus.Property, counts func(janus.Property) bool) *Held {
	h := &Held{left: map[string]int{}, single: map[*janus.RelationType]*janus.Property{}}
	for _, p := range unread {
		if counts(p) {
			h.unread = append(h.unread, p.Key)
		}
	}
	for i, p := range values {
		if !counts(p) {
			continue
		}
		h.left[string(AppendValue(nil, p))]++
		if p.Meta != nil {
			h.left[string(appendWithMeta(nil, p))]++
		}
		if IsSingle(p.Key) {
			h.single[p.Key] = &values[i]
		}
	}
	return h
}

// Take compares one property of the input. Each stored value matches only once. It also returns the one that is Different.
func (h *Held) Take(p janus.Property) (Comparison, *janus.Property) {
	text := string(appendWithMeta(nil, p))
	if CardinalityOf(p.Key) == schema.Set { // it cannot have the value again with other meta-properties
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

func appendWithMeta(dst []byte, p janus.Property) []byte {
	dst = AppendValue(dst, p)
	for _, meta := range p.Meta.List() {
		dst = AppendValue(dst, meta)
	}
	return dst
}
