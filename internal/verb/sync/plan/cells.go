package plan

import (
	"encoding/binary"
	"time"

	"jgload/internal/change"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
)

// A plan of cells is the byte 'c', its timestamp in 8 bytes, and then records, each a kind, a table and one field:
//
//	'w' a row key, a column and a value as fields      is written
//	'd' a row key as a field, then a column            is deleted, just before the timestamp
//	'x' a vertex's id in 8 bytes                       is deleted, with both halves of the edges that it then has
//	'y' a time in 8 bytes, then a vertex's row key     loses its cells up to that time, so that what others add stays
const cellHeaderSize = 9

// Clock gives each plan of cells a later timestamp than the one before.
type Clock struct {
	Settings janus.Settings
	// Last is the timestamp of the latest plan of the sync or of a partner.
	Last int64
}

// next makes even a plan's deletions later than the newest cell that it replaces, whatever the machines' clocks have done.
func (c *Clock) next(newest int64) int64 {
	c.Last = max(c.Settings.WriteTime(time.Now()), (max(c.Last, newest)+2)|1)
	return c.Last
}

type cellForm struct {
	layout  janus.IDLayout
	clock   *Clock
	encoder *change.Encoder
	records []byte // to which the encoder appends
}

func newCellForm(layout janus.IDLayout, clock *Clock) *cellForm {
	f := &cellForm{layout: layout, clock: clock}
	f.encoder = change.NewEncoder(layout, change.Output{
		Write: func(table janus.Table, row []byte) { f.add('w', table, row) },
		Delete: func(table janus.Table, key, column []byte) {
			f.add('d', table, append(janus.AppendField(nil, key), column...))
		},
	})
	return f
}

func (f *cellForm) add(kind byte, table janus.Table, field []byte) {
	f.records = janus.AppendField(append(f.records, kind, byte(table)), field)
}

func (f *cellForm) edge(records []byte, c change.Edge) []byte {
	f.records = records
	f.encoder.Edge(c)
	return f.records
}

func (f *cellForm) removeVertex(records []byte, r Removal) []byte {
	f.records = records
	f.encoder.VertexEntries(change.Vertex{Old: r.Old})
	if r.WithEdges {
		f.add('x', janus.EdgeStore, binary.BigEndian.AppendUint64(nil, r.Old.ID))
		return f.records
	}
	upTo := max(r.Newest, f.clock.Last) // which covers the sync's own deletions in the row too
	f.add('y', janus.EdgeStore, f.layout.AppendRowKey(binary.BigEndian.AppendUint64(nil, uint64(upTo)), r.Old.ID))
	return f.records
}

func (f *cellForm) vertices(records []byte, changes []change.Vertex) []byte {
	f.records = records
	for _, c := range changes {
		f.encoder.Vertex(c)
	}
	return f.records
}

func (f *cellForm) header(newest int64) []byte {
	return binary.BigEndian.AppendUint64([]byte{ledger.PlanOfCells}, uint64(f.clock.next(newest)))
}

// cellChanges is the records of a plan of cells, by what they do.
type cellChanges struct {
	written, deleted [janus.Tables][]rowPart
	emptied          map[string]int64 // the time for each row key
	removed          []uint64
}

// rowPart has cells to write, or one column to delete.
type rowPart struct{ key, rest []byte }

func readCellChanges(records []byte) cellChanges {
	c := cellChanges{emptied: map[string]int64{}}
	for len(records) > 0 {
		kind := records[0]
		table := janus.Table(records[1])
		var field []byte
		field, records = janus.NextField(records[2:])
		switch kind {
		case 'x':
			c.removed = append(c.removed, binary.BigEndian.Uint64(field))
		case 'y':
			c.emptied[string(field[8:])] = int64(binary.BigEndian.Uint64(field))
		case 'w':
			key, cells := janus.NextField(field)
			c.written[table] = append(c.written[table], rowPart{key, cells})
		default:
			key, column := janus.NextField(field)
			c.deleted[table] = append(c.deleted[table], rowPart{key, column})
		}
	}
	return c
}
