package generate

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math/bits"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
)

// The schema of an RMAT graph. The labels are those that a load gives by default, so lists need not repeat them.
const (
	RMATVertexLabel = "vertex"
	RMATEdgeLabel   = "link"
	WeightProperty  = "weight"
)

// Limits on size. Keys are stored in 32 bits, and the edges stay within MaxEdges.
const (
	MaxScale      = 31
	MaxEdgeFactor = MaxEdges >> MaxScale
)

// weightSteps gives a weight seven decimals, which is about the precision of Graph500's 32-bit floats.
const weightSteps = 10_000_000

// quadrants has Graph500's A, B, C and D in percent. Each entry is one more bit of a source, at bit 32, and of a target, at bit 0.
var quadrants = [100]uint64(slices.Concat(
	slices.Repeat([]uint64{0}, 57),
	slices.Repeat([]uint64{1}, 19),
	slices.Repeat([]uint64{1 << 32}, 19),
	slices.Repeat([]uint64{1<<32 | 1}, 5)))

// RMATOptions describe Graph500's graph.
type RMATOptions struct {
	Scale      int // there are 2^Scale vertices
	EdgeFactor int // edges drawn for each vertex
	Seed       uint64
	Weights    bool
	Simple     bool // no loops, and of the edges between two vertices, in either direction, only the first that was drawn
}

// RMAT is Graph500's Kronecker graph. The keys of its vertices are the Integers from 0.
type RMAT struct {
	opt      RMATOptions
	salt     uint64
	scramble scrambler
}

// Link is an edge of an RMAT graph.
type Link struct {
	Source, Target int64   // the keys
	Weight         float64 // what a load stores, if the graph has weights
}

// NewRMAT checks the options and returns their graph.
func NewRMAT(opt RMATOptions) (*RMAT, error) {
	switch {
	case opt.Scale < 1 || opt.Scale > MaxScale:
		return nil, fmt.Errorf("--scale must be from 1 to %d, not %d", MaxScale, opt.Scale)
	case opt.EdgeFactor < 1 || opt.EdgeFactor > MaxEdgeFactor:
		return nil, fmt.Errorf("--edge-factor must be from 1 to %d, not %d", MaxEdgeFactor, opt.EdgeFactor)
	}
	seeds := random(opt.Seed)
	return &RMAT{opt: opt, salt: seeds.next(), scramble: newScrambler(opt.Scale, &seeds)}, nil
}

// Vertices returns the number of vertices, with those that have no edge.
func (g *RMAT) Vertices() int64 { return 1 << g.opt.Scale }

// Draws returns the number of edges that are drawn. The graph has them all, unless it is simple.
func (g *RMAT) Draws() int64 { return int64(g.opt.EdgeFactor) << g.opt.Scale }

// Draw returns the n-th edge that is drawn. Draws are independent, so their order is random without a shuffle.
func (g *RMAT) Draw(n int64) Link {
	const levelsPerNumber = 6 // these take 40 of its 64 bits, so the percentages hold to seven digits
	r := random(mix(g.salt + uint64(n)))
	var ends uint64
	for left := g.opt.Scale; left > 0; left -= levelsPerNumber {
		rest := r.next()
		for range min(left, levelsPerNumber) {
			var percent uint64
			percent, rest = bits.Mul64(rest, uint64(len(quadrants)))
			ends = ends<<1 | quadrants[percent]
		}
	}
	link := Link{Source: int64(g.scramble.at(ends >> 32)), Target: int64(g.scramble.at(ends & (1<<32 - 1)))}
	if g.opt.Weights {
		link.Weight = float64(r.below(weightSteps)) / weightSteps
	}
	return link
}

// VisitEdges computes every edge of the graph on all cores, which call visit at the same time. A batch is valid only
// during the call. A simple graph is sorted in tempDir.
func (g *RMAT) VisitEdges(ctx context.Context, tempDir string, visit func(batch []Link)) error {
	kept, err := g.keep(ctx, tempDir)
	if err != nil {
		return err
	}
	defer kept.close()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for draws := range kept.batches(0, kept.count) {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			batch := make([]Link, 0, 1024)
			for n := range draws {
				if len(batch) == cap(batch) {
					visit(batch)
					batch = batch[:0]
				}
				batch = append(batch, g.Draw(n))
			}
			visit(batch)
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err(), kept.err())
}

// Write stores the graph in dir, replacing a generated one, and returns the number of its edges. A simple graph is sorted in dir.
func (g *RMAT) Write(ctx context.Context, dir string, layout Layout) (files Files, edges int64, err error) {
	// A refusal should not wait for the sort.
	if _, err := checkRoom(dir, layout.filesIn(dir, rmatNames)); err != nil {
		return Files{}, 0, err
	}
	kept, err := g.keep(ctx, dir)
	if err != nil {
		return Files{}, 0, err
	}
	defer kept.close()
	format := cmp.Or(layout.Format, Lists)
	keys := []column{{KeyProperty, "Integer"}}
	edgeColumns := []column{{"source", "Integer"}, {"target", "Integer"}}
	if format.needsLabel() {
		edgeColumns = append(edgeColumns, labelColumn)
	}
	if g.opt.Weights {
		keys = append(keys, column{WeightProperty, "Double"})
		edgeColumns = append(edgeColumns, column{WeightProperty, "Double"})
	}
	files, err = store(ctx, dir, layout, contents{
		lists:  rmatNames,
		schema: schemaText([]string{RMATVertexLabel}, []string{RMATEdgeLabel}, keys, []Index{byKey}),
		vertices: table{
			columns: []column{{"id", "Integer"}, labelColumn},
			size:    g.Vertices(),
			pieces:  func(from, to int64) iter.Seq[piece] { return rmatVertexPieces(from, to, format) },
		},
		edges: table{
			columns: edgeColumns,
			size:    kept.count,
			pieces:  func(from, to int64) iter.Seq[piece] { return g.edgePieces(kept.batches(from, to), format) },
			err:     kept.err,
		},
	})
	return files, kept.count, err
}

func rmatVertexPieces(from, to int64, format Format) iter.Seq[piece] {
	return linePieces(from, to, func(b []byte, i int64) []byte {
		b = strconv.AppendInt(b, i, 10)
		if format == Lists {
			return b
		}
		return append(b, ","+RMATVertexLabel...)
	})
}

func (g *RMAT) edgePieces(batches iter.Seq[iter.Seq[int64]], format Format) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for draws := range batches {
			rows := func(b []byte) []byte {
				for n := range draws {
					b = g.appendEdge(b, n, format)
				}
				return b
			}
			if !yield(rows) {
				return
			}
		}
	}
}

func (g *RMAT) appendEdge(b []byte, n int64, format Format) []byte {
	separator := byte(',')
	switch format {
	case Lists:
		separator = ' '
	case Neptune:
		b = strconv.AppendInt(append(b, 'e'), n, 10)
		b = append(b, ',')
	}
	link := g.Draw(n)
	b = strconv.AppendInt(b, link.Source, 10)
	b = strconv.AppendInt(append(b, separator), link.Target, 10)
	if format.needsLabel() {
		b = append(b, ","+RMATEdgeLabel...)
	}
	if g.opt.Weights {
		b = strconv.AppendFloat(append(b, separator), link.Weight, 'f', -1, 64)
	}
	return append(b, '\n')
}
