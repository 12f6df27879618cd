package mend

import (
	"bytes"
	"encoding/binary"

	"jgload/internal/change"
	"jgload/internal/janus"
	"jgload/internal/stage/claims"
	"jgload/internal/store"
)

// The kinds of element. The subject of a cell is its element's kind and id.
const (
	vertexKind = 'v'
	edgeKind   = 'e'
)

// cell is one of an element's cells, in either table.
type cell struct {
	change.Cell
	Time  int64
	ghost bool // it lies in the row of a vertex that does not exist
}

// builtOn stands among a vertex's cells, as one with no key, for an edge that somebody else gave it.
var builtOn = cell{}

func (c *cell) appendTo(dst []byte) []byte {
	flags := byte(c.Table) << 1
	if c.ghost {
		flags |= 1
	}
	dst = binary.BigEndian.AppendUint64(append(dst, flags), uint64(c.Time))
	return append(janus.AppendField(janus.AppendField(dst, c.Key), c.Column), c.Value...)
}

func parseCell(record []byte) cell {
	c := cell{ghost: record[0]&1 != 0}
	c.Table = janus.Table(record[0] >> 1)
	c.Time = int64(binary.BigEndian.Uint64(record[1:]))
	c.Key, record = janus.NextField(record[9:])
	c.Column, c.Value = janus.NextField(record)
	return c
}

// gatherer files the cells of a table under their elements, if the job may have touched those.
type gatherer struct {
	*stoppedJob
	table    janus.Table
	decoder  *janus.Decoder
	elements *claims.Set
	lane     int

	row     []byte
	exists  bool // the row's vertex does
	builtOn bool // and has been noted as that
	buffer  []byte
}

func (g *gatherer) add(found *store.Cell) bool {
	c := &cell{Cell: change.Cell{Table: g.table, Key: found.Key, Column: found.Column, Value: found.Value}, Time: found.Time}
	if g.table == janus.GraphIndex {
		g.addEntry(c)
		return true
	}
	if !bytes.Equal(c.Key, g.row) {
		g.row = append(g.row[:0], c.Key...)
		g.exists = bytes.Equal(c.Column, janus.ExistsColumn)
		g.builtOn = false
	}
	if vertex, ok := g.Layout.VertexOf(c.Key); ok && !janus.IsPartitioned(vertex) {
		c.ghost = !g.exists
		g.addRelation(vertex, c)
	}
	return true
}

func (g *gatherer) addRelation(vertex uint64, c *cell) {
	r, err := g.decoder.Relation(c.Column, c.Value)
	isOurs := g.HasVertex(vertex)
	if isOurs && !g.builtOn && (err != nil || !g.HasRelation(r.ID)) {
		g.builtOn = true
		g.file(vertexKind, vertex, &builtOn)
	}
	switch {
	case r.Kind != janus.EdgeCell && (isOurs || g.UpdatesVertices):
		g.file(vertexKind, vertex, c)
	case r.Kind == janus.EdgeCell && err == nil && g.mayHaveTouched(r.ID, vertex, r.Other):
		g.file(edgeKind, r.ID, c)
	}
}

func (g *gatherer) addEntry(c *cell) {
	e, err := g.decoder.Entry(c.Key, c.Value)
	switch {
	case err != nil || e.Index == nil:
	case e.Index.On == janus.OnVertex && !janus.IsPartitioned(e.Vertex) && (g.HasVertex(e.Vertex) || g.UpdatesVertices):
		g.file(vertexKind, e.Vertex, c)
	case e.Index.On == janus.OnEdge && g.mayHaveTouched(e.Relation, e.Vertex, e.Target):
		g.file(edgeKind, e.Relation, c)
	}
}

// mayHaveTouched gives the same answer for each cell of an edge. The direct engines write none at a partitioned vertex.
func (j *stoppedJob) mayHaveTouched(relation, end, otherEnd uint64) bool {
	if janus.IsPartitioned(end) || janus.IsPartitioned(otherEnd) {
		return false
	}
	return j.UpdatesEdges || j.HasRelation(relation) || j.HasVertex(end) || j.HasVertex(otherEnd)
}

func (g *gatherer) file(kind byte, id uint64, c *cell) {
	const subjectSize = 9
	g.buffer = c.appendTo(binary.BigEndian.AppendUint64(append(g.buffer[:0], kind), id))
	g.elements.Add(g.lane, claims.Claim{Subject: g.buffer[:subjectSize], Payload: g.buffer[subjectSize:]})
}
