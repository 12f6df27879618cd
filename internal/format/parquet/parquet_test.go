package parquet_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"jgload/internal/format"
	"jgload/internal/format/formattest"
	own "jgload/internal/format/parquet"
	"jgload/internal/source/file"
	"jgload/parsers"
	"jgload/schema"
)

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
	return written(t, rows, options...)
}

func written[Row any](t testing.TB, rows []Row, options ...parquet.WriterOption) string {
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
	content := parquetFile(t, sampleRows(), parquet.MaxRowsPerRowGroup(3), parquet.Compression(&parquet.Snappy))
	retyped := &parsers.Mapping{Vertices: []parsers.MappedVertex{{Key: "k", Properties: []parsers.MappedProperty{
		{Name: "k", Cell: parsers.Cell{Column: "K", Type: schema.String}}, {Name: "money", Cell: parsers.Cell{Column: "money", Type: schema.Double}},
		{Name: "at", Cell: parsers.Cell{Column: "at", Type: schema.Date}}, {Name: "real", Cell: parsers.Cell{Column: "real", Type: schema.Long}},
	}}}}
	formattest.RunCases(t, parsers.Mapped, []formattest.Case{
		{Name: "types", Mapping: formattest.ColumnsMapping(parquetColumns...), Input: content, Want: []string{
			`1 k:1/ small=-3 big=5 text="é" real=0.5 yes=1 day=1969-12-31T00:00:00Z at=1969-12-31T23:59:59.000001Z money="-0.05" id=00000000000000000000000000000001 tags="a" tags="b" inner.N=7`,
			`2 k:2/ small=0 big=0 real=0 yes=0 day=1970-01-01T00:00:00Z at=1969-12-31T23:59:59.000001Z money="0.00" id=00000000000000000000000000000000`,
			`3 bad vertex <{"k":"3","small":"0","big":"9223372036854775808","text":null,…`, "4 bad…"}},
		{Name: "other types", Mapping: retyped, Opt: parsers.Options{Lossy: true}, Input: parquetFile(t, sampleRows()[:2]), Want: []string{
			`1 bad vertex <{"K":"1","money":"-0.05","at":"1969-12-31T23:59:59.000001Z","real":"0.5"}> column "real": found "0.5", expected a Long…`,
			`2 k:"2"/ money=0 at=1969-12-31T23:59:59Z real=0`}},
		{Name: "a time that no Date holds", Mapping: retyped, Input: parquetFile(t, sampleRows()[:1]), Want: []string{
			`1 bad vertex <{"K":"1","money":"-0.05","at":"1969-12-31T23:59:59.000001Z","real":"0.5"}> column "at": found "1969-12-31T23:59:59.000001Z", expected no more digits…`}},
		{Name: "a Long that no Double holds", Input: parquetFile(t, []parquetRow{{K: 1, Big: 1 << 60}, {K: 2, Big: 1<<53 + 1}}),
			Mapping: &parsers.Mapping{Vertices: []parsers.MappedVertex{{Key: "k", Properties: []parsers.MappedProperty{{Name: "x", Cell: parsers.Cell{Column: "big", Type: schema.Double}}}}}},
			Want:    []string{"1 k:1/ x=1.152921504606847e+18", `2 bad vertex <{"k":"2","big":"9007199254740993"}> column "big": found "9007199254740993", expected no more digits than a Double keeps…`}},
		{Name: "too many values", Mapping: formattest.ColumnsMapping("tags"), Input: parquetFile(t, []parquetRow{{Tags: make([]string, format.MaxValues+1)}}), Err: `1: column "tags": expected at most 100000 values…`},
		{Name: "no rows", Mapping: formattest.ColumnsMapping(), Input: parquetFile(t, nil)},
		{Name: "a missing column", Mapping: formattest.ColumnsMapping("outer"), Input: content, Err: `1: the mapping names the column "outer", but the file has "k", "small"…`},
		{Name: "truncated", Mapping: formattest.ColumnsMapping(), Input: content[:len(content)-1], Err: "1: the Parquet file cannot be read, and may be truncated…"},
		{Name: "in an archive", Mapping: formattest.ColumnsMapping(), Input: formattest.Gzipped(content), Err: "1: found Parquet…"},
	})
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{{Name: "in an archive, with no mapping", Input: formattest.Gzipped(content), Err: "1: found Parquet…"}})
	formattest.Expect(t, "columns", formattest.ColumnsOf(t, parsers.Input{Path: formattest.WriteFile(t, content), Format: parsers.Mapped, Mapping: formattest.ColumnsMapping(parquetColumns...)}), []string{
		"k Long", "small Byte", "big Long", "text String", "real Float", "yes Boolean", "day Date", "at Instant", "money untyped", "id UUID", "tags String", "inner.N Integer"})
}

func TestParquetListsAcrossPages(t *testing.T) {
	rows := make([]parquetRow, 3000)
	for i := range rows {
		rows[i].K, rows[i].Inner.N = int64(i), make([]int32, i%7*i%600)
	}
	path := formattest.WriteFile(t, parquetFile(t, rows, parquet.PageBufferSize(1024), parquet.MaxRowsPerRowGroup(1000)))
	files, err := file.Inspect(t.Context(), []parsers.Input{{Path: path, Format: parsers.Mapped, Mapping: formattest.ColumnsMapping("inner.N")}}, parsers.Options{ChunkSize: 1})
	if err != nil {
		t.Fatal(err)
	}
	r, _ := files[0].Open(t.Context())
	defer r.Close()
	next := int64(0)
	for c := new(format.Chunk); r.Next(c) == nil; {
		c.Parse(func(r *format.Record) {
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
		if size, err := own.PageAbove(limit, content, tags); err != nil || size > 0 != want {
			t.Errorf("above %d: got %d, %v", limit, size, err)
		}
	}
}

func FuzzMapped(f *testing.F) {
	f.Add([]byte(parquetFile(f, sampleRows())))
	f.Add([]byte(written(f, nestedRows())))
	f.Add([]byte(`{"k":1,"small":[1,{"a":2}],"inner":[{"N":"é"}]}`))
	f.Add([]byte("k,small,text,inner.N,at,money\n1,2,\"3\n\",4,5,6\n"))
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		formattest.Read(t, path, parsers.SelfDescribing, schema.String, parsers.Options{})
		formattest.ReadInputs(t, path, schema.String, parsers.Options{}, parsers.Input{Path: path, Format: parsers.Mapped, Mapping: formattest.ColumnsMapping("small", "text", "inner.N", "at", "money")})
	})
}

// The ledger stores a fingerprint that is made of the digest.
func TestTheDigestStaysTheSame(t *testing.T) {
	path := formattest.WriteFile(t, parquetFile(t, sampleRows()))
	in := parsers.Input{Path: path, Format: parsers.Mapped, Mapping: formattest.ColumnsMapping(parquetColumns...)}
	files, err := file.Inspect(t.Context(), []parsers.Input{in}, parsers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := files[0].Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for r.Next(new(format.Chunk)) == nil {
	}
	if got := fmt.Sprintf("%x", r.Digest()); got != "787a0e7014012114b89ec653d88a0063" {
		t.Errorf("the digest is %s", got)
	}
}
