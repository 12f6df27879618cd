package edges

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/rules"
	"jgload/internal/stage/claims"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/parsers"
)

// rule allows one edge for each subject.
type rule struct {
	// subject appends what an edge claims, or returns nil if the rule does not apply to it.
	subject func(dst []byte, e *Edge) []byte
	// taken, if set, tells for each edge whether one of the graph has its subject.
	taken func(ctx context.Context, edges []Edge) ([]bool, error)
	// bySource says that the subject holds the source, in whose row the stored edges are found.
	bySource bool
	// lose disposes of an edge that came after first, which it may change, or if that is nil, after one of the graph.
	lose func(lane int, e, first *Edge)
}

// identityRules merge the records of the input that stand for one edge.
func (s *Set) identityRules() (all []rule) {
	if s.spool.EdgeIDsMayRepeat {
		all = append(all, s.oneForEachID())
	}
	if s.opt.OnExisting.MergesEdges() {
		all = append(all, s.onePerIdentity())
	}
	return all
}

func (s *Set) multiplicityRules() (all []rule) {
	for _, limit := range rules.Limits {
		isUsed := slices.ContainsFunc(s.mapping.EdgeLabels.List, func(l *mapping.Label) bool { return l.Used() && limit.Applies(l.Edge) })
		switch {
		case !isUsed:
		case limit != rules.OnePerPair:
			all = append(all, s.oneAt(limit))
		case !s.opt.OnExisting.MergesEdges() || s.opt.EdgeKey != 0:
			all = append(all, s.oneForEachPair())
		}
	}
	return all
}

func (s *Set) label(e *Edge) *mapping.Label { return s.mapping.EdgeLabels.List[e.Label] }

func (s *Set) newMergers() (mergers []*mapping.Merger) {
	for range s.lanes {
		mergers = append(mergers, s.mapping.NewMerger())
	}
	return mergers
}

func (s *Set) oneForEachID() rule {
	mergers := s.newMergers()
	return rule{
		subject: func(dst []byte, e *Edge) []byte {
			if e.id == nil {
				return nil
			}
			return append(append(dst, 0), e.id...)
		},
		lose: func(lane int, e, first *Edge) {
			if e.From != first.From || e.To != first.To || e.Label != first.Label {
				s.reject(e, rules.RepeatedEdgeID(e.id))
				return
			}
			merger := mergers[lane]
			merger.Reset(false)
			merger.Add(first.Properties) // they passed it when they were packed
			if err := merger.Add(e.Properties); err != nil {
				s.reject(e, rules.Unmergeable(fmt.Sprintf("the earlier edge with the id %.200q", e.id), err))
				return
			}
			// GraphSON lists an edge at both its ends.
			if first.Properties = merger.Packed(); s.mapping.Files[e.Position.File()].Format != parsers.GraphSON {
				s.lanes[lane].counts.Existing++
			}
		},
	}
}

func appendSubject(dst []byte, label uint32, ends ...keymap.Ref) []byte {
	dst = binary.AppendUvarint(dst, uint64(label))
	for _, end := range ends {
		dst = binary.AppendUvarint(dst, uint64(end))
	}
	return dst
}

func (s *Set) oneForEachPair() rule {
	return rule{
		subject: func(dst []byte, e *Edge) []byte {
			if !rules.OnePerPair.Applies(s.label(e).Edge) {
				return nil
			}
			return appendSubject(dst, e.Label, e.From, e.To)
		},
		taken: s.pairsTaken, bySource: true,
		lose: func(_ int, e, first *Edge) {
			s.reject(e, rules.OnePerPair.Exceeded(s.label(e).Edge, where(first))+", or --on-existing-edge keep with no --edge-key")
		},
	}
}

func (s *Set) pairsTaken(ctx context.Context, edges []Edge) ([]bool, error) {
	var queries []stored.EdgeQuery
	var askers []int
	for i, e := range edges {
		if s.mayBeStored(&e) {
			queries = append(queries, stored.EdgeQuery{Label: s.label(&e).Edge, From: e.From.ID(), To: e.To.ID()})
			askers = append(askers, i)
		}
	}
	taken := make([]bool, len(edges))
	err := s.opt.Graph.EachEdge(ctx, queries, func(query int, _ stored.Edge) { taken[askers[query]] = true })
	return taken, err
}

func (s *Set) oneAt(limit rules.Limit) rule {
	vertex := func(e *Edge) keymap.Ref {
		if limit == rules.OnePerTarget {
			return e.To
		}
		return e.From
	}
	return rule{
		subject: func(dst []byte, e *Edge) []byte {
			if !limit.Applies(s.label(e).Edge) {
				return nil
			}
			return appendSubject(dst, e.Label, vertex(e))
		},
		taken: func(ctx context.Context, edges []Edge) ([]bool, error) {
			taken := make([]bool, len(edges))
			return taken, stored.Concurrently(ctx, len(edges), func(ctx context.Context, i int) (err error) {
				if e := &edges[i]; vertex(e).Kind() == keymap.Stored && s.inGraph[e.Label] {
					taken[i], err = s.opt.Graph.HasEdgeAt(ctx, s.label(e).Edge, vertex(e).ID(), limit.End())
				}
				return err
			})
		},
		lose: func(_ int, e, first *Edge) {
			s.reject(e, limit.Exceeded(s.label(e).Edge, where(first)))
		},
	}
}

func where(first *Edge) string {
	if first == nil {
		return rules.InGraph
	}
	return rules.EarlierInInput
}

func (s *Set) reject(e *Edge, violation rules.Violation) {
	s.log.Add(e.Position, rejects.Edge, rejects.Ends, string(violation))
}

func (s *Set) enforceAll(ctx context.Context, all []rule) error {
	for _, r := range all {
		if err := s.enforce(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

// enforce keeps the edges that a rule allows.
func (s *Set) enforce(ctx context.Context, r rule) error {
	set := claims.NewSet(s.space, 48*s.spool.Edges+s.spool.EdgeBytes)
	subjects := make([][]byte, len(s.lanes))
	if err := s.pass(ctx, func(lane int, e *Edge) {
		l := &s.lanes[lane]
		subject := r.subject(subjects[lane][:0], e)
		if subject == nil {
			l.keep(e)
			return
		}
		subjects[lane], l.buffer = subject, e.appendTo(l.buffer[:0])
		claim := claims.Claim{Subject: subject, Position: e.Position, Payload: l.buffer}
		if r.bySource {
			claim.Near = uint64(e.From)
		}
		set.Add(lane, claim)
	}); err != nil {
		return err
	}
	return set.Settle(ctx, func(lane int) claims.Judge {
		l := &s.lanes[lane]
		return claims.Judge{
			Repeat: func(first, repeat claims.Claim) []byte {
				winner, loser := parse(first.Payload), parse(repeat.Payload)
				r.lose(lane, &loser, &winner)
				l.buffer = winner.appendTo(l.buffer[:0])
				return l.buffer
			},
			Firsts: func(ctx context.Context, firsts []claims.Claim) error { return s.admit(ctx, r, lane, firsts) },
		}
	})
}

// admit keeps those of the first edges whose subject the graph does not have.
func (s *Set) admit(ctx context.Context, r rule, lane int, firsts []claims.Claim) (err error) {
	var edges []Edge
	taken := make([]bool, len(firsts))
	if r.taken != nil && s.opt.Graph != nil {
		for _, first := range firsts {
			edges = append(edges, parse(first.Payload))
		}
		if taken, err = r.taken(ctx, edges); err != nil {
			return err
		}
	}
	for i, first := range firsts {
		if taken[i] {
			r.lose(lane, &edges[i], nil)
		} else {
			s.lanes[lane].kept.Append(first.Payload)
		}
	}
	return nil
}
