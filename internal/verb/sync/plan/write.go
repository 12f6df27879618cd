package plan

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"jgload/internal/change"
	"jgload/internal/graph"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/sstable"
	"jgload/internal/store"
	"jgload/internal/work"
)

// cellWriter applies one plan of cells.
type cellWriter struct {
	graph   *graph.Graph
	space   *work.Space
	sweeper *erase.Sweeper
	time    int64
}

// apply writes before it deletes, and vertices before their index entries, so that readers miss little meanwhile.
func (w cellWriter) apply(ctx context.Context, c cellChanges) (detached int64, _ error) {
	deletions := erase.NewPlan(w.space)
	for key, upTo := range c.emptied {
		deletions.Add(0, erase.OwnVertices, store.Deletion{Time: upTo, Key: []byte(key)})
	}
	for table := range janus.Table(janus.Tables) {
		if err := w.write(ctx, table, c.written[table]); err != nil {
			return 0, err
		}
		for _, cell := range c.deleted[table] {
			if _, isEmptied := c.emptied[string(cell.key)]; table != janus.EdgeStore || !isEmptied {
				w.deleteCell(deletions, table, cell.key, cell.rest)
			}
		}
	}
	if err := deletions.Apply(ctx, w.graph.Writer); err != nil {
		return 0, err
	}
	return w.removeWithEdges(ctx, c.removed)
}

func (w cellWriter) deleteCell(deletions *erase.Plan, table janus.Table, key, column []byte) {
	if w.sweeper != nil {
		w.sweeper.Note(table, key, column)
	}
	deletions.Add(0, erase.StageOf(table), store.Deletion{Time: w.time - 1, Key: key, First: column, Last: column})
}

func (w cellWriter) write(ctx context.Context, table janus.Table, parts []rowPart) error {
	if len(parts) == 0 {
		return nil
	}
	type placed struct {
		token int64
		rowPart
	}
	rows := make([]placed, len(parts))
	for i, part := range parts {
		rows[i] = placed{sstable.Token(part.key), part}
	}
	slices.SortFunc(rows, func(a, b placed) int { return cmp.Or(cmp.Compare(a.token, b.token), bytes.Compare(a.key, b.key)) })
	drain := func(sink store.Sink) error {
		for i, row := range rows {
			if i == 0 || !bytes.Equal(row.key, rows[i-1].key) {
				sink.StartPartition(row.token, row.key)
			}
			sink.AddCells(row.rest)
		}
		return sink.Err()
	}
	// The writer's check for crashes is not needed, as a sync does not retry.
	_, err := w.graph.Writer.Write(ctx, store.Source{Part: store.Part{Table: table, Of: 1}, Time: w.time, Drain: drain})
	return err
}

// removeWithEdges deletes each row whole and last, so that until then a repeat finds the edges in it.
func (w cellWriter) removeWithEdges(ctx context.Context, vertices []uint64) (detached int64, _ error) {
	if len(vertices) == 0 {
		return 0, nil
	}
	elements := w.graph.Elements()
	deletions := erase.NewPlan(w.space)
	goes := map[uint64]bool{}
	for _, id := range vertices {
		goes[id] = true
		deletions.Add(0, erase.OwnVertices, store.Deletion{Time: w.time - 1, Key: elements.IDs.AppendRowKey(nil, id)})
	}
	encoder := change.NewEncoder(elements.IDs, change.Output{Delete: func(table janus.Table, key, column []byte) {
		if id, _ := elements.IDs.VertexOf(key); table == janus.GraphIndex || !goes[id] {
			w.deleteCell(deletions, table, key, column)
		}
	}})
	var unreadable error
	err := elements.EachEdgeIn(ctx, vertices, stored.AllEdges, func(id uint64, r *janus.Relation, c *store.Cell) {
		switch found := stored.ReadEdge(elements.Decoder, r, c); {
		case found.Opaque:
			unreadable = work.Refuse("the vertex %d is to go, but jgload cannot read its edge %q; drop that edge through Gremlin", id, r.Type.Name)
		case !r.Incoming || !goes[r.Other]:
			detached++
			from, to := stored.Ends(id, r)
			encoder.Edge(change.Edge{Old: &janus.Edge{Label: r.Type, Relation: r.ID, Out: from, In: to, Properties: found.Properties}})
		}
	})
	if err != nil {
		return 0, err
	}
	if unreadable != nil {
		return 0, unreadable
	}
	return detached, deletions.Apply(ctx, w.graph.Writer)
}
