package verify_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"jgload/internal/change"
	"jgload/internal/graph"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/stage/compare"
	"jgload/internal/step/input"
	"jgload/internal/store"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/load"
	"jgload/internal/verb/verify"
	"jgload/parsers"
	"jgload/schema"
)

const peopleSchema = `
vertexLabels: [person, robot]
edgeLabels: {knows: {}}
propertyKeys:
  uid: {type: String}
  email: {type: String, cardinality: SET}
  note: {type: String}
  tag: {type: String}
indexes:
  byUID: {keys: [uid]}
  byEmail: {keys: [email], unique: true}
  byTag: {keys: [tag], element: edge}
edgeIndexes:
  tagged: {label: knows, keys: [tag], direction: OUT}`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// people is a loaded graph, in which ann knows bob, and bob knows cyd.
type people struct {
	*graphtest.Graph
	t     *testing.T
	input input.Options

	catalog       *janus.Catalog
	ann, bob, cyd *janus.Vertex
	knows         *janus.Edge // from ann to bob
}

func withPeople(t *testing.T, test func(*testing.T, *people)) {
	t.Helper()
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		p := &people{Graph: g, t: t}
		p.input = input.Options{Key: "uid", SchemaFile: p.file("schema.yaml", peopleSchema), Inputs: []parsers.Input{
			{Path: p.file("v.csv", "~id,~label,email,note", "ann,person,a@x,first", "bob,person,b@x,second", "cyd,robot,,third")},
			{Path: p.file("e.csv", "~from,~to,~label,tag", "ann,bob,knows,red", "bob,cyd,knows,tan")},
		}}
		_, err := load.Run(t.Context(), load.Options{Graph: g, Resources: g.Resources(), Input: p.input})
		must(t, err)
		all := g.Elements()
		p.catalog = all.Catalog
		p.ann = all.Find("uid", `"ann"`)
		p.bob = all.Find("uid", `"bob"`)
		p.cyd = all.Find("uid", `"cyd"`)
		p.knows = all.Edges[slices.IndexFunc(all.Edges, func(e *janus.Edge) bool { return e.Out == p.ann.ID })]
		test(t, p)
	})
}

func (p *people) file(name string, lines ...string) string {
	path := filepath.Join(p.t.TempDir(), name)
	must(p.t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return path
}

func (p *people) value(key, text string) janus.Property {
	bare := janus.AppendValue(nil, &janus.Value{Type: schema.String, Bytes: []byte(text)})
	return janus.Property{Key: p.catalog.Key(key), Value: bare, Relation: p.NewID(janus.RelationIDs)}
}

// edit changes a vertex as an application would.
func (p *people) edit(v *janus.Vertex, remove string, add ...janus.Property) {
	edited := *v
	edited.Properties = slices.DeleteFunc(slices.Clone(v.Properties), func(each janus.Property) bool { return each.Key.Name == remove })
	edited.Properties = append(edited.Properties, add...)
	p.Commit(func(e *change.Encoder) { e.Vertex(change.Vertex{Old: v, New: &edited}) })
}

func (p *people) addVertex(properties ...janus.Property) *janus.Vertex {
	v := &janus.Vertex{ID: p.NewID(janus.VertexIDs), ExistsRelation: p.NewID(janus.RelationIDs), Properties: properties}
	p.Commit(func(e *change.Encoder) { e.Vertex(change.Vertex{New: v}) })
	return v
}

func (p *people) encoder() *change.Encoder {
	return change.NewEncoder(p.Settings.IDLayout(), change.Output{})
}

// The cells of an edge.
const (
	atSource = iota
	atTarget
	inVertexCentricIndex
	inGraphIndex
)

func (p *people) cellOf(edge *janus.Edge, which int) change.Cell {
	decoder := janus.NewDecoder(p.catalog)
	cells := map[int]change.Cell{}
	for _, c := range p.encoder().EdgeCells(edge) {
		r, _ := decoder.Relation(c.Column, c.Value)
		switch {
		case c.Table == janus.GraphIndex:
			cells[inGraphIndex] = c
		case r.Copy != nil:
			cells[inVertexCentricIndex] = c
		case r.Incoming:
			cells[atTarget] = c
		default:
			cells[atSource] = c
		}
	}
	return cells[which]
}

// retagged is a cell that the edge from ann would have with another tag.
func (p *people) retagged(which int) change.Cell {
	edge := *p.knows
	edge.Properties = []janus.Property{p.value("tag", "blue")}
	return p.cellOf(&edge, which)
}

func (p *people) ownCell(v *janus.Vertex, column []byte) change.Cell {
	return change.Cell{Table: janus.EdgeStore, Key: p.Settings.IDLayout().AppendRowKey(nil, v.ID), Column: column}
}

func (p *people) now() int64 {
	time.Sleep(time.Millisecond)
	return p.Settings.WriteTime(time.Now())
}

func (p *people) drop(c change.Cell) {
	p.Delete(c.Table, store.Deletion{Time: p.now(), Key: c.Key, First: c.Column, Last: c.Column})
}

func (p *people) put(c change.Cell) {
	p.Put(c.Table, store.Cell{Time: p.now(), Key: c.Key, Column: c.Column, Value: c.Value})
}

func (p *people) dropEntries(v *janus.Vertex) {
	p.Commit(func(e *change.Encoder) { e.VertexEntries(change.Vertex{Old: v}) })
}

func (p *people) verify(opt verify.Options) (result *verify.Result, listed []compare.Difference) {
	p.t.Helper()
	opt.Resources = p.Resources()
	if opt.Graph == nil {
		opt.Graph = p.Graph
	}
	if opt.Difference == nil {
		opt.Difference = func(d compare.Difference) bool {
			listed = append(listed, d)
			return true
		}
	}
	result, err := verify.Run(p.t.Context(), opt)
	must(p.t, err)
	return result, listed
}

// finds checks all differences, each given as `FILE:LINE kind: text`.
func (p *people) finds(in input.Options, want ...string) {
	p.t.Helper()
	result, listed := p.verify(verify.Options{Input: in})
	var got []string
	for _, d := range listed {
		place := ""
		if d.File != "" {
			place = fmt.Sprintf("%s:%d ", filepath.Base(d.File), d.Line)
		}
		got = append(got, fmt.Sprintf("%s%v: %s", place, d.Kind, d.Text))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) || result.Differences != int64(len(want)) {
		p.t.Errorf("verify counts %d, and lists\n\t%s\nwant\n\t%s", result.Differences, strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func TestACleanGraphPasses(t *testing.T) {
	withPeople(t, func(t *testing.T, p *people) {
		for _, in := range []input.Options{p.input, {}} {
			result, listed := p.verify(verify.Options{Input: in})
			want := compare.Census{Vertices: 3, Edges: 2, IndexEntries: 3 + 2 + 2 + 2}
			if result.Differences > 0 || len(listed) > 0 || result.Census != want || result.Sampled != 3 {
				t.Errorf("got %+v and %+v, want no difference in %+v", result, listed, want)
			}
		}
	})
}

const (
	ann   = `the vertex uid="ann" (person)`
	bob   = `the vertex uid="bob" (person)`
	cyd   = `the vertex uid="cyd" (robot)`
	knows = `the "knows" edge from ` + ann + ` to ` + bob
)

func TestEachFaultOfTheGraphIsFoundWithAndWithoutTheInput(t *testing.T) {
	for _, c := range []struct {
		name   string
		damage func(*people)
		place  string
		want   []string
	}{
		{"lost half", func(p *people) { p.drop(p.cellOf(p.knows, atTarget)) },
			"e.csv:2", []string{"half-edge: " + knows + " is stored only at its source"}},
		{"unequal halves", func(p *people) { p.put(p.retagged(atTarget)) },
			"e.csv:2", []string{"half-edge: " + knows + " has other properties at its target than at its source"}},
		{"lost entries of a vertex", func(p *people) { p.dropEntries(p.ann) }, "v.csv:2", []string{
			"missing-index-entry: " + ann + ` has no entry for uid="ann" in the index "byUID"`,
			"missing-index-entry: " + ann + ` has no entry for email="a@x" in the index "byEmail"`,
		}},
		{"lost entry of an edge", func(p *people) { p.drop(p.cellOf(p.knows, inGraphIndex)) },
			"e.csv:2", []string{"missing-index-entry: " + knows + ` has no entry for tag="red" in the index "byTag"`}},
		{"lost copy", func(p *people) { p.drop(p.cellOf(p.knows, inVertexCentricIndex)) },
			"e.csv:2", []string{"missing-index-entry: " + knows + ` has no entry in the vertex-centric index "tagged" of its source`}},
		{"stale entry", func(p *people) { p.put(p.retagged(inGraphIndex)) },
			"e.csv:2", []string{"stale-index-entry: " + knows + ` is listed for tag="blue" in the index "byTag", but is gone or lacks that value`}},
		{"stale copy", func(p *people) { p.put(p.retagged(inVertexCentricIndex)) },
			"e.csv:2", []string{"stale-index-entry: " + knows + ` has an entry too many in the vertex-centric index "tagged" of its source`}},
		{"garbage", func(p *people) { p.put(p.ownCell(p.cyd, []byte{0x25})) },
			"v.csv:4", []string{"unreadable: " + cyd + " has the cell 25=, which is not in JanusGraph's format"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			withPeople(t, func(t *testing.T, p *people) {
				c.damage(p)
				p.finds(input.Options{Key: "uid"}, c.want...)
				var placed []string
				for _, text := range c.want {
					placed = append(placed, c.place+" "+text)
				}
				p.finds(p.input, placed...)
			})
		})
	}
}

func TestEachDifferenceFromTheInputIsFound(t *testing.T) {
	for _, c := range []struct {
		name   string
		change func(*people)
		want   []string
	}{
		{"lost value", func(p *people) { p.edit(p.ann, "note") }, []string{`v.csv:2 missing: the key "ann" lacks note="first"`}},
		{"other value", func(p *people) { p.edit(p.ann, "note", p.value("note", "last")) },
			[]string{`v.csv:2 different: the key "ann" has note="last", not "first"`}},
		{"further value", func(p *people) { p.edit(p.cyd, "", p.value("email", "c@x")) },
			[]string{`v.csv:4 extra: the key "cyd" also has email="c@x"`}},
		{"lost label", func(p *people) { p.drop(p.ownCell(p.cyd, janus.LabelColumn)) },
			[]string{`v.csv:4 different: the key "cyd" has the label "vertex", not "robot"`}},
		{"lost edge", func(p *people) { p.Commit(func(e *change.Encoder) { e.Edge(change.Edge{Old: p.knows}) }) },
			[]string{`e.csv:2 missing: the "knows" edge from "ann" to "bob" is not in the graph`}},
		{"further vertex and edge", func(p *people) {
			dee := p.addVertex(p.value("uid", "dee"))
			edge := &janus.Edge{Label: p.knows.Label, Relation: p.NewID(janus.RelationIDs), Out: p.cyd.ID, In: dee.ID}
			p.Commit(func(e *change.Encoder) { e.Edge(change.Edge{New: edge}) })
		}, []string{
			`extra: the vertex uid="dee" is not in the input`,
			`extra: the "knows" edge from ` + cyd + ` to the vertex uid="dee" is not in the input`,
		}},
		{"ghost", func(p *people) { p.drop(p.ownCell(p.cyd, janus.ExistsColumn)) }, []string{
			`v.csv:4 missing: the key "cyd" is not in the graph`,
			`e.csv:3 missing: the "knows" edge from "bob" to "cyd" is not in the graph`,
			`extra: the "knows" edge from ` + bob + " to " + cyd + " is not in the input",
			"ghost-vertex: " + cyd + " does not exist, yet has cells (4)",
			"stale-index-entry: " + cyd + ` is listed for uid="cyd" in the index "byUID", but is gone or lacks that value`,
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			withPeople(t, func(t *testing.T, p *people) {
				c.change(p)
				p.finds(p.input, c.want...)
			})
		})
	}
}

func TestWithoutAnInputAVertexIsNamedByItsBestKey(t *testing.T) {
	withPeople(t, func(t *testing.T, p *people) {
		p.Declare(&schema.Schema{PropertyKeys: []schema.PropertyKey{{Name: input.DefaultKey, Type: schema.String}}})
		p.catalog = p.Catalog()
		ghosts := []*janus.Vertex{
			p.addVertex(p.value("email", "d@x"), p.value(input.DefaultKey, "dee")),
			p.addVertex(p.value("email", "e@x"), p.value("note", "no key")),
			p.addVertex(p.value("uid", "flo")),
		}
		for _, v := range ghosts {
			p.dropEntries(v)
			p.drop(p.ownCell(v, janus.ExistsColumn))
		}
		p.finds(input.Options{},
			`ghost-vertex: the vertex bulkLoader.vertex.id="dee" does not exist, yet has cells (2)`,
			`ghost-vertex: the vertex email="e@x" does not exist, yet has cells (2)`,
			fmt.Sprintf("ghost-vertex: the vertex %d does not exist, yet has cells (1)", ghosts[2].ID))
	})
}

func TestADifferenceHasTheKeysAndIDsOfItsElement(t *testing.T) {
	withPeople(t, func(t *testing.T, p *people) {
		p.drop(p.cellOf(p.knows, atTarget))
		p.input.Inputs = append(p.input.Inputs,
			parsers.Input{Path: p.file("more.csv", "~id,~label", "dee,person")},
			parsers.Input{Path: p.file("links.csv", "~from,~to,~label", "ann,dee,knows", "ann,eve,knows")})
		_, listed := p.verify(verify.Options{Input: p.input})
		var got []string
		for _, d := range listed {
			show := func(n *stored.Name) string { return fmt.Sprintf("%d/%s/%s/%s", n.ID, n.Label, n.Key, n.PlainValue()) }
			if e := d.Edge; e != nil {
				got = append(got, fmt.Sprint(show(&e.From), " ", e.Label, " ", show(&e.To), " ", e.ID != ""))
			} else {
				got = append(got, show(d.Vertex))
			}
		}
		want := []string{
			"0//uid/ann knows 0//uid/eve false", // a bad record
			fmt.Sprintf("%d/person/uid/ann knows %d/person/uid/bob true", p.ann.ID, p.bob.ID),
			"0//uid/dee",
			fmt.Sprintf("%d/person/uid/ann knows 0//uid/dee false", p.ann.ID),
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// countingGraph counts the rows that are read by their keys.
type countingGraph struct {
	graph.Opener
	store.Reader
	rows atomic.Int64
}

func (c *countingGraph) Open(ctx context.Context, purpose graph.Purpose, notice func(string)) (*graph.Graph, error) {
	g, err := c.Opener.Open(ctx, purpose, notice)
	if err == nil {
		c.Reader = g.Cells
		g.Cells = c
	}
	return g, err
}

func (c *countingGraph) Read(ctx context.Context, table janus.Table, rows [][]byte, slice store.Slice, yield func(int, *store.Cell)) error {
	c.rows.Add(int64(len(rows)))
	return c.Reader.Read(ctx, table, rows, slice, yield)
}

func TestKeysAreReadOnlyForWhatIsListed(t *testing.T) {
	withPeople(t, func(t *testing.T, p *people) {
		counting := &countingGraph{Opener: p.Graph}
		p.verify(verify.Options{Graph: counting, Input: p.input})
		if counting.rows.Load() > 0 {
			t.Errorf("%d rows of a clean graph were read by key", counting.rows.Load())
		}
		const extra = 1500
		var want []string
		for i := range extra {
			p.addVertex(p.value("uid", fmt.Sprint(i)))
			want = append(want, fmt.Sprintf(`extra: the vertex uid="%d" is not in the input`, i))
		}
		listed := 0
		result, _ := p.verify(verify.Options{Graph: counting, Input: p.input, Difference: func(compare.Difference) bool {
			listed++
			return listed < 3
		}})
		if result.Differences != extra || listed != 3 || counting.rows.Load() > 20 {
			t.Errorf("%d rows were read to list %d of %d differences", counting.rows.Load(), listed, result.Differences)
		}
		p.finds(p.input, want...)
	})
}

func TestExtraElementsCanBeAllowed(t *testing.T) {
	withPeople(t, func(t *testing.T, p *people) {
		p.addVertex()
		result, listed := p.verify(verify.Options{Input: p.input, AllowExtra: true})
		if result.Differences > 0 || len(listed) > 0 || result.AllowedExtra != 1 {
			t.Errorf("got %+v and %+v, want one that is allowed", result, listed)
		}
	})
}

func TestWhatAnotherJobWroteIsNotExtra(t *testing.T) {
	withPeople(t, func(t *testing.T, p *people) {
		links := p.input
		links.Inputs = []parsers.Input{{Path: p.file("links.csv", "~from,~to,~label", "cyd,ann,knows")}}
		_, err := load.Run(t.Context(), load.Options{Graph: p.Graph, Resources: p.Resources(), Input: links})
		must(t, err)
		p.finds(p.input)
		p.finds(links)
	})
}

func TestAMappingsKeysNameItsVertices(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		p := &people{Graph: g, t: t}
		mapping := &parsers.Mapping{
			Vertices: []parsers.MappedVertex{
				{Name: "user", Label: parsers.Cell{Value: "User"}, Key: "login"},
				{Name: "item", Label: parsers.Cell{Value: "Item"}, Key: "sku"},
			},
			Edges: []parsers.MappedEdge{{Label: parsers.Cell{Value: "bought"}, From: []string{"user"}, To: []string{"item"}}},
		}
		path := p.file("orders.csv", "login,sku", "ann,pen")
		orders := input.Options{Inputs: []parsers.Input{{Path: path, Format: parsers.Mapped, Mapping: mapping}}}
		_, err := load.Run(t.Context(), load.Options{Graph: g, Resources: g.Resources(), Input: orders})
		must(t, err)
		all := g.Elements()
		p.catalog = all.Catalog
		p.drop(p.cellOf(all.Edges[0], atTarget))
		p.finds(orders, `orders.csv:2 half-edge: the "bought" edge from the vertex login="ann" (User) to the vertex sku="pen" (Item) `+
			"is stored only at its source")
	})
}

func TestAnEdgeListIsNamedWithTheLabelThatALoadWouldGive(t *testing.T) {
	withPeople(t, func(t *testing.T, p *people) {
		p.finds(input.Options{Key: "uid", Inputs: []parsers.Input{{Path: p.file("links.txt", "ann zoe"), Format: parsers.EdgeList}}},
			`missing: the key "zoe", which edges name, is not in the graph`,
			`links.txt:1 missing: the "link" edge from "ann" to "zoe" is not in the graph`)
		renamed := p.input
		renamed.SchemaFile = ""
		renamed.Renames = map[string]string{"knows": "met"}
		renamed.Inputs = renamed.Inputs[1:]
		p.finds(renamed,
			`e.csv:2 missing: the "met" edge from "ann" to "bob" is not in the graph`,
			`e.csv:3 missing: the "met" edge from "bob" to "cyd" is not in the graph`)
	})
}

func TestARecordWithoutALabelFitsAVertexThatWasThere(t *testing.T) {
	withPeople(t, func(t *testing.T, p *people) {
		labelIsDifferent := func(lines ...string) bool {
			found := false
			_, err := verify.Run(t.Context(), verify.Options{
				Graph: p, Resources: p.Resources(), AllowExtra: true,
				Input: input.Options{Key: "uid", Inputs: []parsers.Input{{Path: p.file("again.csv", lines...)}}},
				Difference: func(d compare.Difference) bool {
					found = found || strings.Contains(fmt.Sprint(d), "has the label")
					return true
				},
			})
			must(t, err)
			return found
		}
		if labelIsDifferent("~id,note", "ann,first") {
			t.Error("a record without a label differs")
		}
		if !labelIsDifferent("~id,~label,note", "ann,robot,first") {
			t.Error("a record with another label passes")
		}
	})
}
