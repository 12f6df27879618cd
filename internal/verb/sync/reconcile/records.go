package reconcile

import (
	"bytes"
	"encoding/binary"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/work"
)

// A record is its pass, a vertex's name as a field, a kind, and then:
//
//	's'       the vertex's id, if a scan has found it
//	'n'       the flags of a mention, and its values
//	'o', 'i'  the label of an outgoing or incoming link, the name of its other end, and its values
const (
	isStored, isMention    = 's', 'n'
	isOutgoing, isIncoming = 'o', 'i'

	linkedFlag, rowFlag = 1, 2
)

// The passes, in their order.
const (
	vertexPass byte = iota // the vertices, with their values
	edgePass
	orphanPass // the vertices that only those edges kept
)

// records sorts what the graph has and what the rows give, by pass and then by vertex.
type records struct {
	*spill.Sorter
	count int64
}

func newRecords(space *work.Space) *records {
	order := spill.Order{Rank: func(record []byte) uint64 { return uint64(record[0]) }, Compare: bytes.Compare}
	return &records{Sorter: space.NewSorter(order, space.Area)}
}

func (r *records) add(pass byte, n facts.Name, kind byte, rest []byte) {
	r.count++
	r.Add(append(append(appendName([]byte{pass}, n), kind), rest...))
}

// addVertex has a pass look at a vertex. The id is 0 if it is not known.
func (r *records) addVertex(pass byte, n facts.Name, id uint64) {
	var rest []byte
	if id != 0 {
		rest = binary.BigEndian.AppendUint64(nil, id)
	}
	r.add(pass, n, isStored, rest)
}

func (r *records) addMention(m facts.Mention) {
	var flags byte
	if m.IsLinked {
		flags |= linkedFlag
	}
	if m.IsTheRow {
		flags |= rowFlag
	}
	r.add(vertexPass, m.Name, isMention, append([]byte{flags}, m.Packed...))
}

func (r *records) addLink(l facts.Link, kind byte) {
	near, far := l.From.Name, l.To.Name
	if kind == isIncoming {
		near, far = far, near
	}
	r.add(edgePass, near, kind, append(appendName(janus.AppendField(nil, []byte(l.Label)), far), l.Packed...))
}

func appendName(dst []byte, n facts.Name) []byte {
	field := janus.AppendField(binary.AppendUvarint(nil, uint64(n.Slot)), []byte(n.Label))
	return janus.AppendField(dst, append(field, n.Key...))
}

func nextName(record []byte) (facts.Name, []byte) {
	field, rest := janus.NextField(record)
	slot, n := binary.Uvarint(field)
	label, key := janus.NextField(field[n:])
	return facts.Name{Slot: int(slot), Label: string(label), Key: string(key)}, rest
}

// entry is the records of one vertex in one pass: what all rows together give it.
type entry struct {
	name facts.Name
	// stored has the ids of up to two vertices that a scan has found under the name.
	stored []uint64
	facts.Row
	incoming []facts.Link
}

// id is 0 unless a scan has found just one vertex.
func (e *entry) id() uint64 {
	if len(e.stored) != 1 {
		return 0
	}
	return e.stored[0]
}

func (e *entry) add(kind byte, rest []byte) {
	switch kind {
	case isStored:
		if len(rest) > 0 && len(e.stored) < 2 {
			e.stored = append(e.stored, binary.BigEndian.Uint64(rest))
		}
	case isMention:
		m := facts.Mention{Name: e.name, IsLinked: rest[0]&linkedFlag != 0, IsTheRow: rest[0]&rowFlag != 0, Packed: rest[1:]}
		// Millions of rows may name one vertex, mostly in the same way and with no values.
		isLike := func(last facts.Mention) bool { return m.IsLinked == last.IsLinked && m.IsTheRow == last.IsTheRow }
		if len(e.Mentions) == 0 || len(m.Packed) > 0 || !isLike(e.Mentions[len(e.Mentions)-1]) {
			e.Mentions = append(e.Mentions, m)
		}
	default:
		label, rest := janus.NextField(rest)
		other, packed := nextName(rest)
		near, far := facts.Mention{Name: e.name}, facts.Mention{Name: other}
		if kind == isOutgoing {
			e.Links = append(e.Links, facts.Link{Label: string(label), From: near, To: far, Packed: packed})
		} else {
			e.incoming = append(e.incoming, facts.Link{Label: string(label), From: far, To: near, Packed: packed})
		}
	}
}
