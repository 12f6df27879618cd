package janus

import (
	"cmp"
	"slices"
	"strings"

	"jgload/schema"
)

// Assume adds what the catalog lacks of a schema, under ids that no graph reaches. The result serves to check input
// against a schema that has not been applied, and never to encode it. Call it before Link.
func (c *Catalog) Assume(s *schema.Schema) {
	next := uint64(1) << 50
	find := func(list []*RelationType, name string) *RelationType {
		if i := slices.IndexFunc(list, func(t *RelationType) bool { return t.Name == name }); i >= 0 {
			return list[i]
		}
		return nil
	}
	newID := func() uint64 { next += 1 << 6; return next }
	keyIDs := func(names []string) (ids []uint64) {
		for _, name := range names {
			ids = append(ids, find(c.Keys, name).ID)
		}
		return ids
	}
	for _, name := range s.VertexLabels {
		if !slices.ContainsFunc(c.VertexLabels, func(l *VertexLabel) bool { return l.Name == name }) {
			settings := s.VertexLabelSettings[name]
			c.VertexLabels = append(c.VertexLabels, &VertexLabel{
				ID: newID(), Name: name, Static: settings.Static, Partitioned: settings.Partitioned, TTL: int(settings.TTL.Seconds()),
			})
		}
	}
	for _, key := range s.PropertyKeys {
		if find(c.Keys, key.Name) == nil {
			c.Keys = append(c.Keys, &RelationType{
				ID: newID(), Name: key.Name, TypeName: cmp.Or(key.Class, key.Type.String()), Cardinality: key.Cardinality.String(),
				TTL: int(key.Settings.TTL.Seconds()),
			})
		}
	}
	for _, label := range s.EdgeLabels {
		if find(c.EdgeLabels, label.Name) == nil {
			c.EdgeLabels = append(c.EdgeLabels, &RelationType{
				ID: newID(), Name: label.Name, Multiplicity: label.Multiplicity.String(), TTL: int(label.Settings.TTL.Seconds()),
			})
		}
	}
	for _, ix := range s.EdgeIndexes {
		label := find(c.EdgeLabels, ix.Label)
		label.Copies = append(label.Copies, &RelationType{ID: newID(), Name: ix.Name, SortKeyIDs: keyIDs(ix.Keys)})
	}
	for _, ix := range s.Indexes {
		if slices.ContainsFunc(c.Indexes, func(have *Index) bool { return have.Name == ix.Name }) {
			continue
		}
		assumed := &Index{
			ID: newID(), Name: ix.Name, On: strings.ToUpper(ix.Element.String()), Only: ix.Label,
			FieldIDs: keyIDs(ix.Keys), Mixed: ix.Backend != "", Backend: ix.Backend,
		}
		for key, mapping := range ix.Settings.Mappings {
			if keepsWhole(mapping) {
				assumed.WholeIDs = append(assumed.WholeIDs, keyIDs([]string{key})...)
			}
			if takesShapes(mapping) {
				assumed.ShapeIDs = append(assumed.ShapeIDs, keyIDs([]string{key})...)
			}
		}
		if ix.Unique {
			assumed.Card = "SINGLE"
		}
		c.Indexes = append(c.Indexes, assumed)
	}
}
