package load

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// A format is another way to write the credit shape: a file of vertices and one of edges, with one edge a row.
type format struct {
	write  func(data dataSet, dir string, vertices, edges io.Writer) error
	inputs func(dir string) []string
	// schema, if set, is all that the graph has before the load, which is given no schema file and detects the other types.
	schema string
}

const (
	typedColumns = "orderNo,status,appTime,status2,historyOverdueTime:int,currentOverdueTime:int," +
		"Identification,vlabel:int,phoneNum:long,bankCardNum"
	plainColumns = "orderNo,status,appTime,status2,historyOverdueTime,currentOverdueTime,Identification,vlabel,phoneNum,bankCardNum"
)

// indexedSchema has the credit shape's three indexes. The key is a String, as a load would make it.
const indexedSchema = `propertyKeys:
  bulkLoader.vertex.id: {type: String}
  orderNo: {type: String}
  phoneNum: {type: Long}
indexes:
  byBulkLoaderVertexId: {keys: [bulkLoader.vertex.id]}
  byOrderComposite: {keys: [orderNo]}
  byPhoneComposite: {keys: [phoneNum]}
`

var formats = map[string]format{
	"neo4j": {
		write: csvWriter(":ID,:LABEL,"+typedColumns, ":START_ID,:END_ID,:TYPE", "%[2]s,%s,%s\n"),
		inputs: func(dir string) []string {
			return []string{"--nodes", filepath.Join(dir, "vertices"), "--relationships", filepath.Join(dir, "edges")}
		},
	},
	"neptune": { // with an id for each edge, as Neptune demands
		write:  csvWriter("~id,~label,"+typedColumns, "~id,~from,~to,~label", "e%d,%s,%s,%s\n"),
		inputs: func(dir string) []string { return []string{dir} },
	},
	"csv": {
		write: csvWriter("id,label,"+plainColumns, "source,target,label", "%[2]s,%s,%s\n"),
		inputs: func(dir string) []string {
			return []string{filepath.Join(dir, "vertices"), filepath.Join(dir, "edges")}
		},
		schema: indexedSchema,
	},
	"parquet": {
		write:  writeParquet,
		inputs: func(dir string) []string { return []string{"--job", filepath.Join(dir, "job.yaml")} },
	},
}

func (d dataSet) folderOf(format string) string {
	return filepath.Join(d.dir, cmp.Or(format, "points"))
}

// schemaOf returns the file that is applied before a load of the format.
func (d dataSet) schemaOf(format string) (string, error) {
	own := formats[format].schema
	if own == "" {
		return d.files.Schema, nil
	}
	path := filepath.Join(d.dir, format+".yaml")
	return path, os.WriteFile(path, []byte(own), 0o666)
}

// convert writes the data set in another format, unless it has done so.
func (d dataSet) convert(name string) (err error) {
	dir := d.folderOf(name)
	if err := os.Mkdir(dir, 0o777); os.IsExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	var outputs []io.Writer
	for _, name := range []string{"vertices", "edges"} {
		file, createErr := os.Create(filepath.Join(dir, name))
		if createErr != nil {
			return createErr
		}
		buffered := bufio.NewWriterSize(file, mebibyte)
		defer func() { err = errors.Join(err, buffered.Flush(), file.Sync(), file.Close()) }()
		outputs = append(outputs, buffered)
	}
	return formats[name].write(d, dir, outputs[0], outputs[1])
}

func eachLine(path string, visit func(line string)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		visit(lines.Text())
	}
	return lines.Err()
}

func (d dataSet) eachEdge(visit func(from, to, label string)) error {
	return eachLine(d.files.Edges, func(line string) {
		source, items, _ := strings.Cut(line, " ")
		from, _, _ := strings.Cut(source, ",")
		for item := range strings.SplitSeq(items, ",") {
			if to, label, ok := strings.Cut(item, ":"); ok {
				visit(from, to, label)
			}
		}
	})
}

// csvWriter leaves errors in writing to the flush. An edge's row gets its number, source, target and label.
func csvWriter(vertexHeader, edgeHeader, edgeRow string) func(dataSet, string, io.Writer, io.Writer) error {
	return func(data dataSet, _ string, vertices, edges io.Writer) error {
		fmt.Fprintln(vertices, vertexHeader)
		fmt.Fprintln(edges, edgeHeader)
		number := 0
		return errors.Join(
			eachLine(data.files.Points, func(line string) { fmt.Fprintln(vertices, line) }),
			data.eachEdge(func(from, to, label string) {
				number++
				fmt.Fprintf(edges, edgeRow, number, from, to, label)
			}))
	}
}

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
func writeParquet(data dataSet, dir string, vertices, edges io.Writer) (err error) {
	type vertexRow struct {
		ID                                                      int64
		Label                                                   string `parquet:",dict"`
		OrderNo, Status, AppTime, Status2, Identification, Card string
		History, Current, VLabel                                int32
		Phone                                                   int64
	}
	type edgeRow struct {
		From, To int64
		Label    string `parquet:",dict"`
	}
	keep := func(_ int, failure error) { err = cmp.Or(err, failure) }
	number := func(text string) int64 {
		n, failure := strconv.ParseInt(text, 10, 64)
		keep(0, failure)
		return n
	}
	options := []parquet.WriterOption{
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1 << 20), parquet.PageBufferSize(mebibyte),
	}
	vertexRows := parquet.NewGenericWriter[vertexRow](vertices, options...)
	edgeRows := parquet.NewGenericWriter[edgeRow](edges, options...)
	keep(0, eachLine(data.files.Points, func(line string) {
		f := strings.Split(line, ",")
		keep(vertexRows.Write([]vertexRow{{
			number(f[0]), f[1], f[2], f[3], f[4], f[5], f[8], f[11], int32(number(f[6])), int32(number(f[7])), int32(number(f[9])), number(f[10]),
		}}))
	}))
	keep(0, data.eachEdge(func(from, to, label string) { keep(edgeRows.Write([]edgeRow{{number(from), number(to), label}})) }))
	return errors.Join(err, vertexRows.Close(), edgeRows.Close(), os.WriteFile(filepath.Join(dir, "job.yaml"), []byte(parquetJob), 0o666))
}
