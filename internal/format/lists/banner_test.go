package lists_test

import (
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

const (
	matrix     = "%%MatrixMarket matrix coordinate "
	undirected = "1: the graph is undirected…"
)

// runAsAny reads files that say what they are, which no flag then changes.
func runAsAny(t *testing.T, cases []formattest.Case) {
	for _, as := range []parsers.Format{parsers.SelfDescribing, parsers.EdgeList, parsers.Adjacency} {
		t.Run(as.String(), func(t *testing.T) { formattest.RunCases(t, as, cases) })
	}
}

func TestMatrixMarket(t *testing.T) {
	bothWays := parsers.Options{Undirected: true}
	runAsAny(t, []formattest.Case{
		{Name: "isolated vertices", Input: matrix + "real symmetric\n%\n4 4 2\n2 1 2.5\n\n  04   2  .5\n", KeyType: schema.Long,
			Want: []string{"4 2/ -> 1/ weight=2.5", "6 4/ -> 2/ weight=0.5", "3 3/ alone"}, Notices: []string{undirected}},
		{Name: "no entries", Input: matrix + "pattern general\n2 2 0\n", Want: []string{`2 "1"/ alone`, `2 "2"/ alone`}},
		{Name: "one percent sign", Input: "%MatrixMarket matrix coordinate pattern general \r\n2 2 1\r\n2 1", Want: []string{`3 "2"/ -> "1"/`}},
		{Name: "a pattern with weights", Input: matrix + "pattern general\n2 2 1\n2 1 7\n", Want: []string{`3 "2"/ -> "1"/ weight=7`}},
		{Name: "numbers in a comment", Input: matrix + "integer general\n% 1 1 9\n2 2 1\n2 1 7\n", Want: []string{`4 "2"/ -> "1"/ weight=7`}},
		{Name: "no size", Input: matrix + "pattern general\n2 1\n", Want: []string{`2 "2"/ -> "1"/`}, Notices: []string{"2: found no line…"}},
		{Name: "not square", Input: matrix + "pattern general\n1 2 1\n1 1\n", Want: []string{`3 "row-1"/ -> "column-1"/`, `2 "column-2"/ alone`}},
		{Name: "not square, with numbers for keys", Input: matrix + "pattern general\n1 2 2\n1 1\n1 2\n", KeyType: schema.Long,
			Want: []string{`3 bad edge <1 1> column 1 (source): found "1", expected the job's key to be a String…`, "4 bad…"}},
		{Name: "symmetric both ways", Input: matrix + "real symmetric\n2 2 2\n1 1 3\n2 1 4\n", KeyType: schema.Long, Opt: bothWays,
			Want: []string{"3 1/ -> 1/ weight=3", "4 2/ -> 1/ weight=4", "4 1/ -> 2/ weight=4"}},
		{Name: "skew both ways", Input: matrix + "real skew-symmetric\n3 3 3\n2 1 4\n3 1 -1e-2\n3 2 0.0\n", KeyType: schema.Long, Opt: bothWays,
			Want: []string{
				"3 2/ -> 1/ weight=4", "3 1/ -> 2/ weight=-4", "4 3/ -> 1/ weight=-0.01", "4 1/ -> 3/ weight=0.01",
				"5 3/ -> 2/ weight=0", "5 2/ -> 3/ weight=0",
			}},
		{Name: "hermitian both ways", Input: matrix + "complex Hermitian\n2 2 2\n1 1 5 0\n2 1 1 2\n", KeyType: schema.Long, Opt: bothWays,
			Want: []string{`3 1/ -> 1/ real="5" imaginary="0"`, `4 2/ -> 1/ real="1" imaginary="2"`, `4 1/ -> 2/ real="1" imaginary="-2"`}},
		{Name: "out of range", Input: matrix + "pattern general\n2 2 3\n1 2\n0 1\n1 3\n", KeyType: schema.Long,
			Want: []string{"3 1/ -> 2/", `4 bad edge <0 1> column 1 (source): found "0", expected a number from 1 to 2…`, "5 bad edge <1 3> column 2…"}},
		{Name: "a value left out", Input: matrix + "real general\n2 2 2\n1 2\n2 1 5\n", KeyType: schema.Long,
			Want: []string{"3 bad edge <1 2> column 3 (weight)…", "4 2/ -> 1/ weight=5"}},
		{Name: "too few entries", Input: matrix + "pattern general\n2 2 2\n1 2\n", Want: []string{"3…"}, Err: "2: the file declares 2 entries but has only 1…"},
		{Name: "too many entries", Input: matrix + "pattern general\n2 2 0\n1 2\n", Want: []string{"3…"}, Err: "2: the file declares 0 entries but has 1…"},
		{Name: "only a banner", Input: matrix + "pattern general\n", Err: "2: the file ends before the size…"},
		{Name: "too many vertices", Input: matrix + "pattern general\n268435457 268435457 0\n", Err: "2: the file declares 268435457 vertices, and the limit…"},
		{Name: "symmetric but not square", Input: matrix + "pattern symmetric\n2 3 0\n", Err: "2: found 2 rows and 3 columns…"},
		{Name: "an array", Input: "%%MatrixMarket matrix array real general\n1 1\n5\n", Err: `1: found "%%MatrixMarket matrix array…`},
	})
}

func TestKONECT(t *testing.T) {
	runAsAny(t, []formattest.Case{
		{Name: "weights and times", Input: "% asym positive\n% 2 4 4\n% a note\n1\t2\t1\t1700000000\n2 3 2 \n", KeyType: schema.Long,
			Want: []string{`4 1/ -> 2/ weight=1 time="1700000000"`, "5 2/ -> 3/ weight=2", "2 4/ alone"}},
		{Name: "bipartite", Input: "% bip unweighted\n% 2 2 1\n1 1\n2 1\n", Want: []string{`3 "left-1"/ -> "right-1"/`, `4 "left-2"/ -> "right-1"/`}},
		{Name: "bipartite without counts", Input: "%bip unweighted\n1 1\n", Opt: parsers.Options{Undirected: true},
			Want: []string{`2 "left-1"/ -> "right-1"/`, `2 "right-1"/ -> "left-1"/`}},
		{Name: "beyond one side", Input: "% bip unweighted\n% 2 2 1\n1 1\n2 2\n", Want: []string{"3…", "4 bad edge <2 2> column 2 (target)…"}},
		{Name: "commas", Input: "% sym unweighted\n% 1 2 2\n1,2\n", Want: []string{`3 "1"/ -> "2"/`}, Notices: []string{undirected}},
		{Name: "named columns", Input: "% asym positive\n1 2 5 0\n", Opt: parsers.Options{EdgeColumns: []string{"n:Int", "at:Date"}, DateFormat: "epoch-seconds"},
			Want: []string{`2 "1"/ -> "2"/ n=5 at=1970-01-01T00:00:00Z`}},
		{Name: "cut off", Input: "% asym unweighted\n% 2 3 3\n1 2\n", Want: []string{"3…"}, Err: "2: the file declares 2 edges but has only 1…"},
	})
}

func TestCountsOfSNAP(t *testing.T) {
	hundred, records := strings.Repeat("1 2\n", 100), strings.Split(strings.Repeat("…,", 99)+"…", ",")
	cases := []formattest.Case{
		{Name: "exact", Input: "# Nodes: 2 Edges: 2\n# FromNodeId\tToNodeId\n0\t7\n\n# more\n7\t0\n", Want: records[:2]},
		{Name: "listed twice", Input: "# Nodes: 2 Edges: 1\n1 2\n2 1\n", Want: records[:2], Notices: []string{"1: the file declares 1 edges but lists 2…"}},
		{Name: "counted twice", Input: "# Undirected graph\n# Nodes: 2 Edges: 2\n1 2\n", Want: records[:1], Notices: []string{"2: the file declares 2 edges…"}},
		{Name: "slightly off", Input: "# Nodes: 2 Edges: 101\n" + hundred, Want: records, Notices: []string{"1: the file declares 101 edges…"}},
		{Name: "isolated vertices", Input: "# Nodes: 3 Edges: 1\n1 2\n", Want: records[:1], Notices: []string{"1: the file declares 3 vertices, but its edges name 2…"}},
		{Name: "cut within a line", Input: "# Nodes: 2 Edges: 101\n" + strings.TrimSpace(hundred), Want: records, Err: "1: the file declares 101 edges but has only 100…"},
		{Name: "cut in half", Input: "# Directed graph\n# Nodes: 2 Edges: 2\n1 2\n", Want: records[:1], Err: "2: the file declares 2 edges but has only 1…"},
		{Name: "cut below the comments", Input: "# Nodes: 2 Edges: 2\n", Err: "1: the file declares 2 edges but has only 0…"},
	}
	formattest.RunCases(t, parsers.EdgeList, cases)
	formattest.RunCases(t, parsers.SelfDescribing, cases)
}
