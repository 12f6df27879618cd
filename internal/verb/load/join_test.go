package load_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jgload/internal/change"
	"jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/rules"
	"jgload/internal/step/input"
	"jgload/internal/store"
	"jgload/internal/store/memory"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/load"
	"jgload/schema"
)

// inBothWays runs a test with look-ups, and with the scans that Rescan brings about on a small graph.
func inBothWays(t *testing.T, test func(t *testing.T, joins bool)) {
	t.Run("by look-ups", func(t *testing.T) { test(t, false) })
	t.Run("by a join", func(t *testing.T) { test(t, true) })
}

func hasJoined(result *load.Result) bool {
	return slices.ContainsFunc(result.Phases, func(p job.Phase) bool { return p.Name == "scan graph" })
}

// disturb has an application write beside the next job, to no effect, so that the job must read its elements again.
func disturb(g *graphtest.Graph) {
	g.BeforeChange(func(c memory.Change) error {
		if cells := g.Cells(janus.EdgeStore); c.Table == store.LedgerTableName && len(cells) > 0 {
			g.Put(janus.EdgeStore, cells[0])
		}
		return nil
	})
}

var mergeSchema = &schema.Schema{
	VertexLabels: []string{"Person"},
	EdgeLabels: []schema.EdgeLabel{
		{Name: "knows"}, {Name: "likes", Multiplicity: schema.Simple}, {Name: "boss", Multiplicity: schema.Many2One},
		{Name: "owns", Multiplicity: schema.One2Many}, {Name: "wed", Multiplicity: schema.One2One},
	},
	PropertyKeys: []schema.PropertyKey{
		{Name: "uid", Type: schema.String}, {Name: "email", Type: schema.String}, {Name: "age", Type: schema.Integer},
		{Name: "town", Type: schema.Integer}, {Name: "since", Type: schema.Integer}, {Name: "kind", Type: schema.Integer},
		{Name: "tags", Type: schema.Integer, Cardinality: schema.Set}, {Name: "visits", Type: schema.Integer, Cardinality: schema.List},
	},
	Indexes: []schema.Index{
		{Name: "byUid", Keys: []string{"uid"}}, {Name: "byEmail", Keys: []string{"email"}, Unique: true},
		{Name: "byPair", Keys: []string{"age", "town"}}, {Name: "byTag", Keys: []string{"tags", "town"}},
		{Name: "bySince", Element: schema.Edge, Keys: []string{"since"}},
	},
	EdgeIndexes: []schema.EdgeIndex{{Name: "knowsSince", Label: "knows", Keys: []string{"since"}}},
}

// randomMerge leaves out some columns, so that an index entry may need a value that the input lacks.
func randomMerge(r *rand.Rand, sharesEmails bool) (files []string, policies input.Policies) {
	const keys = 16
	columns := slices.DeleteFunc([]string{"email", "age", "town", "tags", "visits"}, func(string) bool { return r.IntN(3) == 0 })
	value := func(values int) string { return []string{"", fmt.Sprint(r.IntN(values))}[min(r.IntN(4), 1)] }
	vertices := strings.Join(append([]string{"uid:ID,:LABEL"}, columns...), ",") + "\n"
	for _, key := range r.Perm(keys)[:10] {
		vertices += fmt.Sprint(key, ",Person")
		for _, column := range columns {
			switch {
			case column != "email":
				vertices += "," + value(3)
			case sharesEmails:
				vertices += "," + value(20)
			default:
				vertices += fmt.Sprint(",", key, "@", r.IntN(2))
			}
		}
		vertices += "\n"
	}
	edges := ":START_ID,:END_ID,:TYPE,since,kind\n"
	for range 30 {
		label := mergeSchema.EdgeLabels[max(r.IntN(7)-2, 0)].Name
		edges += fmt.Sprintf("%d,%d,%s,%s,%s\n", r.IntN(6), r.IntN(5), label, value(3), value(2))
	}
	policies = input.Policies{
		OnMissingVertex:  rules.Skip,
		OnExistingVertex: []rules.Policy{"", rules.Keep, rules.Update, rules.Update, rules.Update}[r.IntN(5)],
		OnExistingEdge:   []rules.Policy{"", rules.Add, rules.Keep, rules.Update, rules.Update}[r.IntN(5)],
	}
	if policies.OnExistingEdge.MergesEdges() && r.IntN(2) == 0 {
		policies.EdgeKey = "kind"
	}
	return []string{vertices, edges}, policies
}

func TestAJoinComesToWhatLookUpsDo(t *testing.T) {
	joins := 0
	for seed := range uint64(12) {
		graphtest.Run(t, func(t *testing.T, looked *graphtest.Graph) {
			r := rand.New(rand.NewPCG(seed, 0))
			joined := graphtest.New(t)
			looked.Declare(mergeSchema)
			joined.Declare(mergeSchema)
			var opt load.Options
			for step := range 6 {
				if step == 0 || r.IntN(4) > 0 { // else the same job again
					files, policies := randomMerge(r, true)
					opt = options(t, looked, files...)
					opt.Input.Policies = policies
					opt.Input.MaxErrors = -1
				}
				outcome := func(g *graphtest.Graph) string {
					opt.Graph = g
					opt.Rescan = g == joined
					opt.Input.RejectsFile = filepath.Join(t.TempDir(), "rejects")
					result, err := load.Run(t.Context(), opt)
					if err != nil {
						wantError(t, err, "has the source, label and target of one in the graph")
						return "a clash"
					}
					if hasJoined(result) && g == looked {
						t.Fatal("a small job has scanned")
					} else if hasJoined(result) {
						joins++
					}
					rejects, _ := os.ReadFile(opt.Input.RejectsFile)
					return fmt.Sprintf("%s %+v\n%s", result.State, result.Totals, rejects)
				}
				joined.BeforeChange(nil)
				if r.IntN(2) == 0 {
					disturb(joined)
				}
				if want, got := outcome(looked), outcome(joined); got != want {
					t.Fatalf("seed %d, step %d: the join gives %s\nand look-ups %s", seed, step, got, want)
				}
				joined.Holds(t, "uid", looked.Elements().Lines("uid")...)
				looked.Holds(t, "uid", joined.Elements().Lines("uid")...)
			}
		})
	}
	if joins < 30 {
		t.Errorf("only %d jobs were joins", joins)
	}
}

func TestAMergeThatBeganInOneWayResumesInTheOther(t *testing.T) {
	resumed := 0
	for seed := range uint64(8) {
		graphtest.Run(t, func(t *testing.T, whole *graphtest.Graph) {
			r := rand.New(rand.NewPCG(seed, 1))
			broken := graphtest.New(t)
			whole.Declare(mergeSchema)
			broken.Declare(mergeSchema)
			for step := range 5 {
				files, policies := randomMerge(r, false)
				opt := options(t, whole, files...)
				opt.Input.Policies = policies
				opt.Input.OnExistingEdge = []rules.Policy{rules.Keep, rules.Update}[r.IntN(2)]
				opt.Input.MaxErrors = -1
				before := whole.Changes()
				want := mustLoad(t, opt)

				opt.Graph = broken
				opt.Rescan = r.IntN(2) == 0
				broken.InterruptAfter(r.IntN(whole.Changes() - before))
				got, err := load.Run(t.Context(), opt)
				broken.InterruptAfter(-1)
				if errors.Is(err, memory.ErrInterrupted) {
					resumed++
					opt.Rescan = !opt.Rescan
					got = mustLoad(t, opt)
				} else if err != nil {
					t.Fatal(err)
				}
				if got.State == load.Loaded && got.Totals != want.Totals {
					t.Errorf("seed %d, step %d: the totals are %+v, want %+v", seed, step, got.Totals, want.Totals)
				}
				broken.Holds(t, "uid", whole.Elements().Lines("uid")...)
			}
		})
	}
	if resumed < 25 {
		t.Errorf("only %d jobs were interrupted", resumed)
	}
}

func TestAJobCountsWhatChanges(t *testing.T) {
	inBothWays(t, func(t *testing.T, joins bool) {
		withStored(t, func(t *testing.T, g *graphtest.Graph) {
			opt := options(t, g,
				"uid:ID,age:int,email,nick,:LABEL\nann,31,a@x,Annie,Person\nbob,40,,,Person\ncy,50,,,Person\n",
				":START_ID,:END_ID,:TYPE,since:int,how\nann,bob,knows,2020,well\n")
			opt.Input.Policies = input.Policies{OnExistingVertex: rules.Update, OnExistingEdge: rules.Update}
			opt.Rescan = joins
			for _, opt.DryRun = range []bool{true, false} {
				result := mustLoad(t, opt)
				if want := (job.Changes{Vertices: 1, Edges: 1, Values: 3}); result.Totals.Changes != want || hasJoined(result) != joins {
					t.Errorf("the %s job changes %+v, want %+v; its phases are %v", result.State, result.Totals.Changes, want, result.Phases)
				}
			}
			g.Holds(t, "uid", `Person age=31 email="a@x" nick="Annie" uid="ann"`, bob, `Person age=50 uid="cy"`,
				`"ann" -knows-> "bob" how="well" since=2020`)
		})
	})
}

// A scan hands on the edges of a hub in pieces.
func TestAMergeFindsEachEdgeOfAHub(t *testing.T) {
	const spokes = 1500
	files := func(since int) []string {
		vertices, edges := people+"hub,1,,Firm\n", friends
		for i := range spokes {
			vertices += fmt.Sprintf("%d,1,,Person\n", i)
			edges += fmt.Sprintf("hub,%d,knows,%d\n", i, since)
		}
		return []string{vertices, edges}
	}
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		g.Declare(peopleSchema)
		mustLoad(t, options(t, g, files(1)...))
		opt := options(t, g, files(2)...)
		opt.Input.Policies = input.Policies{OnExistingVertex: rules.Update, OnExistingEdge: rules.Update}
		opt.Rescan = true
		result := mustLoad(t, opt)
		wantCounts(t, result, job.Counts{Existing: spokes + 1}, job.Counts{Existing: spokes})
		if !hasJoined(result) || result.Totals.Changes.Edges != spokes {
			t.Errorf("the job changes %+v in the phases %v", result.Totals.Changes, result.Phases)
		}
	})
}

// The key of such a vertex has its place in the file, so the stored one that equals it may have any other.
func TestAJoinKnowsVerticesWithNoIDByTheirContent(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		mustLoad(t, options(t, g, "title,:LABEL\nA,Film\nB,Film\n"))
		opt := options(t, g, "title,:LABEL\nC,Film\nD,Film\nA,Film\n")
		opt.Rescan = true
		result := mustLoad(t, opt)
		wantCounts(t, result, job.Counts{Created: 2, Existing: 1}, job.Counts{})
		if !hasJoined(result) {
			t.Errorf("the job has the phases %v", result.Phases)
		}
	})
}

// beforePairIndex opens a graph as if its index "byPair" were added just afterwards.
type beforePairIndex struct{ *graphtest.Graph }

func (g beforePairIndex) Open(ctx context.Context, purpose graph.Purpose, notice func(string)) (*graph.Graph, error) {
	opened, err := g.Graph.Open(ctx, purpose, notice)
	if err == nil {
		catalog := opened.Info.Catalog
		catalog.Indexes = slices.DeleteFunc(catalog.Indexes, func(ix *janus.Index) bool { return ix.Name == "byPair" })
	}
	return opened, err
}

// The job learns of the index as it adds the key "nick", when its scan has left out the towns.
func TestAJoinServesAnIndexThatWasAddedAsItBegan(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		g.Declare(mergeSchema)
		mustLoad(t, options(t, g, "uid:ID,age,town,:LABEL\nann,30,1,Person\n"))
		opt := options(t, g, "uid:ID,age,nick,:LABEL\nann,31,Annie,Person\n")
		opt.Graph = beforePairIndex{g}
		opt.Input.OnExistingVertex = rules.Update
		opt.Rescan = true
		mustLoad(t, opt)
		g.Holds(t, "uid", `Person age=31 nick="Annie" town=1 uid="ann"`)
	})
}

func TestTheLastLookFindsAnEdgeThatWasChangedBesideTheWrite(t *testing.T) {
	inBothWays(t, func(t *testing.T, joins bool) {
		withStored(t, func(t *testing.T, g *graphtest.Graph) {
			opt := options(t, g, friends+"ann,bob,knows,2021\n")
			opt.Input.OnExistingEdge = rules.Update
			opt.Rescan = joins
			opt.Resources.Progress = whenPhase("confirm vertices", func() {
				edge := g.Elements().Edges[0]
				g.Commit(func(e *change.Encoder) { e.Edge(change.UpdateEdge(*edge, nil)) })
			})
			mustLoad(t, opt)
			g.Holds(t, "uid", ann, bob, `"ann" -knows-> "bob" since=2021`)
		})
	})
}

func TestOnlyAJobThatTouchesMuchOfTheGraphScansIt(t *testing.T) {
	rows := func(prefix string, count, age int) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "%s%d,%d,,Person\n", prefix, i, age+i)
		}
		return people + text.String()
	}
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		g.Declare(peopleSchema)
		mustLoad(t, options(t, g, rows("v", 4000, 0)))
		for _, c := range []struct {
			file    string
			changed int64
			joins   bool
		}{{rows("v", 30, 1), 30, false}, {rows("v", 3000, 2), 3000, true}, {rows("new", 3000, 2), 0, false}} {
			opt := options(t, g, c.file)
			opt.Input.OnExistingVertex = rules.Update
			if result := mustLoad(t, opt); hasJoined(result) != c.joins || result.Totals.Changes.Vertices != c.changed {
				t.Errorf("a job that changes %d vertices has %+v, and the phases %v", c.changed, result.Totals, result.Phases)
			}
		}
		if damage := g.Damage(); len(damage) > 0 {
			t.Error(damage)
		}
	})
}
