package format

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/schema"
)

const (
	typedVertex = `{"id":{"@type":"g:Int64","@value":1},"label":"P","inE":{"x":[{"id":{"@type":"janusgraph:RelationIdentifier","@value":{"relationId":"a-b"}},"outV":2}]},` +
		`"outE":{"y":[{"id":8,"inV":2,"properties":{"w":{"@type":"g:Double","@value":"NaN"},"l":{"@type":"g:List","@value":[1]},"z":null}}]},` +
		`"properties":{"at":[{"id":0,"value":"a","properties":{"since":{"@type":"g:Date","@value":-1000}}},{"id":1,"value":"b"}],` +
		`"u":[{"value":{"@type":"g:UUID","@value":"00000000-0000-0000-0000-000000000001"}}],` +
		`"p":[{"value":{"@type":"janusgraph:Geoshape","@value":{"coordinates":[{"@type":"g:Double","@value":23.7},{"@type":"g:Double","@value":37.9}]}}}],` +
		`"t":[{"value":{"@type":"gx:OffsetDateTime","@value":"2007-12-03T10:15:30.5+01:00"}}],"s":[{"value":{"@type":"g:Set","@value":[true,false]}}]}}`
	graphMLKeys = `<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><key id="d0" for="node" attr.name="name" attr.type="string"><default>?</default></key>` +
		`<key id="d1" for="all" attr.name="w" attr.type="double"/><key id="d2" for="edge" attr.name="labelE"/><graph edgedefault="directed">` + "\n"
	graphMLEnd = "</graph></graphml>\n"
)

func TestGraphSON(t *testing.T) {
	runCases(t, SelfDescribing, []formatCase{
		{name: "types", input: typedVertex, want: []string{
			`1 "2"/ -x> "1"/ id "{\"relationId\":\"a-b\"}"`, `1 "1"/ -y> "2"/ id "8" w=NaN l="{\"@type\":\"g:List\",\"@value\":[1]}"`,
			`1 "1"/P at="a" ^since=1969-12-31T23:59:59Z at="b" u=00000000000000000000000000000001 p=lat 37.9 lon 23.7 t=2007-12-03T09:15:30.5Z s=1 s=0`}},
		{name: "version 1 with classes", input: `{"@class":"java.util.HashMap","id":["java.lang.Long",1],"outE":{"@class":"java.util.HashMap","x":["java.util.ArrayList",[{"id":7,"inV":1}]]},` +
			`"properties":{"@class":"java.util.HashMap","f":["java.util.ArrayList",[{"value":["java.lang.Float",0.5]}]]}}`,
			want: []string{`1 "1"/ -x> "1"/ id "7"`, `1 "1"/ f=0.5`}},
		{name: "wrapped, on several lines, with the id last", input: "{\"vertices\": [\n{\n\"outE\": {\"x\": [{\"id\": 7, \"inV\": 1}]},\n\"id\": 1},\n{\"id\": 2, \"label\": [\"A\", \"B\"]}]}",
			want: []string{`3 "1"/ -x> "1"/ id "7"`, `3 "1"/`, `5 "2"/A labels="A" labels="B"`}},
		{name: "unlike types", input: `{"id":1,"properties":{"a":[{"value":7}]}}` + "\n" + `{"id":2,"properties":{"a":[{"value":"007"}]}}`,
			want: []string{`1 "1"/ a="7"`, `2 "2"/ a="007"`}, notices: []string{`2: "a" has values of the types Integer and String…`}},
		{name: "a Long that no Double holds", input: `{"id":1,"properties":{"a":[{"value":9007199254740993},{"value":0.5}]}}`,
			want: []string{`1 "1"/ a="9007199254740993" a="0.5"`}, notices: []string{`1: "a" has values…`}},
		{name: "bad records", input: `{"label":"P"}` + "\n" + `{"id":1,"outE":{"x":[{"inV":2},{"id":3}]},"properties":{"a":"b"}}`, want: []string{
			`1 bad vertex <{"id":null,"label":"P","properties":null}> id: found ""…`, `2 bad edge <{"id":1,"outE":{"x":[{"inV":2}]}}> the edge has no id…`,
			`2 bad edge <{"id":1,"outE":{"x":[{"id":3}]}}> target: found ""…`, `2 bad vertex <{"id":1,"label":null,"properties":{"a":"b"}}> property "a": found "b"…`}},
		{name: "a map that is more than a point", input: `{"id":1,"properties":{"g":[{"value":{"type":"Point","coordinates":[1,2],"name":"x"}}]}}`,
			want: []string{`1 "1"/ g="{\"type\":\"Point\",\"coordinates\":[1,2],\"name\":\"x\"}"`}},
		{name: "other JSON", input: `{"id":1}` + "\n" + `{"id":2,"name":"x"}`, err: `2: found the member "name"…`},
		{name: "cut short", input: `{"id":1}` + "\n" + `{"id":2,"outE":{`, err: "2: the JSON ends in the middle of a value"},
		{name: "not JSON", input: `{"id":1}` + "\n\n" + `{"id":2,}`, err: "3: expected JSON…"},
		{name: "a member twice", input: `{"id":1,"id":2}`, err: "1: expected JSON…"},
	})
	expect(t, "columns", columnsOf(t, Input{Path: writeFile(t, typedVertex+`{"id":2,"properties":{"n":[{"value":1}],"m":[{"value":1}]}}{"id":3,"properties":{"n":[{"value":3000000000}],"m":[{"value":0.5}]}}`)}),
		[]string{"w Double", "l String", "at String LIST", "since Date", "u UUID", "p Geoshape", "t Instant", "s Boolean LIST", "n Long", "m Double"})
	expect(t, "a list of one", columnsOf(t, Input{Path: writeFile(t, `{"id":1,"properties":{"t":[{"value":["a"]}]}}`)}), []string{"t String LIST"})
}

func TestGraphML(t *testing.T) {
	runCases(t, SelfDescribing, []formatCase{
		{name: "values and defaults", input: graphMLKeys + `<edge id="0" source="a" target="b"><data key="d1"> -INF </data><data key="d2">x</data></edge>` + "\n" +
			`<node id="a"><desc>d</desc><data key="d1"/><data key="labelV">P</data><data key="d0"> <![CDATA[<]]>&amp;&#233;</data></node>` + "\n" +
			`<node id="b" labels=":A:B"/><node id="c"><data key="d0"/></node><edge id="0" source="b" target="a" label="y"/>` + graphMLEnd, want: []string{
			`2 "a"/ -x> "b"/ w=-Inf`, `3 "a"/P name=" <&é"`, `4 "b"/A name="?" labels="A" labels="B"`, `4 "c"/ name=""`, `4 "b"/ -y> "a"/`}},
		{name: "bad records", input: graphMLKeys + `<node/><node id="a"><data key="d9">x</data></node><node id="b"><data key="d0"><i/></data></node>` +
			`<edge source="a" target="b"><data key="d1">x</data></edge>` + graphMLEnd, want: []string{
			`2 bad vertex <<node/>> id: found ""…`, `2 bad vertex <<node id="a"><data key="d9">x</data></node>> found data for the key "d9"…`, "2 bad vertex…",
			`2 bad edge <<edge source="a" target="b"><data key="d1">x</data></edge>> property "w": found "x", expected a Double…`}},
		{name: "a declared encoding, and keys in the graph", input: "<?xml version='1.0' encoding='ISO-8859-1'?><graphml><graph edgedefault='undirected'><key id='s'/>" +
			"<node id='a'><data key='s'>\xe9</data></node>" + graphMLEnd, want: []string{`1 "a"/ s="é"`}, notices: []string{"1: the graph is undirected…"}},
		{name: "a drawing", input: `<graphml><key id="d" for="node" yfiles.type="nodegraphics"/><graph><node id="a"><data key="d"><shape/></data></node>` + graphMLEnd,
			want: []string{`1 "a"/`}, notices: []string{"1: yEd's drawing…"}},
		{name: "APOC's keys", input: `<graphml><key id="labels" for="node" attr.name="labels"/><key id="label" for="edge" attr.name="label"/><graph>` +
			`<node id="a" labels=":A:B"><data key="labels">:A:B</data></node><edge source="a" target="a" label="K"><data key="label">K</data></edge>` + graphMLEnd,
			want: []string{`1 "a"/A labels="A" labels="B"`, `1 "a"/ -K> "a"/`}},
		{name: "TinkerPop's property called labels", input: `<graphml><key id="labels" for="node" attr.name="labels"/><key id="labelV" for="node" attr.name="labelV"/><graph>` +
			`<node id="a"><data key="labelV">P</data><data key="labels">x:y</data></node>` + graphMLEnd, want: []string{`1 "a"/P labels="x:y"`}},
		{name: "a Long that no Double holds", input: `<graphml><key id="n" for="node" attr.name="w" attr.type="long"/><key id="e" for="edge" attr.name="w" attr.type="double"/><graph>` +
			`<node id="a"><data key="n">9007199254740993</data></node><node id="b"><data key="n">3</data></node>` + graphMLEnd, want: []string{"1 bad vertex…", `1 "b"/ w=3`}},
		{name: "a nested graph", input: graphMLKeys + `<node id="a"><graph><node id="b"/></graph></node>` + graphMLEnd, err: "2: found a graph inside…"},
		{name: "a hyperedge", input: graphMLKeys + `<hyperedge/>` + graphMLEnd, err: "2: found the element <hyperedge>…"},
		{name: "cut short", input: graphMLKeys + `<node id="a"/>` + "\n", want: []string{`2 "a"/ name="?"`}, err: "3: the XML ends before its elements do"},
		{name: "two documents", input: graphMLKeys + graphMLEnd + graphMLKeys + graphMLEnd, err: "3: found a second document…"},
		{name: "other XML", input: "<gexf/>", err: "1: found the element <gexf>…"},
		{name: "entities that multiply", input: `<!DOCTYPE g [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>` + graphMLKeys + `<node id="&b;"/>` + graphMLEnd, err: "1: the DOCTYPE declares entities…"},
		{name: "an entity in a file", input: `<!DOCTYPE g SYSTEM "secret.dtd">` + graphMLKeys + `<node id="&secret;"/>` + graphMLEnd, err: "2: expected well-formed XML: invalid character entity…"},
	})
}

func TestAGraphSONVertexMayHaveMoreEdgesThanFitInARecord(t *testing.T) {
	const edge, edges = `{"id":1234567890123,"inV":1234567890123,"properties":{"a":"0123456789012345678901234567890123456789"}},`, 170_000
	f, err := inspect(t, writeFile(t, `{"id":1,"outE":{"x":[`+strings.Repeat(edge, edges)+`{"id":1,"inV":1}]}}`), SelfDescribing, Options{})
	if err != nil || f.Size <= maxRecordSize {
		t.Fatal(err, f)
	}
	r, _ := f.Open(t.Context())
	defer r.Close()
	records := 0
	for c := new(Chunk); r.Next(c) == nil && len(c.text) < 2*defaultChunkSize; {
		c.Parse(func(r *Record) { records++ })
	}
	if records != edges+2 {
		t.Errorf("got %d records", records)
	}
}

func FuzzGraph(f *testing.F) {
	f.Add(typedVertex)
	f.Add(`{"@class":"c","id":["java.lang.Long",1],"inE":{"x":["java.util.ArrayList",[{"id":7,"outV":1}]]}}`)
	f.Add(`{"vertices":[{"id":1}]}`)
	f.Add(graphMLKeys + `<node id="a" labels=":A"><data key="d0">x</data></node><edge source="a" target="a"><data key="d1">1</data></edge>` + graphMLEnd)
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		read(t, path, SelfDescribing, schema.String, Options{})
	})
}
