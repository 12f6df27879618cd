package facts

import (
	"cmp"
	"fmt"
	"slices"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/source/mysql"
	"jgload/internal/stage/mapping"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

// Mapping is the mappings of all sources, tied to a graph's catalog.
type Mapping struct {
	*mapping.Mapping
	Catalog *janus.Catalog
	Roles   []*Role
	Reach   owners.Reach
	// Unique has the unique indexes that rows could break.
	Unique []*janus.Index

	sources  []*Source                                     // that have a mapping
	edgeKeys map[*janus.RelationType][]*janus.RelationType // see EdgeKeys
}

func newMapping(slots *mapping.Mapping, sources []*Source, options Options) (*Mapping, error) {
	m := &Mapping{Mapping: slots, sources: sources}
	for _, s := range sources {
		s.Roles = m.rolesOf(s, options.CreatesMissing)
		m.Roles = append(m.Roles, s.Roles...)
	}
	for _, r := range m.Roles {
		if err := r.inferLabel(m.Roles); err != nil {
			return nil, err
		}
	}
	for _, r := range m.Roles {
		if err := r.findPeers(m.Roles, options.Renames); err != nil {
			return nil, err
		}
	}
	m.Reach = m.reach()
	return m, nil
}

// Complete takes a catalog that has all the keys and labels that rows have used so far.
func (m *Mapping) Complete(catalog *janus.Catalog) error {
	if err := m.Bind(catalog); err != nil {
		return err
	}
	m.Catalog = catalog
	m.edgeKeys = map[*janus.RelationType][]*janus.RelationType{}
	m.Unique = m.BreakableIndexes()
	for _, slot := range m.Slots {
		if slot.Used() && slot.Key.Type == schema.Untyped {
			return work.Refuse("the property key %q has the type %s, whose values sync cannot compare", slot.Name, slot.Key.TypeName)
		}
	}
	for _, label := range m.VertexLabels.List {
		if label.Used() && label.Vertex.Namespace() != janus.VertexIDs {
			return work.Refuse("the vertex label %q is static or partitioned, which sync does not cover", label.Name)
		}
	}
	return nil
}

// CheckKeyIndexes refuses a key by which stored vertices could be missed.
func (m *Mapping) CheckKeyIndexes() error {
	for _, number := range m.Keys {
		if slot := m.Slots[number]; !slot.CanLookUp() {
			return work.Refuse("the index on the key %q is not enabled, so sync could miss stored vertices; "+
				"enable it, as `jgload schema apply` does for an index that its file names", slot.Name)
		}
	}
	return nil
}

func (m *Mapping) reach() (reach owners.Reach) {
	for _, r := range m.Roles {
		use := owners.Use{Kind: m.KindOf(r), LookUp: r.LookUp, Owns: r.Owns}
		for _, slot := range r.Values {
			use.Values = append(use.Values, m.Slots[slot].Name)
		}
		reach.Uses = append(reach.Uses, use)
		for _, e := range r.Source.Mapping.Edges {
			if label := m.labelOf(r.Source, e); !slices.Contains(reach.EdgeLabels, label) {
				reach.EdgeLabels = append(reach.EdgeLabels, label)
			}
		}
	}
	return reach
}

// KindOf returns the kind of a role's vertices.
func (m *Mapping) KindOf(r *Role) owners.Kind {
	kind := owners.Kind{Key: m.Slots[r.Slot].Name}
	if r.label != "" {
		kind.Label = m.VertexLabels.NameOf(r.label)
	}
	return kind
}

// CanName reports whether a row may name a vertex under a role.
func (m *Mapping) CanName(r *Role, n Name) bool {
	return r.Slot == n.Slot && rules.LabelFits(m.KindOf(r).Label, n.Label, "")
}

// RolesOf returns those that can name a vertex.
func (m *Mapping) RolesOf(n Name) []*Role {
	return slices.DeleteFunc(slices.Clone(m.Roles), func(r *Role) bool { return !m.CanName(r, n) })
}

// Owns reports whether a vertex goes with its last row, whatever others have put on it.
func (m *Mapping) Owns(n Name) bool {
	return slices.ContainsFunc(m.Roles, func(r *Role) bool { return r.Owns && m.CanName(r, n) })
}

// Takes reports whether a row has a vertex for its own, even if an outsider made it. One that only mentions it does not.
func (m *Mapping) Takes(mention Mention, takeOver bool) bool {
	return takeOver && mention.IsTheRow || m.Owns(mention.Name)
}

// Creates reports whether rows can bring a vertex about.
func (m *Mapping) Creates(n Name) bool {
	return slices.ContainsFunc(m.Roles, func(r *Role) bool { return !r.LookUp && m.CanName(r, n) })
}

// NameOf returns the name by which the roles know a vertex, if any can name it.
func (m *Mapping) NameOf(slot int, label string, key []byte) (Name, bool) {
	n := Name{slot, label, string(key)}
	i := slices.IndexFunc(m.Roles, func(r *Role) bool { return m.CanName(r, n) })
	if i >= 0 && m.Roles[i].label == "" && !m.Roles[i].hasLabel() {
		n.Label = ""
	}
	return n, i >= 0
}

// LabelName takes the id of a stored vertex's label.
func (m *Mapping) LabelName(id uint64) string {
	if label := m.Catalog.VertexLabelByID(id); label != nil {
		return label.Name
	}
	return janus.DefaultLabel
}

// Show describes a vertex for a message.
func (m *Mapping) Show(n Name) string {
	slot := m.Slots[n.Slot]
	return fmt.Sprintf("%s with %s %s", cmp.Or(n.Label, janus.DefaultLabel), slot.Name, janus.Text(slot.Type, []byte(n.Key)))
}

// IsSingle reports whether a vertex has at most one value for a slot.
func (m *Mapping) IsSingle(slot int) bool { return m.Slots[slot].Cardinality == schema.Single }

// EdgeKeys returns the keys that the mappings write on edges with a label.
func (m *Mapping) EdgeKeys(label *janus.RelationType) []*janus.RelationType {
	keys, isKnown := m.edgeKeys[label]
	if isKnown {
		return keys
	}
	for _, s := range m.sources {
		for i, column := range s.file.Columns {
			writesColumn := func(e parsers.MappedEdge) bool {
				return m.mayHave(s, e, label) && findProperty(e.Properties, column.Name) >= 0
			}
			if column.On == format.OnEdge && slices.ContainsFunc(s.Mapping.Edges, writesColumn) {
				keys = append(keys, m.Slots[s.file.Slots[i]].Key)
			}
		}
	}
	m.edgeKeys[label] = keys
	return keys
}

// labelOf returns the graph's name for the label of a mapping's edges, or nothing if that is from a column.
func (m *Mapping) labelOf(s *Source, e parsers.MappedEdge) string {
	if constant := mapping.ConstantLabel(e, s.Options); constant != "" {
		return m.EdgeLabels.NameOf(constant)
	}
	return ""
}

// mayHave reports whether the edges of a mapping can get a label.
func (m *Mapping) mayHave(s *Source, e parsers.MappedEdge, label *janus.RelationType) bool {
	name := m.labelOf(s, e)
	return name == "" || name == label.Name
}

// LabelsAt returns those of the edges that a role's vertices may have at one end.
func (m *Mapping) LabelsAt(r *Role, end schema.Direction) (labels []*janus.RelationType) {
	for _, label := range m.Catalog.EdgeLabels {
		isAtEnd := func(e parsers.MappedEdge) bool {
			names := e.From
			if end == schema.In {
				names = e.To
			}
			return slices.Contains(names, r.Name) && m.mayHave(r.Source, e, label)
		}
		if slices.ContainsFunc(r.Source.Mapping.Edges, isAtEnd) {
			labels = append(labels, label)
		}
	}
	return labels
}

// Warnings names the columns that MySQL would have to scan.
func (m *Mapping) Warnings() (warnings []string) {
	for _, r := range m.Roles {
		if t := r.Source.Table; r.Column != "" && !r.LookUp && !t.Indexed(r.Column) {
			warnings = append(warnings, fmt.Sprintf("when a row lets go of a vertex, sync asks whether others name it, and so scans %s; "+
				"if that is large, run: CREATE INDEX %s ON %s (%s);", t, mysql.Quote("by_"+r.Column), t.Quoted(), mysql.Quote(r.Column)))
		}
	}
	return warnings
}
