// Package walk turns a scan of edgestore into elements.
//
// A vertex's row has its cells in this order: that it exists, its label, its properties, its edges at either end, and
// the copies of those in vertex-centric indexes. A Walker gathers the first three into a Vertex. It keeps no edge, since
// a vertex may have millions.
//
//	walker := walk.New(catalog, layout, walk.Options{OnVertex: endOfRow})
//	for each cell of a range:
//		relation, err := walker.Read(cell.Key, cell.Column, cell.Value)
//	walker.End()
package walk

import (
	"bytes"
	"errors"

	"jgload/internal/janus"
)

// The errors of Read for a row that it does not follow.
var (
	ErrSchemaRow = errors.New("the row is part of the graph's schema")
	ErrStringID  = errors.New("the vertex has a String as its id")
)

// Vertex is what a row has said so far.
type Vertex struct {
	// Vertex has Properties only with Options.Properties. Its Label is also nil if the catalog lacks it.
	janus.Vertex
	Exists bool
	Cells  int
}

// IsGhost reports whether a whole row belongs to no vertex. Of a partitioned vertex's rows, only one says that it exists.
func (v *Vertex) IsGhost() bool { return !v.Exists && !janus.IsPartitioned(v.ID) }

// Options say what a Walker does beside decoding.
type Options struct {
	// Properties gathers each vertex's values, without nulls and meta-properties.
	Properties bool
	// OnVertex, if set, gets each vertex or ghost after its last cell. It must not keep it.
	OnVertex func(*Vertex)
}

// Walker follows cells that come row by row. It belongs to one goroutine, and allocates nothing once its buffers have grown.
type Walker struct {
	// Vertex is that of the latest cell.
	Vertex Vertex
	// Decoder reads the properties of a relation that Read returned.
	Decoder *janus.Decoder

	opt    Options
	layout janus.IDLayout
	labels map[uint64]*janus.VertexLabel
	isOpen bool   // a vertex is being gathered
	key    []byte // of the latest row
	values []byte // of Vertex.Properties
}

// New returns a walker for the cells of a graph.
func New(catalog *janus.Catalog, layout janus.IDLayout, opt Options) *Walker {
	w := &Walker{Decoder: janus.NewDecoder(catalog), opt: opt, layout: layout, labels: map[uint64]*janus.VertexLabel{}}
	for _, label := range catalog.VertexLabels {
		w.labels[label.ID] = label
	}
	return w
}

// Read takes the next cell. With ErrSchemaRow and ErrStringID the relation is nil; the other results are those of
// janus.Decoder.Relation. A value that joins Vertex.Properties stays valid until its row ends.
func (w *Walker) Read(key, column, value []byte) (*janus.Relation, error) {
	if !bytes.Equal(key, w.key) {
		w.End()
		w.begin(key)
	}
	if !w.isOpen {
		const numericKeySize = 8
		if len(key) == numericKeySize {
			return nil, ErrSchemaRow
		}
		return nil, ErrStringID
	}
	w.Vertex.Cells++
	r, err := w.Decoder.Relation(column, value)
	if err == nil && r.Copy == nil {
		w.gather(r)
	}
	return r, err
}

// End closes the open row. Call it after the last cell of each range.
func (w *Walker) End() {
	if w.isOpen && w.opt.OnVertex != nil {
		w.opt.OnVertex(&w.Vertex)
	}
	w.isOpen = false
	w.key = w.key[:0]
}

// Ends returns the source and the target of an edge in the open row.
func (w *Walker) Ends(edge *janus.Relation) (source, target uint64) {
	if edge.Incoming {
		return edge.Other, w.Vertex.ID
	}
	return w.Vertex.ID, edge.Other
}

func (w *Walker) begin(key []byte) {
	w.key = append(w.key, key...)
	w.values = w.values[:0]
	w.Vertex = Vertex{Vertex: janus.Vertex{Properties: w.Vertex.Properties[:0]}}
	w.Vertex.ID, w.isOpen = w.layout.VertexOf(key)
}

func (w *Walker) gather(r *janus.Relation) {
	v := &w.Vertex
	switch r.Kind {
	case janus.ExistsCell:
		v.Exists = true
		v.ExistsRelation = r.ID
	case janus.LabelCell:
		v.Label = w.labels[r.Other]
		v.LabelRelation = r.ID
	case janus.PropertyCell:
		if w.opt.Properties && r.Value != nil {
			// A buffer that grows leaves the earlier values whole in its old memory.
			w.values = append(w.values, r.Value...)
			r.Value = w.values[len(w.values)-len(r.Value):]
			v.Properties = append(v.Properties, janus.Property{Key: r.Type, Value: r.Value, Relation: r.ID})
		}
	}
}
