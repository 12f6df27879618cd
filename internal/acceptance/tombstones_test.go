//go:build servers

package acceptance

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A dropped vertex leaves a tombstone for each of its cells. JanusGraph's own scan meets only that of its existence.
func TestReadsPassTheTombstonesOfDroppedVertices(t *testing.T) {
	t.Parallel()
	const vertices, values = 1100, 100
	g := newGraph(t)
	header := "~id"
	for i := range values {
		header += fmt.Sprint(",p", i)
	}
	rows := []string{header}
	for i := range vertices {
		rows = append(rows, fmt.Sprint("v", i, strings.Repeat(",x", values)))
	}
	loops := with([]string{"~from,~to,~label"}, slices.Repeat([]string{"v1,v1,loop"}, 2500)...) // more than a page
	g.load(0, with(byImport, g.file("many.csv", rows...), g.file("loops.csv", loops...))...)
	g.query("g.V().not(has(keyProperty, within('v1', 'v2'))).drop().iterate()")
	g.answers("g.V().values(keyProperty).order()", "v1 v2")

	g.verifies()
	for i, flags := range [][]string{nil, {"--server-only"}} {
		out := fmt.Sprint("out", i)
		g.run(0, with([]string{"export", "--out", out}, flags...)...)
		copied := newGraph(t)
		copied.run(0, "restore", filepath.Join(g.dir, out))
		copied.answers("g.V().values(keyProperty).order()", "v1 v2")
		copied.answers("[g.V().properties(), g.E()]*.count()*.next()", "202 2500")
	}
	more := g.load(0, g.file("v.csv", "~id", "v1", "v3"), g.file("e.csv", "~from,~to,~label", "v2,v3,knows"))
	more.reports(counts{Created: 1, Existing: 1}, counts{Created: 1})
	g.answers("g.V().has(keyProperty, 'v2').out().values(keyProperty)", "v3")
	g.undo("last")
	g.answers("g.V().values(keyProperty).order()", "v1 v2")
}

// JanusGraph reads only the part of a row that a query needs, so a vertex stays usable when the edges of one label are all dropped.
func TestReadsPassTheTombstonesWithinARow(t *testing.T) {
	t.Parallel()
	const spokes, kept = 113_000, 6000
	g := newPeopleGraph(t)
	rows := []string{"~from,~to,~label"}
	for i := range spokes {
		rows = append(rows, fmt.Sprintf("hub,%d,knows", i%10))
	}
	g.load(0, with(byImport, g.file("spokes.csv", rows...), "--on-missing-vertex", "create")...)
	tables := g.rawTables()
	hub := g.query("graph.IDManager.getKey(g.V().has(keyProperty, 'hub').id().next()).asByteBuffer()")[0]
	columns := tables.columnsOf(hub)
	deleted := columns[kept : len(columns)-kept]
	tables.deleteCells(hub, deleted)

	// The other ends are still there, so verify must find exactly these.
	found := g.verify(5)
	if found.Kinds["half-edge"] != int64(len(deleted)) || len(found.Kinds) != 1 {
		t.Errorf("want %d half edges and nothing else: %v", len(deleted), found.Kinds)
	}
}
