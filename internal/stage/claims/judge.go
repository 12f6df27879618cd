package claims

import (
	"bytes"
	"context"
	"iter"
	"slices"
)

// Judge acts on the outcomes of claims. Those that it is given are valid only during the call.
type Judge struct {
	// Repeat gets each claim that is not the first on its subject, in the order of the input.
	// It may return a new payload for the first.
	Repeat func(first, repeat Claim) (payload []byte)
	// Firsts gets the first claims in batches, after their repeats, to look for their subjects in the graph.
	Firsts func(ctx context.Context, firsts []Claim) error
}

// The first claims that are looked up in the graph together.
const (
	batchClaims = 1024
	batchBytes  = 1 << 20
)

// Settle judges the claims of one bin, as Set.Sorted yields them.
func (j Judge) Settle(ctx context.Context, run iter.Seq[Claim]) error {
	var firsts []Claim // not yet given to Firsts; the last may get more repeats
	var arena []byte
	keep := func(data []byte) []byte {
		arena = append(arena, data...)
		return arena[len(arena)-len(data):]
	}
	flush := func() error {
		if err := j.Firsts(ctx, firsts); err != nil {
			return err
		}
		firsts, arena = firsts[:0], arena[:0]
		return context.Cause(ctx)
	}
	for claim := range run {
		if n := len(firsts); n > 0 && bytes.Equal(firsts[n-1].Subject, claim.Subject) {
			if payload := j.Repeat(firsts[n-1], claim); payload != nil {
				firsts[n-1].Payload = slices.Clone(payload)
			}
			continue
		}
		if len(firsts) == batchClaims || len(arena) > batchBytes {
			if err := flush(); err != nil {
				return err
			}
		}
		firsts = append(firsts, Claim{Subject: keep(claim.Subject), Position: claim.Position, Payload: keep(claim.Payload)})
	}
	return flush()
}
