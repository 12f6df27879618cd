package sync

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
	"jgload/internal/store/memory"
	"jgload/internal/verb/sync/plan"
	"jgload/parsers"
)

var firstRows = []string{
	"users 1 ann a@x", "users 2 bob b@x", "users 3 cyd -",
	"orders 11 1 21 red 5", "orders 12 2 21 blue 6", "orders 13 2 22 red 7",
}

// withShop begins with a sync that has loaded the first rows.
func withShop(t *testing.T, test func(*rig)) {
	withRig(t, []Source{users(), orders(false)}, func(r *rig) {
		r.run(firstRows...)
		r.sync()
		test(r)
	})
}

func TestChangesGiveWhatALoadWould(t *testing.T) {
	stories := map[string][][]string{
		"an insert":                        {{"users 4 dan d@x", "orders 14 4 23 green 1"}},
		"an update":                        {{"users 1 anna -", "users 3 cyd c@x", "orders 11 2 22 red 9"}},
		"a delete":                         {{"orders 13", "users 3"}},
		"a changed key":                    {{"users 3>4 cyd -", "orders 11>15 1 21 red 5"}},
		"a row that comes and goes":        {{"users 4 dan d@x", "users 4", "users 3", "users 3 cyd c@x"}},
		"a unique value that passes on":    {{"users 1 ann -", "users 2 bob a@x", "users 1 ann b@x"}},
		"an edge just before its vertex":   {{"orders 14 4 21 red 1", "users 4 dan -"}},
		"an edge long before its vertex":   {{"orders 14 4 21 red 1"}, {"users 4 dan -"}},
		"a looked-up vertex that returns":  {{"users 2"}, {"users 2 bob -"}},
		"a shared vertex and its last row": {{"orders 11"}, {"orders 12"}},
		"a shared value and its last row":  {{"orders 14 1 21 red 1"}, {"orders 11"}, {"orders 14"}},
	}
	for name, transactions := range stories {
		t.Run(name, func(t *testing.T) {
			withShop(t, func(r *rig) {
				for _, transaction := range transactions {
					r.run(transaction...)
					r.sync()
					r.wantALoad()
				}
			})
		})
	}
}

func TestAnEdgeKeepsItsIDWhileItsEndsStay(t *testing.T) {
	withShop(t, func(r *rig) {
		before := r.edgeIDs()
		r.run("orders 11 1 21 red 50")
		result := r.sync()
		r.wantALoad()
		if want := (plan.Effect{Edges: plan.Counts{Updated: 1}}); result.Effect != want || !slices.Equal(r.edgeIDs(), before) {
			r.t.Errorf("the effect is %+v, and the edges %v were %v", result.Effect, r.edgeIDs(), before)
		}
	})
}

func TestAnOutsidersEdgeKeepsAVertex(t *testing.T) {
	withShop(t, func(r *rig) {
		r.like("3", "22")
		r.run("users 3", "orders 13")
		if result := r.sync(); result.Kept != 2 {
			r.t.Errorf("%d vertices are kept, want 2", result.Kept)
		}
		r.wantALoad("User uid=3", "Product uid=22", "3 -likes-> 22")
		r.sync(resnapshot)
		r.wantALoad("User uid=3", "Product uid=22", "3 -likes-> 22")
	})
}

func TestAnOwnedVertexGoesWithAnOutsidersEdge(t *testing.T) {
	withShop(t, func(r *rig) {
		r.opt.Sources[0].Mapping.Vertices[0].Owns = true
		r.like("3", "22")
		r.run("users 3")
		if result := r.sync(); result.Detached != 1 {
			r.t.Errorf("%d edges are detached, want 1", result.Detached)
		}
		r.wantALoad()
	})
}

func TestAVertexComesBackIfItGetsAnEdgeWhileItGoes(t *testing.T) {
	withShop(t, func(r *rig) {
		r.run("users 3")
		r.graph.BeforeChange(func(c memory.Change) error {
			if c.Deletes && c.Table == "graphindex" {
				r.graph.BeforeChange(nil)
				r.like("3", "22")
			}
			return nil
		})
		r.sync()
		r.wantALoad("User uid=3", "3 -likes-> 22")
	})
}

func TestABadRowStopsTheSyncUnlessItIsAllowed(t *testing.T) {
	withShop(t, func(r *rig) {
		r.run("users 4 dan -")
		r.run("orders 11 1 21 red many")
		if _, err := r.try(); !errors.As(err, new(*parsers.Error)) {
			r.t.Fatalf("it gives %v", err)
		}
		if r.graph.Elements().Find("uid", "4") == nil {
			r.t.Error("the transaction before the bad row is missing")
		}
		if result := r.sync(func(opt *Options) { opt.Input.MaxErrors = 1 }); result.Rejected != 1 {
			r.t.Errorf("%d records are rejected, want 1", result.Rejected)
		}
		r.wantALoad()
		r.run("orders 11 1 21 red 5")
		r.sync()
		r.wantALoad()
	})
}

func TestAPlanThatIsCutOffAnywhereTakesEffectOnce(t *testing.T) {
	for changes, isWhole := 0, false; !isWhole && !t.Failed(); changes++ {
		withShop(t, func(r *rig) {
			r.run("orders 14 1 21 red 1", "orders 13", "users 3", "users 1 ann c@x")
			before := r.graph.Changes()
			r.syncWithACut(changes)
			isWhole = r.graph.Changes()-before <= changes
			r.wantALoad()
		})
	}
}

func TestANewSnapshotMendsWhatTheBinlogLacks(t *testing.T) {
	withShop(t, func(r *rig) {
		r.runUnlogged("users 1 anna b@x", "users 2 bob a@x", "users 3", "orders 13", "orders 14 1 23 green 2")
		before := r.graph.Changes()
		forecast := r.sync(resnapshot, func(opt *Options) { opt.DryRun = true })
		if r.graph.Changes() != before {
			r.t.Error("the dry run has changed the graph")
		}
		if result := r.sync(resnapshot); result.Edges != forecast.Edges || result.Vertices.Deleted != forecast.Vertices.Deleted {
			r.t.Errorf("the effect is %+v, and the dry run's was %+v", result.Effect, forecast.Effect)
		}
		r.wantALoad()
		if again := r.sync(resnapshot); again.Effect != (plan.Effect{}) {
			r.t.Errorf("a second one has the effect %+v", again.Effect)
		}
	})
}

func TestASnapshotTakesOverWhatALoadHasWritten(t *testing.T) {
	withRig(t, []Source{users(), orders(false)}, func(r *rig) {
		r.run(firstRows...)
		r.loadInto(r.graph)
		before := r.edgeIDs()
		r.sync()
		if !slices.Equal(r.edgeIDs(), before) {
			r.t.Errorf("the edges %v were %v", r.edgeIDs(), before)
		}
		r.run("orders 13", "users 3")
		r.sync()
		r.wantALoad("Product uid=22") // which rows only mention
	})
}

func TestACascadeIsTraced(t *testing.T) {
	withShop(t, func(r *rig) {
		r.cascades = true
		r.run("users 2")
		r.sync()
		r.wantALoad()
		if r.hasSaid("comparing all rows") {
			r.t.Errorf("the notices are %q", r.notices)
		}
	})
}

func TestASecondSyncOfTheSameEdgesMustTakeTheFirstsPlace(t *testing.T) {
	withShop(t, func(r *rig) {
		r.opt.Name = "renamed"
		if _, err := r.try(); err == nil || !isFinal(err) {
			r.t.Fatalf("it gives %v", err)
		}
		r.sync(resnapshot)
		r.run("orders 13")
		r.sync()
		r.wantALoad()
	})
}

// randomStatement keeps the emails unique.
func randomStatement(random *rand.Rand, s *shop) string {
	pick := func(first int) int { return first + random.IntN(4) }
	user, order := pick(1), pick(11)
	switch random.IntN(7) {
	case 0:
		return fmt.Sprint("users ", user)
	case 1:
		return fmt.Sprint("orders ", order)
	case 2, 3:
		email := fmt.Sprint(pick(1), "@x")
		for _, row := range s.tables["users"] {
			if string(row[2]) == email {
				email = "-"
			}
		}
		return fmt.Sprintf("users %d name%d %s", user, pick(1), email)
	}
	return fmt.Sprintf("orders %d %d %d tag%d %d", order, user, pick(21), random.IntN(2), pick(1))
}

var histories = flag.Uint64("histories", 12, "how many random histories to run; each is a subtest, named by its seed")

func TestRandomHistoriesGiveWhatALoadWould(t *testing.T) {
	for seed := range *histories {
		createsBuyers := seed%2 == 1
		isSplit := seed%3 == 2
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			withRig(t, []Source{users(), orders(createsBuyers)}, func(r *rig) {
				random := rand.New(rand.NewPCG(seed, 0))
				r.cascades = seed%3 == 1
				// A partner's edges would else keep a deleted user, which a load would lack.
				r.opt.Sources[0].Mapping.Vertices[0].Owns = isSplit && !createsBuyers
				r.run(firstRows...)
				for range 6 {
					if isSplit { // two partners, of which each may leave notes for the other
						for _, i := range []int{0, 1, 0, 1} {
							r.sync(only(r.opt.Sources[i]))
						}
					} else {
						r.syncWithACut(random.IntN(60))
					}
					r.wantALoad()
					for range 1 + random.IntN(8) {
						r.run(randomStatement(random, r.shop))
					}
				}
			})
		})
	}
}

// slowToView takes so long to give a view that the catalog is read again.
type slowToView struct{ database }

func (d slowToView) Unplaced(ctx context.Context) (view, error) {
	time.Sleep(time.Minute)
	return d.database.Unplaced(ctx)
}

func TestADryRunKeepsTheSchemaThatItAssumes(t *testing.T) {
	source := users()
	source.Mapping.Vertices[0].Properties[0].Name = "undeclared"
	withRig(t, []Source{source}, func(r *rig) {
		r.run("users 1 ann a@x", "users 2 bob b@x")
		r.opt.DryRun = true
		r.opt.Resnapshot = true
		before := r.graph.Changes()
		result, err := runOn(r.t.Context(), r.opt, func(ctx context.Context, server mysql.Server, tables []*binlog.Table) (database, error) {
			d, err := r.connect(ctx, server, tables)
			return slowToView{d}, err
		})
		r.must(err)
		if result.Vertices.Created != 2 || r.graph.Changes() != before || r.graph.Elements().Catalog.Key("undeclared") != nil {
			r.t.Errorf("the effect is %+v, after %d changes and the notices %q", result.Effect, r.graph.Changes()-before, r.notices)
		}
	})
}
