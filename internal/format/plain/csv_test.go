package plain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/internal/source/file"
	"jgload/parsers"
	"jgload/schema"
)

func TestTables(t *testing.T) {
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "a row that starts with #", Input: "source,target\n#go,#rust\nann,bo\n", Want: []string{`2 "#go"/ -> "#rust"/`, `3 "ann"/ -> "bo"/`}},
		{Name: "a header that starts with #", Input: "#,id\n1,a\n", Want: []string{`2 "a"/ #="1"`}},
		{Name: "pandas", Input: ",source,target,note\n0,a,b,\"x\ny\"\n1,b,a,\n", Want: []string{`2 "a"/ -> "b"/ note="x\ny"`, `4 "b"/ -> "a"/`}},
		{Name: "R's write.csv", Input: "\"\",\"from\",\"to\"\n\"1\",\"a\",\"b\"\n", Want: []string{`2 "a"/ -> "b"/`}},
		{Name: "R's write.table", Input: "\"id\" \"n\"\n\"1\" \"a b\" 5\n\"2\" \"c\" 6\n", Want: []string{`2 "a b"/ n="5"`, `3 "c"/ n="6"`}},
		{Name: "Gephi's edges", Input: "Source,Target,Type,Id,Label,timeset,Weight\na,b,Undirected,0,,,1.0\n",
			Want: []string{`2 "a"/ -> "b"/ Type="Undirected" Id="0" Weight="1.0"`}, Notices: []string{"1: the column Type says Undirected…"}},
		{Name: "both ways", Input: "src,dst\na,b\n", Opt: parsers.Options{Undirected: true, EdgeLabel: "x"},
			Want: []string{`2 "a"/ -x> "b"/`, `2 "b"/ -x> "a"/`}},
		{Name: "a label for those that have none", Input: "id,label\n1,\n2,P\n", Opt: parsers.Options{VertexLabel: "V"}, Want: []string{`2 "1"/V`, `3 "2"/P`}},
		{Name: "types", Input: "id:Long,n:int,tags:String[]\n1,2,a;b\n", KeyType: schema.Long, Want: []string{`2 1/ n=2 tags="a" tags="b"`}},
		{Name: "no arrays on edges", Input: "source,target,n:int[]\n", Err: `1: found "n:int[]", expected a single value…`},
		{Name: "words of other formats", Input: "id,rdfs:label\nschema:id,~id\n", Want: []string{`2 "schema:id"/ rdfs:label="~id"`}},
		{Name: "keys that are names", Input: "id,name\nid,Indonesia\nname,x\n", Want: []string{`2 "id"/ name="Indonesia"`, `3 "name"/ name="x"`}},
		{Name: "joined files", Input: "source,target\na,b\nsource,target\ntarget,source\n", Want: []string{`2 "a"…`, "4 bad edge <target,source> found a header…"}},
		{Name: "a line break in the header", Input: "Staff,\n\nid,\"full\r\nname\"\n1,a\n", Want: []string{`5 "1"/ full name="a"`}, Notices: []string{"1: skipped…"}},
		{Name: "a rule", Input: "id,name\n--,----\n1,a\n", Want: []string{`3 "1"/ name="a"`}, Notices: []string{"2: skipped…"}},
		{Name: "empty columns", Input: ",id,,a,,\n,1,,x,,\n", Want: []string{`2 "1"/ a="x"`}},
		{Name: "a value with no quotes", Input: "id,name,\n1,Lee, Ann\n", Want: []string{"2 bad…"}},
		{Name: "Excel's hint", Input: "sep=^\nid^a\n1^x,y\n", Want: []string{`3 "1"/ a="x,y"`}},
		{Name: "decimal commas", Input: "id;double\na;1,5\nb;1,500\n", Want: []string{`2 "a"/ double=1.5`, `3 "b"/ double=1.5`}, Notices: []string{"2: numbers such as 1,5…"}},
		{Name: "commas that may mark thousands", Input: "id;n\na;1,500\n", Want: []string{`2 "a"/ n="1,500"`}},
		{Name: "commas beside points", Input: "id;a;b\na;1,5;2.5\n", Want: []string{`2 "a"/ a="1,5" b="2.5"`}},
		{Name: "points that may mark thousands", Input: "id;a;double\na;1.500;2,5\n", Want: []string{`2 "a"/ a="1.500" double=2.5`},
			Notices: []string{"2: a column with numbers such as 1.500 stays text…", "2: numbers such as 1,5…"}},
		{Name: "groups of columns", Input: "Node,,Size\nid,name,n\na,x,1\n", Want: []string{`3 "a"/ name="x" n="1"`}, Notices: []string{"1: skipped…"}},
		{Name: "a record above the header", Input: "a,x\nid,name\nb,y\n", Err: `1: "a,x" is above the header…`},
		{Name: "a second row of names", Input: "id,n\nKey,Size\n1,5\n2,6\n", Err: `2: found "Key,Size", which looks like a second row…`},
		{Name: "a row of types", Input: "id,n\nstring,int\na,5\n", Err: "2: found…"},
		{Name: "text in the first row", Input: "id,n\na,none\nb,5\nc,6\n", Want: []string{`2 "a"/ n="none"`, "3 …", "4 …"}},
		{Name: "totals", Input: "id,name,n\nTotal,Oil,5\n,,5\nTotal,,5\n", Want: []string{`2 "Total"…`, "3 bad…", "4 bad vertex <Total,,5> found what looks like…"}},
		{Name: "a guessed id needs edges", Input: "name,age\na,1\n", Err: "1: found the columns name, age\n…"},
		{Name: "an index of names is the id", Input: ",n\na,1\n", Want: []string{`2 "a"/ n="1"`}},
		{Name: "a schema with no place for captions", Input: "id,label\na,a\n", Opt: parsers.Options{SchemaColumns: []string{}}, Want: []string{`2 "a"/a`}},
		{Name: "an unknown label column", Input: "id\n1\n", Opt: parsers.Options{LabelColumn: "kind"}, Err: `usage: --label-column "kind"…`},
	})
}

// readFiles takes a path and its content in turn, and reads their folder.
func readFiles(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got := formattest.Read(t, dir, parsers.SelfDescribing, schema.String, parsers.Options{})
	return strings.Join(got.Records, "\n") + got.Err
}

func TestFilesTogether(t *testing.T) {
	const header = "id,label"
	rows := func(table string) string { return strings.ReplaceAll(table, " / ", "\n") + "\n" }
	captions := rows(header + numbered(30, 30, "c%d,name%d"))
	labels := rows(header + numbered(30, 3, "l%d,kind%d"))
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"a small part before captions": {[]string{"part-0.csv", rows(header + " / a,Ann"), "part-1.csv", captions}, `"a"/ caption="Ann"`},
		"a small part before labels":   {[]string{"part-0.csv", rows(header + " / a,A / b,B / c,C"), "part-1.csv", labels}, `"a"/A`},
		"parts in JSON that differ in their members": {
			[]string{
				"part-0.json", `{"id":"a","label":"a","age":1}` + "\n" + `{"id":"b","label":"b"}` + "\n" + `{"id":"c","label":"c"}`,
				"part-1.json", `{"id":"d","label":"Dan","city":"Oslo"}`,
			},
			`"d"/ caption="Dan"`,
		},
		"other tables decide alone": {[]string{"cities.csv", captions, "people.csv", rows(header + " / a,P / b,P")}, `"a"/P`},
		"captions after a long gap": {
			[]string{"n.csv", rows(header + numbered(2000, 1, strings.Repeat("x", 40)+"%d-%d,") + numbered(30, 30, "c%d,n%d"))},
			`"c0"/ caption="n0"`,
		},
		"a guessed id beside edges": {[]string{"e.csv", "from,to\na,a\n", "n.csv", "name,n\na,1\n"}, `"a"/ n="1"`},
		"Hive folders":              {[]string{"label=Port/land=NO/p.csv", "id,n\na,1\n\"b\"\n"}, "2 \"a\"/Port n=\"1\" land=\"NO\"\n3 \"b\"/Port land=\"NO\""},
	} {
		if got := readFiles(t, c.files...); !strings.Contains(got, c.want) {
			t.Errorf("%s: want %s in\n%.300s", name, c.want, got)
		}
	}
}

func TestOnlyEdgeTablesAloneCreateVertices(t *testing.T) {
	for other, want := range map[string]bool{"src,dst\n": true, "": true, "id\n": false, "~from,~to\n": false} {
		inputs := []parsers.Input{{Path: formattest.WriteFile(t, "source,target\n")}, {Path: formattest.WriteFile(t, other)}}
		files, err := file.Inspect(t.Context(), inputs, parsers.Options{})
		if err != nil || file.AreEdgeTablesAlone(files) != want {
			t.Errorf("beside %q: want %v (%v)", other, want, err)
		}
	}
}

func FuzzTable(f *testing.F) {
	f.Add("Title,,\n,Id,Label,n:int[]\n0,a,\"b\nc\",1;2\nTotal,,\n")
	f.Add("sep=;\n#;from;to;id\n1;2020-01-01;1,5\n")
	f.Add("\"u\" \"v\"\n\"1\" a b\n")
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, as := range []parsers.Format{parsers.Table, parsers.Points, parsers.EdgeList} {
			whole := formattest.Read(t, path, as, schema.String, parsers.Options{})
			cut := formattest.Read(t, path, as, schema.String, parsers.Options{ChunkSize: 1})
			if fmt.Sprint(whole) != fmt.Sprint(cut) {
				t.Errorf("as %v:\n%v\nin small chunks:\n%v", as, whole, cut)
			}
		}
	})
}
