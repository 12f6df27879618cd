package generate

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

// parquetLines returns a file's columns and rows as the lines of CSV.
func parquetLines(t *testing.T, path string) []string {
	t.Helper()
	reader := parquet.NewReader(bytes.NewReader(stored(t, path)))
	all := []string{strings.Join(slices.Concat(reader.Schema().Columns()...), ",")}
	for rows := make([]parquet.Row, 100); ; {
		n, err := reader.ReadRows(rows)
		for _, row := range rows[:n] {
			var fields []string
			for _, value := range row {
				fields = append(fields, value.String())
			}
			all = append(all, strings.Join(fields, ","))
		}
		if err == io.EOF {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
	}
}

func TestTablesHoldTheSameGraph(t *testing.T) {
	const plain = "orderNo,status,appTime,status2,historyOverdueTime,currentOverdueTime,Identification,vlabel,phoneNum,bankCardNum"
	typed := strings.NewReplacer("OverdueTime", "OverdueTime:int", "vlabel", "vlabel:int", "phoneNum", "phoneNum:long").Replace(plain)
	g := newGraph(t, Options{Vertices: 50, Edges: 3 * itemsPerPiece, Degrees: PowerLaw})
	for format, headers := range map[Format][2]string{
		CSV:     {"id,label," + plain, "source,target,label"},
		Parquet: {"id,label," + plain, "source,target,label"},
		Neo4j:   {":ID,:LABEL," + typed, ":START_ID,:END_ID,:TYPE"},
		Neptune: {"~id,~label," + typed, "~id,~from,~to,~label"},
	} {
		points, edges := []string{headers[0]}, []string{headers[1]}
		for i := range g.opt.Vertices {
			point, _ := wantLines(t, g, i)
			points = append(points, point)
			for k := range g.OutDegree(i) {
				row := fmt.Sprintf("%s,%s,%s", g.Key(i), g.Key(g.Edge(i, k).Target), g.Edge(i, k).Label)
				if format == Neptune {
					row = fmt.Sprintf("e%d-%d,%s", i+1, k, row)
				}
				edges = append(edges, row)
			}
		}
		read := lines
		if format == Parquet {
			read = parquetLines
		}
		files := write(t, g, t.TempDir(), Layout{Format: format})
		if !slices.Equal(read(t, files.Points), points) || !slices.Equal(read(t, files.Edges), edges) {
			t.Errorf("%s holds another graph:\n%q\n%q", format, read(t, files.Points)[:2], read(t, files.Edges)[:2])
		}
	}
}

func TestParquetDoesNotDependOnTheWorkers(t *testing.T) {
	g := newRMAT(t, RMATOptions{Scale: 16, EdgeFactor: 17})
	var written [][]byte
	for _, workers := range []int{1, 5} {
		files, _, err := g.Write(t.Context(), t.TempDir(), Layout{Format: Parquet, Workers: workers})
		if err != nil {
			t.Fatal(err)
		}
		written = append(written, stored(t, files.Edges))
	}
	file, err := parquet.OpenFile(bytes.NewReader(written[0]), int64(len(written[0])))
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(written[0], written[1]) || file.NumRows() != g.Draws() || len(file.RowGroups()) != 2 {
		t.Errorf("%d rows in %d groups, of %d and %d bytes", file.NumRows(), len(file.RowGroups()), len(written[0]), len(written[1]))
	}
}

func TestAGraphReplacesOneOfAnotherFormat(t *testing.T) {
	g, dir := newGraph(t, Options{Vertices: 10, Edges: 10}), t.TempDir()
	for _, layout := range []Layout{{}, {Compress: true}, {Format: CSV, Parts: 2}, {Format: Parquet}, {Format: Neo4j, Compress: true}, {}} {
		written := write(t, g, dir, layout)
		if found, _ := Find(dir); found != written {
			t.Errorf("%+v: found %v, want %v", layout, found, written)
		}
	}
}
