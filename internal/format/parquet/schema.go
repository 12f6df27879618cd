package parquet

import (
	"strings"

	"github.com/parquet-go/parquet-go"
	meta "github.com/parquet-go/parquet-go/format"
)

type nodeKind uint8

const (
	leafNode nodeKind = iota
	structNode
	listNode // its one inner node is the element
	mapNode  // its one inner node is a struct of the key and the value
)

// node is a part of the file's schema, less the levels that only say that it is a list.
type node struct {
	kind   nodeKind
	name   string
	inner  []*node
	leaves []*parquet.Column // all that it contains

	present    int // the definition level from which it is not null
	filled     int // of a list or a map, the definition level from which it is not empty
	repetition int // of a list or a map, the repetition level of each element but the first
}

// newNode takes a column that repeats, outside of any list, for a list of its own.
func newNode(column *parquet.Column) *node {
	if !column.Repeated() {
		return newElement(column)
	}
	n := newRepeated(listNode, column, newElement(column))
	n.name, n.present = column.Name(), column.MaxDefinitionLevel()-1
	return n
}

func newElement(column *parquet.Column) *node {
	var n *node
	switch {
	case column.Leaf():
		n = &node{kind: leafNode, leaves: []*parquet.Column{column}}
	case isWrapper[*meta.ListType](column):
		repeated := column.Columns()[0]
		n = newRepeated(listNode, repeated, elementOf(repeated))
	case isWrapper[*meta.MapType](column) && len(column.Columns()[0].Columns()) == 2:
		repeated := column.Columns()[0]
		n = newRepeated(mapNode, repeated, newStruct(repeated))
	default:
		n = newStruct(column)
	}
	n.name, n.present = column.Name(), column.MaxDefinitionLevel()
	return n
}

func newStruct(group *parquet.Column) *node {
	n := &node{kind: structNode, name: group.Name()}
	for _, column := range group.Columns() {
		inner := newNode(column)
		n.inner = append(n.inner, inner)
		n.leaves = append(n.leaves, inner.leaves...)
	}
	return n
}

func newRepeated(kind nodeKind, repeated *parquet.Column, element *node) *node {
	return &node{
		kind: kind, inner: []*node{element}, leaves: element.leaves,
		filled: repeated.MaxDefinitionLevel(), repetition: repeated.MaxRepetitionLevel(),
	}
}

// elementOf follows the specification's rules for the lists of old writers, in which the repeated level is the element.
func elementOf(repeated *parquet.Column) *node {
	isElement := repeated.Name() == "array" || strings.HasSuffix(repeated.Name(), "_tuple")
	if isElement || len(repeated.Columns()) != 1 || repeated.Columns()[0].Repeated() {
		return newElement(repeated)
	}
	return newElement(repeated.Columns()[0])
}

// isWrapper reports whether a group has the logical type T, and one repeated column within it.
func isWrapper[T any](group *parquet.Column) bool {
	if len(group.Columns()) != 1 || !group.Columns()[0].Repeated() || group.Type().LogicalType() == nil {
		return false
	}
	_, ok := group.Type().LogicalType().Value.(T)
	return ok
}

// isSimple reports whether a node is one value, or a list of such.
func (n *node) isSimple() bool {
	return n.kind == leafNode || n.kind == listNode && n.inner[0].kind == leafNode
}

// path is a name by which a mapping can read a node.
type path struct {
	name string
	node *node
	// within is the outermost list or map that the node lies in, if any. The node then is simple, and gives all its values.
	within *node
}

// isColumn reports whether the path is one of those that between them cover a row once.
func (p path) isColumn() bool { return p.within == nil && p.node.kind != structNode }

// appendPaths calls the member b of a "a.b", also if a is a list of structs.
func appendPaths(paths []path, p path) []path {
	n := p.node
	if len(n.leaves) == 0 {
		return paths
	}
	if p.within == nil || n.isSimple() && p.name != paths[len(paths)-1].name { // a list of lists has its name already
		paths = append(paths, p)
	}
	switch {
	case n.isSimple():
	case n.kind == structNode:
		for _, inner := range n.inner {
			paths = appendPaths(paths, path{p.name + "." + inner.name, inner, p.within})
		}
	default:
		if p.within == nil {
			p.within = n
		}
		p.node = n.inner[0]
		if n.kind == mapNode {
			p.name += "." + p.node.name
		}
		paths = appendPaths(paths, p)
	}
	return paths
}
