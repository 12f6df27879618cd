package load

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

const parquetJob = `sources:
  - file: vertices
    vertices:
      v:
        label: {column: Label}
        key: bulkLoader.vertex.id
        properties: {bulkLoader.vertex.id: ID, orderNo: OrderNo, status: Status, appTime: AppTime, status2: Status2,
          historyOverdueTime: History, currentOverdueTime: Current, Identification: Identification,
          vlabel: VLabel, phoneNum: Phone, bankCardNum: Card}
  - file: edges
    vertices:
      from: {key: bulkLoader.vertex.id, properties: {bulkLoader.vertex.id: From}, create: false}
      to: {key: bulkLoader.vertex.id, properties: {bulkLoader.vertex.id: To}, create: false}
    edges:
      - {label: {column: Label}, from: from, to: to}
`

// writeParquet uses Snappy and row groups of a million rows, as pyarrow does by default.
func writeParquet(data dataSet, create func(string) io.Writer) error {
	type edgeRow struct {
		From, To int64
		Label    string `parquet:",dict"`
	}
	options := []parquet.WriterOption{
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1 << 20), parquet.PageBufferSize(mebibyte),
	}
	io.WriteString(create("job.yaml"), parquetJob)
	edges := newParquetFile[edgeRow](create("edges"), options)
	err := data.eachEdge(func(from, to, label string) { edges.add(edgeRow{edges.number(from), edges.number(to), label}) })
	return errors.Join(err, edges.close(), writeParquetVertices(data, create("vertices"), options))
}

// writeForLadybug gives each edge label a file, as each is a table there. Nothing is compressed, and the row groups are small
// enough to keep all its threads busy.
func writeForLadybug(data dataSet, create func(string) io.Writer) error {
	type edgeRow struct{ From, To int64 }
	options := []parquet.WriterOption{parquet.MaxRowsPerRowGroup(1 << 17), parquet.DataPageVersion(1), parquet.DefaultEncoding(&parquet.Plain)}
	files := map[string]*parquetFile[edgeRow]{}
	err := data.eachEdge(func(from, to, label string) {
		if files[label] == nil {
			files[label] = newParquetFile[edgeRow](create("edges-"+label+".parquet"), options)
		}
		edges := files[label]
		edges.add(edgeRow{edges.number(from), edges.number(to)})
	})
	for _, edges := range files {
		err = errors.Join(err, edges.close())
	}
	return errors.Join(err, writeParquetVertices(data, create("vertices.parquet"), options))
}

func writeParquetVertices(data dataSet, to io.Writer, options []parquet.WriterOption) error {
	type vertexRow struct {
		ID                                                      int64
		Label                                                   string `parquet:",dict"`
		OrderNo, Status, AppTime, Status2, Identification, Card string
		History, Current, VLabel                                int32
		Phone                                                   int64
	}
	vertices := newParquetFile[vertexRow](to, options)
	number := vertices.number
	err := eachLine(data.files.Points, func(line string) {
		f := strings.Split(line, ",")
		vertices.add(vertexRow{
			number(f[0]), f[1], f[2], f[3], f[4], f[5], f[8], f[11], int32(number(f[6])), int32(number(f[7])), int32(number(f[9])), number(f[10]),
		})
	})
	return errors.Join(err, vertices.close())
}

// parquetFile keeps its first error for close.
type parquetFile[Row any] struct {
	rows *parquet.GenericWriter[Row]
	err  error
}

func newParquetFile[Row any](to io.Writer, options []parquet.WriterOption) *parquetFile[Row] {
	return &parquetFile[Row]{rows: parquet.NewGenericWriter[Row](to, options...)}
}

func (f *parquetFile[Row]) number(text string) (n int64) {
	if f.err == nil {
		n, f.err = strconv.ParseInt(text, 10, 64)
	}
	return n
}

func (f *parquetFile[Row]) add(row Row) {
	if f.err == nil {
		_, f.err = f.rows.Write([]Row{row})
	}
}

func (f *parquetFile[Row]) close() error { return errors.Join(f.err, f.rows.Close()) }
