package plan

import (
	"encoding/binary"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
)

// Part is what is stored of a plan at one time. It is the byte 'p', its changes as a field, and then records of fields:
//
//	'm' key, column, letter              a mark
//	'b' vertex id, label id, key, value  a bare vertex
//	's' table, row key, column           a cell of the sample
//
// A position of version 1 has the changes alone.
type Part struct {
	changes []byte // a plan of cells, or one for the server
	marks   []ledger.Cell
	bare    []bareVertex
	// sample is the sweeper's, of the cells that the server deletes.
	sample []deletedCell
}

// bareVertex is one that goes since it has nothing of anybody else's. It comes back if they have added something meanwhile.
type bareVertex struct {
	id, label uint64
	key       string
	value     []byte
}

type deletedCell struct {
	table       janus.Table
	key, column []byte
}

func (p Part) encode() []byte {
	out := janus.AppendField([]byte{ledger.PlanWithMore}, p.changes)
	add := func(kind byte, fields ...[]byte) {
		out = append(out, kind)
		for _, field := range fields {
			out = janus.AppendField(out, field)
		}
	}
	for _, mark := range p.marks {
		add('m', []byte(mark.Key), []byte(mark.Column), []byte(mark.Value))
	}
	for _, v := range p.bare {
		add('b', binary.BigEndian.AppendUint64(nil, v.id), binary.BigEndian.AppendUint64(nil, v.label), []byte(v.key), v.value)
	}
	for _, c := range p.sample {
		add('s', []byte{byte(c.table)}, c.key, c.column)
	}
	return out
}

// Decode reads one of a Plan's Parts.
func Decode(stored []byte) (p Part) {
	if len(stored) == 0 || stored[0] != ledger.PlanWithMore {
		return Part{changes: stored}
	}
	rest := stored[1:]
	next := func() (field []byte) {
		field, rest = janus.NextField(rest)
		return field
	}
	p.changes = next()
	for len(rest) > 0 {
		kind := rest[0]
		rest = rest[1:]
		switch kind {
		case 'm':
			p.marks = append(p.marks, ledger.Cell{Key: string(next()), Column: string(next()), Value: string(next())})
		case 'b':
			p.bare = append(p.bare, bareVertex{binary.BigEndian.Uint64(next()), binary.BigEndian.Uint64(next()), string(next()), next()})
		default:
			p.sample = append(p.sample, deletedCell{janus.Table(next()[0]), next(), next()})
		}
	}
	return p
}

// timeOfCells returns the timestamp of the changes, if they are cells.
func (p Part) timeOfCells() (at int64, ok bool) { return (&ledger.Sync{Plan: p.changes}).TimeOfCells() }
