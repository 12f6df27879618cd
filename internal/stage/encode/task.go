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
	"jgload/internal/stage/reread"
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
	// Wanted is set if only some parts are written, as by a shard or a resumed job. It tells the rows of edgestore that are in them.
	Wanted func(rowKey uint64) bool

	kinds endKinds
	// later, if set, takes the updates whose elements are to be read by a scan.
	later *reread.Set
}

// Output is where a task writes. All of it may be shared with the worker's other tasks.
type Output struct {
	Rows func(table janus.Table, row []byte)
	// Compact, if set, takes most rows of edgestore instead, as records for the plan's expander.
	Compact func(rowKey uint64, record []byte)
	// These are for updates.
	Delete   func(table janus.Table, d store.Deletion)
	Expected *readback.Writer
	worker   int
	// These may be nil. See Input.
	keys     *keyList
	Observer Observer
}

// newBuffer takes whole cache lines, so that it shares none with that of another worker.
func newBuffer() []byte { return make([]byte, 0, 256) }

// skips reports whether a vertex's row is in none of the wanted parts.
func (p *Plan) skips(vertex uint64) bool {
	return p.Wanted != nil && !p.Wanted(p.Layout.RowKey(vertex))
}

// anyKey reports whether one of the job's property keys passes a test.
func (p *Plan) anyKey(test func(*janus.RelationType) bool) bool {
	return slices.ContainsFunc(p.Mapping.Slots, func(s *mapping.Slot) bool { return s.Key != nil && test(s.Key) })
}

// fillVertex gives a new vertex its ids and its properties.
func (p *Plan) fillVertex(v *janus.Vertex, in *keymap.Numbered) {
	v.ID = p.VertexIDs.ID(in.Number)
	v.Label = p.Mapping.VertexLabels.List[in.Label].Vertex
	v.ExistsRelation, v.LabelRelation = in.OwnIDs(p.RelationIDs)
	v.Properties = p.Mapping.Unpack(v.Properties[:0], in.Properties)
	in.GiveIDs(p.RelationIDs, v.Properties)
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
		return updater.updateVertices(ctx, updates)
	}}
	compactor := newCompactor(plan, out)
	var done int64
	var v janus.Vertex
	for in := range bin.Drain(plan.EdgeRecords) {
		done++
		if in.Stored != 0 {
			if err := updater.takeVertex(in, &updates); err != nil {
				return err
			}
			continue
		}
		label := plan.Mapping.VertexLabels.List[in.Label]
		id := plan.VertexIDs.ID(in.Number)
		if out.keys != nil {
			out.keys.add(plan.Mapping, stored.Vertex{ID: id, LabelID: label.Vertex.IDOrZero()}, in.Properties)
		}
		if out.Observer != nil {
			v.Properties = plan.Mapping.Unpack(v.Properties[:0], in.Properties)
			out.Observer.Created(out.worker, store.Element{Vertex: id}, janus.OnVertex, label.Name, v.Properties)
		}
		isSkipped := plan.skips(id)
		if !isSkipped && compactor.takesVertex(in) {
			compactor.vertex(id, in)
			continue
		}
		plan.fillVertex(&v, in)
		if !plan.KeepsGaps {
			in.CloseGap(v.Properties)
		}
		if isSkipped {
			encoder.VertexEntries(&v)
		} else {
			encoder.Vertex(&v)
		}
	}
	space.Done.Add(done)
	if err := updates.Finish(); err != nil {
		return err
	}
	return updater.applyChanges(bin)
}

// keyList writes the blocks of the ledger's list of new vertices by one key. One serves all tasks of a worker, since
// a new block for each would keep the garbage collector running.
type keyList struct {
	key   *janus.RelationType
	out   *exchange.Stream
	block ledger.KeyBlock
}

// add lists a vertex if its packed properties have the key.
func (l *keyList) add(m *mapping.Mapping, v stored.Vertex, packed []byte) {
	for len(packed) > 0 {
		var slot int
		slot, v.Key, packed = mapping.NextProperty(packed)
		if key := m.Slots[slot].Key; key == nil || key != l.key {
			continue
		}
		if isFull := l.block.Add(v); isFull {
			l.finishBlock()
		}
		return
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
	compactor := newCompactor(plan, out)
	// An edge's index entries may be in any part.
	indexed := plan.anyKey(func(key *janus.RelationType) bool {
		return slices.ContainsFunc(key.Indexes, func(ix *janus.Index) bool { return ix.On == janus.OnEdge })
	})
	labels := plan.Mapping.EdgeLabels.List
	var edge janus.Edge
	var count int64
	part.Drain(ctx, space, func(e *edges.Edge) {
		count++
		if count%progressStep == 0 {
			space.Done.Add(progressStep)
		}
		edge.Out, edge.In = plan.vertexID(e.From), plan.vertexID(e.To)
		if (!indexed || len(e.Properties) == 0) && plan.skips(edge.Out) && plan.skips(edge.In) {
			return
		}
		edge.Label = labels[e.Label].Edge
		number := plan.EdgeNumbers.Of(e.Position)
		edge.Relation = plan.RelationIDs.ID(number)
		edge.Properties = edge.Properties[:0]
		if len(e.Properties) > 0 {
			edge.Properties = plan.Mapping.Unpack(edge.Properties, e.Properties)
		}
		if compactor.takesEdge(&edge) {
			compactor.edge(&edge, e.From, e.To, e.Label, number)
		} else {
			encoder.Edge(&edge)
		}
		if out.Observer != nil && len(edge.Properties) > 0 {
			element := store.Element{Vertex: edge.Out, Relation: edge.Relation, Type: edge.Label.ID, Target: edge.In}
			out.Observer.Created(out.worker, element, janus.OnEdge, edge.Label.Name, edge.Properties)
		}
	})
	encoder.Flush()
	compactor.flush()
	space.Done.Add(count % progressStep)
}
