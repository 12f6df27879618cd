package edges

import (
	"bytes"
	"context"
	"encoding/binary"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/claims"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
)

// Clash is the error for an edge with the source, label and target of a stored one, where no policy says what it means.
type Clash struct{ Position work.Position }

func (c *Clash) Error() string { return "the graph has an edge with the same source, label and target" }

// applyExisting deals with the edges that the graph may have, by the policy.
func (s *Set) applyExisting(ctx context.Context) error {
	isRepeat := len(s.opt.Earlier) > 0
	switch {
	case !s.anyInGraph():
		return nil
	case s.opt.OnExisting.MergesEdges():
		return s.takeOutStored(ctx, s.byEdgeKey())
	case !isRepeat && s.opt.OnExisting == rules.Check:
		return s.findClash(ctx)
	case !isRepeat:
		return nil
	}
	err := s.takeOutStored(ctx, s.byEarlierID())
	if err != nil || s.opt.OnExisting == rules.Add {
		return err
	}
	return s.takeOutStored(ctx, s.byValues())
}

func (s *Set) findClash(ctx context.Context) error {
	pairs := claims.NewSet(s.space, pairSize*s.spool.Edges)
	if err := s.Visit(ctx, func(lane int, e *Edge) {
		if s.mayBeStored(e) {
			pair := pairClaim(s.lanes[lane].buffer, e)
			pair.Position = e.Position
			pairs.Add(lane, pair)
		}
	}); err != nil {
		return err
	}
	return s.lookUp(ctx, pairs, func(_ int, pair claims.Claim, _ stored.Edge) error { return &Clash{pair.Position} })
}

// keyOf returns the value by which an edge differs from others between its ends, or nil.
func (s *Set) keyOf(packed []byte) []byte {
	if s.opt.EdgeKey == 0 {
		return nil
	}
	return mapping.ValueOf(packed, s.opt.EdgeKey)
}

// onePerIdentity merges the input's edges that have the same label, ends and key.
func (s *Set) onePerIdentity() rule {
	mergers := s.newMergers()
	return rule{
		subject: func(dst []byte, e *Edge) []byte {
			return append(appendSubject(dst, e.Label, e.From, e.To), s.keyOf(e.Properties)...)
		},
		lose: func(lane int, e, first *Edge) {
			if s.opt.OnExisting == rules.Update && len(e.Properties) > 0 { // the later values stand
				mergers[lane].Reset(false)
				mergers[lane].FirstStands = true
				mergers[lane].Add(e.Properties)
				if err := mergers[lane].Add(first.Properties); err != nil {
					s.reject(e, rules.Unmergeable("the earlier edge with its ends", err))
					return
				}
				first.Properties = mergers[lane].Packed()
			}
			s.lanes[lane].counts.Existing++
		},
	}
}

// byEdgeKey matches for the policies keep and update.
func (s *Set) byEdgeKey() matcher {
	updates := func(e *Edge) bool { return s.opt.OnExisting == rules.Update && len(e.Properties) > 0 }
	by := matcher{
		ofInput:     func(e *Edge) []byte { return s.keyOf(e.Properties) },
		ofStored:    func(m *match) ([]byte, bool) { return s.keyOf(m.values), true },
		needsValues: func(e *Edge) bool { return updates(e) || s.opt.EdgeKey != 0 },
	}
	if s.opt.OnExisting == rules.Update {
		by.meet = func(lane int, e *Edge, m *match) bool {
			absent, different := compare(e.Properties, m.values)
			changes := len(absent)+len(different) > 0
			if changes || updates(e) && len(s.opt.Earlier) == 0 {
				s.lanes[lane].update(Update{Edge: *e, Relation: m.relation, Changes: changes, seen: m.seen})
			}
			return true
		}
	}
	return by
}

// byEarlierID matches each edge with the one that an earlier job wrote for the same record.
func (s *Set) byEarlierID() matcher {
	return matcher{
		ofInput: func(e *Edge) []byte { return binary.BigEndian.AppendUint64(nil, s.spool.EdgeNumber(e.Position)) },
		ofStored: func(m *match) ([]byte, bool) {
			number, ours := s.opt.Earlier.RelationNumber(m.relation)
			return binary.BigEndian.AppendUint64(nil, number), ours
		},
		meet: s.restoreValues,
	}
}

// restoreValues gives an edge of an earlier job the values that it has lost since. It overwrites none.
func (s *Set) restoreValues(lane int, e *Edge, m *match) bool {
	absent, different := compare(e.Properties, m.values)
	if len(different) > 0 {
		if rules.ExistingValue(rules.Different, false, true, s.opt.EditsStand) == rules.Contradicts {
			slot, _, _ := mapping.NextProperty(different)
			other := janus.Property{Key: s.mapping.Slots[slot].Key, Value: mapping.ValueOf(m.values, slot)}
			s.reject(e, rules.OtherValue("edge", rules.Different, other.Key.Name, &other))
			return false
		}
		s.lanes[lane].edited++
	}
	if len(absent) > 0 {
		lacking := Update{Edge: *e, Relation: m.relation, Changes: true, seen: m.seen}
		lacking.Properties = absent
		s.lanes[lane].update(lacking)
	}
	return true
}

// byValues matches an edge with an equal one that somebody else wrote.
func (s *Set) byValues() matcher {
	return matcher{
		ofInput: func(e *Edge) []byte { return mapping.SortedBySlot(e.Properties) },
		ofStored: func(m *match) ([]byte, bool) {
			return mapping.SortedBySlot(m.values), !m.opaque && !s.opt.Earlier.HasRelation(m.relation)
		},
	}
}

// compare returns those of the input's packed values for which the stored ones have none, and those for which they have another.
func compare(input, stored []byte) (absent, different []byte) {
	for len(input) > 0 {
		slot, value, rest := mapping.NextProperty(input)
		property, held := input[:len(input)-len(rest)], mapping.ValueOf(stored, slot)
		if held == nil {
			absent = append(absent, property...)
		} else if !bytes.Equal(held, value) {
			different = append(different, property...)
		}
		input = rest
	}
	return absent, different
}
