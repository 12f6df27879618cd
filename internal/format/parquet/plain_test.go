package parquet_test

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"jgload/internal/format"
	"jgload/internal/format/formattest"
	"jgload/internal/source/file"
	"jgload/parsers"
)

type stop struct {
	Port string  `parquet:"port"`
	Days []int32 `parquet:"days,list"`
}

type nestedRow struct {
	ID     int64           `parquet:"id"`
	Home   *stop           `parquet:"home,optional"`
	Stops  []stop          `parquet:"stops,list"`
	Grid   [][]int32       `parquet:"grid,list"`
	Prices map[int32]int32 `parquet:"prices"`
	Index  int64           `parquet:"__index_level_0__"`
}

func nestedRows() []nestedRow {
	return []nestedRow{
		{1, &stop{"osl", []int32{2, 2}}, []stop{{"kel", nil}, {"bgo", []int32{1, 3}}}, [][]int32{{1, 2}, {}, {3}}, map[int32]int32{7: 8}, 5},
		{ID: 2, Index: 9},
	}
}

func TestPlainParquet(t *testing.T) {
	type edge struct {
		Source int64    `parquet:"source"`
		Target *float64 `parquet:"target,optional"`
		Via    []string `parquet:"via,optional,list"`
	}
	type named struct {
		Name string `parquet:"name"`
	}
	ranged := func(index string) string {
		return written(t, []named{{"a"}, {"b"}}, parquet.KeyValueMetadata("pandas", `{"index_columns":[{"kind":"range",`+index+`}]}`))
	}
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "nested values", Input: written(t, nestedRows()), Want: []string{
			`1 1/ home.port="osl" home.days=2 home.days=2 stops="{\"port\":\"kel\",\"days\":[]}" stops="{\"port\":\"bgo\",\"days\":[1,3]}" ` +
				`grid="[1,2]" grid="[]" grid="[3]" prices="{\"7\":8}"`, `2 2/ prices="{}"`}},
		{Name: "edges", Input: written(t, []edge{{1, new(2.0), []string{"a", "a"}}, {1, new(3.0), []string{}}, {1, new(4.0), nil}, {Source: 1}}), Want: []string{
			`1 1/ -> "2"/ via="[\"a\",\"a\"]"`, `2 1/ -> "3"/ via="[]"`, `3 1/ -> "4"/`, "4 bad edge…"}},
		{Name: "an index in the metadata", Input: ranged(`"name":"id","start":10,"stop":14,"step":2`), Want: []string{`1 10/ name="a"`, `2 12/ name="b"`}},
		{Name: "the index of a larger table", Input: ranged(`"name":"id","start":0,"stop":9,"step":1`), Err: "1: found the columns name…"},
	})
}

func TestNestedValuesUnderAMapping(t *testing.T) {
	type row struct {
		K   int64      `parquet:"k"`
		Vec []*float64 `parquet:"vec,list"`
	}
	gaps := written(t, []row{{1, []*float64{new(0.5), nil, new(0.5)}}})
	mapping := formattest.ColumnsMapping("home", "stops.port")
	mapping.Vertices[0].Key = "id"
	formattest.RunCases(t, parsers.Mapped, []formattest.Case{
		{Name: "a whole struct, and a member of each in a list", Mapping: mapping, Input: written(t, nestedRows()), Want: []string{
			`1 id:1/ home="{\"port\":\"osl\",\"days\":[2,2]}" stops.port="kel" stops.port="bgo"`, "2 id:2/"}},
		{Name: "a null in a list", Mapping: formattest.ColumnsMapping("vec"), Input: gaps, Want: []string{
			`1 bad vertex <{"k":"1","vec":["0.5",null,"0.5"]}> column "vec": found null as element 2…`}},
		{Name: "with --lossy", Mapping: formattest.ColumnsMapping("vec"), Opt: parsers.Options{Lossy: true}, Input: gaps, Want: []string{"1 k:1/ vec=0.5 vec=0.5"}},
	})
}

func TestANullListIsNoEmptyArray(t *testing.T) {
	type row struct {
		K   int64   `parquet:"k"`
		Vec []int64 `parquet:"vec,optional,list"`
	}
	for want, second := range map[int][]int64{1: nil, 2: {}} {
		path := formattest.WriteFile(t, written(t, []row{{1, []int64{7}}, {2, second}}))
		in := parsers.Input{Path: path, Format: parsers.Mapped, Mapping: formattest.ColumnsMapping("vec")}
		files, err := file.Inspect(t.Context(), []parsers.Input{in}, parsers.Options{})
		if err != nil {
			t.Fatal(err)
		}
		r, err := files[0].Open(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		arrays := 0
		for c := new(format.Chunk); r.Next(c) == nil; {
			c.Parse(func(r *format.Record) { arrays += len(r.Listed) })
		}
		if arrays != want {
			t.Errorf("with %#v, %d rows have an array, want %d", second, arrays, want)
		}
	}
}

// Spark writes such a page. Here a file without compression claims a codec, which its only page then has no need of.
func TestAPageOfNullsHasNothingToDecompress(t *testing.T) {
	type row struct {
		Depth *int32 `parquet:"depth,optional"`
	}
	plain := written(t, []row{{}, {}}, parquet.DataPageVersion(2))
	file, err := parquet.OpenFile(strings.NewReader(plain), int64(len(plain)))
	if err != nil {
		t.Fatal(err)
	}
	var protocol thrift.CompactProtocol
	marshal := func(v any) []byte {
		data, err := thrift.Marshal(&protocol, v)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	chunk := &file.Metadata().RowGroups[0].Columns[0].MetaData
	page := bytes.NewBufferString(plain[chunk.DataPageOffset:][:chunk.TotalCompressedSize])
	var header meta.PageHeader
	if err := thrift.NewDecoder(protocol.NewReader(page)).Decode(&header); err != nil {
		t.Fatal(err)
	}
	header.DataPageHeaderV2.V.IsCompressed.Reset()
	pages := append(marshal(&header), page.Bytes()...)
	chunk.TotalCompressedSize = int64(len(pages))
	chunk.EncodingStats[0].PageType = meta.DataPage // as Arrow says of either version
	mapping := &parsers.Mapping{Vertices: []parsers.MappedVertex{{Key: "k", Properties: []parsers.MappedProperty{
		{Name: "k", Cell: parsers.Cell{Value: "x"}}, {Name: "depth", Cell: parsers.Cell{Column: "depth"}}}}}}
	for _, chunk.Codec = range []meta.CompressionCodec{meta.Snappy, meta.Gzip, meta.Zstd} {
		footer := marshal(file.Metadata())
		content := "PAR1" + string(pages) + string(binary.LittleEndian.AppendUint32(footer, uint32(len(footer)))) + "PAR1"
		formattest.RunCases(t, parsers.Mapped, []formattest.Case{
			{Name: chunk.Codec.String(), Mapping: mapping, Input: content, Want: []string{`1 k:"x"/`, `2 k:"x"/`}}})
	}
}
