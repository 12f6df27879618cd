package generate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

func newRMAT(t testing.TB, opt RMATOptions) *RMAT {
	t.Helper()
	g, err := NewRMAT(opt)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// edgesOf says how often the graph has each edge.
func edgesOf(t *testing.T, g *RMAT) map[Link]int {
	t.Helper()
	var lock sync.Mutex
	edges := map[Link]int{}
	err := g.VisitEdges(t.Context(), t.TempDir(), func(batch []Link) {
		lock.Lock()
		defer lock.Unlock()
		for _, link := range batch {
			edges[link]++
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return edges
}

// expectShare fails if so many hits are more than 4.5 standard deviations from their probability.
func expectShare(t *testing.T, what string, hits, trials int64, p float64) {
	t.Helper()
	want := p * float64(trials)
	if math.Abs(float64(hits)-want) > 4.5*math.Sqrt(want*(1-p)) {
		t.Errorf("%s: %d of %d, want about %.0f", what, hits, trials, want)
	}
}

func TestEachLevelHasGraph500sQuadrantsAndIsIndependent(t *testing.T) {
	const scale = 14
	g := newRMAT(t, RMATOptions{Scale: scale, EdgeFactor: 16, Seed: 1})
	unscrambled := make([]int, g.Vertices())
	for i := range unscrambled {
		unscrambled[g.scramble.at(uint64(i))] = i
	}
	var counts [scale][4][4]int64 // by a level's quadrant, and that of the next level
	for n := range g.Draws() {
		link := g.Draw(n)
		quadrant := func(level int) int {
			return unscrambled[link.Source]>>level&1*2 + unscrambled[link.Target]>>level&1
		}
		for level := range scale {
			counts[level][quadrant(level)][quadrant((level+1)%scale)]++
		}
	}
	want := [4]float64{0.57, 0.19, 0.19, 0.05}
	for level := range scale {
		for i := range 4 {
			for j := range 4 {
				expectShare(t, fmt.Sprint("level ", level, ", quadrants ", i, j), counts[level][i][j], g.Draws(), want[i]*want[j])
			}
		}
	}
}

func TestRMATHasItsHubLoopsAndIsolatedVertices(t *testing.T) {
	const scale = 15
	g := newRMAT(t, RMATOptions{Scale: scale, EdgeFactor: 16, Seed: 2, Weights: true})
	out, in := make([]int64, g.Vertices()), make([]int64, g.Vertices())
	var loops, lowSources, evenSources, rising int64
	var tenths [10]int64
	for n := range g.Draws() {
		link := g.Draw(n)
		out[link.Source]++
		in[link.Target]++
		tenths[int(link.Weight*10)]++
		if link.Source == link.Target {
			loops++
		}
		if n%2 == 1 && link.Source > g.Draw(n-1).Source {
			rising++
		}
		lowSources += 1 - link.Source>>(scale-1)
		evenSources += 1 - link.Source&1
	}
	expectShare(t, "largest out-degree", slices.Max(out), g.Draws(), math.Pow(0.76, scale))
	expectShare(t, "largest in-degree", slices.Max(in), g.Draws(), math.Pow(0.76, scale))
	expectShare(t, "loops", loops, g.Draws(), math.Pow(0.62, scale))
	expectShare(t, "sources above the one before", rising, g.Draws()/2, (1-math.Pow(0.76*0.76+0.24*0.24, scale))/2)
	for _, count := range tenths {
		expectShare(t, "a tenth of the weights", count, g.Draws(), 0.1)
	}
	for _, count := range []int64{lowSources, evenSources} { // without the scrambling, each is 76%
		if share := float64(count) / float64(g.Draws()); math.Abs(share-0.5) > 0.07 {
			t.Errorf("a bit of the key is 0 in %.2f of the sources", share)
		}
	}
	var isolated int64
	var expected float64
	for i := range out {
		if out[i]+in[i] == 0 {
			isolated++
		}
		ones := float64(bits.OnesCount(uint(i)))
		touched := 2*math.Pow(0.76, scale-ones)*math.Pow(0.24, ones) - math.Pow(0.57, scale-ones)*math.Pow(0.05, ones)
		expected += math.Pow(1-touched, float64(g.Draws()))
	}
	expectShare(t, "isolated vertices", isolated, g.Vertices(), expected/float64(g.Vertices()))
}

func TestScramblingIsABijection(t *testing.T) {
	for scale := 1; scale <= 17; scale++ {
		g := newRMAT(t, RMATOptions{Scale: scale, EdgeFactor: 1, Seed: uint64(scale)})
		seen := make([]bool, g.Vertices())
		for i := range seen {
			seen[g.scramble.at(uint64(i))] = true
		}
		if slices.Contains(seen, false) {
			t.Errorf("scale %d misses a key", scale)
		}
	}
}

func TestTheLargestScaleFitsInIntegers(t *testing.T) {
	g := newRMAT(t, RMATOptions{Scale: MaxScale, EdgeFactor: MaxEdgeFactor})
	var seen int64
	for n := g.Draws() - 1000; n < g.Draws(); n++ {
		link := g.Draw(n)
		seen |= link.Source | link.Target
	}
	if g.Draws() != MaxEdges || seen != math.MaxInt32 {
		t.Errorf("%d draws, with the bits %b", g.Draws(), seen)
	}
}

func TestASimpleGraphHasTheFirstEdgeOfEachPair(t *testing.T) {
	g := newRMAT(t, RMATOptions{Scale: 12, EdgeFactor: 32, Seed: 3, Weights: true, Simple: true})
	want := map[Link]int{}
	seen := map[[2]int64]bool{}
	for n := range g.Draws() {
		link := g.Draw(n)
		if link.Source != link.Target && !seen[[2]int64{link.Source, link.Target}] {
			want[link] = 1
		}
		seen[[2]int64{link.Source, link.Target}] = true
		seen[[2]int64{link.Target, link.Source}] = true
	}
	if got := edgesOf(t, g); !maps.Equal(got, want) {
		t.Errorf("%d edges, want %d others", len(got), len(want))
	}
}

func TestRMATFilesHoldTheVisitedEdgesInAnyLayout(t *testing.T) {
	for _, opt := range []RMATOptions{{Scale: 1, EdgeFactor: 1}, {Scale: 12, EdgeFactor: 17}, {12, 20, 4, true, true}} {
		g := newRMAT(t, opt)
		dir := t.TempDir()
		files, count, err := g.Write(t.Context(), dir, Layout{Workers: 1})
		if err != nil {
			t.Fatal(err)
		}
		got := map[Link]int{}
		rows := lines(t, files.Edges)
		for _, row := range rows {
			var link Link
			fmt.Sscan(row, &link.Source, &link.Target, &link.Weight)
			got[link]++
		}
		if !maps.Equal(got, edgesOf(t, g)) || int64(len(rows)) != count || !opt.Simple && count != g.Draws() {
			t.Errorf("%+v: the %d rows are not the %d edges", opt, len(rows), count)
		}
		if keys := lines(t, files.Points); len(keys) != 1<<opt.Scale || keys[0] != "0" || keys[len(keys)-1] != fmt.Sprint(len(keys)-1) {
			t.Errorf("%+v: %d vertices", opt, len(keys))
		}
		want := stored(t, files.Edges)
		for _, layout := range []Layout{{Workers: 7}, {Parts: 3}} {
			files, _, err := g.Write(t.Context(), dir, layout)
			if err != nil || !bytes.Equal(stored(t, files.Edges), want) {
				t.Errorf("%+v, %+v: other bytes; error %v", opt, layout, err)
			}
		}
	}
}

func TestAnotherSeedMovesTheHub(t *testing.T) {
	one, other := newRMAT(t, RMATOptions{Scale: 20, EdgeFactor: 1, Seed: 1}), newRMAT(t, RMATOptions{Scale: 20, EdgeFactor: 1, Seed: 2})
	if one.scramble.at(0) == other.scramble.at(0) || one.Draw(0) == other.Draw(0) {
		t.Error("two seeds agree")
	}
}

func TestBadRMATOptionsNameTheirFlag(t *testing.T) {
	for opt, flag := range map[RMATOptions]string{
		{EdgeFactor: 1}: "--scale", {Scale: MaxScale + 1, EdgeFactor: 1}: "--scale",
		{Scale: 1}: "--edge-factor", {Scale: 1, EdgeFactor: MaxEdgeFactor + 1}: "--edge-factor",
	} {
		if _, err := NewRMAT(opt); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%+v: error %v does not name %s", opt, err, flag)
		}
	}
}

func TestAnInterruptStopsTheSortOfASimpleGraph(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dir := t.TempDir()
	_, _, err := newRMAT(t, RMATOptions{Scale: MaxScale, EdgeFactor: 16, Simple: true}).Write(ctx, dir, Layout{})
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("error %v, files %v", err, left)
	}
}

func BenchmarkRMATRow(b *testing.B) {
	g := newRMAT(b, RMATOptions{Scale: 26, EdgeFactor: 16})
	var row []byte
	for n := int64(0); b.Loop(); n++ {
		row = g.appendEdge(row[:0], n, Lists)
	}
}
