package edges

import (
	"bytes"
	"context"
	"encoding/binary"
	"iter"

	"jgload/internal/graph/stored"
	"jgload/internal/stage/claims"
	"jgload/internal/stage/keymap"
	"jgload/internal/work"
)

// pairClaim is a claim on an edge's label and ends. Such claims sort as the edges lie in their source's row.
func pairClaim(buffer []byte, e *Edge) claims.Claim {
	subject := binary.BigEndian.AppendUint64(buffer[:0], uint64(e.From))
	subject = binary.BigEndian.AppendUint32(subject, e.Label)
	subject = binary.BigEndian.AppendUint64(subject, uint64(e.To))
	return claims.Claim{Subject: subject, Near: uint64(e.From)}
}

func (p *plan) queryFor(pair []byte) stored.EdgeQuery {
	from, to := keymap.Ref(binary.BigEndian.Uint64(pair)), keymap.Ref(binary.BigEndian.Uint64(pair[12:]))
	return stored.EdgeQuery{Label: p.mapping.EdgeLabels.List[binary.BigEndian.Uint32(pair[8:])].Edge, From: from.ID(), To: to.ID()}
}

// lookUp yields the stored edges of each pair in a bin once, with the pair's first claim. It stops soon after yield has
// returned an error.
func (p *plan) lookUp(ctx context.Context, pairs iter.Seq[claims.Claim], yield func(pair claims.Claim, found stored.Edge) error) error {
	judge := claims.Judge{
		Repeat: func(_, _ claims.Claim) []byte { return nil },
		Firsts: func(ctx context.Context, firsts []claims.Claim) error {
			queries := make([]stored.EdgeQuery, len(firsts))
			for i, pair := range firsts {
				queries[i] = p.queryFor(pair.Subject)
			}
			var stop error
			err := p.Graph.EachEdge(ctx, queries, func(i int, found stored.Edge) {
				if stop == nil {
					stop = yield(firsts[i], found)
				}
			})
			if err != nil {
				return err
			}
			return stop
		},
	}
	return judge.Settle(ctx, pairs)
}

// Clash is the error for an edge with the source, label and target of a stored one, where no policy says what it means.
type Clash struct{ Position work.Position }

func (c *Clash) Error() string { return "the graph has an edge with the same source, label and target" }

// noClash is a check that takes nothing out, and fails with a *Clash.
type noClash struct{}

func (noClash) run(ctx context.Context, s *Set) error {
	pairs := claims.NewSet(s.space, claimSize*s.plan.totals.Edges)
	asked := s.newSubjects()
	err := s.eachPart(ctx, func(t *task, worker int, e *Edge) {
		t.keep(e)
		if t.plan.mayBeStored(e) {
			pair := pairClaim(t.subject, e)
			pair.Position = e.Position
			t.subject = pair.Subject
			pairs.Add(worker, pair)
			asked.add(pair)
		}
	})
	if err != nil {
		return err
	}
	if asked != nil {
		return s.findScannedClash(ctx, pairs, asked)
	}
	return s.eachBin(ctx, pairs, func(ctx context.Context, t *task, _ int, sorted iter.Seq[claims.Claim]) error {
		return t.plan.lookUp(ctx, sorted, func(pair claims.Claim, _ stored.Edge) error { return &Clash{pair.Position} })
	})
}

func (s *Set) findScannedClash(ctx context.Context, pairs *claims.Set, asked *subjects) error {
	err := s.eachScannedPair(ctx, asked, func(_ *task, worker int, pair claims.Claim, _ *storedEnd) {
		pair.Position = afterInput
		pairs.Add(worker, pair)
	})
	if err != nil {
		return err
	}
	return s.eachBin(ctx, pairs, func(_ context.Context, _ *task, _ int, sorted iter.Seq[claims.Claim]) error {
		var first claims.Claim
		for pair := range sorted {
			if !bytes.Equal(pair.Subject, first.Subject) {
				first = claims.Claim{Subject: append(first.Subject[:0], pair.Subject...), Position: pair.Position}
			}
			if pair.Position == afterInput && first.Position != afterInput {
				return &Clash{first.Position}
			}
		}
		return nil
	})
}
