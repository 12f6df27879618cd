package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"jgload/internal/local"
	"jgload/internal/testing/testgraph"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"jgload": main})
}

// TestScripts runs testdata/script/*.txtar. Besides testscript's own commands, a script has:
//
//	newgraph [KEY=VALUE...]    opens an empty graph, and sets JGLOAD_GREMLIN, JGLOAD_GRAPH and KEYSPACE
//	exits CODE PROGRAM ARG...  is exec for a program that must end with that exit code
//
// Until newgraph, --graph names no graph, so that no script writes to the server's own.
// JGLOAD_HOME is the real home, for its jars: a script that runs `jgload local` sets another.
func TestScripts(t *testing.T) {
	home, err := local.DefaultHome()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("JGLOAD_HOME", home)
			env.Setenv("JGLOAD_GREMLIN", testgraph.URL())
			env.Setenv("JGLOAD_GRAPH", "call_newgraph_first")
			env.Setenv("JAVA_HOME", os.Getenv("JAVA_HOME"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"newgraph": scriptNewGraph,
			"exits":    scriptExits,
		},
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

func scriptExits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}
