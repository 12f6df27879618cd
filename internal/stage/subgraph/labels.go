package subgraph

import (
	"bytes"
	"context"
	"slices"

	"jgload/internal/format/plain"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/work"
	"jgload/schema"
)

// labels are the chosen ones. An empty list stands for all of its kind.
type labels struct {
	vertices []uint64 // 0 is the default label
	edges    []*janus.RelationType
}

// findLabels takes a name that both kinds have for both.
func findLabels(catalog *janus.Catalog, names []string) (l labels, _ error) {
	for _, name := range names {
		ofVertices := catalog.VertexLabel(name)
		isOfVertices := ofVertices != nil || name == janus.DefaultLabel
		if isOfVertices {
			l.vertices = append(l.vertices, ofVertices.IDOrZero())
		}
		ofEdges := catalog.EdgeLabel(name)
		if ofEdges != nil {
			l.edges = append(l.edges, ofEdges)
		}
		if !isOfVertices && ofEdges == nil {
			return l, unknownLabel(catalog, name)
		}
	}
	return l, nil
}

func unknownLabel(catalog *janus.Catalog, name string) error {
	known := []string{janus.DefaultLabel}
	for _, label := range catalog.VertexLabels {
		known = append(known, label.Name)
	}
	for _, label := range catalog.EdgeLabels {
		known = append(known, label.Name)
	}
	slices.Sort(known)
	return work.Refuse("--label: the graph has no vertex label or edge label %q; it has %s", name, plain.ListNames(known))
}

func (l labels) hasVertex(label uint64) bool {
	return len(l.vertices) == 0 || slices.Contains(l.vertices, label)
}

// hasCell judges a column of a chosen vertex.
func (l labels) hasCell(column []byte) bool {
	if len(l.edges) == 0 || bytes.Compare(column, janus.FirstEdgeColumn) < 0 {
		return true
	}
	return slices.ContainsFunc(l.edges, func(label *janus.RelationType) bool { return bytes.HasPrefix(column, label.Head(schema.Out)) })
}

// labelReader scans a graph as if it had only the vertices and the outgoing edges of some labels.
type labelReader struct {
	store.Reader
	labels labels
}

func (r labelReader) Scan(ctx context.Context, scan store.Scan, yield func(*store.Cell) bool) error {
	if len(r.labels.vertices) == 0 {
		return r.Reader.Scan(ctx, scan, func(c *store.Cell) bool { return !r.labels.hasCell(c.Column) || yield(c) })
	}
	f := &rowFilter{labels: r.labels, yield: yield}
	if err := r.Reader.Scan(ctx, scan, f.add); err != nil {
		return err
	}
	f.release(0)
	return nil
}

// rowFilter passes on the rows of chosen vertices. It holds back the first cell of each, as only the second has the label.
type rowFilter struct {
	labels labels
	yield  func(*store.Cell) bool

	first            store.Cell
	isHeld, isChosen bool
}

func (f *rowFilter) add(c *store.Cell) bool {
	isSameRow := bytes.Equal(c.Key, f.first.Key)
	if f.isHeld {
		var label uint64
		if isSameRow && bytes.Equal(c.Column, janus.LabelColumn) {
			label = janus.LabelID(c.Value)
		}
		if !f.release(label) {
			return false
		}
	}
	if isSameRow {
		return !f.isChosen || !f.labels.hasCell(c.Column) || f.yield(c)
	}
	copyCell(&f.first, c)
	f.isHeld = bytes.Equal(c.Column, janus.ExistsColumn)
	f.isChosen = false
	return true
}

// release settles the row whose first cell is held back, if one is.
func (f *rowFilter) release(label uint64) (more bool) {
	if !f.isHeld {
		return true
	}
	f.isHeld = false
	f.isChosen = f.labels.hasVertex(label)
	return !f.isChosen || f.yield(&f.first)
}

// copyCell reuses the memory of the copy.
func copyCell(to, from *store.Cell) {
	key, column, value := to.Key[:0], to.Column[:0], to.Value[:0]
	*to = *from
	to.Key = append(key, from.Key...)
	to.Column = append(column, from.Column...)
	to.Value = append(value, from.Value...)
}
