package format

import (
	"testing"

	"jgload/schema"
)

func TestPoints(t *testing.T) {
	columns := Options{Columns: []string{"name", "integer"}}
	runCases(t, Points, []formatCase{
		{name: "columns win over the header and the schema", input: "id,label,a\n1,P,x\n", opt: Options{Columns: []string{"b"}, SchemaColumns: []string{"c"}},
			want: []string{`2 "1"/P b="x"`}, notices: []string{"1: --columns replaces the header's names: a"}},
		{name: "the header wins over the schema", input: "id,label,a\n1,P,x\n", opt: Options{SchemaColumns: []string{"c"}}, want: []string{`2 "1"/P a="x"`}},
		{name: "the schema comes last", input: "1,P,x\n", opt: Options{SchemaColumns: []string{"c"}}, want: []string{`1 "1"/P c="x"`}},
		{name: "no names", input: "1,P,x\n", err: "usage: …"},
		{name: "empty file", input: ""},
		{name: "a name twice", input: "id,label,a,a\n", err: `1: column 4: the header names "a" twice`},
		{name: "header in another order", input: "name,label,id\nx,P,1\n", opt: columns, err: "1: header: found…"},
		{name: "string keys stay as written", input: "007,P,007,007\n7,,,\n", opt: columns, want: []string{`1 "007"/P name="007" integer=7`, `2 "7"/`}},
		{name: "integer keys", input: "9007199254740993,P,,\n-1,P,,\n9223372036854775808,P,,\n,P,,\n", opt: columns, keyType: schema.Long, want: []string{
			"1 9007199254740993/P", "2 -1/P",
			`3 bad vertex <9223372036854775808,P,,> column 1 (id): found "9223372036854775808", expected a Long…`,
			`4 bad vertex <,P,,> column 1 (id): found "", expected a key, which cannot be empty`}},
		{name: "quotes", input: "1,P,\"a\\\",1\n2,P,\" x,\"\"y\"\"\r\nz\",\" 2\"\n3,P,5'11\",\"\"\n4,P,\"\",\n\"\",P,,\n", opt: columns, want: []string{
			`1 "1"/P name="a\\" integer=1`, `2 "2"/P name=" x,\"y\"\r\nz" integer=2`, `4 "3"/P name="5'11\""`, `5 "4"/P`, "6 bad…"}},
		{name: "backslash escapes", input: `1,P,"a\",\\b\n\\",1`, opt: Options{Columns: columns.Columns, BackslashEscapes: true}, want: []string{`1 "1"/P name="a\",\\b\\n\\" integer=1`}},
		{name: "no quotes", input: "1,P,\"a,1\n2,P,b\",2\n", opt: Options{Columns: columns.Columns, Quote: "none"}, want: []string{`1 "1"/P name="\"a" integer=1`, `2 "2"/P name="b\"" integer=2`}},
		{name: "another quote", input: "1,P,'a,''\"',1\n", opt: Options{Columns: columns.Columns, Quote: "'"}, want: []string{`1 "1"/P name="a,'\"" integer=1`}},
		{name: "a delimiter by its number", input: "1\x1fP\x1fa\x1f1\n", opt: Options{Columns: columns.Columns, Delimiter: "U+001F"}, want: []string{`1 "1"/P name="a" integer=1`}},
		{name: "text after a quote", input: "1,P,\"a\"b,1\n2,P,c,2\n", opt: columns, want: []string{
			`1 bad vertex <1,P,"a"b,1> column 3 (name): found "\"a\"b", expected the field to end…`, `2 "2"/P name="c" integer=2`}},
		{name: "unclosed quote", input: "1,P,a,1\n2,P,\"b,2\n3,P,c,3\n", opt: columns, want: []string{`1 "1"/P name="a" integer=1`},
			err: "2: a quote opened in this record is not closed"},
		{name: "ragged rows", input: "1,P,a\n2,P,a,1,\n3,P,a,1,x\n", opt: columns, want: []string{
			`1 bad vertex <1,P,a> expected 4 fields (columns id to integer), found 3 in "1,P,a"`, "2 bad…", "3 bad…"}},
		{name: "every row ends with a delimiter", input: "1,P,a,1,\n2,P,b,,\n", opt: columns,
			want: []string{`1 "1"/P name="a" integer=1`, `2 "2"/P name="b"`}, notices: []string{"1: rows end with a delimiter…"}},
		{name: "a value in an unnamed column", input: "id,label,\n1,P,\n2,P,x\n", want: []string{`2 "1"/P`, "3 bad vertex <2,P,x> column 3 (unnamed)…"}},
		{name: "out of range", input: "1,P,a,2147483648\n", opt: columns, want: []string{
			`1 bad vertex <1,P,a,2147483648> column 4 (integer): found "2147483648", expected an Integer: a whole number from -2147483648 to 2147483647, in plain digits`}},
		{name: "null", input: "1,P,NULL,\\N\n2,P,null,0\nNULL,P,,\n", opt: Options{Columns: columns.Columns, Null: []string{"NULL", `\N`}},
			want: []string{`1 "1"/P`, `2 "2"/P name="null" integer=0`, "3 bad…"}},
		{name: "NULL is text by default", input: "1,P,NULL,0\n", opt: columns, want: []string{`1 "1"/P name="NULL" integer=0`}},
		{name: "a hash below the first record is data", input: "# note\n1,P,,\n#2,P,,\n", opt: columns, want: []string{`2 "1"/P`, `3 "#2"/P`}},
		{name: "a title", input: "Report,,\nmade today\n\nid,label,a\n1,P,x\n", want: []string{`5 "1"/P a="x"`}, notices: []string{`1: skipped "Report,,"…`, "2: skipped…"}},
		{name: "a title without a header", input: "Report,,,\n1,P,,\n", opt: columns, want: []string{`1 "Report"/`, `2 "1"/P`}, notices: []string{`1: "Report,,," is read as a vertex…`}},
		{name: "a record above the header", input: "1,P,x\nid,label,a\n2,P,y\n", want: []string{`1 "1"/P a="x"`, `3 "2"/P a="y"`}},
		{name: "joined files", input: "id,label,a\n1,P,x\n\ufeffID,label,a\n\ufeff2,P,y\nid,label,b\n", want: []string{`2 "1"/P a="x"`, `4 "2"/P a="y"`, "5 bad vertex <id,label,b> found a header…"}},
		{name: "invalid text", input: "1,P,K\xf6ln,1\n2,P,ok,2\n", opt: columns, want: []string{
			"1 bad vertex <1,P,K\xf6ln,1> column 3 (name): found \"K\\xf6ln\", expected valid text…", `2 "2"/P name="ok" integer=2`}},
		{name: "a named encoding", input: "1,P,K\xf6ln \x80,1\n", opt: Options{Columns: columns.Columns, Encoding: "windows-1252"}, want: []string{`1 "1"/P name="Köln €" integer=1`}},
		{name: "half a surrogate pair", input: "\xff\xfe1\x00,\x00\x00\xd8,\x00,\x00", opt: columns, want: []string{"1 bad…"}},
		{name: "UTF-16 without a mark", input: "1\x00,\x00P\x00\n\x00", opt: columns, err: "1: found a NUL byte…"},
		{name: "decimal comma", input: "1;P;1,5\n", opt: Options{Columns: []string{"double"}, DecimalComma: true}, want: []string{`1 "1"/P double=1.5`}},
		{name: "a named delimiter", input: "1^P^a,b^1\n", opt: Options{Columns: columns.Columns, Delimiter: "^"}, want: []string{`1 "1"/P name="a,b" integer=1`}},
		{name: "bad delimiter", opt: Options{Delimiter: "ab"}, err: "usage: --delimiter…"},
		{name: "bad encoding", opt: Options{Encoding: "klingon"}, err: "usage: --encoding…"},
	})
}

func TestPointMapping(t *testing.T) {
	f, err := inspect(t, writeFile(t, "1,P,x,y\n"), Points, Options{SchemaColumns: []string{"a", "b"}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "mapping", []string{f.Mapping}, []string{"columns from the schema file: 1=id, 2=label, 3=a, 4=b"})
}
