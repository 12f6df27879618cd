package format

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"jgload/schema"
)

func TestNeptune(t *testing.T) {
	runCases(t, SelfDescribing, []formatCase{
		{name: "types", input: "~id,b:Bool,n:SHORT,d:datetime,u\nv,TRUE,-3,2020-01-02T03:04,007\n", want: []string{`2 "v"/ b=1 n=-3 d=2020-01-02T03:04:00Z u="007"`}},
		{name: "arrays", input: "~id,s:String[],n:Int(set)[],t:String\nv,\"a\\;b; c,d;;e\\n\",1;2,a\\;b;c\nw,,1;x,\n", want: []string{
			`2 "v"/ s="a;b" s="c,d" s="e\\n" n=1 n=2 t="a\\;b;c"`, `3 bad vertex <w,,1;x,> column 3 (n): found "1;x", and for its element "x" expected an Integer…`}},
		{name: "labels", input: "~label,~id,n\nA;B,1,x\nA;A,2,\n,3,\n\"\",4,\n", want: []string{`2 "1"/A n="x" labels="A" labels="B"`, `3 "2"/A`, `4 "3"/`, "5 bad…"}},
		{name: "a labels column of its own", input: "~id,~label,labels\n1,A,x\n2,A;B,x\n", want: []string{`2 "1"/A labels="x"`, "3 bad…"}},
		{name: "quoted empty fields", input: "~id,s:String,n:Int\n\"\",\"\",\"\"\n\"\",x,\n,x,\n", want: []string{`2 ""/ s=""`, `3 ""/ s="x"`, "4 bad…"}},
		{name: "the empty id alone", input: "~id,n\n\"\",\n,\n", want: []string{`2 ""/`}},
		{name: "a value like a header word", input: "~id,s\n1,~id\n2,\"~from\"\n", want: []string{`2 "1"/ s="~id"`, `3 "2"/ s="~from"`}},
		{name: "edges", input: "~to,~id,~from,~label,w:Double\nb,e1,a,knows,0.5\nb,e2,a,,\nb,,a,knows,\nb,e3,a,x;y,\n", want: []string{
			`2 "a"/ -knows> "b"/ id "e1" w=0.5`, `3 "a"/ -> "b"/ id "e2"`, "4 bad edge <b,,a,knows,> column 2 (~id)…", "5 bad edge <b,e3,a,x;y,> column 4 (~label)…"}},
		{name: "edges without ids", input: "~from,~to\n1,2\n", keyType: schema.Integer, opt: Options{EdgeLabel: "e"}, want: []string{"2 1/ -e> 2/"}},
		{name: "joined files", input: "n,~id\nx,1\nn,~id\ny,2\nm,~id\n", want: []string{`2 "1"/ n="x"`, `4 "2"/ n="y"`, "5 bad…"}},
		{name: "only comments", input: "# nothing\n\n"},
		{name: "unrecognised", input: "\n1,2\n", err: `2: unrecognised format: found "1,2", expected GraphSON, GraphML, or a CSV header…`},
		{name: "a workbook", input: "PK\x03\x04\x14\x00", err: "1: zip…"},
		{name: "a title", input: "Airports\n~id,n\n1,x\n", want: []string{`3 "1"/ n="x"`}, notices: []string{"1: skipped…"}},
		{name: "a record above the header", input: "1,x\n~id,n\n", err: `1: "1,x" is above the header…`},
		{name: "unknown type", input: "#\n~id,n:Money\n", err: `2: header column 2: found "n:Money", expected name:Type…`},
		{name: "single array", input: "~id,n:Int(single)[]\n", err: "1: header column 2…"},
		{name: "edge array", input: "~from,~to,n:Int[]\n", err: "1: header column 3…"},
		{name: "repeated property", input: "~id,n:Int,n:Long\n", err: "1: header column 3…"},
		{name: "repeated id", input: "~id,~ID\n", err: "1: header column 2…"},
		{name: "misspelt system column", input: "~id,~lable\n", err: "1: header column 2…"},
		{name: "half an edge", input: "~id,~from\n", err: "1: the header of an edge file…"},
		{name: "no id", input: "~label,n\n", err: "1: the header needs ~id…"},
	})
}

func TestNeptuneColumns(t *testing.T) {
	f, err := inspect(t, writeFile(t, `~id,~label,u,a\:b:Int,c:Long(single),d:date(Set),e:Float[]`), SelfDescribing, Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := []Column{
		{Name: "u"},
		{Name: "a:b", Type: schema.Integer},
		{Name: "c", Type: schema.Long, Declared: true},
		{Name: "d", Type: schema.Date, Cardinality: schema.Set, Declared: true},
		{Name: "e", Type: schema.Float, Cardinality: schema.Set, Declared: true},
		{Name: "labels", Type: schema.String, Cardinality: schema.Set, Declared: true, Implicit: true},
	}
	if diff := cmp.Diff(want, f.Columns); diff != "" || f.Format != Neptune || f.Edges {
		t.Errorf("format %v, edges %v, columns:\n%s", f.Format, f.Edges, diff)
	}
}
