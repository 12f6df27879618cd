// Package encode gives a job's vertices and edges their ids, and turns them into rows for the shuffle.
//
// The job's relation numbers go first to its edge records, in the order of the input, and then to its vertices.
package encode

import (
	"context"
	"slices"

	"jgload/internal/change"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/edges"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
	"jgload/internal/stage/shuffle"
	"jgload/internal/stage/update"
	"jgload/internal/work"
)

// Input is a job's checked records, and the ids for them.
type Input struct {
	Mapping                *mapping.Mapping // bound to the graph's catalog
	Spool                  *scan.Spool
	Keys                   *keymap.Map
	Edges                  *edges.Set
	Layout                 janus.IDLayout
	VertexIDs, RelationIDs ids.Pool
	// These are for updates, whose deletions must be applied before any row is written.
	Graph     *stored.Graph
	Catalog   *janus.Catalog
	Timestamp int64
	Now       func() int64 // the latest timestamp that a writer with a good clock can have used
	Resumed   bool         // an earlier command may have written some of the cells
	Unchanged bool         // nobody has written between the matching of the elements and Timestamp
	Deletions *erase.Plan
	Expected  *update.Expected
	// Observe, if set, sees each new element. It is called concurrently.
	Observe func(on, label string, properties []janus.Property)
	// KeyBlocks, if set, has a stream for each lane, which gets the blocks of the new vertices' key list.
	KeyBlocks []*spill.Stream
	// KeyProperty is the one that the key list is for.
	KeyProperty *janus.RelationType
}

// Run drains the input into a shuffle, counting elements as progress.
func Run(ctx context.Context, space *work.Space, in Input, out *shuffle.Shuffle) error {
	workers := make([]*worker, space.Workers)
	for lane := range workers {
		workers[lane] = &worker{
			Input: in, space: space, lane: lane, wanted: out.Filter(),
			encoder:     janus.NewEncoder(in.Layout, out.Emitter(lane)),
			vertexIDs:   in.VertexIDs.Numbering(in.Layout, janus.VertexIDs),
			relationIDs: in.RelationIDs.Numbering(in.Layout, janus.RelationIDs),
		}
		workers[lane].changes = change.NewEncoder(in.Layout, change.Output{Write: out.Emitter(lane), Delete: workers[lane].erase})
	}
	if err := space.Each(ctx, len(in.Keys.Bins), func(ctx context.Context, lane, bin int) error {
		return workers[lane].encodeVertices(ctx, &in.Keys.Bins[bin])
	}); err != nil {
		return err
	}
	return space.Lanes(ctx, func(ctx context.Context, lane int) error {
		workers[lane].finishKeyBlock()
		workers[lane].encodeEdges(ctx)
		return workers[lane].updateEdges(ctx)
	})
}

type worker struct {
	Input
	space                  *work.Space
	lane                   int
	encoder                *janus.Encoder
	vertexIDs, relationIDs *ids.Numbering
	keyBlock               ledger.KeyBlock
	// wanted is set if only some parts are written, as by a shard or a resumed job.
	wanted func(janus.Table, []byte) bool
	rowKey [8]byte

	changes *change.Encoder
}

// skips reports whether a vertex's row is in none of the parts.
func (w *worker) skips(vertex uint64) bool {
	return !w.wanted(janus.EdgeStore, w.Layout.AppendRowKey(w.rowKey[:0], vertex))
}

func (w *worker) encodeVertices(ctx context.Context, bin *keymap.Bin) error {
	number, relation := bin.FirstVertex, uint64(w.Spool.EdgeRecords)+bin.FirstRelation
	updates := work.Batch[vertexUpdate]{Flush: func(updates []vertexUpdate) error { return w.updateVertices(ctx, updates) }}
	var v janus.Vertex
	for record := range bin.Records.Drain().All {
		in := keymap.ParseVertex(record)
		if in.Stored != 0 {
			if err := updates.AddLarge(w.newVertexUpdate(in.Stored.ID(), in.Properties, relation+2), len(in.Properties)); err != nil {
				return err
			}
			relation += in.Relations()
			continue
		}
		label := w.Mapping.VertexLabels.List[in.Label]
		v.ID, v.Label = w.vertexIDs.ID(number), label.Vertex
		v.ExistsRelation, v.LabelRelation = w.relationIDs.ID(relation), w.relationIDs.ID(relation+1)
		number, relation = number+1, relation+2
		v.Properties = w.Mapping.Unpack(v.Properties[:0], in.Properties)
		for i := range v.Properties {
			v.Properties[i].Relation = w.relationIDs.ID(relation)
			relation++
		}
		if w.wanted != nil && w.skips(v.ID) {
			w.encoder.VertexEntries(&v)
		} else {
			w.encoder.Vertex(&v)
		}
		if w.KeyBlocks != nil {
			w.listKey(&v)
		}
		if w.Observe != nil {
			w.Observe(janus.OnVertex, label.Name, v.Properties)
		}
	}
	w.space.Done.Add(int64(number - bin.FirstVertex))
	return updates.Finish()
}

func (w *worker) listKey(v *janus.Vertex) {
	i := slices.IndexFunc(v.Properties, func(p janus.Property) bool { return p.Key == w.KeyProperty })
	if i < 0 {
		return
	}
	if w.keyBlock.Add(stored.Vertex{ID: v.ID, LabelID: v.Label.IDOrZero(), Key: v.Properties[i].Value}) {
		w.finishKeyBlock()
	}
}

func (w *worker) finishKeyBlock() {
	if block := w.keyBlock.Finish(); block != nil {
		w.KeyBlocks[w.lane].Append(block)
	}
}

func (w *worker) encodeEdges(ctx context.Context) {
	const progressStep = 1 << 14
	var edge janus.Edge
	var count int64
	// An edge's index entries may be in any part.
	indexed := slices.ContainsFunc(w.Mapping.Slots, func(s *mapping.Slot) bool {
		return s.Key != nil && slices.ContainsFunc(s.Key.Indexes, func(ix *janus.Index) bool { return ix.On == janus.OnEdge })
	})
	w.Edges.Drain(ctx, w.lane, func(e *edges.Edge) {
		if count++; count%progressStep == 0 {
			w.space.Done.Add(progressStep)
		}
		edge.Out, edge.In = w.vertexID(e.From), w.vertexID(e.To)
		if w.wanted != nil && (!indexed || len(e.Properties) == 0) && w.skips(edge.Out) && w.skips(edge.In) {
			return
		}
		edge.Label = w.Mapping.EdgeLabels.List[e.Label].Edge
		edge.Relation = w.relationIDs.ID(w.Spool.EdgeNumber(e.Position))
		if edge.Properties = edge.Properties[:0]; len(e.Properties) > 0 {
			edge.Properties = w.Mapping.Unpack(edge.Properties, e.Properties)
		}
		w.encoder.Edge(&edge)
		if w.Observe != nil {
			w.Observe(janus.OnEdge, edge.Label.Name, edge.Properties)
		}
	})
	w.encoder.Flush()
	w.space.Done.Add(count % progressStep)
}

func (w *worker) vertexID(ref keymap.Ref) uint64 {
	if ref.Kind() == keymap.New {
		return w.vertexIDs.ID(ref.Number())
	}
	return uint64(ref)
}
