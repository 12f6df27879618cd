//go:build servers

package acceptance

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/testing/testgraph"
	"jgload/internal/testing/testservers"
)

const defaultKey = "bulkLoader.vertex.id"

var (
	//go:embed testdata/snapshot.groovy
	snapshotScript string
	//go:embed testdata/build.groovy
	buildScript string
	//go:embed testdata/edit.groovy
	editScript string
)

// graph is a fresh graph with a folder for its input files.
type graph struct {
	*testgraph.Graph
	t           *testing.T
	dir         string
	keyProperty string // names the vertices in a snapshot
	stdin       io.Reader
	sortLists   bool // a snapshot hides the order of each LIST
}

func newGraph(t *testing.T, settings ...string) *graph {
	t.Helper()
	// The server waits for new id blocks in each partition that it writes to.
	settings = append([]string{"ids.num-partitions=1"}, settings...)
	return &graph{Graph: testgraph.New(t, settings...), t: t, dir: t.TempDir(), keyProperty: defaultKey}
}

// ownGraphOf is the graph that a server was started with. It has no keyspace, so a snapshot does not count its cells.
func ownGraphOf(t *testing.T, server *testservers.JanusGraph) *graph {
	client, err := gremlin.Dial(t.Context(), gremlin.Config{URL: server.URL})
	must(t, err)
	t.Cleanup(func() { client.Close() })
	return &graph{Graph: &testgraph.Graph{URL: server.URL, Name: "graph", Client: client}, t: t, dir: t.TempDir(), keyProperty: defaultKey}
}

// subtest shares the graph, which is slow to open, with a test that has a folder of its own.
func (g *graph) subtest(name string, test func(g *graph)) {
	g.t.Run(name, func(t *testing.T) {
		test(&graph{Graph: g.Graph, t: t, dir: t.TempDir(), keyProperty: g.keyProperty})
	})
}

// file writes the lines and returns the name.
func (g *graph) file(name string, lines ...string) string {
	g.t.Helper()
	must(g.t, os.WriteFile(filepath.Join(g.dir, name), []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return name
}

func (g *graph) applySchema(yaml string) {
	g.t.Helper()
	g.run(0, "schema", "apply", g.file("schema.yaml", yaml))
}

func (g *graph) query(script string) []any {
	g.t.Helper()
	return g.Query(g.t, script, map[string]any{"keyProperty": g.keyProperty})
}

// answers compares the results of a script, joined by spaces.
func (g *graph) answers(script, want string) {
	g.t.Helper()
	if got := strings.TrimSuffix(fmt.Sprintln(g.query(script)...), "\n"); got != want {
		g.t.Errorf("%s\n got %s\nwant %s", script, got, want)
	}
}

func (g *graph) dropEverything() {
	g.t.Helper()
	g.query("g.V().drop().iterate()")
	g.holds()
}

// schemaText is JanusGraph's own account of the schema.
func (g *graph) schemaText() string {
	g.t.Helper()
	text := g.query("def m = graph.openManagement(); try { m.printSchema() } finally { m.rollback() }")[0].(string)
	return strings.Join(slices.Sorted(strings.Lines(text)), "")
}

// snapshot is the graph as JanusGraph reads it. An element is `label:key name=value|value` or
// `label:key -label-> label:key name=value`.
type snapshot struct {
	Elements, Indexes, Faults []string
	VertexIDs, RelationIDs    []int64
}

// snapshot fails the test unless ids are unique, both ends of each edge agree, and each index has exactly its entries.
func (g *graph) snapshot() snapshot {
	g.t.Helper()
	s := g.inspect()
	if len(s.Faults) > 0 {
		g.t.Errorf("the graph contradicts itself:\n%s", firstLines(s.Faults))
	}
	return s
}

func (g *graph) inspect() (s snapshot) {
	g.t.Helper()
	text := g.Query(g.t, groovy.Store+snapshotScript,
		map[string]any{"keyProperty": g.keyProperty, "keyspace": g.Keyspace, "sortLists": g.sortLists})[0].(string)
	must(g.t, json.Unmarshal([]byte(text), &s))
	return s
}

func (g *graph) holds(elements ...string) {
	g.t.Helper()
	sameLines(g.t, "the graph", elements, g.snapshot().Elements)
}

// gained checks that the graph is as it was before, with these elements added.
func (g *graph) gained(before snapshot, elements ...string) {
	g.t.Helper()
	g.holds(slices.Concat(before.Elements, elements)...)
}

// untouched checks that the action changes neither data nor schema.
func (g *graph) untouched(action func()) {
	g.t.Helper()
	before, schema := g.snapshot(), g.schemaText()
	action()
	after := g.snapshot()
	sameGraph(g.t, "the graph", before, after)
	sameLines(g.t, "the list of relation ids", before.RelationIDs, after.RelationIDs)
	sameLines(g.t, "the schema", strings.Split(schema, "\n"), strings.Split(g.schemaText(), "\n"))
}

func sameGraph(t *testing.T, what string, want, got snapshot) {
	t.Helper()
	sameLines(t, what, slices.Concat(want.Elements, want.Indexes), slices.Concat(got.Elements, got.Indexes))
}

// sameLines ignores order, but not repeats.
func sameLines[T cmp.Ordered](t *testing.T, what string, want, got []T) {
	t.Helper()
	if missing, extra := without(want, got), without(got, want); len(missing)+len(extra) > 0 {
		t.Errorf("%s lacks %d:\n%sand has %d too many:\n%s", what, len(missing), firstLines(missing), len(extra), firstLines(extra))
	}
}

func without[T cmp.Ordered](lines, others []T) (rest []T) {
	count := map[T]int{}
	for _, line := range others {
		count[line]++
	}
	for _, line := range lines {
		if count[line]--; count[line] < 0 {
			rest = append(rest, line)
		}
	}
	slices.Sort(rest)
	return rest
}

func firstLines[T any](lines []T) (text string) {
	for _, line := range lines[:min(len(lines), 5)] {
		text += fmt.Sprintf("\t%#v\n", line)
	}
	return text
}

type reject struct {
	File, Reason, Text string
	Line               int
}

// rejected checks the places, as FILE:LINE, in the last load's rejects, and returns them by place.
func (g *graph) rejected(places ...string) map[string]reject {
	g.t.Helper()
	data, err := os.ReadFile(filepath.Join(g.dir, "rejects.jsonl"))
	must(g.t, err)
	var got []string
	byPlace := map[string]reject{}
	for line := range strings.Lines(string(data)) {
		var r reject
		if err := json.Unmarshal([]byte(line), &r); err != nil || r.Reason == "" || r.Text == "" {
			g.t.Errorf("the reject %s is incomplete: %v", line, err)
		}
		place := fmt.Sprintf("%s:%d", r.File, r.Line)
		got, byPlace[place] = append(got, place), r
	}
	sameLines(g.t, "the list of rejects", places, got)
	return byPlace
}
