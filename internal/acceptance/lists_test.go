//go:build servers

package acceptance

import "testing"

// These formats all number their vertices from 1, so each rule adds to the vertices of those before it.
func TestListsOfPublicDataSets(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.rule("KONECT has weights and times, and Matrix Market may have one percent sign", func(g *graph, gained func(...string)) {
		calls := g.file("out.calls", "% asym positive", "% 2 3 3", "3 1 4 1600000000", "1 2 1 1600003600")
		mesh := g.file("mesh.mtx", "%MatrixMarket matrix coordinate pattern symmetric ", "3 3 1", "3 2")
		g.load(0, "--edge-list", calls, mesh).reports(counts{Created: 3}, counts{Created: 3}).says("mesh.mtx:1:", "undirected")
		gained("vertex:1", "vertex:2", "vertex:3",
			"vertex:3 -link-> vertex:1 time=1600000000 weight=4.0", "vertex:1 -link-> vertex:2 time=1600003600 weight=1.0", "vertex:3 -link-> vertex:2")
		g.declares("time", "Long SINGLE")
		g.declares("weight", "Double SINGLE")
	})
	g.rule("a line of METIS has the neighbours of its own number", func(g *graph, gained func(...string)) {
		g.load(0, "--adjacency", g.file("star.graph", "4 2", "3", "3", "1 2", ""), "--edge-label", "beside")
		gained("vertex:4", "vertex:1 -beside-> vertex:3", "vertex:2 -beside-> vertex:3", "vertex:3 -beside-> vertex:1", "vertex:3 -beside-> vertex:2")
	})
	g.rule("a matrix has vertices without entries, and a bipartite graph two of each number", func(g *graph, gained func(...string)) {
		args := []string{
			g.file("flow.mtx", "%%MatrixMarket matrix coordinate real general", "7 7 1", "6 1 .25"),
			g.file("out.likes", "% bip unweighted", "% 1 1 2", "1 1"), "--edge-label", "to",
		}
		g.load(0, args...)
		gained("vertex:5", "vertex:6", "vertex:7", "vertex:6 -to-> vertex:1 weight=0.25",
			"vertex:left-1", "vertex:right-1", "vertex:right-2", "vertex:left-1 -to-> vertex:right-1")
	})
	g.rule("NetworkX has dicts, and a key may start with #", func(g *graph, gained func(...string)) {
		dicts := g.file("g.edgelist", "a b {}", "b c {'weight': 3, 'shade': 'pale blue', 'zip': '12', 'lanes': np.int64(2), 'toll': True, 'x': None}")
		g.load(0, dicts, "--edge-list", g.file("tags.csv", "#go,#rust", "c,a"))
		gained("vertex:a", "vertex:b", "vertex:c", "vertex:#go", "vertex:#rust",
			"vertex:a -link-> vertex:b", "vertex:b -link-> vertex:c lanes=2 shade=pale blue toll=true weight=3.0 zip=12",
			"vertex:#go -link-> vertex:#rust", "vertex:c -link-> vertex:a")
		g.declares("zip", "String SINGLE")
		g.declares("lanes", "Long SINGLE")
		g.declares("toll", "Boolean SINGLE")
	})
	g.rule("a file with fewer edges than it declares is refused", func(g *graph, gained func(...string)) {
		g.load(4, g.file("cut.txt", "# Nodes: 3 Edges: 3", "8\t9")).saysAt("cut.txt:1:", "cut off")
		gained()
	})
}
