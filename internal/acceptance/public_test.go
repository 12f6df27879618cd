//go:build servers && public

package acceptance

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
)

var publicData = flag.String("data", "", "the absolute path of the folder with the public data sets")

// publicSet returns the path of a data set that is other people's work, and so is not in the repository.
func publicSet(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(*publicData, name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; CONTRIBUTING.md says what the folder DATA must have", err)
	}
	return path
}

func TestPublicAirRoutes(t *testing.T) {
	t.Parallel()
	path := publicSet(t, "air-routes")
	g := newGraph(t)
	g.load(0, "--engine", "sstable", path).reports(counts{Created: 3749}, counts{Created: 57645})
	g.answers("new TreeMap(g.V().groupCount().by(label).next()).toString()", "[airport:3504, continent:7, country:237, version:1]")
	g.answers(`[new TreeMap(g.V().outE().groupCount().by(label).next()).toString(), g.V().outE().values('dist').sum().next(),
		g.V().inE().count().next()]`, "[contains:7008, route:50637] 61418542 57645")
	g.answers("g.V().has('code', 'MZT').values('city')", "Mazatlán")
}

func TestPublicAutonomousSystems(t *testing.T) {
	t.Parallel()
	path := publicSet(t, "as20graph/as20graph.txt")
	g := newGraph(t)
	g.load(0, "--engine", "sstable", "--edge-list", path)
	g.answers(`def edges = g.V().outE('link').toList()
		[g.V().count().next(), edges.size(), edges.count { it.outVertex() == it.inVertex() }]`, "6474 26467 1323")
}

func TestPublicTreeWithOneBadEdge(t *testing.T) {
	t.Parallel()
	path := publicSet(t, "tree-500")
	g := newGraph(t)
	g.untouched(func() {
		g.load(4, path).saysAt(filepath.Join(path, "tree-with-500-nodes-edges.csv:500:"), "nod-900")
	})
	g.load(3, path, "--max-errors", "1").reports(counts{Created: 500}, counts{Created: 498, Rejected: 1})
	g.answers("[g.V().count().next(), g.E().count().next()]", "500 498")
}
