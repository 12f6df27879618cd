package radix_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"jgload/internal/stage/radix"
)

func TestSortGivesTheOrderOfAStableSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var sorter radix.Sorter[int]
	for round := range 600 {
		// The keys differ in a few random bits or in all, and now and then one lies far from the others.
		mask := r.Uint64() >> r.IntN(64)
		for range r.IntN(5) {
			mask &= r.Uint64()
		}
		shared := r.Uint64()
		items := make([]radix.Item[int], r.IntN(1<<r.IntN(13)))
		for i := range items {
			items[i] = radix.Item[int]{Key: shared ^ r.Uint64()&mask, Value: i}
			if r.IntN(500) == 0 {
				items[i].Key = r.Uint64()
			}
		}
		want := slices.Clone(items)
		slices.SortStableFunc(want, func(a, b radix.Item[int]) int { return cmp.Compare(a.Key, b.Key) })
		if sorter.Sort(items); !slices.Equal(items, want) {
			t.Fatalf("round %d: %d items with the mask %x are out of order", round, len(items), mask)
		}
	}
}
