package draft

import (
	"cmp"

	"jgload/internal/change"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/owners"
	"jgload/schema"
)

// state is an element's, in which stored and old say how it was last flushed.
type state struct {
	id             uint64
	stored, exists bool
	changed        bool
	old, values    []janus.Property
}

func storedState(id uint64, values []janus.Property) state {
	return state{id: id, stored: true, exists: true, old: values, values: values}
}

func (s *state) flushed() {
	s.stored = s.exists
	s.old = s.values
	s.changed = false
}

type vertex struct {
	state
	name  facts.Name
	key   *janus.RelationType // of the name
	label *janus.VertexLabel
	// hasUnread says that it has values that jgload cannot read. newest is the latest time of its own cells.
	hasUnread bool
	newest    int64

	spare  lists[keyValue, janus.Property] // withdrawn since the last flush
	offers lists[keyValue, janus.Property] // an outsider's LIST values, which rows may take over
	// standing has the SINGLE values that stay, though other rows give others.
	standing map[*janus.RelationType][]byte

	// rivals has the ids of the stored vertices that the name fits, if there are several.
	rivals []uint64
	// isAmbiguous says that none of those stands out, so that the vertex counts as absent.
	isAmbiguous, hasGivenToRivals bool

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

func keyValueOf(p janus.Property) keyValue {
	return keyValue{p.Key, string(janus.Canonical(p.Key.Type, p.Value))}
}

func (v *vertex) keyProperty() janus.Property {
	return janus.Property{Key: v.key, Value: []byte(v.name.Key)}
}

// isMeantBy reports whether the vertex's name fits a stored one.
func (v *vertex) isMeantBy(label string, found stored.Values) bool {
	return found.HasKey(v.key, v.name.Key) && rules.LabelFits(v.name.Label, label, "")
}

func (v *vertex) labelName() string {
	if v.label == nil {
		return cmp.Or(v.name.Label, janus.DefaultLabel)
	}
	return v.label.Name
}

func (v *vertex) kind() owners.Kind { return owners.Kind{Key: v.key.Name, Label: v.labelName()} }

func (v *vertex) element() owners.Element { return owners.Element{Vertex: v.id, Kind: v.kind()} }

func (v *vertex) elementOf(p janus.Property) owners.Element {
	return owners.Element{Vertex: v.id, Kind: v.kind(), Relation: p.Relation, Type: p.Key.Name}
}

// change returns what has become of the vertex since it was last flushed.
func (v *vertex) change() (c change.Vertex) {
	if v.stored {
		c.Old = &janus.Vertex{ID: v.id, Label: v.label, Properties: v.old}
	}
	if v.exists {
		c.New = &janus.Vertex{ID: v.id, Label: v.label, Properties: v.values}
	}
	return c
}

type edge struct {
	state
	pairKey
}

// pairKey names the edges with a label from one vertex to another.
type pairKey struct {
	label    *janus.RelationType
	from, to uint64
}

// side names the edges with a label that go out of a vertex, or come into it.
type side struct {
	label *janus.RelationType
	end   schema.Direction
}

// endKey is a side of one vertex.
type endKey struct {
	side
	vertex uint64
}

func (e *edge) element() owners.Element { return owners.Element{Relation: e.id, Type: e.label.Name} }

func (e *edge) isLive() bool { return e.exists }

// change returns what has become of the edge since it was last flushed.
func (e *edge) change() (c change.Edge) {
	if e.stored {
		c.Old = &janus.Edge{Label: e.label, Relation: e.id, Out: e.from, In: e.to, Properties: e.old}
	}
	if e.exists {
		c.New = &janus.Edge{Label: e.label, Relation: e.id, Out: e.from, In: e.to, Properties: e.values}
	}
	return c
}

// lists has no empty list, so its length counts the keys that have a value. Nil is an empty one.
type lists[K comparable, V any] map[K][]V

func (l *lists[K, V]) push(key K, value V) {
	if *l == nil {
		*l = lists[K, V]{}
	}
	(*l)[key] = append((*l)[key], value)
}

func (l lists[K, V]) pop(key K) (value V, found bool) {
	list := l[key]
	if len(list) == 0 {
		return value, false
	}
	l[key] = list[:len(list)-1]
	if len(list) == 1 {
		delete(l, key)
	}
	return list[len(list)-1], true
}
