package compare

import (
	"encoding/binary"
	"slices"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/stored"
	"jgload/internal/graph/walk"
	"jgload/internal/janus"
	"jgload/internal/stage/keymap"
)

// Jobs says which cells the jobs in the ledger wrote. What the others wrote is not extra.
type Jobs struct {
	// Own has the ids of the jobs which loaded the input.
	Own ids.Earlier
	// Timestamps has those of the other jobs.
	Timestamps map[int64]bool
	// IDs has the ids of the other jobs whose cells may have another time: the server's, or an update's.
	IDs []ids.Owned
}

func (j *Jobs) sideOf(relation uint64, time int64) side {
	if j.Timestamps[time] || slices.ContainsFunc(j.IDs, func(o ids.Owned) bool { return o.HasRelation(relation) }) {
		return accounted
	}
	return unaccounted
}

// storedElements tells an Input of the elements that one worker scans.
//
// The payload of a vertex is the side of each value, and a flag that says whether the input's own job wrote it. That of an
// edge is a flag that says whether its properties cannot be read.
type storedElements struct {
	input *Input
	lane  int

	// Of the open row.
	side   side
	values []value

	subject, content, payload []byte
}

func appendFlag(payload []byte, set bool) []byte {
	if set {
		return append(payload, 1)
	}
	return append(payload, 0)
}

func (f *fact) isFlagged() bool { return f.payload[len(f.payload)-1] == 1 }

func (s *storedElements) addExistence(r *janus.Relation, time int64) {
	s.side = s.input.opt.Jobs.sideOf(r.ID, time)
}

// addValue keeps the relation's value until the row ends.
func (s *storedElements) addValue(r *janus.Relation, meta []janus.Property, time int64) {
	s.values = append(s.values, value{
		key: r.Type.ID, bare: janus.Canonical(r.Type.Type, r.Value), meta: appendStored(nil, meta), side: s.input.opt.Jobs.sideOf(r.ID, time),
	})
}

func (s *storedElements) addEdge(e *janus.Edge, isOpaque bool, time int64) {
	s.subject = appendSubject(s.subject[:0], edgeSubject, e.Out, e.In, e.Label.ID)
	if key := s.input.opt.EdgeKey; key != nil {
		s.subject = appendEdgeKey(s.subject, key, e.Properties)
	}
	s.content = appendStored(s.content[:0], e.Properties)
	s.payload = appendFlag(s.payload[:0], isOpaque)
	s.input.facts.add(s.lane, s.subject, s.input.opt.Jobs.sideOf(e.Relation, time), s.content, s.payload)
}

func (s *storedElements) endRow(v *walk.Vertex) {
	if v.Exists {
		s.addVertex(&v.Vertex)
	}
	s.values = s.values[:0]
}

// addVertex states a vertex's label and the values of its row.
func (s *storedElements) addVertex(v *janus.Vertex) {
	slices.SortFunc(s.values, compareValues)
	s.subject = appendSubject(s.subject[:0], vertexSubject, v.ID)
	s.content = binary.AppendUvarint(s.content[:0], v.Label.IDOrZero())
	s.payload = s.payload[:0]
	for _, each := range s.values {
		s.content = each.appendTo(s.content)
		s.payload = append(s.payload, byte(each.side))
	}
	s.payload = appendFlag(s.payload, s.input.opt.Jobs.Own.HasRelation(v.ExistsRelation))
	s.input.facts.add(s.lane, s.subject, s.side, s.content, s.payload)

	for _, p := range v.Properties {
		if slot, isKey := s.input.keySlots[p.Key.ID]; isKey {
			keyed := stored.Vertex{ID: v.ID, LabelID: v.Label.IDOrZero(), Key: p.Value}
			s.payload = keymap.AddStored(s.input.opt.StoredKeys.Lane(s.lane), s.payload, slot, keyed)
		}
	}
}
