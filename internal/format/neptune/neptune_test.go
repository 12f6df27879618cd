package neptune_test

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/format"
	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

func TestNeptune(t *testing.T) {
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "types", Input: "~id,b:Bool,n:SHORT,d:datetime,u\nv,TRUE,-3,2020-01-02T03:04,007\n", Want: []string{`2 "v"/ b=1 n=-3 d=2020-01-02T03:04:00Z u="007"`}},
		{Name: "arrays", Input: "~id,s:String[],n:Int(set)[],t:String\nv,\"a\\;b; c,d;;e\\n\",1;2,a\\;b;c\nw,,1;x,\n", Want: []string{
			`2 "v"/ s="a;b" s="c,d" s="e\\n" n=1 n=2 t="a\\;b;c"`, `3 bad vertex <w,,1;x,> column 3 (n): found "1;x", and for its element "x" expected an Integer…`}},
		{Name: "labels", Input: "~label,~id,n\nA;B,1,x\nA;A,2,\n,3,\n\"\",4,\n", Want: []string{`2 "1"/A n="x" labels="A" labels="B"`, `3 "2"/A`, `4 "3"/`, "5 bad…"}},
		{Name: "a labels column of its own", Input: "~id,~label,labels\n1,A,x\n2,A;B,x\n", Want: []string{`2 "1"/A labels="x"`, "3 bad…"}},
		{Name: "quoted empty fields", Input: "~id,s:String,n:Int\n\"\",\"\",\"\"\n\"\",x,\n,x,\n", Want: []string{`2 ""/ s=""`, `3 ""/ s="x"`, "4 bad…"}},
		{Name: "the empty id alone", Input: "~id,n\n\"\",\n,\n", Want: []string{`2 ""/`}},
		{Name: "a value like a header word", Input: "~id,s\n1,~id\n2,\"~from\"\n", Want: []string{`2 "1"/ s="~id"`, `3 "2"/ s="~from"`}},
		{Name: "edges", Input: "~to,~id,~from,~label,w:Double\nb,e1,a,knows,0.5\nb,e2,a,,\nb,,a,knows,\nb,e3,a,x;y,\n", Want: []string{
			`2 "a"/ -knows> "b"/ id "e1" w=0.5`, `3 "a"/ -> "b"/ id "e2"`, "4 bad edge <b,,a,knows,> column 2 (~id)…", "5 bad edge <b,e3,a,x;y,> column 4 (~label)…"}},
		{Name: "the labels of an edge's ends", Input: "~id,~from,~to,~fromLabels,~toLabels\ne,1,2,A,\"B;C\"\n", Want: []string{`2 "1"/ -> "2"/ id "e"`}},
		{Name: "edges without ids", Input: "~from,~to\n1,2\n", KeyType: schema.Integer, Opt: parsers.Options{EdgeLabel: "e"}, Want: []string{"2 1/ -e> 2/"}},
		{Name: "joined files", Input: "n,~id\nx,1\nn,~id\ny,2\nm,~id\n", Want: []string{`2 "1"/ n="x"`, `4 "2"/ n="y"`, "5 bad…"}},
		{Name: "only comments", Input: "# nothing\n\n"},
		{Name: "unrecognised", Input: "\n1,2,3\n", Err: `2: unrecognised format: found the columns 1, 2, 3` + "\na table needs a header…"},
		{Name: "a workbook", Input: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", Err: "1: found a workbook…"},
		{Name: "a title", Input: "Airports\n~id,n\n1,x\n", Want: []string{`3 "1"/ n="x"`}, Notices: []string{"1: skipped…"}},
		{Name: "a record above the header", Input: "1,x\n~id,n\n", Err: `1: "1,x" is above the header…`},
		{Name: "unknown type", Input: "#\n~id,n:Money\n", Err: `2: header column 2: found "n:Money", expected name:Type…`},
		{Name: "single array", Input: "~id,n:Int(single)[]\n", Err: "1: header column 2…"},
		{Name: "edge array", Input: "~from,~to,n:Int[]\n", Err: "1: header column 3…"},
		{Name: "repeated property", Input: "~id,n:Int,n:Long\n", Err: "1: header column 3…"},
		{Name: "repeated id", Input: "~id,~ID\n", Err: "1: header column 2…"},
		{Name: "misspelt system column", Input: "~id,~lable\n", Err: "1: header column 2…"},
		{Name: "half an edge", Input: "~id,~from\n", Err: "1: the header of an edge file…"},
		{Name: "no id", Input: "~label,n\n", Err: "1: the header needs ~id…"},
	})
}

func TestNeptuneColumns(t *testing.T) {
	f, err := formattest.Inspect(t, formattest.WriteFile(t, `~id,~label,u,a\:b:Int,c:Long(single),d:date(Set),e:Float[]`), parsers.SelfDescribing, parsers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := []format.Column{
		{Name: "u"},
		{Name: "a:b", Type: schema.Integer},
		{Name: "c", Type: schema.Long, Declared: true},
		{Name: "d", Type: schema.Date, Cardinality: schema.Set, Declared: true},
		{Name: "e", Type: schema.Float, Cardinality: schema.Set, Declared: true},
		{Name: "labels", Type: schema.String, Cardinality: schema.Set, Declared: true, Implicit: true},
	}
	if diff := cmp.Diff(want, f.Columns); diff != "" || f.Format != parsers.Neptune || f.Edges {
		t.Errorf("format %v, edges %v, columns:\n%s", f.Format, f.Edges, diff)
	}
}

func TestTheFolderOfNeptuneExport(t *testing.T) {
	folder := t.TempDir()
	err := os.CopyFS(folder, fstest.MapFS{
		"config.json": {Data: []byte(`{"nodes":[{"label":"A","properties":[]}]}`)},
		"stats.json":  {Data: []byte(`{"stats":{"nodes":1}}`)},
		"nodes/A.csv": {Data: []byte("~id,~label\n\"1\",\"A\"\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	got := formattest.Read(t, folder, parsers.SelfDescribing, schema.String, parsers.Options{})
	if got.Err != "" || len(got.Records) != 1 || len(got.Notices) != 2 {
		t.Errorf("got %+v", got)
	}
}
