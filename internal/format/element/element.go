// Package element is what GraphSON, GraphML, GEXF, GML and supplied records share. Their decoders read a file from its
// start and make Elements, which hold all values as text; the Grammar parses those on many cores.
package element

import (
	"encoding/binary"
	"fmt"

	"jgload/internal/format"
	"jgload/parsers"
)

// Element is a vertex or an edge with all values as text. A decoder passes it to the workers as an item: each field below
// in turn, a number as a uvarint and a text after its length. The copy of a program's records stores such items, so
// their form is fixed.
type Element struct {
	Kind          parsers.Kind
	Line          int64
	Text, problem []byte
	ID, From, To  []byte // an edge's id may be empty
	Labels        [][]byte
	Values        []Value
	bothWays      bool // the edge is followed by its reverse; the item has this as a bit of Kind

	// These are not part of the item.
	Direction Direction // of an edge of a Document
	size      int       // of the values' texts
	kept      []byte
}

const bothWaysBit = 1 << 6

// Value is a value of one of the file's columns.
type Value struct {
	Column int
	Text   []byte
}

// Add makes the element a bad record once it is full. A default or a meta-property may be added many times, so the
// size of the element's own text is no bound.
func (e *Element) Add(v Value) {
	e.size += len(v.Text)
	if len(e.Values) == format.MaxValues || e.IsBeyondLimits() {
		e.Failf("the record is beyond the limits of %d values and %d MiB", format.MaxValues, format.MaxRecordSize>>20)
		e.size = format.MaxRecordSize + 1
		return
	}
	e.Values = append(e.Values, v)
}

// IsBeyondLimits reports whether the element takes no more values.
func (e *Element) IsBeyondLimits() bool { return e.size > format.MaxRecordSize }

// Reset starts the next element, and keeps the buffers.
func (e *Element) Reset(kind parsers.Kind, line int64) {
	*e = Element{Kind: kind, Line: line, Text: e.Text[:0], Labels: e.Labels[:0], Values: e.Values[:0], kept: e.kept[:0]}
}

// Keep returns a copy of text that is valid until Reset. An element that is beyond the limits keeps no more.
func (e *Element) Keep(text []byte) []byte {
	if e.IsBeyondLimits() {
		return nil
	}
	start := len(e.kept)
	e.kept = append(e.kept, text...)
	return e.kept[start:len(e.kept):len(e.kept)]
}

// Place returns what the element's values are on.
func (e *Element) Place() format.Place {
	if e.Kind == parsers.Edge {
		return format.OnEdge
	}
	return format.OnVertex
}

// Failf makes the element a bad record. The first cause stands.
func (e *Element) Failf(format string, args ...any) {
	if len(e.problem) == 0 {
		e.problem = fmt.Appendf(nil, format, args...)
	}
}

// AppendTo adds the element as an item.
func (e *Element) AppendTo(item []byte) []byte {
	kind := byte(e.Kind)
	if e.bothWays {
		kind |= bothWaysBit
	}
	item = binary.AppendUvarint(append(item, kind), uint64(e.Line))
	for _, text := range [...][]byte{e.Text, e.problem, e.ID, e.From, e.To} {
		item = format.AppendText(item, text)
	}
	item = binary.AppendUvarint(item, uint64(len(e.Labels)))
	for _, label := range e.Labels {
		item = format.AppendText(item, label)
	}
	item = binary.AppendUvarint(item, uint64(len(e.Values)))
	for _, v := range e.Values {
		tag := uint64(v.Column) << 1 // the stored form has a spare bit
		item = format.AppendText(binary.AppendUvarint(item, tag), v.Text)
	}
	return item
}

func (e *Element) read(in *format.Items) {
	kind := in.Number()
	e.Kind = parsers.Kind(kind &^ bothWaysBit)
	e.bothWays = kind&bothWaysBit != 0
	e.Line = int64(in.Number())
	e.Text = in.Text()
	e.problem = in.Text()
	e.ID = in.Text()
	e.From = in.Text()
	e.To = in.Text()
	e.Labels, e.Values = e.Labels[:0], e.Values[:0]
	for range in.Number() {
		e.Labels = append(e.Labels, in.Text())
	}
	for range in.Number() {
		tag := in.Number()
		e.Values = append(e.Values, Value{Column: int(tag >> 1), Text: in.Text()})
	}
}
