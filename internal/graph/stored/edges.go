package stored

import (
	"bytes"
	"context"
	"slices"

	"jgload/internal/change"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/schema"
)

// EdgeQuery asks for the edges with a label between two vertices, or for the one of them that has a Relation id.
type EdgeQuery struct {
	Label    *janus.RelationType
	From, To uint64
	Relation uint64
}

// Edge is a stored edge, as its source has it.
type Edge struct {
	Relation   uint64
	Time       int64
	Properties []janus.Property
	Opaque     bool // its properties cannot be read, or not be encoded again
}

// Edges answers each query. The answers must be few enough to hold.
func (g *Graph) Edges(ctx context.Context, queries []EdgeQuery) ([][]Edge, error) {
	answers := make([][]Edge, len(queries))
	err := g.EachEdge(ctx, queries, func(query int, e Edge) { answers[query] = append(answers[query], e) })
	return answers, err
}

// EachEdge yields the answers to the queries, one at a time. It is quickest if they are in order of source, label and target.
func (g *Graph) EachEdge(ctx context.Context, queries []EdgeQuery, yield func(query int, e Edge)) error {
	search := newEdgeSearch(g, yield)
	for i, q := range queries {
		search.add(i, q)
	}
	return search.run(ctx)
}

// ReadEdge copies what it keeps of the cell.
func ReadEdge(decoder *janus.Decoder, r *janus.Relation, c *store.Cell) Edge {
	r.Tail = slices.Clone(r.Tail)
	properties, err := decoder.Properties(r)
	unsortable := slices.ContainsFunc(properties, func(p janus.Property) bool { return !change.CanEncode(p) })
	return Edge{Relation: r.ID, Time: c.Time, Properties: slices.Clone(properties), Opaque: err != nil || unsortable}
}

// HasEdgeAt reports whether a vertex is at one end of any edge with a label that allows only one there.
func (g *Graph) HasEdgeAt(ctx context.Context, label *janus.RelationType, vertex uint64, end schema.Direction) (found bool, err error) {
	if label.Head(end) == nil {
		return false, nil
	}
	var rows [][]byte
	for _, piece := range g.IDs.Pieces(vertex) {
		rows = append(rows, g.IDs.AppendRowKey(nil, piece))
	}
	err = g.Cells.Read(ctx, janus.EdgeStore, rows, store.Prefixed(label.Head(end)), func(_ int, c *store.Cell) {
		r, err := g.Decoder.Fork().Relation(c.Column, c.Value)
		found = found || err != nil || !g.Own.HasRelation(r.ID)
	})
	return found, err
}

// ScanOutgoing yields, in one of the Ranges, at least the vertices' own cells and their outgoing edges.
// It ends each row before the last label's incoming edges and the index copies.
func (g *Graph) ScanOutgoing(
	ctx context.Context, tokens store.TokenRange, catalog *janus.Catalog, detail store.Detail, yield func(*store.Cell) bool,
) error {
	until := janus.FirstEdgeColumn
	for _, label := range catalog.EdgeLabels {
		if head := label.Head(schema.Out); bytes.Compare(head, until) >= 0 {
			until = store.After(head)
		}
	}
	return g.Cells.Scan(ctx, store.Scan{Table: janus.EdgeStore, Tokens: tokens, Until: until, Detail: detail}, yield)
}
