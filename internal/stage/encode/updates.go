package encode

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"jgload/internal/change"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/edges"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/readback"
	"jgload/internal/store"
	"jgload/internal/work"
)

// An update needs its element as it was after the job's timestamp was taken, so that whatever is written to it later wins.
// Unless the graph is Unchanged since they were matched, the elements are therefore read again: by look-ups, or by a scan.
//
// All deletions of a job are acknowledged before its first write. So a resumed job that finds its own cell, and cannot
// know the value that this replaced, need not: the entries of that value are gone. The same holds for a value that an empty
// cell has removed, since index entries are deleted first.

// vertexUpdate is the input's values for a stored vertex, with their ids.
type vertexUpdate struct {
	id uint64
	rules.Edit
}

// edgeUpdate is the input's values for the stored edge that a query finds.
type edgeUpdate struct {
	stored.EdgeQuery
	rules.Edit
}

// updater makes the changes to stored elements, for one task.
type updater struct {
	*Plan
	changes   *change.Encoder
	expected  *readback.Writer
	observer  Observer // may be nil
	arrayKeys []*janus.RelationType
	worker    int

	decoder  *janus.Decoder
	old      stored.Values
	unpacked []janus.Property
	note     []byte
}

// The first byte of a note for the scan.
const (
	ofVertex byte = iota
	ofEdge
)

func newUpdater(plan *Plan, out Output) *updater {
	// It deletes as JanusGraph does, just before the time of the writes.
	remove := func(table janus.Table, key, column []byte) {
		out.Delete(table, store.Deletion{Time: plan.Timestamp - 1, Key: key, First: column, Last: column})
	}
	changes := change.NewEncoder(plan.Layout, change.Output{Write: out.Rows, Delete: remove})
	w := &updater{
		Plan: plan, changes: changes, expected: out.Expected, observer: out.Observer, arrayKeys: plan.Mapping.ArrayKeys(), worker: out.worker,
	}
	if plan.Graph != nil {
		w.decoder = plan.Graph.Decoder.Fork()
	}
	return w
}

// takesChanges reports whether the vertices are updated from their keymap.Changes, whose numbers leave all gaps.
func (w *updater) takesChanges() bool { return w.Unchanged && w.KeepsGaps }

// takeVertex has the vertex of an update read again, if it must be.
func (w *updater) takeVertex(in *keymap.Numbered, lookups *work.Batch[vertexUpdate]) error {
	switch {
	case w.takesChanges():
	case w.later != nil:
		update := keymap.Change{Numbered: *in}
		w.note = update.AppendTo(append(w.note[:0], ofVertex))
		w.later.AskVertex(w.worker, in.Stored.ID(), stored.OwnCells, w.note)
	default:
		edit := w.Mapping.UnpackEdit(nil, slices.Clone(in.Properties))
		in.GiveIDs(w.RelationIDs, edit.Values)
		return lookups.AddLarge(vertexUpdate{in.Stored.ID(), edit}, len(in.Properties))
	}
	return nil
}

// applyChanges drains those of a bin.
func (w *updater) applyChanges(bin keymap.Bin) error {
	defer bin.Changes.Discard()
	if !w.takesChanges() {
		return nil
	}
	for c := range bin.DrainChanges(w.EdgeRecords) {
		if err := w.applyChange(&c); err != nil {
			return err
		}
	}
	return nil
}

func (w *updater) applyChange(c *keymap.Change) error {
	edit := w.Mapping.UnpackEdit(w.unpacked[:0], c.Properties)
	w.unpacked = edit.Values
	c.GiveIDs(w.RelationIDs, edit.Values)
	w.Graph.ReadValues(w.decoder, c.Seen, &w.old)
	return w.updateVertex(vertexUpdate{c.Stored.ID(), edit}, w.old)
}

// answer makes an update that was left for the scan.
func (w *updater) answer(note []byte, cells stored.Cells) error {
	if note[0] == ofVertex {
		c := keymap.ParseChange(note[1:])
		c.Seen = cells
		return w.applyChange(&c)
	}
	u := edges.ParseUpdate(note[1:])
	query := u.Query(w.Mapping)
	return w.updateEdge(edgeUpdate{query, w.Mapping.UnpackEdit(nil, u.Properties)}, w.Graph.EdgesIn(w.decoder, query, cells))
}

func (w *updater) updateVertices(ctx context.Context, updates []vertexUpdate) error {
	ids := make([]uint64, len(updates))
	for i, u := range updates {
		ids[i] = u.id
	}
	return w.Graph.EachValues(ctx, ids, func(i int, old stored.Values) error { return w.updateVertex(updates[i], old) })
}

func (w *updater) updateVertex(u vertexUpdate, old stored.Values) error {
	if !old.Exists { // it was dropped after it was matched, which the job's last look at the graph will show
		w.expected.Vertex(u.id, nil, nil)
		w.expected.MarkUncertain()
		return nil
	}
	_, wanted := rules.VertexValues(old.Properties, u.Edit, w.arrayKeys, nil)
	wantedKeys := janus.KeysOf(wanted)
	for i, p := range old.Properties {
		isReplaced := (rules.IsSingle(p.Key) || slices.Contains(w.arrayKeys, p.Key)) && slices.Contains(wantedKeys, p.Key)
		if (isReplaced || slices.Contains(u.Emptied, p.Key)) && old.Times[i] > w.Now() {
			return fromTheFuture(fmt.Sprintf("the value of %q on the vertex %d", p.Key.Name, u.id))
		}
	}
	isLater := func(i int) bool { return w.Timestamp != 0 && old.Times[i] > w.Timestamp }
	final, added := rules.VertexValues(old.Properties, u.Edit, w.arrayKeys, isLater)
	label := w.Catalog.VertexLabelByID(old.LabelID)
	w.observe(store.Element{Vertex: u.id}, janus.OnVertex, label.NameOrDefault(), u.Edit, old.Properties, final)
	// An earlier command may have removed a value, and not yet have rewritten the entries that have it inline.
	renewsEntries := w.Resumed && slices.ContainsFunc(u.Emptied, w.isInline)
	if len(added) == 0 && len(final) == len(old.Properties) && !renewsEntries {
		return nil
	}
	emptied := janus.KeysOf(u.Removes(old.Properties))
	if renewsEntries {
		emptied = u.Emptied
	}
	concerned := w.Catalog.IndexedWith(append(janus.KeysOf(added), emptied...))
	w.expected.Vertex(u.id, concerned, final)
	// A deletion with a later timestamp cannot be seen, but there is none where a value still stands.
	held := janus.KeysOf(old.Properties)
	mayBeDeleted := func(key *janus.RelationType) bool { return !rules.IsSingle(key) || !slices.Contains(held, key) }
	if slices.ContainsFunc(added, func(p janus.Property) bool { return mayBeDeleted(p.Key) }) {
		w.expected.MarkUncertain()
	}
	w.noteTime(old.Newest)
	// Nor can one of a moment ago, whose loss would bring back a value that the index entries do not fit.
	if slices.ContainsFunc(concerned, func(key *janus.RelationType) bool { return mayBeDeleted(key) && w.isIndexed(key) }) {
		w.noteTime(w.Timestamp)
	}
	c := change.UpdateVertex(janus.Vertex{ID: u.id, Label: label, Properties: old.Properties}, final)
	c.RenewsEntries = renewsEntries
	w.changes.Vertex(c)
	return nil
}

// observe cannot tell in a resumed job what an earlier command has changed, and then takes all keys of the edit for touched,
// and all that it empties for removed.
func (w *updater) observe(e store.Element, on, label string, edit rules.Edit, old, final []janus.Property) {
	if w.observer == nil {
		return
	}
	var touched []janus.Property
	for _, key := range edit.Keys() {
		if w.Resumed || !slices.EqualFunc(valuesOf(key, old), valuesOf(key, final), bytes.Equal) {
			touched = append(touched, janus.Property{Key: key})
		}
	}
	if w.Resumed {
		old = touched
	}
	w.observer.Updated(w.worker, e, on, label, touched, edit.Removes(old), final)
}

func valuesOf(key *janus.RelationType, properties []janus.Property) (values [][]byte) {
	for _, p := range properties {
		if p.Key == key {
			values = append(values, p.Value)
		}
	}
	return values
}

func (w *updater) isIndexed(key *janus.RelationType) bool {
	return key.HasCopies() || slices.ContainsFunc(w.Catalog.Indexes, func(ix *janus.Index) bool { return !ix.Mixed && ix.Holds(key) })
}

func (w *updater) isInline(key *janus.RelationType) bool {
	return slices.ContainsFunc(w.Catalog.Indexes, func(ix *janus.Index) bool { return slices.Contains(ix.Inline, key.Name) })
}

func (w *updater) noteTime(time int64) {
	if w.BuildsOn != nil {
		w.BuildsOn(time)
	}
}

func fromTheFuture(what string) error {
	return work.Refuse("%s has a timestamp in the future, so Cassandra would ignore its update, and nothing was written; "+
		"set right the clock of whoever wrote it, and run the same command again once that time has come", what)
}

// EdgeUpdates is one task: it drains a part of the updates of stored edges.
func EdgeUpdates(ctx context.Context, space *work.Space, plan *Plan, in *exchange.Stream, out Output) error {
	w := newUpdater(plan, out)
	batch := work.Batch[edgeUpdate]{Flush: func(updates []edgeUpdate) error { return w.updateEdges(ctx, updates) }}
	err := edges.DrainUpdates(in, func(u edges.Update) error {
		space.Done.Add(1)
		if !u.Changes && !plan.Resumed {
			return nil
		}
		query := u.Query(plan.Mapping)
		if plan.Unchanged {
			return w.updateEdge(edgeUpdate{query, plan.Mapping.UnpackEdit(nil, u.Properties)}, []stored.Edge{u.Seen(plan.Catalog)})
		}
		if plan.later != nil && query.IsInOneSlice() {
			w.note = u.AppendTo(append(w.note[:0], ofEdge))
			plan.later.AskVertex(w.worker, query.From, query.Slice(), w.note)
			return nil
		}
		return batch.AddLarge(edgeUpdate{query, plan.Mapping.UnpackEdit(nil, slices.Clone(u.Properties))}, len(u.Properties))
	})
	if err != nil {
		return err
	}
	return batch.Finish()
}

func (w *updater) updateEdges(ctx context.Context, updates []edgeUpdate) error {
	queries := make([]stored.EdgeQuery, len(updates))
	for i, u := range updates {
		queries[i] = u.EdgeQuery
	}
	found, err := w.Graph.Edges(ctx, queries)
	if err != nil {
		return err
	}
	for i, u := range updates {
		if err := w.updateEdge(u, found[i]); err != nil {
			return err
		}
	}
	return nil
}

func (w *updater) updateEdge(u edgeUpdate, found []stored.Edge) error {
	if len(found) == 0 || found[0].Opaque { // it has changed since it was matched
		w.expected.Edge(u.EdgeQuery, u.Keys(), u.Values)
		w.expected.MarkUncertain()
		return nil
	}
	old := found[0]
	final, changed := rules.EdgeValues(old.Properties, u.Edit)
	element := store.Element{Vertex: u.From, Relation: u.Relation, Type: u.Label.ID, Target: u.To}
	w.observe(element, janus.OnEdge, u.Label.Name, u.Edit, old.Properties, final)
	// A half that has the job's time was written by an earlier command, which may have missed the other half.
	begun := old.Time == w.Timestamp
	if !changed && !begun {
		return nil
	}
	if old.Time > w.Now() {
		return fromTheFuture(fmt.Sprintf("an edge %q from the vertex %d", u.Label.Name, u.From))
	}
	w.expected.Edge(u.EdgeQuery, u.Keys(), u.Values)
	if old.Time > w.Timestamp { // our cells would lose, but for those in new columns
		w.expected.MarkUncertain()
		return nil
	}
	c := change.UpdateEdge(janus.Edge{Label: u.Label, Relation: u.Relation, Out: u.From, In: u.To, Properties: old.Properties}, final)
	if begun {
		c.Old = nil
	}
	w.noteTime(old.Time)
	w.changes.Edge(c)
	return nil
}
