package schema

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"jgload/internal/testing/testgraph"
)

// quickLog makes instances acknowledge an index within a second in place of ten.
var quickLog = []string{"log.janusgraph.read-interval=100", "log.janusgraph.send-delay=0", "log.janusgraph.read-lag-time=500"}

func mustParse(t testing.TB, text string) *Schema {
	t.Helper()
	s, err := parse("schema.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func open(t *testing.T, settings ...string) (*testgraph.Graph, *Graph) {
	t.Helper()
	server := testgraph.New(t, append(settings, quickLog...)...)
	graph, err := Connect(t.Context(), server.URL, server.Name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { graph.Close() })
	return server, graph
}

func mustApply(t *testing.T, graph *Graph, text string) []string {
	t.Helper()
	changes, err := graph.Apply(t.Context(), mustParse(t, text), ApplyOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return lines(changes)
}

func mustPlan(t *testing.T, graph *Graph, text string) []string {
	t.Helper()
	changes, err := graph.Plan(t.Context(), mustParse(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return lines(changes)
}

func mustDump(t *testing.T, graph *Graph) *Schema {
	t.Helper()
	s, err := graph.Dump(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func lines(changes []Change) []string {
	var lines []string
	for _, change := range changes {
		lines = append(lines, change.String())
	}
	return lines
}

func text(t interface{ Fatal(...any) }, s *Schema) string {
	var out strings.Builder
	if err := s.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var compareSchemas = cmp.Options{cmpopts.IgnoreUnexported(Schema{}), cmpopts.EquateEmpty()}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, compareSchemas); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func failsWith[E error](t *testing.T, err error, parts ...string) {
	t.Helper()
	if _, ok := errors.AsType[E](err); !ok {
		t.Fatalf("got the error %v, want a %T", err, *new(E))
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
}
