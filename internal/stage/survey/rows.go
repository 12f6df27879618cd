package survey

import (
	"bytes"

	"jgload/internal/janus"
	"jgload/internal/store"
)

// rowKind is what becomes of a row's cells.
type rowKind uint8

const (
	passedOver rowKind = iota // as the schema's rows are
	ofVertex
	ofPiece
)

// rows hands each row of a range of edgestore to a counter, or keeps it for later if it is a piece of a partitioned vertex.
type rows struct {
	counter *counter
	pieces  *pieces
	worker  int

	key    []byte
	kind   rowKind
	id     janus.VertexID
	record []byte
}

func (r *rows) add(c *store.Cell) bool {
	if !bytes.Equal(c.Key, r.key) {
		r.endRow()
		r.beginRow(c.Key)
	}
	switch r.kind {
	case ofVertex:
		r.counter.add(c.Column, c.Value)
	case ofPiece:
		r.record = r.pieces.add(r.worker, r.record, r.id.Number, c)
	}
	return true
}

func (r *rows) beginRow(key []byte) {
	const numericKeySize = 8
	r.key = append(r.key[:0], key...)
	r.id = janus.VertexID{Text: r.id.Text[:0]}
	var isVertex bool
	if len(key) == numericKeySize {
		r.id.Number, isVertex = r.counter.layout.VertexOf(key)
	} else {
		r.id.Text, isVertex = janus.AppendStringID(r.id.Text, key)
	}
	switch {
	case !isVertex:
		r.kind = passedOver
	case janus.IsPartitioned(r.id.Number):
		r.kind = ofPiece
	default:
		r.kind = ofVertex
		r.counter.begin(r.id)
	}
}

func (r *rows) endRow() {
	if r.kind == ofVertex {
		r.counter.end()
	}
}
