package graphson

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"jgload/internal/format"
	"jgload/internal/format/jsontree"
	"jgload/internal/format/value"
	"jgload/schema"
)

// types are by the last word of a @type or of a Java class. Values of any other type are kept as text.
var types = map[string]schema.Type{
	"Byte": schema.Byte, "Int16": schema.Short, "Short": schema.Short, "Int32": schema.Integer, "Integer": schema.Integer,
	"Int64": schema.Long, "Long": schema.Long, "Float": schema.Float, "Double": schema.Double,
	"Char": schema.Character, "Character": schema.Character, "UUID": schema.UUID,
	"Date": schema.Date, "Timestamp": schema.Date, "LocalDate": schema.Date, "LocalDateTime": schema.Date,
	"Instant": schema.Instant, "DateTime": schema.Instant, "OffsetDateTime": schema.Instant, "ZonedDateTime": schema.Instant,
}

// unwrap splits {"@type": "g:Int32", "@value": 1}, or version 1's ["java.lang.Long", 1], into Int32 and the value.
func (d *decoder) unwrap(v jsontree.Value) (typeName []byte, inner jsontree.Value) {
	name, inner := v.Member("@type"), v.Member("@value")
	if first, second, ok := v.Pair(); ok && d.classes && bytes.HasPrefix(first.Text(), []byte("java.")) {
		name, inner = first, second
	}
	if name.Kind() != '"' || inner.Kind() == 0 {
		return nil, v
	}
	return name.Text()[bytes.LastIndexAny(name.Text(), ":.")+1:], inner
}

// flatten yields the elements of a list or a set, and any other value itself. It leaves out null.
func (d *decoder) flatten(v jsontree.Value) func(func(jsontree.Value) bool) {
	return func(yield func(jsontree.Value) bool) {
		name, inner := d.unwrap(v)
		if inner.Kind() != '[' || name != nil && !bytes.HasSuffix(name, []byte("List")) && !bytes.HasSuffix(name, []byte("Set")) {
			_ = inner.IsNothing() || yield(v)
			return
		}
		for element := range inner.Each {
			if !element.IsNothing() && !yield(element) {
				return
			}
		}
	}
}

func (d *decoder) keyText(id jsontree.Value) []byte {
	_, inner := d.unwrap(id)
	return inner.Text()
}

// typedText returns a value as a CSV file would have it, and its type.
func (d *decoder) typedText(v jsontree.Value) ([]byte, schema.Type) {
	name, inner := d.unwrap(v)
	if point := d.pointText(name, inner); point != nil {
		return point, schema.Geoshape
	} else if inner.IsContainer() {
		return v.Text(), schema.String
	}
	text := inner.Text()
	t := types[string(name)]
	whole := int64(0)
	notWhole := strconv.ErrSyntax
	if inner.Kind() == '0' && !bytes.ContainsAny(text, ".eE") {
		whole, notWhole = strconv.ParseInt(value.Borrow(text), 10, 64)
	}
	switch {
	case t == schema.Date && notWhole == nil:
		return time.UnixMilli(whole).UTC().AppendFormat(nil, time.RFC3339Nano), t
	case t == schema.Instant:
		text, _, _ = bytes.Cut(text, []byte("[")) // the offset before a zone's name says enough
		return text, t
	case name != nil || inner.Kind() == '"':
		return text, format.OrString(t)
	case inner.Kind() != '0':
		return text, schema.Boolean
	case notWhole == strconv.ErrSyntax:
		return text, schema.Double
	case notWhole != nil:
		return text, schema.String
	case whole == int64(int32(whole)):
		return text, schema.Integer
	}
	return text, schema.Long
}

// pointText returns well-known text for JanusGraph's ways to write a point, and nil for any other value.
func (d *decoder) pointText(typeName []byte, v jsontree.Value) []byte {
	shape := v.Member("type").Text()
	_, coordinates := d.unwrap(v.Member("coordinates"))
	lon, lat, ok := coordinates.Pair()
	if !ok || lon.Kind() == '[' || string(shape) != "Point" && (shape != nil || string(typeName) != "Geoshape") {
		return nil
	}
	for m := range v.Each {
		if name := string(m.Name()); name != "type" && name != "coordinates" && name != "@class" {
			return nil // a map that holds more than a Geoshape would
		}
	}
	return fmt.Appendf(nil, "POINT(%s %s)", d.keyText(lon), d.keyText(lat))
}

func fitsDouble(wholeNumber []byte) bool {
	n, _ := strconv.ParseInt(value.Borrow(wholeNumber), 10, 64)
	return n >= -1<<53 && n <= 1<<53
}
