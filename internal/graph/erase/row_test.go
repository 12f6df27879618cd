package erase

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"jgload/internal/store"
)

const sweepTime, jobTime = 100, 200

func removes(d store.Deletion, c store.Cell) bool {
	low, high := bytes.Compare(c.Column, d.First), bytes.Compare(d.Last, c.Column)
	if len(d.First) == 0 {
		low = 1
	}
	if len(d.Last) == 0 {
		high = 1
	}
	return c.Time <= d.Time && (low > 0 && high > 0 || !d.Between && low >= 0 && high >= 0)
}

// rewritten shows a planner the cells in stretches of a size, and stops after so many of them.
func rewritten(how sweep, cells []store.Cell, deletions []store.Deletion, size, stretches, tombstones int) (out []store.Deletion, worst float64) {
	planner := &rowPlanner{sweep: how, emit: func(d store.Deletion) { out = append(out, parseDeletion(appendDeletion(nil, d))) }}
	planner.next = func() (d store.Deletion, ok bool) {
		if len(deletions) == 0 {
			return d, false
		}
		d, deletions = deletions[0], deletions[1:]
		return d, true
	}
	for ; len(cells) >= size; cells = cells[size:] {
		planner.add(store.Stretch{Cells: cells[:size], Tombstones: tombstones}, false)
		stretches--
		if stretches == 0 {
			planner.stopAfter(cells[size-1].Column)
			return out, planner.worst
		}
	}
	planner.add(store.Stretch{Cells: cells, Tombstones: tombstones}, true)
	return out, planner.worst
}

func column(n int) []byte { return binary.BigEndian.AppendUint32([]byte{0}, uint32(n)) }

func single(n int) store.Deletion {
	return store.Deletion{Time: jobTime, First: column(n), Last: column(n)}
}

func TestARewrittenRowLosesJustTheSameCells(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		var cells []store.Cell
		var deletions []store.Deletion
		density := []float64{0.05, 0.5, 0.9, 1}[random.IntN(4)]
		for n := 0; n < 600; n++ {
			if random.IntN(10) > 0 {
				time := []int64{11, 11, 11, 11, sweepTime, sweepTime + 1, jobTime + 1}[random.IntN(3+2*int(seed%3))]
				cells = append(cells, store.Cell{Column: column(n), Time: time})
			}
			if seed%5 == 0 && n%50 == 0 {
				deletions = append(deletions, store.Deletion{Time: sweepTime + 2, First: column(n), Last: column(n + 20)})
			} else if random.Float64() < density {
				deletions = append(deletions, single(n))
			}
		}
		how := sweep{time: sweepTime, replaces: true, limit: 1000}
		out, _ := rewritten(how, cells, deletions, 50+random.IntN(400), 1+random.IntN(8), 2000*random.IntN(2))
		for _, c := range cells {
			hits := func(d store.Deletion) bool { return removes(d, c) }
			if want, got := slices.ContainsFunc(deletions, hits), slices.ContainsFunc(out, hits); want != got {
				t.Fatalf("seed %d: the cell %x of the time %d is deleted: %t, want %t", seed, c.Column, c.Time, got, want)
			}
		}
		for _, d := range out {
			if d.Between && d.Time > sweepTime {
				t.Fatalf("seed %d: %+v could hide a cell that is still on its way", seed, d)
			}
		}
	}
}

func TestTheWorstPageOfARow(t *testing.T) {
	ranges, singles := sweep{time: sweepTime, replaces: true}, sweep{}
	for name, test := range map[string]struct {
		how                 sweep
		keepOneIn, earlier  int
		cellTime, worstPage int64
	}{
		"a run is one range":                   {ranges, 1 << 30, 0, 11, 2},
		"a gap is one range":                   {ranges, 4, 0, 11, 2 * pageSize},
		"which replaces earlier tombstones":    {ranges, 4, 50_000, 11, 2 * pageSize},
		"unless those may be later":            {sweep{time: sweepTime}, 1 << 30, 1000, 11, 2 + 9*1000},
		"recent cells go one by one":           {ranges, 1 << 30, 0, sweepTime + 1, 40_000},
		"so do all that the server deletes":    {singles, 4, 0, 11, 3 * pageSize},
		"on top of what earlier jobs had left": {singles, 1 << 30, 1000, 11, 40_000 + 9*1000},
	} {
		var cells []store.Cell
		var deletions []store.Deletion
		for n := 1; n <= 8*pageSize; n++ {
			cells = append(cells, store.Cell{Column: column(n), Time: test.cellTime})
			if n%test.keepOneIn != 0 {
				deletions = append(deletions, single(n))
			}
		}
		if _, worst := rewritten(test.how, cells, deletions, pageSize, -1, test.earlier); int64(worst) != test.worstPage {
			t.Errorf("%s: the worst page has %.0f tombstones, want %d", name, worst, test.worstPage)
		}
	}
}

func FuzzDeletionRecord(f *testing.F) {
	f.Add(int64(7), []byte("key"), []byte("a"), []byte(""), uint32(300), true)
	f.Fuzz(func(t *testing.T, time int64, key, first, last []byte, cells uint32, between bool) {
		got := parseDeletion(appendDeletion(nil, store.Deletion{Time: time, Key: key, First: first, Last: last, Cells: int(cells), Between: between}))
		same := bytes.Equal(got.Key, key) && bytes.Equal(got.First, first) && bytes.Equal(got.Last, last)
		if !same || got.Time != time || got.Cells != int(cells) || got.Between != between {
			t.Errorf("read back as %+v", got)
		}
	})
}
