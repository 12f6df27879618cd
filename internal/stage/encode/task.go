package encode

import (
	"context"
	"slices"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/stage/edges"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/readback"
	"jgload/internal/stage/scan"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Plan is what all tasks read, and none changes.
type Plan struct {
	Job
	VertexIDs, RelationIDs *ids.Numbering
	EdgeNumbers            scan.EdgeNumbers
	EdgeRecords            uint64
	// Wanted is set if only some parts are written, as by a shard or a resumed job. It tells the rows that are in them.
	Wanted func(table janus.Table, key []byte) bool
}

// Output is where a task writes. All of it may be shared with the worker's other tasks.
type Output struct {
	Rows func(table janus.Table, row []byte)
	// These are for updates.
	Delete   func(table janus.Table, d store.Deletion)
	Expected *readback.Writer
	// These may be nil. See Input.
	keys    *keyList
	Observe func(on, label string, properties []janus.Property)
}

// newRowKeyBuffer takes a whole cache line, so that it shares none with that of another worker.
func newRowKeyBuffer() []byte { return make([]byte, 0, 64) }

// skips reports whether a vertex's row is in none of the wanted parts.
func (p *Plan) skips(buffer []byte, vertex uint64) bool {
	return !p.Wanted(janus.EdgeStore, p.Layout.AppendRowKey(buffer[:0], vertex))
}

func (p *Plan) vertexID(ref keymap.Ref) uint64 {
	if ref.Kind() == keymap.New {
		return p.VertexIDs.ID(ref.Number())
	}
	return uint64(ref)
}

// Vertices is one task: it drains a bin of new and updated vertices.
func Vertices(ctx context.Context, space *work.Space, plan *Plan, bin keymap.Bin, out Output) error {
	encoder := janus.NewEncoder(plan.Layout, out.Rows)
	updater := newUpdater(plan, out)
	updates := work.Batch[vertexUpdate]{Flush: func(updates []vertexUpdate) error {
		defer space.Done.Add(int64(len(updates)))
		return updater.updateVertices(ctx, updates)
	}}
	rowKey := newRowKeyBuffer()
	var created int64
	var v janus.Vertex
	for in := range bin.Drain(plan.EdgeRecords) {
		if in.Stored != 0 {
			properties := plan.Mapping.Unpack(nil, slices.Clone(in.Properties))
			in.GiveIDs(plan.RelationIDs, properties)
			if err := updates.AddLarge(vertexUpdate{in.Stored.ID(), properties}, len(in.Properties)); err != nil {
				return err
			}
			continue
		}
		label := plan.Mapping.VertexLabels.List[in.Label]
		v.ID = plan.VertexIDs.ID(in.Number)
		v.Label = label.Vertex
		v.ExistsRelation, v.LabelRelation = in.OwnIDs(plan.RelationIDs)
		v.Properties = in.Unpack(plan.Mapping, v.Properties)
		in.GiveIDs(plan.RelationIDs, v.Properties)
		if !plan.KeepsGaps {
			in.CloseGap(v.Properties)
		}
		created++
		if plan.Wanted != nil && plan.skips(rowKey, v.ID) {
			encoder.VertexEntries(&v)
		} else {
			encoder.Vertex(&v)
		}
		if out.keys != nil {
			out.keys.add(&v)
		}
		if out.Observe != nil {
			out.Observe(janus.OnVertex, label.Name, v.Properties)
		}
	}
	space.Done.Add(created)
	return updates.Finish()
}

// keyList writes the blocks of the ledger's list of new vertices by one key. One serves all tasks of a worker, since
// a new block for each would keep the garbage collector running.
type keyList struct {
	key   *janus.RelationType
	out   *exchange.Stream
	block ledger.KeyBlock
}

func (l *keyList) add(v *janus.Vertex) {
	i := slices.IndexFunc(v.Properties, func(p janus.Property) bool { return p.Key == l.key })
	if i < 0 {
		return
	}
	if isFull := l.block.Add(stored.Vertex{ID: v.ID, LabelID: v.Label.IDOrZero(), Key: v.Properties[i].Value}); isFull {
		l.finishBlock()
	}
}

func (l *keyList) finishBlock() {
	if block := l.block.Finish(); block != nil {
		l.out.Append(block)
	}
}

// Edges is one task: it drains a part of the new edges. It ends early if the work must stop.
func Edges(ctx context.Context, space *work.Space, plan *Plan, part edges.Part, out Output) {
	const progressStep = 1 << 14
	encoder := janus.NewEncoder(plan.Layout, out.Rows)
	// An edge's index entries may be in any part.
	indexed := slices.ContainsFunc(plan.Mapping.Slots, func(s *mapping.Slot) bool {
		return s.Key != nil && slices.ContainsFunc(s.Key.Indexes, func(ix *janus.Index) bool { return ix.On == janus.OnEdge })
	})
	rowKey := newRowKeyBuffer()
	labels := plan.Mapping.EdgeLabels.List
	var edge janus.Edge
	var count int64
	part.Drain(ctx, space, func(e *edges.Edge) {
		count++
		if count%progressStep == 0 {
			space.Done.Add(progressStep)
		}
		edge.Out, edge.In = plan.vertexID(e.From), plan.vertexID(e.To)
		if plan.Wanted != nil && (!indexed || len(e.Properties) == 0) && plan.skips(rowKey, edge.Out) && plan.skips(rowKey, edge.In) {
			return
		}
		edge.Label = labels[e.Label].Edge
		edge.Relation = plan.RelationIDs.ID(plan.EdgeNumbers.Of(e.Position))
		edge.Properties = edge.Properties[:0]
		if len(e.Properties) > 0 {
			edge.Properties = plan.Mapping.Unpack(edge.Properties, e.Properties)
		}
		encoder.Edge(&edge)
		if out.Observe != nil {
			out.Observe(janus.OnEdge, edge.Label.Name, edge.Properties)
		}
	})
	encoder.Flush()
	space.Done.Add(count % progressStep)
}
