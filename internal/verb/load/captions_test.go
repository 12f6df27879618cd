package load_test

import (
	"testing"

	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/load"
	"jgload/parsers"
	"jgload/schema"
)

const (
	gephi    = "Id,Label\n1,Oslo\n2,Kiel\n3,Riga\n"
	labelled = "id,label\n1,Person\n2,Person\n3,Firm\n4,Firm\n5,City\n6,City\n"
	oneEach  = "id,label\n7,Person\n8,Firm\n9,City\n"
)

func TestTheGraphTellsLabelsFromCaptions(t *testing.T) {
	for name, c := range map[string]struct {
		first       []string
		next        string
		want, error string // the vertex 7, or why it is not loaded
	}{
		"more labels":                {first: []string{labelled}, next: oneEach, want: "Person"},
		"one new label":              {first: []string{labelled}, next: "id,label\n7,Ship\n8,Firm\n9,City\n", want: "Ship"},
		"mostly new labels":          {first: []string{labelled}, next: "id,label\n7,Ship\n8,Port\n9,City\n", error: `has the label "City"`},
		"more captions":              {first: []string{gephi}, next: "Id,Label\n7,Bergen\n8,Turku\n", want: "vertex"},
		"captions beside labels":     {first: []string{gephi, "id,label\n4,P\n5,P\n"}, next: "Id,Label\n7,Bergen\n", error: "--label-column none"},
		"a name beside the label":    {first: []string{gephi}, next: "id,label,name\n7,Person,Ann\n", error: "--label-column label"},
		"the first edges":            {first: []string{gephi, "id\n7\n"}, next: "source,target,label\n1,7,ferry\n", want: "vertex"},
		"edges that may be captions": {first: []string{gephi, "source,target\n1,2\n"}, next: "source,target,label\n1,3,E6\n", error: `no label "E6"`},
	} {
		t.Run(name, func(t *testing.T) {
			graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
				mustLoad(t, options(t, g, c.first...))
				if c.error != "" {
					_, err := load.Run(t.Context(), options(t, g, c.next))
					wantError(t, err, c.error)
					return
				}
				mustLoad(t, options(t, g, c.next))
				wantLabel(t, g, c.want)
			})
		})
	}
}

func wantLabel(t *testing.T, g *graphtest.Graph, want string) {
	t.Helper()
	got := "vertex"
	if label := g.Elements().Find("uid", `"7"`).Label; label != nil {
		got = label.Name
	}
	if got != want {
		t.Errorf("the label is %s, want %s", got, want)
	}
}

func TestPointsKeepTheLabelsThatTheGraphHas(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		g.Declare(&schema.Schema{VertexLabels: []string{"Person", "Firm", "City"}})
		opt := options(t, g, oneEach)
		opt.Input.Inputs[0].Format = parsers.Points
		mustLoad(t, opt)
		wantLabel(t, g, "Person")
	})
}

func TestCaptionsStaySoWhenTheirJobRunsAgain(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		opt := options(t, g, "id,label,n\n7,Person,1\n8,Firm,2\n9,City,3\n", labelled)
		mustLoad(t, opt)
		wantLabel(t, g, "vertex")
		if again := mustLoad(t, opt); again.State != load.AlreadyLoaded {
			t.Errorf("the job ends as %v, want it known as the same", again.State)
		}
	})
}
