//go:build servers && long

package acceptance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// factsScript lists each element's label and each of its values, as writers.py does.
const factsScript = `
def facts = []
def add = { element, name, values ->
  values.eachWithIndex { x, i ->
    facts << [element: element, property: name + '[' + i + ']', 'class': x.class.simpleName,
      text: (x instanceof Date ? x.toInstant() : x).toString()]
  }
}
def describe = { element, name ->
  add(name, 'label', [element.label()])
  (element.keys() - keyProperty).each { add(name, it, element.values(it).toList()) }
}
def key = { v -> v.value(keyProperty) instanceof String ? v.value(keyProperty) : 'a key that is no String' }
g.V().each { describe(it, key(it)) }
g.E().each { describe(it, key(it.outVertex()) + ' -> ' + key(it.inVertex())) }
groovy.json.JsonOutput.toJson(facts)`

// fact is one value of an element, with its Java class.
type fact struct{ Element, Property, Class, Text string }

// spellAlike evens out how Python and Java write the same number or time.
func spellAlike(t *testing.T, facts []fact) (lines []string) {
	for _, f := range facts {
		switch f.Class {
		case "Double":
			x, err := strconv.ParseFloat(f.Text, 64)
			must(t, err)
			f.Text = fmt.Sprint(x)
		case "Date", "Instant":
			at, err := time.Parse(time.RFC3339Nano, f.Text)
			must(t, err)
			f.Text = at.Format(time.RFC3339Nano)
		}
		lines = append(lines, fmt.Sprintf("%s of %s is the %s %s", f.Property, f.Element, f.Class, f.Text))
	}
	return lines
}

// printedBy runs a program in a folder.
func printedBy(t *testing.T, dir, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, &stderr)
	}
	return printed
}

// Each case has a graph of its own, as the types that an earlier load gave would take the place of those that are found.
func TestFilesOfPythonsWritersLoadValueForValue(t *testing.T) {
	t.Parallel()
	python := strings.TrimSpace(string(printedBy(t, "../..", "scripts/python-tools.sh", "writers")))
	script, err := filepath.Abs("testdata/writers.py")
	must(t, err)
	dir := t.TempDir()
	var cases []struct {
		Name  string
		Args  []string
		Facts []fact
	}
	must(t, json.Unmarshal(printedBy(t, dir, python, script), &cases))
	if len(cases) == 0 {
		t.Fatal("the script wrote no case")
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			g := newGraph(t)
			g.dir = dir
			g.load(0, c.Args...)
			var held []fact
			must(t, json.Unmarshal([]byte(g.query(factsScript)[0].(string)), &held))
			sameLines(t, "the graph", spellAlike(t, c.Facts), spellAlike(t, held))
		})
	}
}
