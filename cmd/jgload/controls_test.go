package main

import (
	"strings"
	"testing"

	"jgload/loader"
)

const clearScreen = "\x1b[2J"

func TestNoticesAndExamplesCannotActOnTheTerminal(t *testing.T) {
	const points = "a" + clearScreen + ".v"
	files := map[string]string{
		"schema.yaml": "vertexLabels: [item]\npropertyKeys: {n: {type: Long}}\n",
		points:        "id,label,a" + clearScreen + "\n1,item,1\n2,item,\u009b2J\n",
	}
	_, stdout, stderr := offline(t, files, "load", "--dry-run", "--schema", "schema.yaml", "--points", points, "--columns", "n")
	for _, printed := range []struct{ text, want string }{{stdout, `  a\u001b[2J.v:3: `}, {stderr, `header's names: `}} {
		if strings.ContainsAny(printed.text, "\x1b\u009b") || !strings.Contains(printed.text, printed.want) {
			t.Errorf("got %q, want %q and no control character", printed.text, printed.want)
		}
	}
}

func TestDifferencesAndJobsCannotActOnTheTerminal(t *testing.T) {
	var out strings.Builder
	printVerdict(&out, &loader.Verdict{}, []loader.Difference{{File: clearScreen, Text: clearScreen}})
	printJob(&out, loader.Job{Files: []string{clearScreen}})
	if strings.Count(out.String(), `\u001b[2J`) != 3 {
		t.Errorf("got %q, want three escapes", &out)
	}
}
