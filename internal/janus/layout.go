package janus

import (
	"encoding/binary"
	"slices"

	"jgload/schema"
)

// arity is how many relations of one type a vertex may have at one end. It decides what the column must tell apart.
type arity uint8

const (
	many       arity = iota // MULTI and LIST: the column holds the relation id
	onePerPeer              // the column holds the other vertex, or a SET's value
	one                     // the column is the head alone
)

// The ends of an edge. A property has only the first.
const (
	out = iota
	in
)

// layout is how relations of one type, or their copies in one vertex-centric index, become cells.
type layout struct {
	heads      [2][]byte // nil at an end that has no cell
	headWords  [2]word   // the same, if they fit
	arity      [2]arity
	sortKey    []*RelationType
	descending bool
	signature  []*RelationType
}

// aritiesOf takes a key's cardinality or a label's multiplicity.
func aritiesOf(name string) [2]arity {
	switch name {
	case "SINGLE":
		return [2]arity{one}
	case "SET":
		return [2]arity{onePerPeer}
	case "SIMPLE":
		return [2]arity{onePerPeer, onePerPeer}
	case "MANY2ONE":
		return [2]arity{one, onePerPeer}
	case "ONE2MANY":
		return [2]arity{onePerPeer, one}
	case "ONE2ONE":
		return [2]arity{one, one}
	}
	return [2]arity{many, many}
}

// HasRoomForOne reports whether a label's cells have room for only one edge at an end of a vertex. With schema.Both, it
// reports whether they have room for many there, but for only one between two vertices.
func (t *RelationType) HasRoomForOne(end schema.Direction) bool {
	arities := aritiesOf(t.Multiplicity)
	switch end {
	case schema.Out:
		return arities[out] == one
	case schema.In:
		return arities[in] == one
	}
	return arities == [2]arity{onePerPeer, onePerPeer}
}

func newLayout(t *RelationType, edge, isCopy bool, keys keysByID) (l layout, err error) {
	l.sortKey, err = keys.all(t.SortKeyIDs)
	if err != nil {
		return l, err
	}
	l.signature, err = keys.all(t.SignatureIDs)
	if err != nil {
		return l, err
	}
	for _, key := range l.sortKey {
		key.SortWidth = max(key.SortWidth, len(l.sortKey))
	}
	l.descending = t.SortOrder == "DESC"
	switch {
	case isCopy:
	case edge:
		l.arity = aritiesOf(t.Multiplicity)
	default:
		l.arity = aritiesOf(t.Cardinality)
	}
	if t.Direction != "IN" {
		l.heads[out] = head(t.ID, edge, isCopy, false)
	}
	if edge && t.Direction != "OUT" {
		l.heads[in] = head(t.ID, edge, isCopy, true)
	}
	for end, head := range l.heads {
		var padded [8]byte
		l.headWords[end].size = copy(padded[:], head)
		l.headWords[end].bits = binary.BigEndian.Uint64(padded[:])
	}
	return l, nil
}

func (l *layout) appendSortKey(dst []byte, properties []Property) []byte {
	start := len(dst)
	for _, key := range l.sortKey {
		dst = appendOrdered(dst, key.Type, valueOf(properties, key))
	}
	if l.descending {
		invert(dst[start:])
	}
	return dst
}

// appendTail writes the properties that the column does not hold. They must be in order of key id.
func (l *layout) appendTail(dst []byte, properties []Property) []byte {
	for _, key := range l.signature {
		dst = appendNullable(dst, key.Type, valueOf(properties, key))
	}
	for _, p := range properties {
		if !slices.Contains(l.sortKey, p.Key) && !slices.Contains(l.signature, p.Key) {
			dst = appendNullable(appendUnsigned(dst, p.Key.ID>>4), p.Key.Type, p.Value)
		}
	}
	return dst
}

func valueOf(properties []Property, key *RelationType) []byte {
	for i := range properties {
		if properties[i].Key == key {
			return properties[i].Value
		}
	}
	return nil
}

// propertyCell appends one vertex property as a cell of a Row.
func (l *layout) propertyCell(dst []byte, p *Property) []byte {
	dst, column := openField(dst)
	dst = append(dst, l.heads[out]...)
	switch l.arity[out] {
	case onePerPeer:
		dst = appendNullable(dst, p.Key.Type, p.Value)
	case many:
		dst = appendBackward(l.appendSortKey(dst, p.Meta.List()), p.Relation)
	}
	dst, value := openField(closeField(dst, column))
	if l.arity[out] != onePerPeer {
		dst = appendNullable(dst, p.Key.Type, p.Value)
	}
	if l.arity[out] != many {
		dst = appendUnsigned(dst, p.Relation)
	}
	if len(l.signature) > 0 || p.Meta != nil {
		dst = l.appendTail(dst, p.Meta.List())
	}
	return closeField(dst, value)
}

// edgeCell appends one end of an edge as a cell of a Row.
func (l *layout) edgeCell(dst []byte, end int, other, relation uint64, properties []Property) []byte {
	dst, column := openField(dst)
	dst = append(dst, l.heads[end]...)
	switch l.arity[end] {
	case onePerPeer:
		dst = appendBackward(dst, other)
	case many:
		if len(l.sortKey) > 0 {
			dst = l.appendSortKey(dst, properties)
		}
		dst = appendBackward(appendBackward(dst, other), relation)
	}
	dst, value := openField(closeField(dst, column))
	if l.arity[end] == one {
		dst = appendUnsigned(dst, other)
	}
	if l.arity[end] != many {
		dst = appendUnsigned(dst, relation)
	}
	if len(properties)+len(l.signature) > 0 {
		dst = l.appendTail(dst, properties)
	}
	return closeField(dst, value)
}

// HasCopies reports whether a vertex-centric index holds a copy of each relation of the type.
func (t *RelationType) HasCopies() bool { return len(t.layouts) > 1 }

// Head starts the columns of a key's properties, or of a label's edges at one end. It is nil if that end has no cells.
func (t *RelationType) Head(end schema.Direction) []byte {
	if end == schema.In {
		return t.layouts[0].heads[in]
	}
	return t.layouts[0].heads[out]
}

// EdgePrefix starts the columns, in the source's row, of the edges that may lead to target.
func (t *RelationType) EdgePrefix(target uint64) []byte {
	l := &t.layouts[0]
	if l.arity[out] == one || len(l.sortKey) > 0 {
		return l.heads[out]
	}
	return appendBackward(slices.Clone(l.heads[out]), target)
}

// EdgeColumn is EdgePrefix, narrowed to the edge with a relation id unless that is 0.
func (t *RelationType) EdgeColumn(target, relation uint64) []byte {
	l := &t.layouts[0]
	if relation == 0 || l.arity[out] != many || len(l.sortKey) > 0 {
		return t.EdgePrefix(target)
	}
	return appendBackward(t.EdgePrefix(target), relation)
}
