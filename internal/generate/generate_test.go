package generate

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func newGraph(t testing.TB, opt Options) *Graph {
	t.Helper()
	g, err := New(opt)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func write(t *testing.T, g *Graph, dir string, layout Layout) Files {
	t.Helper()
	files, err := g.Write(t.Context(), dir, layout)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// stored returns the bytes of a file, or of a folder's files in order.
func stored(t *testing.T, path string) []byte {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(path, "*"))
	if names == nil {
		names = []string{path}
	}
	var all []byte
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, data...)
	}
	return all
}

func lines(t *testing.T, path string) []string {
	return strings.Split(strings.TrimSuffix(string(stored(t, path)), "\n"), "\n")
}

func TestFilesHoldExactlyTheAddressedGraph(t *testing.T) {
	sizes := [][2]int64{{1, 0}, {1, 7}, {2, 1}, {1001, 3}, {9001, 45007}, {3, 3 * itemsPerPiece}, {2, itemsPerPiece}}
	for _, degrees := range []Degrees{Uniform, PowerLaw, Star} {
		for n, size := range sizes {
			opt := Options{Vertices: size[0], Edges: size[1], Seed: 3, Degrees: degrees,
				Keys: []Keys{IntegerKeys, StringKeys}[n%2], Shape: []Shape{Narrow, Credit, Shared}[n%3]}
			t.Run(fmt.Sprint(opt), func(t *testing.T) {
				g := newGraph(t, opt)
				files := write(t, g, t.TempDir(), Layout{})
				points, adjacency := lines(t, files.Points), lines(t, files.Edges)
				if int64(len(points)) != opt.Vertices || len(adjacency) != len(points) {
					t.Fatalf("%d points and %d adjacency lines", len(points), len(adjacency))
				}
				if edges := bytes.Count(stored(t, files.Edges), []byte(":")); int64(edges) != opt.Edges {
					t.Errorf("%d edges", edges)
				}
				for i := range opt.Vertices {
					point, edges := wantLines(t, g, i)
					if points[i] != point || adjacency[i] != edges {
						t.Fatalf("vertex %d:\n%s\n%.200s\nwant\n%s\n%.200s", i, points[i], adjacency[i], point, edges)
					}
				}
			})
		}
	}
}

func wantLines(t *testing.T, g *Graph, i int64) (point, adjacency string) {
	v := g.Vertex(i)
	point = v.Key + "," + v.Label
	var items []string
	for k := range g.OutDegree(i) {
		e := g.Edge(i, k)
		if e.Target < 0 || e.Target >= g.opt.Vertices {
			t.Fatalf("vertex %d has an edge to %d", i, e.Target)
		}
		items = append(items, g.Key(e.Target)+":"+e.Label)
	}
	adjacency = strings.TrimSpace(point + " " + strings.Join(items, ","))
	for _, c := range g.columns() {
		point += "," + v.Properties[c.name]
	}
	return point, adjacency
}

func TestLayoutDoesNotChangeTheGraph(t *testing.T) {
	opt := Options{Vertices: 20000, Edges: 100000, Seed: 1, Degrees: PowerLaw}
	g := newGraph(t, opt)
	both := func(f Files) []byte { return append(stored(t, f.Points), stored(t, f.Edges)...) }
	dir := t.TempDir() // shared, so that parts left over would show
	want := both(write(t, g, dir, Layout{Workers: 1}))
	for _, layout := range []Layout{{Workers: 7}, {Parts: 9}, {Parts: 2}, {}} {
		if !bytes.Equal(both(write(t, g, dir, layout)), want) {
			t.Errorf("%+v gives other bytes", layout)
		}
	}
	for _, parts := range []int{1, 3} {
		packed := both(write(t, g, dir, Layout{Compress: true, Parts: parts, Workers: 1}))
		if !bytes.Equal(both(write(t, g, dir, Layout{Compress: true, Parts: parts, Workers: 5})), packed) {
			t.Error("compressed bytes depend on the workers")
		}
		r, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			t.Fatal(err)
		}
		if plain, err := io.ReadAll(r); err != nil || !bytes.Equal(plain, want) {
			t.Errorf("%d compressed parts give other bytes; error %v", parts, err)
		}
	}
	opt.Seed++
	if bytes.Equal(both(write(t, newGraph(t, opt), dir, Layout{})), want) {
		t.Error("another seed gives the same graph")
	}
}

func TestCreditShapeMatchesTheExample(t *testing.T) {
	const example = "../../examples/credit"
	files := write(t, newGraph(t, Options{Vertices: 2000, Edges: 10000}), t.TempDir(), Layout{})
	if got := stored(t, files.Schema); !bytes.Equal(got, stored(t, example+"/schema.yaml")) {
		t.Errorf("schema differs from the example's:\n%s", got)
	}
	point := regexp.MustCompile(`^\d+,[A-Za-z]+,\w{30},\w{15},\w{23},\w{30},[12]?\d{1,3},\d{1,3},\w{30},[01],1\d{10},\d{9}$`)
	for _, line := range append(lines(t, example+"/point.v"), lines(t, files.Points)...) {
		if !point.MatchString(line) {
			t.Fatalf("not a credit point: %s", line)
		}
	}
}

func TestStringKeysAreUniqueAndRealisticallyLong(t *testing.T) {
	g := newGraph(t, Options{Vertices: 50000, Keys: StringKeys})
	seen := map[string]bool{}
	for i := range g.opt.Vertices {
		key := g.Key(i)
		if seen[key] || len(key) < 20 || len(key) > 36 {
			t.Fatalf("key %d is %q", i, key)
		}
		seen[key] = true
	}
}

func TestDegreeDistributions(t *testing.T) {
	for degrees, want := range map[Degrees]struct{ low, high int64 }{Uniform: {10, 25}, PowerLaw: {4000, 6000}} {
		g := newGraph(t, Options{Vertices: 10000, Edges: 50000, Degrees: degrees})
		out, in := make([]int64, 10000), make([]int64, 10000)
		for i := range g.opt.Vertices {
			out[i] = g.OutDegree(i)
			for k := range out[i] {
				in[g.Edge(i, k).Target]++
			}
		}
		for _, largest := range []int64{slices.Max(out), slices.Max(in)} {
			if largest < want.low || largest > want.high {
				t.Errorf("%s: largest degree %d, want %v", degrees, largest, want)
			}
		}
	}
}

func TestLargestGraphDoesNotOverflow(t *testing.T) {
	for _, degrees := range []Degrees{Uniform, PowerLaw} {
		g := newGraph(t, Options{Vertices: MaxVertices, Edges: MaxEdges, Degrees: degrees})
		if g.evenTotal(MaxVertices) != MaxEdges || g.skewedTotal(MaxVertices) != MaxEdges {
			t.Errorf("%s: the degrees do not add up", degrees)
		}
		for i := int64(MaxVertices - 1); i > 0; i -= 7654321 {
			degree, phone := g.OutDegree(i), g.Vertex(i).Properties["phoneNum"]
			if target := g.Edge(i, degree-1).Target; degree < 0 || target < 0 || target >= MaxVertices || len(phone) != 11 {
				t.Fatalf("%s: vertex %d has degree %d, target %d, phone %s", degrees, i, degree, target, phone)
			}
		}
	}
}

func TestBadOptionsNameTheirFlag(t *testing.T) {
	for flag, opt := range map[string]Options{
		"--vertices": {Vertices: MaxVertices + 1},
		"--edges":    {Vertices: 1, Edges: -1},
		"--degrees":  {Vertices: 1, Degrees: "zipf"},
		"--keys":     {Vertices: 1, Keys: "uuid"},
		"--shape":    {Vertices: 1, Shape: "wide"},
	} {
		if _, err := New(opt); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%+v: error %v does not name %s", opt, err, flag)
		}
	}
}

func TestInterruptedWriteLeavesNoHalfFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dir := t.TempDir()
	_, err := newGraph(t, Options{Vertices: 100000}).Write(ctx, dir, Layout{})
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("error %v, files %v", err, left)
	}
}
