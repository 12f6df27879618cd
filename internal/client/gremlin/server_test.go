//go:build servers

package gremlin_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/sync/errgroup"

	"jgload/internal/client/gremlin"
	"jgload/internal/testing/testgraph"
)

func dial(t *testing.T, config gremlin.Config) *gremlin.Client {
	t.Helper()
	client, err := gremlin.Dial(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}

func expect(t *testing.T, client *gremlin.Client, script string, bindings map[string]any, want ...any) {
	t.Helper()
	got, err := client.Submit(t.Context(), script, bindings)
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s: -want +got:\n%s", script, diff)
	}
}

func TestBindingsArriveWithTheirTypesAndComeBack(t *testing.T) {
	client := dial(t, gremlin.Config{URL: testgraph.URL()})
	for class, values := range map[string][]any{
		"Boolean":            {true},
		"String":             {"", "'\"${graph.close()}\\ <\x00\n城😀"},
		"Character":          {gremlin.Char("é")},
		"Byte":               {int8(-128)},
		"Short":              {int16(32767)},
		"Integer":            {int32(math.MinInt32)},
		"Long":               {int64(1), int64(1<<53 + 1), int64(math.MinInt64)},
		"Float":              {float32(0.1), float32(math.Inf(1))},
		"Double":             {2.0, 1e20, math.MaxFloat64, math.SmallestNonzeroFloat64, math.NaN(), math.Inf(-1)},
		"Date":               {time.UnixMilli(-1500)},
		"Instant":            {gremlin.Instant{Time: time.Unix(1, 999999999)}},
		"UUID":               {gremlin.UUID("123e4567-e89b-12d3-a456-426614174000")},
		"HeapByteBuffer":     {[]byte{0, 255}},
		"RelationIdentifier": {gremlin.RelationID("4r6-39s-69h-3c8")},
		"LinkedList":         {[]any{}, []any{nil, []any{int64(1)}}},
		"LinkedHashMap":      {map[string]any{"@type": "g:Int32", "@value": nil}},
	} {
		for _, value := range values {
			expect(t, client, "[x.getClass().simpleName, x]", map[string]any{"x": value}, class, value)
		}
	}
	expect(t, client, "[x.toString(), y.toString()]", map[string]any{"x": math.Copysign(0, -1), "y": map[int][]string{1: {"a"}}}, "-0.0", "[1:[a]]")

	for _, bad := range []any{"\xff", struct{}{}, []any{uint64(1)}} {
		if _, err := client.Submit(t.Context(), "x", map[string]any{"x": bad}); err == nil {
			t.Errorf("the binding %#v was sent", bad)
		}
	}
}

func TestResults(t *testing.T) {
	client := dial(t, gremlin.Config{URL: testgraph.URL()})
	expect(t, client, "[]", nil)
	expect(t, client, "null", nil, nil)
	expect(t, client, "[['a'] as Set, [(T.id): 1, (2L): Direction.IN, ([3L]): null], java.time.Duration.ofSeconds(1)]", nil,
		[]any{"a"},
		gremlin.Map{{gremlin.Token("id"), int32(1)}, {int64(2), gremlin.Token("IN")}, {[]any{int64(3)}, nil}},
		gremlin.Unknown{Type: "gx:Duration", Value: "PT1S"})
	expect(t, client, "__.inject('a', 'a').aggregate('x').cap('x')", nil, gremlin.Map{{"a", int64(2)}})
	expect(t, client, "Geoshape.point(1.5, -2)", nil, gremlin.Geoshape{Lat: 1.5, Lon: -2})
	expect(t, dial(t, gremlin.Config{URL: testgraph.URL(), OrderedMaps: true}), "[[b: 1L, a: 2L]]", nil, gremlin.Map{{"b", int64(1)}, {"a", int64(2)}})

	got, err := client.Submit(t.Context(), "Geoshape.circle(1, 2, 3)", nil)
	if err != nil || got[0].(gremlin.Geoshape).Geometry.(map[string]any)["type"] != "Circle" {
		t.Errorf("a circle gave %v, %v", got, err)
	}
	got, err = client.Submit(t.Context(), "(0..<2500).toList() + ['x' * 12_000_000]", nil)
	if err != nil || len(got) != 2501 || got[2499] != int32(2499) || len(got[2500].(string)) != 12_000_000 {
		t.Errorf("a long reply gave %d results, %v", len(got), err)
	}

	var into struct{ A int64 }
	if err := client.SubmitJSON(t.Context(), `'{"a": 9007199254740993}'`, nil, &into); err != nil || into.A != 1<<53+1 {
		t.Errorf("SubmitJSON gave %v, %v", into, err)
	}
	for _, script := range []string{"[]", "1", "'{'"} {
		if client.SubmitJSON(t.Context(), script, nil, &into) == nil {
			t.Errorf("SubmitJSON took the result of %s", script)
		}
	}
}

func TestElementsWithStringAndLargeIDs(t *testing.T) {
	graph := testgraph.New(t, "schema.default=default", "graph.set-vertex-id=true", "graph.allow-custom-vid-types=true")
	const large = int64(1) << 40
	graph.Query(t, `graph.addVertex(T.id, 'ann', T.label, 'person').tap { it.property('age', 7, 'by', 'me') }
		.addEdge('knows', graph.addVertex(T.id, large), 'weight', 0.5d); []`, map[string]any{"large": large})
	ids := graph.Query(t, "[g.E().next(), g.V('ann').properties().next()].collect { it.id().toString() }", nil)
	edgeID, propertyID := gremlin.RelationID(ids[0].(string)), gremlin.RelationID(ids[1].(string))

	ann := gremlin.Vertex{ID: "ann", Label: "person", Properties: map[string][]gremlin.VertexProperty{
		"age": {{ID: propertyID, Key: "age", Value: int32(7), Properties: map[string]any{"by": "me"}}},
	}}
	knows := gremlin.Edge{
		ID: edgeID, Label: "knows", Out: "ann", OutLabel: "person", In: large, InLabel: "vertex", Properties: map[string]any{"weight": 0.5},
	}
	expect(t, graph.Client, "g.V('ann')", nil, ann)
	expect(t, graph.Client, "g.E(x)", map[string]any{"x": edgeID}, knows)
	expect(t, graph.Client, "g.E().properties()", nil, gremlin.Property{Key: "weight", Value: 0.5})
	expect(t, graph.Client, "g.V('ann').as('a').out().path().by(T.id)", nil, gremlin.Path{Labels: [][]string{{"a"}, nil}, Objects: []any{"ann", large}})
}

func TestServerErrors(t *testing.T) {
	client := dial(t, gremlin.Config{URL: testgraph.URL()})
	for script, want := range map[string]string{
		`throw new IllegalStateException('two\n\tlines')`: "two lines",
		"g.V((":                              "Unexpected input",
		"throw new NullPointerException()":   "NullPointerException",
		"[[1] as byte[]]":                    "serializ",
		"throw new Exception('x' * 100_000)": "xxx...",
	} {
		_, err := client.Submit(t.Context(), script, nil)
		if _, ok := errors.AsType[*gremlin.ServerError](err); !ok || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s gave %.2000v", script, err)
		}
		expect(t, client, "'next'", nil, "next")
	}

	_, err := client.Submit(t.Context(), "Thread.sleep(600_000)", nil, gremlin.EvaluationTimeout(50*time.Millisecond))
	if serverErr, ok := errors.AsType[*gremlin.ServerError](err); !ok || serverErr.Code != 598 {
		t.Errorf("a slow script gave %v", err)
	}

	// The local server takes 10 MiB.
	_, err = client.Submit(t.Context(), "x.length()", map[string]any{"x": strings.Repeat("x", 11<<20)})
	if err == nil || !strings.Contains(err.Error(), "maxContentLength") {
		t.Errorf("a large request gave %v", err)
	}
	expect(t, client, "'next'", nil, "next")

	_, err = dial(t, gremlin.Config{URL: testgraph.URL(), Graph: "nowhere"}).Submit(t.Context(), "1", nil)
	if !errors.Is(err, gremlin.ErrUnknownGraph) || !strings.Contains(err.Error(), "--graph") {
		t.Errorf("an unknown graph gave %v", err)
	}
}

func TestConcurrentCallsGetTheirOwnReplies(t *testing.T) {
	client := dial(t, gremlin.Config{URL: testgraph.URL()})
	var group errgroup.Group
	group.SetLimit(8)
	for i := range int64(100) {
		group.Go(func() error {
			got, err := client.Submit(context.Background(), "x", map[string]any{"x": i})
			if err == nil && got[0] != i {
				t.Errorf("call %d got %v", i, got)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Error(err)
	}
}
