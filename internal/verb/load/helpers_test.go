package load_test

import (
	"strings"
	"testing"

	"jgload/internal/change"
	"jgload/internal/job"
	"jgload/internal/step/input"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/load"
	"jgload/schema"
)

// The headers of the tests' files.
const (
	people  = "uid:ID,age:int,email,:LABEL\n"
	friends = ":START_ID,:END_ID,:TYPE,since:int\n"
)

var peopleSchema = &schema.Schema{
	VertexLabels: []string{"Person", "Firm"},
	EdgeLabels:   []schema.EdgeLabel{{Name: "knows"}, {Name: "boss", Multiplicity: schema.Many2One}},
	PropertyKeys: []schema.PropertyKey{
		{Name: "uid", Type: schema.String}, {Name: "email", Type: schema.String},
		{Name: "age", Type: schema.Integer}, {Name: "since", Type: schema.Integer},
	},
	Indexes: []schema.Index{
		{Name: "byUid", Keys: []string{"uid"}, Unique: true},
		{Name: "byEmail", Keys: []string{"email"}, Unique: true},
		{Name: "byAge", Keys: []string{"age"}},
	},
}

// What withStored puts into a graph.
const (
	ann      = `Person age=30 email="a@x" uid="ann"`
	bob      = `Person age=40 uid="bob"`
	annKnows = `"ann" -knows-> "bob" since=2020`
)

var storedFiles = []string{people + "ann,30,a@x,Person\nbob,40,,Person\n", friends + "ann,bob,knows,2020\n"}

// withStored runs a test on a graph that one job has filled.
func withStored(t *testing.T, test func(*testing.T, *graphtest.Graph)) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		g.Declare(peopleSchema)
		mustLoad(t, options(t, g, storedFiles...))
		test(t, g)
	})
}

func options(t *testing.T, g *graphtest.Graph, files ...string) load.Options {
	return load.Options{Graph: g, Resources: g.Resources(), Input: input.Options{Key: "uid", Inputs: graphtest.Files(t, files...)}}
}

func mustLoad(t *testing.T, opt load.Options) *load.Result {
	t.Helper()
	result, err := load.Run(t.Context(), opt)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
}

func wantCounts(t *testing.T, result *load.Result, vertices, edges job.Counts) {
	t.Helper()
	for _, c := range []*job.Counts{&vertices, &edges} {
		c.Read = c.Created + c.Existing + c.Skipped + c.Rejected
	}
	if got := result.Totals; got.Vertices != vertices || got.Edges != edges {
		t.Errorf("the counts are %+v and %+v, want %+v and %+v", got.Vertices, got.Edges, vertices, edges)
	}
}

// drop removes a vertex, if it is there, with the edges that their sources have, as an application would.
func drop(g *graphtest.Graph, uid string) {
	all := g.Elements()
	vertex := all.Find("uid", `"`+uid+`"`)
	if vertex == nil {
		return
	}
	g.Commit(func(e *change.Encoder) {
		for _, edge := range all.Edges {
			if edge.Out == vertex.ID || edge.In == vertex.ID {
				e.Edge(change.Edge{Old: edge})
			}
		}
		e.Vertex(change.Vertex{Old: vertex})
	})
}
