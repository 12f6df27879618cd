//go:build long

package acceptance

import (
	"fmt"
	"strings"
	"testing"
)

// TestGrowth runs the jobs whose cost could grow faster than their size, at one and ten times a size. It checks their memory
// and their graphs. Their times are only logged, since they depend on the machine.
func TestGrowth(t *testing.T) {
	cases := map[string]func(g *graph, times int) *process{
		"edges of one pair":    func(g *graph, times int) *process { return g.matchEdges(times, func(int) int { return 0 }) },
		"edges of one hub":     func(g *graph, times int) *process { return g.matchEdges(times, func(i int) int { return i }) },
		"files":                loadFiles,
		"values of one vertex": loadValues,
	}
	for name, run := range cases {
		for _, times := range []int{1, 10} {
			t.Run(fmt.Sprint(name, " x", times), func(t *testing.T) {
				t.Logf("%.1f s", run(newGraph(t, "storage.page-size=5000"), times).report().Seconds)
			})
		}
	}
}

// matchEdges loads 2,000 edges, of which half are among 30,000 stored ones from the same source.
func (g *graph) matchEdges(times int, target func(i int) int) *process {
	stored, loaded := 30_000*times, 2000*times
	edges := func(name string, n, step int) []string {
		row := func(i int) string { return fmt.Sprintf("hub,%d,knows,%d", target(i*step), i*step) }
		return []string{g.writeRows(name, "~from,~to,~label,since:Int", n, row), "--on-missing-vertex", "create"}
	}
	g.load(0, edges("stored.csv", stored, 1)...)
	p := g.loadWithin(256<<20, 0, with(edges("more.csv", loaded, 30), "--on-existing-edge", "keep", "--edge-key", "since")...)
	g.answers("g.V().has(keyProperty, 'hub').outE().count()", fmt.Sprint(stored+loaded/2))
	return p
}

func loadFiles(g *graph, times int) *process {
	files := 9100 * times
	g.applySchema(chainSchema)
	g.writeManyFiles("parts", 0, files)
	p := g.loadWithin(512<<20, 0, "parts")
	g.answers("g.V().count()", fmt.Sprint(files))
	return p
}

// loadValues gives one vertex 0.9 MB in a LIST. Ten times that is near the limit for so little memory.
func loadValues(g *graph, times int) *process {
	values, padding := 900*times, strings.Repeat("x", 1000)
	g.applySchema(largeSchema)
	p := g.loadWithin(128<<20, 0, g.writeRows("v.csv", "~id,notes", values, func(i int) string { return fmt.Sprint("hub,", i, padding) }))
	g.answers("g.V().values('notes').count()", fmt.Sprint(values))
	return p
}
