// Package facts says what the rows of a sync's tables give to the graph. It reads rows, and never the graph.
//
// Each vertex of a source's mapping is a Role. Under a role, a row mentions a vertex by its Name and may give it values.
// A row also links the vertices that it mentions or looks up. Rows reach the parsers as those of a load do, so both get the
// same values.
package facts

import (
	"bytes"
	"slices"

	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
	"jgload/internal/stage/mapping"
)

// Name identifies a vertex.
type Name struct {
	Slot  int    // of its key
	Label string // as the graph has it, or empty if the key is enough
	Key   string // bare
}

// Mention is a row's use of a vertex.
type Mention struct {
	Name
	Role   *Role
	Packed []byte // its values, less the key
	// IsLinked says that the row has an edge at the vertex. That keeps others from removing it, so it needs no mark.
	// A sync that lacks edges is told when a vertex goes.
	IsLinked bool
	// IsTheRow says that the vertex stands for the row, as a user does for its row in a table of users.
	IsTheRow bool
}

// Values yields each with its slot.
func (m Mention) Values(yield func(slot int, value []byte) bool) {
	for packed := m.Packed; len(packed) > 0; {
		slot, value, rest := mapping.NextProperty(packed)
		if !yield(slot, value) {
			return
		}
		packed = rest
	}
}

// Link is an edge that a row gives.
type Link struct {
	Label    string
	From, To Mention // without values
	Packed   []byte  // its values
}

type linkIdentity struct {
	label, values string
	from, to      Name
}

func (l Link) identity() linkIdentity {
	return linkIdentity{l.Label, string(l.Packed), l.From.Name, l.To.Name}
}

func (l Link) Ends() []Mention { return []Mention{l.From, l.To} }

// IsLike reports whether two links have the same label, ends and values.
func (l Link) IsLike(other Link) bool { return l.identity() == other.identity() }

// Row is what one row gives under one source's mapping. Look-ups are only in its Links.
type Row struct {
	Mentions []Mention
	Links    []Link
	// Bad says why parts of it cannot be read.
	Bad []error

	layout *binlog.Layout
	cells  mysql.Row
}

// Names reports whether the row mentions a vertex, and does not only look it up.
func (r *Row) Names(vertex Name) bool {
	return slices.ContainsFunc(r.Mentions, func(m Mention) bool { return m.Name == vertex })
}

// LookUps returns the ends of its links that it only looks up.
func (r *Row) LookUps() (ends []Mention) {
	for _, l := range r.Links {
		for _, end := range l.Ends() {
			if end.Role.LookUp {
				ends = append(ends, end)
			}
		}
	}
	return ends
}

// mention adds one, unless it is a look-up or its role has one already.
func (r *Row) mention(m Mention) {
	if m.Role.LookUp {
		return
	}
	i := slices.IndexFunc(r.Mentions, func(other Mention) bool { return other.Role == m.Role })
	if i < 0 {
		r.Mentions = append(r.Mentions, m)
	} else if m.IsLinked {
		r.Mentions[i].IsLinked = true
	}
}

// keyOf returns a mention's key as the table has it, for a query.
func (r *Row) keyOf(m Mention) any {
	i := mysql.Find(r.layout.Columns, m.Role.Column)
	if i < 0 {
		return m.Role.constant
	}
	return r.layout.Columns[i].Argument(r.cells[i])
}

// gives reports whether a vertex gets a value for a slot, or with anyValue, any.
func (r *Row) gives(vertex Name, slot int, value []byte, anyValue bool) bool {
	for _, m := range r.Mentions {
		if m.Name != vertex {
			continue
		}
		for s, v := range m.Values {
			if s == slot && (anyValue || bytes.Equal(v, value)) {
				return true
			}
		}
	}
	return false
}
