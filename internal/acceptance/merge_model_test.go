//go:build servers

package acceptance

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const mergeSchema = `
vertexLabels: [person, city]
edgeLabels:
  knows: {}
  likes: {multiplicity: SIMPLE}
  bornIn: {multiplicity: MANY2ONE}
propertyKeys:
  bulkLoader.vertex.id: {type: String}
  age: {type: Integer}
  email: {type: String}
  name: {type: String}
  tags: {type: String, cardinality: SET}
  visits: {type: Integer, cardinality: LIST}
  kind: {type: String}
  since: {type: Integer}
indexes:
  byKey: {keys: [bulkLoader.vertex.id]}
  byName: {keys: [name], label: person}
  byPair: {keys: [name, age]}
  byEmail: {keys: [email], unique: true}
  byTag: {keys: [tags, age]}
  byVisit: {keys: [visits]}
  bySince: {element: edge, keys: [since]}
edgeIndexes:
  knowsSince: {label: knows, keys: [since]}
  likesKind: {label: likes, keys: [kind, since]}`

var (
	vertexColumns = []string{"age", "email", "name", "tags", "visits"}
	edgeColumns   = []string{"kind", "since"}
)

// merge is one command's input and policies.
type merge struct {
	vertices                             []vertex
	edges                                []edge
	onVertex, onEdge, onMissing, edgeKey string
}

func randomMerge(r *rand.Rand) (m merge) {
	const keys = 24
	oneOf := func(items ...string) string { return items[r.IntN(len(items))] }
	m.onVertex, m.onEdge, m.onMissing = oneOf("keep", "update", "update", "update", "reject"), oneOf("add", "keep", "update", "update"), oneOf("skip", "skip", "create")
	if m.onEdge != "add" {
		m.edgeKey = oneOf("", "kind")
	}
	for _, key := range r.Perm(keys)[:12] {
		v := vertex{Key: fmt.Sprint(key), Label: []string{"person", "city"}[key%2], Values: map[string][]string{}}
		for _, column := range vertexColumns {
			if r.IntN(3) > 0 {
				v.Values[column] = []string{fmt.Sprint(r.IntN(map[bool]int{true: 30, false: 4}[column == "email"]))}
			}
		}
		m.vertices = append(m.vertices, v)
	}
	for range 40 {
		e := edge{From: fmt.Sprint(r.IntN(7)), To: fmt.Sprint(r.IntN(5)), Label: oneOf("knows", "knows", "likes", "bornIn"), Values: map[string]string{}}
		for _, column := range edgeColumns {
			if r.IntN(3) > 0 {
				e.Values[column] = fmt.Sprint(r.IntN(3))
			}
		}
		m.edges = append(m.edges, e)
	}
	return m
}

func (m merge) args(g *graph, step int) []string {
	vertices, edges := []string{"~id,~label," + strings.Join(vertexColumns, ",")}, []string{"~from,~to,~label," + strings.Join(edgeColumns, ",")}
	for _, v := range m.vertices {
		row := v.Key + "," + v.Label
		for _, column := range vertexColumns {
			row += "," + field(v.Values[column], 0)
		}
		vertices = append(vertices, row)
	}
	for _, e := range m.edges {
		edges = append(edges, strings.Join([]string{e.From, e.To, e.Label, e.Values["kind"], e.Values["since"]}, ","))
	}
	return []string{
		g.file(fmt.Sprint("v", step, ".csv"), vertices...), g.file(fmt.Sprint("e", step, ".csv"), edges...), "--max-errors", "-1",
		"--on-existing-vertex", m.onVertex, "--on-existing-edge", m.onEdge, "--on-missing-vertex", m.onMissing, "--edge-key", m.edgeKey,
	}
}

// plainGraph does what docs/merging.md says, one record at a time.
type plainGraph struct {
	vertices map[string]*vertex
	edges    []edge
}

func (p *plainGraph) mergeVertices(m merge) (rejected int) {
	taken := map[string]bool{}
	for _, v := range p.vertices {
		taken[field(v.Values["email"], 0)] = true
	}
	for _, in := range m.vertices {
		v, email := p.vertices[in.Key], field(in.Values["email"], 0)
		switch {
		case v != nil && m.onVertex == "keep":
			continue
		case v != nil && (m.onVertex == "reject" || v.Label != in.Label), email != "" && taken[email] && (v == nil || email != field(v.Values["email"], 0)):
			rejected++
			continue
		case v == nil:
			v = &vertex{Key: in.Key, Label: in.Label, Values: map[string][]string{}}
		}
		p.vertices[in.Key], taken[email] = v, true
		for name, values := range in.Values {
			if name == "tags" || name == "visits" {
				values = slices.Sorted(slices.Values(append(v.Values[name], values...)))
			}
			if v.Values[name] = values; name == "tags" {
				v.Values[name] = slices.Compact(values)
			}
		}
	}
	return rejected
}

func (p *plainGraph) mergeEdges(m merge) (rejected int) {
	var fresh []edge
	for _, in := range m.edges {
		for _, end := range []string{in.From, in.To} {
			if p.vertices[end] == nil && m.onMissing == "create" {
				p.vertices[end] = &vertex{Key: end, Label: "vertex"}
			}
		}
		known := p.vertices[in.From] == nil || p.vertices[in.To] == nil
		for _, e := range slices.Concat(p.edges, fresh) {
			if m.onEdge != "add" && samePair(e, in) && e.Values[m.edgeKey] == in.Values[m.edgeKey] {
				if known = true; m.onEdge == "update" {
					maps.Copy(e.Values, in.Values)
				}
			}
		}
		if in.Values = maps.Clone(in.Values); !known {
			fresh = append(fresh, in)
		}
	}
	for _, in := range fresh {
		if slices.ContainsFunc(p.edges, func(e edge) bool {
			return in.Label == "likes" && samePair(e, in) || in.Label == "bornIn" && e.Label == in.Label && e.From == in.From
		}) {
			rejected++
		} else {
			p.edges = append(p.edges, in)
		}
	}
	return rejected
}

func (p *plainGraph) elements() (lines []string) {
	name := func(key string) string { return p.vertices[key].Label + ":" + key }
	for key, v := range p.vertices {
		line := name(key)
		for _, column := range slices.Sorted(maps.Keys(v.Values)) {
			line += " " + column + "=" + strings.Join(v.Values[column], "|")
		}
		lines = append(lines, line)
	}
	for _, e := range p.edges {
		line := name(e.From) + " -" + e.Label + "-> " + name(e.To)
		for _, column := range slices.Sorted(maps.Keys(e.Values)) {
			line += " " + column + "=" + e.Values[column]
		}
		lines = append(lines, line)
	}
	return lines
}

// mergesAtRandom calls check with what the graph must hold after each step.
func (g *graph) mergesAtRandom(seed uint64, steps int, engines [][]string, check func(elements ...string)) {
	printsReplay(g.t)
	g.applySchema(mergeSchema)
	r, want := rand.New(rand.NewPCG(seed, 0)), plainGraph{vertices: map[string]*vertex{}}
	for step := 0; step < steps && !g.t.Failed(); step++ {
		m := randomMerge(r)
		vertices, edges := want.mergeVertices(m), want.mergeEdges(m)
		args := with(m.args(g, step), engines[(step+int(seed))%len(engines)]...)
		if r.IntN(2) == 0 {
			args = append(args, "--rescan")
		}
		g.t.Log(args)
		got := g.load(map[bool]int{true: 3}[vertices+edges > 0], args...).report()
		if got.Vertices.Rejected != vertices || got.Edges.Rejected != edges {
			g.t.Errorf("want %d vertices and %d edges rejected: %+v", vertices, edges, got)
		}
		check(want.elements()...)
	}
}

var randomMerges = flag.Uint64("merges", shortOrLong[uint64](3, 30), "how many random series of merges to load, from -seed")

func TestRandomMergesEqualAPlainModel(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*randomMerges; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := newGraph(t)
			g.sortLists = true
			g.mergesAtRandom(seed, 7, [][]string{byImport, byGremlin, byCQL}, func(elements ...string) {
				g.holds(elements...)
				g.verifies()
			})
		})
	}
}
