package compare

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"testing"

	"jgload/internal/work"
)

type tallyJudge struct {
	mu    sync.Mutex
	left  map[string]int // wanted less stored, by subject and content
	notes int
}

func (j *tallyJudge) differ(subject []byte, want, got *fact) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if want != nil {
		j.left[fmt.Sprintf("%s/%s", subject, want.content)]++
	}
	if got != nil {
		j.left[fmt.Sprintf("%s/%s", subject, got.content)]--
	}
}

func (j *tallyJudge) place([]byte, *fact) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.notes++
}

// Some subjects have far more facts and notes than a matcher holds.
func TestOnlyUnequalFactsAreLeft(t *testing.T) {
	space := work.NewSpace(t.TempDir(), work.MinMemory, 2)
	defer space.Close()
	f, random := newFacts(space, 0), rand.New(rand.NewPCG(1, 1))
	want, got := map[string]int{}, &tallyJudge{left: map[string]int{}}
	const facts = 20_000
	for i := range facts {
		subject, content := fmt.Append(nil, random.IntN(1+random.IntN(2000))), fmt.Append(nil, random.IntN(40))
		by := []side{unaccounted, accounted, wanted, wanted}[random.IntN(4)]
		f.add(i%2, subject, by, content, nil)
		f.addNote(i%2, subject, nil)
		want[fmt.Sprintf("%s/%s", subject, content)] += []int{-1, -1, 1}[by]
	}
	maps.DeleteFunc(want, func(_ string, n int) bool { return n == 0 })
	if err := f.match(t.Context(), func(int) judge { return got }); err != nil {
		t.Fatal(err)
	}
	if !maps.Equal(want, got.left) || got.notes != facts {
		t.Errorf("%d kinds of fact and %d notes are left, want %d and %d", len(got.left), got.notes, len(want), facts)
	}
}
