package figures

import (
	"context"
	"encoding/binary"
	"iter"
	"sync"

	"jgload/internal/stage/claims"
	"jgload/internal/work"
)

// Tally counts any number of distinct subjects in bounded memory. Each count is a claim, and the first collects the rest.
// All workers share it.
type Tally struct{ set *claims.Set }

// NewTally is for about so many bytes of subjects.
func NewTally(space *work.Space, size int64) *Tally { return &Tally{claims.NewSet(space, size)} }

func (t *Tally) Add(worker int, subject []byte, count int64) {
	var payload [binary.MaxVarintLen64]byte
	t.set.Add(worker, claims.Claim{Subject: subject, Payload: binary.AppendUvarint(payload[:0], uint64(count))})
}

// Each yields every subject with its count, one call at a time and in no order.
func (t *Tally) Each(ctx context.Context, yield func(subject []byte, count int64)) error {
	countOf := func(c claims.Claim) uint64 {
		count, _ := binary.Uvarint(c.Payload)
		return count
	}
	var mu sync.Mutex
	return t.set.Sorted(ctx, func(ctx context.Context, _ int, run iter.Seq[claims.Claim]) error {
		var payload []byte
		judge := claims.Judge{
			Repeat: func(first, repeat claims.Claim) []byte {
				payload = binary.AppendUvarint(payload[:0], countOf(first)+countOf(repeat))
				return payload
			},
			Firsts: func(_ context.Context, firsts []claims.Claim) error {
				mu.Lock()
				defer mu.Unlock()
				for _, first := range firsts {
					yield(first.Subject, int64(countOf(first)))
				}
				return nil
			},
		}
		return judge.Settle(ctx, run)
	})
}
