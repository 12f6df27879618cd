package jsontable_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/format"
	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

func TestJSONLines(t *testing.T) {
	formattest.RunCases(t, parsers.Mapped, []formattest.Case{
		{Name: "paths and arrays", Mapping: formattest.ColumnsMapping("a.b", "c"), Input: `{"k":12345678901234567890,"a":{"b":1.50},"c":[true,""]}` + "\n" +
			`{"k":"x","a":[{"b":1},{"b":2}],"c":{"d": [1]}}` + "\n" + `{"k":"y","a.b":"own","c":null}` + "\n" + `{"k":null,"c":1}`, Want: []string{
			`1 k:"12345678901234567890"/ a.b="1.50" c="true" c=""`, `2 k:"x"/ a.b="1" a.b="2" c="{\"d\":[1]}"`, `3 k:"y"/ a.b="own"`,
			`4 bad vertex <{"k":null,"c":1}> column "k": found no value, expected a key; the row gives no vertex and no edge`}},
		{Name: "bad lines", Mapping: formattest.ColumnsMapping(), Input: `{"k":1}` + "\n" + `{"k":` + "\n" + `{"k":1}{"k":2}` + "\n[]\n" + `{"k":[1,2]}` + "\n" + `{"k":"\ud800"}` + "\n" + `{"k":3}`, Want: []string{
			`1 k:"1"/`, `2 bad vertex <{"k":> the JSON ends…`, "3 bad…", "4 bad…", `5 bad vertex <{"k":[1,2]}> column "k": found "1", and further values…`, "6 bad…", `7 k:"3"/`}},
		{Name: "a column that is not seen", Mapping: formattest.ColumnsMapping("nmae"), Input: `{"k":1,"name":"x"}`, Want: []string{`1 k:"1"/`}, Notices: []string{`1: no row has the mapping's column "nmae"`}},
		{Name: "a misspelt key", Mapping: formattest.ColumnsMapping("x"), Input: `{"K":1,"x":2}`, Err: `1: the mapping names the column "k", but no row has it; the first rows have K, x…`},
		{Name: "a column that comes late", Mapping: formattest.ColumnsMapping("x"), Input: `{"k":1}` + "\n" + `{"k":2,"x":3}`, Want: []string{`1 k:"1"/`, `2 k:"2"/ x="3"`}},
		{Name: "a null in an array", Mapping: formattest.ColumnsMapping("x"), Input: `{"k":1,"x":[1,null,2]}`, Want: []string{`1 bad vertex <{"k":1,"x":[1,null,2]}> column "x": found null as element 2…`}},
		{Name: "a null in an array, with --lossy", Mapping: formattest.ColumnsMapping("x"), Opt: parsers.Options{Lossy: true}, Input: `{"k":1,"x":[1,null,2]}`, Want: []string{`1 k:"1"/ x="1" x="2"`}},
		{Name: "an empty string is no number", Mapping: formattest.ColumnsMapping("long", "x"), Input: `{"k":1,"long":"","x":""}`, Want: []string{`1 k:"1"/ x=""`}},
		{Name: "an array", Mapping: formattest.ColumnsMapping(), Input: "[\n{\"k\":1},\n{\n\"k\":2}\n]", Want: []string{`2 k:"1"/`, `3 k:"2"/`}},
		{Name: "columns", Mapping: formattest.ColumnsMapping("x"), Input: `{"k":{"0":1,"1":2},"x":{"0":"a","1":null}}`, Want: []string{`1 k:"1"/ x="a"`, `1 k:"2"/`}},
		{Name: "one row of objects", Mapping: &parsers.Mapping{Vertices: []parsers.MappedVertex{{KeyColumn: "a.id"}}}, Input: `{"a":{"id":1},"b":{"id":2}}`, Want: []string{`1 "1"/ b.id="2"`}},
		{Name: "a document of one list", Mapping: formattest.ColumnsMapping(), Input: `{"data":[{"k":1}]}`, Want: []string{`1 k:"1"/`}},
		{Name: "a document of two", Mapping: formattest.ColumnsMapping(), Input: `{"nodes":[{"k":1}],"links":[{"k":1}]}`, Err: "1: found several lists of rows…"},
	})
}

func TestDeepJSONIsOneBadLine(t *testing.T) {
	formattest.RunCases(t, parsers.Mapped, []formattest.Case{{Name: "nesting", Mapping: formattest.ColumnsMapping(), Input: `{"k":1}` + "\n" + strings.Repeat("[", format.MaxDepth+2) + "\n" + `{"k":2}`,
		Want: []string{`1 k:"1"/`, "2 bad vertex <" + strings.Repeat("[", format.MaxDepth+2) + "> the JSON is nested deeper…", `3 k:"2"/`}}})
}

func TestPlainJSON(t *testing.T) {
	many := func(members int) (text string) {
		for i := range members {
			text += fmt.Sprintf(`,"m%d":1`, i)
		}
		return text[1:]
	}
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "vertices", Input: `{"Label":"P","ID":1,"n":"x"}` + "\r\n\r\n" + `{"ID":2,"Label":"P","late":[3,3]}` + "\r\n" + `{"n":"y"}`, Want: []string{
			`1 "1"/P n="x"`, `3 "2"/P late="3" late="3"`, `4 bad vertex <{"n":"y"}> column "ID": found no value, expected a key`}},
		{Name: "edges", Input: `{"src":1,"dst":2,"tags":["a",1,null,{"b":[]}],"none":[]}` + "\n" + `{"src":1,"dst":null}`, Want: []string{
			`1 "1"/ -> "2"/ tags="[\"a\",1,null,{\"b\":[]}]" none="[]"`, `2 bad edge <{"src":1,"dst":null}> column "dst": found no value…`}},
		{Name: "objects", Input: `{"id":1,"a":{"b":{"c":1},"d":2},"e":{},"f":{"g":1},"at":{"type":"Point","coordinates":[1,2]}}` + "\n" + `{"id":2,"a":null,"f":7}`, Want: []string{
			`1 "1"/ a.b.c="1" a.d="2" e="{}" f="{\"g\":1}" at="{\"type\":\"Point\",\"coordinates\":[1,2]}"`, `2 "2"/ f="7"`}},
		{Name: "a dotted name twice", Input: `{"id":1,"a":{"b":1},"a.b":2}`, Want: []string{`1 "1"/ a="{\"b\":1}" a.b="2"`}},
		{Name: "an object whose names are data", Input: `{"id":1,"a":{` + many(101) + `}}`, Want: []string{`1 "1"/ a="{\"m0\":1,…`}},
		{Name: "too many columns", Input: `{"id":1,` + many(format.MaxColumns) + `}`, Err: "1: the rows have more than 10000 different members…"},
		{Name: "Python's NaN", Input: `{"id":1,"x":NaN,"name":NaN,"v":[-Infinity,Infinity]}` + "\n" + `{"id":2,"x":1.5,"name":"NaN"}` + "\n" + `{"id":NaN}` + "\n" + `{"id":3,"x":1NaN}`, Want: []string{
			`1 "1"/ x="NaN" v="-Infinity" v="Infinity"`, `2 "2"/ x="1.5" name="NaN"`, "3 bad…", "4 bad…"}},
		{Name: "an array on one line", Input: `[{"id":1,"s":"]}\"\\"},{"id":2,"s":tru},7,{"id":3}]`, Want: []string{`1 "1"/ s="]}\"\\"`, "1 bad…", "1 bad…", `1 "3"/`}},
		{Name: "joined files, as jq prints them", Input: "\ufeff{\n \"id\": 1,\n \"n\": 5\n}\n[\n {\"id\": 2}\n]\n", Want: []string{`1 "1"/ n="5"`, `6 "2"/`}},
		{Name: "an empty array", Input: "[ ]"},
		{Name: "an array that is cut off", Input: "[\n{\"id\":1,\"n\":1},\n{\"id\":2}\n", Err: "4: the JSON ends in the middle of a value…"},
		{Name: "a comma is missing", Input: "[\n{\"id\":1,\"n\":1}\n{\"id\":2}]", Err: `3: found "{\"id\":2}]", expected a comma or ]`},
		{Name: "arrays for rows", Input: `{"columns":["id"],"index":[0],"data":[[1]]}`, Err: `1: found "[1]]}", expected an object for each row…`},
		{Name: "pandas' default", Input: `{"id":{"0":"a","1":"b"},"n":{"0":1,"1":null}}`, Want: []string{`1 "a"/ n="1"`, `1 "b"/`}},
		{Name: "pandas' default, with an index of its own", Input: `{"id":{"x":"a"},"n":{"x":1}}`, Want: []string{`1 "a"/ n="1" index="x"`}},
		{Name: "an array for each column", Input: `{"from":["a","b"],"to":["b","c"]}`, Want: []string{`1 "a"/ -> "b"/`, `1 "b"/ -> "c"/`}},
		{Name: "columns of different lengths", Input: `{"id":[1,2],"n":[1]}`, Err: `1: "id" and "n" look like columns, but do not have the same rows…`},
		{Name: "an object for each key", Input: `{"a":{"age":1},"b":{"age":2}}`, Err: "1: found the columns a, b, index…"},
		{Name: "nodes and links", Input: `{"directed":false,"multigraph":false,"graph":{"name":"g"},` + "\n" +
			`"nodes":[{"id":"a","source":"web","target":"x"},{"id":"b"}],` + "\n" + `"links":[{"source":"a","target":"b","id":5}]}`,
			Want:    []string{`2 "a"/ source="web" target="x"`, `2 "b"/`, `3 "a"/ -> "b"/ id="5"`},
			Notices: []string{"1: the graph is undirected…", `1: left out "graph"…`}},
		{Name: "Cytoscape", Input: `{"data":[],"elements":{"nodes":[]}}`, Err: "1: found the JSON of Cytoscape…"},
		{Name: "rows under another name", Input: `{"nodes":[{"id":1,"n":1}],"arcs":[{"source":1}]}`, Err: `1: found objects in "arcs"…`},
		{Name: "one row that has links", Input: `{"id":1,"links":[{"href":"x"}]}`, Want: []string{`1 "1"/ links="{\"href\":\"x\"}"`}},
	})
	formattest.RunCases(t, parsers.Points, []formattest.Case{{Name: "the flag says what it is", Input: `{"id":1,"source":"a","target":"b"}`, Want: []string{`1 "1"/ source="a" target="b"`}}})
}

func TestAMemberBeyondTheHeadIsAColumn(t *testing.T) {
	path := formattest.WriteFile(t, strings.Repeat(`{"id":1,"k":1}`+"\n", 20_000)+`{"id":2,"k":2,"late":true}`)
	for _, in := range []parsers.Input{
		{Path: path},
		{Path: path, Format: parsers.Mapped, Mapping: formattest.ColumnsMapping("late")},
		{Path: path, Format: parsers.Mapped, Mapping: &parsers.Mapping{Vertices: []parsers.MappedVertex{{Key: "k"}}}},
	} {
		got := formattest.ReadInputs(t, path, schema.String, parsers.Options{}, in)
		if got.Err != "" || len(got.Notices) > 0 || !strings.HasSuffix(got.Records[20_000], ` late="true"`) {
			t.Errorf("%+v: got %q, %q and %q", in.Mapping, got.Err, got.Notices, got.Records[len(got.Records)-1:])
		}
	}
}

func TestOnePartMayLackAKey(t *testing.T) {
	input := func(text string) parsers.Input {
		return parsers.Input{Path: formattest.WriteFile(t, text), Format: parsers.Mapped, Mapping: formattest.LinkMapping}
	}
	got := formattest.ReadInputs(t, "", schema.String, parsers.Options{}, input(`{"a":1,"c":2}`), input(`{"a":1,"b":2}`))
	formattest.Expect(t, "records", append(got.Records, got.Err), []string{`1 a:"1"/A+ -with> c:"2"/`, `1 a:"1"/A+ -with> b:"2"/B+`, ""})
}

func FuzzPlainJSON(f *testing.F) {
	f.Add(`{"id":1,"a":{"b":[NaN,null]},"a.b":"\""}` + "\n" + `{"id":2,"a":3}`)
	f.Add(`[{"source":1,"target":2,"w":[{}]},{"source":2}]`)
	f.Add(`{"id":{"x":1,"y":2},"n":{"x":[1],"y":null}}`)
	f.Add(`{"directed":false,"nodes":[{"id":1,"":2}],"links":[{"source":1,"target":1}]}`)
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		formattest.Read(t, path, parsers.SelfDescribing, schema.String, parsers.Options{})
		formattest.ReadInputs(t, path, schema.String, parsers.Options{}, parsers.Input{Path: path, Format: parsers.Mapped, Mapping: &parsers.Mapping{
			Format: "json", Vertices: []parsers.MappedVertex{{Key: "id", OtherColumns: true, Label: parsers.Cell{Column: "a.b"}}},
		}})
	})
}
