package rules

import (
	"slices"

	"jgload/internal/janus"
)

// LimitsShapes reports whether some index takes only one of a vertex's shapes for a key, which may be nil.
func LimitsShapes(key *janus.RelationType) bool {
	return key != nil && slices.ContainsFunc(key.Indexes, func(ix *janus.Index) bool { return takesOneShape(ix, key) })
}

func takesOneShape(ix *janus.Index, key *janus.RelationType) bool {
	return ix.IsOpenSearch && ix.HasShapeLists(key)
}

// Shapes counts a vertex's values for the keys of which LimitsShapes is true. The zero value has none.
type Shapes struct{ once, twice []*janus.RelationType }

// With returns the count after some more values of any keys.
func (s Shapes) With(values []janus.Property) Shapes {
	for _, p := range values {
		switch {
		case !LimitsShapes(p.Key) || slices.Contains(s.twice, p.Key):
		case slices.Contains(s.once, p.Key):
			s.twice = append(s.twice, p.Key)
		default:
			s.once = append(s.once, p.Key)
		}
	}
	return s
}

// Check judges a vertex with these shapes and a label.
func (s Shapes) Check(label string) Violation {
	for _, key := range s.twice {
		for _, ix := range key.Indexes {
			if takesOneShape(ix, key) && ix.Covers(janus.OnVertex, label) {
				return violation("would have a second shape for %q, which the mixed index %q cannot hold; expected one, as OpenSearch "+
					"takes several under the mapping BKD only if the index is created with the key's parameter %q: false",
					key.Name, ix.Name, janus.CustomPrefix+"doc_values")
			}
		}
	}
	return ""
}
