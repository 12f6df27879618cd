//go:build servers

package acceptance

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"jgload/internal/format/formattest"
)

// zipOf takes each member's name, and then its content.
func zipOf(t *testing.T, members ...string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for i := 0; i < len(members); i += 2 {
		member, err := w.Create(members[i])
		must(t, err)
		io.WriteString(member, members[i+1])
	}
	must(t, w.Close())
	return archive.String()
}

// fileBelow writes content as it is, with the folders above it, and returns the path.
func (g *graph) fileBelow(path, content string) string {
	full := filepath.Join(g.dir, path)
	must(g.t, os.MkdirAll(filepath.Dir(full), 0o700))
	must(g.t, os.WriteFile(full, []byte(content), 0o600))
	return path
}

func TestArchivesPartitionsAndWideDelimiters(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	type pier struct {
		ID     string `parquet:"id"`
		Cranes int64  `parquet:"cranes"`
	}
	piers := func(rows ...pier) string {
		var table bytes.Buffer
		must(t, parquet.Write(&table, rows))
		return table.String()
	}

	g.rule("an archive of plain tables, from a pipe", func(g *graph, gained func(...string)) {
		g.stdin = strings.NewReader(zipOf(g.t,
			"g/README.md", "Ferries\n", "__MACOSX/g/._edges.csv", "\x00",
			"g/nodes/label=Quay/part-0.csv", "id,depth\nq1,7.5", "g/nodes/label=Pier/part-0.parquet", piers(pier{"p1", 2}),
			"g/edges.csv.gz", formattest.Gzipped("source,target\nq1,p1\nq1,nowhere\n")))
		g.load(3, "-", "--max-errors", "1").says("-/g/README.md: skipped")
		g.rejected("-/g/edges.csv.gz:3")
		gained("Quay:q1 depth=7.5", "Pier:p1 cranes=2", "Quay:q1 -link-> Pier:p1")
	})
	g.rule("a job resumes from its copy of a piped archive", func(g *graph, gained func(...string)) {
		piped := func(code int, archive, deliver string) *process {
			g.stdin = strings.NewReader(archive)
			return g.load(code, "-", "--temp-dir", "temp", "--deliver", deliver)
		}
		piped(0, zipOf(g.t, "a.csv", "id\nr1\n", "b.csv", "id\nr2\n"), "none")
		piped(0, "", "import").says("copy")
		gained("vertex:r1", "vertex:r2")
	})
	g.rule("a header, and then an archive of rows with a wide delimiter and quote", func(g *graph, gained func(...string)) {
		rows := g.fileBelow("rows.csv.zip", zipOf(g.t, "rows.csv", "z1¿Bø, 5°¿a§b¿Town\nz2¿þwho¿ þþmeþþþ¿¿Town\nz3¿x¿y¿Town¿¡\n"))
		g.load(3, "--nodes", g.file("head.csv", ":ID¿name¿tags:string[]¿:LABEL")+","+rows,
			"--delimiter", "U+00BF", "--quote", "þ", "--array-delimiter", "§", "--max-errors", "1")
		if bad := g.rejected("rows.csv.zip/rows.csv:3")["rows.csv.zip/rows.csv:3"]; bad.Text != "z3¿x¿y¿Town¿¡" || !strings.Contains(bad.Reason, "'¿'") {
			g.t.Errorf("the reject is %+v", bad)
		}
		gained("Town:z1 name=Bø, 5° tags=a|b", "Town:z2 name=who¿ þmeþ")
	})
	g.rule("a mapping reads folders, once their write is done", func(g *graph, gained func(...string)) {
		g.fileBelow("piers/coast=N%2FE/part-0.parquet", piers(pier{"m1", 1}))
		g.fileBelow("piers/coast=__HIVE_DEFAULT_PARTITION__/part-0.parquet", piers(pier{"m2", 4}))
		pending := g.fileBelow("piers/_temporary/0/coast=S/part-1.parquet", "PAR1")
		job := g.jobFile("sources: {file: piers, vertices: {p: {label: Pier, key: {column: id}, properties: [cranes, coast]}}}", "job")
		g.load(4, job...).says("piers/_temporary", "not finished")
		must(g.t, os.Remove(filepath.Join(g.dir, pending)))
		g.load(0, job...)
		gained("Pier:m1 coast=N/E cranes=1", "Pier:m2 cranes=4")

		// The same bytes in another folder are other input, so this job is not taken for the one that is done.
		must(g.t, os.Rename(filepath.Join(g.dir, "piers/coast=N%2FE"), filepath.Join(g.dir, "piers/coast=W")))
		g.load(0, with(job, "--on-existing-vertex", "keep")...).reports(counts{Existing: 2}, counts{})
	})
}
