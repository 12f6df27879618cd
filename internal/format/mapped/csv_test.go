package mapped_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/internal/source/file"
	"jgload/parsers"
	"jgload/schema"
)

func TestMappedCSV(t *testing.T) {
	orders := &parsers.Mapping{
		Vertices: []parsers.MappedVertex{
			{Name: "user", Label: parsers.Cell{Column: "kind"}, Key: "userId", Properties: []parsers.MappedProperty{
				{Name: "userId", Cell: parsers.Cell{Column: "id"}}, {Name: "tags", Cell: parsers.Cell{Column: "t", Split: "|"}}, {Name: "origin", Cell: parsers.Cell{Value: "crm"}}}},
			{Name: "item", Label: parsers.Cell{Value: "Item"}, Key: "sku"},
		},
		Edges: []parsers.MappedEdge{{Label: parsers.Cell{Column: "verb"}, From: []string{"user"}, To: []string{"item"}, Properties: []parsers.MappedProperty{{Name: "n", Cell: parsers.Cell{Column: "n", Type: schema.Integer}}}}},
	}
	formattest.RunCases(t, parsers.Mapped, []formattest.Case{
		{Name: "several elements a row", Mapping: orders, Opt: parsers.Options{EdgeLabel: "link"},
			Input: "n,id,kind,t,sku,verb,other\n1,007,User,x| y,s,buys,\nx,,User,,s,,\nx,8,User,,s,,\n,9,,,s,,\n1,2\n", Want: []string{
				`2 userId:"007"/User tags="x" tags="y" origin="crm"`, `2 userId:"007"/User -buys> sku:"s"/Item+ n=1`, `3 sku:"s"/Item+ alone`,
				`4 bad vertex <x,8,User,,s,,> column "n": found "x", expected an Integer…`,
				`5 userId:"9"/vertex origin="crm"`, `5 userId:"9"/vertex -link> sku:"s"/Item+`, `6 userId:"2"/vertex origin="crm"`}},
		{Name: "lists in from and to", Mapping: formattest.LinkMapping, Input: "a,b,c\n1,2,3\n,2,3\n,2,\n,,3\n", Want: []string{
			`2 a:"1"/A+ -with> b:"2"/B+`, `2 a:"1"/A+ -with> c:"3"/`, `3 b:"2"/B+ -with> c:"3"/`, `4 b:"2"/B+ alone`,
			`5 bad edge <,,3> column "a": found no value, expected a key; the row gives no vertex and no edge`}},
		{Name: "no header", Mapping: &parsers.Mapping{Columns: []string{"x", "k"}, Vertices: formattest.ColumnsMapping("x").Vertices}, Input: "a;1\n", Want: []string{`1 k:"1"/ x="a"`}},
		{Name: "no header, and a row that starts with a hash", Mapping: &parsers.Mapping{Columns: []string{"k", "x"}, Vertices: formattest.ColumnsMapping("x").Vertices},
			Input: "#go,5\na,1\n#c,2\n", Want: []string{`2 k:"a"/ x="1"`, `3 k:"#c"/ x="2"`}, Notices: []string{`1: skipped "#go,5" as a comment…`}},
		{Name: "a header that starts with a hash", Mapping: formattest.ColumnsMapping("#"), Input: "#,k\n1,a\n", Want: []string{`2 k:"a"/ #="1"`}},
		{Name: "a header on two lines", Mapping: formattest.ColumnsMapping("a\nb"), Input: "\"a\nb\",k\n1,2\n", Want: []string{"3 k:\"2\"/ a\nb=\"1\""}},
		{Name: "null", Mapping: formattest.ColumnsMapping("x"), Opt: parsers.Options{Null: []string{"NULL"}}, Input: "k,x\nNULL,a\n1,NULL\n2,\"\"\n", Want: []string{`2 bad vertex <NULL,a> column "k": found no value…`, `3 k:"1"/`, `4 k:"2"/`}},
		{Name: "a missing column", Mapping: formattest.ColumnsMapping("name"), Input: "k,nmae\n", Err: `1: header: the mapping names the column "name", but the file has "k", "nmae"`},
		{Name: "a column twice", Mapping: formattest.ColumnsMapping("x"), Input: "k,x,x\n", Err: `1: header: the mapping's column "x" is there more than once`},
		{Name: "no key", Mapping: &parsers.Mapping{Vertices: []parsers.MappedVertex{{}}}, Err: "usage: …"},
	})
}

func TestOtherColumns(t *testing.T) {
	one := func(v parsers.MappedVertex, ignore ...string) *parsers.Mapping {
		return &parsers.Mapping{Vertices: []parsers.MappedVertex{v}, Ignore: ignore}
	}
	named := []parsers.MappedProperty{{Name: "name", Cell: parsers.Cell{Column: "FULL"}}}
	edges := &parsers.Mapping{
		Vertices: []parsers.MappedVertex{{Name: "a", KeyColumn: "k", LookUp: true}, {Name: "b", KeyColumn: "x"}},
		Edges:    []parsers.MappedEdge{{From: []string{"a"}, To: []string{"b"}, OtherColumns: true}},
	}
	const input = ",k,full,x,n:int\n0,1,Ann,2,3\n"
	for _, c := range []struct {
		mapping       *parsers.Mapping
		record, about string
	}{
		{one(parsers.MappedVertex{Key: "k"}), `2 k:"1"/ full="Ann" x="2" n=3`, `the other columns are properties: full, x, n; the mapping leaves out ""`},
		{formattest.ColumnsMapping(), `2 k:"1"/`, `the mapping leaves out "", full, x, n:int`},
		{one(parsers.MappedVertex{KeyColumn: "k", Properties: named, OtherColumns: true}, "X"), `2 "1"/ name="Ann" n=3`, `the other columns are properties: n; the mapping leaves out "", x`},
		{edges, `2 "1"/ -> "2"/+ full="Ann" n=3`, `the other columns are properties: full, n; the mapping leaves out ""`},
	} {
		in := parsers.Input{Path: formattest.WriteFile(t, input), Format: parsers.Mapped, Mapping: c.mapping}
		formattest.Expect(t, "records", formattest.ReadInputs(t, in.Path, schema.String, parsers.Options{}, in).Records, []string{c.record})
		files, err := file.Inspect(t.Context(), []parsers.Input{in}, parsers.Options{})
		if err != nil {
			t.Fatal(err)
		}
		formattest.Expect(t, "summary", []string{files[0].Mapping}, []string{c.about})
	}
	formattest.RunCases(t, parsers.Mapped, []formattest.Case{
		{Name: "a name twice", Mapping: one(parsers.MappedVertex{Key: "k", Properties: named, OtherColumns: true}), Input: "k,full,name\n", Err: `1: the column "name" is among the other columns…`},
		{Name: "an end that is empty", Mapping: edges, Input: "k,x\n,2\n", Want: []string{`2 bad edge <,2> column "k": found no value, expected a key`}},
	})
}

func TestFoldersAreColumns(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"csv/kind=A/year=2024/part":                       "id,kind\n1,own\n",
		"csv/kind=B/year=__HIVE_DEFAULT_PARTITION__/part": "id\n2\n",
		"json/label=Port/year=2024/part":                  `{"id":3,"n":1}` + "\n" + `{"id":4}`,
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	mapping := &parsers.Mapping{Vertices: []parsers.MappedVertex{{Key: "id", Label: parsers.Cell{Column: "kind"}}}}
	got := formattest.ReadInputs(t, dir, schema.String, parsers.Options{},
		parsers.Input{Path: filepath.Join(dir, "csv"), Format: parsers.Mapped, Mapping: mapping}, parsers.Input{Path: filepath.Join(dir, "json")})
	formattest.Expect(t, "records", append(got.Records, got.Err), []string{
		`2 id:"1"/own year="2024"`, `2 id:"2"/B`, `1 "3"/Port n="1" year="2024"`, `2 "4"/Port year="2024"`, ""})
}
