package update

import (
	"slices"

	"jgload/internal/change"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
)

// CanEncode is change.CanEncode.
//
// TEMPORARY: use package change.
func CanEncode(p janus.Property) bool { return change.CanEncode(p) }

// KeysOf is janus.KeysOf.
//
// TEMPORARY: use package janus.
func KeysOf(properties []janus.Property) []*janus.RelationType { return janus.KeysOf(properties) }

// VertexValues is rules.VertexValues.
//
// TEMPORARY: use package rules.
func VertexValues(old stored.Values, input []janus.Property, _ int64) (final, added []janus.Property) {
	return rules.VertexValues(old.Properties, input, nil)
}

// EdgeValues is rules.EdgeValues.
//
// TEMPORARY: use package rules.
func EdgeValues(old, input []janus.Property) ([]janus.Property, bool) {
	return rules.EdgeValues(old, input)
}

// Differ is change.Encoder.
//
// TEMPORARY: use package change.
type Differ struct {
	layout janus.IDLayout
	erase  func(table janus.Table, key, column []byte)
}

// NewDiffer gives only deletions.
//
// TEMPORARY: use package change.
func NewDiffer(layout janus.IDLayout, _ func(janus.Table, []byte), erase func(table janus.Table, key, column []byte)) *Differ {
	return &Differ{layout, erase}
}

// Diff deletes the cells of only the first.
func (d *Differ) Diff(old, final func(*janus.Encoder)) {
	cellsOf := func(encode func(*janus.Encoder)) (cells []change.Cell) {
		encoder := janus.NewEncoder(d.layout, func(table janus.Table, row []byte) {
			for key, rest := janus.NextField(slices.Clone(row)); len(rest) > 0; {
				c := change.Cell{Table: table, Key: key}
				c.Column, rest = janus.NextField(rest)
				c.Value, rest = janus.NextField(rest)
				cells = append(cells, c)
			}
		})
		encode(encoder)
		encoder.Flush()
		return cells
	}
	have := cellsOf(old)
	_, remove := change.Compare(have, cellsOf(final))
	for _, i := range remove {
		d.erase(have[i].Table, have[i].Key, have[i].Column)
	}
}

// NewVertex is Writer.NewVertex.
//
// TEMPORARY: use Writer.
func (e *Expected) NewVertex(worker int, id uint64) { e.Writer(worker).NewVertex(id) }

// Vertex is Writer.Vertex.
//
// TEMPORARY: use Writer.
func (e *Expected) Vertex(worker int, id uint64, keys []*janus.RelationType, properties []janus.Property) {
	e.Writer(worker).Vertex(id, keys, properties)
}

// Edge is Writer.Edge.
//
// TEMPORARY: use Writer.
func (e *Expected) Edge(worker int, q stored.EdgeQuery, keys []*janus.RelationType, properties []janus.Property) {
	e.Writer(worker).Edge(q, keys, properties)
}
