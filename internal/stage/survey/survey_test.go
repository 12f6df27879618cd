package survey_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"jgload/internal/change"
	"jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/report"
	"jgload/internal/spill"
	"jgload/internal/stage/survey"
	"jgload/internal/store"
	"jgload/internal/testing/graphtest"
	"jgload/internal/work"
	"jgload/schema"
)

const vertexCount, edgeCount, labelCount = 2000, 45_000, 60

func declare(g *graphtest.Graph) *janus.Catalog {
	want := &schema.Schema{
		PropertyKeys:        []schema.PropertyKey{{Name: "uid", Type: schema.Long}, {Name: "year", Type: schema.Long}},
		Indexes:             []schema.Index{{Name: "byYear", Keys: []string{"year"}, Element: schema.Edge}},
		VertexLabelSettings: map[string]schema.Settings{"L1": {Partitioned: true}},
	}
	for i := range labelCount {
		want.VertexLabels = append(want.VertexLabels, fmt.Sprint("L", i))
		want.EdgeLabels = append(want.EdgeLabels, schema.EdgeLabel{Name: fmt.Sprint("e", i), Settings: schema.Settings{Unidirected: i == 0}})
	}
	g.Declare(want)
	return g.Catalog()
}

// randomGraph writes a skewed graph with more routes than a worker holds, and counts it in the plainest way.
// Some vertices are partitioned, and every fiftieth is never written, which makes it a ghost if it has an edge's cell.
func randomGraph(g *graphtest.Graph) *report.Graph {
	catalog := declare(g)
	random := rand.New(rand.NewPCG(1, 2))
	skewed := func(n int) int { return int(float64(n) * random.Float64() * float64(random.IntN(4)) / 3) }
	long := func(key string, n int) []janus.Property {
		value := janus.AppendValue(nil, &janus.Value{Type: schema.Long, Int: int64(n)})
		return []janus.Property{{Key: catalog.Key(key), Value: value, Relation: g.NewID(janus.RelationIDs)}}
	}
	exists := func(i int) bool { return i%50 != 1 }
	ids, vertices := make([]uint64, vertexCount), make([]report.Vertex, vertexCount)
	anyPiece := func(i int) uint64 {
		pieces := g.Settings.IDLayout().Pieces(ids[i])
		return pieces[random.IntN(len(pieces))]
	}
	want := &report.Graph{Shape: &report.Shape{IsOfGraph: true}}
	routes, years := map[report.Route]int64{}, map[string]int64{}
	g.Commit(func(e *change.Encoder) {
		for i := range vertices {
			label := catalog.VertexLabel(fmt.Sprint("L", i%labelCount))
			ids[i] = g.NewID(label.Namespace())
			vertices[i] = report.Vertex{Label: label.Name, Property: "uid", Key: fmt.Sprint(i), Value: fmt.Sprint(i), ID: fmt.Sprint(ids[i])}
			if exists(i) {
				v := janus.Vertex{ID: ids[i], Label: label, ExistsRelation: 1, LabelRelation: 2, Properties: long("uid", i)}
				e.Vertex(change.Vertex{New: &v})
			}
		}
		for range edgeCount {
			from, to, year := random.IntN(vertexCount-100), skewed(vertexCount-100), skewed(100)
			label := catalog.EdgeLabel(fmt.Sprint("e", random.IntN(labelCount)))
			e.Edge(change.Edge{New: &janus.Edge{
				Label: label, Relation: g.NewID(janus.RelationIDs), Out: anyPiece(from), In: anyPiece(to), Properties: long("year", year),
			}})
			years[fmt.Sprint(year)]++
			vertices[from].Out++
			if label.Name != "e0" {
				vertices[to].In++
			}
			route := report.Route{Source: vertices[from].Label, Label: label.Name}
			if exists(to) {
				route.Target = vertices[to].Label
			}
			if exists(from) {
				routes[route]++
			}
		}
	})
	var existing []report.Vertex
	for i, v := range vertices {
		if exists(i) {
			existing = append(existing, v)
		} else if v.Degree() > 0 {
			want.GhostVertices++
		}
	}
	addVertices(want, existing)
	addRoutes(want, routes)
	addIndex(want, years)
	want.Keys = []report.Key{
		{Name: "uid", Type: "Long", Cardinality: "SINGLE", Vertices: want.Vertices, Values: want.Vertices},
		{Name: "year", Type: "Long", Cardinality: "SINGLE", Edges: want.Edges},
	}
	return want
}

func commonestFirst(counts map[string]int64) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
}

// addVertices takes them in order of key.
func addVertices(want *report.Graph, vertices []report.Vertex) {
	slices.SortStableFunc(vertices, func(a, b report.Vertex) int {
		return cmp.Or(cmp.Compare(b.Degree(), a.Degree()), cmp.Compare(a.Label, b.Label))
	})
	size := func(n int64) int { return bits.Len64(uint64(n)) }
	shape, labels := want.Shape, map[string]int64{}
	want.Vertices = int64(len(vertices))
	shape.Largest = vertices[:20]
	shape.Degrees = make([]report.Degrees, size(vertices[0].Degree())+1)
	for _, v := range vertices {
		labels[v.Label]++
		shape.Degrees[size(v.Degree())].Both++
		shape.Degrees[size(v.Out)].Out++
		shape.Degrees[size(v.In)].In++
		shape.Heavy += min(v.Degree()/report.Heavy, 1)
	}
	for _, name := range commonestFirst(labels) {
		shape.Labels = append(shape.Labels, report.Label{Name: name, Vertices: labels[name]})
	}
}

func addRoutes(want *report.Graph, counts map[report.Route]int64) {
	var routes []report.Route
	labels := map[string]int64{}
	for route, count := range counts {
		route.Edges = count
		routes = append(routes, route)
		labels[route.Label] += count
		want.Edges += count
		if route.Target == "" {
			want.DanglingEdges += count
		}
	}
	slices.SortFunc(routes, func(a, b report.Route) int {
		return cmp.Or(
			cmp.Compare(b.Edges, a.Edges), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Label, b.Label), cmp.Compare(a.Target, b.Target),
		)
	})
	want.Shape.Routes = routes[:1000]
	want.Shape.AllRoutes = int64(len(routes))
	for _, name := range commonestFirst(labels) {
		want.EdgeLabels = append(want.EdgeLabels, report.EdgeLabel{Name: name, Edges: labels[name]})
	}
}

func addIndex(want *report.Graph, years map[string]int64) {
	ix := report.Index{Name: "byYear", Keys: []string{"year"}, Entries: edgeCount, Values: int64(len(years))}
	ix.Heavy = years["0"] / report.Heavy
	for _, year := range commonestFirst(years)[:5] {
		ix.Shared = append(ix.Shared, report.Value{Text: year, Entries: years[year]})
	}
	want.Shape.Indexes = []report.Index{ix}
	want.Indexes = []report.IndexSize{{
		Name: ix.Name, Kind: report.Composite, On: "edge", Keys: ix.Keys, State: "ENABLED",
		Entries: &ix.Entries, Values: &ix.Values, Shared: ix.Shared,
	}}
}

func sizeOf(cells []store.Cell) (size int64) {
	rows := map[string]bool{}
	for _, c := range cells {
		size += int64(len(c.Column) + len(c.Value))
		rows[string(c.Key)] = true
	}
	for key := range rows {
		size += int64(len(key))
	}
	return size
}

func TestTheFiguresAreExactInAnyMemory(t *testing.T) {
	g := graphtest.New(t)
	want := randomGraph(g)
	want.Indexes[0].Bytes = new(sizeOf(g.Cells(janus.GraphIndex)))
	if shape := want.Shape; shape.Heavy == 0 || shape.HeavyValues() == 0 || shape.AllRoutes < 1<<14 || want.DanglingEdges == 0 {
		t.Fatalf("the graph is too tame: %d heavy vertices, %d heavy values, %d routes", shape.Heavy, shape.HeavyValues(), shape.AllRoutes)
	}
	for name, space := range map[string]*work.Space{
		"ample":  {Workers: 1, Area: 64 << 20, MaxBins: 64},
		"scarce": {Workers: 3, Area: 16 << 10, MaxBins: 8}, // bins are split more than once, and pieces sorted on disk
	} {
		t.Run(name, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			space.Store = spill.NewStore(spill.Options{Dir: t.TempDir(), PageSize: 32 << 10, Memory: space.Area})
			defer space.Close()
			opened, err := g.Open(t.Context(), graph.ToRead, nil)
			must(err)
			s := survey.New(space, survey.Source{
				Cells: opened.Cells, Info: opened.Info, Ranges: store.SplitRing(4), Keys: []*janus.RelationType{opened.Info.Catalog.Key("uid")},
			})
			must(s.ScanElements(t.Context()))
			must(s.ScanIndexes(t.Context()))
			space.Done.Store(0)
			got, err := s.Join(t.Context())
			must(err)
			if diff := gocmp.Diff(want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			if done := space.Done.Load(); done != s.JoinSteps() {
				t.Errorf("the progress ends at %d of %d", done, s.JoinSteps())
			}
		})
	}
}
