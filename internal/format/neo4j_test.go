package format

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jgload/schema"
)

func TestNeo4jNodes(t *testing.T) {
	with := func(o Neo4jOptions) Options { return Options{Neo4j: o} }
	runCases(t, Neo4jNodes, []formatCase{
		{name: "a named id", input: "name:ID,value,serviceType:int,hometown\n007,v,1,\n", labels: []string{"BasicNode"},
			want: []string{`2 "007"/BasicNode name="007" value="v" serviceType=1`}},
		{name: "groups and id types", input: "n:id(G){id-type:long},a:b:STRING\n007,x\ny,\n", want: []string{
			`2 bulkLoader.G.id:7/ n=7 a:b="x"`, `3 bad vertex <y,> column 1 (n:id(G){id-type:long}): found "y", expected a Long…`}},
		{name: "labels", input: ":ID,:LABEL,x:LABEL\n1,B; A,\n2,,\n3,A,C\n", labels: []string{"A"}, want: []string{
			`2 "1"/A labels="A" labels="B"`, `3 "2"/A`, `4 "3"/A labels="A" labels="C"`}},
		{name: "two columns of labels", input: ":ID,:LABEL,:LABEL\n1,A,B\n", want: []string{`2 "1"/A labels="A" labels="B"`}},
		{name: "tabs, and a keyword last", input: "pid:ID\tname\t:LABEL\n1\ta,b\tP\n", want: []string{`2 "1"/P pid="1" name="a,b"`}},
		{name: "pipes, and the id last", input: "a,b|pid:ID\nx|1\n", want: []string{`2 "1"/ a,b="x" pid="1"`}},
		{name: "a first column called #", input: "#,name:ID\n1,a\n#2,b\n", want: []string{`2 "a"/ #="1" name="a"`, `3 "b"/ #="#2" name="b"`}},
		{name: "a header in a comment", input: "#old,x:ID\n:ID\n1\n", want: []string{`3 "1"/`}},
		{name: "ids like keywords", input: "uri:ID,a\nschema:id,x\nrdfs:label,y\n", want: []string{`2 "schema:id"/ uri="schema:id" a="x"`, `3 "rdfs:label"/…`}},
		{name: "no id, and a value like a keyword", input: "a,b\nx,rdfs:label\n", want: []string{`2 bulkLoader.row:…`}, notices: []string{`1: the header "a,b" has no :ID…`}},
		{name: "options that text goes without", input: ":ID,t:time{timezone:+02:00}\n1,10:30\n", want: []string{`2 "1"/ t="10:30"`}, notices: []string{`1: the values of "t:time{timezone:+02:00}"…`}},
		{name: "ignored columns", input: ":ID,a:IGNORE,,b (kg)\n1,x,y,z\n", want: []string{`2 "1"/ b (kg)="z"`}},
		{name: "arrays", input: ":ID,s:string[],n:int[]\n1,a|| b|a,1| 2\n2,\"\",\n3,,1||2\n", opt: with(Neo4jOptions{ArrayDelimiter: "|"}), want: []string{
			`2 "1"/ s="a" s="" s=" b" s="a" n=1 n=2`, `3 "2"/`, `4 bad vertex <3,,1||2> column 3 (n): found "1||2", and for its element ""…`}},
		{name: "empty strings", input: ":ID,s,n:int,d:duration\n1,\"\",\"\",\"\"\n2,,,\n\"\",a,,\n", want: []string{`2 "1"/ s=""`, `3 "2"/`, "4 bad…"}},
		{name: "empty strings ignored", input: ":ID,s\n1,\"\"\n", opt: with(Neo4jOptions{IgnoreEmptyStrings: true}), want: []string{`2 "1"/`}},
		{name: "spaces", input: ":ID, s, n:int, c:char\n1, a , 2, \n", want: []string{`2 "1"/ s=" a " n=2 c=32`}, notices: []string{"1: as in neo4j-admin, spaces…"}},
		{name: "several lines", input: ":ID,s\n1,\"a\nb\"\n2,c\n", want: []string{`2 "1"/ s="a\nb"`, `4 "2"/ s="c"`}},
		{name: "ragged rows", input: "a,:ID,b,c\nx,1,y\nx,2,\nx\nx,3,y,z,w\n", want: []string{
			`2 "1"/ a="x" b="y"`, "3 bad…", "4 bad…", `5 bad vertex <x,3,y,z,w> expected 4 fields (columns a to c), found 5 in "x,3,y,z,w"; a value that holds ',' needs quotes; --ignore-extra-columns drops the surplus`}},
		{name: "extra columns ignored", input: ":ID\n1,x\n2\n", opt: with(Neo4jOptions{IgnoreExtraColumns: true}), want: []string{`2 "1"/`, `3 "2"/`}},
		{name: "booleans", input: ":ID,b:boolean\n1,TRUE\n2,maybe\n", want: []string{`2 "1"/ b=1`, "3 bad…"}},
		{name: "times", input: ":ID,a:datetime{timezone:Europe/Stockholm},b:date,c:time\n1,2018-05-10T10:30,2015-W30-2,10:30+01:00\n2,2018-05-10T10:30[Asia/Tokyo],,\n3,x,,\n", want: []string{
			`2 "1"/ a=2018-05-10T08:30:00Z b=2015-07-21T00:00:00Z c="10:30+01:00"`, `3 "2"/ a=2018-05-10T01:30:00Z`, "4 bad…"}},
		{name: "points", input: ":ID,a:point{crs:WGS-84},b:point,c:point\n1,\"{x:1, y:2}\",\"{latitude:55.6, longitude:12.9}\",\"{x:1, y:2}\"\n2,\"{x:1,y:91}\",,\n", want: []string{
			`2 "1"/ a=lat 2 lon 1 b=lat 55.6 lon 12.9 c="{x:1, y:2}"`, "3 bad…"}},
		{name: "no id", input: "a,b\nx,y\nx,y\n", want: []string{`2 bulkLoader.row:"0:2:…`, `3 bulkLoader.row:"0:3:…`}, notices: []string{`1: the header "a,b" has no :ID…`}},
		{name: "another header further down", input: "a:ID,b\n1,x\na:ID,b\nc:ID,d\n", want: []string{`2 "1"/ a="1" b="x"`, "4 bad vertex <c:ID,d> found a header…"}},
		{name: "an unknown type", input: ":ID,a:money\n", err: `1: header column 2: found "a:money", expected ID…`},
		{name: "a name twice", input: "a:ID,a\n", err: "1: header column 2…"},
		{name: "a relationship's keyword", input: ":ID,:TYPE\n", err: "1: header column 2…"},
		{name: "incremental", input: ":ID,:+LABEL\n", err: `1: header column 2: found ":+LABEL", expected a column of a full import: :+LABEL belongs…`},
		{name: "two groups in one id", input: ":ID(A),:ID(B)\n", err: "1: header column 2…"},
		{name: "a bad id type", input: ":ID\n", opt: with(Neo4jOptions{IDType: "uuid"}), err: "usage: --id-type…"},
	})
}

func TestNeo4jRelationships(t *testing.T) {
	runCases(t, Neo4jRelationships, []formatCase{
		{name: "the file's type wins", input: "x:START_ID(A),:END_ID,:TYPE,w:float\n1,2,T,0.5\n1,3,,\n", labels: []string{"GIVEN"},
			want: []string{`2 bulkLoader.A.id:"1"/ -T> "2"/ w=0.5`, `3 bulkLoader.A.id:"1"/ -GIVEN> "3"/`}},
		{name: "an array", input: ":START_ID,:END_ID,roles:string[]\n1,2,a;b\n", want: []string{`2 "1"/ -> "2"/ roles="a;b"`}, notices: []string{"1: an edge of JanusGraph…"}},
		{name: "no header", input: "1,2,T\n", err: `1: header: found "1,2,T", expected :START_ID and :END_ID…`},
		{name: "tabs", input: ":START_ID\t:END_ID\n1\t2\n", want: []string{`2 "1"/ -> "2"/`}},
		{name: "two types", input: ":START_ID,:END_ID,:TYPE,:TYPE\n", err: "1: header column 4…"},
	})
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		os.MkdirAll(filepath.Dir(name), 0o700)
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestNeo4jSourcesOfSeveralFiles(t *testing.T) {
	writeFiles(t, map[string]string{
		"header": ":ID|a:int", "part-2.csv": "#2|2\n", "part-10.csv": "\ufeff:ID|a:int\n10|10\n", "part-x.csv": "x|0\n", "own": "b,:ID\nB,3\n", "empty": "",
	})
	got := readInputs(t, "", schema.String, Options{}, Input{Path: `empty,header, part-\d+\.csv,own`, Format: Neo4jNodes})
	expect(t, "records", append(got.Records, got.Err), []string{`1 "#2"/ a=2`, `2 "10"/ a=10`, `2 "3"/ b="B"`, ""})
}

func TestALaterFileMayStartWithARowLikeAHeader(t *testing.T) {
	writeFiles(t, map[string]string{"header": "uri:ID,name\n", "row": "schema:id,Identifier\n", "same": "uri:id,name\n1,x\n", "own": "n:ID,title\n2,y\n"})
	got := readInputs(t, "", schema.String, Options{}, Input{Path: "header,row,same,own", Format: Neo4jNodes})
	expect(t, "records", got.Records, []string{`1 "schema:id"/ uri="schema:id" name="Identifier"`, `2 "1"/ uri="1" name="x"`, `2 "2"/ n="2" title="y"`})
	expect(t, "notices", got.Notices, []string{`row:1: "schema:id,Identifier" is read as a row…`, `own:1: "n:ID,title" is read as this file's own header…`})
}

func TestMadeUpKeysDifferByHeaderAndLabels(t *testing.T) {
	writeFiles(t, map[string]string{"a": "name\nParis\n", "b": "title\nParis\n"})
	keys := map[string]bool{}
	for _, source := range [][2]string{{"a", "City"}, {"a", "Film"}, {"b", "Film"}, {"a", "City"}} {
		got := readInputs(t, "", schema.String, Options{}, Input{Path: source[0], Format: Neo4jNodes, Labels: source[1:]})
		key, _, _ := strings.Cut(got.Records[0], "/")
		keys[key] = true
	}
	if len(keys) != 3 {
		t.Errorf("the keys are %v, want three", keys)
	}
}

func TestCompositeIDs(t *testing.T) {
	writeFiles(t, map[string]string{
		"nodes": "a:ID,b:ID\n1,1|1\n", "one": ":START_ID,:END_ID\n11|1,x\n", "two": ":START_ID,:START_ID,:END_ID,:END_ID\n1,1|1,x,y\n",
	})
	nodes, one, two := Input{Path: "nodes"}, Input{Path: "one"}, Input{Path: "two"}
	concatenated, joined := `2 "11|1"/ a="1" b="1|1"`, `2 "1|1\\|1"/ a="1" b="1|1"`
	expect(t, "by one column", readInputs(t, "", 0, Options{}, nodes, one).Records, []string{concatenated, `2 "11|1"/ -> "x"/`})
	expect(t, "by two", readInputs(t, "", 0, Options{}, nodes, two).Records, []string{joined, `2 "1|1\\|1"/ -> "x|y"/`})
	expect(t, "by request", readInputs(t, "", 0, Options{Neo4j: Neo4jOptions{CompositeIDs: "columns"}}, nodes).Records, []string{joined})
	expect(t, "both ways", []string{readInputs(t, "two", 0, Options{}, one, two).Err}, []string{"1: some relationships…"})
}

func TestCypherTimes(t *testing.T) {
	for text, want := range map[string]string{
		"20150721": "2015-07-21T00:00:00Z", "2015-07": "2015-07-01T00:00:00Z", "2015": "2015-01-01T00:00:00Z", "2015W302": "2015-07-21T00:00:00Z",
		"2021-W01": "2021-01-04T00:00:00Z", "2015-Q2-60": "2015-05-30T00:00:00Z", "2015202T21+18:00": "2015-07-21T03:00:00Z",
		"2015-W30-2T214032.142Z": "2015-07-21T21:40:32.142Z", "2015-07-21T21:40-04[America/New_York]": "2015-07-22T01:40:00Z",
		"2015-02-30": "", "2015-13": "", "2015-366": "", "2021-W53": "", "2015-W30-8": "", "2015-Q2-92": "", "2015-01-01T24": "", "2015-01-01T10[Mars/Olympus]": "",
	} {
		at, ok := parseCypherTime(text, time.UTC)
		if got := at.UTC().Format(time.RFC3339Nano); ok != (want != "") || ok && got != want {
			t.Errorf("%s: got %s, %v; want %q", text, got, ok, want)
		}
	}
}

func FuzzNeo4jHeader(f *testing.F) {
	f.Add("a:ID(G){id-type:long},b:point{crs:WGS-84},c:datetime[]{timezone:+01:00},:LABEL", `1,"{x:1,y:2}",2015-W30-2T21[UTC],A;B`)
	f.Add(":START_ID,:START_ID,:END_ID,:END_ID,:TYPE", "1,2,3,4,T")
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, header, row string) {
		if err := os.WriteFile(path, []byte(header+"\n"+row), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, format := range []Format{SelfDescribing, Neo4jNodes, Neo4jRelationships} {
			read(t, path, format, schema.String, Options{})
		}
	})
}
