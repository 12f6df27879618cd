package verify

import (
	"slices"

	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/schema"
)

// checks reports whether an index must have exactly the entries that the elements give.
func checks(ix *janus.Index) bool {
	return ix != nil && ix.Status == janus.Enabled &&
		!slices.ContainsFunc(ix.Fields, func(key *janus.RelationType) bool { return key.Type == schema.Untyped })
}

func (s *scanner) wantEntry(_ janus.Table, row []byte) {
	key, cell := janus.NextField(row)
	column, cell := janus.NextField(cell)
	value, _ := janus.NextField(cell)
	if e, _ := s.decoder.Entry(key, value); checks(e.Index) {
		s.stateEntry(wantedOnce, e, key, column)
	}
}

func (s *scanner) addEntry(c *store.Cell) bool {
	switch e, err := s.decoder.Entry(c.Key, c.Value); {
	case e.Index == nil:
	case err == janus.ErrUncovered || !checks(e.Index):
		s.census.Unchecked++
	case err != nil:
		s.Add(Unreadable, "the index %q has an entry for %s that is not in JanusGraph's format", e.Index.Name, e.Index.Text(c.Key))
	default:
		s.census.IndexEntries++
		s.stateEntry(accounted, e, c.Key, c.Column)
	}
	return true
}

// stateEntry leaves out an entry's inline values, which JanusGraph may order as it likes, or omit.
func (s *scanner) stateEntry(by side, e janus.Entry, key, column []byte) {
	s.subject = append(janus.AppendField(append(s.subject[:0], entrySubject), key), column...)
	if e.Index.On == janus.OnVertex {
		s.content = appendSubject(s.content[:0], vertexSubject, e.Vertex)
	} else {
		s.content = appendSubject(s.content[:0], halfSubject, e.Vertex, e.Target, e.Label, e.Relation)
	}
	s.structure.add(s.lane, s.subject, by, s.content, nil)
}

func (s *scanner) copySubject(r *janus.Relation, index *janus.RelationType) []byte {
	source, target := s.ends(r)
	var atTarget uint64
	if r.Incoming {
		atTarget = 1
	}
	s.subject = appendSubject(s.subject[:0], copySubject, source, target, r.Type.ID, r.ID, index.ID, atTarget)
	return s.subject
}

// wantCopies wants a relation's cells in its vertex-centric indexes. One whose bytes are unknown gets no content.
func (s *scanner) wantCopies(r *janus.Relation, properties []janus.Property, known bool) {
	for _, index := range r.Type.Copies {
		if index.HasCopyAt(r) {
			if s.content = s.content[:0]; known {
				s.content, _ = index.AppendCopy(s.content, r, properties)
			}
			s.structure.add(s.lane, s.copySubject(r, index), wanted, s.content, nil)
		}
	}
}

func (s *scanner) addCopy(r *janus.Relation, c *store.Cell) {
	if r.Copy.Status == janus.Enabled {
		s.census.IndexEntries++
		s.content = janus.AppendField(janus.AppendField(s.content[:0], c.Column), c.Value)
		s.structure.add(s.lane, s.copySubject(r, r.Copy), accounted, s.content, nil)
	}
}
