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
	}
	var keyIDs []uint64
	for _, key := range keys {
		if q.Label != nil || len(key.Indexes) > 0 {
			w.indexed = true
		}
		if !key.IsOpaque() {
			keyIDs = append(keyIDs, key.ID)
		}
	}
	var record []byte
	for _, n := range append([]uint64{label, q.From, q.To, q.Relation, hashOf(keyIDs, properties)}, keyIDs...) {
		record = binary.BigEndian.AppendUint64(record, n)
	}
	w.records.Append(record)
}

// hashOf does not depend on the order of the properties.
func hashOf(keys []uint64, properties []janus.Property) (sum uint64) {
	for _, p := range properties {
		if slices.Contains(keys, p.Key.ID) {
			sum += xxh3.Hash(rules.AppendValue(nil, p))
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
	var unmet atomic.Int64
	err := e.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		vertices := work.Batch[expectation]{Flush: func(all []expectation) error { return checkVertices(ctx, graph, all, &unmet) }}
		edges := work.Batch[expectation]{Flush: func(all []expectation) error { return checkEdges(ctx, graph, all, &unmet) }}
		for record := range e.writers[lane].records.Drain().All {
			x := parseExpectation(record, catalog)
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
	return unmet.Load(), err
}

func checkVertices(ctx context.Context, graph *stored.Graph, all []expectation, unmet *atomic.Int64) error {
	ids := make([]uint64, len(all))
	for i, x := range all {
		ids[i] = x.From
	}
	return graph.EachValues(ctx, ids, func(i int, found stored.Values) error {
		if !found.Exists || hashOf(all[i].keys, found.Properties) != all[i].hash {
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
		if len(found[i]) == 0 || !found[i][0].Opaque && hashOf(x.keys, found[i][0].Properties) != x.hash {
			unmet.Add(1)
		}
	}
	return err
}
