package points_test

import (
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

func TestPoints(t *testing.T) {
	columns := parsers.Options{Columns: []string{"name", "integer"}}
	formattest.RunCases(t, parsers.Points, []formattest.Case{
		{Name: "columns win over the header and the schema", Input: "id,label,a\n1,P,x\n", Opt: parsers.Options{Columns: []string{"b"}, SchemaColumns: []string{"c"}},
			Want: []string{`2 "1"/P b="x"`}, Notices: []string{"1: --columns replaces the header's names: a"}},
		{Name: "the header wins over the schema", Input: "id,label,a\n1,P,x\n", Opt: parsers.Options{SchemaColumns: []string{"c"}}, Want: []string{`2 "1"/P a="x"`}},
		{Name: "the schema comes last", Input: "1,P,x\n", Opt: parsers.Options{SchemaColumns: []string{"c"}}, Want: []string{`1 "1"/P c="x"`}},
		{Name: "no names", Input: "1,P,x\n", Err: "usage: …"},
		{Name: "empty file", Input: ""},
		{Name: "a name twice", Input: "id,label,a,a\n1,P,x,y\n", Want: []string{`2 "1"/P a="x" a_2="y"`}},
		{Name: "a name twice in the flag", Input: "1,P,x,y\n", Opt: parsers.Options{Columns: []string{"a", "a"}}, Err: "usage: --columns…"},
		{Name: "header in another order", Input: ",name,label,id\n0,x,P,1\n", Want: []string{`2 "1"/P name="x"`}},
		{Name: "no label column", Input: "a,id\nx,1\n", Opt: parsers.Options{SchemaColumns: []string{"a"}, VertexLabel: "V"}, Want: []string{`2 "1"/V a="x"`}},
		{Name: "a record with the id id", Input: "id,Land,x,1\n", Opt: columns, Want: []string{`1 "id"/Land name="x" integer=1`}},
		{Name: "a type in the flag", Input: "1,P,2\n", Opt: parsers.Options{Columns: []string{"age:Double"}}, Want: []string{`1 "1"/P age=2`}},
		{Name: "a type in the header", Input: "id,label,age:Double\n1,P,2\n", Want: []string{`2 "1"/P age=2`}},
		{Name: "a header of two rows", Input: "Details,,Values\nid,label,n\n1,P,2\n", Want: []string{`3 "1"/P n="2"`}, Notices: []string{"1: skipped…"}},
		{Name: "words above the header", Input: "Details,,Values\nid,label,s\na,P,x\n", Err: `1: "Details,,Values" is above the header…`},
		{Name: "string keys stay as written", Input: "007,P,007,007\n7,,,\n", Opt: columns, Want: []string{`1 "007"/P name="007" integer=7`, `2 "7"/`}},
		{Name: "integer keys", Input: "9007199254740993,P,,\n-1,P,,\n9223372036854775808,P,,\n,P,,\n", Opt: columns, KeyType: schema.Long, Want: []string{
			"1 9007199254740993/P", "2 -1/P",
			`3 bad vertex <9223372036854775808,P,,> column 1 (id): found "9223372036854775808", expected a Long…`,
			`4 bad vertex <,P,,> column 1 (id): found "", expected a key, which cannot be empty`}},
		{Name: "quotes", Input: "1,P,\"a\\\",1\n2,P,\" x,\"\"y\"\"\r\nz\",\" 2\"\n3,P,5'11\",\"\"\n4,P,\"\",\n\"\",P,,\n", Opt: columns, Want: []string{
			`1 "1"/P name="a\\" integer=1`, `2 "2"/P name=" x,\"y\"\r\nz" integer=2`, `4 "3"/P name="5'11\""`, `5 "4"/P`, "6 bad…"}},
		{Name: "backslash escapes", Input: `1,P,"a\",\\b\n\\",1`, Opt: parsers.Options{Columns: columns.Columns, BackslashEscapes: true}, Want: []string{`1 "1"/P name="a\",\\b\\n\\" integer=1`}},
		{Name: "no quotes", Input: "1,P,\"a,1\n2,P,b\",2\n", Opt: parsers.Options{Columns: columns.Columns, Quote: "none"}, Want: []string{`1 "1"/P name="\"a" integer=1`, `2 "2"/P name="b\"" integer=2`}},
		{Name: "another quote", Input: "1,P,'a,''\"',1\n", Opt: parsers.Options{Columns: columns.Columns, Quote: "'"}, Want: []string{`1 "1"/P name="a,'\"" integer=1`}},
		{Name: "a delimiter by its number", Input: "1\x1fP\x1fa\x1f1\n", Opt: parsers.Options{Columns: columns.Columns, Delimiter: "U+001F"}, Want: []string{`1 "1"/P name="a" integer=1`}},
		{Name: "text after a quote", Input: "1,P,\"a\"b,1\n2,P,c,2\n", Opt: columns, Want: []string{
			`1 bad vertex <1,P,"a"b,1> column 3 (name): found "\"a\"b", expected the field to end…`, `2 "2"/P name="c" integer=2`}},
		{Name: "unclosed quote", Input: "1,P,a,1\n2,P,\"b,2\n3,P,c,3\n", Opt: columns, Want: []string{`1 "1"/P name="a" integer=1`},
			Err: "2: a quote opened in this record is not closed"},
		{Name: "ragged rows", Input: "1,P,a\n2,P,a,1,\n3,P,a,1,x\n", Opt: columns, Want: []string{
			`1 "1"/P name="a"`, "2 bad…", "3 bad…"}},
		{Name: "every row ends with a delimiter", Input: "1,P,a,1,\n2,P,b,,\n", Opt: columns,
			Want: []string{`1 "1"/P name="a" integer=1`, `2 "2"/P name="b"`}, Notices: []string{"1: rows end with a delimiter…"}},
		{Name: "a value in an unnamed column", Input: "id,label,\n1,P,\n2,P,x\n", Want: []string{`2 "1"/P`, "3 bad vertex <2,P,x> column 3 (unnamed)…"}},
		{Name: "out of range", Input: "1,P,a,2147483648\n", Opt: columns, Want: []string{
			`1 bad vertex <1,P,a,2147483648> column 4 (integer): found "2147483648", expected an Integer: a whole number from -2147483648 to 2147483647`}},
		{Name: "null", Input: "1,P,NULL,\\N\n2,P,null,0\nNULL,P,,\n", Opt: parsers.Options{Columns: columns.Columns, Null: []string{"NULL", `\N`}},
			Want: []string{`1 "1"/P`, `2 "2"/P name="null" integer=0`, "3 bad…"}},
		{Name: "NULL is text by default", Input: "1,P,NULL,0\n", Opt: columns, Want: []string{`1 "1"/P name="NULL" integer=0`}},
		{Name: "a hash below the first record is data", Input: "# note\n1,P,,\n#2,P,,\n", Opt: columns, Want: []string{`2 "1"/P`, `3 "#2"/P`}},
		{Name: "a title", Input: "Report,,\nmade today\n\nid,label,a\n1,P,x\n", Want: []string{`5 "1"/P a="x"`}, Notices: []string{`1: skipped "Report,,"…`, "2: skipped…"}},
		{Name: "a title without a header", Input: "Report,,,\n1,P,,\n", Opt: columns, Want: []string{`1 "Report"/`, `2 "1"/P`}, Notices: []string{`1: "Report,,," is read as a vertex…`}},
		{Name: "a record above the header", Input: "1,P,x\nid,label,a\n2,P,y\n", Want: []string{`1 "1"/P a="x"`, `3 "2"/P a="y"`}},
		{Name: "joined files", Input: "id,label,a\n1,P,x\n\ufeffID,label,a\n\ufeff2,P,y\nid,label,b\n", Want: []string{`2 "1"/P a="x"`, `4 "2"/P a="y"`, "5 bad vertex <id,label,b> found a header…"}},
		{Name: "invalid text", Input: "1,P,K\xf6ln,1\n2,P,ok,2\n", Opt: columns, Want: []string{
			"1 bad vertex <1,P,K\xf6ln,1> column 3 (name): found \"K\\xf6ln\", expected valid text…", `2 "2"/P name="ok" integer=2`}},
		{Name: "a named encoding", Input: "1,P,K\xf6ln \x80,1\n", Opt: parsers.Options{Columns: columns.Columns, Encoding: "windows-1252"}, Want: []string{`1 "1"/P name="Köln €" integer=1`}},
		{Name: "half a surrogate pair", Input: "\xff\xfe1\x00,\x00\x00\xd8,\x00,\x00", Opt: columns, Want: []string{"1 bad…"}},
		{Name: "UTF-16 without a mark", Input: "1\x00,\x00P\x00\n\x00", Opt: columns, Err: "1: found a NUL byte…"},
		{Name: "decimal comma", Input: "1;P;1,5\n", Opt: parsers.Options{Columns: []string{"double"}, DecimalComma: true}, Want: []string{`1 "1"/P double=1.5`}},
		{Name: "a named delimiter", Input: "1^P^a,b^1\n", Opt: parsers.Options{Columns: columns.Columns, Delimiter: "^"}, Want: []string{`1 "1"/P name="a,b" integer=1`}},
		{Name: "bad delimiter", Opt: parsers.Options{Delimiter: "ab"}, Err: "usage: --delimiter…"},
		{Name: "bad encoding", Opt: parsers.Options{Encoding: "klingon"}, Err: "usage: --encoding…"},
	})
}

func TestPointMapping(t *testing.T) {
	f, err := formattest.Inspect(t, formattest.WriteFile(t, "1,P,x,y\n"), parsers.Points, parsers.Options{SchemaColumns: []string{"a", "b"}})
	if err != nil {
		t.Fatal(err)
	}
	formattest.Expect(t, "mapping", []string{f.Mapping}, []string{"columns from the schema file: 1=id, 2=label, 3=a, 4=b"})
}
