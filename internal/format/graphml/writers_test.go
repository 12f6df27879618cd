package graphml_test

import (
	"fmt"
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
)

func document(keys, content string) string {
	return `<graphml>` + keys + `<graph edgedefault="directed">` + content + formattest.GraphMLEnd
}

const apocLists = `<key id="n" for="all" attr.name="n" attr.type="string" attr.list="long"/>` +
	`<key id="s" for="node" attr.name="s" attr.type="string" attr.list="string"/>`

func TestAPOC(t *testing.T) {
	lists := strings.Replace(apocLists, `"all"`, `"node"`, 1)
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "lists", Input: document(lists, `<node id="a"><data key="s">["x,\"y", "", "x"]</data><data key="n">[9,4,9]</data></node>`+
			`<node id="b"><data key="n">[]</data><data key="s">lone</data></node>`),
			Want:    []string{`1 "a"/ n=9 n=4 n=9 s="x,\"y" s="" s="x"`, `1 "b"/ s="lone"`},
			Notices: []string{`1: JanusGraph has no empty LIST, so a vertex whose "n"…`}},
		{Name: "bad lists", Input: document(lists, `<node id="a"><data key="n">[1,</data></node><node id="b"><data key="n">[[1]]</data></node>`+
			`<node id="c"><data key="n">[null]</data></node><node id="d"><data key="n">["x"]</data></node><node id="e"><data key="n">[1]2</data></node>`),
			Want: []string{"1 bad…", "1 bad…", "1 bad…", "1 bad…", "1 bad…"}},
		{Name: "a list on an edge", Input: document(strings.Replace(apocLists, `"all"`, `"edge"`, 1),
			`<edge source="a" target="b"><data key="n">[1,1]</data></edge>`),
			Want: []string{`1 "a"/ -> "b"/ n="[1,1]"`}, Notices: []string{`1: an edge cannot have a LIST, so the lists in "n"…`}},
		{Name: "no keys", Input: document("", `<node id="a" labels=":A"><data key="labels">:A</data><data key="long">31</data></node>`+
			`<edge source="a" target="a"><data key="label">K</data><data key="why">x</data></edge>`),
			Want: []string{`1 "a"/A long=31`, `1 "a"/ -K> "a"/ why="x"`}, Notices: []string{"1: the file has data for keys that it does not declare…"}},
		{Name: "a key of nodes on an edge", Input: document(`<key id="d0" for="node" attr.name="w" attr.type="int"><default>1</default></key>`,
			`<edge source="a" target="b"><data key="d0">2</data></edge><edge source="b" target="a"/>`),
			Want: []string{`1 "a"/ -> "b"/ w=2`, `1 "b"/ -> "a"/`}},
		{Name: "a key after its data", Input: document("", `<node id="a"><data key="d0">2</data></node><key id="d0" attr.name="w"/>`),
			Err: `1: the key "d0" is declared after data that uses it…`},
	})
	got := formattest.ColumnsOf(t, parsers.Input{Path: formattest.WriteFile(t, document(lists, ""))})
	formattest.Expect(t, "columns", got, []string{"n Long LIST", "s String LIST"})
}

func TestText(t *testing.T) {
	note := func(text string) string {
		return document(`<key id="s"/>`, `<node id="a"><data key="s">`+text+`</data></node>`)
	}
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "control characters", Input: note("a\x0b&#11;&#x1;&#0;\ufffe"), Want: []string{`1 "a"/ s="a\v\v\x01\x00\ufffe"`}},
		{Name: "surrogates", Input: `<?xml version="1.1"?>` + note("&#xd83d;&#56832;"), Want: []string{`1 "a"/ s="😀"`}},
		{Name: "half a pair", Input: note("&#xd83d;"), Err: "1: expected well-formed XML: invalid character entity…"},
		{Name: "line ends", Input: note("a\r\nb\rc&#13;<!-- <x> -->d"), Want: []string{`1 "a"/ s="a\nb\nc\rd"`}},
		{Name: "not UTF-8", Input: note("\xe9"), Err: "1: expected valid text…"},
		{Name: "prefixes and a DOCTYPE", Input: `<!DOCTYPE g [<!ELEMENT g ANY>]><g:graphml><g:graph><g:node x:id="b" id = 'a">'/></g:graph></g:graphml >`,
			Want: []string{`1 "a\">"/`}},
		{Name: "crossed tags", Input: note("<i></b>"), Err: "1: expected well-formed XML: found </b>, expected </i>"},
		{Name: "an open quote", Input: document("", "<node id=\"a/>\n<node id=\"b\"/>"), Err: "2: expected well-formed XML…"},
		{Name: "no quotes", Input: document("", "<node id=a/>"), Err: "1: expected well-formed XML…"},
		{Name: "longer than a read", Input: note(strings.Repeat("x", 300_000) + "&amp;"), Want: []string{`1 "a"/ s="xxx…`}},
	})
}

func TestNetworkX(t *testing.T) {
	keys := `<key id="g" for="graph" attr.name="year" attr.type="long"/>`
	for i, key := range []string{`"m" attr.type="long"`, `"m" attr.type="double"`, `"s" attr.type="string"`, `"s" attr.type="double"`} {
		keys += fmt.Sprintf(`<key id="d%d" for="node" attr.name=%s/>`, i, key)
	}
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "one name with several types", Input: document(keys, `<node id="a"><data key="d0">1</data><data key="d2">nan</data></node>`+
			`<node id="b"><data key="d1">nan</data><data key="d3">nan</data></node><node id="c"><data key="d1">inf</data></node>`+"\n"+
			`<data key="g">1999</data>`),
			Want:    []string{`1 "a"/ m=1 s="nan"`, `1 "b"/ m=NaN`, `1 "c"/ m=+Inf`},
			Notices: []string{`2: JanusGraph has no properties of a graph as a whole, so these are not loaded: "year"`, `1: "s" has NaN among…`}},
		{Name: "an integer beyond a Long", Input: document(`<key id="n" attr.type="long"/>`,
			`<node id="a"><data key="n">-1000000000000000000000007</data></node><edge source="a" target="a"><data key="n">5</data></edge>`),
			Want:    []string{`1 "a"/ n="-1000000000000000000000007"`, `1 "a"/ -> "a"/ n="5"`},
			Notices: []string{`1: "n" has a whole number that no Long holds…`}},
		{Name: "the least Long", Input: document(`<key id="n" attr.type="long"/>`, `<node id="a"><data key="n">-9223372036854775808</data></node>`),
			Want: []string{`1 "a"/ n=-9223372036854775808`}},
		{Name: "a count that is right", Input: `<graphml><graph parse.nodes="1" parse.edges="0"><node id="a"/></graph></graphml>`, Want: []string{`1 "a"/`}},
		{Name: "a count that is wrong", Input: `<graphml><graph parse.edges="1"><node id="a"/></graph></graphml>`, Err: "1: the file declares 1 edges…"},
	})
}

func TestDirections(t *testing.T) {
	const one = `<edge source="a" target="b"/><edge source="a" target="a"/>`
	undirected := strings.Replace(document("", one), "directed", "undirected", 1)
	mixed := document("", `<edge source="a" target="b"/>`+"\n"+`<edge source="b" target="c" directed="false"/>`)
	flag := parsers.Options{Undirected: true}
	both := []string{`1 "a"/ -> "b"/`, `1 "b"/ -> "a"/`, `1 "a"/ -> "a"/`}
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "undirected", Input: undirected, Want: []string{`1 "a"/ -> "b"/`, `1 "a"/ -> "a"/`}, Notices: []string{"1: the graph is undirected…"}},
		{Name: "undirected with the flag", Input: undirected, Opt: flag, Want: both},
		{Name: "directed with the flag", Input: document("", one), Opt: flag, Want: both},
		{Name: "mixed", Input: mixed, Want: []string{`1 "a"/ -> "b"/`, `2 "b"/ -> "c"/`}, Notices: []string{"2: the graph has undirected edges, 1 of 2…"}},
		{Name: "mixed with the flag", Input: mixed, Opt: flag, Want: []string{`1 "a"/ -> "b"/`, `2 "b"/ -> "c"/`, `2 "c"/ -> "b"/`},
			Notices: []string{"2: the graph has both kinds of edge…"}},
		{Name: "a bad edge counts once", Input: document("", `<edge source="a"/>`), Opt: flag, Want: []string{"1 bad edge…"}},
	})
}

const yEd = `<graphml xmlns:y="http://www.yworks.com/xml/graphml"><key id="d0" for="graph" attr.name="Description" attr.type="string"/>
<key id="g" for="node" yfiles.type="nodegraphics"/><key id="h" for="edge" yfiles.type="edgegraphics"/>
<key id="r" for="graphml" yfiles.type="resources"/><key id="d" attr.name="description" attr.type="string"/>
<graph edgedefault="directed"><data key="d0"/>
<node id="n0" yfiles.foldertype="group"><data key="d"/><data key="g"><y:ProxyAutoBoundsNode><y:Realizers active="0">
  <y:GroupNode><y:NodeLabel>Fleet</y:NodeLabel></y:GroupNode><y:GroupNode><y:NodeLabel>Folder 1</y:NodeLabel></y:GroupNode>
  </y:Realizers></y:ProxyAutoBoundsNode></data><graph id="n0:">
  <node id="n0::n0"><graph><node id="n0::n0::n0"/></graph><data key="d">late</data></node>
  <edge source="n0::n0" target="n1"><data key="h"><y:BezierEdge><y:EdgeLabel>tows<y:LabelModel>
    </y:LabelModel> </y:EdgeLabel><y:EdgeLabel>1..n</y:EdgeLabel></y:BezierEdge></data></edge>
</graph></node>
<node id="n1"><data key="g"><y:SVGNode><y:NodeLabel hasText="false">
  <y:LabelModel/></y:NodeLabel><y:NodeLabel>007</y:NodeLabel></y:SVGNode></data></node>
</graph><data key="r"><y:Resources/></data></graphml>
`

func TestYEd(t *testing.T) {
	const live = `<key id="l" for="node" attr.name="NodeLabels" y:attr.uri="http://www.yworks.com/xml/yfiles-common/2.0/NodeLabels"/>`
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "groups and captions", Input: yEd, Want: []string{
			`8 "n0::n0::n0"/ parent="n0::n0"`, `8 "n0::n0"/ description="late" parent="n0"`, `9 "n0::n0"/ -> "n1"/ caption="tows" caption2="1..n"`,
			`5 "n0"/ caption="Fleet"`, `12 "n1"/ caption="007"`,
		}, Notices: []string{"2: yEd's drawing…", "5: a node that holds a graph…"}},
		{Name: "yEd Live, and a name that is taken", Input: document(live+`<key id="caption"/>`,
			`<node id="a"><data key="caption">own</data><data key="l"><x:List><y:Label Text="A"/></x:List></data></node>`+
				`<node id="b"><data key="l"><x:List><y:Label><y:Label.Text><![CDATA[B]]></y:Label.Text></y:Label></x:List></data></node>`),
			Want:    []string{`1 "a"/ caption="own" caption_="A"`, `1 "b"/ caption_="B"`},
			Notices: []string{"1: yEd's drawing…", `1: the file has an attribute called "caption"…`}},
		{Name: "too deep", Input: document("", strings.Repeat(`<node id="a"><graph>`, 50)), Err: "1: the XML is nested deeper…"},
	})
	formattest.RefusesCuts(t, yEd, "<graphml")
}

func TestAGroupMayBeLargerThanARecord(t *testing.T) {
	member := `<node id="m"><data key="s">` + strings.Repeat("x", 1<<20) + `</data></node>`
	path := formattest.WriteFile(t, document(`<key id="s"/>`, `<node id="g"><graph>`+strings.Repeat(member, 17)+`</graph></node>`))
	if _, err := formattest.Inspect(t, path, parsers.SelfDescribing, parsers.Options{}); err != nil {
		t.Fatal(err)
	}
}

func FuzzGraphML(f *testing.F) {
	formattest.FuzzDocument(f, yEd, document(apocLists, `<node id="a&#xe9;"><data key="n">[1]</data><data key="x"><![CDATA[]]></data></node>`))
}
