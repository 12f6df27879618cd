package encode

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/graph/erase"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/stage/edges"
	"jgload/internal/stage/update"
	"jgload/internal/work"
)

// Updated elements are read here, after the job's timestamp was taken, so whatever is written to them later wins.

// vertexUpdate is the input's values for a stored vertex, with their ids.
type vertexUpdate struct {
	id         uint64
	properties []janus.Property
}

// edgeUpdate is the input's values for the stored edge that a query finds.
type edgeUpdate struct {
	stored.EdgeQuery
	properties []janus.Property
}

// erase deletes as JanusGraph does, just before the time of the writes.
func (w *worker) erase(table janus.Table, key, column []byte) {
	w.Deletions.Add(w.lane, erase.StageOf(table), erase.Deletion{Time: w.Timestamp - 1, Key: key, First: column, Last: column})
}

func (w *worker) newVertexUpdate(id uint64, packed []byte, relation uint64) vertexUpdate {
	properties := w.Mapping.Unpack(nil, slices.Clone(packed))
	for i := range properties {
		properties[i].Relation = w.relationIDs.ID(relation + uint64(i))
	}
	return vertexUpdate{id, properties}
}

func (w *worker) updateVertices(ctx context.Context, updates []vertexUpdate) error {
	defer w.space.Done.Add(int64(len(updates)))
	ids := make([]uint64, len(updates))
	for i, u := range updates {
		ids[i] = u.id
	}
	return w.Graph.EachValues(ctx, ids, func(i int, old stored.Values) error { return w.updateVertex(updates[i], old) })
}

func (w *worker) updateVertex(u vertexUpdate, old stored.Values) error {
	if !old.Exists { // it was dropped after it was matched, which the job's last look at the graph will show
		w.Expected.Vertex(w.lane, u.id, nil, nil)
		w.Expected.Doubt()
		return nil
	}
	wanted, first := update.VertexValues(old, u.properties, 0)
	for i, p := range old.Properties {
		isReplaced := p.Key.Cardinality == "SINGLE" && slices.Contains(update.KeysOf(wanted[first:]), p.Key)
		if isReplaced && old.Times[i] > w.Now() {
			return fromTheFuture(fmt.Sprintf("the value of %q on the vertex %d", p.Key.Name, u.id))
		}
	}
	final, first := update.VertexValues(old, u.properties, w.Timestamp)
	if first == len(final) {
		return nil
	}
	w.Expected.Vertex(w.lane, u.id, w.Catalog.IndexedWith(update.KeysOf(final[first:])), final)
	// A deletion with a later timestamp cannot be seen, but there is none where a value still stands.
	held := update.KeysOf(old.Properties)
	if slices.ContainsFunc(final[first:], func(p janus.Property) bool { return p.Key.Cardinality != "SINGLE" || !slices.Contains(held, p.Key) }) {
		w.Expected.Doubt()
	}
	v := janus.Vertex{ID: u.id, Label: w.Catalog.VertexLabelByID(old.LabelID)}
	with := func(properties []janus.Property) func(*janus.Encoder) {
		return func(e *janus.Encoder) {
			v.Properties = properties
			e.Vertex(&v)
		}
	}
	w.differ.Diff(with(old.Properties), with(final))
	return nil
}

func fromTheFuture(what string) error {
	return work.Refuse("%s has a timestamp in the future, so Cassandra would ignore its update, and nothing was written; "+
		"set right the clock of whoever wrote it, and run the same command again once that time has come", what)
}

func (w *worker) updateEdges(ctx context.Context) error {
	batch := work.Batch[edgeUpdate]{Flush: func(updates []edgeUpdate) error {
		queries := make([]stored.EdgeQuery, len(updates))
		for i, u := range updates {
			queries[i] = u.EdgeQuery
		}
		found, err := w.Graph.Edges(ctx, queries)
		for i := 0; i < len(updates) && err == nil; i++ {
			err = w.updateEdge(updates[i], found[i])
		}
		return err
	}}
	if err := w.Edges.DrainUpdates(w.lane, func(u edges.Update) error {
		w.space.Done.Add(1)
		if !u.Changes && !w.Resumed {
			return nil
		}
		query := stored.EdgeQuery{Label: w.Mapping.EdgeLabels.List[u.Label].Edge, From: u.From.ID(), To: u.To.ID(), Relation: u.Relation}
		if w.Unchanged {
			return w.updateEdge(edgeUpdate{query, w.Mapping.Unpack(nil, u.Properties)}, []stored.Edge{u.Seen(w.Catalog)})
		}
		return batch.AddLarge(edgeUpdate{query, w.Mapping.Unpack(nil, slices.Clone(u.Properties))}, len(u.Properties))
	}); err != nil {
		return err
	}
	return batch.Finish()
}

func (w *worker) updateEdge(u edgeUpdate, found []stored.Edge) error {
	if len(found) == 0 || found[0].Opaque { // it has changed since it was matched
		w.Expected.Edge(w.lane, u.EdgeQuery, update.KeysOf(u.properties), u.properties)
		w.Expected.Doubt()
		return nil
	}
	old := found[0]
	final, changed := update.EdgeValues(old.Properties, u.properties)
	// A half that has the job's time was written by an earlier command, which may have missed the other half.
	begun := old.Time == w.Timestamp
	if !changed && !begun {
		return nil
	}
	if old.Time > w.Now() {
		return fromTheFuture(fmt.Sprintf("an edge %q from the vertex %d", u.Label.Name, u.From))
	}
	w.Expected.Edge(w.lane, u.EdgeQuery, update.KeysOf(u.properties), u.properties)
	if old.Time > w.Timestamp { // our cells would lose, but for those in new columns
		w.Expected.Doubt()
		return nil
	}
	edge := janus.Edge{Label: u.Label, Relation: u.Relation, Out: u.From, In: u.To}
	w.differ.Diff(
		func(e *janus.Encoder) {
			if !begun {
				edge.Properties = old.Properties
				e.Edge(&edge)
			}
		},
		func(e *janus.Encoder) {
			edge.Properties = final
			e.Edge(&edge)
		})
	return nil
}
