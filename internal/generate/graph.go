// Package generate makes synthetic graphs for demos, tests and benchmarks.
//
// There are two models: Graph has the shapes of the credit example, and RMAT is Graph500's graph. Neither stores
// anything: every vertex and edge is a pure function of the seed and its position. So any part can be written by any
// worker, and a checker can ask what the graph should hold without reading a file. Both are safe for concurrent use.
//
// By default, the credit shape is written as a point file and an adjacency list:
//
//	1,Mobile,<orderNo>,<status>,<appTime>,<status2>,8,712,<Identification>,1,13000007919,385970256
//	1,Mobile 35:recommend,7:terminal
package generate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
)

// Degrees is how edges are spread over vertices.
type Degrees string

// The degree distributions.
const (
	Uniform  Degrees = "uniform"   // out-degrees from 0 to twice the mean; every target is as likely
	PowerLaw Degrees = "power-law" // in- and out-degrees with an exponent of about 2.3
	Star     Degrees = "star"      // every edge leaves the first vertex
)

// Keys is the type of the source keys.
type Keys string

// The key types.
const (
	IntegerKeys Keys = "integer" // 1 to N
	StringKeys  Keys = "string"  // account names, addresses and UUIDs of 20 to 36 bytes
)

// Shape is what a vertex holds.
type Shape string

// The shapes.
const (
	Credit Shape = "credit" // ten properties and three indexes
	Narrow Shape = "narrow" // key and label, and the key's index
	Shared Shape = "shared" // narrow, plus one indexed property with the same value on every vertex
)

// Limits on size. Integer keys are stored in 32 bits, and power-law degrees are computed in float64.
const (
	MaxVertices = math.MaxInt32
	MaxEdges    = 1 << 50
)

// Options describe a graph. Empty choices mean uniform, integer and credit.
type Options struct {
	Vertices, Edges int64
	Seed            uint64
	Degrees         Degrees
	Keys            Keys
	Shape           Shape
}

// Graph is a graph of the credit model. Its vertices are addressed from 0.
type Graph struct {
	opt             Options
	salts           [streamCount]uint64
	outRank, inRank permutation
}

// Vertex is what a load should store for one vertex.
type Vertex struct {
	Key, Label string
	Properties map[string]string // as written in the file; KeyProperty is among them
}

// Edge is an edge as seen from its source.
type Edge struct {
	Target int64
	Label  string
}

// New checks the options and returns their graph.
func New(opt Options) (*Graph, error) {
	switch {
	case opt.Vertices < 1 || opt.Vertices > MaxVertices:
		return nil, fmt.Errorf("--vertices must be from 1 to %d, not %d", MaxVertices, opt.Vertices)
	case opt.Edges < 0 || opt.Edges > MaxEdges:
		return nil, fmt.Errorf("--edges must be from 0 to %d, not %d", MaxEdges, opt.Edges)
	}
	err := errors.Join(
		choose("--degrees", &opt.Degrees, Uniform, PowerLaw, Star),
		choose("--keys", &opt.Keys, IntegerKeys, StringKeys),
		choose("--shape", &opt.Shape, Credit, Narrow, Shared))
	if err != nil {
		return nil, err
	}
	g := &Graph{opt: opt}
	seeds := random(opt.Seed)
	for i := range g.salts {
		g.salts[i] = seeds.next()
	}
	g.outRank = newPermutation(uint64(opt.Vertices), &seeds)
	g.inRank = newPermutation(uint64(opt.Vertices), &seeds)
	return g, nil
}

// choose checks that a value is among the choices, the first of which is the default.
func choose[T ~string](flag string, value *T, choices ...T) error {
	if *value == "" {
		*value = choices[0]
	}
	if !slices.Contains(choices, *value) {
		return fmt.Errorf("%s must be one of %q, not %q", flag, choices, *value)
	}
	return nil
}

// Options returns the graph's options, with defaults filled in.
func (g *Graph) Options() Options { return g.opt }

// Key returns the source key of vertex i.
func (g *Graph) Key(i int64) string { return string(g.appendKey(nil, i)) }

// Vertex returns the record of vertex i.
func (g *Graph) Vertex(i int64) Vertex {
	fields := strings.Split(string(g.appendPoint(nil, i)), ",")
	v := Vertex{Key: fields[0], Label: fields[1], Properties: map[string]string{KeyProperty: fields[0]}}
	for c, column := range g.columns() {
		v.Properties[column.name] = fields[2+c]
	}
	return v
}

// Write stores the graph in dir, replacing a generated one.
func (g *Graph) Write(ctx context.Context, dir string, layout Layout) (Files, error) {
	format := cmp.Or(layout.Format, Lists)
	key := g.keyType()
	return store(ctx, dir, layout, contents{
		lists:  creditNames,
		schema: g.schemaFile(),
		vertices: table{
			columns: append([]column{{"id", key}, labelColumn}, g.columns()...),
			size:    g.opt.Vertices,
			pieces:  func(from, to int64) iter.Seq[piece] { return linePieces(from, to, g.appendPoint) },
		},
		edges: table{
			columns: []column{{"source", key}, {"target", key}, labelColumn},
			size:    g.opt.Vertices,
			pieces:  func(from, to int64) iter.Seq[piece] { return g.edgePieces(from, to, format) },
		},
	})
}
