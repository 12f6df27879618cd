package mirror

import (
	"cmp"

	"jgload/internal/change"
	"jgload/internal/janus"
	"jgload/internal/verb/sync/owners"
	"jgload/schema"
)

// model is the part of the graph that some changes touch: each element as it was last flushed, and as it is to be.
type model struct {
	m *Mirror
	// takeOver has the rows take for their own what outsiders have given, where they give just the same.
	takeOver bool
	// tellsOfLoose turns tellIfLoose on. It is off while notes are acted on, or two syncs could pass one back and forth.
	tellsOfLoose       bool
	book               *owners.Book
	needsNoVertexMarks bool            // only edges are to change
	marked             map[string]bool // the rows of marks that the book has

	vertices map[name]*vertex
	edges    map[uint64]*edge // that were read, by their ids
	pairs    map[pairKey]*pair
	// ends has the edge at each end of which a vertex may have only one.
	ends map[endKey]*edge
	// around has the edges of the vertices that may go, and added has the new edges of all.
	around map[uint64]*surroundings
	added  map[uint64][]*edge
	// holders has the vertex in each row of a unique index, or 0.
	holders map[string]uint64
	removed map[uint64]bool // the vertices that have been flushed away
	dropped map[uint64]bool // the edges that are withdrawn
	newest  int64           // the latest time of a cell that was read
	// reused counts the stored edges and LIST values that rows were found to give. A load would add them again.
	reused int

	changedVertices []*vertex
	changedEdges    []*edge
	unnamed, loose  []*vertex // see letGo and loosen
}

// state is an element's, in which stored and old say how it was last flushed.
type state struct {
	id             uint64
	stored, exists bool
	changed        bool
	old, values    []janus.Property
}

type vertex struct {
	state
	name  name
	label *janus.VertexLabel
	// unread says that it has values that jgload cannot read. Newest is the latest time of its own cells.
	unread bool
	newest int64

	spare  map[keyValue][]janus.Property // taken since the last flush
	offers map[keyValue][]janus.Property // an outsider's LIST values, which rows may take over
	// standing has the SINGLE values that stay, though other rows give others.
	standing map[*janus.RelationType][]byte

	isNew      bool // the graph did not have it when it was read
	isUnnamed  bool // no row names it any more
	isTaken    bool // its last row had it for its own, even if an outsider made it
	withEdges  bool // it goes with whatever edges it has
	wasRemoved bool // by an earlier flush, or earlier in a dry run
}

type keyValue struct {
	key   *janus.RelationType
	value string
}

type edge struct {
	state
	pairKey
}

type pairKey struct {
	label    *janus.RelationType
	from, to uint64
}

type endKey struct {
	label  *janus.RelationType
	vertex uint64
	end    schema.Direction
}

func labelOr(name string) string { return cmp.Or(name, janus.DefaultLabel) }

func (m *Mirror) newModel(takeOver bool) *model {
	return &model{
		m: m, takeOver: takeOver, book: owners.NewBook(m.Self, m.Partners), marked: map[string]bool{},
		vertices: map[name]*vertex{}, edges: map[uint64]*edge{}, pairs: map[pairKey]*pair{}, ends: map[endKey]*edge{},
		around: map[uint64]*surroundings{}, added: map[uint64][]*edge{},
		holders: map[string]uint64{}, removed: map[uint64]bool{}, dropped: map[uint64]bool{},
	}
}

func (v *vertex) labelName() string {
	if v.label == nil {
		return labelOr(v.name.label)
	}
	return v.label.Name
}

func (g *model) keyOfVertex(v *vertex) *janus.RelationType { return g.m.mapping.Slots[v.name.slot].Key }

func (g *model) vertexElement(v *vertex) owners.Element {
	return owners.Element{Vertex: v.id, Kind: owners.Kind{Key: g.keyOfVertex(v).Name, Label: v.labelName()}}
}

func (g *model) valueElement(v *vertex, p janus.Property) owners.Element {
	e := g.vertexElement(v)
	e.Relation, e.Type = p.Relation, p.Key.Name
	return e
}

func (e *edge) element() owners.Element { return owners.Element{Relation: e.id, Type: e.label.Name} }

// asChange returns what has become of a vertex since it was last flushed.
func (v *vertex) asChange() (c change.Vertex) {
	if v.stored {
		c.Old = &janus.Vertex{ID: v.id, Label: v.label, Properties: v.old}
	}
	if v.exists {
		c.New = &janus.Vertex{ID: v.id, Label: v.label, Properties: v.values}
	}
	return c
}

// asChange returns what has become of an edge since it was last flushed.
func (e *edge) asChange() (c change.Edge) {
	if e.stored {
		c.Old = e.with(e.id, e.old)
	}
	if e.exists {
		c.New = e.with(e.id, e.values)
	}
	return c
}

func (k pairKey) with(id uint64, values []janus.Property) *janus.Edge {
	return &janus.Edge{Label: k.label, Relation: id, Out: k.from, In: k.to, Properties: values}
}
