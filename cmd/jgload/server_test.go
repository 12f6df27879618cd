//go:build servers

package main

import (
	"context"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"jgload/internal/local"
	"jgload/internal/testing/testgraph"
)

// Until newgraph, --graph names no graph, so that no script writes to the server's own.
// JGLOAD_HOME is the real home, for its jars: a script that runs `jgload local` sets another.
func TestScriptsOnAGraph(t *testing.T) {
	home, err := local.DefaultHome()
	if err != nil {
		t.Fatal(err)
	}
	runScripts(t, scriptNewGraph, func(env *testscript.Env) error {
		env.Setenv("JGLOAD_HOME", home)
		env.Setenv("JGLOAD_GREMLIN", testgraph.URL())
		env.Setenv("JGLOAD_GRAPH", "call_newgraph_first")
		env.Setenv("JAVA_HOME", os.Getenv("JAVA_HOME"))
		return nil
	})
}

func scriptNewGraph(ts *testscript.TestScript, negated bool, settings []string) {
	if negated {
		ts.Fatalf("usage: newgraph [KEY=VALUE...]")
	}
	graph, err := testgraph.Open(context.Background(), append([]string{"ids.authority.wait-time=100"}, settings...)...)
	ts.Check(err)
	ts.Defer(func() { ts.Check(graph.Drop(context.Background())) })
	ts.Setenv("JGLOAD_GREMLIN", graph.URL)
	ts.Setenv("JGLOAD_GRAPH", graph.Name)
	ts.Setenv("KEYSPACE", graph.Keyspace)
}
