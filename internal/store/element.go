package store

import (
	"cmp"
	"encoding/binary"
	"strconv"
	"strings"
)

// Element is the id of a vertex, or of one of its properties or outgoing edges.
type Element struct {
	Vertex uint64
	// Relation and Type, which is the key or the label, are 0 for a vertex. Target is set only for an edge.
	Relation, Type, Target uint64
}

// AppendTo appends the form in which an element waits in a spill stream.
func (e Element) AppendTo(dst []byte) []byte {
	for _, id := range [...]uint64{e.Vertex, e.Relation, e.Type, e.Target} {
		dst = binary.BigEndian.AppendUint64(dst, id)
	}
	return dst
}

// NextElement is the inverse of AppendTo.
func NextElement(record []byte) (_ Element, rest []byte) {
	id := func(i int) uint64 { return binary.BigEndian.Uint64(record[8*i:]) }
	return Element{Vertex: id(0), Relation: id(1), Type: id(2), Target: id(3)}, record[4*8:]
}

// DocumentID tells the element from the others in a mixed index.
func (e Element) DocumentID() uint64 { return cmp.Or(e.Relation, e.Vertex) }

// nameBase is that of the numbers in a document's name.
const nameBase = 36

// AppendName appends what a mixed index calls the element's document: the id of a vertex, or those of an edge, its source,
// its label and its target.
func (e Element) AppendName(dst []byte) []byte {
	dst = strconv.AppendUint(dst, e.DocumentID(), nameBase)
	if e.Relation == 0 {
		return dst
	}
	for _, id := range [...]uint64{e.Vertex, e.Type, e.Target} {
		if id != 0 {
			dst = strconv.AppendUint(append(dst, '-'), id, nameBase)
		}
	}
	return dst
}

// ElementNamed is the inverse of AppendName. A String id starts with a capital letter, and is read as 0.
func ElementNamed(name string) Element {
	var ids [4]uint64
	numbers := strings.SplitN(name, "-", len(ids))
	for i, number := range numbers {
		if id, err := strconv.ParseUint(number, nameBase, 64); err == nil && number == strings.ToLower(number) {
			ids[i] = id
		}
	}
	if len(numbers) == 1 || ids[0] == 0 {
		return Element{Vertex: ids[0]}
	}
	return Element{Relation: ids[0], Vertex: ids[1], Type: ids[2], Target: ids[3]}
}
