package facts

import (
	"slices"

	"jgload/internal/format"
	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
	"jgload/internal/work"
	"jgload/parsers"
)

// Role is one vertex of a source's mapping, such as the buyer of an order.
type Role struct {
	parsers.MappedVertex
	Source *Source
	// The key is in a Column, or else a constant.
	Column, constant string
	keyColumn        format.KeyColumn
	Slot             int
	Values           []int // the slots of its other properties
	// Unique are those of them that are unique both in the table and in the graph. Were such a value kept because the
	// source is ahead, it could clash with the vertex that has it meanwhile.
	Unique []int

	// label is that of its vertices if it is always the same. It is also found for a look-up that gives none.
	label string
	// mayCreate is false for a look-up, even if the policy for missing vertices has it create them.
	mayCreate bool
	// isTheRow says that no two rows have the same key.
	isTheRow bool
	// peers are all roles that can name one of its vertices, itself among them.
	peers []*Role
}

// IsPrimaryKey reports whether its column is the whole primary key of some rows.
func (r *Role) IsPrimaryKey(layout *binlog.Layout) bool {
	return len(layout.Key) == 1 && layout.Key[0] == mysql.Find(layout.Columns, r.Column)
}

// aloneGives reports whether a value of a slot can come from no other row.
func (r *Role) aloneGives(slot int, layout *binlog.Layout) bool {
	givesToo := func(peer *Role) bool { return peer != r && slices.Contains(peer.Values, slot) }
	return r.IsPrimaryKey(layout) && !slices.ContainsFunc(r.peers, givesToo)
}

// aloneNames reports whether a vertex concerns no other row.
func (r *Role) aloneNames(layout *binlog.Layout) bool {
	return r.IsPrimaryKey(layout) && len(r.peers) == 1
}

// StartsEdges reports whether the source's edges may go out from its vertices.
func (r *Role) StartsEdges() bool {
	return slices.ContainsFunc(r.Source.Mapping.Edges, func(e parsers.MappedEdge) bool { return slices.Contains(e.From, r.Name) })
}

func (r *Role) hasLabel() bool { return r.Label != parsers.Cell{} }

// rolesOf goes through the columns of a source, in which the values of each vertex follow its key.
func (m *Mapping) rolesOf(s *Source, createsMissing bool) (roles []*Role) {
	for i, column := range s.file.Columns {
		slot := s.file.Slots[i]
		switch {
		case column.Key != nil:
			r := newRole(s, s.Mapping.Vertices[len(roles)], createsMissing)
			r.keyColumn = format.KeyColumn(i + 1)
			r.Slot = slot
			roles = append(roles, r)
		case column.On == format.OnVertex:
			r := roles[len(roles)-1]
			r.Values = append(r.Values, slot)
			p := r.Properties[findProperty(r.Properties, column.Name)]
			if p.Split == "" && s.Table.Unique(p.Column) && m.Slots[slot].IsUnique() {
				r.Unique = append(r.Unique, slot)
			}
		}
	}
	return roles
}

func newRole(s *Source, v parsers.MappedVertex, createsMissing bool) *Role {
	r := &Role{MappedVertex: v, Source: s, Column: v.Key, label: v.Label.Value, mayCreate: !v.LookUp}
	if key := findProperty(v.Properties, v.Key); key >= 0 {
		r.Column = v.Properties[key].Column
		r.constant = v.Properties[key].Value
	}
	r.LookUp = v.LookUp && !createsMissing
	r.isTheRow = !v.LookUp && (r.IsPrimaryKey(s.Table.Layout) || s.Table.Unique(r.Column))
	return r
}

func findProperty(properties []parsers.MappedProperty, name string) int {
	return slices.IndexFunc(properties, func(p parsers.MappedProperty) bool { return p.Name == name })
}

// inferLabel gives a role without a label the one that all others with its key have, if they have any.
func (r *Role) inferLabel(all []*Role) error {
	for _, other := range all {
		if r.hasLabel() || other.Slot != r.Slot || !other.hasLabel() {
			continue
		}
		if other.label == "" || r.label != "" && r.label != other.label || !r.LookUp {
			return work.Refuse("%s: the vertex %q needs a label, as others with the key %q have one", r.Source.Name, r.Name, r.Key)
		}
		r.label = other.label
	}
	return nil
}

// findPeers refuses the roles that cannot stand beside this one.
func (r *Role) findPeers(all []*Role, renames map[string]string) error {
	for _, other := range all {
		isOtherKind := r.label != other.label && r.label != "" && other.label != "" && renames[r.label]+renames[other.label] == ""
		switch {
		case isOtherKind:
		case other.Slot == r.Slot && r.Owns && !other.Owns && other.mayCreate:
			return work.Refuse("%s owns the vertex %q, so %s must only look its %q up, with create: false, or own it too",
				r.Source.Name, r.Name, other.Source.Name, other.Name)
		case other.Slot == r.Slot:
			r.peers = append(r.peers, other)
		case slices.Contains(other.Values, r.Slot):
			return work.Refuse("%s finds %q by %q, which %s gives as a plain property; sync needs one key for each kind of vertex",
				r.Source.Name, r.Name, r.Key, other.Source.Name)
		}
	}
	return nil
}
