package generate

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"os"
	"slices"

	"jgload/internal/spill"
)

// Memory for finding the repeated edges. What does not fit goes to disk.
const (
	sortMemory = 256 << 20
	pageMemory = 32 << 20
	pageSize   = 64 << 10
)

// keptDraws are the numbers of the draws that are edges of a graph.
type keptDraws struct {
	count   int64
	store   *spill.Store
	numbers *spill.Reader // nil if all are kept
}

// keep finds the edges of a simple graph by sorting all draws by a hash of their two ends. That is then their order.
func (g *RMAT) keep(ctx context.Context, dir string) (*keptDraws, error) {
	store := spill.NewStore(spill.Options{Dir: dir, PageSize: pageSize, Memory: pageMemory})
	if !g.opt.Simple {
		return &keptDraws{count: g.Draws(), store: store}, nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	stopped := func(n int64) bool { return n%itemsPerPiece == 0 && cmp.Or(ctx.Err(), store.Err()) != nil }

	sorter := store.NewSorter(spill.ByBytes, sortMemory)
	var record [16]byte
	for n := int64(0); n < g.Draws() && !stopped(n); n++ {
		link := g.Draw(n)
		if link.Source == link.Target {
			continue
		}
		pair := min(link.Source, link.Target)<<32 | max(link.Source, link.Target)
		binary.BigEndian.PutUint64(record[:8], mix(g.salt+uint64(pair))) // a bijection, so no two pairs collide
		binary.BigEndian.PutUint64(record[8:], uint64(n))
		sorter.Add(record[:])
	}

	numbers := store.NewStream()
	var count int64
	var previous uint64
	for record := range sorter.Sorted {
		if stopped(count) {
			break
		}
		pair := binary.BigEndian.Uint64(record)
		if count == 0 || pair != previous {
			numbers.AppendUint64(binary.BigEndian.Uint64(record[8:]))
			count++
		}
		previous = pair
	}
	numbers.Finish()
	if err := cmp.Or(ctx.Err(), store.Err()); err != nil {
		store.Close()
		return nil, err
	}
	return &keptDraws{count, store, numbers.Drain()}, nil
}

// batches yields the draws of a range of edges. Ranges must be asked for in order, but any goroutine may read a batch.
func (k *keptDraws) batches(from, to int64) iter.Seq[iter.Seq[int64]] {
	return func(yield func(iter.Seq[int64]) bool) {
		for first := from; first < to; first += itemsPerPiece {
			if !yield(k.batch(first, min(first+itemsPerPiece, to))) {
				return
			}
		}
	}
}

func (k *keptDraws) batch(from, to int64) iter.Seq[int64] {
	if k.numbers == nil {
		return func(yield func(int64) bool) {
			for n := from; n < to && yield(n); n++ {
			}
		}
	}
	numbers := make([]int64, to-from)
	for i := range numbers {
		numbers[i] = int64(k.numbers.Uint64())
	}
	return slices.Values(numbers)
}

// err must be nil for the batches to be trusted.
func (k *keptDraws) err() error { return k.store.Err() }

func (k *keptDraws) close() { k.store.Close() }
