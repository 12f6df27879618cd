package metis_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

func TestMETIS(t *testing.T) {
	path := []string{"2 1/ -> 2/", "3 2/ -> 1/", "3 2/ -> 3/", "4 3/ -> 2/"}
	cases := []formattest.Case{
		{Name: "plain", Input: "3 2\n2\n1 3\n2", Want: path},
		{Name: "both ways already", Input: "3 2 0\r\n 2 \r\n1\t3\r\n2\r\n\r\n", Opt: parsers.Options{Undirected: true}, Want: path},
		{Name: "comments and isolated vertices", Input: "%graph\n4 1\n\n3\n% more\n2\n\n",
			Want: []string{"3 1/ alone", "4 2/ -> 3/", "6 3/ -> 2/", "7 4/ alone"}},
		{Name: "edge weights", Input: "2 1 1\n2 9\n1 9\n", Want: []string{`2 1/ -> 2/ weight="9"`, `3 2/ -> 1/ weight="9"`}},
		{Name: "vertex weights", Input: "2 1 010\n7 2\n8 1\n", Opt: parsers.Options{VertexLabel: "V"},
			Want: []string{`2 1/V weight="7"`, "2 1/ -> 2/", `3 2/V weight="8"`, "3 2/ -> 1/"}},
		{Name: "all values", Input: "2 1 111 2\n3 4 5 2 9\n6 7 8 1 9\n", Want: []string{
			`2 1/ size="3" weight1="4" weight2="5"`, `2 1/ -> 2/ weight="9"`, `3 2/ size="6" weight1="7" weight2="8"`, `3 2/ -> 1/ weight="9"`}},
		{Name: "a weight left out", Input: "2 1 1\n2 9\n1\n", Want: []string{"2…", `3 bad edge <2 1> weight: found "", expected a number…`}},
		{Name: "out of range", Input: "4 3\n2\n1 3\n2 4\n9\n",
			Want: []string{"2…", "3…", "3…", "4…", "4…", `5 bad edge <4 9> neighbour: found "9", expected a number from 1 to 4…`}},
		{Name: "cut off", Input: "4 3\n2\n1 3\n2 4\n", Want: []string{"2…", "3…", "3…", "4…", "4…"},
			Err: "1: the file declares 4 vertices, with a line each, but has only 3…"},
		{Name: "a line too many", Input: "3 2\n2\n1 3\n2\n1\n", Want: path, Err: "1: the file declares 3 vertices, with a line each, but has 4…"},
		{Name: "edges counted twice", Input: "3 4\n2\n1 3\n2\n", Want: path, Err: "1: the file declares 8 neighbours, two for each of 4 edges, but has only 4…"},
	}
	for i := range cases {
		cases[i].KeyType = schema.Long
	}
	formattest.RunCases(t, parsers.Adjacency, cases)
	formattest.RunCases(t, parsers.SelfDescribing, cases)
}

func TestMETISIsToldFromAnAdjacencyList(t *testing.T) {
	// Each vertex is joined to one that is half the file away, so the head shows no edge from both its ends.
	const half = 20_000
	var far strings.Builder
	fmt.Fprintln(&far, 2*half, half)
	for i := range 2 * half {
		fmt.Fprintln(&far, (i+half)%(2*half)+1)
	}
	for _, c := range []struct {
		name, content string
		want          parsers.Format
	}{
		{"g", far.String(), parsers.METIS},
		{"g", far.String() + "1\n", parsers.Adjacency},
		{"g.graph", "9 9\n5 6\n", parsers.METIS},
		{"g", "9 9\n5 6\n", parsers.Adjacency},
		{"g.graph", "# friends\n9 9\n5 6\n", parsers.Adjacency},
		{"g.graph", "1 2 3\n2 3\n3\n", parsers.Adjacency},
		{"g.graph", "1 2\n2 3\n3 1\n", parsers.Adjacency},
		{"g.graph", "3 3\n1 2\n2 3\n3 1\n", parsers.Adjacency},
		{"g", "3 1\n2 3\n1 3\n3\n", parsers.Adjacency},
		{"g", "2 1\n1 2\n", parsers.Adjacency},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		f, err := formattest.Inspect(t, path, parsers.Adjacency, parsers.Options{})
		if err != nil || f.Format != c.want {
			t.Errorf("%s with %.30q: %v, %v; want %s", c.name, c.content, f, err, c.want)
		}
	}
}
