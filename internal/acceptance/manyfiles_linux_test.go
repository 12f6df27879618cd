//go:build servers

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// writeManyFiles writes a vertex in each, with keys from first on.
func (g *graph) writeManyFiles(folder string, first, n int) (paths []string) {
	must(g.t, os.MkdirAll(filepath.Join(g.dir, folder), 0o700))
	for key := first; key < first+n; key++ {
		name := g.file(fmt.Sprintf("%s/%07d.csv", folder, key), "~id,~label", fmt.Sprint(key, ",item"))
		paths = append(paths, filepath.Join(g.dir, name))
	}
	return paths
}

// These paths come to more than the 16 MiB that Cassandra takes in a request, as 91,000 ordinary ones do.
func TestAJobOfManyFiles(t *testing.T) {
	t.Parallel()
	const files, fewer = 5000, 40
	g := newGraph(t)
	g.applySchema(chainSchema)
	deep := strings.Repeat(strings.Repeat("d", 250)+"/", 14)
	paths := g.writeManyFiles(deep+"a", 0, files)
	g.load(2, deep+"a", deep+"a", "--memory", "128MiB").says("10000 files", "--memory 256MiB")
	g.halfWrite(deep + "a")

	changed, _ := filepath.Rel(g.dir, paths[files-1])
	g.file(changed, "~id,~label", "-1,item")
	g.load(2, deep+"a").says(paths[files-1], "has changed since")
	g.file(changed, "~id,~label", fmt.Sprint(files-1, ",item"))
	g.load(0, deep+"a")
	g.answers("g.V().values(keyProperty).dedup().count()", fmt.Sprint(files))
	sameLines(t, "the job's list of files", paths, g.job("last").Files)

	paths = g.writeManyFiles(deep+"b", files, fewer)
	g.load(0, with(byGremlin, deep+"b")...)
	sameLines(t, "the list of files that the server stored", paths, g.job("last").Files)

	// Commands that show no list work without any.
	tables := g.rawTables()
	for _, c := range tables.cellsOf(ledgerTable) {
		if strings.HasPrefix(c.key, "blob/") {
			tables.exec("DELETE FROM "+ledgerTable+" WHERE key = ?", c.key)
		} else if c.key == "jobs" && len(c.value) > 4<<10 {
			t.Errorf("the entry %s, which every command reads, has %d bytes", c.column, len(c.value))
		}
	}
	g.run(1, "jobs", "show", "last").says("list of files", "missing")
	g.run(0, "jobs", "list")
	g.load(0, g.file("one.csv", "~id,~label", "-1,item"))
	g.lastJobIs("done")
	g.answers("g.V().count()", fmt.Sprint(files+fewer+1))
}
