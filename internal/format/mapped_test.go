package format

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"jgload/schema"
)

// linkMapping links the first identifier of a row to each of the others.
var linkMapping = &Mapping{
	Vertices: []MappedVertex{
		{Name: "a", Label: Cell{Value: "A"}, Key: "a"}, {Name: "b", Label: Cell{Value: "B"}, Key: "b"}, {Name: "c", Key: "c", LookUp: true},
	},
	Edges: []MappedEdge{{Label: Cell{Value: "with"}, From: []string{"a", "b", "c"}, To: []string{"a", "b", "c"}}},
}

// columnsMapping makes a vertex with the key k, and a property for each of the other columns.
func columnsMapping(columns ...string) *Mapping {
	v := MappedVertex{Key: "k"}
	for _, column := range columns {
		v.Properties = append(v.Properties, MappedProperty{column, Cell{Column: column}})
	}
	return &Mapping{Vertices: []MappedVertex{v}}
}

func TestMappedCSV(t *testing.T) {
	orders := &Mapping{
		Vertices: []MappedVertex{
			{Name: "user", Label: Cell{Column: "kind"}, Key: "userId", Properties: []MappedProperty{
				{"userId", Cell{Column: "id"}}, {"tags", Cell{Column: "t", Split: "|"}}, {"origin", Cell{Value: "crm"}}}},
			{Name: "item", Label: Cell{Value: "Item"}, Key: "sku"},
		},
		Edges: []MappedEdge{{Label: Cell{Column: "verb"}, From: []string{"user"}, To: []string{"item"}, Properties: []MappedProperty{{"n", Cell{Column: "n", Type: schema.Integer}}}}},
	}
	runCases(t, Mapped, []formatCase{
		{name: "several elements a row", mapping: orders, opt: Options{EdgeLabel: "link"},
			input: "n,id,kind,t,sku,verb,other\n1,007,User,x| y,s,buys,\nx,,User,,s,,\nx,8,User,,s,,\n,9,,,s,,\n1,2\n", want: []string{
				`2 userId:"007"/User tags="x" tags="y" origin="crm"`, `2 userId:"007"/User -buys> sku:"s"/Item+ n=1`, `3 sku:"s"/Item+ alone`,
				`4 bad vertex <x,8,User,,s,,> column "n": found "x", expected an Integer…`,
				`5 userId:"9"/vertex origin="crm"`, `5 userId:"9"/vertex -link> sku:"s"/Item+`, "6 bad vertex <1,2> expected 7 fields…"}},
		{name: "lists in from and to", mapping: linkMapping, input: "a,b,c\n1,2,3\n,2,3\n,2,\n,,3\n", want: []string{
			`2 a:"1"/A+ -with> b:"2"/B+`, `2 a:"1"/A+ -with> c:"3"/`, `3 b:"2"/B+ -with> c:"3"/`, `4 b:"2"/B+ alone`}},
		{name: "no header", mapping: &Mapping{Columns: []string{"x", "k"}, Vertices: columnsMapping("x").Vertices}, input: "a;1\n", want: []string{`1 k:"1"/ x="a"`}},
		{name: "no header, and a row that starts with a hash", mapping: &Mapping{Columns: []string{"k", "x"}, Vertices: columnsMapping("x").Vertices},
			input: "#go,5\na,1\n#c,2\n", want: []string{`2 k:"a"/ x="1"`, `3 k:"#c"/ x="2"`}, notices: []string{`1: skipped "#go,5" as a comment…`}},
		{name: "a header that starts with a hash", mapping: columnsMapping("#"), input: "#,k\n1,a\n", want: []string{`2 k:"a"/ #="1"`}},
		{name: "a header on two lines", mapping: columnsMapping("a\nb"), input: "\"a\nb\",k\n1,2\n", want: []string{"3 k:\"2\"/ a\nb=\"1\""}},
		{name: "null", mapping: columnsMapping("x"), opt: Options{Null: []string{"NULL"}}, input: "k,x\nNULL,a\n1,NULL\n2,\"\"\n", want: []string{`3 k:"1"/`, `4 k:"2"/`}},
		{name: "a missing column", mapping: columnsMapping("name"), input: "k,nmae\n", err: `1: header: the mapping names the column "name", but the file has "k", "nmae"`},
		{name: "a column twice", mapping: columnsMapping("x"), input: "k,x,x\n", err: `1: header: the mapping's column "x" is there more than once`},
		{name: "no key", mapping: &Mapping{Vertices: []MappedVertex{{}}}, err: "usage: …"},
	})
}

func TestJSONLines(t *testing.T) {
	runCases(t, Mapped, []formatCase{
		{name: "paths and arrays", mapping: columnsMapping("a.b", "c"), input: `{"k":12345678901234567890,"a":{"b":1.50},"c":[true,null,""]}` + "\n" +
			`{"k":"x","a":[{"b":1},{"b":2}],"c":{"d": [1]}}` + "\n" + `{"k":"y","a.b":"own","c":null}` + "\n" + `{"k":null,"c":1}`, want: []string{
			`1 k:"12345678901234567890"/ a.b="1.50" c="true" c=""`, `2 k:"x"/ a.b="1" a.b="2" c="{\"d\":[1]}"`, `3 k:"y"/ a.b="own"`}},
		{name: "bad lines", mapping: columnsMapping(), input: `{"k":1}` + "\n" + `{"k":` + "\n" + `{"k":1}{"k":2}` + "\n[]\n" + `{"k":[1,2]}` + "\n" + `{"k":"\ud800"}` + "\n" + `{"k":3}`, want: []string{
			`1 k:"1"/`, `2 bad vertex <{"k":> the JSON ends…`, "3 bad…", "4 bad…", `5 bad vertex <{"k":[1,2]}> column "k": found "1", and further values…`, "6 bad…", `7 k:"3"/`}},
		{name: "a column that is not seen", mapping: columnsMapping("nmae"), input: `{"k":1,"name":"x"}`, want: []string{`1 k:"1"/`}, notices: []string{`1: none of the first 1 objects has the mapping's column "nmae"`}},
		{name: "no column is seen", mapping: columnsMapping(), input: `{"K":1}`, err: "1: found…"},
		{name: "an array", mapping: columnsMapping(), input: "[\n{\"k\":1}\n]", err: `1: found "[", expected one JSON object a line…`},
	})
}

type parquetRow struct {
	K     int64               `parquet:"k"`
	Small int8                `parquet:"small"`
	Big   uint64              `parquet:"big"`
	Text  *string             `parquet:"text,optional,dict"`
	Real  float32             `parquet:"real"`
	Yes   bool                `parquet:"yes"`
	Day   int32               `parquet:"day,date"`
	At    time.Time           `parquet:"at,timestamp(microsecond)"`
	Money int64               `parquet:"money,decimal(2:18)"`
	ID    [16]byte            `parquet:"id,uuid"`
	Tags  []string            `parquet:"tags,list"`
	Inner struct{ N []int32 } `parquet:"inner"`
}

var parquetColumns = []string{"small", "big", "text", "real", "yes", "day", "at", "money", "id", "tags", "inner.N"}

func parquetFile(t testing.TB, rows []parquetRow, options ...parquet.WriterOption) string {
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func sampleRows() []parquetRow {
	at := time.Unix(-1, 1000)
	return []parquetRow{
		{K: 1, Small: -3, Big: 5, Text: new("é"), Real: 0.5, Yes: true, Day: -1, At: at, Money: -5, ID: [16]byte{15: 1}, Tags: []string{"a", "b"}, Inner: struct{ N []int32 }{[]int32{7}}},
		{K: 2, At: at}, {K: 3, Big: 1 << 63, At: at}, {K: 4, Text: new("\xff"), At: at},
	}
}

func TestParquet(t *testing.T) {
	file := parquetFile(t, sampleRows(), parquet.MaxRowsPerRowGroup(3), parquet.Compression(&parquet.Snappy))
	retyped := &Mapping{Vertices: []MappedVertex{{Key: "k", Properties: []MappedProperty{
		{"k", Cell{Column: "K", Type: schema.String}}, {"money", Cell{Column: "money", Type: schema.Double}},
		{"at", Cell{Column: "at", Type: schema.Date}}, {"real", Cell{Column: "real", Type: schema.Long}},
	}}}}
	runCases(t, Mapped, []formatCase{
		{name: "types", mapping: columnsMapping(parquetColumns...), input: file, want: []string{
			`1 k:1/ small=-3 big=5 text="é" real=0.5 yes=1 day=1969-12-31T00:00:00Z at=1969-12-31T23:59:59.000001Z money="-0.05" id=00000000000000000000000000000001 tags="a" tags="b" inner.N=7`,
			`2 k:2/ small=0 big=0 real=0 yes=0 day=1970-01-01T00:00:00Z at=1969-12-31T23:59:59.000001Z money="0.00" id=00000000000000000000000000000000`,
			`3 bad vertex <{"k":"3","small":"0","big":"9223372036854775808","text":null,…`, "4 bad…"}},
		{name: "other types", mapping: retyped, input: parquetFile(t, sampleRows()[:2]), want: []string{
			`1 bad vertex <{"K":"1","money":"-0.05","at":"1969-12-31T23:59:59.000001Z","real":"0.5"}> column "real": found "0.5", expected a Long…`,
			`2 k:"2"/ money=0 at=1969-12-31T23:59:59Z real=0`}},
		{name: "a Long that no Double holds", input: parquetFile(t, []parquetRow{{K: 1, Big: 1 << 60}, {K: 2, Big: 1<<53 + 1}}),
			mapping: &Mapping{Vertices: []MappedVertex{{Key: "k", Properties: []MappedProperty{{"x", Cell{Column: "big", Type: schema.Double}}}}}},
			want:    []string{"1 k:1/ x=1.152921504606847e+18", `2 bad vertex <{"k":"2","big":"9007199254740993"}> column "big": found "9007199254740993", expected a whole number that a Double…`}},
		{name: "too many values", mapping: columnsMapping("tags"), input: parquetFile(t, []parquetRow{{Tags: make([]string, maxValues+1)}}), err: `1: column "tags": expected at most 100000 values…`},
		{name: "no rows", mapping: columnsMapping(), input: parquetFile(t, nil)},
		{name: "a missing column", mapping: columnsMapping("inner"), input: file, err: `1: the mapping names the column "inner", but the file has "k", "small"…`},
		{name: "truncated", mapping: columnsMapping(), input: file[:len(file)-1], err: "1: the Parquet file cannot be read, and may be truncated…"},
		{name: "in an archive", mapping: columnsMapping(), input: gzipped(file), err: "1: found Parquet…"},
	})
	runCases(t, SelfDescribing, []formatCase{{name: "no mapping", input: file, err: "1: found Parquet…"}})
	expect(t, "columns", columnsOf(t, Input{Path: writeFile(t, file), Format: Mapped, Mapping: columnsMapping(parquetColumns...)}), []string{
		"k Long", "small Byte", "big Long", "text String", "real Float", "yes Boolean", "day Date", "at Instant", "money String", "id UUID", "tags String", "inner.N Integer"})
}

func TestParquetListsAcrossPages(t *testing.T) {
	rows := make([]parquetRow, 3000)
	for i := range rows {
		rows[i].K, rows[i].Inner.N = int64(i), make([]int32, i%7*i%600)
	}
	path := writeFile(t, parquetFile(t, rows, parquet.PageBufferSize(1024), parquet.MaxRowsPerRowGroup(1000)))
	files, err := Inspect(t.Context(), []Input{{Path: path, Format: Mapped, Mapping: columnsMapping("inner.N")}}, Options{ChunkSize: 1})
	if err != nil {
		t.Fatal(err)
	}
	r, _ := files[0].Open(t.Context())
	defer r.Close()
	next := int64(0)
	for c := new(Chunk); r.Next(c) == nil; {
		c.Parse(func(r *Record) {
			if r.Key.Int != next || r.Line != next+1 || len(r.Properties) != len(rows[next].Inner.N) {
				t.Fatalf("row %d has the key %d and %d values", r.Line, r.Key.Int, len(r.Properties))
			}
			next++
		})
	}
	if next != 3000 || r.Offset() != files[0].Size {
		t.Errorf("read %d rows and %d bytes", next, r.Offset())
	}
}

func TestALargeParquetPageIsFoundByItsHeader(t *testing.T) {
	rows := make([]parquetRow, 3000)
	for i := range rows {
		rows[i].Tags = []string{"0123456789"}
	}
	rows[2500].Tags[0] = strings.Repeat("x", 100_000)
	content := strings.NewReader(parquetFile(t, rows, parquet.PageBufferSize(1024), parquet.Compression(&parquet.Zstd)))
	file, err := parquet.OpenFile(content, content.Size())
	if err != nil {
		t.Fatal(err)
	}
	tags := &file.Metadata().RowGroups[0].Columns[10].MetaData
	for limit, want := range map[int64]bool{50_000: true, tags.TotalUncompressedSize - 1: false} {
		if size, err := pageAbove(limit, content, tags); err != nil || size > 0 != want {
			t.Errorf("above %d: got %d, %v", limit, size, err)
		}
	}
}

func FuzzMapped(f *testing.F) {
	f.Add([]byte(parquetFile(f, sampleRows())))
	f.Add([]byte(`{"k":1,"small":[1,{"a":2}],"inner":[{"N":"é"}]}`))
	f.Add([]byte("k,small,text,inner.N,at,money\n1,2,\"3\n\",4,5,6\n"))
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		readInputs(t, path, schema.String, Options{}, Input{Path: path, Format: Mapped, Mapping: columnsMapping("small", "text", "inner.N", "at", "money")})
	})
}
