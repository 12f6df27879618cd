package mirror

import (
	"encoding/binary"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
)

// part is what is stored of a plan at one time. It is the byte 'p', its changes as a field, and then records of fields:
//
//	'm' key, column, letter              a mark
//	'b' vertex id, label id, key, value  a bare vertex
//	's' table, row key, column           a cell of the sample
//
// A position of version 1 has the changes alone.
type part struct {
	changes []byte // a plan of cells, or one for the server
	marks   []ledger.Cell
	bare    []bareVertex
	// sample is the sweeper's, of the cells that the server deletes.
	sample []deletedCell
}

const partKind = 'p'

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

func (p part) encode() []byte {
	out := janus.AppendField([]byte{partKind}, p.changes)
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

func decodePart(stored []byte) (p part) {
	if len(stored) == 0 || stored[0] != partKind {
		return part{changes: stored}
	}
	rest := stored[1:]
	next := func() (field []byte) {
		field, rest = janus.NextField(rest)
		return field
	}
	for p.changes = next(); len(rest) > 0; {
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

// TimeOfCells returns the timestamp of a stored part, if it is one of cells.
func TimeOfCells(stored []byte) (at int64, ok bool) { return timeOfCells(decodePart(stored).changes) }
