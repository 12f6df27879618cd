package load

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go"

	"jgload/internal/generate"
)

func convertSmall(t *testing.T, format generate.Format) (dir string) {
	t.Helper()
	graph, err := generate.New(generate.Options{Vertices: 20, Edges: 100})
	if err != nil {
		t.Fatal(err)
	}
	data := dataSet{graph: graph, dir: t.TempDir()}
	if err := data.convert(t.Context(), format); err != nil {
		t.Fatal(err)
	}
	return data.folderOf(format)
}

func TestTheFormatsAreThoseOfGenerate(t *testing.T) {
	for _, c := range catalogue() {
		if c.format == "" || c.format == ladybugFormat {
			continue
		}
		if vertices, edges := tablesIn(convertSmall(t, c.format)); vertices == "" || edges == "" {
			t.Errorf("generate did not write the input of %s", c.Name)
		}
	}
}

func TestLadybugsKeysHaveTheTypeOfItsTable(t *testing.T) {
	dir := convertSmall(t, ladybugFormat)
	for name, keys := range map[string]int{"vertices.parquet": 1, "edges-terminal.parquet": 2} {
		file, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		for _, field := range parquet.NewReader(file).Schema().Fields()[:keys] {
			if field.Type().Kind() != parquet.Int32 {
				t.Errorf("%s of %s is %v", field.Name(), name, field.Type())
			}
		}
	}
}
