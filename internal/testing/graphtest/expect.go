package graphtest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jgload/parsers"
)

// Files saves each text as a CSV file, named by its number from 0.
func Files(t testing.TB, texts ...string) (inputs []parsers.Input) {
	t.Helper()
	dir := t.TempDir()
	for i, text := range texts {
		path := filepath.Join(dir, fmt.Sprint(i, ".csv"))
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		inputs = append(inputs, parsers.Input{Path: path})
	}
	return inputs
}

// Holds ends the test unless the graph is whole, and has just these Lines, in any order.
func (g *Graph) Holds(t testing.TB, key string, want ...string) {
	t.Helper()
	want = slices.Sorted(slices.Values(want))
	got, damage := g.Elements().Lines(key), g.Damage()
	if !slices.Equal(got, want) || len(damage) > 0 {
		t.Fatalf("the graph has\n%s\nwith the damage %q, want\n%s", strings.Join(got, "\n"), damage, strings.Join(want, "\n"))
	}
}
