package gml_test

import (
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
)

func document(content string) string { return "graph [ directed 1 " + content + " ]" }

// nodes returns a file with a node for each list of pairs.
func nodes(pairs ...string) string {
	return document("node [ id 1 " + strings.Join(pairs, " ] node [ id 1 ") + " ]")
}

const drawn = `# a comment
Creator "yFiles" Version 2.2
graph
[ hierarchic 1 label "" name "Ferries" multigraph 1
  node [ id -1 label "Oslo # [north]" graphics [ x 1.5 fill "#FFCC00" ] ] # the first
  node[id "b"]
  edge [ source -1 target b label 7 graphics [ Line [ point [ x 1.0 ] point [ x 2.0 ] ] ] ]
  directed 1
]
`

func TestGML(t *testing.T) {
	const edges = "edge [ source 1 target 2 ] edge [ source 2 target 3 directed 0 ]"
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "a drawing", Input: drawn, Want: []string{
			`5 "-1"/ caption="Oslo # [north]" graphics.x=1.5 graphics.fill="#FFCC00"`, `6 "b"/`,
			`7 "-1"/ -> "b"/ caption="7" graphics.Line.point.x="[1.0,2.0]"`,
		}, Notices: []string{"7: an edge cannot have a LIST…", `4: JanusGraph has no properties of a graph as a whole, so these are not loaded: "name"`}},
		{Name: "numbers", Input: nodes(`n +3 x 1 q "31" big 10000000000000000000000000`, "x 1.E-20", "x +INF", "x -Inf", "x NAN"), Want: []string{
			`1 "1"/ n=3 x=1 q="31" big="10000000000000000000000000"`, `1 "1"/ x=1e-20`, `1 "1"/ x=+Inf`, `1 "1"/ x=-Inf`, `1 "1"/ x=NaN`}},
		{Name: "a real out of range", Input: nodes("x 1e999"), Want: []string{"1 bad vertex…"}},
		{Name: "NetworkX's long numbers", Input: nodes(`n "4000000000" phone "4930123456"`, "n 1"),
			Want: []string{`1 "1"/ n=4000000000 phone="4930123456"`, `1 "1"/ n=1`}, Notices: []string{`1: "phone" has only long numbers in quotes…`}},
		{Name: "unlike types", Input: nodes(`v "x" s "y"`, "v 4 s NAN"), Want: []string{`1 "1"/ v="x" s="y"`, `1 "1"/ v="4"`},
			Notices: []string{`1: "v" has values of the types…`, `1: "s" has NaN among…`}},
		{Name: "strings", Input: nodes(`s "&#233;&eacute;&#x1F600;&quot;&amp;lt; a&copy=1 &no; \" e ""`, "s \"a\r\n  b\""),
			Want: []string{`1 "1"/ s="éé😀\"&lt; a&copy=1 &no; \\" e=""`, `1 "1"/ s="a\n  b"`}},
		{Name: "Latin-1", Input: nodes("s \"Troms\xf8\""), Want: []string{`1 "1"/ s="Tromsø"`}, Notices: []string{"1: text that is not UTF-8…"}},
		{Name: "another encoding", Input: nodes("s \"\xcc\xe8\xf0\""), Opt: parsers.Options{Encoding: "windows-1251"}, Want: []string{`1 "1"/ s="Мир"`}},
		{Name: "not the encoding that is named", Input: nodes("s \"\xf8\""), Opt: parsers.Options{Encoding: "utf-8"}, Err: "1: expected valid text…"},
		{Name: "lists", Input: nodes(`l 2 s "[]" l 1 l 2`, `l "[]"`), Want: []string{`1 "1"/ l=2 l=1 l=2 s="[]"`, `1 "1"/`},
			Notices: []string{"1: JanusGraph has no empty LIST…"}},
		{Name: "bad records", Input: document("node [ x 1 ] node [ id 1 id 2 ] node 5 edge [ source 1 ] node [ id [ ] ]"), Want: []string{
			`1 bad vertex <node [ x 1 ]> id: found ""…`, "1 bad vertex…", "1 bad vertex <node 5>…", "1 bad edge…", "1 bad vertex…"}},
		{Name: "undirected by default", Input: "graph [ " + edges + " ]", Want: []string{`1 "1"/ -> "2"/`, `1 "2"/ -> "3"/`},
			Notices: []string{"1: the graph is undirected…"}},
		{Name: "mixed with --undirected", Input: document(edges), Opt: parsers.Options{Undirected: true},
			Want: []string{`1 "1"/ -> "2"/`, `1 "2"/ -> "3"/`, `1 "3"/ -> "2"/`}, Notices: []string{"1: the graph has both kinds…"}},
		{Name: "a key with no value", Input: nodes("a"), Err: `1: the key "a" has no value`},
		{Name: "a value with no key", Input: nodes("a 1 2"), Err: `1: found "2", expected a key…`},
		{Name: "a bracket too few", Input: document("node [ id 1\nnode [ id 2 ] ]"), Err: "2: found node inside a node…"},
		{Name: "a bracket too many", Input: document("node [ id 1 ] ]\nnode [ id 2 ]"), Err: "2: found node outside the graph…"},
		{Name: "an open quote", Input: nodes("\ns \"a\n\n"), Err: "2: the file ends before the quote…"},
		{Name: "two graphs", Input: document("") + "\n" + document(""), Err: "2: found a second graph…"},
		{Name: "too deep", Input: nodes(strings.Repeat("a [ ", 100)), Err: "1: the lists are nested deeper than the limit of 100 levels"},
		{Name: "too many values", Input: nodes(strings.Repeat("a 1 ", 100_001)), Want: []string{"1 bad vertex…"}},
		{Name: "too long", Input: nodes(`s "` + strings.Repeat("x", 17<<20)), Err: "1: the element is longer than the limit of 16 MiB"},
	})
	formattest.RefusesCuts(t, drawn, "graph\n[")
}

func TestTypes(t *testing.T) {
	const marker = ` "_networkx_list_start" `
	text := nodes(`n 1 x 1 q "31" ok true one`+marker+"one 5 d"+marker+"d [ a 1 ] day 1", "x 2.0")
	got := formattest.ColumnsOf(t, parsers.Input{Path: formattest.WriteFile(t, text)})
	formattest.Expect(t, "columns", got, []string{"n Long", "x Double", "q String", "ok Boolean", "one Long LIST", "d.a Long LIST", "day Long"})
}

func FuzzGML(f *testing.F) {
	formattest.FuzzDocument(f, drawn, nodes(`l "_networkx_list_start" l 1 s "&#233;`+"\xf8"+`" n "4000000000"`, `l "[]" s NAN`))
}
