package neo4j_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

func TestNeo4jNodes(t *testing.T) {
	with := func(o parsers.Neo4jOptions) parsers.Options { return parsers.Options{Neo4j: o} }
	formattest.RunCases(t, parsers.Neo4jNodes, []formattest.Case{
		{Name: "a named id", Input: "name:ID,value,serviceType:int,hometown\n007,v,1,\n", Labels: []string{"BasicNode"},
			Want: []string{`2 "007"/BasicNode name="007" value="v" serviceType=1`}},
		{Name: "groups and id types", Input: "n:id(G){id-type:long},a:b:STRING\n007,x\ny,\n", Want: []string{
			`2 bulkLoader.G.id:7/ n=7 a:b="x"`, `3 bad vertex <y,> column 1 (n:id(G){id-type:long}): found "y", expected a Long…`}},
		{Name: "labels", Input: ":ID,:LABEL,x:LABEL\n1,B; A,\n2,,\n3,A,C\n", Labels: []string{"A"}, Want: []string{
			`2 "1"/A labels="A" labels="B"`, `3 "2"/A`, `4 "3"/A labels="A" labels="C"`}},
		{Name: "two columns of labels", Input: ":ID,:LABEL,:LABEL\n1,A,B\n", Want: []string{`2 "1"/A labels="A" labels="B"`}},
		{Name: "tabs, and a keyword last", Input: "pid:ID\tname\t:LABEL\n1\ta,b\tP\n", Want: []string{`2 "1"/P pid="1" name="a,b"`}},
		{Name: "pipes, and the id last", Input: "a,b|pid:ID\nx|1\n", Want: []string{`2 "1"/ a,b="x" pid="1"`}},
		{Name: "a first column called #", Input: "#,name:ID\n1,a\n#2,b\n", Want: []string{`2 "a"/ #="1" name="a"`, `3 "b"/ #="#2" name="b"`}},
		{Name: "a header in a comment", Input: "#old,x:ID\n:ID\n1\n", Want: []string{`3 "1"/`}},
		{Name: "ids like keywords", Input: "uri:ID,a\nschema:id,x\nrdfs:label,y\n", Want: []string{`2 "schema:id"/ uri="schema:id" a="x"`, `3 "rdfs:label"/…`}},
		{Name: "no id, and a value like a keyword", Input: "a,b\nx,rdfs:label\n", Want: []string{`2 bulkLoader.row:…`}, Notices: []string{`1: the header "a,b" has no :ID…`}},
		{Name: "options that text goes without", Input: ":ID,t:time{timezone:+02:00}\n1,10:30\n", Want: []string{`2 "1"/ t="10:30"`}, Notices: []string{`1: the values of "t:time{timezone:+02:00}"…`}},
		{Name: "ignored columns", Input: ":ID,a:IGNORE,,b (kg)\n1,x,y,z\n", Want: []string{`2 "1"/ b (kg)="z"`}},
		{Name: "arrays", Input: ":ID,s:string[],n:int[]\n1,a|| b|a,1| 2\n2,\"\",\n3,,1||2\n", Opt: with(parsers.Neo4jOptions{ArrayDelimiter: "|"}), Want: []string{
			`2 "1"/ s="a" s="" s=" b" s="a" n=1 n=2`, `3 "2"/`, `4 bad vertex <3,,1||2> column 3 (n): found "1||2", and for its element ""…`}},
		{Name: "empty strings", Input: ":ID,s,n:int,d:duration\n1,\"\",\"\",\"\"\n2,,,\n\"\",a,,\n", Want: []string{`2 "1"/ s=""`, `3 "2"/`, "4 bad…"}},
		{Name: "empty strings ignored", Input: ":ID,s\n1,\"\"\n", Opt: with(parsers.Neo4jOptions{IgnoreEmptyStrings: true}), Want: []string{`2 "1"/`}},
		{Name: "spaces", Input: ":ID, s, n:int, c:char\n1, a , 2, \n", Want: []string{`2 "1"/ s=" a " n=2 c=32`}, Notices: []string{"1: as in neo4j-admin, spaces…"}},
		{Name: "several lines", Input: ":ID,s\n1,\"a\nb\"\n2,c\n", Want: []string{`2 "1"/ s="a\nb"`, `4 "2"/ s="c"`}},
		{Name: "ragged rows", Input: "a,:ID,b,c\nx,1,y\nx,2,\nx\nx,3,y,z,w\n", Want: []string{
			`2 "1"/ a="x" b="y"`, `3 "2"/ a="x"`, "4 bad…", `5 bad vertex <x,3,y,z,w> expected 4 fields (columns a to c), found 5 in "x,3,y,z,w"; a value that holds ',' needs quotes; --ignore-extra-columns drops the surplus`}},
		{Name: "extra columns ignored", Input: ":ID\n1,x\n2\n", Opt: with(parsers.Neo4jOptions{IgnoreExtraColumns: true}), Want: []string{`2 "1"/`, `3 "2"/`}},
		{Name: "booleans", Input: ":ID,b:boolean\n1,TRUE\n2,maybe\n", Want: []string{`2 "1"/ b=1`, "3 bad…"}},
		{Name: "times", Input: ":ID,a:datetime{timezone:Europe/Stockholm},b:date,c:time\n1,2018-05-10T10:30,2015-W30-2,10:30+01:00\n2,2018-05-10T10:30[Asia/Tokyo],,\n3,x,,\n", Want: []string{
			`2 "1"/ a=2018-05-10T08:30:00Z b=2015-07-21T00:00:00Z c="10:30+01:00"`, `3 "2"/ a=2018-05-10T01:30:00Z`, "4 bad…"}},
		{Name: "points", Input: ":ID,a:point{crs:WGS-84},b:point,c:point\n1,\"{x:1, y:2}\",\"{latitude:55.6, longitude:12.9}\",\"{x:1, y:2}\"\n2,\"{x:1,y:91}\",,\n", Want: []string{
			`2 "1"/ a=lat 2 lon 1 b=lat 55.6 lon 12.9 c="{x:1, y:2}"`, "3 bad…"}},
		{Name: "no id", Input: "a,b\nx,y\nx,y\n", Want: []string{`2 bulkLoader.row:"0:2:…`, `3 bulkLoader.row:"0:3:…`}, Notices: []string{`1: the header "a,b" has no :ID…`}},
		{Name: "another header further down", Input: "a:ID,b\n1,x\na:ID,b\nc:ID,d\n", Want: []string{`2 "1"/ a="1" b="x"`, "4 bad vertex <c:ID,d> found a header…"}},
		{Name: "an unknown type", Input: ":ID,a:money\n", Err: `1: header column 2: found "a:money", expected ID…`},
		{Name: "a name twice", Input: "a:ID,a\n", Err: "1: header column 2…"},
		{Name: "a relationship's keyword", Input: ":ID,:TYPE\n", Err: "1: header column 2…"},
		{Name: "incremental", Input: ":ID,:+LABEL\n", Err: `1: header column 2: found ":+LABEL", expected a column of a full import: :+LABEL belongs…`},
		{Name: "two groups in one id", Input: ":ID(A),:ID(B)\n", Err: "1: header column 2…"},
		{Name: "a bad id type", Input: ":ID\n", Opt: with(parsers.Neo4jOptions{IDType: "uuid"}), Err: "usage: --id-type…"},
	})
}

func TestNeo4jRelationships(t *testing.T) {
	formattest.RunCases(t, parsers.Neo4jRelationships, []formattest.Case{
		{Name: "the file's type wins", Input: "x:START_ID(A),:END_ID,:TYPE,w:float\n1,2,T,0.5\n1,3,,\n", Labels: []string{"GIVEN"},
			Want: []string{`2 bulkLoader.A.id:"1"/ -T> "2"/ w=0.5`, `3 bulkLoader.A.id:"1"/ -GIVEN> "3"/`}},
		{Name: "an array", Input: ":START_ID,:END_ID,roles:string[]\n1,2,a;b\n", Want: []string{`2 "1"/ -> "2"/ roles="a;b"`}, Notices: []string{"1: an edge of JanusGraph…"}},
		{Name: "no header", Input: "1,2,T\n", Err: `1: header: found "1,2,T", expected :START_ID and :END_ID…`},
		{Name: "tabs", Input: ":START_ID\t:END_ID\n1\t2\n", Want: []string{`2 "1"/ -> "2"/`}},
		{Name: "two types", Input: ":START_ID,:END_ID,:TYPE,:TYPE\n", Err: "1: header column 4…"},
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
	got := formattest.ReadInputs(t, "", schema.String, parsers.Options{}, parsers.Input{Path: `empty,header, part-\d+\.csv,own`, Format: parsers.Neo4jNodes})
	formattest.Expect(t, "records", append(got.Records, got.Err), []string{`1 "#2"/ a=2`, `2 "10"/ a=10`, `2 "3"/ b="B"`, ""})
}

func TestALaterFileMayStartWithARowLikeAHeader(t *testing.T) {
	writeFiles(t, map[string]string{"header": "uri:ID,name\n", "row": "schema:id,Identifier\n", "same": "uri:id,name\n1,x\n", "own": "n:ID,title\n2,y\n"})
	got := formattest.ReadInputs(t, "", schema.String, parsers.Options{}, parsers.Input{Path: "header,row,same,own", Format: parsers.Neo4jNodes})
	formattest.Expect(t, "records", got.Records, []string{`1 "schema:id"/ uri="schema:id" name="Identifier"`, `2 "1"/ uri="1" name="x"`, `2 "2"/ n="2" title="y"`})
	formattest.Expect(t, "notices", got.Notices, []string{`row:1: "schema:id,Identifier" is read as a row…`, `own:1: "n:ID,title" is read as this file's own header…`})
}

func TestMadeUpKeysDifferByHeaderAndLabels(t *testing.T) {
	writeFiles(t, map[string]string{"a": "name\nParis\n", "b": "title\nParis\n"})
	keys := map[string]bool{}
	for _, source := range [][2]string{{"a", "City"}, {"a", "Film"}, {"b", "Film"}, {"a", "City"}} {
		got := formattest.ReadInputs(t, "", schema.String, parsers.Options{}, parsers.Input{Path: source[0], Format: parsers.Neo4jNodes, Labels: source[1:]})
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
	nodes, one, two := parsers.Input{Path: "nodes"}, parsers.Input{Path: "one"}, parsers.Input{Path: "two"}
	concatenated, joined := `2 "11|1"/ a="1" b="1|1"`, `2 "1|1\\|1"/ a="1" b="1|1"`
	formattest.Expect(t, "by one column", formattest.ReadInputs(t, "", 0, parsers.Options{}, nodes, one).Records, []string{concatenated, `2 "11|1"/ -> "x"/`})
	formattest.Expect(t, "by two", formattest.ReadInputs(t, "", 0, parsers.Options{}, nodes, two).Records, []string{joined, `2 "1|1\\|1"/ -> "x|y"/`})
	formattest.Expect(t, "by request", formattest.ReadInputs(t, "", 0, parsers.Options{Neo4j: parsers.Neo4jOptions{CompositeIDs: "columns"}}, nodes).Records, []string{joined})
	formattest.Expect(t, "both ways", []string{formattest.ReadInputs(t, "two", 0, parsers.Options{}, one, two).Err}, []string{"1: some relationships…"})
}

func FuzzNeo4jHeader(f *testing.F) {
	f.Add("a:ID(G){id-type:long},b:point{crs:WGS-84},c:datetime[]{timezone:+01:00},:LABEL", `1,"{x:1,y:2}",2015-W30-2T21[UTC],A;B`)
	f.Add(":START_ID,:START_ID,:END_ID,:END_ID,:TYPE", "1,2,3,4,T")
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, header, row string) {
		if err := os.WriteFile(path, []byte(header+"\n"+row), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, format := range []parsers.Format{parsers.SelfDescribing, parsers.Neo4jNodes, parsers.Neo4jRelationships} {
			formattest.Read(t, path, format, schema.String, parsers.Options{})
		}
	})
}
