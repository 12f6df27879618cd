package load_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jgload/internal/change"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/store/memory"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/load"
	"jgload/parsers"
	"jgload/schema"
)

var listSchema = &schema.Schema{
	PropertyKeys: []schema.PropertyKey{
		{Name: "uid", Type: schema.String},
		{Name: "vec", Type: schema.Long, Cardinality: schema.List},
		{Name: "codes", Type: schema.Long, Cardinality: schema.List},
	},
	Indexes: []schema.Index{
		{Name: "byUid", Keys: []string{"uid"}, Unique: true},
		{Name: "byVec", Keys: []string{"vec"}},
		{Name: "byCodes", Keys: []string{"codes"}, Unique: true},
	},
}

func loadOfRows(t *testing.T, g *graphtest.Graph, policy rules.Policy, rows ...string) load.Options {
	path := filepath.Join(t.TempDir(), "rows.jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(rows, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	opt := options(t, g)
	opt.Input.Inputs = []parsers.Input{{Path: path}}
	opt.Input.Policies.OnExistingVertex = policy
	return opt
}

// wantVector looks at the order, which Holds does not.
func wantVector(t *testing.T, g *graphtest.Graph, uid, want string) {
	t.Helper()
	var got []string
	for _, p := range g.Elements().Find("uid", `"`+uid+`"`).Properties {
		if p.Key.Name == "vec" {
			got = append(got, janus.Text(p.Key.Type, p.Value))
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%s has the vector %v, want %s", uid, got, want)
	}
}

// A part of the deletions leaves a's list and b's just as the input has them, but without their index entries.
func TestAnInterruptedUpdateReplacesLists(t *testing.T) {
	for interruptions, isDone := 0, false; !isDone && !t.Failed(); interruptions++ {
		graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
			g.Declare(listSchema)
			mustLoad(t, loadOfRows(t, g, "", `{"id":"a","vec":[1,2,3]}`, `{"id":"b","vec":[1,2]}`,
				`{"id":"c","vec":[1,2],"codes":[7,8]}`, `{"id":"d","vec":[4],"codes":[5]}`))
			opt := loadOfRows(t, g, rules.Update, `{"id":"a","vec":[2,3]}`, `{"id":"b","vec":[1]}`,
				`{"id":"c","vec":[2,1,2],"codes":[8,9]}`, `{"id":"d","vec":[4],"codes":[]}`)
			g.InterruptAfter(interruptions)
			_, err := load.Run(t.Context(), opt)
			isDone = err == nil
			if !isDone {
				wantError(t, err, memory.ErrInterrupted.Error())
				mustLoad(t, opt)
			}
			g.Holds(t, "uid", `vertex uid="a" vec=2 vec=3`, `vertex uid="b" vec=1`,
				`vertex codes=8 codes=9 uid="c" vec=1 vec=2 vec=2`, `vertex codes=5 uid="d" vec=4`)
			wantVector(t, g, "c", "2 1 2")
		})
	}
}

func TestAJobWithArraysRunsAgain(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		g.Declare(listSchema)
		first := loadOfRows(t, g, "", `{"id":"a","vec":[1,2,3]}`)
		mustLoad(t, first)

		old := g.Elements().Find("uid", `"a"`)
		isFirst := func(p janus.Property) bool { return janus.Text(p.Key.Type, p.Value) == "1" }
		g.Commit(func(e *change.Encoder) {
			e.Vertex(change.UpdateVertex(*old, slices.DeleteFunc(slices.Clone(old.Properties), isFirst)))
		})
		mustLoad(t, first)
		wantVector(t, g, "a", "1 2 3")

		second := loadOfRows(t, g, rules.Update, `{"id":"a","vec":[5,4]}`)
		mustLoad(t, second)
		if result := mustLoad(t, second); result.State != load.AlreadyLoaded {
			t.Errorf("the second run of the update is %s", result.State)
		}
		if _, err := load.Run(t.Context(), first); err == nil {
			t.Error("the first job passed over a list that has changed")
		}
		wantVector(t, g, "a", "5 4")
		g.Holds(t, "uid", `vertex uid="a" vec=4 vec=5`)
	})
}
