package keymap

import (
	"jgload/internal/janus"
	"jgload/internal/rules"
)

// Ref is the answer to a mention: a stored vertex's id, whose low three bits are zero, or one of the kinds below with a
// number above them. The top bit marks a partitioned vertex.
type Ref uint64

// The kinds of Ref.
const (
	Stored     Ref = iota
	New            // with the vertex's number
	Missing        // no vertex has the key
	WrongLabel     // with the label that the key's vertex has
	Ambiguous      // several stored vertices match
	Unwritable     // the vertex is static; with its id, if it is a stored one
	OtherKind      // with the label of the stored vertex, where an edge list says that its ends have another
	kindBits       = 3

	partitioned Ref = 1 << 63
	// static marks a new vertex with a static label, which edges may end at.
	static Ref = 1 << 62
)

func newRef(kind Ref, number uint64) Ref { return Ref(number)<<kindBits | kind }

// Kind is one of the constants.
func (r Ref) Kind() Ref { return r & (1<<kindBits - 1) }

// Number is what a Ref of kind New or WrongLabel carries.
func (r Ref) Number() uint64 { return uint64(r &^ (partitioned | static) >> kindBits) }

// IsPartitioned reports whether a vertex has a partitioned label.
func (r Ref) IsPartitioned() bool { return r&partitioned != 0 }

// IsStatic reports whether a Ref of kind New has a static label.
func (r Ref) IsStatic() bool { return r&static != 0 }

// IsVertex reports whether an edge can end here.
func (r Ref) IsVertex() bool { return r.Kind() <= New }

// ID is that of a stored vertex.
func (r Ref) ID() uint64 {
	switch {
	case r.Kind() == Unwritable:
		return janus.InNamespace(uint64(r), janus.StaticIDs)
	case r.IsPartitioned():
		return janus.InNamespace(uint64(r&^partitioned), janus.PartitionedIDs)
	}
	return uint64(r)
}

// in adapts the Ref of a vertex to the kind of its label.
func (r Ref) in(space janus.Namespace) Ref {
	switch {
	case !rules.IsWritable(space):
		return newRef(Unwritable, r.Number())
	case space == janus.PartitionedIDs:
		return r | partitioned
	}
	return r
}
