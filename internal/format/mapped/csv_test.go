package mapped_test

import (
	"testing"

	"jgload/internal/format/formattest"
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
			`2 a:"1"/A+ -with> b:"2"/B+`, `2 a:"1"/A+ -with> c:"3"/`, `3 b:"2"/B+ -with> c:"3"/`, `4 b:"2"/B+ alone`}},
		{Name: "no header", Mapping: &parsers.Mapping{Columns: []string{"x", "k"}, Vertices: formattest.ColumnsMapping("x").Vertices}, Input: "a;1\n", Want: []string{`1 k:"1"/ x="a"`}},
		{Name: "no header, and a row that starts with a hash", Mapping: &parsers.Mapping{Columns: []string{"k", "x"}, Vertices: formattest.ColumnsMapping("x").Vertices},
			Input: "#go,5\na,1\n#c,2\n", Want: []string{`2 k:"a"/ x="1"`, `3 k:"#c"/ x="2"`}, Notices: []string{`1: skipped "#go,5" as a comment…`}},
		{Name: "a header that starts with a hash", Mapping: formattest.ColumnsMapping("#"), Input: "#,k\n1,a\n", Want: []string{`2 k:"a"/ #="1"`}},
		{Name: "a header on two lines", Mapping: formattest.ColumnsMapping("a\nb"), Input: "\"a\nb\",k\n1,2\n", Want: []string{"3 k:\"2\"/ a\nb=\"1\""}},
		{Name: "null", Mapping: formattest.ColumnsMapping("x"), Opt: parsers.Options{Null: []string{"NULL"}}, Input: "k,x\nNULL,a\n1,NULL\n2,\"\"\n", Want: []string{`3 k:"1"/`, `4 k:"2"/`}},
		{Name: "a missing column", Mapping: formattest.ColumnsMapping("name"), Input: "k,nmae\n", Err: `1: header: the mapping names the column "name", but the file has "k", "nmae"`},
		{Name: "a column twice", Mapping: formattest.ColumnsMapping("x"), Input: "k,x,x\n", Err: `1: header: the mapping's column "x" is there more than once`},
		{Name: "no key", Mapping: &parsers.Mapping{Vertices: []parsers.MappedVertex{{}}}, Err: "usage: …"},
	})
}
