// Package stored reads what a graph held before a job began, from its cells, so that no cache of the server's
// is in the way. A Graph is safe for concurrent use.
package stored

import (
	"bytes"
	"context"
	"slices"

	"jgload/internal/graph/ids"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/schema"
)

// Graph is a graph's tables as a job sees them.
type Graph struct {
	Cells   store.Reader
	Decoder *janus.Decoder
	IDs     janus.IDLayout
	// Own is the ids of a resumed job, whose own elements do not count.
	Own ids.Owned
	// Gone, if set, are elements that the job removes before it writes. They do not count either, nor do the edges of such a vertex.
	Gone Gone
	// WasTaken, if set, tells whether a row of a unique index had an entry that the job may since have deleted.
	WasTaken func(ctx context.Context, row []byte) (bool, error)
	// DeletedRows is about how many deleted rows edgestore is known to have.
	DeletedRows int64
	// These are for the choice between look-ups and a scan. KnownEdges is how many jobs have loaded.
	KnownEdges             int64
	IsDirect, PrefersScans bool

	verticesPerRead, edgesPerRead perRead // see EachValues and EachAnswer
}

// Gone is a set of stored elements.
type Gone interface {
	HasVertex(id uint64) bool
	HasEdge(relation uint64) bool
}

func (g *Graph) hidesVertex(id uint64) bool {
	return g.Own.HasVertex(id) || g.Gone != nil && g.Gone.HasVertex(id)
}

// HidesEdge reports whether an edge, as a vertex that counts has it, does not. A unidirected edge outlives its target.
func (g *Graph) HidesEdge(r *janus.Relation) bool {
	return g.Own.HasRelation(r.ID) || g.Gone != nil && (g.Gone.HasEdge(r.ID) || g.Gone.HasVertex(r.Other) && r.Type.Head(schema.In) != nil)
}

// Ranges cuts the graph for a scan of so many vertices.
func (g *Graph) Ranges(vertices int64) []store.TokenRange {
	return g.Cells.Ranges(vertices + g.DeletedRows)
}

// EstimateVertices returns 0 if the graph has no vertex, and otherwise a guess.
func (g *Graph) EstimateVertices(ctx context.Context) (int64, error) {
	return g.Cells.EstimateVertices(ctx, g.IDs, g.DeletedRows)
}

// Vertex is a stored vertex with its key. LabelID is 0 for the default label.
type Vertex struct {
	ID, LabelID uint64
	Key         []byte
	// Cells are those of its own that ScanNamed has kept, for ReadValues.
	Cells Cells
}

// gatherer joins the cells of one row into a Vertex. Its existence and its label come first.
type gatherer struct {
	graph  *Graph
	keys   []*janus.RelationType
	yield  func(key int, v Vertex)
	row    []byte
	exists bool
	label  uint64
}

func keyColumns(keys []*janus.RelationType) [][]byte {
	columns := [][]byte{janus.ExistsColumn, janus.LabelColumn}
	for _, key := range keys {
		columns = append(columns, key.Head(schema.Out))
	}
	return columns
}

func (v *gatherer) add(c *store.Cell) bool {
	if !bytes.Equal(c.Key, v.row) {
		v.row = append(v.row[:0], c.Key...)
		v.exists = false
		v.label = 0
	}
	switch {
	case bytes.Equal(c.Column, janus.ExistsColumn):
		v.exists = true
	case bytes.Equal(c.Column, janus.LabelColumn):
		v.label = janus.LabelID(c.Value)
	case v.exists:
		id, isVertex := v.graph.IDs.VertexOf(c.Key)
		i := slices.IndexFunc(v.keys, func(key *janus.RelationType) bool { return bytes.Equal(key.Head(schema.Out), c.Column) })
		if i < 0 || !isVertex || v.graph.hidesVertex(id) {
			break
		}
		if key, ok := janus.SingleValue(v.keys[i].Type, c.Value); ok {
			v.yield(i, Vertex{ID: id, LabelID: v.label, Key: key})
		}
	}
	return true
}

// ScanVertices yields the vertices in a range of tokens once for each of the key properties that they have.
// It reads the vertices' own rows: the index has more rows, lacks the labels, and may name vertices that are gone.
func (g *Graph) ScanVertices(
	ctx context.Context, tokens store.TokenRange, keys []*janus.RelationType, yield func(key int, v Vertex),
) error {
	scan := store.Scan{Table: janus.EdgeStore, Tokens: tokens, Columns: keyColumns(keys)}
	return g.Cells.Scan(ctx, scan, (&gatherer{graph: g, keys: keys, yield: yield}).add)
}

// FindVertices yields the vertices that have each of some distinct keys, by their index. A stale entry yields none.
func (g *Graph) FindVertices(ctx context.Context, ix *janus.Index, keys [][]byte, yield func(key int, v Vertex)) error {
	var entries, rows [][]byte
	var asked []int
	for i, key := range keys {
		if row := ix.RowKey(key); len(row) <= janus.MaxKeySize {
			entries = append(entries, row)
			asked = append(asked, i)
		}
	}
	type lead struct {
		vertex uint64
		key    string
	}
	leads := map[lead]int{}
	listed := map[uint64]bool{}
	if err := g.Cells.Read(ctx, janus.GraphIndex, entries, store.IndexEntries, func(row int, c *store.Cell) {
		id := janus.IndexedVertex(c.Value)
		leads[lead{id, string(keys[asked[row]])}] = asked[row]
		if !listed[id] {
			listed[id] = true
			rows = append(rows, g.IDs.AppendRowKey(nil, id))
		}
	}); err != nil {
		return err
	}
	found := func(_ int, v Vertex) {
		if i, ok := leads[lead{v.ID, string(v.Key)}]; ok {
			yield(i, v)
		}
	}
	gatherers := slices.Repeat([]gatherer{{graph: g, keys: ix.Fields, yield: found}}, len(rows))
	slice := store.Slice{Columns: keyColumns(ix.Fields)}
	return g.Cells.Read(ctx, janus.EdgeStore, rows, slice, func(row int, c *store.Cell) { gatherers[row].add(c) })
}
