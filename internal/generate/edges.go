package generate

import (
	"iter"
	"math"
	"strconv"
)

var edgeLabels = [...]string{"terminal", "bankcard", "recommend"}

// OutDegree returns how many edges leave vertex i. Each distribution takes differences of a running total that
// ends at the number of edges, so the degrees add up exactly although none depends on another.
func (g *Graph) OutDegree(i int64) int64 {
	switch g.opt.Degrees {
	case Star:
		if i == 0 {
			return g.opt.Edges
		}
		return 0
	case PowerLaw:
		rank := int64(g.outRank.at(uint64(i)))
		return g.skewedTotal(rank+1) - g.skewedTotal(rank)
	}
	// Two neighbours split their even share at a random point.
	first := i &^ 1
	if first+1 == g.opt.Vertices {
		return g.opt.Edges - g.evenTotal(first)
	}
	both := g.evenTotal(first+2) - g.evenTotal(first)
	r := g.random(degreeStream, first)
	cut := int64(r.below(uint64(both) + 1))
	if i == first {
		return cut
	}
	return both - cut
}

// evenTotal is the number of edges that n vertices hold if all have the mean degree.
func (g *Graph) evenTotal(n int64) int64 { return share(g.opt.Edges, n, g.opt.Vertices) }

// skewedTotal is the number of edges that the n largest vertices hold: the fourth root of their share of the
// vertices. Square roots are correctly rounded, so it never decreases and is the same on every platform.
func (g *Graph) skewedTotal(n int64) int64 {
	return int64(float64(g.opt.Edges) * math.Sqrt(math.Sqrt(float64(n)/float64(g.opt.Vertices))))
}

// Edge returns the k-th edge that leaves vertex i, for k below its OutDegree. Loops and parallel edges occur.
func (g *Graph) Edge(i, k int64) Edge {
	source := g.random(edgeStream, i)
	r := random(mix(uint64(source) + uint64(k)))
	e := Edge{Label: edgeLabels[r.below(uint64(len(edgeLabels)))]}
	switch g.opt.Degrees {
	case Star:
		e.Target = (k + 1) % g.opt.Vertices
	case PowerLaw:
		u := r.next()
		square := scale(u, u)
		e.Target = int64(g.inRank.at(scale(scale(square, square), uint64(g.opt.Vertices))))
	default:
		e.Target = int64(r.below(uint64(g.opt.Vertices)))
	}
	return e
}

// appendAdjacency appends edges from up to to of vertex i's line, and the line's head if from is 0.
func (g *Graph) appendAdjacency(b []byte, i, from, to int64) []byte {
	separator := byte(',')
	if from == 0 {
		b = g.appendKeyAndLabel(b, i)
		separator = ' '
	}
	for k := from; k < to; k++ {
		e := g.Edge(i, k)
		b = g.appendKey(append(b, separator), e.Target)
		b = append(append(b, ':'), e.Label...)
		separator = ','
	}
	return b
}

// position is a place in an adjacency list: before the given edge of a vertex, or before its line if that is 0.
type position struct{ vertex, edge int64 }

// edgePieces cuts inside lines too, so that a vertex with millions of edges needs no more memory than any other.
func (g *Graph) edgePieces(from, to int64, format Format) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for start := (position{vertex: from}); start.vertex < to; {
			end := start
			for room := int64(itemsPerPiece); room > 0 && end.vertex < to; {
				left := g.OutDegree(end.vertex) - end.edge
				if left > room {
					end.edge += room
					break
				}
				room -= left + 1
				end = position{vertex: end.vertex + 1}
			}
			if !yield(g.edgePiece(start, end, format)) {
				return
			}
			start = end
		}
	}
}

func (g *Graph) edgePiece(start, end position, format Format) piece {
	return func(b []byte) []byte {
		for at := start; at != end; {
			next, last := position{vertex: at.vertex + 1}, g.OutDegree(at.vertex)
			if at.vertex == end.vertex {
				next, last = end, end.edge
			}
			if format == Lists {
				b = g.appendAdjacency(b, at.vertex, at.edge, last)
			} else {
				b = g.appendEdgeRows(b, at.vertex, at.edge, last, format)
			}
			if format == Lists && next.edge == 0 {
				b = append(b, '\n')
			}
			at = next
		}
		return b
	}
}

// appendEdgeRows appends a row for each of the edges from up to to of vertex i.
func (g *Graph) appendEdgeRows(b []byte, i, from, to int64, format Format) []byte {
	for k := from; k < to; k++ {
		if format == Neptune {
			b = strconv.AppendInt(append(b, 'e'), i+1, 10)
			b = strconv.AppendInt(append(b, '-'), k, 10)
			b = append(b, ',')
		}
		e := g.Edge(i, k)
		b = append(g.appendKey(b, i), ',')
		b = append(g.appendKey(b, e.Target), ',')
		b = append(append(b, e.Label...), '\n')
	}
	return b
}
