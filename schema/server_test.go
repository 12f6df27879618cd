//go:build servers

package schema

import (
	"testing"

	"jgload/internal/testing/testgraph"
)

// quickLog makes instances acknowledge an index within a second in place of ten.
var quickLog = []string{"log.janusgraph.read-interval=100", "log.janusgraph.send-delay=0", "log.janusgraph.read-lag-time=500"}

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
