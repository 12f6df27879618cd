package compare

import (
	"slices"

	"jgload/internal/definitions"
	"jgload/internal/janus"
	"jgload/schema"
)

// checks reports whether an index must have exactly the entries that the elements give.
func checks(ix *janus.Index) bool {
	return ix != nil && ix.Status == definitions.Enabled &&
		!slices.ContainsFunc(ix.Fields, func(key *janus.RelationType) bool { return key.Type == schema.Untyped })
}

// indexFacts states for one worker what the indexes of all three kinds have, and what the elements want of them.
type indexFacts struct {
	facts        *facts
	lane         int
	decoder      *janus.Decoder
	encoder      *janus.Encoder
	mixedIndexes []*mixedIndex

	subject, content, payload, source []byte
}

func newIndexFacts(graph Graph, mixedIndexes []*mixedIndex, to *facts, lane int) *indexFacts {
	x := &indexFacts{facts: to, lane: lane, decoder: janus.NewDecoder(graph.Catalog), mixedIndexes: mixedIndexes}
	x.encoder = janus.NewEncoder(graph.Layout, x.wantEntry)
	return x
}

// wantVertex may reorder the vertex's properties.
func (x *indexFacts) wantVertex(v *janus.Vertex) {
	x.encoder.VertexEntries(v)
	x.wantDocuments(janus.OnVertex, labelName(v.Label), v.ID, v.Properties, v.ID)
}

func (x *indexFacts) wantEdge(e *janus.Edge) {
	x.encoder.EdgeEntries(e)
	x.wantDocuments(janus.OnEdge, e.Label.Name, e.Relation, e.Properties, e.Out, e.In, e.Label.ID, e.Relation)
}

func (x *indexFacts) wantEntry(_ janus.Table, row []byte) {
	key, rest := janus.NextField(row)
	column, rest := janus.NextField(rest)
	value, _ := janus.NextField(rest)
	if e, _ := x.decoder.Entry(key, value); checks(e.Index) {
		x.stateEntry(wantedOnce, e, key, column)
	}
}

// stateEntry leaves out an entry's inline values, which JanusGraph may order as it likes, or omit.
func (x *indexFacts) stateEntry(by side, e janus.Entry, key, column []byte) {
	x.subject = append(x.subject[:0], entrySubject)
	x.subject = append(janus.AppendField(x.subject, key), column...)
	if e.Index.On == janus.OnVertex {
		x.content = appendSubject(x.content[:0], vertexSubject, e.Vertex)
	} else {
		x.content = appendSubject(x.content[:0], halfSubject, e.Vertex, e.Target, e.Label, e.Relation)
	}
	x.facts.add(x.lane, x.subject, by, x.content, nil)
}

// wantCopies wants a relation's cells in its vertex-centric indexes. One whose bytes are unknown gets no content.
func (x *indexFacts) wantCopies(r *janus.Relation, source, target uint64, properties []janus.Property, areKnown bool) {
	for _, index := range r.Type.Copies {
		if !index.HasCopyAt(r) {
			continue
		}
		x.content = x.content[:0]
		if areKnown {
			x.content, _ = index.AppendCopy(x.content, r, properties)
		}
		x.stateCopy(wanted, r, index, source, target)
	}
}

func (x *indexFacts) addCopy(r *janus.Relation, source, target uint64, column, value []byte) {
	x.content = janus.AppendField(janus.AppendField(x.content[:0], column), value)
	x.stateCopy(accounted, r, r.Copy, source, target)
}

func (x *indexFacts) stateCopy(by side, r *janus.Relation, index *janus.RelationType, source, target uint64) {
	var atTarget uint64
	if r.Incoming {
		atTarget = 1
	}
	x.subject = appendSubject(x.subject[:0], copySubject, source, target, r.Type.ID, r.ID, index.ID, atTarget)
	x.facts.add(x.lane, x.subject, by, x.content, nil)
}

// wantDocuments wants a document for a vertex or an edge in each mixed index on one of its values.
// The payload is a subject of the element's ids.
func (x *indexFacts) wantDocuments(on, label string, id uint64, properties []janus.Property, ids ...uint64) {
	for i, ix := range x.mixedIndexes {
		if !ix.HasDocument(on, label, properties, ix.EnabledIDs) {
			continue
		}
		ix.wanted.Add(1)
		x.subject = appendSubject(x.subject[:0], documentSubject, uint64(i), id)
		x.payload = appendSubject(x.payload[:0], halfSubject, ids...)
		x.content = x.content[:0]
		if ix.enabled != nil {
			source, digest, isCovered := ix.enabled.Append(x.source[:0], properties)
			x.source = source
			if isCovered {
				x.content = appendDigest(x.content, digest)
			}
		}
		x.facts.add(x.lane, x.subject, wanted, x.content, x.payload)
	}
}
