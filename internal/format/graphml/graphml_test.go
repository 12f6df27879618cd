package graphml_test

import (
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
)

func TestGraphML(t *testing.T) {
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "values and defaults", Input: formattest.GraphMLKeys + `<edge id="0" source="a" target="b"><data key="d1"> -INF </data><data key="d2">x</data></edge>` + "\n" +
			`<node id="a"><desc>d</desc><data key="d1"/><data key="labelV">P</data><data key="d0"> <![CDATA[<]]>&amp;&#233;</data></node>` + "\n" +
			`<node id="b" labels=":A:B"/><node id="c"><data key="d0"/></node><edge id="0" source="b" target="a" label="y"/>` + formattest.GraphMLEnd, Want: []string{
			`2 "a"/ -x> "b"/ w=-Inf`, `3 "a"/P name=" <&é"`, `4 "b"/A name="?" labels="A" labels="B"`, `4 "c"/ name=""`, `4 "b"/ -y> "a"/`},
			Notices: []string{"3: the comments in <desc> are not loaded"}},
		{Name: "bad records", Input: formattest.GraphMLKeys + `<node/><node id="a"><data>x</data></node><node id="b"><data key="d0"><i/></data></node>` +
			`<edge source="a" target="b"><data key="d1">x</data></edge>` + formattest.GraphMLEnd, Want: []string{
			`2 bad vertex <<node/>> id: found ""…`, `2 bad vertex <<node id="a"><data>x</data></node>> found data without a key`, "2 bad vertex…",
			`2 bad edge <<edge source="a" target="b"><data key="d1">x</data></edge>> property "w": found "x", expected a Double…`}},
		{Name: "a declared encoding, and keys in the graph", Input: "<?xml version='1.0' encoding='ISO-8859-1'?><graphml><graph edgedefault='undirected'><key id='s'/>" +
			"<node id='a'><data key='s'>\xe9</data></node>" + formattest.GraphMLEnd, Want: []string{`1 "a"/ s="é"`}, Notices: []string{"1: the graph is undirected…"}},
		{Name: "a drawing", Input: `<graphml><key id="d" for="node" yfiles.type="nodegraphics"/><graph><node id="a"><data key="d"><shape/></data></node>` + formattest.GraphMLEnd,
			Want: []string{`1 "a"/`}, Notices: []string{"1: yEd's drawing…"}},
		{Name: "APOC's keys", Input: `<graphml><key id="labels" for="node" attr.name="labels"/><key id="label" for="edge" attr.name="label"/><graph>` +
			`<node id="a" labels=":A:B"><data key="labels">:A:B</data></node><edge source="a" target="a" label="K"><data key="label">K</data></edge>` + formattest.GraphMLEnd,
			Want: []string{`1 "a"/A labels="A" labels="B"`, `1 "a"/ -K> "a"/`}},
		{Name: "TinkerPop's property called labels", Input: `<graphml><key id="labels" for="node" attr.name="labels"/><key id="labelV" for="node" attr.name="labelV"/><graph>` +
			`<node id="a"><data key="labelV">P</data><data key="labels">x:y</data></node>` + formattest.GraphMLEnd, Want: []string{`1 "a"/P labels="x:y"`}},
		{Name: "a Long that no Double holds", Input: `<graphml><key id="n" for="node" attr.name="w" attr.type="long"/><key id="e" for="edge" attr.name="w" attr.type="double"/><graph>` +
			`<node id="a"><data key="n">9007199254740993</data></node><node id="b"><data key="n">3</data></node>` + formattest.GraphMLEnd, Want: []string{"1 bad vertex…", `1 "b"/ w=3`}},
		{Name: "a hyperedge", Input: formattest.GraphMLKeys + `<hyperedge/>` + formattest.GraphMLEnd, Err: "2: found the element <hyperedge>…"},
		{Name: "cut short", Input: formattest.GraphMLKeys + `<node id="a"/>` + "\n", Err: "3: the XML ends before its elements do"},
		{Name: "two documents", Input: formattest.GraphMLKeys + formattest.GraphMLEnd + formattest.GraphMLKeys + formattest.GraphMLEnd, Err: "3: found a second document…"},
		{Name: "other XML", Input: "<svg/>", Err: "1: found the element <svg>…"},
		{Name: "entities that multiply", Input: `<!DOCTYPE g [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>` + formattest.GraphMLKeys + `<node id="&b;"/>` + formattest.GraphMLEnd, Err: "1: the DOCTYPE declares entities…"},
		{Name: "an entity in a file", Input: `<!DOCTYPE g SYSTEM "secret.dtd">` + formattest.GraphMLKeys + `<node id="&secret;"/>` + formattest.GraphMLEnd, Err: "2: expected well-formed XML: invalid character entity…"},
	})
}
