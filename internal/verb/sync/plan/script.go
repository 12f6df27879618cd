package plan

import (
	"encoding/binary"
	"slices"

	"jgload/internal/change"
	"jgload/internal/graph/erase"
	"jgload/internal/janus"
	"jgload/internal/verb/sync/facts"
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
//	'S' list row before event                 runs statements; each map is a count, then a name and a value for each entry
const scriptPlan = 'g'

type scriptForm struct {
	edgeKeys func(label *janus.RelationType) []*janus.RelationType
	sampler  sampler
}

func appendRecord(records []byte, kind byte, numbers ...uint64) []byte {
	records = append(records, kind)
	for _, n := range numbers {
		records = binary.BigEndian.AppendUint64(records, n)
	}
	return records
}

func appendEdge(records []byte, kind byte, e *janus.Edge) []byte {
	return appendRecord(records, kind, e.Out, e.In, e.Label.ID, e.Relation)
}

func appendProperties(records []byte, kind byte, vertex uint64, properties []janus.Property) []byte {
	for _, p := range properties {
		records = appendRecord(records, kind, vertex, p.Key.ID, p.Relation)
		records = facts.AppendValue(records, p.Key.Type, p.Value)
	}
	return records
}

func (f *scriptForm) edge(records []byte, c change.Edge) []byte {
	f.sampler.edge(c)
	if c.New == nil {
		return appendEdge(records, 'D', c.Old)
	}
	keys := f.edgeKeys(c.New.Label)
	if c.Old == nil {
		records = appendEdge(records, 'E', c.New)
	} else {
		records = appendEdge(records, 'C', c.New)
		records = binary.BigEndian.AppendUint32(records, uint32(len(keys)))
		for _, key := range keys {
			records = binary.BigEndian.AppendUint64(records, key.ID)
		}
	}
	mapped := slices.DeleteFunc(slices.Clone(c.New.Properties), func(p janus.Property) bool { return !slices.Contains(keys, p.Key) })
	records = binary.BigEndian.AppendUint32(records, uint32(len(mapped)))
	for _, p := range mapped {
		records = binary.BigEndian.AppendUint64(records, p.Key.ID)
		records = facts.AppendValue(records, p.Key.Type, p.Value)
	}
	return records
}

func (f *scriptForm) removeVertex(records []byte, r Removal) []byte {
	f.sampler.vertex(change.Vertex{Old: r.Old})
	if r.WithEdges {
		return appendRecord(records, 'X', r.Old.ID)
	}
	values := slices.DeleteFunc(slices.Clone(r.Old.Properties), func(p janus.Property) bool { return p.Key == r.Key.Key })
	records = appendProperties(records, 'R', r.Old.ID, values)
	return appendRecord(records, 'Y', r.Old.ID)
}

// vertices removes all values before it adds any, since one in a unique index may pass from one vertex to another.
func (f *scriptForm) vertices(records []byte, changes []change.Vertex) []byte {
	for _, c := range changes {
		f.sampler.vertex(c)
		records = appendProperties(records, 'R', c.New.ID, c.Removed())
	}
	for _, c := range changes {
		if c.Old == nil {
			records = appendRecord(records, 'V', c.New.ID, c.New.Label.IDOrZero(), c.New.ExistsRelation, c.New.LabelRelation)
		}
		records = appendProperties(records, 'A', c.New.ID, c.Added())
	}
	return records
}

func (f *scriptForm) statements(records []byte, list string, bindings []byte) []byte {
	return append(facts.AppendText(append(records, 'S'), list), bindings...)
}

func (f *scriptForm) header(int64) []byte { return []byte{scriptPlan} }

// sampler draws the sweeper's sample of the index entries and edge cells that the server will delete. It leaves out the
// values whose cells only the server can tell. Without a sweeper it does nothing.
type sampler struct{ encoder *change.Encoder }

func newSampler(sweeper *erase.Sweeper, layout janus.IDLayout, drawn func(deletedCell)) sampler {
	if sweeper == nil {
		return sampler{}
	}
	draw := func(table janus.Table, key, column []byte) {
		if sweeper.Draws(key, column) {
			drawn(deletedCell{table, key, column})
		}
	}
	return sampler{change.NewEncoder(layout, change.Output{Delete: draw})}
}

func (s sampler) edge(c change.Edge) {
	encodable := func(e *janus.Edge) *janus.Edge {
		if e == nil {
			return nil
		}
		return change.UpdateEdge(*e, change.Encodable(e.Properties)).New
	}
	if s.encoder != nil && c.Old != nil {
		s.encoder.Edge(change.Edge{Old: encodable(c.Old), New: encodable(c.New)})
	}
}

func (s sampler) vertex(c change.Vertex) {
	encodable := func(v *janus.Vertex) *janus.Vertex {
		if v == nil {
			return nil
		}
		return change.UpdateVertex(*v, change.Encodable(v.Properties)).New
	}
	if s.encoder != nil && c.Old != nil {
		s.encoder.VertexEntries(change.Vertex{Old: encodable(c.Old), New: encodable(c.New)})
	}
}
