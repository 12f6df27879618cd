package stored

import (
	"bytes"
	"context"

	"jgload/internal/janus"
	"jgload/internal/store"
)

// AllEdges is the part of a vertex's row that has its edges.
var AllEdges = store.Slice{From: janus.FirstEdgeColumn, Until: []byte{0xff}}

// EdgesPerPage is how many cells of a row are read at once.
const EdgesPerPage = 2000

// RowKeys returns those of some vertices.
func RowKeys(layout janus.IDLayout, vertices []uint64) [][]byte {
	rows := make([][]byte, len(vertices))
	for i, id := range vertices {
		rows[i] = layout.AppendRowKey(nil, id)
	}
	return rows
}

// Ends returns where an edge that was read from a vertex's row comes from and goes to.
func Ends(vertex uint64, r *janus.Relation) (from, to uint64) {
	if r.Incoming {
		return r.Other, vertex
	}
	return vertex, r.Other
}

// EachEdgeIn yields the edges in a slice of some vertices' rows, which it reads in pages.
func (g *Graph) EachEdgeIn(
	ctx context.Context, vertices []uint64, slice store.Slice, yield func(vertex uint64, r *janus.Relation, c *store.Cell),
) error {
	rows := RowKeys(g.IDs, vertices)
	counts := make([]int, len(vertices))
	last := make([][]byte, len(vertices))
	slice.Limit = EdgesPerPage
	take := func(i int, c *store.Cell) {
		counts[i]++
		last[i] = append(last[i][:0], c.Column...)
		r, err := g.Decoder.Relation(bytes.Clone(c.Column), bytes.Clone(c.Value))
		if err == nil && r.Kind == janus.EdgeCell && r.Copy == nil {
			yield(vertices[i], r, c)
		}
	}
	if err := g.Cells.Read(ctx, janus.EdgeStore, rows, slice, take); err != nil {
		return err
	}
	for i := range rows {
		for counts[i] == EdgesPerPage {
			counts[i] = 0
			slice.From = store.Next(last[i])
			if err := g.Cells.Read(ctx, janus.EdgeStore, rows[i:i+1], slice, func(_ int, c *store.Cell) { take(i, c) }); err != nil {
				return err
			}
		}
	}
	return nil
}
