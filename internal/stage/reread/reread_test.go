package reread_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/stage/reread"
	"jgload/internal/store"
	"jgload/internal/testing/graphtest"
	"jgload/internal/work"
)

// inManyRanges has more of them than the set has bins.
type inManyRanges struct{ store.Reader }

func (inManyRanges) Ranges(int64) []store.TokenRange { return store.SplitRing(256) }

func (inManyRanges) EstimateVertices(context.Context, janus.IDLayout, int64) (int64, error) {
	return 1, nil
}

// Some rows are never asked about, some questions repeat, and some are about rows and cells that are not there.
func TestAScanAnswersAsLookUpsDo(t *testing.T) {
	const rows, questions = 400, 1500
	random := rand.New(rand.NewPCG(1, 1))
	g := graphtest.New(t)
	for range 3 * rows {
		column := []byte{byte(random.IntN(6)), byte(random.IntN(3))}
		g.Put(janus.GraphIndex, store.Cell{Key: fmt.Append(nil, random.IntN(rows)), Column: column, Value: column, Time: random.Int64()})
	}
	cells := g.Connect().Cells
	space := work.NewSpace(t.TempDir(), 128<<20, 2)
	defer space.Close()
	set, err := reread.New(t.Context(), space, &stored.Graph{Cells: inManyRanges{cells}, IsDirect: true}, stored.OfIndexes, questions)
	if set == nil {
		t.Fatalf("it would look them up (%v)", err)
	}

	want := map[uint64]string{}
	for i := range uint64(questions) {
		row, slice := fmt.Append(nil, random.IntN(2*rows)), store.Prefixed([]byte{byte(random.IntN(5))})
		set.Ask(int(i%2), row, slice, binary.BigEndian.AppendUint64(nil, i))
		var read stored.Packer
		if err := cells.Read(t.Context(), janus.GraphIndex, [][]byte{row}, slice, func(_ int, c *store.Cell) { read.Add(c) }); err != nil {
			t.Fatal(err)
		}
		want[i] = string(read.Cells)
	}
	var mu sync.Mutex
	err = set.Answer(t.Context(), func(_ int, note []byte, answer stored.Cells) error {
		mu.Lock()
		defer mu.Unlock()
		i := binary.BigEndian.Uint64(note)
		if read, isOpen := want[i]; !isOpen || read != string(answer) {
			return fmt.Errorf("the question %d has the answer %x, want %x once", i, answer, read)
		}
		delete(want, i)
		return nil
	})
	if err != nil || len(want) > 0 {
		t.Errorf("%d questions have no answer (%v)", len(want), err)
	}
}
