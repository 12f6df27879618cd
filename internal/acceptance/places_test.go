//go:build servers

package acceptance

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"jgload/internal/testing/testservers"
)

func TestLoadsFromS3(t *testing.T) {
	t.Parallel()
	g, server := newGraph(t), testservers.StartS3(t)
	var packed, table bytes.Buffer
	archive := gzip.NewWriter(&packed)
	archive.Write([]byte("~from,~to\na,b\na,nobody\n"))
	archive.Close()
	must(t, parquet.Write(&table, []struct{ N int32 }{{7}}))
	server.Put("export/vertices/part-1", "~id\na\nb\n")
	server.Put("export/edges/part-1.gz", packed.String())
	server.Put("export/_SUCCESS", "no CSV")
	server.Put("table", table.String())
	job := g.jobFile("sources: {file: 's3://data/table', vertices: {n: {label: Number, key: N}}}", "job")
	load := g.startWith(testservers.S3Variables(server.Address), loadCommand(with(job, "s3://data/export", "--max-errors", "1"))...).exits(3)
	if strings.Contains(load.String(), testservers.S3Secret) {
		t.Errorf("the secret is shown: %v", load)
	}
	g.rejected("s3://data/export/edges/part-1.gz:3")
	g.holds("vertex:a", "vertex:b", "Number:null N=7", "vertex:a -link-> vertex:b")
}

func TestLoadsFromStandardInput(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	temp := filepath.Join(g.dir, "temp")
	piped := func(code int, text string, args ...string) *process {
		t.Helper()
		g.stdin = strings.NewReader(text)
		defer func() { g.stdin = nil }()
		return g.load(code, with(args, "--temp-dir", temp, "--edge-list", "-")...)
	}
	piped(2, "").says("gave nothing")
	piped(4, "1 2\n3\n").saysAt("-:2:", "target")

	piped(0, "1 2 0.5\n2 2 1\n", "--undirected", "--deliver", "none")
	piped(0, "", "--undirected", "--deliver", "import").says("copy").reports(counts{Created: 2}, counts{Created: 3})
	first := []string{"vertex:1", "vertex:2", "vertex:1 -link-> vertex:2 weight=0.5", "vertex:2 -link-> vertex:1 weight=0.5", "vertex:2 -link-> vertex:2 weight=1.0"}
	g.holds(first...)

	// A pipe has no path to know it by, but its content counts.
	piped(2, "1 2 0.5\n2 2 1\n").says("--on-existing-edge")
	piped(0, "2 3\n", "--vertex-list", g.file("graph.v", "3", "4"))
	g.holds(append(first, "vertex:3", "vertex:4", "vertex:2 -link-> vertex:3")...)
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("the temporary folder holds %v (%v)", left, err)
	}
}
