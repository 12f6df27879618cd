//go:build servers

package acceptance

import (
	"fmt"
	"slices"
	"testing"

	"jgload/schema"
)

func TestTheSameCommandLoadsOnce(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	args := with(g.writeChain(0, 20, 2), "--schema", g.file("schema.yaml", chainSchema))
	created := func(p *process) {
		t.Helper()
		p.reports(counts{Created: 20}, counts{Created: 40})
		g.holds(chain(0, 20, 2)...)
	}
	created(g.load(0, with(args, byImport...)...))
	g.untouched(func() {
		g.load(0, with(args, byImport...)...).reports(counts{Existing: 20}, counts{Existing: 40})
		g.load(0, with(args, byCQL...)...).reports(counts{Existing: 20}, counts{Existing: 40})
	})

	g.dropEverything()
	created(g.load(0, args...))
	g.query("g.V().has(keyProperty, within((5..14).toList())).drop().iterate()")
	g.load(0, args...).reports(counts{Created: 10, Existing: 10}, counts{Created: 23, Existing: 17})
	g.holds(chain(0, 20, 2)...)
}

func TestAMendedEdgeFileIsNotLoadedTwice(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(chainSchema)
	args := []string{"--points", g.file("v", "id,label", "1,item", "2,item"), "--adjacency", g.file("e", "1,item 2:next", "2,item 1x:next")}
	g.load(3, with(args, "--max-errors", "1")...)
	g.untouched(func() {
		g.load(2, "--adjacency", g.file("copy", "1,item 2:next", "2,item 1x:next"), "--max-errors", "1").says("--on-existing-edge")
		g.file("e", "1,item 2:next", "2,item 1:next")
		g.load(2, args...).says("--on-existing-edge")
	})
	g.load(0, with(args, "--on-existing-edge", "keep")...).reports(counts{Existing: 2}, counts{Created: 1, Existing: 1})
	before := g.snapshot()
	sameLines(t, "the graph", []string{"item:1", "item:2", "item:1 -next-> item:2", "item:2 -next-> item:1"}, before.Elements)
	g.load(0, "--adjacency", g.file("e", "1,item 2:next"), "--on-existing-edge", "add")
	g.gained(before, "item:1 -next-> item:2")
}

func TestEdgesFindTheVerticesOfAnEarlierCommand(t *testing.T) {
	t.Parallel()
	const n = 500
	g := newGraph(t)
	g.applySchema(chainSchema)
	files := g.writeChain(0, n, 1)
	g.load(0, with(byImport, files[:2]...)...)
	g.load(0, files[2:]...).reports(counts{}, counts{Created: n}).findsKeysBy("read key list")
	g.holds(chain(0, n, 1)...)

	// Each case has Gremlin drop, add and re-key a vertex between the two commands.
	for i, c := range []struct {
		name  string
		extra int
		flags []string
		phase string
	}{{"few keys", 0, nil, ""}, {"many keys", n, nil, "scan keys"}, {"--rescan", 0, []string{"--rescan"}, "scan graph"}} {
		g.subtest(c.name, func(g *graph) {
			k := 1000 * (i + 1)
			g.load(0, with(byImport, g.writeChain(k, 3, 0)[:2]...)...)
			g.Query(g.t, `g.V().has(keyProperty, k + 1).drop().iterate()
				g.V().has(keyProperty, k + 2).property(keyProperty, k + 3).iterate()
				g.addV('item').property(keyProperty, k + 4).iterate()`, map[string]any{"keyProperty": defaultKey, "k": int32(k)})
			before := g.snapshot()
			var lines, want []string
			for _, target := range slices.Concat([]int{k + 1, k + 2, k + 3, k + 4}, sequence(c.extra)) {
				if lines = append(lines, fmt.Sprintf("%d,item %d:next", k, target)); len(lines) > 2 {
					want = append(want, fmt.Sprintf("item:%d -next-> item:%d", k, target))
				}
			}
			g.load(3, with(c.flags, "--max-errors", "2", "--adjacency", g.file("e", lines...))...).findsKeysBy(c.phase)
			g.rejected("e:1", "e:2")
			g.gained(before, want...)
		})
	}
}

// One change at a time, in a graph that an SSTable job alone has filled, is the least there is to notice.
func TestEdgesNoticeOneChangeSinceThePoints(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, change string
		want         []string
	}{
		{"drop", "g.V().has(keyProperty, 1).drop()", nil},
		{"add", "g.addV('item').property(keyProperty, 99)", []string{"item:0 -next-> item:1", "item:0 -next-> item:99"}},
		{"re-key", "g.V().has(keyProperty, 1).property(keyProperty, 99)", []string{"item:0 -next-> item:99"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			g := newGraph(t)
			g.load(0, with(g.writeChain(0, 3, 0)[:2], with(byImport, "--schema", g.file("schema.yaml", chainSchema))...)...)
			g.query(c.change + ".iterate()")
			before := g.snapshot()
			g.load(0, "--on-missing-vertex", "skip", "--adjacency", g.file("e", "0,item 1:next,99:next,2:next"))
			g.gained(before, with(c.want, "item:0 -next-> item:2")...)
		})
	}
}

func TestEdgesFindTheVerticesOfTheAPI(t *testing.T) {
	t.Parallel()
	r := newGenerator(2, true)
	r.startSchema(schema.String)
	r.addVertices(30)
	r.addEdges(60)
	g := newGraph(t)
	files := r.writePoints(g)
	g.run(0, "schema", "apply", files[1])
	g.buildThroughAPI(&model{Vertices: r.Vertices})
	g.load(0, with(byImport, files[4:]...)...).reports(counts{}, counts{Created: 60})
	g.equalsAPI(&r.model)
}

func sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
