package mirror

import (
	"context"
	"encoding/binary"
	"slices"

	"jgload/internal/janus"
)

// A plan for the server is the byte 'g', and then records. Numbers have 8 bytes, and counts and lengths 4. A value is its
// type in 1 byte, a length and its bare form.
//
//	'V' vertex label exists-id label-id       adds a vertex
//	'X' vertex                                removes it, with its edges
//	'Y' vertex                                removes it if it has no edge, and no property beside its key
//	'A' vertex key id value                   adds a property
//	'R' vertex key id value                   removes it
//	'E' source target label id values         adds an edge; the values are a count, then a key and a value for each
//	'C' source target label id keys values    takes a count of keys from it, and gives it values
//	'D' source target label id                removes it
//	'S' list row before event                 runs statements; see appendMap
const scriptPlan = 'g'

// maxCellPlan is as large as a plan of cells need be.
const maxCellPlan = 8 << 20

type scriptWriter struct {
	m        *Mirror
	forecast forecast
	plan     []byte
}

func (w *scriptWriter) start(kind byte, numbers ...uint64) {
	w.plan = append(w.plan, kind)
	w.numbers(numbers...)
}

func (w *scriptWriter) numbers(numbers ...uint64) {
	for _, n := range numbers {
		w.plan = binary.BigEndian.AppendUint64(w.plan, n)
	}
}

func (w *scriptWriter) removeEdge(e *edge) {
	w.forecast.edge(e)
	w.start('D', e.from, e.to, e.label.ID, e.id)
}

func (w *scriptWriter) removeVertex(v *vertex, key *janus.RelationType, _ int64) {
	w.forecast.vertex(v)
	if v.withEdges {
		w.start('X', v.id)
		return
	}
	w.values('R', v, slices.DeleteFunc(slices.Clone(v.old), func(p janus.Property) bool { return p.Key == key }))
	w.start('Y', v.id)
}

func (w *scriptWriter) values(kind byte, v *vertex, values []janus.Property) {
	for _, p := range values {
		w.start(kind, v.id, p.Key.ID, p.Relation)
		w.plan = appendBare(w.plan, p.Key.Type, p.Value)
	}
}

func (w *scriptWriter) vertices(changed []*vertex) {
	for _, v := range changed {
		w.forecast.vertex(v)
		w.values('R', v, v.asChange().Removed())
	}
	for _, v := range changed {
		if !v.stored {
			w.start('V', v.id, v.label.IDOrZero(), w.m.newID(janus.RelationIDs), w.m.newID(janus.RelationIDs))
		}
		w.values('A', v, v.asChange().Added())
	}
}

func (w *scriptWriter) edge(e *edge) {
	mapped := slices.DeleteFunc(slices.Clone(e.values), func(p janus.Property) bool { return !slices.Contains(w.m.keysOf(e.label), p.Key) })
	if !e.stored {
		w.start('E', e.from, e.to, e.label.ID, e.id)
	} else {
		w.forecast.edge(e)
		w.start('C', e.from, e.to, e.label.ID, e.id)
		w.plan = binary.BigEndian.AppendUint32(w.plan, uint32(len(w.m.keysOf(e.label))))
		for _, key := range w.m.keysOf(e.label) {
			w.numbers(key.ID)
		}
	}
	w.plan = binary.BigEndian.AppendUint32(w.plan, uint32(len(mapped)))
	for _, p := range mapped {
		w.numbers(p.Key.ID)
		w.plan = appendBare(w.plan, p.Key.Type, p.Value)
	}
}

func (w *scriptWriter) statements(list string, bindings []byte) {
	w.plan = append(appendText(append(w.plan, 'S'), list), bindings...)
}

func (w *scriptWriter) records() *[]byte { return &w.plan }

func (w *scriptWriter) header(int64) []byte { return []byte{scriptPlan} }

// Limit returns the size above which a plan should be made for fewer changes. It tries what the server takes.
func (m *Mirror) Limit(ctx context.Context) (int, error) {
	if m.ByGremlin == "" || m.DryRun {
		return maxCellPlan, nil
	}
	return m.script.Limit(ctx)
}
