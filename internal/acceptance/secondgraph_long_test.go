//go:build long

package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/client/gremlin"
	"jgload/internal/local"
	"jgload/internal/testing/testgraph"
	"jgload/internal/testing/testservers"
)

// TestTwoLocalGraphs is one story, since each start of the servers costs seconds.
func TestTwoLocalGraphs(t *testing.T) {
	shared, err := local.DefaultHome()
	must(t, err)
	home, port := t.TempDir(), testservers.FreePort(t)
	must(t, os.Symlink(filepath.Join(shared, "lib"), filepath.Join(home, "lib")))
	t.Setenv("JGLOAD_HOME", home)
	t.Cleanup(func() { must(t, exec.Command(binary, "local", "down").Run()) })

	url := local.Ports{Gremlin: port}.GremlinURL()
	named := func(name string) *graph {
		return &graph{Graph: &testgraph.Graph{URL: url, Name: name}, t: t, dir: t.TempDir(), keyProperty: defaultKey}
	}
	first, second := named("graph"), named("Order") // CQL has no such keyspace
	jgloadLocal := func(code int, variables []string, args ...string) *process {
		t.Helper()
		return first.startBare(variables, binary, with([]string{"local"}, args...)...).exits(code)
	}
	counts := func(want string) {
		t.Helper()
		client, err := gremlin.Dial(t.Context(), gremlin.Config{URL: url})
		must(t, err)
		defer client.Close()
		got, err := client.Submit(t.Context(), "[g, Order_traversal].collectMany { [it.V().count().next(), it.E().count().next()] }", nil)
		if err != nil || fmt.Sprint(got) != want {
			t.Fatalf("the graphs have %v vertices and edges, %v; want %s", got, err, want)
		}
	}

	t.Log("The first up may add a graph, with settings of its own.")
	index := "index.search.directory=" + t.TempDir()
	up := []string{"up", "--graph", second.Name, "--set", "index.search.backend=lucene", "--set", index,
		"--cassandra-heap=768m", "--janusgraph-heap=512m", fmt.Sprint("--gremlin-port=", port)}
	for _, server := range []string{"cql", "storage", "jmx"} {
		up = append(up, fmt.Sprintf("--%s-port=%d", server, testservers.FreePort(t)))
	}
	if p := jgloadLocal(0, nil, up...); !strings.Contains(p.stdout.String(), "Order, in the keyspace graph_order") {
		t.Fatalf("the status lacks the graph: %v", p)
	}
	jgloadLocal(2, nil, "up", "--graph", "order").says("only in case")
	jgloadLocal(2, nil, "up", "--set", index).says("indexes of the graph Order")

	t.Log("A graph that cannot open is not kept, and nor are its settings.")
	jgloadLocal(1, nil, "up", "--graph", "third", "--set", "index.search.backend=nothing").says("add the graph third")
	jgloadLocal(0, nil, "up", "--job", first.file("job.yaml", "graph: third"))

	t.Log("Every engine and verb reaches the graph that it is given.")
	first.applySchema(chainSchema)
	first.load(0, first.writeChain(0, 3, 1)...)
	second.applySchema(chainSchema)
	for i, engine := range [][]string{byImport, byStream, byCQL, byGremlin} {
		second.load(0, with(second.writeChain(5*i, 5, 2), engine...)...)
	}
	counts("[3 3 20 40]")
	second.run(0, "export", "--out", "backup")
	third := named("third")
	third.run(0, "restore", filepath.Join(second.dir, "backup"))
	if p := third.run(0, "query", "g.E().count()"); p.stdout.String() != "40\n" {
		t.Errorf("want 40: %v", p)
	}
	second.stdin = strings.NewReader("g.V().connectedComponent().values(ConnectedComponentVertexProgram.COMPONENT).dedup().count()\n")
	if p := second.run(0, "console"); p.stdout.String() != "==>4\n" {
		t.Errorf("want ==>4: %v", p)
	}

	t.Log("A reset of one graph, and a removal, leave the others alone.")
	jgloadLocal(0, nil, "remove", "third")
	third.run(2, "query", "1").says("unknown graph", "local up --graph")
	counts("[3 3 20 40]")
	jgloadLocal(0, []string{"JGLOAD_GRAPH=Order"}, "reset").says("of no other")
	counts("[3 3 0 0]")
}
