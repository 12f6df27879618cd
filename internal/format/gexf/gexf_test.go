package gexf_test

import (
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
)

func document(creator, content string) string {
	return `<gexf><meta><creator>` + creator + `</creator></meta><graph defaultedgetype="directed">` + content + "</graph></gexf>\n"
}

// values returns a file with a node for each value of an attribute.
func values(creator, typ string, texts ...string) string {
	content := `<attributes class="node"><attribute id="0" title="v" type="` + typ + `"/></attributes><nodes>`
	for _, text := range texts {
		content += `<node id="a"><attvalues><attvalue for="0" value="` + text + `"/></attvalues></node>`
	}
	return document(creator, content+"</nodes>")
}

const gephi = `<?xml version="1.0" encoding="UTF-8"?><!-- <graphml> -->
<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">
<meta><creator>Gephi 0.10.1</creator><title/><description>Ferries</description></meta><graph defaultedgetype="directed" mode="static">
<attributes class="node"><attribute id="0" title="piers" type="integer"><default>1</default></attribute>
  <attribute id="1" title="open" type="boolean"/></attributes><nodes count="2">
<node id="a" label="Oslo"><attvalues><attvalue for="1" value="true"/><attvalue for="0" value="4"/></attvalues>
  <viz:size value="10.5"/><viz:position x="-1.5" y="2"/><viz:color hex="#ff0000"/></node>
<node id="b"/></nodes><edges count="2">
<edge id="0" source="a" target="b" kind="ferry" label="Night"/>
<edge id="0" source="a" target="b" weight="2.5"/></edges></graph></gexf>
`

const dynamic = `<gexf><graph defaultedgetype="directed" mode="dynamic" timeformat="date">
<attributes class="edge" mode="dynamic"><attribute id="weight" title="Weight" type="double"/></attributes>
<nodes><node id="a" start="2001-01-31"><spells><spell start="1" end="2.5"/><spell startopen="2001-01-31"/></spells></node></nodes>
<edges><edge source="a" target="a"><attvalues><attvalue for="weight" value="1.5" end="3"/><attvalue for="weight" value="INF" start="3"/>
</attvalues></edge></edges></graph></gexf>`

const hierarchy = `<nodes count="2"><node id="a"><nodes count="1"><node id="b" pid="a"/></nodes><edges><edge source="b" target="c"/></edges></node>` +
	`<node id="c" pid="a"><parents><parent for="b"/></parents></node></nodes>`

func TestGEXF(t *testing.T) {
	types := document("", `<edges><edge source="a" target="b"/><edge source="b" target="c" type="undirected"/>`+
		`<edge source="c" target="d" type="mutual"/></edges>`)
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "Gephi", Input: gephi, Want: []string{
			`6 "a"/ piers=4 open=1 caption="Oslo" viz.size=10.5 viz.position.x=-1.5 viz.position.y=2 viz.color.hex="#ff0000"`, `8 "b"/ piers=1`,
			`9 "a"/ -ferry> "b"/ caption="Night" weight=1`, `10 "a"/ -> "b"/ weight=2.5`,
		}, Notices: []string{`3: JanusGraph has no properties of a graph as a whole, so these are not loaded: "description"`}},
		{Name: "NetworkX's edges", Input: document("NetworkX 3.6", `<edges><edge source="a" target="b" type="friend"/>`+
			`<edge source="a" target="b" weight="2"/></edges>`), Want: []string{`1 "a"/ -> "b"/ type="friend"`, `1 "a"/ -> "b"/ weight=2`}},
		{Name: "NetworkX's numbers", Input: values("NetworkX 3.6", "long", "1", "2.5", "NaN"), Want: []string{`1 "a"/ v=1`, `1 "a"/ v=2.5`, `1 "a"/ v=NaN`}},
		{Name: "NetworkX's missing text", Input: values("NetworkX 3.6", "double", "NaN", "x"), Want: []string{`1 "a"/`, `1 "a"/ v="x"`},
			Notices: []string{`1: "v" has NaN among…`}},
		{Name: "bad values", Input: values("", "long", "2.5", "x", ""), Want: []string{"1 bad vertex…", "1 bad vertex…", `1 "a"/`}},
		{Name: "lists", Input: values("", "liststring", `[b, 'a, \'x', &quot;&quot;, b]`, "a,b|c", "a; b", "a,b", "[]", "[null, a]", "['a]"),
			Want: []string{`1 "a"/ v="b" v="a, 'x" v="" v="b"`, `1 "a"/ v="a,b" v="c"`, `1 "a"/ v="a" v="b"`, `1 "a"/ v="a" v="b"`, `1 "a"/`,
				`1 "a"/ v="a"`, "1 bad vertex…"}, Notices: []string{"1: a LIST cannot hold null…", "1: JanusGraph has no empty LIST…"}},
		{Name: "a list of numbers", Input: values("", "listdouble", "[0.5, 0, 0]"), Want: []string{`1 "a"/ v=0.5 v=0 v=0`}},
		{Name: "a list on an edge", Input: document("", `<attributes class="edge"><attribute id="v" type="listlong"/></attributes>`+
			`<edges><edge source="a" target="b"><attvalues><attvalue for="v" value="[1, 2]"/></attvalues></edge></edges>`),
			Want: []string{`1 "a"/ -> "b"/ v="[1, 2]"`}, Notices: []string{"1: an edge cannot have a LIST…"}},
		{Name: "an unknown type", Input: values("", "money", "1"), Want: []string{`1 "a"/ v="1"`}, Notices: []string{`1: the attribute "v" has the type…`}},
		{Name: "an attribute that is not declared", Input: document("", `<nodes><node id="a"><attvalues><attvalue for="long" value="3"/></attvalues></node>`+
			`<node id="b"><attvalues><attvalue for="long"/></attvalues></node></nodes>`),
			Want: []string{`1 "a"/ long=3`, "1 bad vertex…"}, Notices: []string{"1: the file has values for attributes that it does not declare…"}},
		{Name: "times", Input: dynamic, Want: []string{
			`3 "a"/ start="2001-01-31" spells="[{\"start\":1,\"end\":2.5},{\"startopen\":\"2001-01-31\"}]"`,
			`4 "a"/ -> "a"/ weight="[{\"value\":1.5,\"end\":3},{\"value\":\"INF\",\"start\":3}]"`,
		}, Notices: []string{"3: the spells…", `4: "weight" changes over time…`}},
		{Name: "a time zone", Input: `<gexf><graph defaultedgetype="directed" timezone="Asia/Tokyo"><nodes>` +
			`<node id="a" start="2012-01-12T15:00:00.5" end="2013-01-12T15:00:00Z"/></nodes></graph></gexf>`,
			Want: []string{`1 "a"/ start="2012-01-12T15:00:00.5+09:00" end="2013-01-12T15:00:00Z"`}},
		{Name: "Gephi's nulls", Input: values("Gephi 0.10", "double", "null"), Want: []string{`1 "a"/`}},
		{Name: "a hierarchy", Input: document("", hierarchy),
			Want: []string{`1 "b"/ parent="a"`, `1 "b"/ -> "c"/`, `1 "a"/`, `1 "c"/ parent="a" parent="b"`}},
		{Name: "undirected by default", Input: `<gexf><graph><edges><edge source="a" target="b"/></edges></graph></gexf>`,
			Want: []string{`1 "a"/ -> "b"/`}, Notices: []string{"1: the graph is undirected…"}},
		{Name: "edge types", Input: types, Want: []string{`1 "a"/ -> "b"/`, `1 "b"/ -> "c"/`, `1 "c"/ -> "d"/`, `1 "d"/ -> "c"/`},
			Notices: []string{"1: the graph has undirected edges, 1 of 2…", "1: each mutual edge…"}},
		{Name: "edge types with --undirected", Input: types, Opt: parsers.Options{Undirected: true},
			Want:    []string{`1 "a"/ -> "b"/`, `1 "b"/ -> "c"/`, `1 "c"/ -> "b"/`, `1 "c"/ -> "d"/`, `1 "d"/ -> "c"/`},
			Notices: []string{"1: the graph has both kinds…", "1: each mutual edge…"}},
		{Name: "an unknown edge type", Input: document("", `<edges><edge source="a" target="b" type="both"/></edges>`), Want: []string{"1 bad edge…"}},
		{Name: "a wrong count", Input: strings.Replace(gephi, `edges count="2"`, `edges count="3"`, 1), Err: "8: the file declares 3 edges but has only 2…"},
		{Name: "a node outside its list", Input: document("", `<node id="a"/>`), Err: "1: found the element <node>…"},
		{Name: "no graph", Input: "<gexf/>", Err: "1: the file has no <graph>"},
	})
	formattest.RefusesCuts(t, gephi, "<gexf")
}

func FuzzGEXF(f *testing.F) {
	formattest.FuzzDocument(f, gephi, dynamic, document("", hierarchy), values("NetworkX", "liststring", `[a, 'b']`, "a|b"))
}
