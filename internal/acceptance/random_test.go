//go:build servers

package acceptance

import (
	"flag"
	"fmt"
	"testing"
)

var randomGraphs = flag.Uint64("graphs", 3, "how many random graphs to load, from -seed")

func TestRandomGraphsEqualThoseOfTheAPI(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*randomGraphs; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			printsReplay(t)
			r := newGenerator(seed, seed%3 == 2)
			r.randomSchema()
			r.addVertices(20 + r.IntN(20))
			r.addEdges(40 + r.IntN(60))

			g, write := newGraph(t), r.writeNeptune
			if r.plain {
				write = r.writePoints
			}
			g.load(0, with(write(g), [][]string{byImport, byCQL}[seed%2]...)...)
			g.equalsAPI(&r.model)
		})
	}
}
