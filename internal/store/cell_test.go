package store_test

import (
	"bytes"
	"math"
	"testing"

	"jgload/internal/store"
)

func TestSplitRingCoversEveryTokenOnce(t *testing.T) {
	for n := 1; n <= 256; n *= 2 {
		next := int64(math.MinInt64)
		for _, r := range store.SplitRing(n) {
			if r.First != next || r.Last <= r.First {
				t.Fatalf("of %d ranges, %v should start at %d", n, r, next)
			}
			next = r.Last + 1
		}
		if next-1 != math.MaxInt64 {
			t.Errorf("%d ranges end at %d", n, next-1)
		}
	}
}

func TestAfter(t *testing.T) {
	if got := store.After([]byte{1, 2, 0xff, 0xff}); !bytes.Equal(got, []byte{1, 3}) {
		t.Errorf("After = %x, want 0103", got)
	}
}
