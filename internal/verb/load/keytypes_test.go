package load_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"jgload/internal/testing/graphtest"
	"jgload/parsers"
)

type idRow[ID any] struct {
	ID ID `parquet:"id"`
}

type endsRow[ID any] struct {
	Source ID `parquet:"source"`
	Target ID `parquet:"target"`
}

// tablesOfKeys writes the vertices 1 and 2, and an edge between them, in each format.
func tablesOfKeys(t *testing.T) (dir string) {
	dir = t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	for _, err := range []error{
		parquet.WriteFile(in("v.long"), []idRow[int64]{{1}, {2}}),
		parquet.WriteFile(in("e.long"), []endsRow[int64]{{1, 2}}),
		parquet.WriteFile(in("e.double"), []endsRow[float64]{{1, 2}}),
		parquet.WriteFile(in("e.string"), []endsRow[string]{{"1", "2"}}),
		os.WriteFile(in("v.csv"), []byte("id\n1\n2\n"), 0o600),
		os.WriteFile(in("e.csv"), []byte("source,target\n1,2\n"), 0o600),
		os.WriteFile(in("e.floats"), []byte("source,target\n1.0,2.0\n"), 0o600),
		os.WriteFile(in("e.words"), []byte("source,target\n01,x\n"), 0o600),
		os.WriteFile(in("v.json"), []byte(`[{"id":1,"a":null},{"id":2}]`), 0o600),
		os.WriteFile(in("e.json"), []byte(`[{"source":1,"target":"2"}]`), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func loadFiles(t *testing.T, g *graphtest.Graph, dir, names string) {
	t.Helper()
	opt := options(t, g)
	for name := range strings.FieldsSeq(names) {
		opt.Input.Inputs = append(opt.Input.Inputs, parsers.Input{Path: filepath.Join(dir, name)})
	}
	mustLoad(t, opt)
}

func TestTablesOfEdgesTakeTheTypeOfTheIDs(t *testing.T) {
	dir := tablesOfKeys(t)
	for vertices, key := range map[string]string{"v.long": "%d", "v.csv": `"%d"`, "v.json": `"%d"`} {
		one, two := fmt.Sprintf(key, 1), fmt.Sprintf(key, 2)
		for _, edges := range []string{"e.long", "e.double", "e.string", "e.csv", "e.floats", "e.json"} {
			for _, jobs := range [][]string{{edges + " " + vertices}, {vertices, edges}} {
				if edges == "e.floats" && vertices != "v.long" && len(jobs) > 1 {
					continue // as text, 1.0 may be a key of its own
				}
				t.Run(strings.Join(jobs, " then "), func(t *testing.T) {
					graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
						for _, names := range jobs {
							loadFiles(t, g, dir, names)
						}
						g.Holds(t, "uid", "vertex uid="+one, "vertex uid="+two, one+" -link-> "+two)
					})
				})
			}
		}
	}
}

func TestEndsOfTextCreateVerticesBesideEndsOfNumbers(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		loadFiles(t, g, tablesOfKeys(t), "e.long e.words")
		g.Holds(t, "uid", `vertex uid="1"`, `vertex uid="2"`, `vertex uid="01"`, `vertex uid="x"`, `"1" -link-> "2"`, `"01" -link-> "x"`)
	})
}
