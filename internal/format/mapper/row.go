package mapper

import (
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/schema"
)

// Row is the row that is being mapped. A format resets it, and for each of the mapper's names adds the values and ends the field.
type Row struct {
	// values are Untyped if they are text. Those of field i end at ends[i].
	values []janus.Value
	ends   []int
	arrays []int // the fields whose values came in an array

	vertices   []rowVertex
	edges      []rowEdge
	properties []format.Property
	listed     []int
}

type rowVertex struct {
	format.Endpoint
	present, linked bool
	properties      []format.Property
}

type rowEdge struct {
	from, to   int
	label      []byte
	properties []format.Property
}

func (r *Row) Reset() {
	r.values = r.values[:0]
	r.ends = r.ends[:0]
	r.arrays = r.arrays[:0]
}

// AddText adds a value that is yet to be parsed.
func (r *Row) AddText(text []byte) { r.Add().Bytes = text }

// Add adds a value for the caller to set.
func (r *Row) Add() *janus.Value {
	r.values = slices.Grow(r.values, 1)[:len(r.values)+1]
	return value.Reset(&r.values[len(r.values)-1], schema.Untyped)
}

// DropLast takes back the last value.
func (r *Row) DropLast() { r.values = r.values[:len(r.values)-1] }

// MarkArray says that the values of the field came in an array. It is called before EndField.
func (r *Row) MarkArray() { r.arrays = append(r.arrays, len(r.ends)) }

func (r *Row) EndField() { r.ends = append(r.ends, len(r.values)) }

// listedColumns returns those of the bindings that have values from an array. They are valid until the next call.
func (r *Row) listedColumns(bindings []binding) []int {
	r.listed = r.listed[:0]
	for i := 0; i < len(bindings) && len(r.arrays) > 0; i++ {
		if b := &bindings[i]; slices.Contains(r.arrays, b.field) && len(r.Field(b.field)) > 0 {
			r.listed = append(r.listed, b.column)
		}
	}
	return r.listed
}

// Field returns the values of a field that has ended.
func (r *Row) Field(i int) []janus.Value {
	if i == 0 {
		return r.values[:r.ends[0]]
	}
	return r.values[r.ends[i-1]:r.ends[i]]
}
