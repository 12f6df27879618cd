package documents_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/job"
	"jgload/internal/stage/documents"
	"jgload/internal/store"
	"jgload/internal/testing/graphtest"
)

// bothWays runs a test with look-ups, and with scans.
func bothWays(t *testing.T, test func(*testing.T, *rig)) {
	for name, scans := range map[string]bool{"look-ups": false, "scans": true} {
		t.Run(name, func(t *testing.T) {
			graphtest.Run(t, func(t *testing.T, cells *graphtest.Graph) {
				r := newRig(t, cells, scans)
				test(t, r)
				if hasScanned := r.cells.Scans.Load() > 0; hasScanned != scans {
					t.Errorf("it has scanned: %v", hasScanned)
				}
			})
		})
	}
}

func TestAQuietGraphIsReadOnce(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, cells *graphtest.Graph) {
		r := newRig(t, cells, false)
		r.must(r.renew(r.load(50), r.renewal()))
		r.expectRight()
		if read := r.cells.LookedUp.Load(); read != 50*3 || r.server.written != 50 {
			t.Errorf("it read %d cells and wrote %d documents, want each once", read, r.server.written)
		}
	})
}

func TestAQuietGraphIsNotReadForNewElements(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, cells *graphtest.Graph) {
		r := newRig(t, cells, true)
		r.must(r.renewAsNew(r.load(50), func() {}))
		r.expectRight()
		if reads := r.cells.LookedUp.Load() + r.cells.Scans.Load(); reads > 0 {
			t.Errorf("it made %d reads", reads)
		}
	})
}

func TestANewElementMayChangeBeforeItsDocumentIsSent(t *testing.T) {
	bothWays(t, func(t *testing.T, r *rig) {
		ids := r.load(10)
		r.must(r.renewAsNew(ids, func() {
			r.set(ids[1], "a", 77)
			r.set(ids[2], "b", -1)
			r.drop(ids[3])
		}))
		r.expectRight()
	})
}

func TestWhatAnApplicationWritesMeanwhileWins(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			bothWays(t, func(t *testing.T, r *rig) {
				random := rand.New(rand.NewPCG(seed, 1))
				ids := r.load(12)
				changes := 30
				r.server.beforeWrite = func([]store.Document) error {
					for range min(changes, 3+random.IntN(8)) {
						changes--
						id := ids[random.IntN(len(ids))]
						if random.IntN(8) == 0 {
							r.drop(id)
						} else {
							r.set(id, []string{"a", "b"}[random.IntN(2)], random.Int64N(4)-1)
						}
					}
					return nil
				}
				r.must(r.renew(ids, r.renewal()))
				r.expectRight()
			})
		})
	}
}

func TestAResumedJobWritesOnlyWhatIsLacking(t *testing.T) {
	bothWays(t, func(t *testing.T, r *rig) {
		ids := r.load(30)
		r.must(r.renew(ids[:20], r.renewal()))
		resumed := r.renewal()
		resumed.MayBeWritten = true
		r.must(r.renew(ids, resumed))
		r.expectRight()
		if r.server.written != 30 {
			t.Errorf("%d documents were written, want each once", r.server.written)
		}
	})
}

func TestARefusedDocumentIsNamedAndKeepsNoOtherOut(t *testing.T) {
	bothWays(t, func(t *testing.T, r *rig) {
		ids := r.load(10)
		r.server.refuses = store.Element{Vertex: ids[3]}
		err := r.renew(ids, r.renewal())
		want := fmt.Sprintf(`the vertex %d has a value that the mixed index "byAll" refuses (out of range)`, ids[3])
		if _, is := errors.AsType[*documents.Incomplete](err); !is || err.Error() != want {
			t.Errorf("the error is %v, want %s", err, want)
		}
		r.drop(ids[3])
		r.expectRight()
	})
}

func TestAnElementThatNeverRestsIsAnError(t *testing.T) {
	bothWays(t, func(t *testing.T, r *rig) {
		ids := r.load(1)
		var counter int64
		r.server.beforeWrite = func([]store.Document) error {
			counter++
			r.set(ids[0], "a", counter)
			return nil
		}
		if err := r.renew(ids, r.renewal()); err == nil || !strings.Contains(err.Error(), "kept changing") {
			t.Errorf("the error is %v", err)
		}
	})
}

func TestAFailedRequestEndsTheJob(t *testing.T) {
	bothWays(t, func(t *testing.T, r *rig) {
		away := errors.New("the server is away")
		r.server.beforeWrite = func([]store.Document) error { return away }
		if err := r.renew(r.load(10), r.renewal()); !errors.Is(err, away) {
			t.Errorf("the error is %v", err)
		}
	})
}

func TestAProcessThatHasLostItsJobWritesNothing(t *testing.T) {
	bothWays(t, func(t *testing.T, r *rig) {
		overtaken := r.renewal()
		overtaken.Lease.Bind(func(context.Context) error { return ledger.ErrOvertaken })
		if err := r.renew(r.load(10), overtaken); !errors.Is(err, ledger.ErrOvertaken) || r.server.written > 0 {
			t.Errorf("it wrote %d documents, and the error is %v", r.server.written, err)
		}
	})
}

func TestCompareFindsEachWrongDocumentAndNoOther(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, cells *graphtest.Graph) {
		r := newRig(t, cells, false)
		ids := r.load(20)
		r.must(r.renew(ids[1:], r.renewal()))
		r.store(ids[1], values{"a": 1, "b": 77})
		r.store(ids[2], values{"a": 2})
		r.store(ids[3], values{})
		r.store(ids[4], nil)
		r.server.written = 0
		r.must(r.do(func(ctx context.Context, run *job.Run) error {
			opened, err := r.graph.OpenMixed(ctx, r.index)
			r.must(err)
			wrong, counts, err := documents.Compare(ctx, run, r.graph, []*graph.MixedIndex{opened})
			r.must(err)
			if want := (documents.Counts{Wanted: 18, Written: 3, Removed: 2}); counts[0] != want {
				t.Errorf("the counts are %+v, want %+v", counts[0], want)
			}
			return wrong.Renew(ctx, run, r.graph, r.renewal())
		}))
		r.expectRight()
		if r.server.written != 5 {
			t.Errorf("%d documents were written or removed, want 5", r.server.written)
		}
	})
}
