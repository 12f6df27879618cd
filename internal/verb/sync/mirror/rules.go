package mirror

import (
	"fmt"
	"slices"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
	"jgload/internal/stage/mapping"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

// rule is one vertex of a source's mapping.
type rule struct {
	parsers.MappedVertex
	source    *Source
	keyColumn format.KeyColumn
	// The key is a column, or else a constant.
	column, constant string
	slot             int
	values           []int // the slots of its other properties
	// unique are those of them that are unique both in the table and in the graph. Were such a value kept because the
	// source is ahead, it could clash with the vertex that has it meanwhile.
	unique []int
	// label is that of its vertices if it is always the same. It is also found for a look-up that gives none.
	label string
	// mayCreate is false for a look-up, even if the policy for missing vertices has it create them.
	mayCreate bool
	// isTheRow says that no two rows have the same key.
	isTheRow bool
	// peers are all rules that can name one of its vertices, itself among them.
	peers []*rule
}

func (m *Mirror) compileRules(sources []*Source) error {
	m.rules = nil
	for _, s := range sources {
		s.rules = nil
		for i, column := range s.file.Columns {
			if column.Key != nil {
				v := s.Mapping.Vertices[len(s.rules)]
				r := &rule{MappedVertex: v, source: s, keyColumn: format.KeyColumn(i + 1), column: v.Key, slot: s.file.Slots[i], label: v.Label.Value}
				if key := slices.IndexFunc(v.Properties, func(p parsers.MappedProperty) bool { return p.Name == v.Key }); key >= 0 {
					r.column, r.constant = v.Properties[key].Column, v.Properties[key].Value
				}
				r.LookUp = r.LookUp && !m.OnMissing.CreatesMissing()
				r.isTheRow = !v.LookUp && (r.ownsRow(s.Table.Layout) || s.Table.Unique(r.column))
				r.mayCreate = !v.LookUp
				s.rules = append(s.rules, r)
			} else if last := s.rules[len(s.rules)-1]; column.On == format.OnVertex {
				last.values = append(last.values, s.file.Slots[i])
				p := last.Properties[slices.IndexFunc(last.Properties, func(p parsers.MappedProperty) bool { return p.Name == column.Name })]
				if p.Split == "" && s.Table.Unique(p.Column) && m.mapping.Slots[s.file.Slots[i]].IsUnique() {
					last.unique = append(last.unique, s.file.Slots[i])
				}
			}
		}
		m.rules = append(m.rules, s.rules...)
	}
	for _, r := range m.rules {
		if err := m.settleLabel(r); err != nil {
			return err
		}
	}
	for _, r := range m.rules {
		for _, other := range m.rules {
			switch {
			case r.label != other.label && r.label != "" && other.label != "" && m.Mapping.Renames[r.label]+m.Mapping.Renames[other.label] == "":
			case other.slot == r.slot && r.Owns && !other.Owns && other.mayCreate:
				return work.Refuse("%s owns the vertex %q, so %s must only look its %q up, with create: false, or own it too",
					r.source.Name, r.Name, other.source.Name, other.Name)
			case other.slot == r.slot:
				r.peers = append(r.peers, other)
			case slices.Contains(other.values, r.slot):
				return work.Refuse("%s finds %q by %q, which %s gives as a plain property; sync needs one key for each kind of vertex",
					r.source.Name, r.Name, r.Key, other.source.Name)
			}
		}
	}
	m.Self.Reach = m.reach()
	return nil
}

// reach is all that the rules can give.
func (m *Mirror) reach() (reach owners.Reach) {
	for _, r := range m.rules {
		use := owners.Use{Kind: m.kindOf(r), LookUp: r.LookUp, Owns: r.Owns}
		for _, slot := range r.values {
			use.Values = append(use.Values, m.mapping.Slots[slot].Name)
		}
		reach.Uses = append(reach.Uses, use)
		for _, e := range r.source.Mapping.Edges {
			if label := m.labelOf(r.source, e); !slices.Contains(reach.EdgeLabels, label) {
				reach.EdgeLabels = append(reach.EdgeLabels, label)
			}
		}
	}
	return reach
}

func (m *Mirror) kindOf(r *rule) owners.Kind {
	kind := owners.Kind{Key: m.mapping.Slots[r.slot].Name}
	if r.label != "" {
		kind.Label = m.mapping.VertexLabels.NameOf(r.label)
	}
	return kind
}

// rulesOf returns those that can name a vertex.
func (m *Mirror) rulesOf(n name) []*rule {
	return slices.DeleteFunc(slices.Clone(m.rules), func(r *rule) bool { return !m.canName(r, n) })
}

func (m *Mirror) canName(r *rule, n name) bool {
	return r.slot == n.slot && (r.label == "" || m.mapping.VertexLabels.NameOf(r.label) == n.label)
}

// nameOf returns the name by which the rules know a stored vertex, if any can name it.
func (m *Mirror) nameOf(slot int, label string, key []byte) (name, bool) {
	n := name{slot, label, string(key)}
	i := slices.IndexFunc(m.rules, func(r *rule) bool { return m.canName(r, n) })
	if i >= 0 && m.rules[i].label == "" && !m.rules[i].labelled() {
		n.label = ""
	}
	return n, i >= 0
}

// owns reports whether a vertex goes with its last row, whatever others have put on it.
func (m *Mirror) owns(n name) bool {
	return slices.ContainsFunc(m.rules, func(r *rule) bool { return r.Owns && m.canName(r, n) })
}

func createsKind(kind owners.Kind) func(*owners.Sync) bool {
	return func(s *owners.Sync) bool { return s.Reach.Has(kind, func(u owners.Use) bool { return !u.LookUp }) }
}

func looksUpKind(kind owners.Kind) func(*owners.Sync) bool {
	return func(s *owners.Sync) bool { return s.Reach.Has(kind, func(u owners.Use) bool { return u.LookUp }) }
}

// creates reports whether rows can bring a vertex about.
func (m *Mirror) creates(n name) bool {
	return slices.ContainsFunc(m.rules, func(r *rule) bool { return !r.LookUp && m.canName(r, n) })
}

func (r *rule) labelled() bool { return r.Label != parsers.Cell{} }

// settleLabel gives a rule without a label the one that all others with its key have, if they have any.
func (m *Mirror) settleLabel(r *rule) error {
	for _, other := range m.rules {
		if r.labelled() || other.slot != r.slot || !other.labelled() {
			continue
		} else if other.label == "" || r.label != "" && r.label != other.label || !r.LookUp {
			return work.Refuse("%s: the vertex %q needs a label, as others with the key %q have one", r.source.Name, r.Name, r.Key)
		}
		r.label = other.label
	}
	return nil
}

// keysOf returns the keys that the mappings write on edges with a label.
func (m *Mirror) keysOf(label *janus.RelationType) []*janus.RelationType {
	keys, known := m.edgeKeys[label]
	if known {
		return keys
	}
	for _, s := range m.Sources {
		for i := 0; s.Mapping != nil && i < len(s.file.Columns); i++ {
			column := s.file.Columns[i]
			if column.On == format.OnEdge && slices.ContainsFunc(s.Mapping.Edges, func(e parsers.MappedEdge) bool {
				return m.mayHave(s, e, label) && slices.ContainsFunc(e.Properties, func(p parsers.MappedProperty) bool { return p.Name == column.Name })
			}) {
				keys = append(keys, m.mapping.Slots[s.file.Slots[i]].Key)
			}
		}
	}
	m.edgeKeys[label] = keys
	return keys
}

// labelOf returns the graph's name for the label of a mapping's edges, or nothing if that is from a column.
func (m *Mirror) labelOf(s *Source, e parsers.MappedEdge) string {
	if constant := mapping.ConstantLabel(e, s.Options); constant != "" {
		return m.mapping.EdgeLabels.NameOf(constant)
	}
	return ""
}

// mayHave reports whether the edges of a mapping can get a label.
func (m *Mirror) mayHave(s *Source, e parsers.MappedEdge, label *janus.RelationType) bool {
	name := m.labelOf(s, e)
	return name == "" || name == label.Name
}

// labelsAt returns those of the edges that a rule's vertices may have at one end.
func (m *Mirror) labelsAt(r *rule, end schema.Direction) (labels []*janus.RelationType) {
	for _, label := range m.info.Catalog.EdgeLabels {
		isAtEnd := func(e parsers.MappedEdge) bool {
			names := e.From
			if end == schema.In {
				names = e.To
			}
			return slices.Contains(names, r.Name) && m.mayHave(r.source, e, label)
		}
		if slices.ContainsFunc(r.source.Mapping.Edges, isAtEnd) {
			labels = append(labels, label)
		}
	}
	return labels
}

// ownsRow reports whether no two rows of its table have the same key.
func (r *rule) ownsRow(layout *binlog.Layout) bool {
	return len(layout.Key) == 1 && layout.Key[0] == mysql.Find(layout.Columns, r.column)
}

// aloneGives reports whether a value of a slot can come from no other row.
func (r *rule) aloneGives(slot int, layout *binlog.Layout) bool {
	return r.ownsRow(layout) && !slices.ContainsFunc(r.peers, func(p *rule) bool { return p != r && slices.Contains(p.values, slot) })
}

// aloneNames reports whether a vertex concerns no other row.
func (r *rule) aloneNames(layout *binlog.Layout) bool { return r.ownsRow(layout) && len(r.peers) == 1 }

// Warnings names the columns that the source would have to scan.
func (m *Mirror) Warnings() (warnings []string) {
	for _, r := range m.rules {
		if t := r.source.Table; r.column != "" && !r.LookUp && !t.Indexed(r.column) {
			warnings = append(warnings, fmt.Sprintf("when a row lets go of a vertex, sync asks whether others name it, and so scans %s; "+
				"if that is large, run: CREATE INDEX %s ON %s (%s);", t, mysql.Quote("by_"+r.column), t.Quoted(), mysql.Quote(r.column)))
		}
	}
	return warnings
}
