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

// Most accounts are even here, so only a few facts are sorted.
func TestAFewDifferencesAmongManyEqualFactsAreFound(t *testing.T) {
	space := work.NewSpace(t.TempDir(), work.MinMemory, 2)
	defer space.Close()
	f, got := newFacts(space, 1<<30), &tallyJudge{left: map[string]int{}}
	for i := range 50_000 {
		subject := appendSubject(nil, "ve"[i%2], uint64(i))
		f.add(0, subject, accounted, []byte("same"), nil)
		f.add(1, subject, wanted, []byte("same"), []byte("a payload does not count"))
	}
	// The first four would make up for each other if subjects and contents were added up apart.
	f.add(0, []byte("va"), accounted, []byte("1"), nil)
	f.add(0, []byte("vb"), accounted, []byte("2"), nil)
	f.add(1, []byte("va"), wanted, []byte("2"), nil)
	f.add(1, []byte("vb"), wanted, []byte("1"), nil)
	f.add(0, []byte("twice"), unaccounted, nil, nil)
	f.add(1, []byte("twice"), unaccounted, nil, nil)
	f.addNote(1, appendSubject(nil, 'v', 2), nil)
	if err := f.match(t.Context(), func(int) judge { return got }); err != nil {
		t.Fatal(err)
	}
	want := map[string]int{"va/1": -1, "va/2": 1, "vb/1": 1, "vb/2": -1, "twice/": -2}
	if !maps.Equal(want, got.left) || got.notes != 1 {
		t.Errorf("left are %v and %d notes, want %v and 1", got.left, got.notes, want)
	}
}
