package load

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// A format is another way to write the credit shape, with one edge a row.
type format struct {
	write  func(data dataSet, create func(name string) io.Writer) error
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
	"ladybug": {write: writeForLadybug},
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
	var finish []func() error
	err = formats[name].write(d, func(name string) io.Writer {
		file, err := os.Create(filepath.Join(dir, name)) // a nil file refuses every call
		buffered := bufio.NewWriterSize(file, mebibyte)
		finish = append(finish, func() error { return errors.Join(err, buffered.Flush(), file.Sync(), file.Close()) })
		return buffered
	})
	for _, file := range finish {
		err = errors.Join(err, file())
	}
	return err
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
func csvWriter(vertexHeader, edgeHeader, edgeRow string) func(dataSet, func(string) io.Writer) error {
	return func(data dataSet, create func(string) io.Writer) error {
		vertices, edges := create("vertices"), create("edges")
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
