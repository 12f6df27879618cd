package load

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"jgload/internal/generate"
)

// The rows have the order and the types of the tables in ladybug_peer.py, so that Ladybug casts nothing.
type (
	ladybugVertex struct {
		ID                                                      int32
		Label                                                   string `parquet:",dict"`
		OrderNo, Status, AppTime, Status2, Identification, Card string
		History, Current, VLabel                                int32
		Phone                                                   int64
	}
	ladybugEdge struct{ From, To int32 }
)

// writeForLadybug gives each edge label a file, as each is a table there. The graph must have the credit shape and integer keys.
func writeForLadybug(g *generate.Graph, dir string) error {
	vertices := createParquet[ladybugVertex](filepath.Join(dir, "vertices.parquet"))
	number := vertices.number
	edges := map[string]*parquetFile[ladybugEdge]{}
	for i := range g.Options().Vertices {
		v := g.Vertex(i)
		p := v.Properties
		id := int32(number(v.Key))
		vertices.add(ladybugVertex{
			id, v.Label, p["orderNo"], p["status"], p["appTime"], p["status2"], p["Identification"], p["bankCardNum"],
			int32(number(p["historyOverdueTime"])), int32(number(p["currentOverdueTime"])), int32(number(p["vlabel"])), number(p["phoneNum"]),
		})
		for k := range g.OutDegree(i) {
			edge := g.Edge(i, k)
			if edges[edge.Label] == nil {
				edges[edge.Label] = createParquet[ladybugEdge](filepath.Join(dir, "edges-"+edge.Label+".parquet"))
			}
			edges[edge.Label].add(ladybugEdge{id, int32(number(g.Key(edge.Target)))})
		}
	}
	err := vertices.close()
	for _, file := range edges {
		err = errors.Join(err, file.close())
	}
	return err
}

// parquetFile keeps its first error for close.
type parquetFile[Row any] struct {
	file *os.File
	rows *parquet.GenericWriter[Row]
	err  error
}

// createParquet compresses nothing, and its row groups are small enough to keep all of Ladybug's threads busy.
func createParquet[Row any](path string) *parquetFile[Row] {
	file, err := os.Create(path) // a nil file refuses every call
	rows := parquet.NewGenericWriter[Row](file,
		parquet.MaxRowsPerRowGroup(1<<17), parquet.DataPageVersion(1), parquet.DefaultEncoding(&parquet.Plain))
	return &parquetFile[Row]{file, rows, err}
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

func (f *parquetFile[Row]) close() error { return errors.Join(f.err, f.rows.Close(), f.file.Close()) }
