package gml

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/value"
	"jgload/parsers"
	"jgload/schema"
)

// listMarker is what NetworkX writes before the value of a list that has only one.
const listMarker = "_networkx_list_start"

// field is a value of the current record.
type field struct {
	column int
	typ    schema.Type
	text   []byte
	marked bool
}

// readValue takes the value of the key that ends r.name. The keys in a list extend that name.
func (r *reader) readValue() {
	s := r.s
	switch {
	case s.token == listStart:
		outer := len(r.name)
		for key := range s.pairs {
			r.name = append(append(r.name[:outer], '.'), key...)
			r.readValue()
		}
	case len(r.values)+len(r.marked) >= format.MaxValues:
		r.e.Failf("%v", format.ErrManyValues)
	case s.token == quoted && string(s.text) == listMarker:
		r.mark()
	default:
		r.values = append(r.values, field{column: r.column(), typ: r.typeOfValue(), text: r.e.Keep(s.text), marked: r.isMarked()})
	}
}

// mark notes that the current name is that of a list. The marks that its value cannot be inside are over.
func (r *reader) mark() {
	r.marked = slices.DeleteFunc(r.marked, func(name string) bool { return !r.isInside(name) || name == string(r.name) })
	r.marked = append(r.marked, string(r.name))
}

func (r *reader) isMarked() bool { return slices.ContainsFunc(r.marked, r.isInside) }

// isInside reports whether the current name is the given one, or extends it.
func (r *reader) isInside(name string) bool {
	rest, ok := bytes.CutPrefix(r.name, []byte(name))
	return ok && (len(rest) == 0 || rest[0] == '.')
}

func (r *reader) column() int {
	// GML declares no types, so those of the graph come first.
	column := format.Column{Name: value.Borrow(r.name), On: r.e.Place(), Weak: true}
	if column.Name == "label" {
		column.Name = format.CaptionProperty
		return r.out.MadeColumn(column, r.e.Line)
	}
	return r.out.Column(column, r.e.Line)
}

func (r *reader) typeOfValue() schema.Type {
	switch {
	case r.s.token == quoted || string(r.name) == "label":
		return schema.String
	case value.IsAnyOf(r.s.text, "true", "false"):
		return schema.Boolean
	}
	return element.NumberType(r.s.text)
}

// addValues gives the record its values. Those that share a name are a list.
func (r *reader) addValues() {
	slices.SortStableFunc(r.values, func(a, b field) int { return a.column - b.column })
	for rest := r.values; len(rest) > 0; {
		size := 1
		for size < len(rest) && rest[size].column == rest[0].column {
			size++
		}
		if size == 1 && !rest[0].marked {
			r.addSingle(rest[0])
		} else {
			r.addList(rest[:size])
		}
		rest = rest[size:]
	}
}

func (r *reader) addSingle(f field) {
	if f.typ == schema.String && (string(f.text) == "[]" || string(f.text) == "()") { // as NetworkX writes an empty list
		r.out.AddEmptyList(&r.e, f.column, f.text)
	} else {
		r.add(f)
	}
}

func (r *reader) add(f field) {
	if f.typ == schema.String && isBeyond32Bits(f.text) {
		r.out.AddDigits(&r.e, f.column, f.text)
	} else {
		r.out.Add(&r.e, f.column, f.typ, f.text)
	}
}

// isBeyond32Bits reports whether text is a number that NetworkX would have quoted, as GML's integers are too narrow.
func isBeyond32Bits(text []byte) bool {
	digits := bytes.TrimPrefix(text, []byte("-"))
	if len(digits) < len("2147483648") || digits[0] < '1' || digits[0] > '9' || element.NumberType(text) != schema.Long {
		return false
	}
	n, _ := strconv.ParseInt(value.Borrow(text), 10, 64)
	return n < math.MinInt32 || n > math.MaxInt32
}

func (r *reader) addList(list []field) {
	column := list[0].column
	r.out.DeclareList(column, r.e.Line)
	if r.e.Kind == parsers.Edge {
		r.buffer = appendJSON(r.buffer[:0], list)
		r.out.Add(&r.e, column, schema.String, r.buffer)
		return
	}
	for _, f := range list {
		r.add(f)
	}
}

func appendJSON(dst []byte, list []field) []byte {
	dst = append(dst, '[')
	for i, f := range list {
		if i > 0 {
			dst = append(dst, ',')
		}
		if f.typ != schema.String && jsontext.Value(f.text).IsValid() {
			dst = append(dst, f.text...)
		} else {
			dst, _ = jsontext.AppendQuote(dst, f.text) // the scanner has checked it
		}
	}
	return append(dst, ']')
}
