package graphson_test

import (
	"strings"
	"testing"

	"jgload/internal/format"
	"jgload/internal/format/formattest"
	"jgload/parsers"
)

func TestGraphSON(t *testing.T) {
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "types", Input: formattest.TypedVertex, Want: []string{
			`1 "2"/ -x> "1"/ id "{\"relationId\":\"a-b\"}"`, `1 "1"/ -y> "2"/ id "8" w=NaN l="{\"@type\":\"g:List\",\"@value\":[1]}"`,
			`1 "1"/P at="a" ^since=1969-12-31T23:59:59Z at="b" u=00000000000000000000000000000001 p=lat 37.9 lon 23.7 t=2007-12-03T09:15:30.5Z s=1 s=0`},
			Notices: []string{`1: "z" has null, which JanusGraph cannot store…`}},
		{Name: "version 1 with classes", Input: `{"@class":"java.util.HashMap","id":["java.lang.Long",1],"outE":{"@class":"java.util.HashMap","x":["java.util.ArrayList",[{"id":7,"inV":1}]]},` +
			`"properties":{"@class":"java.util.HashMap","f":["java.util.ArrayList",[{"value":["java.lang.Float",0.5]}]]}}`,
			Want: []string{`1 "1"/ -x> "1"/ id "7"`, `1 "1"/ f=0.5`}},
		{Name: "wrapped, on several lines, with the id last", Input: "{\"vertices\": [\n{\n\"outE\": {\"x\": [{\"id\": 7, \"inV\": 1}]},\n\"id\": 1},\n{\"id\": 2, \"label\": [\"A\", \"B\"]}]}",
			Want: []string{`3 "1"/ -x> "1"/ id "7"`, `3 "1"/`, `5 "2"/A labels="A" labels="B"`}},
		{Name: "unlike types", Input: `{"id":1,"properties":{"a":[{"value":7}]}}` + "\n" + `{"id":2,"properties":{"a":[{"value":"007"}]}}`,
			Want: []string{`1 "1"/ a="7"`, `2 "2"/ a="007"`}, Notices: []string{`2: "a" has values of the types Integer and String…`}},
		{Name: "a Long that no Double holds", Input: `{"id":1,"properties":{"a":[{"value":9007199254740993},{"value":0.5}]}}`,
			Want: []string{`1 "1"/ a="9007199254740993" a="0.5"`}, Notices: []string{`1: "a" has values…`}},
		{Name: "bad records", Input: `{"label":"P"}` + "\n" + `{"id":1,"outE":{"x":[{"inV":2},{"id":3}]},"properties":{"a":"b"}}`, Want: []string{
			`1 bad vertex <{"id":null,"label":"P","properties":null}> id: found ""…`, `2 bad edge <{"id":1,"outE":{"x":[{"inV":2}]}}> the edge has no id…`,
			`2 bad edge <{"id":1,"outE":{"x":[{"id":3}]}}> target: found ""…`, `2 bad vertex <{"id":1,"label":null,"properties":{"a":"b"}}> property "a": found "b"…`}},
		{Name: "a map that is more than a point", Input: `{"id":1,"properties":{"g":[{"value":{"type":"Point","coordinates":[1,2],"name":"x"}}]}}`,
			Want: []string{`1 "1"/ g="{\"type\":\"Point\",\"coordinates\":[1,2],\"name\":\"x\"}"`}},
		{Name: "nulls and empty lists", Input: `{"id":1,"properties":{"a":[{"value":null}],"b":[{"value":[]}],"c":[{"value":["x",null,"y","x"]}]}}` + "\n" +
			`{"id":2,"properties":{"a":[{"value":null}],"d":[]}}`, Want: []string{`1 "1"/ c="x" c="y" c="x"`, `2 "2"/`},
			Notices: []string{`1: "a" has null…`, `1: "b" has an empty list…`, `1: "c" has null…`, `2: "d" has an empty list…`}},
		{Name: "numbers that no Double holds", Input: `{"id":1,"properties":{"a":[{"value":0.12345678901234567890123}],"b":[{"value":1e400}],` +
			`"c":[{"value":{"@type":"gx:BigDecimal","@value":1.50}}],"d":[{"value":{"@type":"gx:BigInteger","@value":123456789012345678901234567890}}]}}`,
			Want: []string{`1 "1"/ a="0.12345678901234567890123" b="1e400" c="1.50" d="123456789012345678901234567890"`}},
		{Name: "a BulkSet is no list", Input: `{"id":1,"properties":{"a":[{"value":{"@type":"g:BulkSet","@value":["x",2]}}]}}`,
			Want: []string{`1 "1"/ a="{\"@type\":\"g:BulkSet\",\"@value\":[\"x\",2]}"`}},
		{Name: "members that are not understood", Input: `{"id":1,"outE":{"x":[{"id":7,"inV":1,"weight":2},{"id":8,"inV":1,"label":"y"},` +
			`{"id":9,"inV":1,"outV":1,"label":"x","type":"edge"}]},"properties":{"a":[{"value":1,"unit":"m"}]}}`,
			Want: []string{`1 bad edge <{"id":1,"outE":{"x":[{"id":7,"inV":1,"weight":2}]}}> found the member "weight"…`,
				`1 bad edge <{"id":1,"outE":{"x":[{"id":8,"inV":1,"label":"y"}]}}> the edge has the label "y"…`, `1 "1"/ -x> "1"/ id "9"`,
				`1 bad vertex <{"id":1,"label":null,"properties":{"a":[{"value":1,"unit":"m"}]}}> property "a": found the member "unit"…`}},
		{Name: "a map that is no place on the earth", Input: `{"id":1,"properties":{"g":[{"value":{"type":"Point","coordinates":[500,2]}}]}}`,
			Want: []string{`1 "1"/ g="{\"type\":\"Point\",\"coordinates\":[500,2]}"`}},
		{Name: "a Geoshape that is no place on the earth",
			Input: `{"id":1,"properties":{"g":[{"value":{"@type":"janusgraph:Geoshape","@value":{"coordinates":[500,2]}}}]}}`,
			Want:  []string{`1 bad vertex…`}},
		{Name: "other JSON", Input: `{"id":1,"outE":{}}` + "\n" + `{"id":2,"name":"x"}`, Err: `2: found the member "name"…`},
		{Name: "a type that is data", Input: `{"id":1,"outE":{}}` + "\n" + `{"id":2,"type":"x"}`, Err: `2: found the type "x"…`},
		{Name: "cut short", Input: `{"id":1}` + "\n" + `{"id":2,"outE":{`, Err: "2: the JSON ends in the middle of a value"},
		{Name: "not JSON", Input: `{"id":1}` + "\n\n" + `{"id":2,}`, Err: "3: expected JSON…"},
		{Name: "a member twice", Input: `{"id":1,"id":2}`, Err: "1: expected JSON…"},
	})
	formattest.Expect(t, "columns", formattest.ColumnsOf(t, parsers.Input{Path: formattest.WriteFile(t, formattest.TypedVertex+`{"id":2,"properties":{"n":[{"value":1}],"m":[{"value":1}]}}{"id":3,"properties":{"n":[{"value":3000000000}],"m":[{"value":0.5}]}}`)}),
		[]string{"w Double", "l String", "at String LIST", "since Date", "u UUID", "p Geoshape", "t Instant", "s Boolean LIST", "n Long", "m Double"})
	formattest.Expect(t, "a list of one", formattest.ColumnsOf(t, parsers.Input{Path: formattest.WriteFile(t, `{"id":1,"properties":{"t":[{"value":["a"]}]}}`)}), []string{"t String LIST"})
}

func TestAGraphSONVertexMayHaveMoreEdgesThanFitInARecord(t *testing.T) {
	const edge, edges = `{"id":1234567890123,"inV":1234567890123,"properties":{"a":"0123456789012345678901234567890123456789"}},`, 170_000
	f, err := formattest.Inspect(t, formattest.WriteFile(t, `{"id":1,"outE":{"x":[`+strings.Repeat(edge, edges)+`{"id":1,"inV":1}]}}`), parsers.SelfDescribing, parsers.Options{})
	if err != nil || f.Size <= format.MaxRecordSize {
		t.Fatal(err, f)
	}
	r, _ := f.Open(t.Context())
	defer r.Close()
	records := 0
	for c := new(format.Chunk); r.Next(c) == nil && len(c.Text) < 2<<20; {
		c.Parse(func(r *format.Record) { records++ })
	}
	if records != edges+2 {
		t.Errorf("got %d records", records)
	}
}
