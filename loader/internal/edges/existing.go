package edges

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"jgload/internal/janus"
	"jgload/loader/internal/keymap"
	"jgload/loader/internal/mapping"
	"jgload/loader/internal/stored"
	"jgload/loader/internal/work"
)

// Update is an edge of the input, with one stored edge that it changes.
type Update struct {
	Edge
	Stored stored.Edge
}

// keyOf returns the value by which an edge differs from others between its ends, or nil.
func (s *Set) keyOf(e *Edge) []byte {
	for packed := e.Properties; s.opt.EdgeKey != 0 && len(packed) > 0; {
		slot, value, rest := mapping.NextProperty(packed)
		if packed = rest; slot == s.opt.EdgeKey {
			return value
		}
	}
	return nil
}

// findStored returns, for each edge, the stored ones with its label and ends.
func (s *Set) findStored(ctx context.Context, edges []Edge) ([][]stored.Edge, error) {
	var queries []stored.EdgeQuery
	var askers []int
	for i, e := range edges {
		if label := s.label(&e).Edge; label != nil && e.From.Kind() == keymap.Stored && e.To.Kind() == keymap.Stored {
			queries, askers = append(queries, stored.EdgeQuery{Label: label, From: e.From.ID(), To: e.To.ID()}), append(askers, i)
		}
	}
	answers, err := s.opt.Graph.Edges(ctx, queries)
	found := make([][]stored.Edge, len(edges))
	for i, answer := range answers {
		found[askers[i]] = answer
	}
	return found, err
}

// onePerIdentity applies the policy keep or update, to edges with the same label, ends and key.
func (s *Set) onePerIdentity() rule {
	mergers := s.newMergers()
	return rule{
		bySource: true,
		subject: func(dst []byte, e *Edge) []byte {
			return append(appendSubject(dst, e.Label, e.From, e.To), s.keyOf(e)...)
		},
		stored: func(ctx context.Context, edges []Edge) ([][]stored.Edge, error) {
			found, err := s.findStored(ctx, edges)
			for i := 0; i < len(found) && s.opt.EdgeKey != 0; i++ {
				found[i] = slices.DeleteFunc(found[i], func(other stored.Edge) bool { return !other.Opaque && !s.hasKey(other, s.keyOf(&edges[i])) })
			}
			return found, err
		},
		lose: func(lane int, e, first *Edge, matches []stored.Edge) {
			updates := s.opt.OnExisting == work.Update && len(e.Properties) > 0
			switch {
			case (updates || s.opt.EdgeKey != 0) && slices.ContainsFunc(matches, func(m stored.Edge) bool { return m.Opaque }):
				s.reject(e, "matches a stored edge whose properties jgload cannot read: one is an Object or too long for its vertex-centric index, or the label has a sort key of its own")
				return
			case updates && first != nil: // the later values stand
				mergers[lane].Reset(false)
				mergers[lane].FirstStands = true
				mergers[lane].Add(e.Properties)
				if err := mergers[lane].Add(first.Properties); err != nil {
					s.reject(e, "cannot be merged with the earlier edge with its ends: %v", err)
					return
				}
				first.Properties = mergers[lane].Packed()
			case updates:
				for _, match := range matches {
					s.lanes[lane].update(e, match)
				}
			}
			s.lanes[lane].counts.Existing++
		},
	}
}

func (s *Set) hasKey(e stored.Edge, want []byte) bool {
	for _, p := range e.Properties {
		if p.Key == s.mapping.Slots[s.opt.EdgeKey].Key {
			return bytes.Equal(janus.Canonical(p.Key.Type, p.Value), want)
		}
	}
	return want == nil
}

// update appends the edge as a field, the stored one's id and time, and a key's name and a value for each of its properties.
func (l *lane) update(e *Edge, match stored.Edge) {
	record := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(janus.AppendField(nil, e.appendTo(nil)), match.Relation), uint64(match.Time))
	for _, p := range match.Properties {
		record = janus.AppendField(janus.AppendField(record, []byte(p.Key.Name)), p.Value)
	}
	l.updates.Append(record)
}

// DrainUpdates yields one lane's updates and frees them.
func (s *Set) DrainUpdates(lane int, catalog *janus.Catalog, yield func(*Update)) {
	var u Update
	for record := range s.lanes[lane].updates.Drain().All {
		edge, rest := janus.NextField(record)
		u.Edge, u.Stored.Properties = parse(edge), u.Stored.Properties[:0]
		u.Stored.Relation, u.Stored.Time = binary.BigEndian.Uint64(rest), int64(binary.BigEndian.Uint64(rest[8:]))
		for rest = rest[16:]; len(rest) > 0; {
			var name, value []byte
			name, rest = janus.NextField(rest)
			value, rest = janus.NextField(rest)
			u.Stored.Properties = append(u.Stored.Properties, janus.Property{Key: catalog.Key(string(name)), Value: value})
		}
		yield(&u)
	}
}
