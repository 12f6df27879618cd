package edges

import (
	"context"
	"iter"

	"jgload/internal/stage/claims"
	"jgload/internal/work"
)

// onePer is a check that allows one edge for each subject.
type onePer struct {
	// subject appends what an edge claims, or returns nil if the check does not concern it.
	subject func(dst []byte, e *Edge) []byte
	// taken, if set, tells for each edge whether one of the graph has its subject.
	taken func(ctx context.Context, edges []Edge) ([]bool, error)
	// takes is for scanned edges in place of taken. It reports whether one has its subject by this end.
	takes func(e *storedEnd) bool
	// bySource says that the subject holds the source, in whose row the stored edges are found.
	bySource bool
	// meetsUnresolved says that some edges may have an end that is no vertex.
	meetsUnresolved bool
	// lose disposes of an edge that came after first, which it may change, or if that is nil, after one of the graph.
	lose func(t *task, e, first *Edge)
}

func (c onePer) run(ctx context.Context, s *Set) error {
	set := claims.NewSet(s.space, claimSize*s.plan.totals.Edges+s.plan.totals.EdgeBytes)
	var asked *subjects
	if c.takes != nil {
		asked = s.newSubjects()
	}
	err := s.eachPart(ctx, func(t *task, worker int, e *Edge) {
		claim, isConcerned := c.claimOf(t, e)
		if !isConcerned {
			t.keep(e)
			return
		}
		t.buffer = e.appendTo(t.buffer[:0])
		claim.Payload = t.buffer
		set.Add(worker, claim)
		asked.add(claim)
	})
	if err != nil {
		return err
	}
	if asked != nil {
		if err := c.claimForScanned(ctx, s, set, asked); err != nil {
			return err
		}
	}
	return s.eachBin(ctx, set, func(ctx context.Context, t *task, _ int, sorted iter.Seq[claims.Claim]) error {
		return c.settle(ctx, t, sorted)
	})
}

// claimSize is about that of a claim for an edge, less its values.
const claimSize = 48

// claimOf returns one that has no payload yet.
func (c *onePer) claimOf(t *task, e *Edge) (_ claims.Claim, isConcerned bool) {
	subject := c.subject(t.subject[:0], e)
	if subject == nil {
		return claims.Claim{}, false
	}
	t.subject = subject
	claim := claims.Claim{Subject: subject, Position: e.Position}
	if c.bySource {
		claim.Near = uint64(e.From)
	}
	return claim, true
}

func (c *onePer) claimForScanned(ctx context.Context, s *Set, set *claims.Set, asked *subjects) error {
	return s.eachScanned(ctx, func(t *task, worker int, e *storedEnd) {
		if !c.takes(e) {
			return
		}
		if claim, isConcerned := c.claimOf(t, &e.Edge); isConcerned && asked.mayHave(claim) {
			claim.Position = afterInput
			set.Add(worker, claim)
		}
	})
}

func (c *onePer) settle(ctx context.Context, t *task, sorted iter.Seq[claims.Claim]) error {
	scanned := map[work.Position]bool{} // the first edges whose subject a scanned one has
	judge := claims.Judge{
		Repeat: func(first, repeat claims.Claim) []byte {
			if repeat.Position == afterInput {
				scanned[first.Position] = true
				return nil
			}
			winner, loser := parse(first.Payload), parse(repeat.Payload)
			c.lose(t, &loser, &winner)
			t.buffer = winner.appendTo(t.buffer[:0])
			return t.buffer
		},
		Firsts: func(ctx context.Context, firsts []claims.Claim) error {
			if c.takes == nil || t.plan.Scanned == nil {
				return c.admit(ctx, t, firsts)
			}
			c.admitBeside(t, firsts, scanned)
			clear(scanned)
			return nil
		},
	}
	return judge.Settle(ctx, sorted)
}

// admitBeside is admit where the scanned edges have claims too.
func (c *onePer) admitBeside(t *task, firsts []claims.Claim, scanned map[work.Position]bool) {
	for _, first := range firsts {
		switch {
		case first.Position == afterInput:
		case scanned[first.Position]:
			e := parse(first.Payload)
			c.lose(t, &e, nil)
		default:
			t.kept.Append(first.Payload)
		}
	}
}

// admit keeps those of the first edges whose subject the graph does not have.
func (c *onePer) admit(ctx context.Context, t *task, firsts []claims.Claim) error {
	if c.taken == nil || t.plan.Graph == nil {
		for _, first := range firsts {
			if c.meetsUnresolved {
				if e := parse(first.Payload); !e.isResolved() {
					t.unresolved(&e, false)
					continue
				}
			}
			t.kept.Append(first.Payload)
		}
		return nil
	}
	edges := make([]Edge, len(firsts))
	for i, first := range firsts {
		edges[i] = parse(first.Payload)
	}
	taken, err := c.taken(ctx, edges)
	if err != nil {
		return err
	}
	for i, first := range firsts {
		if taken[i] {
			c.lose(t, &edges[i], nil)
		} else {
			t.kept.Append(first.Payload)
		}
	}
	return nil
}
