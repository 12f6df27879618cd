package direct

import (
	"bytes"
	"math"
	"testing"

	"jgload/internal/store"
)

func FuzzColumnsBetween(f *testing.F) {
	for _, seed := range [][2]string{{"", ""}, {"a", "b"}, {"a\x00", "a\x00\x01"}, {"\xff\xff", ""}, {"a", "a\x00"}, {"b", "a"}} {
		f.Add([]byte(seed[0]), []byte(seed[1]))
	}
	f.Fuzz(func(t *testing.T, from, until []byte) {
		cuts := columnsBetween(from, until)
		if len(cuts) == 0 && (len(until) == 0 || bytes.Compare(from, bytes.TrimRight(until, "\x00")) < 0) {
			t.Fatalf("nothing lies between %x and %x", from, until)
		}
		for _, cut := range cuts {
			if bytes.Compare(from, cut) >= 0 || len(until) > 0 && bytes.Compare(cut, until) >= 0 {
				t.Fatalf("%x is not between %x and %x", cut, from, until)
			}
			from = cut
		}
	})
}

func TestNarrowerScansCoverEveryTokenOnce(t *testing.T) {
	for _, tokens := range []store.TokenRange{
		{First: math.MinInt64, Last: math.MaxInt64}, {First: 5, Last: 6},
		{First: -8, Last: 8}, {First: math.MaxInt64 - 40, Last: math.MaxInt64},
	} {
		parts, next := selection{tokens: tokens}.byTokens(), tokens.First
		for _, part := range parts {
			if part.tokens.First != next || part.tokens.Last < next {
				t.Fatalf("of %v, the part %v should start at %d", tokens, part.tokens, next)
			}
			next = part.tokens.Last + 1
		}
		if next-1 != tokens.Last || len(parts) < 2 || len(parts) > splitWays {
			t.Errorf("%v has %d parts, which end at %d", tokens, len(parts), next-1)
		}
	}
}
