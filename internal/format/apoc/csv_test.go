package apoc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

func lines(rows ...string) string { return strings.Join(rows, "\n") + "\n" }

const point = `{"crs":"wgs-84","latitude":1.5,"longitude":2.0,"height":null}`

func quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

func TestCSV(t *testing.T) {
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "a name on both sides", Input: lines(
			`"_id","_labels","n","s","_start","_end","_type","n"`, `"0",":A:B","1","",,,,`, `"1","","","x ",,,,`, `,,,,"0","1","T","2"`,
		), Want: []string{`2 "0"/A n="1" labels="A" labels="B"`, `3 "1"/ s="x "`, `4 "0"/ -T> "1"/ n="2"`}},
		{Name: "differentiateNulls", Input: lines(`"_id","_labels","s","_start","_end","_type"`, `"0",":A","",,,`, `"1",":A",,,,`, `"2",":A","x",,,`),
			Want: []string{`2 "0"/A s=""`, `3 "1"/A`, `4 "2"/A s="x"`}},
		{Name: "quotes if needed", Input: lines(`_id,_labels,s,_start,_end,_type`, `0,:A, a ,,,`, `1,:A,"",,,`, `2,:A,"a,`, `b",,,`),
			Want: []string{`2 "0"/A s=" a "`, `3 "1"/A s=""`, `4 "2"/A s="a,\nb"`}},
		{Name: "no quotes", Input: lines(
			`_id,_labels,at,k,s,_start,_end,_type`, `0,:A,`+point+`,["a","b"],"Al" said,,,`, `1,:A,,[1,2],,,,`, `2,:A,,,a, b,,,`,
		), Want: []string{`2 "0"/A at=lat 1.5 lon 2 k="a" k="b" s="\"Al\" said"`, `3 "1"/A k="1" k="2"`, `4 bad vertex <2,:A,,,a, b,,,> expected 8…`}},
		{Name: "useTypes", Input: lines(`_id:id,_labels:label,a:b,n:int,_start:id,_end:id,_type:label,w:float`,
			`0,:A,x,3000000000,,,,`, `,,,,0,0,T,1234567.89`), Want: []string{`2 "0"/A a:b="x" n=3000000000`, `3 "0"/ -T> "0"/ w=1.23456789e+06`}},
		{Name: "useTypes may swap columns", Input: lines(`_id:id,_labels:label,a1:int,a:int,_start:id,_end:id,_type:label`),
			Notices: []string{`1: with useTypes, some versions of APOC write the values of "a" before those of "a1"…`}},
		{Name: "arrays", Input: lines(`_id,_labels,k,_start,_end,_type,k`, `0,,"[2,1,2]",,,,`, `1,,[],,,,`, `,,,0,1,T,"[1,2]"`),
			Want:    []string{`2 "0"/ k="2" k="1" k="2"`, `3 "1"/`, `4 "0"/ -T> "1"/ k="[1,2]"`},
			Notices: []string{"1: an edge of JanusGraph has one value…", "1: JanusGraph has no empty list…"}},
		{Name: "two arrays", Input: lines(`_id,_labels,a,b`, `0,,[1],[2]`, `1,,[3],[4]`), Want: []string{`2 "0"/ a="1" b="2"`, `3 "1"/ a="3" b="4"`}},
		{Name: "decimal commas", Input: lines(`_id;_labels;double`, `0;;1,5`), Want: []string{`2 "0"/ double=1.5`}, Notices: []string{"…"}},
		{Name: "text like an array", Input: lines(`_id,_labels,s`, `0,,[1]`, `1,,see [2]`), Want: []string{`2 "0"/ s="[1]"`, `3 "1"/ s="see [2]"`}},
		{Name: "properties like its own columns", Input: lines(`_id,_labels,_end,_id,_type,_start,_end,_type`, `0,:A,e,i,t,,,`, `,,,,,0,0,T`),
			Want: []string{`2 "0"/A _end="e" _id="i" _type="t"`, `3 "0"/ -T> "0"/`}},
		{Name: "saved again", Input: "Export\r\n;W; _TYPE; _END; _Start; s; _Labels; _ID\r\n0;;;;; x; :A; 7\r\n1;2; T; 7; 7;;;\r\n",
			Want: []string{`3 "7"/A s="x"`, `4 "7"/ -T> "7"/ W="2"`}, Notices: []string{"1: skipped…", "2: the first column has no name…"}},
		{Name: "relationships alone", Input: lines(`_start,_end,_type`, `1,2,`), Opt: parsers.Options{EdgeLabel: "e"}, Want: []string{`2 "1"/ -e> "2"/`}},
		{Name: "joined files", Input: lines(`_id,_labels,s`, `0,,x`, `_id,_labels,s`, `1,,y`, `_id,_labels,t`),
			Want: []string{`2 "0"/ s="x"`, `4 "1"/ s="y"`, "5 bad…"}},
		{Name: "bad rows", Input: lines(`_id,_labels,s,_start,_end,_type`, `0,:A,,0,1,T`, `,,x,,,`, `,:A,,,,`, `,,,0,,T`), Want: []string{
			"2 bad vertex <0,:A,,0,1,T> found both…", "3 bad vertex <,,x,,,> expected a node's _id…",
			"4 bad vertex <,:A,,,,> column 1 (_id)…", "5 bad edge <,,,0,,T> column 5 (_end)…"}},
		{Name: "rows that end early", Input: lines(`_id,_labels,s,_start,_end,_type,w`, `0,:A`, `,,,0,0,T`, `,,,0`),
			Want: []string{`2 "0"/A`, `3 "0"/ -T> "0"/`, "4 bad edge…"}},
		{Name: "cut off", Input: "_id,_labels,s,_start,_end,_type\n0,:A,Ul", Err: "2: the file seems to be cut off…"},
		{Name: "cut off in quotes", Input: `"_id","_labels"` + "\n" + `"0",":A`, Err: "2: a quote…"},
		{Name: "a header for neo4j-admin", Input: lines(`_id:ID,_labels:LABEL`, `1,A`), Want: []string{`2 "1"/A _id="1"`}},
	})
}

// columnsOf describes a file's columns, with a question mark for a type that is to be detected.
func columnsOf(t *testing.T, text string) (columns []string) {
	t.Helper()
	f, err := formattest.Inspect(t, formattest.WriteFile(t, text), parsers.SelfDescribing, parsers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range f.Columns {
		typ := c.Type.String()
		if c.Detect {
			typ = "?"
		}
		columns = append(columns, fmt.Sprint(c.Name, " ", typ, " ", c.Cardinality))
	}
	return columns
}

func TestCSVColumns(t *testing.T) {
	flat := `{"crs":"cartesian","x":1.0,"y":2.0,"z":null}`
	formattest.Expect(t, "columns", columnsOf(t, lines(
		`_id:id,_labels:label,at,flat,male,n:int,none,stops,zip,_start:id,_end:id,_type:label`,
		`0,:A,`+quote(point)+`,`+quote(point)+`,true,1,,`+quote("["+point+"]")+`,12345,,,`,
		`1,:A,,`+quote(flat)+`,,,,,,,,`,
	)), []string{"at Geoshape SINGLE", "flat ? SINGLE", "male ? SINGLE", "n Long SINGLE", "stops Geoshape LIST", "zip untyped SINGLE"})
}

func TestAllRowsDecideWhatIsAnArray(t *testing.T) {
	text := "_id,_labels,a,b\n" + strings.Repeat("1,:A,[1],\n", 100_000) + "2,:A,x,[2]\n"
	formattest.Expect(t, "columns", columnsOf(t, text), []string{"a ? SINGLE", "b ? LIST"})
}

func FuzzAPOC(f *testing.F) {
	f.Add(lines(`_id,_labels,at,k,_start,_end,_type,k`, `0,:A:B,`+point+`,["a","b"],,,,`, `,,,,0,0,T,"[1]"`))
	f.Add(lines(`"_id:id","_labels:label","n:int","_start:id","_end:id","_type:label"`, `"0",":A","",,,`))
	f.Add(lines(node, relationship))
	f.Add(`{"nodes":{"0":` + node + `},"rels":[` + relationship + `]}`)
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		whole := formattest.Read(t, path, parsers.APOC, schema.String, parsers.Options{})
		if whole.Err == "" {
			formattest.Expect(t, "in chunks", formattest.Read(t, path, parsers.APOC, schema.String, parsers.Options{ChunkSize: 1}).Records, whole.Records)
		}
		formattest.Read(t, path, parsers.SelfDescribing, schema.String, parsers.Options{})
	})
}
