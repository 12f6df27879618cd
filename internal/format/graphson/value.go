package graphson

import (
	"bytes"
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
	if first, second, ok := v.Pair(); ok && d.classes && first.Kind() == '"' && isClass(first.Text()) {
		name, inner = first, second
	}
	if name.Kind() != '"' || inner.Kind() == 0 {
		return nil, v
	}
	return name.Text()[bytes.LastIndexAny(name.Text(), ":.")+1:], inner
}

// isClass tells the name of a Java class, or of an array of primitives such as [D, in version 1.
func isClass(name []byte) bool {
	return bytes.HasPrefix(name, []byte("java.")) || len(name) == 2 && name[0] == '['
}

// plain returns a value without its type.
func (d *decoder) plain(v jsontree.Value) jsontree.Value {
	_, inner := d.unwrap(v)
	return inner
}

// isList reports whether a value is a list, a set or an array. A BulkSet is none, as it has counts among its values.
func (d *decoder) isList(v jsontree.Value) bool {
	name, inner := d.unwrap(v)
	isSet := bytes.HasSuffix(name, []byte("Set")) && string(name) != "BulkSet"
	return inner.Kind() == '[' && (name == nil || isSet || bytes.HasSuffix(name, []byte("List")) || bytes.HasPrefix(name, []byte("[")))
}

// flatten yields the elements of a list, and any other value itself. It leaves out null, and tells of that and of an empty list.
func (d *decoder) flatten(name []byte, v jsontree.Value) func(func(jsontree.Value) bool) {
	return func(yield func(jsontree.Value) bool) {
		if !d.isList(v) {
			_ = d.skipsNull(name, v) || yield(v)
			return
		}
		empty := true
		for element := range d.plain(v).Each {
			empty = false
			if !d.skipsNull(name, element) && !yield(element) {
				return
			}
		}
		if empty {
			d.noticeNothing(name, "an empty list")
		}
	}
}

// skipsNull reports whether a value is null or absent.
func (d *decoder) skipsNull(name []byte, v jsontree.Value) bool {
	inner := d.plain(v)
	if inner.Kind() == 'n' {
		d.noticeNothing(name, "null")
	}
	return inner.IsNothing()
}

// noticeNothing takes the name of a property, or nil for a label.
func (d *decoder) noticeNothing(name []byte, what string) {
	if d.survey != nil && name != nil {
		d.survey.addNothing(name, what, d.element.Line)
	}
}

func (d *decoder) keyText(id jsontree.Value) []byte { return d.plain(id).Text() }

// typedText returns a value as a CSV file would have it, and its type.
func (d *decoder) typedText(v jsontree.Value) ([]byte, schema.Type) {
	name, inner := d.unwrap(v)
	if text := d.shapeText(name, inner); text != nil {
		return text, schema.Geoshape
	}
	if inner.IsContainer() {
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
	case notWhole == strconv.ErrSyntax && (d.survey == nil || keepsDigits(text)): // only the survey uses the type
		return text, schema.Double
	case notWhole != nil:
		return text, schema.String
	case whole == int64(int32(whole)):
		return text, schema.Integer
	}
	return text, schema.Long
}

// keepsDigits reports whether a Double holds a number with a fraction or an exponent.
func keepsDigits(number []byte) bool {
	p := value.Parser{Notation: value.Notation{OwnNumbers: true}}
	return p.KindOf(number) == value.Fraction
}

func fitsDouble(wholeNumber []byte) bool {
	n, _ := strconv.ParseInt(value.Borrow(wholeNumber), 10, 64)
	return n >= -1<<53 && n <= 1<<53
}
