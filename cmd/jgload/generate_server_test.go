//go:build servers

package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"jgload/internal/generate"
	"jgload/internal/testing/testgraph"
)

func TestJanusGraphReadsBackGraph500sGraph(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0)) // a run raises it
	model, err := generate.NewRMAT(generate.RMATOptions{Scale: 7, EdgeFactor: 4, Seed: 1, Weights: true})
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for i := range model.Vertices() {
		want = append(want, fmt.Sprint("vertex ", i))
	}
	pairs, ends := map[[2]int64]bool{}, map[int64]bool{}
	hasLoop := false
	for n := range model.Draws() {
		link := model.Draw(n)
		want = append(want, fmt.Sprintf("%d link %d %.7f", link.Source, link.Target, link.Weight))
		pairs[[2]int64{link.Source, link.Target}] = true
		ends[link.Source], ends[link.Target] = true, true
		hasLoop = hasLoop || link.Source == link.Target
	}
	if !hasLoop || int64(len(pairs)) == model.Draws() || int64(len(ends)) == model.Vertices() {
		t.Fatal("the graph must have loops, parallel edges and isolated vertices")
	}
	slices.Sort(want)

	dir, graph := t.TempDir(), testgraph.New(t)
	onGraph := func(args ...string) {
		var out strings.Builder
		if run(t.Context(), append(args, "--gremlin", graph.URL, "--graph", graph.Name, "--temp-dir", t.TempDir()), &out, &out) != 0 {
			t.Fatalf("%s: %s", args, &out)
		}
	}
	for _, format := range []string{"lists", "csv --compress", "parquet --parts 3", "neo4j", "neptune"} {
		if code, said := runGenerate(t, dir, "--model rmat --scale 7 --edge-factor 4 --weights --format "+format); code != 0 {
			t.Fatal(said)
		}
		onGraph("load", dir)
		var got []string
		for _, line := range graph.Query(t, `
			g.V().toList().collect { it.label() + ' ' + it.value(name) } + g.E().toList().collect {
				String.format(Locale.ROOT, '%d %s %d %.7f', it.outVertex().value(name), it.label(), it.inVertex().value(name), it.value('weight'))
			}`, map[string]any{"name": generate.KeyProperty}) {
			got = append(got, fmt.Sprint(line))
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%s: JanusGraph reads %d elements that are not the %d generated ones:\n%q", format, len(got), len(want), got)
		}
		onGraph("jobs", "undo", "last") // quicker than a new graph
	}
}
