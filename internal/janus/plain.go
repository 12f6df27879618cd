package janus

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"jgload/schema"
)

// Nearly all cells of a bulk load are of two plain kinds. They get the same bytes here as from their layout, in a few
// word-sized stores.

// maxWordID is the largest id whose variable-length forms fit a word.
const maxWordID = 1<<53 - 1

// word is up to eight bytes, from the top down.
type word struct {
	bits uint64
	size int
}

func lowBytes(n uint64, size int) word { return word{n << ((64 - 8*uint(size)) & 63), size} }

func backwardWord(n uint64) word {
	size := max(3, int(uint(bits.Len64(n)+2)/7)+1)
	w := lowBytes(spread(n), size)
	w.bits |= uint64(stopBit|(size-3)<<4) << 56
	return w
}

func unsignedWord(n uint64) word { return lowBytes(spread(n)|stopBit, int(uint(bits.Len64(n|1)+6)/7)) }

func (w word) appendTo(dst []byte) []byte {
	return binary.BigEndian.AppendUint64(dst, w.bits)[:len(dst)+w.size]
}

// IsPlain is true of a MULTI edge that has a cell at both ends, and nothing else.
func (edge *Edge) IsPlain() bool {
	return edge.Label.plain && len(edge.Properties) == 0 && edge.Out|edge.In|edge.Relation <= maxWordID
}

// IsPlain reports whether a label's edges are plain if they have no properties.
func (t *RelationType) IsPlain() bool { return t.plain }

// PlainEnd is what the cells of a label's plain edges have in common at one end.
type PlainEnd struct{ head word }

// PlainEnds returns a label's outgoing and incoming end.
func (t *RelationType) PlainEnds() [2]PlainEnd {
	heads := &t.layouts[0].headWords
	return [2]PlainEnd{{heads[out]}, {heads[in]}}
}

// Compare orders ends as their columns are ordered. Those of one end are in order of the other vertex, and then of the relation.
func (e PlainEnd) Compare(other PlainEnd) int { return cmp.Compare(e.head.bits, other.head.bits) }

// AppendCell appends an edge's cell at this end to a row.
func (e PlainEnd) AppendCell(dst []byte, otherID, relationID uint64) []byte {
	const room = 40
	head, other, relation := e.head, backwardWord(otherID), backwardWord(relationID)
	start := len(dst)
	if cap(dst)-start < room {
		dst = slices.Grow(dst, room)
	}
	cell := (*[room]byte)(dst[start : start+room])
	otherAt := 1 + head.size&15
	relationAt := otherAt + other.size&15
	end := relationAt + relation.size
	cell[0] = byte(end - 1)
	binary.BigEndian.PutUint64(cell[1:], head.bits)
	binary.BigEndian.PutUint64(cell[otherAt:], other.bits)
	binary.BigEndian.PutUint64(cell[relationAt:], relation.bits)
	cell[end] = 0
	return dst[:start+end+1]
}

// maxPlainValue keeps a cell's value short enough for a length of one byte.
const maxPlainValue = 0x7f - 1 - 8

// isPlainProperty is true of a short value of a SINGLE key that has one cell, and nothing else.
func isPlainProperty(p *Property) bool {
	return p.Key.plain && p.Meta == nil && len(p.Value) <= maxPlainValue && p.Relation <= maxWordID
}

func appendPlainProperty(dst []byte, p *Property) []byte {
	const room = 160
	start := len(dst)
	if cap(dst)-start < room {
		dst = slices.Grow(dst, room)
	}
	cell, head := (*[room]byte)(dst[start:start+room]), p.Key.layouts[0].headWords[out]
	cell[0] = byte(head.size)
	binary.BigEndian.PutUint64(cell[1:], head.bits)
	valueAt := 2 + head.size&7
	end := valueAt
	if p.Key.Type != schema.String {
		cell[end] = 0
		end++
	}
	end += copy(cell[end:], p.Value)
	relation := unsignedWord(p.Relation)
	binary.BigEndian.PutUint64(cell[end:], relation.bits)
	end += relation.size
	cell[valueAt-1] = byte(end - valueAt)
	return dst[:start+end]
}

// canBePlain tells whether a type's relations can be plain.
func (t *RelationType) canBePlain() bool {
	l := &t.layouts[0]
	if len(t.layouts) > 1 || len(l.sortKey)+len(l.signature) > 0 || len(l.heads[out]) > 7 {
		return false
	}
	if t.TypeName != "" {
		return l.arity[out] == one
	}
	return l.arity == [2]arity{many, many} && l.heads[out] != nil && l.heads[in] != nil
}
