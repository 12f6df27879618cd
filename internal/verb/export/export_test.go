package export_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"jgload/internal/archive"
	"jgload/internal/change"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/step/input"
	"jgload/internal/store"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/export"
	"jgload/internal/verb/jobs"
	"jgload/internal/verb/load"
	"jgload/parsers"
	"jgload/schema"
)

const peopleSchema = `
vertexLabels: [person, robot]
edgeLabels: {knows: {}, owns: {multiplicity: ONE2MANY}}
propertyKeys:
  uid: {type: String}
  email: {type: String}
  age: {type: Integer}
  tags: {type: String, cardinality: SET}
  weight: {type: Double}
indexes:
  byUID: {keys: [uid]}
  byEmail: {keys: [email], unique: true}
edgeIndexes:
  byWeight: {label: knows, keys: [weight]}`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func file(t *testing.T, name string, lines ...string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return path
}

// withPeople runs a test on a graph that has parallel edges, a loop, a SET, and a vertex with no label.
func withPeople(t *testing.T, test func(*testing.T, *graphtest.Graph)) {
	t.Helper()
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		in := input.Options{Key: "uid", SchemaFile: file(t, "schema.yaml", peopleSchema), Inputs: []parsers.Input{
			{Path: file(t, "v.csv", "~id,~label,email,age:Int,tags:String[]",
				`ann,person,a@x,30,"a, ""b"";é"`, "bob,person,b@x,-4,", "cyd,robot,,,c", "dee,,,,")},
			{Path: file(t, "e.csv", "~from,~to,~label,weight:Double",
				"ann,bob,knows,0.5", "ann,bob,knows,0.5", "bob,bob,knows,", "cyd,ann,knows,1e300", "ann,cyd,owns,")},
		}}
		_, err := load.Run(t.Context(), load.Options{Graph: g, Resources: g.Resources(), Input: in})
		must(t, err)
		test(t, g)
	})
}

func exportOf(t *testing.T, g *graphtest.Graph, format string) (dir string, _ *export.Result) {
	t.Helper()
	dir = t.TempDir()
	result, err := export.Run(t.Context(), export.Options{Graph: g, Resources: g.Resources(), Out: dir, Format: format})
	must(t, err)
	return dir, result
}

func restore(t *testing.T, dir string, in input.Options) (*graphtest.Graph, error) {
	g := graphtest.New(t)
	_, err := load.Restore(t.Context(), dir, load.Options{Graph: g, Resources: g.Resources(), Input: in})
	return g, err
}

// wantWhole leaves out the property oldID, in which a load keeps the ids of an export.
func wantWhole(t *testing.T, g *graphtest.Graph, want []string) {
	t.Helper()
	wantWholeWithout(t, g, "oldID", "uid", want)
}

// wantWholeWithout leaves out one property, and shows the ends of edges by another.
func wantWholeWithout(t *testing.T, g *graphtest.Graph, leftOut, key string, want []string) {
	t.Helper()
	all := g.Elements()
	for _, v := range all.Vertices {
		v.Properties = slices.DeleteFunc(v.Properties, func(p janus.Property) bool { return p.Key.Name == leftOut })
	}
	got := all.Lines(key)
	if damage := g.Damage(); !slices.Equal(got, want) || len(damage) > 0 {
		t.Errorf("the graph has\n\t%s\nwith the damage %q; want\n\t%s", strings.Join(got, "\n\t"), damage, strings.Join(want, "\n\t"))
	}
}

func TestARestoreGivesTheSameGraph(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		variables := []archive.Variable{{Name: "ready", TypeName: "Boolean", Bare: []byte{1}}}
		must(t, g.Connect().Variables.Set(t.Context(), variables))
		dir, result := exportOf(t, g, "")
		if result.Format != archive.Native || result.Vertices != 4 || result.Edges != 5 || result.Bytes == 0 {
			t.Errorf("the result is %+v", result)
		}
		copied, err := restore(t, dir, input.Options{})
		must(t, err)
		wantWhole(t, copied, g.Elements().Lines("uid"))
		got, err := copied.Connect().Variables.Read(t.Context())
		if err != nil || !reflect.DeepEqual(got.Kept, variables) {
			t.Errorf("the variables are %v (%v), want %v", got, err, variables)
		}
	})
}

func TestARestoreKeepsOnlyTheOptionsThatItTakes(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		dir, _ := exportOf(t, g, "")
		copied, err := restore(t, dir, input.Options{MaxErrors: 5})
		must(t, err)
		shown, err := jobs.Show(t.Context(), copied, "last")
		must(t, err)
		got := slices.Sorted(maps.Keys(shown.Runs[0].Options))
		if want := []string{"engine", "max-errors", "memory", "workers"}; !slices.Equal(got, want) {
			t.Errorf("the options are %q, want %q", got, want)
		}
	})
}

func TestALoadOfEachOtherFormatGivesTheSameGraph(t *testing.T) {
	for _, format := range []string{"graphson", "neo4j", "neptune"} {
		t.Run(format, func(t *testing.T) {
			withPeople(t, func(t *testing.T, g *graphtest.Graph) {
				dir, _ := exportOf(t, g, format)
				in := input.Options{
					Key: "oldID", SchemaFile: filepath.Join(dir, archive.SchemaName), Inputs: []parsers.Input{{Path: filepath.Join(dir, archive.DataDir)}},
				}
				if format == "neo4j" {
					in.Parse.Neo4j.ArrayDelimiter = "\x1f"
				}
				copied := graphtest.New(t)
				_, err := load.Run(t.Context(), load.Options{Graph: copied, Resources: g.Resources(), Input: in})
				must(t, err)
				wantWhole(t, copied, g.Elements().Lines("uid"))
			})
		})
	}
}

func TestGhostsAndDanglingEdgesAreLeftOut(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		all := g.Elements()
		row := func(uid string) []byte { return g.Settings.IDLayout().AppendRowKey(nil, all.Find("uid", uid).ID) }
		now := g.Settings.WriteTime(time.Now().Add(time.Second))
		g.Delete(janus.EdgeStore, store.Deletion{Time: now, Key: row(`"cyd"`), First: janus.ExistsColumn, Last: janus.ExistsColumn})
		g.Delete(janus.EdgeStore, store.Deletion{Time: now, Key: row(`"bob"`)})

		dir, result := exportOf(t, g, "")
		if result.Vertices != 2 || result.Edges != 0 || result.GhostVertices != 1 || result.DanglingEdges != 4 {
			t.Errorf("the result is %+v", result)
		}
		copied, err := restore(t, dir, input.Options{})
		must(t, err)
		wantWhole(t, copied, []string{`person age=30 email="a@x" tags="a, \"b\"" tags="é" uid="ann"`, `vertex uid="dee"`})
	})
}

func TestAGraphThatIsWrittenMeanwhileIsRefused(t *testing.T) {
	writes := map[string]func(*testing.T, *graphtest.Graph){
		"a new vertex": func(_ *testing.T, g *graphtest.Graph) { addVertex(g, nil) },
		"a dropped vertex": func(_ *testing.T, g *graphtest.Graph) {
			g.Commit(func(e *change.Encoder) { e.Vertex(change.Vertex{Old: g.Elements().Find("uid", `"dee"`)}) })
		},
		"a dropped edge": func(_ *testing.T, g *graphtest.Graph) {
			g.Commit(func(e *change.Encoder) { e.Edge(change.Edge{Old: g.Elements().Edges[0]}) })
		},
		"the same value again": func(_ *testing.T, g *graphtest.Graph) {
			g.Commit(func(e *change.Encoder) { e.Vertex(change.Vertex{New: g.Elements().Vertices[0]}) })
		},
		"a new label": func(_ *testing.T, g *graphtest.Graph) { g.Declare(&schema.Schema{VertexLabels: []string{"late"}}) },
		"a new variable": func(t *testing.T, g *graphtest.Graph) {
			must(t, g.Connect().Variables.Set(t.Context(), []archive.Variable{{Name: "late", TypeName: "Boolean", Bare: []byte{1}}}))
		},
	}
	for name, write := range writes {
		t.Run(name, func(t *testing.T) {
			withPeople(t, func(t *testing.T, g *graphtest.Graph) {
				opt := export.Options{Graph: g, Resources: g.Resources(), Out: t.TempDir()}
				isWritten := false
				opt.Resources.Progress = func(p job.Progress) {
					if p.Phase == "recheck" && !isWritten {
						isWritten = true
						write(t, g)
					}
				}
				_, err := export.Run(t.Context(), opt)
				left, _ := os.ReadDir(opt.Out)
				if !errors.Is(err, export.ErrWrittenMeanwhile) || len(left) > 0 {
					t.Errorf("the export ended with %v, and left %v", err, left)
				}
			})
		})
	}
}

func TestAGraphThatNobodyWritesIsScannedOnce(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		watched := &graphtest.Watched{Graph: g, Ranges: 2}
		_, err := export.Run(t.Context(), export.Options{Graph: watched, Resources: g.Resources(), Out: t.TempDir()})
		if scans := watched.Scans.Load(); err != nil || scans != 2 {
			t.Errorf("the export made %d scans of 2 ranges, and ended with %v", scans, err)
		}
	})
}

// addVertex adds a person, with no regard for unique indexes.
func addVertex(g *graphtest.Graph, values map[string]string) *janus.Vertex {
	catalog := g.Catalog()
	v := &janus.Vertex{
		ID: g.NewID(janus.VertexIDs), Label: catalog.VertexLabel("person"),
		ExistsRelation: g.NewID(janus.RelationIDs), LabelRelation: g.NewID(janus.RelationIDs),
	}
	for key, text := range values {
		bare := janus.AppendValue(nil, &janus.Value{Type: schema.String, Bytes: []byte(text)})
		v.Properties = append(v.Properties, janus.Property{Key: catalog.Key(key), Value: bare, Relation: g.NewID(janus.RelationIDs)})
	}
	g.Commit(func(e *change.Encoder) { e.Vertex(change.Vertex{New: v}) })
	return v
}

// refusedFor checks that a restore fails at a file, with no line, for one of some reasons. The order of the records decides which.
func refusedFor(t *testing.T, dir string, reasons ...string) {
	t.Helper()
	_, err := restore(t, dir, input.Options{})
	_, text, _ := strings.Cut(fmt.Sprint(err), ".zst: ")
	reason, _, _ := strings.Cut(text, "\n")
	if !slices.Contains(reasons, reason) {
		t.Errorf("the restore ended with %v\nwant one of %q", err, reasons)
	}
}

func TestARestoreNamesAClashOfValuesByThoseValues(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		addVertex(g, map[string]string{"uid": "eve", "email": "b@x"})
		dir, _ := exportOf(t, g, "")
		const clash = `email="b@x" (person) shares email="b@x" with another vertex; expected a new value in the unique index "byEmail"`
		refusedFor(t, dir, `the vertex uid="bob", `+clash, `the vertex uid="eve", `+clash)
	})
}

func TestARestoreNamesAClashOfEdgesByTheirEnds(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		eve := addVertex(g, map[string]string{"uid": "eve"})
		all := g.Elements()
		owns := &janus.Edge{Label: all.Catalog.EdgeLabel("owns"), Relation: g.NewID(janus.RelationIDs), Out: eve.ID, In: all.Find("uid", `"cyd"`).ID}
		g.Commit(func(e *change.Encoder) { e.Edge(change.Edge{New: owns}) })
		dir, _ := exportOf(t, g, "")
		const clash = ` (person) to the vertex uid="cyd" (robot) shares its target with one earlier in the input; ` +
			`expected one for each target, as the label "owns" is ONE2MANY`
		refusedFor(t, dir, `the "owns" edge from the vertex uid="ann", email="a@x"`+clash, `the "owns" edge from the vertex uid="eve"`+clash)
	})
}

func TestARestoreListsMoreBadRecordsThanItLooksUpEndsFor(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		const repeats, named = 10_005, 10_000
		all := g.Elements()
		owns := *all.Edges[slices.IndexFunc(all.Edges, func(e *janus.Edge) bool { return e.Label.Name == "owns" })]
		for range repeats {
			owns.Out = addVertex(g, nil).ID
			owns.Relation = g.NewID(janus.RelationIDs)
			g.Commit(func(e *change.Encoder) { e.Edge(change.Edge{New: &owns}) })
		}
		dir, _ := exportOf(t, g, "")
		path := filepath.Join(t.TempDir(), "rejects.jsonl")
		_, err := restore(t, dir, input.Options{MaxErrors: -1, RejectsFile: path})
		must(t, err)
		text, err := os.ReadFile(path)
		must(t, err)
		listed := strings.Count(string(text), `"line":0,`)
		withKeys := strings.Count(string(text), `to the vertex uid=\"cyd\" (robot) shares`)
		if listed != repeats || withKeys != named {
			t.Errorf("%d records are listed and %d have keys, want %d and %d", listed, withKeys, repeats, named)
		}
	})
}
