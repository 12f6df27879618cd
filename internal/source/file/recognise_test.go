package file_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/internal/generate"
	"jgload/parsers"
)

func TestAnUnrecognisedFileIsAnsweredInShortLines(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, want := range map[string][]string{
		"1 2 3\n": {
			`in:1: unrecognised format: found "1 2 3"`, "a path alone is for…", "a table needs a header…", "for other names, jgload init…", "for a list, put…", "for an unusual…",
		},
		"Staff;;\ncode;born;home town\n": {
			`in:1: unrecognised format: found the columns code, born, "home town"`, "a table…", "for other…", "for a list…", "for an unusual…",
		},
	} {
		if err := os.WriteFile("in", []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := formattest.Inspect(t, "in", parsers.SelfDescribing, parsers.Options{})
		lines := strings.Split(fmt.Sprint(err), "\n")
		formattest.Expect(t, "error", lines, want)
		if slices.ContainsFunc(lines, func(line string) bool { return len(line) > 110 }) {
			t.Errorf("a line is long:\n%v", err)
		}
	}
}

func TestAGeneratedFolderIsAnsweredWithItsCommand(t *testing.T) {
	graph, err := generate.New(generate.Options{Vertices: 10, Edges: 20})
	if err != nil {
		t.Fatal(err)
	}
	for _, layout := range []generate.Layout{{}, {Compress: true}, {Parts: 2}, {Parts: 2, Compress: true}} {
		dir := t.TempDir()
		written, err := graph.Write(t.Context(), dir, layout)
		if err != nil {
			t.Fatal(err)
		}
		want := fmt.Sprintf("\n  jgload load --schema %q --points %q --adjacency %q", written.Schema, written.Points, written.Edges)
		for _, path := range []string{dir, dir + "/*", written.Points, written.Schema} {
			if _, err := formattest.Inspect(t, path, parsers.SelfDescribing, parsers.Options{}); !strings.HasSuffix(fmt.Sprint(err), want) {
				t.Errorf("%+v, %s: %v", layout, path, err)
			}
		}
		other := filepath.Join(dir, "other.csv")
		if err := os.WriteFile(other, []byte("1,2\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := formattest.Inspect(t, other, parsers.SelfDescribing, parsers.Options{}); strings.Contains(fmt.Sprint(err), "generate") {
			t.Errorf("another file in the folder: %v", err)
		}
	}
}
