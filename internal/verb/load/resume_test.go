package load_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"jgload/internal/change"
	"jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/rules"
	"jgload/internal/step/input"
	"jgload/internal/store/memory"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/load"
	"jgload/parsers"
)

// update changes an indexed and a unique value, and a stored edge, and adds a vertex and an edge.
func update(t *testing.T, g *graphtest.Graph) load.Options {
	opt := options(t, g, people+"ann,31,new@x,Person\nbob,40,,Person\ncy,50,,Person\n", friends+"ann,bob,knows,2021\nbob,cy,knows,1\n")
	opt.Input.Policies = input.Policies{OnExistingVertex: rules.Update, OnExistingEdge: rules.Update}
	return opt
}

var updated = []string{
	`Person age=31 email="new@x" uid="ann"`, bob, `Person age=50 uid="cy"`,
	`"ann" -knows-> "bob" since=2021`, `"bob" -knows-> "cy" since=1`,
}

func TestTheSameJobAgainWritesWhatTheGraphLacks(t *testing.T) {
	withStored(t, func(t *testing.T, g *graphtest.Graph) {
		opt := options(t, g, storedFiles...)
		changes := g.Changes()
		result := mustLoad(t, opt)
		if result.State != load.AlreadyLoaded || g.Changes() != changes {
			t.Errorf("the job is %s, and made %d changes", result.State, g.Changes()-changes)
		}
		wantCounts(t, result, job.Counts{Existing: 2}, job.Counts{Existing: 1})

		drop(g, "bob")
		wantCounts(t, mustLoad(t, opt), job.Counts{Created: 1, Existing: 1}, job.Counts{Created: 1})
		g.Holds(t, "uid", ann, bob, annKnows)
	})
}

// The race detector judges this too: the catalog is read again while the ids are being claimed.
func TestAJobCreatesTheSchemaThatItInfers(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		wantCounts(t, mustLoad(t, options(t, g, storedFiles...)), job.Counts{Created: 2}, job.Counts{Created: 1})
		g.Holds(t, "uid", ann, bob, annKnows)
	})
}

func TestAnInterruptedUpdateEndsInTheSameGraph(t *testing.T) { inBothWays(t, interruptAnUpdate) }

func interruptAnUpdate(t *testing.T, joins bool) {
	for name, meanwhile := range map[string]func(*graphtest.Graph){
		"alone":                      func(*graphtest.Graph) {},
		"a stored vertex is dropped": func(g *graphtest.Graph) { drop(g, "bob") },
		"a new vertex is dropped":    func(g *graphtest.Graph) { drop(g, "cy") },
	} {
		t.Run(name, func(t *testing.T) {
			interruptions := 0
			for isDone := false; !isDone && !t.Failed(); interruptions++ {
				withStored(t, func(t *testing.T, g *graphtest.Graph) {
					opt := update(t, g)
					opt.Rescan = joins
					g.InterruptAfter(interruptions)
					_, err := load.Run(t.Context(), opt)
					isDone = err == nil
					if !isDone {
						wantError(t, err, memory.ErrInterrupted.Error())
						meanwhile(g)
						mustLoad(t, opt)
					}
					g.Holds(t, "uid", updated...)
				})
			}
			if interruptions < 10 {
				t.Errorf("the update made only %d changes", interruptions)
			}
		})
	}
}

func TestAJobNoticesAVertexThatIsDroppedWhileItWrites(t *testing.T) { inBothWays(t, dropWhileItWrites) }

func dropWhileItWrites(t *testing.T, joins bool) {
	withStored(t, func(t *testing.T, g *graphtest.Graph) {
		isDropped := false
		g.BeforeChange(func(c memory.Change) error {
			if c.Table == janus.EdgeStore.String() && !isDropped {
				isDropped = true
				drop(g, "bob")
			}
			return nil
		})
		opt := update(t, g)
		opt.Rescan = joins
		mustLoad(t, opt)
		g.Holds(t, "uid", updated...)
	})
}

// The job has read the vertex by then, and has yet to take its timestamp.
func TestAnUpdateBuildsOnAChangeSinceItsMatch(t *testing.T) {
	inBothWays(t, func(t *testing.T, joins bool) {
		withStored(t, func(t *testing.T, g *graphtest.Graph) {
			opt := update(t, g)
			opt.Rescan = joins
			opt.Resources.Progress = whenPhase("record", func() { setAge(g, "ann", "bob") })
			mustLoad(t, opt)
			g.Holds(t, "uid", updated...)
		})
	})
}

func TestTheLastLookFindsAChangeBesideTheWrite(t *testing.T) {
	inBothWays(t, func(t *testing.T, joins bool) {
		withStored(t, func(t *testing.T, g *graphtest.Graph) {
			opt := update(t, g)
			opt.Rescan = joins
			opt.Resources.Progress = whenPhase("delete", func() { setAge(g, "ann", "bob") })
			mustLoad(t, opt)
			if damage := g.Damage(); len(damage) > 0 {
				t.Error(damage)
			}
		})
	})
}

// whenPhase acts once, as a phase begins.
func whenPhase(name string, act func()) func(job.Progress) {
	once := sync.OnceFunc(act)
	return func(p job.Progress) {
		if p.Phase == name {
			once()
		}
	}
}

// setAge gives one vertex the age of another, as an application would.
func setAge(g *graphtest.Graph, uid, of string) {
	all := g.Elements()
	isAge := func(p janus.Property) bool { return p.Key.Name == "age" }
	vertex, other := all.Find("uid", `"`+uid+`"`), all.Find("uid", `"`+of+`"`)
	age := other.Properties[slices.IndexFunc(other.Properties, isAge)]
	age.Relation = g.NewID(janus.RelationIDs)
	final := append(slices.DeleteFunc(slices.Clone(vertex.Properties), isAge), age)
	g.Commit(func(e *change.Encoder) { e.Vertex(change.UpdateVertex(*vertex, final)) })
}

func TestAHalfWrittenJobBlocksAllOthers(t *testing.T) {
	withStored(t, func(t *testing.T, g *graphtest.Graph) {
		g.BeforeChange(func(c memory.Change) error {
			if c.Table == janus.EdgeStore.String() {
				return memory.ErrInterrupted
			}
			return nil
		})
		_, err := load.Run(t.Context(), update(t, g))
		wantError(t, err, memory.ErrInterrupted.Error())
		g.BeforeChange(nil)

		_, err = load.Run(t.Context(), options(t, g, people+"di,1,,Person\n"))
		if !errors.Is(err, graph.ErrUnfinishedJob) {
			t.Fatalf("another job gave %v", err)
		}
		mustLoad(t, update(t, g))
		g.Holds(t, "uid", updated...)
	})
}

// The id of a LIST value is in its column, and a meta-property leaves a number unused.
func TestAJobWithMetaPropertiesResumesWithOtherWorkers(t *testing.T) {
	var lines strings.Builder
	for i := range 40 {
		const line = `{"id":"v%d","label":"Person","properties":{"visits":[{"value":1,"properties":{"at":"x"}},{"value":2}]}}`
		fmt.Fprintf(&lines, line+"\n", i)
	}
	path := filepath.Join(t.TempDir(), "graph.json")
	if err := os.WriteFile(path, []byte(lines.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	with := func(workers int, g *graphtest.Graph) load.Options {
		opt := options(t, g)
		opt.Input.Inputs = []parsers.Input{{Path: path}}
		opt.Resources.Workers = workers
		return opt
	}
	graphtest.Run(t, func(t *testing.T, whole *graphtest.Graph) {
		mustLoad(t, with(1, whole))
		g := graphtest.New(t)
		g.InterruptAfter(whole.Changes() / 2)
		if _, err := load.Run(t.Context(), with(1, g)); err == nil {
			t.Fatal("the load was not interrupted")
		}
		mustLoad(t, with(4, g))
		g.Holds(t, "uid", whole.Elements().Lines("uid")...)
	})
}
