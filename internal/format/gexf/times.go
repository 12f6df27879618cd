package gexf

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/value"
	"jgload/internal/format/xmlscan"
	"jgload/schema"
)

// isTime reports whether an XML attribute says when its element exists.
func isTime(name []byte) bool {
	return value.IsAnyOf(name, "start", "end", "startopen", "endopen", "timestamp", "timestamps", "intervals")
}

func (r *reader) hasTime() bool {
	return slices.ContainsFunc(r.x.Attrs(), func(a xmlscan.Attr) bool { return isTime(a.Name) })
}

// readZone reads the time zone in the tag of the graph.
func (r *reader) readZone() {
	name := r.x.Attr("timezone")
	if len(name) == 0 {
		return
	}
	var known bool
	r.zone, known = value.LookupZone(string(name))
	if !known {
		r.x.Failf("found the timezone %s, expected a name such as Europe/Berlin, or an offset such as +02:00", format.Show(name))
	}
}

// withZone gives a time of day that names no zone the offset of the graph's.
func (r *reader) withZone(text []byte) []byte {
	if r.zone == nil {
		return text
	}
	at, err := time.ParseInLocation("2006-01-02T15:04:05", string(text), r.zone)
	if err != nil {
		return text
	}
	return at.AppendFormat(nil, time.RFC3339Nano)
}

// readSpells keeps the times in which a node or an edge exists as a JSON array.
func (r *reader) readSpells(e *element.Element) {
	r.buffer = r.buffer[:0]
	for range r.x.Children {
		r.buffer = r.appendTimed(r.buffer, nil, nil)
	}
	if len(r.buffer) > 0 {
		r.out.Noticef(e.Line, `the spells of nodes and edges are kept as JSON text, in the property "spells"`)
		r.out.AddText(e, "spells", append(r.buffer, ']'))
	}
}

// appendTimed adds an object to a JSON array, which it opens if that is empty, and does not close. The object has the
// value of an attribute, if one is given, and the times of the current element.
func (r *reader) appendTimed(array []byte, a *attribute, text []byte) []byte {
	if len(array) == 0 {
		array = append(array, "[{"...)
	} else {
		array = append(array, ",{"...)
	}
	if a != nil {
		array = appendMember(array, []byte("value"), text, a.typ != schema.String && a.typ != schema.Character && !a.isList)
	}
	for _, attr := range r.x.Attrs() {
		if isTime(attr.Name) {
			array = appendMember(array, attr.Name, r.withZone(attr.Value), true)
		}
	}
	return append(array, '}')
}

// appendMember writes a value as a JSON number or boolean, if it may be one and is.
func appendMember(object, name, text []byte, mayBeBare bool) []byte {
	if object[len(object)-1] != '{' {
		object = append(object, ',')
	}
	object, _ = jsontext.AppendQuote(object, name) // the scanner has checked the text
	object = append(object, ':')
	bare := jsontext.Value(text)
	if kind := bare.Kind(); mayBeBare && (kind == '0' || kind == 't' || kind == 'f') && bare.IsValid() {
		return append(object, text...)
	}
	object, _ = jsontext.AppendQuote(object, text)
	return object
}
