package sync

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jgload/internal/change"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/source/mysql"
	"jgload/internal/step/input"
	"jgload/internal/store/memory"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/load"
	"jgload/parsers"
	"jgload/schema"
)

// Users have the ids 1 to 9, orders 11 to 19, and products 21 to 29.
var shopSchema = &schema.Schema{
	VertexLabels: []string{"User", "Order", "Product"},
	EdgeLabels:   []schema.EdgeLabel{{Name: "placed"}, {Name: "contains"}, {Name: "likes"}},
	PropertyKeys: []schema.PropertyKey{
		{Name: "uid", Type: schema.Long}, {Name: "name", Type: schema.String}, {Name: "email", Type: schema.String},
		{Name: "tag", Type: schema.String, Cardinality: schema.Set}, {Name: "amount", Type: schema.Integer},
	},
	Indexes: []schema.Index{{Name: "byUID", Keys: []string{"uid"}, Unique: true}, {Name: "byEmail", Keys: []string{"email"}, Unique: true}},
}

func column(name string) parsers.MappedProperty {
	return parsers.MappedProperty{Name: name, Cell: parsers.Cell{Column: name}}
}

func vertexOf(label, keyColumn string, values ...parsers.MappedProperty) parsers.MappedVertex {
	key := parsers.MappedProperty{Name: "uid", Cell: parsers.Cell{Column: keyColumn}}
	return parsers.MappedVertex{Name: label, Label: parsers.Cell{Value: label}, Key: "uid", Properties: append(values, key)}
}

func users() Source {
	user := vertexOf("User", "id", column("name"), column("email"))
	return Source{Table: "users", Mapping: &parsers.Mapping{Vertices: []parsers.MappedVertex{user}}}
}

// orders looks its buyers up, unless it createsBuyers. Its products are shared among its rows.
func orders(createsBuyers bool) Source {
	buyer := vertexOf("User", "buyer")
	buyer.LookUp = !createsBuyers
	amount := parsers.MappedProperty{Name: "amount", Cell: parsers.Cell{Column: "amount", Type: schema.Integer}}
	return Source{Table: "orders", Mapping: &parsers.Mapping{
		Vertices: []parsers.MappedVertex{vertexOf("Order", "id"), buyer, vertexOf("Product", "product", column("tag"))},
		Edges: []parsers.MappedEdge{
			{Label: parsers.Cell{Value: "placed"}, From: []string{"User"}, To: []string{"Order"}},
			{
				Label: parsers.Cell{Value: "contains"}, From: []string{"Order"}, To: []string{"Product"},
				Properties: []parsers.MappedProperty{amount},
			},
		},
	}}
}

// rig is a shop, and a graph that syncs keep equal to it.
type rig struct {
	t *testing.T
	*shop
	graph   *graphtest.Graph
	opt     Options
	notices []string
}

func withRig(t *testing.T, sources []Source, test func(*rig)) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		g.Declare(shopSchema)
		test(newRig(t, g, sources))
	})
}

func newRig(t *testing.T, g *graphtest.Graph, sources []Source) *rig {
	r := &rig{t: t, shop: newShop(), graph: g}
	r.opt = Options{Graph: g, Resources: g.Resources(), Sources: sources, UntilCaughtUp: true}
	r.opt.Resources.Notice = func(text string) { r.notices = append(r.notices, text) }
	r.opt.Input = input.Options{MySQL: "sync@tcp(db)/shop", Policies: input.Policies{OnMissingVertex: rules.Skip}}
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("%v, after the notices %q", err, r.notices)
	}
}

// try runs the sync until it has caught up, with some changes to its options.
func (r *rig) try(changes ...func(*Options)) (*Result, error) {
	opt := r.opt
	for _, change := range changes {
		change(&opt)
	}
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute) // of the bubble's clock
	defer cancel()
	return runOn(ctx, opt, r.connect)
}

func (r *rig) sync(changes ...func(*Options)) *Result {
	r.t.Helper()
	result, err := r.try(changes...)
	r.must(err)
	return result
}

// syncWithACut has the graph's connections fail once, after so many changes.
func (r *rig) syncWithACut(changes int) {
	r.t.Helper()
	r.graph.InterruptAfter(changes)
	_, err := r.try()
	r.graph.InterruptAfter(-1)
	if errors.Is(err, memory.ErrInterrupted) { // before the sync had its position, so it has not reconnected
		_, err = r.try()
	}
	r.must(err)
}

func resnapshot(opt *Options) { opt.Resnapshot = true }

func only(source Source) func(*Options) { return func(opt *Options) { opt.Sources = []Source{source} } }

func (r *rig) hasSaid(text string) bool {
	return slices.ContainsFunc(r.notices, func(notice string) bool { return strings.Contains(notice, text) })
}

// loadInto loads the rows that the shop has now.
func (r *rig) loadInto(g *graphtest.Graph) {
	r.t.Helper()
	opt := load.Options{Graph: g, Resources: g.Resources(), Input: input.Options{MaxErrors: -1}}
	opt.Input.OnMissingVertex = rules.Skip
	for _, source := range r.opt.Sources {
		file, err := os.Create(filepath.Join(r.t.TempDir(), source.Table))
		r.must(err)
		defer file.Close()
		_, err = r.Copy(r.t.Context(), mysql.Source{SQL: parsers.SQL{Table: source.Table}, Columns: source.Mapping.UsedColumns()}, file)
		r.must(err)
		in := parsers.Input{Path: source.Table, Format: parsers.Mapped, Mapping: source.Mapping, Content: file}
		opt.Input.Inputs = append(opt.Input.Inputs, in)
	}
	_, err := load.Run(r.t.Context(), opt)
	r.must(err)
}

// wantALoad fails unless the graph is whole, and has just what a load of the rows gives and some further elements.
func (r *rig) wantALoad(further ...string) {
	r.t.Helper()
	fresh := graphtest.New(r.t)
	fresh.Declare(shopSchema)
	r.loadInto(fresh)
	want := slices.Sorted(slices.Values(append(fresh.Elements().Lines("uid"), further...)))
	got := r.graph.Elements().Lines("uid")
	if damage := r.graph.Damage(); !slices.Equal(got, want) || len(damage) > 0 {
		r.t.Fatalf("after %d transactions the graph has\n%s\nwith the damage %q; want\n%s",
			len(r.log), strings.Join(got, "\n"), damage, strings.Join(want, "\n"))
	}
}

// like adds an edge as an application would.
func (r *rig) like(from, to string) {
	all := r.graph.Elements()
	edge := &janus.Edge{
		Label: all.Catalog.EdgeLabel("likes"), Relation: r.graph.NewID(janus.RelationIDs),
		Out: all.Find("uid", from).ID, In: all.Find("uid", to).ID,
	}
	r.graph.Commit(func(e *change.Encoder) { e.Edge(change.Edge{New: edge}) })
}

// edgeIDs returns those of all edges, in order.
func (r *rig) edgeIDs() (ids []uint64) {
	for _, edge := range r.graph.Elements().Edges {
		ids = append(ids, edge.Relation)
	}
	return slices.Sorted(slices.Values(ids))
}
