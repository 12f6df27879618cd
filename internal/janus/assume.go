package janus

import (
	"cmp"
	"encoding/json"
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
		i := slices.IndexFunc(c.Indexes, func(have *Index) bool { return have.Name == ix.Name })
		if i < 0 {
			i = len(c.Indexes)
			c.Indexes = append(c.Indexes, assumeIndex(newID(), ix, keyIDs(ix.Keys)))
		}
		if have := c.Indexes[i]; have.Mixed && ix.Backend != "" {
			have.assumeFields(ix, keyIDs(ix.Keys))
		}
	}
}

// assumeIndex leaves the fields of a mixed index to assumeFields.
func assumeIndex(id uint64, declared schema.Index, keyIDs []uint64) *Index {
	ix := &Index{ID: id, Name: declared.Name, On: strings.ToUpper(declared.Element.String()), Only: declared.Label}
	if declared.Backend != "" {
		ix.Mixed, ix.Backend, ix.Mapped = true, declared.Backend, map[uint64]MappedField{}
		return ix
	}
	ix.FieldIDs = keyIDs
	if declared.Unique {
		ix.Card = "SINGLE"
	}
	return ix
}

// assumeFields adds the keys that a mixed index lacks. They get the names that Elasticsearch has by default.
func (ix *Index) assumeFields(declared schema.Index, keyIDs []uint64) {
	for i, key := range declared.Keys {
		if _, has := ix.Mapped[keyIDs[i]]; has {
			continue
		}
		parameters := map[string]string{}
		for name, value := range declared.Settings.Parameters[key] {
			text := string(value)
			_ = json.Unmarshal(value, &text) // a number or a Boolean stays as it is written
			parameters[name] = text
		}
		name := cmp.Or(parameters["mapped-name"], strings.ReplaceAll(key, " ", "•"))
		ix.Mapped[keyIDs[i]] = MappedField{Name: name, Mapping: declared.Settings.Mappings[key], Parameters: parameters}
		ix.FieldIDs = append(ix.FieldIDs, keyIDs[i])
	}
}
