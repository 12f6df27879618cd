package mirror

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"time"

	"jgload/internal/change"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/sstable"
	"jgload/internal/store"
	"jgload/internal/work"
)

// A plan of cells is the byte 'c', its timestamp in 8 bytes, and then records, each a kind, a table and one field:
//
//	'w' a row key, a column and a value as fields      is written
//	'd' a row key as a field, then a column            is deleted, just before the timestamp
//	'x' a vertex's id in 8 bytes                       is deleted, with both halves of the edges that it then has
//	'y' a time in 8 bytes, then a vertex's row key     loses its cells up to that time, so that what others add stays
const cellPlan = 'c'

func timeOfCells(changes []byte) (at int64, ok bool) {
	if len(changes) == 0 || changes[0] != cellPlan {
		return 0, false
	}
	return int64(binary.BigEndian.Uint64(changes[1:])), true
}

type cellWriter struct {
	m       *Mirror
	encoder *change.Encoder
	plan    []byte
}

func (m *Mirror) newCellWriter() *cellWriter {
	w := &cellWriter{m: m}
	w.encoder = change.NewEncoder(m.graph.IDs, change.Output{
		Write: func(table janus.Table, row []byte) { w.add('w', table, row) },
		Delete: func(table janus.Table, key, column []byte) {
			w.add('d', table, append(janus.AppendField(nil, key), column...))
		},
	})
	return w
}

func (w *cellWriter) add(kind byte, table janus.Table, field []byte) {
	w.plan = janus.AppendField(append(w.plan, kind, byte(table)), field)
}

func (w *cellWriter) removeEdge(e *edge) { w.encoder.Edge(e.asChange()) }

func (w *cellWriter) edge(e *edge) { w.encoder.Edge(e.asChange()) }

func (w *cellWriter) removeVertex(v *vertex, _ *janus.RelationType, rowTime int64) {
	w.encoder.VertexEntries(v.asChange())
	if v.withEdges {
		w.add('x', janus.EdgeStore, binary.BigEndian.AppendUint64(nil, v.id))
	} else {
		w.add('y', janus.EdgeStore, w.m.graph.IDs.AppendRowKey(binary.BigEndian.AppendUint64(nil, uint64(rowTime)), v.id))
	}
}

func (w *cellWriter) vertices(changed []*vertex) {
	for _, v := range changed {
		c := v.asChange()
		if c.Old == nil {
			c.New.ExistsRelation = w.m.newID(janus.RelationIDs)
			c.New.LabelRelation = w.m.newID(janus.RelationIDs)
		}
		w.encoder.Vertex(c)
	}
}

func (w *cellWriter) records() *[]byte { return &w.plan }

func (w *cellWriter) header(newest int64) []byte {
	// Even its deletions must be later than what it replaces, whatever the clocks have done.
	w.m.Time = max(w.m.info.Settings.WriteTime(time.Now()), (max(w.m.Time, newest)+2)|1)
	return binary.BigEndian.AppendUint64([]byte{cellPlan}, uint64(w.m.Time))
}

// applyCells writes before it deletes, and vertices before their index entries, so that readers miss little meanwhile.
func (m *Mirror) applyCells(ctx context.Context, at int64, records []byte) (detached int64, err error) {
	if m.Writer == nil {
		return 0, work.Refuse("a sync has left changes to be written to Cassandra itself; run once without --engine gremlin and --server-only")
	}
	deletions := erase.NewPlan(m.Space)
	var written, deleted [janus.Tables][]tokenRow
	var removed []uint64
	emptied := map[string]bool{}
	for len(records) > 0 {
		kind, table := records[0], janus.Table(records[1])
		var field []byte
		field, records = janus.NextField(records[2:])
		switch kind {
		case 'x':
			removed = append(removed, binary.BigEndian.Uint64(field))
		case 'y':
			emptied[string(field[8:])] = true
			deletions.Add(0, erase.OwnVertices, store.Deletion{Time: int64(binary.BigEndian.Uint64(field)), Key: field[8:]})
		case 'w':
			key, cells := janus.NextField(field)
			written[table] = append(written[table], tokenRow{sstable.Token(key), key, cells})
		default:
			key, column := janus.NextField(field)
			deleted[table] = append(deleted[table], tokenRow{key: key, cells: column})
		}
	}
	for table := range janus.Table(janus.Tables) {
		if err := m.writeRows(ctx, table, at, written[table]); err != nil {
			return 0, err
		}
		for _, cell := range deleted[table] {
			if table != janus.EdgeStore || !emptied[string(cell.key)] {
				m.deleteCell(deletions, table, at, cell.key, cell.cells)
			}
		}
	}
	if err := deletions.Apply(ctx, m.Writer); err != nil {
		return 0, err
	}
	return m.removeVertices(ctx, at, removed)
}

func (m *Mirror) deleteCell(deletions *erase.Plan, table janus.Table, at int64, key, column []byte) {
	m.Sweeper.Note(table, key, column)
	deletions.Add(0, erase.StageOf(table), store.Deletion{Time: at - 1, Key: key, First: column, Last: column})
}

type tokenRow struct {
	token      int64
	key, cells []byte
}

func (m *Mirror) writeRows(ctx context.Context, table janus.Table, at int64, rows []tokenRow) error {
	if len(rows) == 0 {
		return nil
	}
	slices.SortFunc(rows, func(a, b tokenRow) int { return cmp.Or(cmp.Compare(a.token, b.token), slices.Compare(a.key, b.key)) })
	// The engine's check for crashes is not needed, as the session does not retry.
	_, err := m.Writer.Write(ctx, store.Source{Part: store.Part{Table: table, Of: 1}, Time: at, Drain: func(sink store.Sink) error {
		for i, row := range rows {
			if i == 0 || !slices.Equal(row.key, rows[i-1].key) {
				sink.StartPartition(row.token, row.key)
			}
			sink.AddCells(row.cells)
		}
		return sink.Err()
	}})
	return err
}

// removeVertices deletes each row whole and last, so that until then a repeat finds the edges in it.
func (m *Mirror) removeVertices(ctx context.Context, at int64, vertices []uint64) (detached int64, err error) {
	if len(vertices) == 0 {
		return 0, nil
	}
	deletions, goes := erase.NewPlan(m.Space), map[uint64]bool{}
	for _, id := range vertices {
		goes[id] = true
		deletions.Add(0, erase.OwnVertices, store.Deletion{Time: at - 1, Key: m.graph.IDs.AppendRowKey(nil, id)})
	}
	encoder := change.NewEncoder(m.graph.IDs, change.Output{Delete: func(table janus.Table, key, column []byte) {
		if id, _ := m.graph.IDs.VertexOf(key); table == janus.GraphIndex || !goes[id] {
			m.deleteCell(deletions, table, at, key, column)
		}
	}})
	var opaque error
	if err := m.eachEdge(ctx, vertices, allEdges, func(id uint64, r *janus.Relation, c *store.Cell) {
		if found := stored.ReadEdge(m.graph.Decoder, r, c); found.Opaque {
			opaque = work.Refuse("the vertex %d is to go, but jgload cannot read its edge %q; drop that edge through Gremlin", id, r.Type.Name)
		} else if !r.Incoming || !goes[r.Other] {
			detached++
			encoder.Edge(change.Edge{Old: pairOf(id, r).with(r.ID, found.Properties)})
		}
	}); err != nil || opaque != nil {
		return 0, cmp.Or(err, opaque)
	}
	return detached, deletions.Apply(ctx, m.Writer)
}
