package verify

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"jgload/internal/janus"
	"jgload/internal/stage/edges"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/work"
)

// value is one value of an element. A fact's content lists them in order, a vertex's after the id of its label.
type value struct {
	key  uint64
	bare []byte
	meta []byte // a vertex's property has these values in turn
	side side
}

func compareValues(a, b value) int {
	return cmp.Or(cmp.Compare(a.key, b.key), bytes.Compare(a.bare, b.bare), bytes.Compare(a.meta, b.meta))
}

func (v value) appendTo(dst []byte) []byte {
	return janus.AppendField(janus.AppendField(binary.AppendUvarint(dst, v.key), v.bare), v.meta)
}

func parseValues(content []byte) (values []value) {
	for len(content) > 0 {
		key, size := binary.Uvarint(content)
		v := value{key: key}
		v.bare, content = janus.NextField(content[size:])
		v.meta, content = janus.NextField(content)
		values = append(values, v)
	}
	return values
}

// wanter is one worker's buffers for the facts of the input. The payload of such a fact is its record's position.
type wanter struct {
	subject, content []byte
	values           []value
}

// want states an element, after what w.content holds.
func (r *Run) want(lane int, at work.Position, quote rejects.Cause, packed []byte) {
	w := &r.wanters[lane]
	w.content, w.values = r.appendValues(w.content, w.values[:0], at, quote, packed)
	var position [8]byte
	binary.BigEndian.PutUint64(position[:], uint64(at))
	r.elements.add(lane, w.subject, wanted, w.content, position[:])
}

// appendValues adds packed properties to a content, in order. It returns the buffer that it was lent.
func (r *Run) appendValues(content []byte, values []value, at work.Position, quote rejects.Cause, packed []byte) ([]byte, []value) {
	for known := false; len(packed) > 0; {
		slot, bare, rest := mapping.NextProperty(packed)
		switch key := r.slotKeys[slot]; {
		case slot == mapping.MetaSlot && known:
			values[len(values)-1].meta, _ = r.appendValues(nil, nil, at, quote, bare)
		case key != nil:
			values = append(values, value{key: key.ID, bare: bare})
		case slot != mapping.MetaSlot:
			r.addAt(at, Missing, quote, "lacks %q, as the graph has no such property key", r.input.Slots[slot].Name)
		}
		packed, known = rest, r.slotKeys[slot] != nil
	}
	slices.SortFunc(values, compareValues)
	for _, v := range values {
		content = v.appendTo(content)
	}
	return content, values
}

// impliedVertex is the content of a vertex that edges create if it is missing. That of one which they only name is empty.
var impliedVertex = []byte{0}

// AddVertex is for keymap.Options.Observe.
func (r *Run) AddVertex(lane int, v keymap.Named) {
	w := &r.wanters[lane]
	w.subject = appendSubject(w.subject[:0], vertexSubject, v.Ref.ID())
	switch {
	case v.Ref == keymap.Missing && v.Declared:
		r.addAt(v.Position, Missing, rejects.Key, "is not in the graph")
	case v.Ref == keymap.Missing:
		r.Add(Missing, "the key %s, which edges name, is not in the graph", janus.Text(r.input.Slots[v.Slot].Type, v.Key))
	case v.Ref == keymap.Ambiguous:
		r.Add(Different, "the key %s belongs to several vertices with one label", janus.Text(r.input.Slots[v.Slot].Type, v.Key))
	case v.Implied:
		r.elements.add(lane, w.subject, wanted, impliedVertex, nil)
	case !v.Declared:
		r.elements.add(lane, w.subject, wanted, nil, nil)
	default:
		name := r.input.VertexLabels.List[v.Label].Name
		label := r.graph.Catalog.VertexLabel(name).IDOrZero()
		if label == 0 && name != janus.DefaultLabel {
			r.addAt(v.Position, Different, rejects.Key, "lacks the label %q, as the graph has no such label", name)
		}
		w.content = binary.AppendUvarint(w.content[:0], label)
		r.want(lane, v.Position, rejects.Key, v.Properties)
	}
}

// AddEdge takes an edge of the input.
func (r *Run) AddEdge(lane int, e *edges.Edge) {
	label := r.graph.Catalog.EdgeLabel(r.input.EdgeLabels.List[e.Label].Name)
	if label == nil || e.From.Kind() != keymap.Stored || e.To.Kind() != keymap.Stored {
		r.addAt(e.Position, Missing, rejects.Ends, "is not in the graph")
		return
	}
	w := &r.wanters[lane]
	w.subject, w.content = appendSubject(w.subject[:0], edgeSubject, e.From.ID(), e.To.ID(), label.ID), w.content[:0]
	if r.graph.EdgeKey != nil {
		w.subject = r.appendEdgeKey(w.subject, r.input.Unpack(nil, e.Properties))
	}
	r.want(lane, e.Position, rejects.Ends, e.Properties)
}

// appendEdgeKey adds a hash of an edge's key to its subject, so that only edges with the same key are compared.
// The graph's own faults in such an edge are then named without a line of the input.
func (r *Run) appendEdgeKey(subject []byte, properties []janus.Property) []byte {
	for _, p := range properties {
		if r.graph.EdgeKey != nil && p.Key.ID == r.graph.EdgeKey.ID {
			return binary.AppendUvarint(subject, xxh3.Hash(janus.Canonical(p.Key.Type, p.Value)))
		}
	}
	return subject
}
