package janus

import "slices"

// TypesByID returns a new map of the keys, the edge labels and their vertex-centric indexes.
func (c *Catalog) TypesByID() map[uint64]*RelationType {
	all := map[uint64]*RelationType{}
	for _, t := range slices.Concat(c.Keys, c.EdgeLabels) {
		all[t.ID] = t
		for _, index := range t.Copies {
			all[index.ID] = index
		}
	}
	return all
}

// EdgeLabelByID returns nil if the graph has no such label.
func (c *Catalog) EdgeLabelByID(id uint64) *RelationType {
	if i := slices.IndexFunc(c.EdgeLabels, func(l *RelationType) bool { return l.ID == id }); i >= 0 {
		return c.EdgeLabels[i]
	}
	return nil
}

// IndexedWith returns the keys, and after them the others whose values share an entry of a composite index with theirs.
func (c *Catalog) IndexedWith(keys []*RelationType) []*RelationType {
	all := slices.Clone(keys)
	for _, ix := range c.Indexes {
		if ix.Mixed || len(ix.Fields)+len(ix.Inline) == 1 {
			continue
		}
		members := slices.Clone(ix.Fields)
		for _, name := range ix.Inline {
			members = append(members, c.Key(name))
		}
		if !slices.ContainsFunc(members, func(key *RelationType) bool { return slices.Contains(keys, key) }) {
			continue
		}
		for _, key := range members {
			if key != nil && !slices.Contains(all, key) {
				all = append(all, key)
			}
		}
	}
	return all
}

// HasTTL reports whether any of the graph's elements or values expire.
func (c *Catalog) HasTTL() bool {
	return slices.ContainsFunc(slices.Concat(c.Keys, c.EdgeLabels), func(t *RelationType) bool { return t.TTL > 0 }) ||
		slices.ContainsFunc(c.VertexLabels, func(l *VertexLabel) bool { return l.TTL > 0 })
}
