package format

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"jgload/schema"
)

// graphSONTypes are by the last word of a @type or of a Java class. Values of any other type are kept as text.
var graphSONTypes = map[string]schema.Type{
	"Byte": schema.Byte, "Int16": schema.Short, "Short": schema.Short, "Int32": schema.Integer, "Integer": schema.Integer,
	"Int64": schema.Long, "Long": schema.Long, "Float": schema.Float, "Double": schema.Double,
	"Char": schema.Character, "Character": schema.Character, "UUID": schema.UUID,
	"Date": schema.Date, "Timestamp": schema.Date, "LocalDate": schema.Date, "LocalDateTime": schema.Date,
	"Instant": schema.Instant, "DateTime": schema.Instant, "OffsetDateTime": schema.Instant, "ZonedDateTime": schema.Instant,
}

// unwrap splits {"@type": "g:Int32", "@value": 1}, or version 1's ["java.lang.Long", 1], into Int32 and the value.
func (d *graphSONDecoder) unwrap(v jsonValue) (typeName []byte, inner jsonValue) {
	name, inner := v.member("@type"), v.member("@value")
	if first, second, ok := v.pair(); ok && d.classes && bytes.HasPrefix(first.text(), []byte("java.")) {
		name, inner = first, second
	}
	if name.kind() != '"' || inner.kind() == 0 {
		return nil, v
	}
	return name.text()[bytes.LastIndexAny(name.text(), ":.")+1:], inner
}

// flatten yields the elements of a list or a set, and any other value itself. It leaves out null.
func (d *graphSONDecoder) flatten(v jsonValue) func(func(jsonValue) bool) {
	return func(yield func(jsonValue) bool) {
		name, inner := d.unwrap(v)
		if inner.kind() != '[' || name != nil && !bytes.HasSuffix(name, []byte("List")) && !bytes.HasSuffix(name, []byte("Set")) {
			_ = inner.isNothing() || yield(v)
			return
		}
		for element := range inner.each {
			if !element.isNothing() && !yield(element) {
				return
			}
		}
	}
}

func (d *graphSONDecoder) keyText(id jsonValue) []byte {
	_, inner := d.unwrap(id)
	return inner.text()
}

// typedText returns a value as a CSV file would have it, and its type.
func (d *graphSONDecoder) typedText(v jsonValue) ([]byte, schema.Type) {
	name, inner := d.unwrap(v)
	if point := d.pointText(name, inner); point != nil {
		return point, schema.Geoshape
	} else if inner.isContainer() {
		return v.text(), schema.String
	}
	text, t := inner.text(), graphSONTypes[string(name)]
	whole, notWhole := int64(0), strconv.ErrSyntax
	if inner.kind() == '0' && !bytes.ContainsAny(text, ".eE") {
		whole, notWhole = strconv.ParseInt(borrow(text), 10, 64)
	}
	switch {
	case t == schema.Date && notWhole == nil:
		return time.UnixMilli(whole).UTC().AppendFormat(nil, time.RFC3339Nano), t
	case t == schema.Instant:
		text, _, _ = bytes.Cut(text, []byte("[")) // the offset before a zone's name says enough
		return text, t
	case name != nil || inner.kind() == '"':
		return text, orString(t)
	case inner.kind() != '0':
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
func (d *graphSONDecoder) pointText(typeName []byte, v jsonValue) []byte {
	shape := v.member("type").text()
	_, coordinates := d.unwrap(v.member("coordinates"))
	lon, lat, ok := coordinates.pair()
	if !ok || lon.kind() == '[' || string(shape) != "Point" && (shape != nil || string(typeName) != "Geoshape") {
		return nil
	}
	for m := range v.each {
		if name := string(m.name()); name != "type" && name != "coordinates" && name != "@class" {
			return nil // a map that holds more than a Geoshape would
		}
	}
	return fmt.Appendf(nil, "POINT(%s %s)", d.keyText(lon), d.keyText(lat))
}

func fitsDouble(wholeNumber []byte) bool {
	n, _ := strconv.ParseInt(borrow(wholeNumber), 10, 64)
	return n >= -1<<53 && n <= 1<<53
}
