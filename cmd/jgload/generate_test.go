package main

import (
	"fmt"
	"strings"
	"testing"
)

func runGenerate(t *testing.T, dir, flags string) (code int, output string) {
	var out strings.Builder
	code = run(t.Context(), append([]string{"generate", "--out", dir}, strings.Fields(flags)...), &out, &out)
	return code, out.String()
}

func TestLoadTakesAFolderOfGenerate(t *testing.T) {
	dir := t.TempDir()
	for _, format := range []string{"lists", "lists --compress", "csv --compress", "parquet", "neo4j", "neptune"} {
		for _, graph := range []string{
			"--vertices 10 --edges 20",
			"--vertices 3 --edges 0 --keys string --parts 4",
			"--model rmat --scale 5 --weights",
			"--model rmat --scale 1 --simple --parts 3",
		} {
			_, said := runGenerate(t, dir, graph+" --format "+format)
			var vertices, edges int
			if _, err := fmt.Sscanf(said, "Wrote %d vertices and %d edges", &vertices, &edges); err != nil {
				t.Fatal(said)
			}
			code, stdout, stderr := offline(t, nil, "load", "--dry-run", "--no-infer", dir)
			want := fmt.Sprintf("vertices: %d read, %[1]d created, 0 existing, 0 skipped, 0 rejected\nedges:    %d read, %[2]d created", vertices, edges)
			if code != 0 || !strings.HasPrefix(stdout, want) {
				t.Errorf("%s as %s: exit %d: %s%s", graph, format, code, stdout, stderr)
			}
		}
	}
}

func TestGenerateRefusesFlagsThatDoNotFit(t *testing.T) {
	for flags, want := range map[string]string{
		"--scale 4":                                          "--scale is for --model rmat, but the model is credit",
		"--vertices 1 --edges 1 --simple":                    "--simple is for --model rmat",
		"--model rmat --scale 4 --edges 9":                   "--edges is for --model credit, but the model is rmat, whose size is given by --scale",
		"--model rmat --scale 4 --keys string":               "--keys is for --model credit",
		"--model rmat":                                       `required flag(s) "scale" not set`,
		"--vertices 1":                                       `required flag(s) "edges" not set`,
		"--model kronecker":                                  "--model must be credit or rmat",
		"--model rmat --scale 32":                            "--scale must be from 1 to 31",
		"--model rmat --scale 4 --format xml":                "--format must be one of",
		"--model rmat --scale 4 --format parquet --compress": "compressed already",
	} {
		if code, said := runGenerate(t, t.TempDir(), flags); code != 2 || !strings.Contains(said, want) {
			t.Errorf("%s: exit %d: %s", flags, code, said)
		}
	}
}
