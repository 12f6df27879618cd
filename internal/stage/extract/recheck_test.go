package extract

import (
	"context"
	"testing"
	"time"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/work"
)

// fixedCells gives the same cells for any scan.
type fixedCells struct {
	store.Reader
	cells []store.Cell
}

func (f fixedCells) Scan(_ context.Context, _ store.Scan, yield func(*store.Cell) bool) error {
	for _, c := range f.cells {
		if !yield(&c) {
			break
		}
	}
	return nil
}

func TestARecheckMissesOnlyWhatHasExpired(t *testing.T) {
	cell := func(column string, time int64, ttl int) store.Cell {
		return store.Cell{Key: []byte("row"), Column: []byte(column), Time: time, TTL: ttl}
	}
	lasting, brief, long, last := cell("a", 1, 0), cell("b", 1, 1), cell("c", 1, 9000), cell("d", 1, 9000)
	for name, c := range map[string]struct {
		second []store.Cell
		want   error
	}{
		"the same":                   {[]store.Cell{lasting, brief, long, last}, nil},
		"one has expired":            {[]store.Cell{lasting, long, last}, nil},
		"one without a TTL is gone":  {[]store.Cell{brief, long, last}, ErrChanged},
		"one is gone early":          {[]store.Cell{lasting, brief, last}, ErrChanged},
		"the last is gone early":     {[]store.Cell{lasting, brief, long}, ErrChanged},
		"one with a TTL was written": {[]store.Cell{lasting, brief, cell("c", 2, 9000), last}, ErrChanged},
		"one with a TTL is new":      {[]store.Cell{lasting, brief, long, last, cell("e", 2, 9000)}, ErrChanged},
	} {
		space := work.NewSpace(t.TempDir(), work.MinMemory, 1)
		trail := &Trail{expiring: space.NewStream()}
		trail.begin(store.SplitRing(1)[0])
		for _, first := range []store.Cell{lasting, brief, long, last} {
			trail.add(&first, time.Now().Unix()+int64(first.TTL))
		}
		from := Source{Graph: &stored.Graph{Cells: fixedCells{cells: c.second}}, Catalog: &janus.Catalog{}}
		if err := Recheck(t.Context(), space, from, []*Trail{trail}); err != c.want {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
		space.Close()
	}
}
