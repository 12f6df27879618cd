//go:build long

package acceptance

import (
	"fmt"
	"testing"
	"time"

	"jgload/internal/sstable/sstabletest"
)

// Each value of name is an index row with over 100,000 entries of the job, and one that was there before.
func TestUndoOfAMillionVertices(t *testing.T) {
	t.Parallel()
	const first, n = 1000, 1_000_000
	g := newGraph(t)
	g.applySchema(chainSchema)
	g.load(0, g.writeChain(0, 7, 1)...)
	args := with(g.writeChain(first, n, 1), byImport...)
	g.load(0, args...).reports(counts{Created: n}, counts{Created: n})
	g.answers(fmt.Sprintf("g.V().has(keyProperty, %d).out().values(keyProperty)", n), fmt.Sprint(n+1))

	began := time.Now()
	g.run(0, "jobs", "undo", "last").says("nodetool compact")
	t.Logf("the undo took %v", time.Since(began).Round(time.Second))
	g.answers(fmt.Sprintf("g.V().has(keyProperty, %d).count()", n), "0")
	g.answers("(0..6).collect { g.V().has('name', 'n' + it).count().next() }", "1 1 1 1 1 1 1")
	if v := g.verify(0); v.Vertices != 7 || v.Edges != 7 {
		t.Errorf("the graph is not as before: %+v", v)
	}
	sstabletest.RunTool(t, "NodeTool", "flush", g.Keyspace)
	sstabletest.RunTool(t, "NodeTool", "compact", g.Keyspace, "edgestore")
	g.answers("g.V().values(keyProperty).order()", "0 1 2 3 4 5 6")

	// A new job has to find the stored vertices among the deleted rows.
	began = time.Now()
	g.load(0, args...).reports(counts{Created: n}, counts{Created: n})
	t.Logf("the reload took %v", time.Since(began).Round(time.Second))
	g.answers(fmt.Sprintf("g.V().has(keyProperty, %d).out().values(keyProperty)", n), fmt.Sprint(n+1))
}

// The second job's edges lie between the first's, so its undo leaves a tombstone for each, which the next must replace.
func TestAHubIsReadableAfterTwoUndos(t *testing.T) {
	t.Parallel()
	const spokes = 120_000
	g := newGraph(t)
	g.applySchema(chainSchema)
	g.load(0, with(g.writeChain(0, spokes, 0)[:2], byImport...)...)
	lines := make([]string, spokes)
	for i := range lines {
		lines[i] = fmt.Sprint("0,item ", i, ":next")
	}
	first := g.load(0, with(byImport, "--adjacency", g.file("first.e", lines...))...).report().Job
	g.load(0, with(byImport, "--adjacency", g.file("second.e", lines[1:]...), "--on-existing-edge", "add")...)
	g.undo("last")
	g.undo(first)
	g.answers("g.V().has(keyProperty, 0).bothE().count()", "0")
}
