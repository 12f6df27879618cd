package rules

import (
	"fmt"
	"slices"

	"jgload/internal/janus"
)

// MergeLabels returns the label of a vertex that has two records. A record without a label fits any. It is false if they clash.
func MergeLabels[Label comparable](first, second, none Label) (Label, bool) {
	if first == none {
		return second, true
	}
	return first, second == none || second == first
}

// OtherLabel is why two records whose labels clash cannot be merged.
func OtherLabel(first, second string) error {
	return fmt.Errorf("the label is %q; expected %q", second, first)
}

// RepeatedKey is for a record with the key of an earlier one, where the policy is Reject.
func RepeatedKey(earlier string) Violation {
	return violation("repeats that of %s; expected each key once, or --on-duplicate-vertex first or merge", earlier)
}

// Unmergeable is for a record that contradicts an earlier one of the same element.
func Unmergeable(earlier string, cause error) Violation {
	return violation("cannot be merged with %s: %v", earlier, cause)
}

// ChooseVertex returns which of the stored vertices with its key a record means: the only one, or else the only one that
// stands out. In a load that is one with the record's label, and in a sync one that its rows have given to.
func ChooseVertex[Vertex any](stored []Vertex, standsOut func(Vertex) bool) (meant Vertex, isClear bool) {
	if len(stored) == 1 {
		return stored[0], true
	}
	first := slices.IndexFunc(stored, standsOut)
	if first < 0 || slices.ContainsFunc(stored[first+1:], standsOut) {
		return meant, false
	}
	return stored[first], true
}

// IsWritable reports whether stored vertices with the ids of a pool can take values and edges. JanusGraph lets one with a
// static label change only as it is created.
func IsWritable(pool janus.Namespace) bool { return pool != janus.StaticIDs }

// IsStatic reports whether a stored vertex is not writable.
func IsStatic(vertex uint64) bool { return !IsWritable(janus.NamespaceOf(vertex)) }

// The violations of a static label: by a vertex's values, and by an end of an edge.
const (
	StaticVertex Violation = "is a stored vertex with a static label, which cannot change"
	StaticEnd    Violation = "is a vertex with a static label, to which jgload cannot add edges"
)

// Match is a vertex record, and what the graph has under its key.
type Match struct {
	Label     string // of the record
	Implied   string // the label of vertices that edges create
	HasValues bool   // beside the key

	Ambiguous   bool // several stored vertices could be meant, and the fields below are not set
	StoredLabel string
	Static      bool
	Ours        bool // an earlier job with the same input created it
}

// LabelFits reports whether a record may mean a stored vertex. One whose label is none fits any.
func LabelFits(given, stored, none string) bool { return given == stored || given == none }

// LabelFits also lets the implied label fit any in an update.
func (m Match) LabelFits(policy Policy) bool {
	return LabelFits(m.Label, m.StoredLabel, janus.DefaultLabel) || policy == Update && m.Label == m.Implied
}

// ExistingVertex judges a record whose key the graph has, apart from its values.
func ExistingVertex(policy Policy, m Match) Violation {
	switch {
	case policy == Reject && !m.Ours:
		return "is in the graph already; expected a new one, or --on-existing-vertex keep or update"
	case m.Ambiguous:
		return "matches several vertices of the graph, and the label does not choose one of them"
	case policy == Update && m.HasValues && m.Static && !m.Ours:
		return StaticVertex
	case (policy == Check || policy == Update) && !m.LabelFits(policy):
		return violation("has the label %q in the graph; expected the same, as a label cannot change, "+
			"or --on-existing-vertex keep to pass over the record", m.StoredLabel)
	}
	return ""
}

// Verdict is what becomes of one value of a record whose element is stored.
type Verdict uint8

// The verdicts.
const (
	Present     Verdict = iota // nothing is to be written
	ToWrite                    // the element gets it
	Edited                     // somebody has changed it since an earlier job wrote it, and their value stays
	Contradicts                // the record is bad
)

// LetsEditsStand reports whether, under a policy for existing vertices, what others have changed on those of an earlier job
// with the same input passes for the input's. It always does if that job is unfinished.
func (p Policy) LetsEditsStand(isUnfinished bool) bool { return isUnfinished || p == Keep }

// ExistingValue judges one value for a stored element. ours says that an earlier job with the same input created the
// element, which gets back what it has lost. With editsStand, what others have changed on it passes for the input's.
func ExistingValue(c Comparison, updates, ours, editsStand bool) Verdict {
	switch {
	case c == Same, c == Unread && (ours || updates):
		return Present
	case updates, c == Absent && ours:
		return ToWrite
	case ours && editsStand:
		return Edited
	}
	return Contradicts
}

// OtherValue is for a record whose value of a key Contradicts the graph. stored is the value that is Different, and
// element is "vertex" or "edge".
func OtherValue(element string, c Comparison, key string, stored *janus.Property) Violation {
	how := fmt.Sprintf("without this value for %q", key)
	switch c {
	case Different:
		how = fmt.Sprintf("with another value for %q (%s)", key, janus.Text(stored.Key.Type, stored.Value))
	case Unread:
		how = fmt.Sprintf("with a value for %q that jgload cannot compare", key)
	}
	return violation("is in the graph %s; expected the same, or --on-existing-%s update or keep", how, element)
}

// OtherArray is for a record whose array is Different from a stored vertex's list.
func OtherArray(key string) Violation {
	return violation("is in the graph with another list for %q; expected the same elements in the same order, "+
		"or --on-existing-vertex update or keep", key)
}
