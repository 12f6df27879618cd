// Package readback looks again, once a job has written, at the elements that it updated and the vertices that it built on.
package readback

import (
	"context"
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/reread"
	"jgload/internal/work"
)

// Expected is what updated elements must hold once a job has written. An update reads and then writes with no lock, so
// only a second look shows whether somebody changed the element in between, or whether a later timestamp hid the write.
//
// A record is the ids of an edge's label, source, target and relation, or for a vertex 0, its id, 0 and 0; then the hash
// of the values, and the ids of their keys. All are uint64s.
type Expected struct {
	space   *work.Space
	writers []*Writer
}

// Writer takes the expectations of one worker's tasks.
type Writer struct {
	records, newVertices *exchange.Stream
	indexed, uncertain   bool
	edges                int64

	keyIDs []uint64
	record []byte
}

// NewExpected expects nothing yet.
func NewExpected(space *work.Space) *Expected {
	e := &Expected{space: space}
	for range space.Workers {
		e.writers = append(e.writers, &Writer{records: space.NewStream(), newVertices: space.NewStream()})
	}
	return e
}

// Writer returns that of a worker. The other methods are for once all have written.
func (e *Expected) Writer(worker int) *Writer { return e.writers[worker] }

// NewVertices returns the ids that NewVertex was given, for Dropped.
func (e *Expected) NewVertices() (streams []*exchange.Stream) {
	for _, w := range e.writers {
		streams = append(streams, w.newVertices)
	}
	return streams
}

// Indexed reports whether some expected value is stored more than once: in an index, or at both ends of an edge.
func (e *Expected) Indexed() bool {
	return slices.ContainsFunc(e.writers, func(w *Writer) bool { return w.indexed })
}

// Uncertain reports whether MarkUncertain was called.
func (e *Expected) Uncertain() bool {
	return slices.ContainsFunc(e.writers, func(w *Writer) bool { return w.uncertain })
}

// MarkUncertain notes that an expectation could be unmet though nobody writes beside the job.
func (w *Writer) MarkUncertain() { w.uncertain = true }

// NewVertex notes one that others can find, and so drop, before its edges are written.
func (w *Writer) NewVertex(id uint64) { w.newVertices.AppendUint64(id) }

// Vertex notes that, of the given keys, a vertex must have just the values among the properties.
func (w *Writer) Vertex(id uint64, keys []*janus.RelationType, properties []janus.Property) {
	w.Edge(stored.EdgeQuery{From: id}, keys, properties)
}

// Edge is Vertex for the one edge that a query finds.
func (w *Writer) Edge(q stored.EdgeQuery, keys []*janus.RelationType, properties []janus.Property) {
	var label uint64
	if q.Label != nil {
		label = q.Label.ID
		w.edges++
	}
	keyIDs := w.keyIDs[:0]
	for _, key := range keys {
		if q.Label != nil || len(key.Indexes) > 0 {
			w.indexed = true
		}
		if !key.IsOpaque() {
			keyIDs = append(keyIDs, key.ID)
		}
	}
	w.keyIDs = keyIDs
	w.record = appendNumbers(w.record[:0], label, q.From, q.To, q.Relation, hashOf(keyIDs, properties))
	w.record = appendNumbers(w.record, keyIDs...)
	w.records.Append(w.record)
}

func appendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		dst = binary.BigEndian.AppendUint64(dst, n)
	}
	return dst
}

// hashOf does not depend on the order of the properties.
func hashOf(keys []uint64, properties []janus.Property) (sum uint64) {
	var room [64]byte
	for _, p := range properties {
		if slices.Contains(keys, p.Key.ID) {
			sum += xxh3.Hash(rules.AppendValue(room[:0], p))
		}
	}
	return sum
}

// Len is the number of elements.
func (e *Expected) Len() (n int64) {
	for _, w := range e.writers {
		n += w.records.Records()
	}
	return n
}

type expectation struct {
	stored.EdgeQuery
	hash uint64
	keys []uint64
}

func parseExpectation(record []byte, catalog *janus.Catalog) (x expectation) {
	numbers := make([]uint64, len(record)/8)
	for i := range numbers {
		numbers[i] = binary.BigEndian.Uint64(record[8*i:])
	}
	x.EdgeQuery = stored.EdgeQuery{Label: catalog.EdgeLabelByID(numbers[0]), From: numbers[1], To: numbers[2], Relation: numbers[3]}
	x.hash = numbers[4]
	x.keys = numbers[5:]
	return x
}

// Unmet reads the elements again, counting them as progress, and returns how many are not as expected. It frees the notes.
func (e *Expected) Unmet(ctx context.Context, graph *stored.Graph, catalog *janus.Catalog) (int64, error) {
	var edgeCount int64
	for _, w := range e.writers {
		edgeCount += w.edges
	}
	later, err := reread.New(ctx, e.space, graph, stored.ReachOf(edgeCount), e.Len())
	if err != nil {
		return 0, err
	}
	var unmet atomic.Int64
	err = e.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		vertices := work.Batch[expectation]{Flush: func(all []expectation) error { return checkVertices(ctx, graph, all, &unmet) }}
		edges := work.Batch[expectation]{Flush: func(all []expectation) error { return checkEdges(ctx, graph, all, &unmet) }}
		for record := range e.writers[lane].records.Drain().All {
			x := parseExpectation(record, catalog)
			if later != nil && x.ask(later, lane, record) {
				continue
			}
			into := &edges
			if x.Label == nil {
				into = &vertices
			}
			if err := into.Add(x); err != nil {
				return err
			}
			e.space.Done.Add(1)
		}
		if err := vertices.Finish(); err != nil {
			return err
		}
		return edges.Finish()
	})
	if err == nil && later != nil {
		err = e.checkScanned(ctx, later, graph, catalog, &unmet)
	}
	return unmet.Load(), err
}

// ask leaves an expectation to a scan, if that can answer it.
func (x *expectation) ask(later *reread.Set, worker int, record []byte) bool {
	switch {
	case x.Label == nil:
		later.AskVertex(worker, x.From, stored.OwnCells, record)
	case x.IsInOneSlice():
		later.AskVertex(worker, x.From, x.Slice(), record)
	default:
		return false
	}
	return true
}

func (e *Expected) checkScanned(
	ctx context.Context, later *reread.Set, graph *stored.Graph, catalog *janus.Catalog, unmet *atomic.Int64,
) error {
	values := make([]stored.Values, e.space.Workers)
	decoders := make([]*janus.Decoder, e.space.Workers)
	for worker := range decoders {
		decoders[worker] = graph.Decoder.Fork()
	}
	return later.Answer(ctx, func(worker int, record []byte, cells stored.Cells) error {
		e.space.Done.Add(1)
		x := parseExpectation(record, catalog)
		var isMet bool
		if x.Label == nil {
			graph.ReadValues(decoders[worker], cells, &values[worker])
			isMet = x.isMetByVertex(values[worker])
		} else {
			isMet = x.isMetByEdge(graph.EdgesIn(decoders[worker], x.EdgeQuery, cells))
		}
		if !isMet {
			unmet.Add(1)
		}
		return nil
	})
}

func (x *expectation) isMetByVertex(found stored.Values) bool {
	return found.Exists && hashOf(x.keys, found.Properties) == x.hash
}

func (x *expectation) isMetByEdge(found []stored.Edge) bool {
	return len(found) > 0 && (found[0].Opaque || hashOf(x.keys, found[0].Properties) == x.hash)
}

func checkVertices(ctx context.Context, graph *stored.Graph, all []expectation, unmet *atomic.Int64) error {
	ids := make([]uint64, len(all))
	for i, x := range all {
		ids[i] = x.From
	}
	return graph.EachValues(ctx, ids, func(i int, found stored.Values) error {
		if !all[i].isMetByVertex(found) {
			unmet.Add(1)
		}
		return nil
	})
}

func checkEdges(ctx context.Context, graph *stored.Graph, all []expectation, unmet *atomic.Int64) error {
	queries := make([]stored.EdgeQuery, len(all))
	for i, x := range all {
		queries[i] = x.EdgeQuery
	}
	found, err := graph.Edges(ctx, queries)
	for i, x := range all {
		if !x.isMetByEdge(found[i]) {
			unmet.Add(1)
		}
	}
	return err
}
