package janus

import (
	"slices"
	"strconv"

	"jgload/schema"
)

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
		if ix.Mixed || len(ix.Fields)+len(ix.Inline) == 1 || !slices.ContainsFunc(keys, ix.Holds) {
			continue
		}
		members := slices.Clone(ix.Fields)
		for _, name := range ix.Inline {
			members = append(members, c.Key(name))
		}
		for _, key := range members {
			if key != nil && !slices.Contains(all, key) {
				all = append(all, key)
			}
		}
	}
	return all
}

// IsOpaque reports whether only the server can rewrite a key's stored values, for want of their bytes or of their time to live.
func (t *RelationType) IsOpaque() bool { return t.Type == schema.Untyped || t.TTL > 0 }

// Holds reports whether the index's entries have values of a key, in a field or inline.
func (ix *Index) Holds(key *RelationType) bool {
	return slices.Contains(ix.Fields, key) || slices.Contains(ix.Inline, key.Name)
}

// InlineShape adds to a key's Shape the indexes that hold it, though it is none of their fields.
func (c *Catalog) InlineShape(key *RelationType) (shape string) {
	for _, ix := range c.Indexes {
		if ix.IsMaintained() && ix.Holds(key) && !slices.Contains(key.Indexes, ix) {
			shape += " " + strconv.Quote(ix.Name)
		}
	}
	return shape
}

// CanDerive reports whether a composite index's entries follow from what jgload can read of a stored element.
func (c *Catalog) CanDerive(ix *Index) bool {
	isOpaque := func(name string) bool { return c.Key(name) == nil || c.Key(name).IsOpaque() }
	return !slices.ContainsFunc(ix.Fields, (*RelationType).IsOpaque) && !slices.ContainsFunc(ix.Inline, isOpaque)
}

// HasTTL reports whether any of the graph's elements or values expire.
func (c *Catalog) HasTTL() bool {
	return slices.ContainsFunc(slices.Concat(c.Keys, c.EdgeLabels), func(t *RelationType) bool { return t.TTL > 0 }) ||
		slices.ContainsFunc(c.VertexLabels, func(l *VertexLabel) bool { return l.TTL > 0 })
}
