package erase_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"jgload/internal/graph/erase"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/store"
	"jgload/internal/testing/graphtest"
)

const tombstoneLimit = 1000

var crowdedRow = []byte("row")

// deleteMost fills a row, and deletes all but each thousandth of its cells. They are more than a read may pass.
func deleteMost(t *testing.T, g *graphtest.Graph, singly bool) error {
	g.TombstoneLimit = tombstoneLimit
	s := g.Connect()
	_, err := job.Do(t.Context(), g.Resources(), func(ctx context.Context, run *job.Run) error {
		plan := erase.NewPlan(run.Space)
		for i := range 3 * tombstoneLimit {
			column := fmt.Appendf(nil, "%05d", i)
			g.Put(janus.GraphIndex, store.Cell{Key: crowdedRow, Column: column, Time: 1})
			if i%1000 != 0 {
				plan.Add(0, erase.IndexEntries, store.Deletion{Time: 2, Key: crowdedRow, First: column, Last: column})
			}
		}
		terms := erase.Terms{Rows: s.Tombstones, Settings: g.Settings, Until: math.MaxInt64, Singly: singly, Notice: run.Notice}
		if err := plan.Check(ctx, terms); err != nil {
			return err
		}
		return plan.Apply(ctx, s.Writer)
	})
	return err
}

func TestACrowdedRowIsDeletedByRanges(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		if err := deleteMost(t, g, false); err != nil {
			t.Fatal(err)
		}
		left, err := g.Connect().Tombstones.ReadStretch(t.Context(), janus.GraphIndex, crowdedRow, nil, 5000)
		if err != nil || len(left.Cells) != 3 || left.Tombstones > 0 || g.Changes() != 3 {
			t.Errorf("%d deletions leave %d cells and %d tombstones (%v), want 3 ranges between 3 cells",
				g.Changes(), len(left.Cells), left.Tombstones, err)
		}
	})
}

func TestTheServerMayNotDeleteThatManyCells(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		err := deleteMost(t, g, true)
		if _, isRefused := errors.AsType[*erase.Unreadable](err); !isRefused || g.Changes() > 0 {
			t.Errorf("the error is %v after %d deletions, want an unreadable row and none", err, g.Changes())
		}
	})
}
