package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"jgload/internal/testing/testservers"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"jgload": main})
}

func TestScripts(t *testing.T) {
	port := testservers.FreePort(t, "127.0.0.1")
	runScripts(t, nil, func(env *testscript.Env) error {
		env.Setenv("JGLOAD_HOME", filepath.Join(env.WorkDir, "home"))
		env.Setenv("JGLOAD_GREMLIN", fmt.Sprintf("ws://127.0.0.1:%d/gremlin", port))
		return nil
	})
}

// runScripts runs those of testdata/script/*.txtar that call newgraph, or the others.
// Besides testscript's own commands, a script has:
//
//	newgraph [KEY=VALUE...]    opens an empty graph, and sets JGLOAD_GREMLIN, JGLOAD_GRAPH and KEYSPACE
//	exits CODE PROGRAM ARG...  is exec for a program that must end with that exit code
func runScripts(t *testing.T, newGraph scriptCommand, setup func(*testscript.Env) error) {
	files, err := filepath.Glob("testdata/script/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		needsGraph := strings.Contains("\n"+string(text), "\nnewgraph")
		return needsGraph != (newGraph != nil)
	})
	testscript.Run(t, testscript.Params{
		Files:               files,
		RequireExplicitExec: true,
		Setup:               setup,
		Cmds:                map[string]scriptCommand{"newgraph": newGraph, "exits": scriptExits},
	})
}

type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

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
