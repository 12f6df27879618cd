package format

import (
	"testing"

	"jgload/schema"
)

func TestAdjacency(t *testing.T) {
	runCases(t, Adjacency, []formatCase{
		{name: "labelled", input: "1,A 2:x,,2:x, 3\n4,B\n5 6:y\n", keyType: schema.Long, want: []string{
			"1 1/A -x> 2/", "1 1/A -x> 2/", "1 1/A -> 3/", "2 4/B alone", "3 5/ -y> 6/"}},
		{name: "no source label", input: "1,A 2:x\n3, 4:x,5:x,6,7\n", keyType: schema.Long, want: []string{
			"1 1/A -x> 2/", "2 3/ -x> 4/", "2 3/ -x> 5/", "2 3/ -> 6/", "2 3/ -> 7/"}},
		{name: "only lone sources", input: "1,A\n2,B\n", keyType: schema.Long, want: []string{"1 1/A alone", "2 2/B alone"}},
		{name: "plain", input: "1 2\t3\n4\n", keyType: schema.Long, opt: Options{EdgeLabel: "e"}, want: []string{"1 1/ -e> 2/", "1 1/ -e> 3/", "2 4/ alone"}},
		{name: "plain with commas", input: "1,2,3\n2,3\n", keyType: schema.Long, want: []string{"1 1/ -> 2/", "1 1/ -> 3/", "2 2/ -> 3/"}},
		{name: "plain keys keep their colons", input: "u:1 u:2\n", want: []string{`1 "u:1"/ -> "u:2"/`}},
		{name: "the last colon starts the label", input: "u:1,A u:2:x\n", want: []string{`1 "u:1"/A -x> "u:2"/`}},
		{name: "one bad item", input: "1,A 2:x,z:x,300:x,4:,5:\xff,6:x\n", keyType: schema.Byte, want: []string{
			"1 1/A -x> 2/", `1 bad edge <1,A z:x> target: found "z:x", expected a Byte…`, "1 bad edge <1,A 300:x>…", "1 bad edge <1,A 4:>…", "1 bad edge <1,A 5:\xff>…", "1 1/A -x> 6/"}},
		{name: "a bad source", input: "z,A 2:x,3:x\nz,A\n,A 4:x\n", keyType: schema.Long, want: []string{
			`1 bad edge <z,A 2:x> column 1 (source): found "z"…`, "1 bad edge <z,A 3:x>…", "2 bad source <z,A>…", "3 bad edge <,A 4:x>…"}},
		{name: "comments", input: "a #tag b # c d\n # e f\n", want: []string{`1 "a"/ -> "#tag"/`, `1 "a"/ -> "b"/`}},
		{name: "quotes", input: "\"a\" \"b\" \"c d\"\n", want: []string{`1 "a"/ -> "b"/`, "1 bad…", "1 bad…"}},
		{name: "quotes inside a word", input: "\"Blue\"_Gene a\n", want: []string{`1 "\"Blue\"_Gene"/ -> "a"/`}},
		{name: "weights", input: "1 2:0.5 3:x 4\n", keyType: schema.Long, opt: Options{EdgeColumns: []string{"weight"}}, want: []string{
			"1 1/ -> 2/ weight=0.5", `1 bad edge <1 3:x> target: found "3:x", and for its weight expected a Double…`, "1 bad edge <1 4>…"}},
		{name: "weights after labels", input: "1,A 2:x:7\n", opt: Options{EdgeColumns: []string{"n:Int"}}, want: []string{`1 "1"/A -x> "2"/ n=7`}},
		{name: "weights that nobody named", input: "1 2:0.5\n", want: []string{`1 "1"/ -> "2:0.5"/`}, notices: []string{"1: the number after a colon…"}},
		{name: "pairs with commas", input: "1\t80,982\t163,8164\n", err: "1: found…"},
		{name: "named pairs with commas", input: "1\t80,982\t163,8164\n", keyType: schema.Long, opt: Options{EdgeColumns: []string{"weight"}},
			want: []string{"1 1/ -> 80/ weight=982", "1 1/ -> 163/ weight=8164"}},
		{name: "undirected", input: "1,A 2:x,1:x\n", keyType: schema.Long, opt: Options{Undirected: true}, want: []string{"1 1/A -x> 2/", "1 2/ -x> 1/A", "1 1/A -x> 1/"}},
		{name: "pandas' index", input: ",source,target\n0,10,20\n", err: "1: header: found…"},
		{name: "a header", input: "id,label targets\n1,A 2:x\n", keyType: schema.Long, want: []string{"2 1/A -x> 2/"}, notices: []string{"1: skipped…"}},
	})
}

func TestEdgeList(t *testing.T) {
	runCases(t, EdgeList, []formatCase{
		{name: "SNAP", input: "# Nodes: 3\r\n1\t2\r\n1  3 # note\r\n# more\r\n3 3", keyType: schema.Long, want: []string{"2 1/ -> 2/", "3 1/ -> 3/", "5 3/ -> 3/"}},
		{name: "label", input: "007 7\n", opt: Options{EdgeLabel: "e"}, want: []string{`1 "007"/ -e> "7"/`}},
		{name: "surplus and missing columns", input: "1 2 0.5\n3\n4 300\n", keyType: schema.Byte, want: []string{
			`1 bad edge <1 2 0.5> column 3 (surplus): found "0.5"…`, "2 bad edge <3> column 2 (target)…", `3 bad edge <4 300> column 2 (target): found "300"…`}},
		{name: "commas", input: "New York,\"Bonn, DE\"\n,x\na,b,\n", want: []string{`1 "New York"/ -> "Bonn, DE"/`, "2 bad edge <,x> column 1 (source)…", `3 "a"/ -> "b"/`}},
		{name: "two ways to split", input: "a|1 b\n", want: []string{`1 "a"/ -> "1 b"/`}, notices: []string{"1: lines are split at '|'…"}},
		{name: "split at white space by request", input: "a|1 b\n", opt: Options{Delimiter: "space"}, want: []string{`1 "a|1"/ -> "b"/`}},
		{name: "names between tabs", input: "New York\tBonn\na,b\tc\n", want: []string{`1 "New York"/ -> "Bonn"/`, `2 "a,b"/ -> "c"/`}},
		{name: "a title and a header", input: "Roads of the world\nFromNodeId\tToNodeId\n1\t2\n", want: []string{`3 "1"/ -> "2"/`}, notices: []string{"1: skipped…", "2: skipped…"}},
		{name: "an unknown header", input: "a b\n1 2\n", want: []string{`1 "a"/ -> "b"/`, `2 "1"/ -> "2"/`}, notices: []string{`1: "a b" is read as an edge…`}},
		{name: "an edge above the header", input: "1,2\nsource,target\n", err: `1: "1,2" is above the header…`},
		{name: "a third column is a weight", input: "1 2 0.5\n2 3 1\n", keyType: schema.Long, want: []string{"1 1/ -> 2/ weight=0.5", "2 2/ -> 3/ weight=1"}},
		{name: "named columns", input: "1 2 a x 7\n1 2 b x\n", keyType: schema.Long, opt: Options{EdgeColumns: []string{"label", "", "time:Long"}},
			want: []string{"1 1/ -a> 2/ time=7", "2 bad edge <1 2 b x> column 5 (time)…"}},
		{name: "columns from a header", input: "Source,Target,Weight,note\n1,2,3,007\n1,3,,\n", keyType: schema.Long,
			want: []string{`2 1/ -> 2/ Weight=3 note="007"`, "3 1/ -> 3/"}, notices: []string{"1: skipped…"}},
		{name: "columns from a comment", input: "# Signed\n# FromNodeId\tToNodeId\tSign\n1\t2\t-1\n", keyType: schema.Long, want: []string{`3 1/ -> 2/ Sign="-1"`}},
		{name: "a bad name", input: "1 2 3\n", opt: Options{EdgeColumns: []string{"a:Money"}}, err: "usage: --edge-columns…"},
		{name: "KONECT", input: "% sym unweighted\n% 1 2 2\n1 2\n", keyType: schema.Long, want: []string{"3 1/ -> 2/"}, notices: []string{"1: the graph is undirected…"}},
		{name: "a key with a percent sign", input: "%a b\n", want: []string{`1 "%a"/ -> "b"/`}},
		{name: "Matrix Market", input: "%%MatrixMarket matrix coordinate real general\n%\n2 2 1\n1 2 0.5\n", keyType: schema.Long,
			want: []string{"4 1/ -> 2/ weight=0.5"}, notices: []string{"3: skipped…"}},
		{name: "Matrix Market with its size in a comment", input: "%%MatrixMarket matrix coordinate integer general\n%2 2 1\n1 2 5\n", keyType: schema.Long,
			want: []string{"3 1/ -> 2/ weight=5"}},
		{name: "undirected", input: "1 2 5\n1 3 6\n1 1 7\n", keyType: schema.Long, opt: Options{Undirected: true},
			want: []string{"1 1/ -> 2/ weight=5", "1 2/ -> 1/ weight=5", "2 1/ -> 3/ weight=6", "2 3/ -> 1/ weight=6", "3 1/ -> 1/ weight=7"}},
		{name: "pandas' index", input: ",source,target\n0,10,20\n1,10,x\n2\n", keyType: schema.Long, notices: []string{"1: skipped…"},
			want: []string{"2 10/ -> 20/", `3 bad edge <1,10,x> column 3 (target): found "x"…`, "4 bad edge <2> column 3 (target)…"}},
		{name: "pandas' index, with tabs", input: "\tsource\ttarget\n0\t10\t20\n", want: []string{`2 "10"/ -> "20"/`}, notices: []string{"1: skipped…"}},
		{name: "R's row names", input: `"","from","to","weight"` + "\n" + `"1",10,20,0.5`, want: []string{`2 "10"/ -> "20"/ weight=0.5`}, notices: []string{"1: skipped…"}},
		{name: "a first column called #", input: "#,source,target\n1,10,20\n", want: []string{`2 "10"/ -> "20"/`}},
		{name: "a named column before the source", input: "Id,Source,Target\n1,10,20\n", err: "1: header: found…"},
		{name: "a column between the ends", input: "source,,target\n10,x,20\n", err: "1: header: found…"},
		{name: "semicolons and decimal commas", input: "1;2;0,5\n", opt: Options{DecimalComma: true}, want: []string{`1 "1"/ -> "2"/ weight=0.5`}},
		{name: "spaces and decimal commas", input: "1 2 0,5\n", opt: Options{DecimalComma: true}, want: []string{`1 "1"/ -> "2"/ weight=0.5`}},
		{name: "decimal commas without the flag", input: "1;2;0,5\n", want: []string{`1 bad edge <1;2;0,5> column 3 (weight): found "0,5"…`}},
		{name: "names between several tabs", input: "source\ttarget\trel\nNew York\tBoston\t\nA\tB\tr\n",
			want: []string{`2 "New York"/ -> "Boston"/`, `3 "A"/ -> "B"/ rel="r"`}, notices: []string{"1: skipped…"}},
		{name: "names with numbers between tabs", input: "Route 66\tBonn\t2\n", want: []string{`1 "Route 66"/ -> "Bonn"/ weight=2`}},
		{name: "numbers between spaces and tabs", input: "1 2\t3\n", want: []string{`1 "1"/ -> "2"/ weight=3`}},
		{name: "hash tags", input: "a,#b\n#b,a\n\"#b\",a\n", want: []string{`1 "a"/ -> "#b"/`, `3 "#b"/ -> "a"/`}, notices: []string{"1: some targets start with #…"}},
		{name: "KONECT's comments further down", input: "% asym\n1 2\n% more\n2 3\n", want: []string{`2 "1"/ -> "2"/`, `4 "2"/ -> "3"/`}},
		{name: "a bipartite graph", input: "% bip unweighted\n1 1\n", err: `1: found "% bip unweighted", a bipartite graph…`},
		{name: "a matrix that is not square", input: "%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 1\n", err: `2: found "2 3 1", the size…`},
		{name: "a reversed header", input: "target,source\n1,2\n", err: "1: header: found…"},
		{name: "keys that are UUIDs", input: "00000000000000000000000000000001 00000000-0000-0000-0000-0000000000FF\n", keyType: schema.UUID,
			want: []string{"1 00000000000000000000000000000001/ -> 000000000000000000000000000000ff/"}},
	})
}

func TestVertexList(t *testing.T) {
	runCases(t, VertexList, []formatCase{
		{name: "Graphalytics", input: "1\n\n2 \n3 4\nx\n", keyType: schema.Long, opt: Options{VertexLabel: "V"},
			want: []string{"1 1/V", "3 2/V", "4 bad vertex <3 4>…", "5 bad vertex <x>…"}},
		{name: "a title and a header", input: "All nodes\nID\n1\n", want: []string{`3 "1"/`}, notices: []string{"1: skipped…", "2: skipped…"}},
		{name: "keys that start with #", input: "#a\nb\n#c\n# note\n", want: []string{`2 "b"/`, `3 "#c"/`}, notices: []string{`1: skipped "#a" as a comment…`}},
		{name: "a key like a header", input: "a\nnode\n", want: []string{`1 "a"/`, `2 "node"/`}},
		{name: "nothing to be undirected", input: "1\n", opt: Options{Undirected: true}, err: "usage: --undirected…"},
	})
}
