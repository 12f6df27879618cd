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
	Out, In    uint64 // as the cell has them, which for a partitioned vertex is one of its pieces; ReadEdge leaves out Out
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

// EachAnswer shows what Edges returns, for a few queries at a time. The size of those before says how many.
func (g *Graph) EachAnswer(ctx context.Context, queries []EdgeQuery, use func(i int, found []Edge) error) error {
	for done := 0; done < len(queries); {
		answers, err := g.Edges(ctx, queries[done:min(done+g.edgesPerRead.get(), len(queries))])
		if err != nil {
			return err
		}
		size := 0
		for _, found := range answers {
			if err := use(done, found); err != nil {
				return err
			}
			for _, edge := range found {
				for _, p := range edge.Properties {
					size += len(p.Value) + propertyOverhead
				}
			}
			done++
		}
		g.edgesPerRead.adapt(len(answers), size)
	}
	return nil
}

// EachEdge yields the answers to the queries, one at a time. It is quickest if they are in order of source, label and target.
func (g *Graph) EachEdge(ctx context.Context, queries []EdgeQuery, yield func(query int, e Edge)) error {
	search := newEdgeSearch(g, yield)
	for i, q := range queries {
		search.add(i, q)
	}
	return search.run(ctx)
}

// IsInOneSlice reports whether Slice and EdgesIn can answer the query, which they cannot for a partitioned vertex.
func (q EdgeQuery) IsInOneSlice() bool {
	return !janus.IsPartitioned(q.From) && !janus.IsPartitioned(q.To)
}

// Slice is the part of the source's row that has the answers.
func (q EdgeQuery) Slice() store.Slice { return store.Prefixed(q.Label.EdgeColumn(q.To, q.Relation)) }

// EdgesIn answers a query from the cells of its Slice.
func (g *Graph) EdgesIn(decoder *janus.Decoder, q EdgeQuery, cells Cells) (found []Edge) {
	for c := range cells.All {
		r, err := decoder.Relation(c.Column, c.Value)
		if err == nil && g.IsStoredEdge(r) && r.Other == q.To && (q.Relation == 0 || q.Relation == r.ID) {
			found = append(found, ReadEdge(decoder, r, &c))
		}
	}
	return found
}

// IsStoredEdge reports whether a cell is an edge as its source has it. Hidden edges do not count.
func (g *Graph) IsStoredEdge(r *janus.Relation) bool {
	return r.Kind == janus.EdgeCell && !r.Incoming && r.Copy == nil && !g.HidesEdge(r)
}

// ReadEdge copies what it keeps of the cell.
func ReadEdge(decoder *janus.Decoder, r *janus.Relation, c *store.Cell) Edge {
	r.Tail = slices.Clone(r.Tail)
	properties, err := decoder.Properties(r)
	unsortable := slices.ContainsFunc(properties, func(p janus.Property) bool { return !change.CanEncode(p) })
	return Edge{Relation: r.ID, In: r.Other, Time: c.Time, Properties: slices.Clone(properties), Opaque: err != nil || unsortable}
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
		found = found || err != nil || !g.HidesEdge(r)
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
