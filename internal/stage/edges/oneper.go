package edges

import (
	"context"
	"iter"

	"jgload/internal/stage/claims"
)

// onePer is a check that allows one edge for each subject.
type onePer struct {
	// subject appends what an edge claims, or returns nil if the check does not concern it.
	subject func(dst []byte, e *Edge) []byte
	// taken, if set, tells for each edge whether one of the graph has its subject.
	taken func(ctx context.Context, edges []Edge) ([]bool, error)
	// bySource says that the subject holds the source, in whose row the stored edges are found.
	bySource bool
	// meetsUnresolved says that some edges may have an end that is no vertex.
	meetsUnresolved bool
	// lose disposes of an edge that came after first, which it may change, or if that is nil, after one of the graph.
	lose func(t *task, e, first *Edge)
}

func (c onePer) run(ctx context.Context, s *Set) error {
	set := claims.NewSet(s.space, claimSize*s.plan.totals.Edges+s.plan.totals.EdgeBytes)
	if err := s.eachPart(ctx, func(t *task, worker int, e *Edge) { c.claim(t, e, set.Writer(worker)) }); err != nil {
		return err
	}
	return s.eachBin(ctx, set, func(ctx context.Context, t *task, _ int, sorted iter.Seq[claims.Claim]) error {
		return c.settle(ctx, t, sorted)
	})
}

// claimSize is about that of a claim for an edge, less its values.
const claimSize = 48

func (c *onePer) claim(t *task, e *Edge, out *claims.Writer) {
	subject := c.subject(t.subject[:0], e)
	if subject == nil {
		t.keep(e)
		return
	}
	t.subject = subject
	t.buffer = e.appendTo(t.buffer[:0])
	claim := claims.Claim{Subject: subject, Position: e.Position, Payload: t.buffer}
	if c.bySource {
		claim.Near = uint64(e.From)
	}
	out.Add(claim)
}

func (c *onePer) settle(ctx context.Context, t *task, sorted iter.Seq[claims.Claim]) error {
	judge := claims.Judge{
		Repeat: func(first, repeat claims.Claim) []byte {
			winner, loser := parse(first.Payload), parse(repeat.Payload)
			c.lose(t, &loser, &winner)
			t.buffer = winner.appendTo(t.buffer[:0])
			return t.buffer
		},
		Firsts: func(ctx context.Context, firsts []claims.Claim) error { return c.admit(ctx, t, firsts) },
	}
	return judge.Settle(ctx, sorted)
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
