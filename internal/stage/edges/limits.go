package edges

import (
	"context"
	"encoding/binary"
	"fmt"

	"jgload/internal/graph/stored"
	"jgload/internal/rules"
	"jgload/internal/stage/keymap"
	"jgload/internal/store"
	"jgload/parsers"
)

// onePerID merges the input's edges that have the same id.
func (p *plan) onePerID() onePer {
	return onePer{
		meetsUnresolved: true,
		subject: func(dst []byte, e *Edge) []byte {
			if e.id == nil {
				return nil
			}
			return append(append(dst, 0), e.id...)
		},
		lose: func(t *task, e, first *Edge) {
			if e.From != first.From || e.To != first.To || e.Label != first.Label {
				t.reject(e, rules.RepeatedEdgeID(e.id))
				return
			}
			merged, err := t.merge(first.Properties, e.Properties, false)
			if err != nil {
				t.reject(e, rules.Unmergeable(fmt.Sprintf("the earlier edge with the id %.200q", e.id), err))
				return
			}
			first.Properties = merged
			if !p.isListedTwice(e) {
				t.summary.Counts.Existing++
			}
		},
	}
}

// isListedTwice reports whether an edge's format lists it at both its ends, under one id.
func (p *plan) isListedTwice(e *Edge) bool {
	return e.id != nil && p.mapping.Files[e.Position.File()].Format == parsers.GraphSON
}

// onePerIdentity merges the input's edges that have the same label, ends and key.
func (p *plan) onePerIdentity() onePer {
	return onePer{
		subject: func(dst []byte, e *Edge) []byte {
			return append(appendSubject(dst, e.Label, e.From, e.To), p.keyOf(e.Properties)...)
		},
		lose: func(t *task, e, first *Edge) {
			if p.OnExisting == rules.Update && len(e.Properties) > 0 {
				merged, err := t.merge(e.Properties, first.Properties, true) // the later values stand
				if err != nil {
					t.reject(e, rules.Unmergeable("the earlier edge with its ends", err))
					return
				}
				first.Properties = merged
			}
			t.summary.Counts.Existing++
		},
	}
}

// onePerPair enforces rules.OnePerPair.
func (p *plan) onePerPair() onePer {
	return onePer{
		subject: func(dst []byte, e *Edge) []byte {
			if !rules.OnePerPair.Applies(p.label(e)) {
				return nil
			}
			return appendSubject(dst, e.Label, e.From, e.To)
		},
		taken: p.pairsTaken, takes: (*storedEnd).isPair, bySource: true,
		lose: func(t *task, e, first *Edge) {
			t.reject(e, rules.OnePerPair.Exceeded(p.label(e), where(first))+", or --on-existing-edge keep with no --edge-key")
		},
	}
}

func (p *plan) pairsTaken(ctx context.Context, edges []Edge) ([]bool, error) {
	var queries []stored.EdgeQuery
	var askers []int
	for i, e := range edges {
		if p.mayBeStored(&e) {
			queries = append(queries, stored.EdgeQuery{Label: p.label(&e), From: e.From.ID(), To: e.To.ID()})
			askers = append(askers, i)
		}
	}
	taken := make([]bool, len(edges))
	err := p.Graph.EachEdge(ctx, queries, func(query int, _ stored.Edge) { taken[askers[query]] = true })
	return taken, err
}

// onePerEnd enforces rules.OnePerSource or rules.OnePerTarget.
func (p *plan) onePerEnd(limit rules.Limit) onePer {
	vertex := func(e *Edge) keymap.Ref {
		if limit == rules.OnePerTarget {
			return e.To
		}
		return e.From
	}
	return onePer{
		subject: func(dst []byte, e *Edge) []byte {
			if !limit.Applies(p.label(e)) {
				return nil
			}
			return appendSubject(dst, e.Label, vertex(e))
		},
		taken: func(ctx context.Context, edges []Edge) ([]bool, error) {
			taken := make([]bool, len(edges))
			return taken, store.Concurrently(ctx, len(edges), func(ctx context.Context, i int) (err error) {
				if e := &edges[i]; vertex(e).Kind() == keymap.Stored && p.inGraph[e.Label] {
					taken[i], err = p.Graph.HasEdgeAt(ctx, p.label(e), vertex(e).ID(), limit.End())
				}
				return err
			})
		},
		takes: func(e *storedEnd) bool { return e.incoming == (limit == rules.OnePerTarget) },
		lose:  func(t *task, e, first *Edge) { t.reject(e, limit.Exceeded(p.label(e), where(first))) },
	}
}

func appendSubject(dst []byte, label uint32, ends ...keymap.Ref) []byte {
	dst = binary.AppendUvarint(dst, uint64(label))
	for _, end := range ends {
		dst = binary.AppendUvarint(dst, uint64(end))
	}
	return dst
}

func where(first *Edge) string {
	if first == nil {
		return rules.InGraph
	}
	return rules.EarlierInInput
}
