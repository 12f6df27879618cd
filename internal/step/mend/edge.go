package mend

import (
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/schema"
)

// halves is what an edge's cells, apart from its copies and index entries, say of it.
type halves struct {
	janus.Edge // with the properties of the later half
	count      int
	time       int64
	opaque     bool
}

func (m *mender) mendEdge(relation uint64, cells []cell) {
	if slices.ContainsFunc(cells, func(c cell) bool { return c.Time >= m.out.Time }) {
		return // JanusGraph has written all of it anew, during the survey
	}
	h := m.decodeEdge(relation, cells)
	oneWay := h.count > 0 && h.Label.Head(schema.In) == nil
	isWhole := (h.count == 2 || oneWay) && !slices.ContainsFunc(cells, func(c cell) bool { return c.ghost })
	isOurs := m.HasRelation(relation) || h.count > 0 && (m.HasVertex(h.Out) || m.HasVertex(h.In))
	switch {
	case !isWhole && (isOurs || h.count == 0):
		m.deleteSinceJob(cells)
	case !isWhole:
		m.deleteSinceJob(slices.DeleteFunc(cells, func(c cell) bool { return c.Time != m.Timestamp }))
	case oneWay && isOurs: // no cell shows whether its target exists
		m.ask(janus.EdgeStore, m.Layout.AppendRowKey(nil, h.In), func(exists []store.Cell) {
			if len(exists) == 0 {
				m.deleteSinceJob(cells)
			} else {
				m.complete(h, cells)
			}
		})
	default:
		m.complete(h, cells)
	}
}

// complete makes all cells of an edge agree with its later half.
func (m *mender) complete(h halves, cells []cell) {
	if h.opaque || h.Label.TTL > 0 {
		return
	}
	missing, extra := compare(cells, m.encoder.EdgeCells(&h.Edge))
	for _, c := range missing {
		if m.isDerived(c) || h.time == m.Timestamp {
			m.write(c)
		}
	}
	m.deleteSinceJob(slices.DeleteFunc(extra, func(c cell) bool { return !m.isDerived(c.Cell) }))
}

func (m *mender) decodeEdge(relation uint64, cells []cell) (h halves) {
	for _, c := range cells {
		if c.Table != janus.EdgeStore {
			continue
		}
		r, err := m.decoder.Relation(c.Column, c.Value)
		if err != nil || r.Copy != nil {
			continue
		}
		h.count++
		if h.count > 1 && c.Time < h.time {
			continue
		}
		at, _ := m.Layout.VertexOf(c.Key)
		h.Edge = janus.Edge{Label: r.Type, Relation: relation, Out: at, In: r.Other}
		if r.Incoming {
			h.Out, h.In = r.Other, at
		}
		edge := stored.ReadEdge(m.decoder, r, &store.Cell{Time: c.Time})
		h.Properties = edge.Properties
		h.time = edge.Time
		h.opaque = edge.Opaque
	}
	return h
}
