package lists_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

const adjlist = "#save.py --all\n# GMT Thu Jan  1 09:00:00 2026\n# \n"

func TestKeysThatStartWithAHash(t *testing.T) {
	formattest.RunCases(t, parsers.EdgeList, []formattest.Case{
		{Name: "on the first line", Input: "#go,#rust\nann,bo\n", Want: []string{`1 "#go"/ -> "#rust"/`, `2 "ann"/ -> "bo"/`},
			Notices: []string{`1: "#go,#rust" and any lines like it are read as edges…`}},
		{Name: "in a header", Input: "#source #target\nann bo\n", Want: []string{`2 "ann"/ -> "bo"/`}},
		{Name: "on each line", Input: "# tags\n#go #rust\n#c #go\n", Want: []string{`2 "#go"/ -> "#rust"/`, `3 "#c"/ -> "#go"/`}, Notices: []string{"2: …"}},
		{Name: "known from a target", Input: "#source target\n#b a\na #b\n\"#b\" a\n",
			Want: []string{`2 "#b"/ -> "a"/`, `3 "a"/ -> "#b"/`, `4 "#b"/ -> "a"/`}, Notices: []string{"2: …"}},
		{Name: "before a delimiter", Input: "a,b\n#go,a\n#a note, at last\n", Want: []string{`1 "a"/ -> "b"/`, `2 "#go"/ -> "a"/`},
			Notices: []string{`2: "#go,a" and any lines like it are read as edges…`}},
		{Name: "before a space", Input: "a b\n#go a\n", Want: []string{`1 "a"/ -> "b"/`}, Notices: []string{`2: skipped "#go a"…`}},
		{Name: "an unknown header", Input: "#Drug\tGene\nD1\tP1\n", Want: []string{`2 "D1"/ -> "P1"/`}, Notices: []string{`1: skipped "#Drug\tGene"…`}},
		{Name: "among numbers", Input: "#user,item\n1,2\n#3,4\n", Want: []string{`2 "1"/ -> "2"/`}},
	})
	formattest.RunCases(t, parsers.Adjacency, []formattest.Case{
		{Name: "in an adjacency list", Input: "#go a\na b #go\n# note\n", Want: []string{`1 "#go"/ -> "a"/`, `2 "a"/ -> "b"/`, `2 "a"/ -> "#go"/`}},
		{Name: "a comment in an adjacency list", Input: "#two friends\na b\n", Want: []string{`2 "a"/ -> "b"/`}},
	})
}

func TestAdjacencyListsOfNetworkX(t *testing.T) {
	cases := []formattest.Case{
		{Name: "any keys", Input: adjlist + "a,b c:d\nc:d\n#e\n", Want: []string{`4 "a,b"/ -> "c:d"/`, `5 "c:d"/ alone`, `6 "#e"/ alone`}},
		{Name: "tabs", Input: adjlist + "New York\tBonn\nBonn\n", Want: []string{`4 "New York"/ -> "Bonn"/`, `5 "Bonn"/ alone`}},
		{Name: "commas", Input: adjlist + "1,2,3\n2\n3\n", KeyType: schema.Long, Want: []string{"4 1/ -> 2/", "4 1/ -> 3/", "5 2/ alone", "6 3/ alone"}},
		{Name: "keys with spaces", Input: adjlist + "Bonn New York\nNew York\n", Err: "1: found an adjacency list of NetworkX, but not one line…"},
		{Name: "tuples", Input: adjlist + "(0, 0) (0, 1)\n(0, 1)\n", Err: "1: found an adjacency list of NetworkX, but not one line…"},
	}
	formattest.RunCases(t, parsers.Adjacency, cases)
	formattest.RunCases(t, parsers.SelfDescribing, cases)
	formattest.RunCases(t, parsers.EdgeList, []formattest.Case{
		{Name: "as an edge list", Input: adjlist + "1 2 3\n2 3\n3\n", Err: "1: found an adjacency list of NetworkX; give its path alone…"},
	})
}

func TestALongAdjacencyListOfNetworkXHasALineForEachKey(t *testing.T) {
	const vertices = 10_000
	chain := func(key, delimiter string) string {
		var text strings.Builder
		for i := 1; i < vertices; i++ {
			fmt.Fprintf(&text, key+delimiter+key+"\n", i, i, i+1, i+1)
		}
		return adjlist + text.String() + fmt.Sprintf(key+"\n", vertices, vertices)
	}
	whole := chain("a%d_%d", " ")
	for name, c := range map[string]struct {
		text, delimiter string
		isGood          bool
	}{
		"whole":                         {whole, "", true},
		"cut off":                       {whole[:strings.Index(whole, "\na9000_")+1], "", false},
		"spaces in keys":                {chain("a%d b%d", " "), "", false},
		"spaces in keys between tabs":   {chain("a%d b%d", "\t"), "", true},
		"spaces in keys between commas": {chain("a%d b%d", ","), ",", true},
	} {
		opt := parsers.Options{Delimiter: c.delimiter, ChunkSize: 1000}
		got := formattest.Read(t, formattest.WriteFile(t, c.text), parsers.SelfDescribing, schema.String, opt)
		if c.isGood && (got.Err != "" || len(got.Records) != vertices) || !c.isGood && !strings.Contains(got.Err, "not one line for each key") {
			t.Errorf("%s: %d records and the error %q", name, len(got.Records), got.Err)
		}
	}
}

func TestKindredFormatsAreRefusedByName(t *testing.T) {
	runAsAny(t, []formattest.Case{
		{Name: "multiline", Input: adjlist + "a 1\nb {}\nb 0\n", Err: "1: found a multiline adjacency list…"},
		{Name: "Pajek", Input: "% a note\n*Vertices 2\n*Edges\n1 2\n", Err: "2: found a network of Pajek…"},
		{Name: "LGL", Input: "# a\nb 1\n# b\nc 2.5\n", Err: "1: found the format LGL…"},
		{Name: "LGL with numbers", Input: "# 0\n1 5\n# 2\n3 7\n", Err: "1: found the format LGL…"},
	})
}

func TestABarePathIsAnEdgeListOnlyIfItCanBeNothingElse(t *testing.T) {
	for _, c := range []struct {
		name, content string
		edges         int // 0 if it is refused
	}{
		{"g", "0 1\n2 3\n", 2},
		{"g", "# roads\n1,2\n3,4\n", 2},
		{"g", "% roads\n1 2\n", 1},
		{"g", "ann bo\nbo cy\n", 2},
		{"g", "#go,#rust\n#rust,ann\n", 2},
		{"g", "source target\nann bo\n", 1},
		{"g", "source target {}\ntarget c {}\n", 2},
		{"g", "# from to time\n1 2 3\n", 1},
		{"g", "1 2 0.5\n3 4 1\n", 2},
		{"g", "ann bo 1\nbo cy 2\n", 2},
		{"g.ncol", "1 2 3\n2 3 4\n", 2},
		{"g.edgelist", "ann bo\ncy di 2\n", 2},
		{"g.mtx", "2 2 1\n1 2 5\n", 1},
		{"g", "1 2 3\n2 3 4\n", 0},
		{"g", "1 2 3\n2 3\n", 0},
		{"g", "name age\nann 31\nbo 9\n", 0},
		{"g", "boss clerk\nann bo\nbo cy\n", 0},
		{"g", "1,person\n2,person\n", 0},
		{"g", "1,20,0.5\n2,30,1.5\n", 0},
		{"g", "# 0\n1 5\n2 7\n", 0},
		{"g.lgl", "# a\nb 5\n", 0},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		got := formattest.Read(t, path, parsers.SelfDescribing, schema.String, parsers.Options{})
		hasBad := slices.ContainsFunc(got.Records, func(record string) bool { return strings.Contains(record, " bad ") })
		if len(got.Records) != c.edges || hasBad || (got.Err == "") != (c.edges > 0) {
			t.Errorf("%s with %q: %q, %s", c.name, c.content, got.Records, got.Err)
		}
	}
}

// FuzzLists reaches METIS and NetworkX too, as the lists hand such files on.
func FuzzLists(f *testing.F) {
	for _, seed := range []string{
		matrix + "complex hermitian\n3 3 2\n1 1 5 0\n2 1 1 2\n", matrix + "pattern general\n% 2 3 1\n1 1\n",
		"% bip positive\n% 2 2 3\n1 1 5 17\n2 1 1\n", "# Nodes: 2 Edges: 2\n# from to\n1\t2\n2\t1\n",
		"% c\n3 2 111 2\n1 7 8 2 5\n1 7 8 1 5 3 6\n1 7 8 2 6\n", "3 1\n2\n1\n\n", adjlist + "a b\nb\n",
		"a b {'w': np.float64(1.5), 's': 'it\\'s', 'l': [1, (2,)], 'd': datetime.date(2020, 1, 2)}\n(0, 1) c {}\n",
		"#go,#rust\na,\"b\nc\"\n#x,y\n", "# a\nb 1\n# b\n",
	} {
		f.Add(seed, true)
	}
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, text string, bothWays bool) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, as := range []parsers.Format{parsers.SelfDescribing, parsers.EdgeList, parsers.Adjacency} {
			opt := parsers.Options{Undirected: bothWays, ChunkSize: 4096}
			if file, err := formattest.Inspect(t, path, as, opt); err == nil && file.PlainSize > 1<<16 {
				continue // it declares more vertices than are quick to list
			}
			whole := formattest.Read(t, path, as, schema.String, opt)
			opt.ChunkSize = 1
			cut := formattest.Read(t, path, as, schema.String, opt)
			if !slices.Equal(whole.Records, cut.Records) || !slices.Equal(whole.Notices, cut.Notices) || whole.Err != cut.Err {
				t.Fatalf("as %s, whole: %q\nin small chunks: %q", as, whole, cut)
			}
		}
	})
}
