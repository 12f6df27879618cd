package export_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"jgload/internal/archive"
	"jgload/internal/graph"
	"jgload/internal/job"
	"jgload/internal/step/input"
	"jgload/internal/store"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/export"
	"jgload/internal/work"
)

// scanCounter is a graph that counts its scans.
type scanCounter struct {
	*graphtest.Graph
	scans atomic.Int64
}

type countedReader struct {
	store.Reader
	scans *atomic.Int64
}

func (c *scanCounter) Open(ctx context.Context, purpose graph.Purpose, notice func(string)) (*graph.Graph, error) {
	g, err := c.Graph.Open(ctx, purpose, notice)
	if err == nil {
		g.Cells = countedReader{g.Cells, &c.scans}
	}
	return g, err
}

func (r countedReader) Scan(ctx context.Context, scan store.Scan, yield func(*store.Cell) bool) error {
	r.scans.Add(1)
	return r.Reader.Scan(ctx, scan, yield)
}

// outline gives each vertex by its key, and each edge as ann>bob.
func outline(t *testing.T, dir string) string {
	var names []string
	for _, row := range readCSV(t, dir, "vertices.csv")[1:] {
		names = append(names, row[0])
	}
	for _, row := range readCSV(t, dir, "edges.csv")[1:] {
		names = append(names, row[0]+">"+row[1])
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestParts(t *testing.T) {
	cases := []struct {
		labels, from string
		hops         int
		want         string
	}{
		{"person", "", 0, "ann ann>bob ann>bob bob bob>bob"},
		{"robot vertex", "", 0, "cyd dee"},
		{"owns", "", 0, "ann ann>cyd cyd"},
		{"person robot owns", "", 0, "ann ann>cyd bob cyd"},
		{"", "bob", 0, "bob bob>bob"},
		{"", "bob", 1, "ann ann>bob ann>bob bob bob>bob"},
		{"", "bob", 2, "ann ann>bob ann>bob ann>cyd bob bob>bob cyd cyd>ann"},
		{"", "dee cyd", 1, "ann ann>cyd cyd cyd>ann dee"},
		{"owns", "cyd", 5, "ann ann>cyd cyd"},
		{"person", "bob", 1 << 30, "ann ann>bob ann>bob bob bob>bob"},
	}
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		for _, c := range cases {
			part := archive.Part{Labels: strings.Fields(c.labels), From: strings.Fields(c.from), Hops: c.hops}
			counter := &scanCounter{Graph: g}
			dir, _, _, err := exportWith(t, export.Options{Graph: counter, Format: "csv", Part: part}, g)
			must(t, err)
			if got := outline(t, dir); got != c.want {
				t.Errorf("%s gives %s, want %s", &part, got, c.want)
			}
			if scans := counter.scans.Load(); scans > 0 != (c.from == "") {
				t.Errorf("%s took %d scans", &part, scans)
			}
			backup, _, _, err := exportWith(t, export.Options{Part: part}, g)
			must(t, err)
			restored, err := restore(t, backup, input.Options{})
			must(t, err)
			wantWhole(t, restored, loadPaths(t, dir).Elements().Lines("uid"))
		}
	})
}

func TestAPartHasOnlyItsOwnColumns(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		dir, _, notices, err := exportWith(t, export.Options{Format: "csv", Part: archive.Part{Labels: []string{"robot"}}}, g)
		must(t, err)
		wantWords(t, notices, "edges that lead to a vertex outside the part: 1")
		if got := fmt.Sprint(readCSV(t, dir, "vertices.csv")[0], readCSV(t, dir, "edges.csv")[0]); got != "[id label tags] [source target label]" {
			t.Errorf("the headers are %s", got)
		}
	})
}

func TestAPartThatTheGraphLacksIsRefused(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		for want, part := range map[string]archive.Part{
			`no vertex label or edge label "Person"; it has knows, owns, person, robot, vertex`: {Labels: []string{"knows", "Person"}},
			`no vertex has the key "eve" in ["uid" "email"]`:                                    {From: []string{"ann", "eve"}},
			`"cyd" has the label "robot", which --label leaves out`:                             {From: []string{"cyd"}, Labels: []string{"person"}},
			"--hops needs --from": {Hops: 1},
			"--hops is -1":        {From: []string{"ann"}, Hops: -1},
		} {
			_, _, _, err := exportWith(t, export.Options{Part: part}, g)
			wantWords(t, err, want)
			if !errors.As(err, new(*work.Refusal)) {
				t.Errorf("%v is no refusal", err)
			}
		}
	})
}

func TestAKeyWithNoIndexIsScannedFor(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		dir, _, notices, err := exportWith(t, export.Options{Format: "csv", Key: "age", Part: archive.Part{From: []string{"-4"}}}, g)
		must(t, err)
		wantWords(t, notices, `no composite index has "age"`)
		if got := outline(t, dir); got != "-4 -4>-4" {
			t.Errorf("the export has %s", got)
		}
	})
}

func TestAnEdgeThatComesToLeadIntoANeighbourhoodIsAWrite(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		for from, want := range map[string]error{"cyd": nil, "bob": export.ErrWrittenMeanwhile} {
			opt := export.Options{Part: archive.Part{From: []string{from}, Hops: 1}}
			isWritten := false
			opt.Resources.Progress = func(p job.Progress) {
				if p.Phase == "scan" && !isWritten {
					isWritten = true
					b := &builder{t, g, g.Catalog()}
					b.edge(b.vertex("robot"), "knows", g.Elements().Find("uid", `"bob"`).ID)
				}
			}
			if _, _, _, err := exportWith(t, opt, g); err != want {
				t.Errorf("the export from %s ended with %v, want %v", from, err, want)
			}
		}
	})
}

// A hub makes a neighbourhood too large to walk, and has more edges than one page of a read.
func TestNeighbourhoodsAgainstAModel(t *testing.T) {
	const vertices, hubDegree = 5000, 4200
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		b := build(t, g, strings.Replace(peopleSchema, "knows: {}", "knows: {}, sees: {unidirected: true}", 1))
		random := rand.New(rand.NewPCG(1, 2))
		labelOf := func(v int) string { return []string{"person", "person", "robot"}[v%3] }
		var ids []uint64
		for v := range vertices {
			ids = append(ids, b.vertex(labelOf(v), "uid", fmt.Sprint(v), "email", fmt.Sprint(v)))
		}
		var edges [][2]int
		for v := range hubDegree {
			edges = append(edges, [2]int{0, v})
		}
		for range vertices {
			edges = append(edges, [2]int{random.IntN(vertices), random.IntN(vertices)})
		}
		for _, e := range edges {
			b.edge(ids[e[0]], map[bool]string{true: "knows", false: "sees"}[leadsBack(e)], ids[e[1]])
		}
		ways := map[bool]int{}
		for _, start := range []int{1, 4500, 4999} {
			for hops := 1; hops <= 4; hops++ {
				part := archive.Part{From: []string{fmt.Sprint(start)}, Hops: hops}
				if hops%2 == 0 {
					part.Labels = []string{"person"}
				}
				counter := &scanCounter{Graph: g}
				dir, _, _, err := exportWith(t, export.Options{Graph: counter, Format: "csv", Part: part}, g)
				must(t, err)
				ways[counter.scans.Load() > 0]++
				want := around(start, hops, edges, func(v int) bool { return part.Labels == nil || labelOf(v) == "person" })
				if got := outline(t, dir); got != want {
					t.Errorf("%s gives %.300s\nwant %.300s", &part, got, want)
				}
			}
		}
		if ways[true] < 3 || ways[false] < 3 {
			t.Errorf("%d neighbourhoods were scanned for and %d walked, want some of each", ways[true], ways[false])
		}
	})
}

// leadsBack is false for the edges whose label is unidirected.
func leadsBack(edge [2]int) bool { return edge[0]%4 != 3 }

// around is the outline of a neighbourhood.
func around(start, hops int, edges [][2]int, isChosen func(int) bool) string {
	reached := map[int]bool{start: true}
	for range hops {
		next := maps.Clone(reached)
		for _, e := range edges {
			if (reached[e[0]] || reached[e[1]] && leadsBack(e)) && isChosen(e[0]) && isChosen(e[1]) {
				next[e[0]], next[e[1]] = true, true
			}
		}
		reached = next
	}
	var names []string
	for v := range reached {
		names = append(names, fmt.Sprint(v))
	}
	for _, e := range edges {
		if reached[e[0]] && reached[e[1]] {
			names = append(names, fmt.Sprint(e[0], ">", e[1]))
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}
