package keymap

import "jgload/internal/janus"

// static marks a new vertex with a static label, which edges may end at.
const static Ref = 1 << 62

// IsStatic reports whether a Ref of kind New has a static label.
func (r Ref) IsStatic() bool { return r&static != 0 }

// newIn adapts the Ref of a new vertex to the kind of its label. A static vertex gets edges only as it is created, which
// a restore repeats.
func (w *joiner) newIn(r Ref, space janus.Namespace) Ref {
	if space == janus.StaticIDs && w.mapping.Restores() {
		return r | static
	}
	return r.in(space)
}
