package survey

import (
	"context"
	"encoding/binary"
	"math/bits"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/figures"
	"jgload/internal/work"
)

// verticesPerBin keeps a bin's table near the size of a core's cache, where there can be bins enough.
const verticesPerBin = 1 << 15

// ends is the vertices, and the edges that lead to them, in bins by the hash of their id. A record is three uvarints, and then
// the id if that is a String. Its number is then 0.
//
//	vertex  id      label         0
//	edge    target  source-label  edge-label
type ends struct {
	space           *work.Space
	vertices, edges *spill.Bins
	// depth is how many times these records were split before. Each time takes another hash.
	depth uint64
}

func newEnds(space *work.Space, lanes int, vertices int64, depth uint64) *ends {
	bins := min(work.PowerOfTwo(max(vertices/verticesPerBin, int64(lanes), 2)), space.MaxBins/2)
	return &ends{space: space, vertices: space.NewBins(lanes, bins), edges: space.NewBins(lanes, bins), depth: depth}
}

func hashID(id janus.VertexID, seed uint64) uint64 {
	if id.Number == 0 {
		return xxh3.HashSeed(id.Text, seed)
	}
	high, low := bits.Mul64(id.Number^seed*0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9)
	return (high ^ low) * 0x94d049bb133111eb
}

// endWriter writes one lane.
type endWriter struct {
	vertices, edges exchange.Out
	depth           uint64
	record          []byte
}

func (e *ends) writer(lane int) endWriter {
	// The room for long ids also keeps the records of two workers out of one cache line.
	return endWriter{vertices: e.vertices.Lane(lane), edges: e.edges.Lane(lane), depth: e.depth, record: make([]byte, 0, 256)}
}

func (w *endWriter) addVertex(id janus.VertexID, label uint64) { w.add(w.vertices, id, label, 0) }

func (w *endWriter) addEdge(target janus.VertexID, source, label uint64) {
	w.add(w.edges, target, source, label)
}

func (w *endWriter) add(out exchange.Out, id janus.VertexID, vertexLabel, edgeLabel uint64) {
	record := binary.AppendUvarint(w.record, id.Number)
	record = binary.AppendUvarint(record, vertexLabel)
	record = binary.AppendUvarint(record, edgeLabel)
	out.For(hashID(id, w.depth)).Append(append(record, id.Text...))
}

func parseEnd(record []byte) (id janus.VertexID, vertexLabel, edgeLabel uint64) {
	number, i := binary.Uvarint(record)
	vertexLabel, j := binary.Uvarint(record[i:])
	edgeLabel, k := binary.Uvarint(record[i+j:])
	return janus.VertexID{Number: number, Text: record[i+j+k:]}, vertexLabel, edgeLabel
}

// join counts each edge in routes, and frees the records. It returns the number of edges whose target does not exist, which it
// gives the label missing. It counts the bins as progress.
func (e *ends) join(ctx context.Context, routes *figures.Routes, missing uint64) (dangling int64, _ error) {
	e.finish()
	joiners := make([]*joiner, e.space.Workers)
	var all atomic.Int64
	err := e.space.Each(ctx, e.vertices.Len(), func(ctx context.Context, worker, bin int) error {
		if joiners[worker] == nil {
			joiners[worker] = &joiner{worker: worker, routes: routes, missing: missing, byText: map[string]uint64{}}
		}
		all.Add(joiners[worker].join(ctx, e, bin))
		e.space.Done.Add(1)
		return nil
	})
	return all.Load(), err
}

func (e *ends) finish() {
	e.vertices.Finish()
	e.edges.Finish()
}

// joiner is one worker's table of a bin's vertices. It holds the number of each one's label, plus one.
type joiner struct {
	worker   int
	routes   *figures.Routes
	missing  uint64
	byNumber figures.Table
	byText   map[string]uint64
}

// join returns the number of the bin's edges that are dangling.
func (j *joiner) join(ctx context.Context, e *ends, bin int) (dangling int64) {
	vertices, edges := exchange.Bin(e.vertices, bin), exchange.Bin(e.edges, bin)
	const perVertex = 2 * figures.TableBytes // a String id takes room in both tables
	if vertices.Records() > 1 && vertices.Records()*perVertex+vertices.Size() > e.space.Area {
		return j.split(ctx, e, vertices, edges)
	}
	j.fill(vertices)
	for record := range edges.Drain {
		id, source, label := parseEnd(record)
		target, exists := j.labelOf(id)
		if !exists {
			target = j.missing
			dangling++
		}
		j.routes.Add(j.worker, source, label, target)
	}
	return dangling
}

// split joins a bin that is too large for memory by scattering it again, so that no record is read once for each part.
func (j *joiner) split(ctx context.Context, e *ends, vertices, edges exchange.In) (dangling int64) {
	parts := newEnds(e.space, 1, vertices.Records(), e.depth+1)
	w := parts.writer(0)
	scatter := func(in exchange.In, out exchange.Out) {
		for record := range in.Drain {
			id, _, _ := parseEnd(record)
			out.For(hashID(id, parts.depth)).Append(record)
		}
	}
	scatter(vertices, w.vertices)
	scatter(edges, w.edges)
	parts.finish()
	for bin := 0; bin < parts.vertices.Len() && e.space.Check(ctx) == nil; bin++ {
		dangling += j.join(ctx, parts, bin)
	}
	return dangling
}

func (j *joiner) fill(vertices exchange.In) {
	j.byNumber.Reset(int(vertices.Records()))
	clear(j.byText)
	for record := range vertices.Drain {
		id, label, _ := parseEnd(record)
		if id.Number == 0 {
			j.byText[string(id.Text)] = label + 1
		} else {
			j.byNumber.Add(id.Number, label+1)
		}
	}
}

func (j *joiner) labelOf(id janus.VertexID) (label uint64, exists bool) {
	if id.Number == 0 {
		label = j.byText[string(id.Text)]
	} else {
		label = j.byNumber.Get(id.Number)
	}
	return label - 1, label > 0
}
