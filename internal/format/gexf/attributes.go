package gexf

import (
	"bytes"
	"cmp"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/value"
	"jgload/parsers"
	"jgload/schema"
)

// attribute is a property that the file declares for nodes or for edges.
type attribute struct {
	name     string
	typ      schema.Type // of a list, that of its values; Untyped if it is to be detected
	isList   bool
	fallback []byte
	column   int
	timed    []byte // the JSON so far of the current record's values that have times
	given    bool   // the record that is getting its defaults has a value
}

func (r *reader) readAttributes() {
	class := string(r.x.Attr("class"))
	dynamic := string(r.x.Attr("mode")) == "dynamic"
	for name := range r.x.Children {
		switch {
		case string(name) != "attribute":
			r.x.Failf("found the element <%s>, expected an <attribute>", name)
		case class == "node":
			r.readAttribute(parsers.Vertex, dynamic)
		case class == "edge":
			r.readAttribute(parsers.Edge, dynamic)
		case class != "graph":
			r.x.Failf("found attributes of the class %q, expected node or edge", class)
		}
	}
}

func (r *reader) readAttribute(kind parsers.Kind, dynamic bool) {
	id, line := string(r.x.Attr("id")), r.x.Line()
	a := &attribute{name: cmp.Or(string(r.x.Attr("title")), id)}
	if kind == parsers.Edge && id == weight && strings.EqualFold(a.name, weight) { // Gephi's own, once it has times
		a.name = weight
	}
	r.parseType(a, string(r.x.Attr("type")), line)
	for name := range r.x.Children {
		if string(name) == "default" {
			text, _ := r.x.Text()
			a.fallback = bytes.Clone(text)
		}
	}
	switch {
	case a.name == "":
		r.x.Failf("the attribute has neither an id nor a title")
	case r.attributes[kind][id] != nil:
		r.out.Failf(line, "the attribute %q is declared twice, or after a value that uses it", id)
	}
	column := format.Column{Name: a.name, On: format.Place(kind), Detect: a.typ == schema.Untyped}
	if !dynamic && (!a.isList || kind == parsers.Vertex) { // or else the values may be kept as text
		column.Type = a.typ
	}
	r.addAttribute(kind, id, a, column, line)
	if a.isList {
		r.out.DeclareList(a.column, line)
	}
	if len(a.fallback) > 0 {
		r.defaults[kind] = append(r.defaults[kind], a)
	}
}

func (r *reader) addAttribute(kind parsers.Kind, id string, a *attribute, column format.Column, line int64) {
	a.column = r.out.Column(column, line)
	r.attributes[kind][id] = a
	r.size += len(id) + len(a.name) + len(a.fallback)
	switch {
	case len(r.attributes[kind]) > format.MaxColumns:
		r.x.Failf("the file has more than %d attributes, the limit", format.MaxColumns)
	case r.size > format.MaxRecordSize:
		r.x.Failf("the attributes' names and defaults are longer than the limit of %d MiB in all", format.MaxRecordSize>>20)
	}
}

func (r *reader) parseType(a *attribute, declared string, line int64) {
	var name string
	name, a.isList = strings.CutPrefix(strings.ToLower(declared), "list")
	typ, known := schema.ParseType(name)
	switch {
	case name == "anyuri":
		a.typ = schema.String
	case name == "" || name == "bigdecimal" || name == "biginteger" || typ == schema.Date || typ == schema.Instant:
		a.typ = schema.Untyped // the values show which type holds them, if any does
	case known:
		a.typ = typ
	default:
		a.typ = schema.String
		r.out.Noticef(line, "the attribute %q has the type %q, which GEXF does not define; its values are read as text", a.name, declared)
	}
}

// findAttribute takes an id that nothing declares for a name. Gephi 0.8 writes weights so.
func (r *reader) findAttribute(e *element.Element, id []byte) *attribute {
	a := r.attributes[e.Kind][string(id)]
	if a == nil {
		a = &attribute{name: string(id)}
		r.out.Noticef(e.Line, "the file has values for attributes that it does not declare; the id of each is the name of a property")
		r.addAttribute(e.Kind, a.name, a, format.Column{Name: a.name, On: e.Place(), Detect: true}, e.Line)
	}
	return a
}

// readValues reads <attvalues>.
func (r *reader) readValues(e *element.Element) {
	before := len(r.values)
	for name := range r.x.Children {
		id := r.x.Attr("for")
		if id == nil {
			id = r.x.Attr("id") // as in GEXF 1.0
		}
		text := r.x.Attr("value")
		if string(name) != "attvalue" || len(id) == 0 || text == nil {
			e.Failf(`found <%s> among the values, expected <attvalue for="ID" value="VALUE">`, name)
			continue
		}
		a := r.findAttribute(e, id)
		if r.hasTime() {
			a.timed = r.appendTimed(a.timed, a, text)
		} else if !r.addValue(e, a, text) {
			continue
		}
		r.values = append(r.values, a)
	}
	for _, a := range r.values[before:] {
		if len(a.timed) > 0 {
			r.out.Noticef(e.Line, "%q changes over time, so its values and their times are kept as JSON text", a.name)
			r.out.Add(e, a.column, schema.String, append(a.timed, ']'))
			a.timed = nil
		}
	}
}

func (r *reader) addDefaults(e *element.Element, given []*attribute) {
	for _, a := range given {
		a.given = len(a.fallback) > 0
	}
	for _, a := range r.defaults[e.Kind] {
		if !a.given {
			r.addValue(e, a, a.fallback)
		}
		a.given = false
	}
}

// addValue returns false for empty text that is no value.
func (r *reader) addValue(e *element.Element, a *attribute, text []byte) bool {
	switch {
	case string(text) == "null" && (a.typ != schema.String || a.isList): // Gephi writes these if asked to
		return true
	case !a.isList:
		return r.out.Add(e, a.column, r.typeOf(a, text), text)
	case e.Kind == parsers.Edge:
		return r.out.Add(e, a.column, schema.String, text)
	}
	r.addList(e, a, text)
	return true
}

// typeOf returns the type of a value. NetworkX declares that of an attribute's first value, whatever the others are.
func (r *reader) typeOf(a *attribute, text []byte) schema.Type {
	if !r.byNetworkX || a.typ == schema.String || a.typ == schema.Untyped || len(text) == 0 {
		return a.typ
	}
	if value.IsAnyOf(text, "true", "false") {
		return schema.Boolean
	}
	typ := element.NumberType(text)
	if typ == schema.Long && a.typ != schema.Boolean || typ == schema.Double && a.typ == schema.Float {
		return a.typ
	}
	return typ
}
