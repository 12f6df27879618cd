package lookup

import (
	"context"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/work"
)

// Repeats shows cheaply, by their hashes, that some texts all differ. Where it cannot, the caller must compare them.
type Repeats struct {
	space  *work.Space
	hashes *spill.Bins
}

// NewRepeats is for about so many texts.
func NewRepeats(space *work.Space, texts int64) *Repeats {
	return &Repeats{space, space.NewBins(space.Workers, binsFor(space, texts))}
}

// Add adds one of a lane's texts.
func (r *Repeats) Add(lane int, text []byte) {
	hash := xxh3.Hash(text) | 1
	r.hashes.Lane(lane).For(hash).AppendUint64(hash)
}

// MayHaveAny uses up the texts. It is true if two are equal, and very seldom otherwise.
func (r *Repeats) MayHaveAny(ctx context.Context) (bool, error) {
	r.hashes.Finish()
	defer r.hashes.Discard()
	var found atomic.Bool
	indexes := make([]index, r.space.Workers)
	err := r.space.Each(ctx, r.hashes.Len(), func(_ context.Context, worker, bin int) error {
		ix := &indexes[worker]
		ix.reset()
		for hash := range exchange.Bin(r.hashes, bin).DrainUint64s {
			if !ix.add(hash, nil) || ix.size() > r.space.Area {
				found.Store(true)
				break
			}
		}
		return nil
	})
	return found.Load(), err
}
