package apoc_test

import (
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
)

const (
	node         = `{"type":"node","id":"0","labels":["A","B"],"properties":{"k":[2,1,2],"at":` + point + `}}`
	relationship = `{"id":"0","type":"relationship","label":"T","properties":{"w":0.5},` +
		`"start":{"id":"0","labels":["A","B"],"properties":{"k":[2,1,2]}},"end":{"id":"1"}}`
)

func TestJSON(t *testing.T) {
	both := func(first, second string) []string {
		return []string{first + ` "0"/A k="2" k="1" k="2" at=lat 1.5 lon 2 labels="A" labels="B"`, second + ` "0"/ -T> "1"/ id "0" w="0.5"`}
	}
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "JSON_LINES", Input: node + "\n" + relationship, Want: both("1", "2")},
		{Name: "ARRAY_JSON", Input: "[" + node + "," + relationship + "]", Want: both("1", "1")},
		{Name: "JSON", Input: "{\r\n\"nodes\": [\r\n" + node + "],\r\n\"rels\": [\r\n" + relationship + "]}", Want: both("3", "5")},
		{Name: "JSON_ID_AS_KEYS", Input: `{"nodes":{"0":` + node + `},"rels":{"0":` + relationship + `}}`, Want: both("1", "1")},
		{Name: "no nodes", Input: `{"nodes":{},"rels":{"0":` + relationship + `}}`, Want: both("1", "1")[1:]},
		{Name: "an empty graph", Input: `{"nodes":[],"rels":[]}`},
		{Name: "bare", Input: lines(`{"type":"node","id":7}`, `{"type":"relationship","start":7,"end":"7","properties":{"x":null}}`),
			Want: []string{`1 "7"/`, `2 "7"/ -> "7"/`}},
		{Name: "an array on a relationship", Input: `{"type":"relationship","start":1,"end":2,"properties":{"r":["a", "b"]}}`,
			Want: []string{`1 "1"/ -> "2"/ r="[\"a\",\"b\"]"`}, Notices: []string{"1: an edge of JanusGraph…"}},
		{Name: "a time with a zone's name", Input: `{"type":"node","id":1,"properties":{"instant":"2020-01-01T10:00:00.000001+01:00[Europe/Rome]"}}`,
			Want: []string{`1 "1"/ instant=2020-01-01T09:00:00.000001Z`}},
		{Name: "bad records", Input: lines(`{"type":"node"}`, `{"type":"path","id":1}`, `{"type":"node","id":1,"name":"x"}`,
			`{"type":"node","id":1,"labels":"A"}`, `{"type":"node","id":1,"properties":[1]}`, `{"type":"relationship","start":1}`,
			`{"type":"node","id":1,"id":2}`, "{\"type\":\"node\",\"id\":\"\xff\"}", `5`,
		), Want: []string{"1 bad…", "2 bad…", "3 bad…", "4 bad…", "5 bad…", "6 bad edge…", "7 bad…", "8 bad…", "9 bad…"}},
		{Name: "cut off in a record", Input: node + "\n" + relationship[:40], Err: "2: the JSON ends in the middle…"},
		{Name: "cut off between records", Input: "[" + node + ",\n" + node, Err: "2: the JSON ends in the middle…"},
		{Name: "another member", Input: `{"nodes":[` + node + "],\n" + `"paths":[]}`, Err: `2: found the member "paths"…`},
	})
}

func TestJSONColumns(t *testing.T) {
	formattest.Expect(t, "columns", columnsOf(t, lines(
		`{"type":"node","id":"0","properties":{"at":`+point+`,"high":`+point+`,"k":1}}`,
		`{"type":"node","id":"1","properties":{"high":{"crs":"wgs-84-3d","latitude":1,"longitude":2,"height":3},"k":[1]}}`,
	)), []string{"at Geoshape SINGLE", "high ? SINGLE", "k ? LIST"})
}

func TestOtherJSONIsNotTaken(t *testing.T) {
	for _, text := range []string{
		`{"type":"node","id":1,"lat":2}`, `{"id":1,"label":"x","type":"node"}`, `{"nodes":[{"id":1}],"links":[]}`, `[]`,
	} {
		f, err := formattest.Inspect(t, formattest.WriteFile(t, text), parsers.SelfDescribing, parsers.Options{})
		if err == nil && f.Format == parsers.APOC {
			t.Errorf("%s is taken for APOC's", text)
		}
	}
}
