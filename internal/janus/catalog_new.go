package janus

import "jgload/internal/definitions"

// NewCatalog returns the catalog of a graph with these definitions. Call Link before using it.
func NewCatalog(all *definitions.All) *Catalog {
	c := &Catalog{ElasticBackends: all.ElasticBackends}
	for _, key := range all.Keys {
		c.Keys = append(c.Keys, newRelationType(key))
	}
	for _, label := range all.EdgeLabels {
		c.EdgeLabels = append(c.EdgeLabels, newRelationType(label))
	}
	for _, l := range all.VertexLabels {
		label := &VertexLabel{ID: l.ID, Name: l.Name, Static: l.Static, Partitioned: l.Partitioned, TTL: l.TTL}
		c.VertexLabels = append(c.VertexLabels, label)
	}
	for _, index := range all.Indexes {
		if index.Mixed() {
			c.Indexes = append(c.Indexes, newMixedIndex(index))
		} else {
			c.Indexes = append(c.Indexes, newCompositeIndex(index))
		}
	}
	return c
}

func newRelationType(defined definitions.RelationType) *RelationType {
	t := withLayout(defined.Layout)
	t.TypeName = defined.Type
	t.Cardinality = defined.Cardinality
	t.Multiplicity = defined.Multiplicity
	t.TTL = defined.TTL
	for _, index := range defined.Indexes {
		t.Copies = append(t.Copies, withLayout(index))
	}
	return t
}

func withLayout(l definitions.Layout) *RelationType {
	return &RelationType{
		ID: l.ID, Name: l.Name, Status: l.Status, Direction: l.Direction,
		SortKeyIDs: definitions.IDs(l.SortKey), SortOrder: l.SortOrder, SignatureIDs: definitions.IDs(l.Signature),
	}
}

func newCompositeIndex(defined definitions.Index) *Index {
	ix := &Index{
		ID: defined.ID, Name: defined.Name, On: defined.On, Only: defined.Only,
		Card: defined.Cardinality, Status: defined.Status, Inline: defined.InlineKeys,
	}
	for _, field := range defined.Fields {
		ix.FieldIDs = append(ix.FieldIDs, field.ID)
	}
	return ix
}

// newMixedIndex sums up the statuses of the fields, each of which has its own.
func newMixedIndex(defined definitions.Index) *Index {
	ix := &Index{Name: defined.Name, On: defined.On, Only: defined.Only, Mixed: true, Backend: defined.Backend}
	ix.Mapped = map[uint64]MappedField{}
	for _, field := range defined.Fields {
		// A discarded field can only be dropped, and its index is gone from the search server.
		if field.Status != definitions.Disabled && field.Status != definitions.Discarded {
			ix.FieldIDs = append(ix.FieldIDs, field.ID)
		}
		if field.Status == definitions.Enabled {
			ix.EnabledIDs = append(ix.EnabledIDs, field.ID)
		}
		if field.Status == definitions.Installed {
			ix.Status = definitions.Installed
		}
		mapped := MappedField{Name: field.MappedName, Mapping: field.Mapping, Parameters: map[string]string{}}
		for _, p := range field.Parameters {
			mapped.Parameters[p.Name] = p.Text
		}
		ix.Mapped[field.ID] = mapped
	}
	return ix
}
