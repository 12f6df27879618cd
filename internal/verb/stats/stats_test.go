package stats_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/report"
	"jgload/internal/step/input"
	"jgload/internal/store"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/load"
	"jgload/internal/verb/stats"
	"jgload/internal/work"
	"jgload/schema"
)

// withPeople runs a test on a graph that was loaded by the key uid. Ann has the most edges, and Cy has no email.
func withPeople(t *testing.T, test func(*testing.T, *graphtest.Graph)) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		g.Declare(&schema.Schema{PropertyKeys: []schema.PropertyKey{{Name: "anything", Class: "Object"}}})
		in := input.Options{Key: "uid", Inputs: graphtest.Files(t,
			"~id,~label,email\nann,person,a@x\nbob,person,b@x\ncy,person,",
			"~from,~to,~label\nann,bob,knows\nann,ann,knows\nann,cy,knows\ncy,bob,knows\ncy,ann,knows")}
		if _, err := load.Run(t.Context(), load.Options{Graph: g, Resources: g.Resources(), Input: in}); err != nil {
			t.Fatal(err)
		}
		test(t, g)
	})
}

func count(t *testing.T, g *graphtest.Graph, opt stats.Options) (*stats.Result, error) {
	opt.Graph = g
	opt.Resources = g.Resources()
	return stats.Run(t.Context(), opt)
}

func TestVerticesAreNamedByTheGivenKeyOrElseByThatOfTheirLoad(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		for key, want := range map[string][]string{"": {"uid=ann", "uid=cy", "uid=bob"}, "email": {"email=a@x", "uid=cy", "email=b@x"}} {
			result, err := count(t, g, stats.Options{Key: key})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, v := range result.Shape.Largest {
				got = append(got, v.Property+"="+v.Value)
			}
			if !slices.Equal(got, want) {
				t.Errorf("with the key %q, the largest are %q; want %q", key, got, want)
			}
		}
		for key, want := range map[string]string{"mail": "no such property key", "anything": "of the type Object"} {
			_, err := count(t, g, stats.Options{Key: key})
			if _, ok := errors.AsType[*work.Refusal](err); !ok || !strings.Contains(err.Error(), want) {
				t.Errorf("the key %q gives %v; want a refusal with %q", key, err, want)
			}
		}
	})
}

func TestDamagedCellsAreCountedAndNoted(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		all := g.Elements()
		row := g.Settings.IDLayout().AppendRowKey(nil, all.Find("uid", `"bob"`).ID)
		for _, c := range []store.Cell{
			{Column: janus.LabelColumn, Value: []byte{0x7f, 0xcd, 0x81, 0xff}}, // no such label
			{Column: all.Catalog.EdgeLabel("knows").Head(schema.Out)},          // an edge to nowhere
			{Column: []byte{0x70, 0x7f, 0xfe}},                                 // no such edge label
			{Column: []byte{0xb0, 0x7f, 0xfe}},                                 // left by a dropped index, which is no damage
		} {
			c.Key = row
			c.Time = 1 << 62
			g.Put(janus.EdgeStore, c)
		}
		result, err := count(t, g, stats.Options{})
		if err != nil {
			t.Fatal(err)
		}
		labels := []report.Label{{Name: "person", Vertices: 2}, {Name: "(unknown)", Vertices: 1}}
		if result.Edges != 5 || result.UnreadableCells != 3 || !slices.Equal(result.Shape.Labels, labels) {
			t.Errorf("the result is %+v with %+v", result.Graph, result.Shape.Labels)
		}
		if len(result.Notes) != 1 || !strings.Contains(result.Notes[0], "damaged") {
			t.Errorf("the notes are %q", result.Notes)
		}
	})
}

func TestTheReportOfAnEmptyGraphReplacesAnEarlierOne(t *testing.T) {
	opt := stats.Options{ReportFile: filepath.Join(t.TempDir(), "stats.html")}
	says := func(t *testing.T, g *graphtest.Graph, want string) {
		_, err := count(t, g, opt)
		page, _ := os.ReadFile(opt.ReportFile)
		if err != nil || !bytes.Contains(page, []byte(want)) {
			t.Errorf("the report lacks %q (%v):\n%s", want, err, page)
		}
	}
	withPeople(t, func(t *testing.T, g *graphtest.Graph) { says(t, g, "3 vertices and 5 edges") })
	says(t, graphtest.New(t), "0 vertices and 0 edges")
}

func TestTheCountsOutliveAReportThatCannotBeWritten(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		dir := t.TempDir()
		resources := g.Resources()
		resources.Progress = func(job.Progress) { os.Remove(dir) }
		result, err := stats.Run(t.Context(), stats.Options{Graph: g, Resources: resources, ReportFile: filepath.Join(dir, "stats.html")})
		if err == nil || !strings.Contains(err.Error(), "--report") || result == nil || result.Edges != 5 {
			t.Errorf("the result is %+v (%v)", result, err)
		}
	})
}
