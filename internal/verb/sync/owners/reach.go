package owners

import "slices"

// Kind is the vertices that have a key property and a label. An empty label stands for any.
type Kind struct {
	Key   string `json:"key"`
	Label string `json:"label,omitempty"`
}

// Meets reports whether a vertex can be of both kinds.
func (k Kind) Meets(other Kind) bool {
	return k.Key == other.Key && (k.Label == other.Label || k.Label == "" || other.Label == "")
}

// Use is what one vertex of a mapping does with its kind.
type Use struct {
	Kind
	Values []string `json:"values,omitempty"` // the keys of those that it gives
	LookUp bool     `json:"look_up,omitempty"`
	Owns   bool     `json:"owns,omitempty"`
}

// Reach is all that a sync's mappings can give, by the graph's names.
type Reach struct {
	Uses       []Use    `json:"uses,omitempty"`
	EdgeLabels []string `json:"edge_labels,omitempty"` // an empty one stands for any
}

// Has reports whether some use of a kind passes a test.
func (r Reach) Has(kind Kind, test func(Use) bool) bool {
	return slices.ContainsFunc(r.Uses, func(u Use) bool { return u.Meets(kind) && test(u) })
}

// Names reports whether the sync may name a vertex of a kind.
func (r Reach) Names(kind Kind) bool { return r.Has(kind, func(Use) bool { return true }) }

// Creates reports whether its rows may bring such a vertex about.
func (r Reach) Creates(kind Kind) bool { return r.Has(kind, func(u Use) bool { return !u.LookUp }) }

// LooksUp reports whether its rows may need such a vertex without creating it.
func (r Reach) LooksUp(kind Kind) bool { return r.Has(kind, func(u Use) bool { return u.LookUp }) }

// Owns reports whether it may remove such a vertex with all that others have put on it.
func (r Reach) Owns(kind Kind) bool { return r.Has(kind, func(u Use) bool { return u.Owns }) }

// Gives reports whether it may give such a vertex a value for a key.
func (r Reach) Gives(kind Kind, key string) bool {
	return r.Has(kind, func(u Use) bool { return slices.Contains(u.Values, key) })
}

// Meets reports whether two syncs may name the same vertex.
func (r Reach) Meets(other Reach) bool {
	return slices.ContainsFunc(r.Uses, func(u Use) bool { return other.Names(u.Kind) })
}

// HasEdgeLabel reports whether the sync may give edges with a label.
func (r Reach) HasEdgeLabel(label string) bool {
	return slices.Contains(r.EdgeLabels, label) || slices.Contains(r.EdgeLabels, "")
}

func (r Reach) covers(e Element) bool {
	switch {
	case e.Vertex == 0:
		return r.HasEdgeLabel(e.Type)
	case e.Relation == 0:
		return r.Creates(e.Kind)
	}
	return r.Gives(e.Kind, e.Type)
}
