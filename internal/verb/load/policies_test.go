package load_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"jgload/internal/graph/route"
	"jgload/internal/job"
	"jgload/internal/rules"
	"jgload/internal/step/input"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/load"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

func TestEachRecordEndsInOneOutcome(t *testing.T) {
	const cy = `Person age=50 uid="cy"`
	for name, c := range map[string]struct {
		file            string
		policies        input.Policies
		vertices, edges job.Counts
		want            []string
	}{
		"a new vertex beside an equal stored one": {
			file: people + "bob,40,,Person\ncy,50,,Person\n", vertices: job.Counts{Created: 1, Existing: 1},
			want: []string{ann, bob, cy, annKnows},
		},
		"keep leaves a stored vertex": {
			file: people + "bob,41,,Person\n", policies: input.Policies{OnExistingVertex: rules.Keep}, vertices: job.Counts{Existing: 1},
			want: []string{ann, bob, annKnows},
		},
		"update replaces the given values, and keeps the others": {
			file: people + "ann,31,,Person\nbob,,b@x,Person\n", policies: input.Policies{OnExistingVertex: rules.Update},
			vertices: job.Counts{Existing: 2},
			want:     []string{`Person age=31 email="a@x" uid="ann"`, `Person age=40 email="b@x" uid="bob"`, annKnows},
		},
		"first takes the first of a repeated key": {
			file: people + "cy,50,,Person\ncy,51,c@x,Person\n", policies: input.Policies{OnDuplicateVertex: rules.First},
			vertices: job.Counts{Created: 1, Skipped: 1}, want: []string{ann, bob, cy, annKnows},
		},
		"merge joins the records of a repeated key": {
			file: people + "cy,50,,Person\ncy,,c@x,Person\n", policies: input.Policies{OnDuplicateVertex: rules.Merge},
			vertices: job.Counts{Created: 1, Existing: 1}, want: []string{ann, bob, `Person age=50 email="c@x" uid="cy"`, annKnows},
		},
		"an edge finds stored ends": {
			file: friends + "bob,ann,knows,2021\n", edges: job.Counts{Created: 1},
			want: []string{ann, bob, annKnows, `"bob" -knows-> "ann" since=2021`},
		},
		"skip leaves out an edge to a missing vertex": {
			file: friends + "bob,cy,knows,2021\n", policies: input.Policies{OnMissingVertex: rules.Skip}, edges: job.Counts{Skipped: 1},
			want: []string{ann, bob, annKnows},
		},
		"create makes a missing vertex": {
			file: friends + "bob,cy,knows,2021\n", policies: input.Policies{OnMissingVertex: rules.Create},
			vertices: job.Counts{Created: 1, Existing: 1}, edges: job.Counts{Created: 1},
			want: []string{ann, bob, `vertex uid="cy"`, annKnows, `"bob" -knows-> "cy" since=2021`},
		},
		"add puts an edge beside the stored one": {
			file: friends + "ann,bob,knows,2021\n", policies: input.Policies{OnExistingEdge: rules.Add}, edges: job.Counts{Created: 1},
			want: []string{ann, bob, annKnows, `"ann" -knows-> "bob" since=2021`},
		},
		"keep leaves a stored edge": {
			file: friends + "ann,bob,knows,2021\n", policies: input.Policies{OnExistingEdge: rules.Keep}, edges: job.Counts{Existing: 1},
			want: []string{ann, bob, annKnows},
		},
		"update gives a stored edge its values": {
			file: friends + "ann,bob,knows,2021\n", policies: input.Policies{OnExistingEdge: rules.Update}, edges: job.Counts{Existing: 1},
			want: []string{ann, bob, `"ann" -knows-> "bob" since=2021`},
		},
		"an edge key tells parallel edges apart": {
			file:     friends + "ann,bob,knows,2020\nann,bob,knows,2021\n",
			policies: input.Policies{OnExistingEdge: rules.Keep, EdgeKey: "since"}, edges: job.Counts{Created: 1, Existing: 1},
			want: []string{ann, bob, annKnows, `"ann" -knows-> "bob" since=2021`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			withStored(t, func(t *testing.T, g *graphtest.Graph) {
				opt := options(t, g, c.file)
				opt.Input.Policies = c.policies
				opt.DryRun = true
				changes := g.Changes()
				wantCounts(t, mustLoad(t, opt), c.vertices, c.edges)
				if g.Changes() != changes {
					t.Error("the dry run has changed the graph")
				}

				opt.DryRun = false
				wantCounts(t, mustLoad(t, opt), c.vertices, c.edges)
				g.Holds(t, "uid", c.want...)
				mustLoad(t, opt)
				g.Holds(t, "uid", c.want...)
			})
		})
	}
}

// In each file the record on line 2 is good, and that on line 3 is bad.
func TestABadRecordStopsTheJobOrIsListed(t *testing.T) {
	const cy, cyLine = people + "cy,50,c@x,Person\n", `Person age=50 email="c@x" uid="cy"`
	const boss, bossLine = friends + "bob,ann,boss,1\n", `"bob" -boss-> "ann" since=1`
	for name, c := range map[string]struct {
		file         string
		policies     input.Policies
		reason, good string
	}{
		"a value of another type":       {file: cy + "di,old,,Person\n", reason: `"old"`, good: cyLine},
		"a repeated key":                {file: cy + "cy,51,,Person\n", reason: `"cy"`, good: cyLine},
		"a stored vertex that differs":  {file: cy + "bob,41,,Person\n", reason: "--on-existing-vertex", good: cyLine},
		"a stored vertex under reject":  {cy + "bob,40,,Person\n", input.Policies{OnExistingVertex: rules.Reject}, `"bob"`, cyLine},
		"an update of another label":    {cy + "bob,40,,Firm\n", input.Policies{OnExistingVertex: rules.Update}, "label", cyLine},
		"a unique value of the graph":   {file: cy + "di,1,a@x,Person\n", reason: "byEmail", good: cyLine},
		"a unique value of the input":   {file: cy + "di,1,c@x,Person\n", reason: "byEmail", good: cyLine},
		"an update to a unique value":   {cy + "bob,,a@x,Person\n", input.Policies{OnExistingVertex: rules.Update}, "byEmail", cyLine},
		"an edge to a missing vertex":   {file: boss + "bob,cy,knows,1\n", reason: `"cy"`, good: bossLine},
		"an edge past its multiplicity": {file: boss + "bob,bob,boss,2\n", reason: "MANY2ONE", good: bossLine},
	} {
		t.Run(name, func(t *testing.T) {
			withStored(t, func(t *testing.T, g *graphtest.Graph) {
				opt := options(t, g, c.file)
				opt.Input.Policies = c.policies
				_, err := load.Run(t.Context(), opt)
				if bad, ok := errors.AsType[*parsers.Error](err); !ok || bad.Line != 3 {
					t.Fatalf("got the error %v, want one for line 3", err)
				}
				wantError(t, err, c.reason)
				g.Holds(t, "uid", ann, bob, annKnows)

				opt.Input.MaxErrors = 1
				listed, err := os.ReadFile(mustLoad(t, opt).RejectsFile)
				if err != nil || strings.Count(string(listed), "\n") != 1 || !strings.Contains(string(listed), `"line":3`) {
					t.Errorf("the rejects file has %q (%v), want line 3 alone", listed, err)
				}
				g.Holds(t, "uid", ann, bob, annKnows, c.good)
			})
		})
	}
}

func TestAnEdgeLikeAStoredOneNeedsAPolicy(t *testing.T) {
	withStored(t, func(t *testing.T, g *graphtest.Graph) {
		_, err := load.Run(t.Context(), options(t, g, friends+"bob,ann,knows,1\nann,bob,knows,2021\n"))
		wantError(t, err, "0.csv:3")
		wantError(t, err, "--on-existing-edge")
		if !errors.As(err, new(*work.Refusal)) {
			t.Errorf("%v is no refusal", err)
		}
		g.Holds(t, "uid", ann, bob, annKnows)
	})
}

func TestInferNamesTheFirstRecordIfAllAreBad(t *testing.T) {
	opt := input.Options{Inputs: graphtest.Files(t, people+"cy,old,,Person\ndi,older,,Person\n")}
	_, err := load.Infer(t.Context(), graphtest.New(t).Resources(), opt)
	wantError(t, err, "0.csv:2: ")
	wantError(t, err, `"old"`)
}

func TestOnlyTheServerRewritesAnEntryWithAnInlineValueThatExpires(t *testing.T) {
	expiring := *peopleSchema
	token := schema.PropertyKey{Name: "token", Type: schema.String, Settings: schema.Settings{TTL: time.Hour}}
	expiring.PropertyKeys = append(slices.Clone(peopleSchema.PropertyKeys), token)
	both := schema.Index{Name: "both", Keys: []string{"email"}, Settings: schema.Settings{InlineKeys: []string{"age", "token"}}}
	expiring.Indexes = []schema.Index{peopleSchema.Indexes[0], both}
	for _, file := range []string{"uid:ID,email,:LABEL\nann,new@x,Person\n", "uid:ID,age:int,:LABEL\nann,31,Person\n"} {
		graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
			g.Declare(&expiring)
			mustLoad(t, options(t, g, storedFiles...))
			opt := options(t, g, file)
			opt.Input.OnExistingVertex = rules.Update
			opt.Route.Engine = route.CQL
			_, err := load.Run(t.Context(), opt)
			wantError(t, err, `the index "both" joins`)
			g.Holds(t, "uid", ann, bob, annKnows)
		})
	}
}
