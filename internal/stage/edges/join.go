package edges

import (
	"bytes"
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/claims"
	"jgload/internal/stage/keymap"
	"jgload/internal/work"
)

// mayBeStored reports whether the graph can have an edge with the label and the ends of one of the input.
func (s *Set) mayBeStored(e *Edge) bool {
	return e.From.Kind() == keymap.Stored && e.To.Kind() == keymap.Stored && s.inGraph[e.Label]
}

// pairClaim is a claim on an edge's label and ends. Such claims sort as the edges lie in their source's row.
func pairClaim(buffer []byte, e *Edge) claims.Claim {
	subject := binary.BigEndian.AppendUint64(buffer[:0], uint64(e.From))
	subject = binary.BigEndian.AppendUint32(subject, e.Label)
	subject = binary.BigEndian.AppendUint64(subject, uint64(e.To))
	return claims.Claim{Subject: subject, Near: uint64(e.From)}
}

func (s *Set) queryFor(pair []byte) stored.EdgeQuery {
	from, to := keymap.Ref(binary.BigEndian.Uint64(pair)), keymap.Ref(binary.BigEndian.Uint64(pair[12:]))
	return stored.EdgeQuery{Label: s.mapping.EdgeLabels.List[binary.BigEndian.Uint32(pair[8:])].Edge, From: from.ID(), To: to.ID()}
}

// lookUp yields the stored edges of each pair once, with the pair's first claim, and stops soon after yield has returned an error.
func (s *Set) lookUp(ctx context.Context, pairs *claims.Set, yield func(lane int, pair claims.Claim, found stored.Edge) error) error {
	return pairs.Settle(ctx, func(lane int) claims.Judge {
		return claims.Judge{
			Repeat: func(_, _ claims.Claim) []byte { return nil },
			Firsts: func(ctx context.Context, firsts []claims.Claim) error {
				queries := make([]stored.EdgeQuery, len(firsts))
				for i, pair := range firsts {
					queries[i] = s.queryFor(pair.Subject)
				}
				var stop error
				if err := s.opt.Graph.EachEdge(ctx, queries, func(i int, found stored.Edge) {
					if stop == nil {
						stop = yield(lane, firsts[i], found)
					}
				}); err != nil {
					return err
				}
				return stop
			},
		}
	})
}

// matcher says which of the input's and the graph's edges between two vertices are the same.
type matcher struct {
	// An edge of the input matches stored ones with an equal key. One for which ofStored returns false matches none.
	ofInput  func(e *Edge) []byte
	ofStored func(m *match) (key []byte, ok bool)
	// needsValues, if set, tells the edges that are bad records if a stored one between their ends is opaque.
	needsValues func(e *Edge) bool
	// meet, if set, gets each stored edge that an edge of the input matches. It returns false once it has rejected that.
	meet func(lane int, e *Edge, m *match) bool
}

// match is a stored edge.
type match struct {
	relation uint64
	opaque   bool
	values   []byte // packed, of the keys that the input has
	seen     []byte // all of it, for an Update
}

// What an entry of the join is, in the order in which those with one key come. Counting the stored edges ahead of the
// input's, and listing them after, spares the join from holding either side.
const (
	oneStored byte = iota
	ofInput
	storedValues
)

// takeOutStored counts the edges that match stored ones as existing, and keeps the others. Each stored edge matches at most one.
func (s *Set) takeOutStored(ctx context.Context, by matcher) error {
	pairs := claims.NewSet(s.space, pairSize*s.spool.Edges)
	join := claims.NewSet(s.space, 2*(pairSize*s.spool.Edges+s.spool.EdgeBytes))
	add := func(lane int, pair claims.Claim, key []byte, kind byte, body []byte) {
		const keyed = 1 // sorts after the empty payload, which stands for an opaque edge
		pair.Position, pair.Near = 0, binary.BigEndian.Uint64(pair.Subject)
		pair.Payload = slices.Concat(janus.AppendField([]byte{keyed}, key), []byte{kind}, body)
		join.Add(lane, pair)
	}
	if err := s.pass(ctx, func(lane int, e *Edge) {
		if !s.mayBeStored(e) {
			s.lanes[lane].keep(e)
			return
		}
		pair := pairClaim(nil, e)
		pairs.Add(lane, pair)
		add(lane, pair, by.ofInput(e), ofInput, e.appendTo(binary.BigEndian.AppendUint64(nil, uint64(e.Position))))
	}); err != nil {
		return err
	}
	if err := s.lookUp(ctx, pairs, func(lane int, pair claims.Claim, found stored.Edge) error {
		m := &match{relation: found.Relation, opaque: found.Opaque, values: s.mapping.PackKnown(found.Properties)}
		if m.opaque {
			join.Add(lane, claims.Claim{Subject: pair.Subject, Near: binary.BigEndian.Uint64(pair.Subject)})
		}
		key, ok := by.ofStored(m)
		if ok {
			add(lane, pair, key, oneStored, nil)
		}
		if ok && by.meet != nil && !m.opaque {
			body := janus.AppendField(binary.BigEndian.AppendUint64(nil, m.relation), packSeen(found))
			add(lane, pair, key, storedValues, append(body, m.values...))
		}
		return nil
	}); err != nil {
		return err
	}
	return join.Sorted(ctx, func(_ context.Context, lane int, run iter.Seq[claims.Claim]) error {
		j := &joiner{Set: s, matcher: by, lane: lane}
		for entry := range run {
			j.take(entry)
		}
		return nil
	})
}

// pairSize is about that of a claim on a pair.
const pairSize = 48

// joiner walks the sorted entries of a join.
type joiner struct {
	*Set
	matcher
	lane int

	pair, key []byte
	opaque    bool  // the pair has such a stored edge
	unmatched int   // stored edges with the key
	matched   *Edge // the last of the input's that has matched one
}

func (j *joiner) take(entry claims.Claim) {
	if !bytes.Equal(entry.Subject, j.pair) {
		j.pair = append(j.pair[:0], entry.Subject...)
		j.opaque, j.unmatched, j.matched = false, 0, nil
	}
	if len(entry.Payload) == 0 {
		j.opaque = true
		return
	}
	key, rest := janus.NextField(entry.Payload[1:])
	if !bytes.Equal(key, j.key) {
		j.key = append(j.key[:0], key...)
		j.unmatched, j.matched = 0, nil
	}
	kind, body := rest[0], rest[1:]
	switch kind {
	case oneStored:
		j.unmatched++
	case ofInput:
		j.takeInput(body[8:])
	case storedValues:
		m := &match{relation: binary.BigEndian.Uint64(body)}
		m.seen, m.values = janus.NextField(body[8:])
		if j.matched != nil && !j.meet(j.lane, j.matched, m) {
			j.lanes[j.lane].counts.Add(work.Counts{Existing: -1})
			j.matched = nil
		}
	}
}

func (j *joiner) takeInput(record []byte) {
	e := parse(slices.Clone(record))
	switch {
	case j.opaque && j.needsValues != nil && j.needsValues(&e):
		j.reject(&e, rules.UnreadableEdge)
	case j.unmatched > 0:
		j.unmatched--
		j.matched = &e
		j.lanes[j.lane].counts.Existing++
	default:
		j.lanes[j.lane].kept.Append(record)
	}
}
