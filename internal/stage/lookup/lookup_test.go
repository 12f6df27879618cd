package lookup_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"jgload/internal/archive"
	"jgload/internal/stage/extract"
	"jgload/internal/stage/lookup"
	"jgload/internal/work"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSpace(t *testing.T) *work.Space {
	space := work.NewSpace(t.TempDir(), work.MinMemory, 2)
	t.Cleanup(func() { space.Close() })
	return space
}

// The entries fill several bins, and more pages than the memory has.
func TestEachEdgeGetsTheValuesOfItsEnds(t *testing.T) {
	const vertices = 300_000
	valueOf := func(id uint64) string {
		if id%7 == 0 {
			return ""
		}
		return fmt.Sprint("the vertex ", id)
	}
	space := newSpace(t)
	table := lookup.New(space, vertices)
	edges := &extract.Elements{Header: archive.Header{Edges: true}}
	for range space.Workers {
		edges.Streams = append(edges.Streams, space.NewStream())
	}
	random := rand.New(rand.NewPCG(1, 2))
	for id := uint64(1); id <= vertices; id++ {
		if value := valueOf(id); value != "" {
			table.Put(random.IntN(space.Workers), id<<8, []byte(value))
		}
		for range random.IntN(3) {
			edges.Streams[id%2].Append(archive.AppendEdge(nil, 1, 0, id<<8, (1+random.Uint64N(vertices))<<8))
		}
	}
	must(t, table.Ask(t.Context(), edges))
	must(t, table.Answer(t.Context()))
	must(t, space.Lanes(t.Context(), func(ctx context.Context, lane int) error {
		answers := table.Answers(lane)
		defer answers.Close()
		return edges.Each(ctx, space, edges.Streams[lane].Drain(), func(r *archive.Record, _ []byte) error {
			if from, to := answers.Ends(r); string(from) != valueOf(r.From>>8) || string(to) != valueOf(r.To>>8) {
				return fmt.Errorf("the edge from %d to %d got %q and %q", r.From>>8, r.To>>8, from, to)
			}
			return nil
		})
	}))
}

func TestABinThatOutgrowsItsAreaIsRefused(t *testing.T) {
	space := newSpace(t)
	space.Area = 1 << 10
	table := lookup.New(space, 100)
	for id := range uint64(100) {
		table.Mark(0, id+1)
	}
	if err := table.Answer(t.Context()); !strings.Contains(fmt.Sprint(err), "--memory") {
		t.Errorf("it ended with %v", err)
	}
}

func TestRepeats(t *testing.T) {
	const texts = 200_000
	for _, want := range []bool{false, true} {
		repeats := lookup.NewRepeats(newSpace(t), texts)
		for i := range texts {
			repeats.Add(0, fmt.Append(nil, i))
		}
		if want {
			repeats.Add(1, []byte("77"))
		}
		if got, err := repeats.MayHaveAny(t.Context()); got != want || err != nil {
			t.Errorf("it says %v (%v), want %v", got, err, want)
		}
	}
}
