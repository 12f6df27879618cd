// Package coverage tells whether jgload's own encoder covers the labels and keys of a job, and has JanusGraph confirm that.
package coverage

import (
	"fmt"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/stage/mapping"
)

// Obstacle says which of the keys and labels that a job has used so far the encoder does not cover, or nothing.
// The job may have edges at partitioned vertices, and update stored elements.
func Obstacle(m *mapping.Mapping, catalog *janus.Catalog, partitioned, updates bool) string {
	for _, label := range m.VertexLabels.List {
		switch l := label.Vertex; {
		case l == nil || !label.Used():
		case l.TTL > 0:
			return fmt.Sprintf("the vertex label %q has a TTL", l.Name)
		case l.Partitioned:
			return fmt.Sprintf("the vertex label %q is partitioned", l.Name)
		case l.Static:
			return fmt.Sprintf("the vertex label %q is static", l.Name)
		}
	}
	if partitioned {
		return "the input names a stored vertex that is partitioned"
	}
	if updates && (slices.ContainsFunc(catalog.Keys, func(key *janus.RelationType) bool { return len(key.Copies) > 0 }) ||
		slices.ContainsFunc(catalog.Indexes, func(ix *janus.Index) bool { return ix.On != janus.OnVertex && ix.On != janus.OnEdge })) {
		return "the job updates, and the graph has an index on meta-properties"
	}
	for _, label := range m.EdgeLabels.List {
		if l := label.Edge; l != nil && label.Used() && l.TTL > 0 {
			return fmt.Sprintf("the edge label %q has a TTL", l.Name)
		}
	}
	for _, slot := range m.Slots {
		if slot.Key != nil && (slot.Used() || updates && slot.Emptied()) {
			if obstacle := obstacleIn(slot, catalog, updates); obstacle != "" {
				return obstacle
			}
		}
	}
	return ""
}

func obstacleIn(slot *mapping.Slot, catalog *janus.Catalog, updates bool) string {
	key := slot.Key
	switch {
	case key == janus.ExpiryKey:
		return "the export has elements or properties with a TTL"
	case key.IsOpaque() && key.TTL > 0:
		return fmt.Sprintf("the property key %q has a TTL", key.Name)
	case key.IsOpaque():
		return fmt.Sprintf("the property key %q has the type %s", key.Name, key.TypeName)
	case key.SortWidth > 0 && !janus.CanSortType(key.Type):
		return fmt.Sprintf("the property key %q is a sort key of type %s", key.Name, key.TypeName)
	}
	for _, ix := range key.Indexes {
		if ix.On != janus.OnVertex && ix.On != janus.OnEdge && slot.OnProperties {
			return fmt.Sprintf("the index %q covers the meta-property %q", ix.Name, key.Name)
		}
	}
	for _, ix := range catalog.Indexes {
		isRewritten := updates && !ix.Mixed && ix.IsMaintained() && ix.Holds(key)
		if isRewritten && !catalog.CanDerive(ix) {
			return fmt.Sprintf("the index %q joins %q with a key that has a TTL, or whose values jgload cannot read", ix.Name, key.Name)
		}
	}
	return ""
}

// MixedIndexes returns those that may cover an element that the job writes or takes a value from.
func MixedIndexes(m *mapping.Mapping) (indexes []*janus.Index) {
	for _, slot := range m.Slots {
		if slot.Key == nil || !slot.Touched() {
			continue
		}
		for _, ix := range slot.Key.Indexes {
			written, labels := slot.OnVertices, m.VertexLabels
			if ix.On == janus.OnEdge {
				written, labels = slot.OnEdges, m.EdgeLabels
			}
			if ix.Mixed && written && !slices.Contains(indexes, ix) &&
				slices.ContainsFunc(labels.List, func(l *mapping.Label) bool { return l.Used() && ix.Covers(ix.On, l.Name) }) {
				indexes = append(indexes, ix)
			}
		}
	}
	return indexes
}
