package documents_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/change"
	"jgload/internal/definitions"
	"jgload/internal/document"
	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/stage/documents"
	"jgload/internal/store"
	"jgload/internal/testing/graphtest"
	"jgload/schema"
)

// rig is a graph in memory whose vertices have the keys a and b in a mixed index, and an application that writes as JanusGraph does.
type rig struct {
	t      *testing.T
	cells  *graphtest.Watched
	graph  *graph.Graph
	index  *janus.Index
	server *searchServer
	// vertices are those that the graph has now.
	vertices map[uint64]*janus.Vertex
}

func newRig(t *testing.T, cells *graphtest.Graph, prefersScans bool) *rig {
	cells.Declare(&schema.Schema{PropertyKeys: []schema.PropertyKey{{Name: "a", Type: schema.Long}, {Name: "b", Type: schema.Long}}})
	r := &rig{t: t, cells: &graphtest.Watched{Graph: cells, Ranges: 4}, vertices: map[uint64]*janus.Vertex{}}
	var err error
	r.graph, err = r.cells.Open(t.Context(), graph.ToWrite, nil)
	r.must(err)
	all := &r.graph.Info.Definitions
	mixed := definitions.Index{Ref: definitions.Ref{Name: "byAll"}, On: janus.OnVertex, Backend: "search"}
	for _, key := range all.Keys {
		mixed.Fields = append(mixed.Fields, definitions.Field{Ref: key.Ref, Status: definitions.Enabled, MappedName: key.Name})
	}
	all.Indexes = append(all.Indexes, mixed)
	all.ElasticBackends = []string{"search"}
	r.graph.Info.Catalog = janus.NewCatalog(all)
	r.must(r.graph.Info.LinkCatalog(nil))
	r.index = r.graph.Info.Catalog.Indexes[0]
	r.server = &searchServer{turn: make(chan struct{}, 1), held: map[store.Element]values{}}
	r.graph.Search = r.server
	r.graph.PrefersScans = prefersScans
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// values are those of a vertex, or of its document.
type values map[string]int64

func valuesOf(v *janus.Vertex) values {
	found := values{}
	for _, p := range v.Properties {
		value, _ := janus.ReadValue(schema.Long, p.Value)
		found[p.Key.Name] = value.Int
	}
	return found
}

// store writes only the cells of a vertex, as a load does. Without values it drops the vertex.
func (r *rig) store(id uint64, with values) {
	old := r.vertices[id]
	var final *janus.Vertex
	delete(r.vertices, id)
	if with != nil {
		final = &janus.Vertex{ID: id, ExistsRelation: r.cells.NewID(janus.RelationIDs)}
		for name, n := range with {
			final.Properties = append(final.Properties, janus.Property{
				Key: r.graph.Info.Catalog.Key(name), Relation: r.cells.NewID(janus.RelationIDs),
				Value: janus.AppendValue(nil, &janus.Value{Type: schema.Long, Int: n}),
			})
		}
		r.vertices[id] = final
	}
	r.cells.Commit(func(e *change.Encoder) { e.Vertex(change.Vertex{Old: old, New: final}) })
}

// load stores so many vertices, and returns their ids.
func (r *rig) load(vertices int) (ids []uint64) {
	for i := range int64(vertices) {
		ids = append(ids, r.cells.NewID(janus.VertexIDs))
		r.store(ids[i], values{"a": i, "b": -i})
	}
	return ids
}

// set has the application change one value, and then only that field. A negative one removes it.
func (r *rig) set(id uint64, key string, value int64) {
	if r.vertices[id] == nil {
		return
	}
	e := store.Element{Vertex: id}
	final := valuesOf(r.vertices[id])
	if value < 0 {
		delete(final, key)
		delete(r.server.held[e], key)
	} else {
		final[key] = value
		held := values{}
		maps.Copy(held, r.server.held[e])
		held[key] = value
		r.server.held[e] = held
	}
	r.store(id, final)
}

func (r *rig) drop(id uint64) {
	r.store(id, nil)
	delete(r.server.held, store.Element{Vertex: id})
}

func (r *rig) do(steps func(context.Context, *job.Run) error) error {
	_, err := job.Do(r.t.Context(), r.cells.Resources(), steps)
	return err
}

func (r *rig) renewal() documents.Renewal {
	lease := &ledger.Lease{}
	lease.Bind(func(context.Context) error { return nil })
	return documents.Renewal{Lease: lease, Since: r.graph.Info.Settings.WriteTime(time.Now())}
}

func (r *rig) renew(ids []uint64, opt documents.Renewal) error {
	return r.do(func(ctx context.Context, run *job.Run) error {
		due := documents.NewSet(run.Space, []*janus.Index{r.index})
		for i, id := range ids {
			due.AddTo(i%run.Space.Workers, r.index, store.Element{Vertex: id})
		}
		return due.Renew(ctx, run, r.graph, opt)
	})
}

// renewAsNew spells the documents before an action, which stands for the time in which a job writes its cells.
func (r *rig) renewAsNew(ids []uint64, meanwhile func()) error {
	return r.do(func(ctx context.Context, run *job.Run) error {
		opened, err := r.graph.OpenAllMixed(ctx, []*janus.Index{r.index})
		r.must(err)
		due := documents.NewSet(run.Space, []*janus.Index{r.index})
		for i, id := range ids {
			due.AddNew(i%run.Space.Workers, opened, store.Element{Vertex: id}, janus.OnVertex, janus.DefaultLabel, r.vertices[id].Properties)
		}
		opt := r.renewal()
		opt.Mark = r.graph.Marks.WriteMark(ctx)
		meanwhile()
		return due.Renew(ctx, run, r.graph, opt)
	})
}

// expectRight takes a document without values for none.
func (r *rig) expectRight() {
	r.t.Helper()
	want := map[store.Element]values{}
	for id, v := range r.vertices {
		want[store.Element{Vertex: id}] = valuesOf(v)
	}
	got := maps.Clone(r.server.held)
	isBlank := func(e store.Element, v values) bool { return len(v) == 0 && r.vertices[e.Vertex] != nil }
	maps.DeleteFunc(want, isBlank)
	maps.DeleteFunc(got, isBlank)
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Errorf("the index differs from the graph (-graph +index):\n%s", diff)
	}
	if r.server.unpublished > 0 {
		r.t.Errorf("%d documents are not searchable", r.server.unpublished)
	}
}

// searchServer has one index.
type searchServer struct {
	turn chan struct{} // The bubble's clock would stand still for a mutex.
	held map[store.Element]values
	// beforeWrite runs while a request is on its way.
	beforeWrite func([]store.Document) error
	refuses     store.Element

	written, unpublished int
}

func (s *searchServer) lock() (unlock func()) {
	s.turn <- struct{}{}
	return func() { <-s.turn }
}

func (s *searchServer) Reach(context.Context, string) error { return nil }

func (s *searchServer) Open(context.Context, *document.Format) (store.SearchIndex, error) {
	return s, nil
}

func (s *searchServer) Write(_ context.Context, all []store.Document) (refused error) {
	defer s.lock()()
	if s.beforeWrite != nil {
		if err := s.beforeWrite(all); err != nil {
			return err
		}
	}
	for _, d := range all {
		if d.Element == s.refuses {
			refused = store.Refused{{Element: d.Element, Reason: "out of range"}}
			continue
		}
		s.written++
		s.unpublished++
		delete(s.held, d.Element)
		if len(d.Source) == 0 {
			continue
		}
		var held values
		if err := json.Unmarshal(d.Source, &held); err != nil {
			return fmt.Errorf("%s: %w", d.Source, err)
		}
		s.held[d.Element] = held
	}
	return refused
}

func (s *searchServer) Read(_ context.Context, elements []store.Element, yield func(int, []byte) error) error {
	defer s.lock()()
	for i, e := range elements {
		if held, isHeld := s.held[e]; isHeld {
			source, _ := json.Marshal(held)
			if err := yield(i, source); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *searchServer) List(ctx context.Context, yield func(store.Document) error) error {
	all := slices.Collect(maps.Keys(s.held))
	return s.Read(ctx, all, func(i int, source []byte) error { return yield(store.Document{Element: all[i], Source: source}) })
}

func (s *searchServer) Publish(context.Context) error {
	s.unpublished = 0
	return nil
}
