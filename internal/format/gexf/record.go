package gexf

import (
	"bytes"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/value"
	"jgload/internal/format/xmlscan"
	"jgload/parsers"
	"jgload/schema"
)

const weight = "weight"

func (r *reader) readNode(parent []byte) {
	e := r.records.Begin(parsers.Vertex)
	var parents parentList
	parents.add(r, e, parent)
	for _, a := range r.x.Attrs() {
		switch string(a.Name) {
		case "id":
		case "pid":
			parents.add(r, e, a.Value)
		default:
			r.addFromTag(e, a)
		}
	}
	r.readContent(e, &parents)
}

func (r *reader) readEdge() {
	e := r.records.Begin(parsers.Edge)
	e.Direction = r.direction
	for _, a := range r.x.Attrs() {
		switch string(a.Name) {
		case "id", "source", "target":
		case "kind":
			e.Labels = append(e.Labels, e.Keep(bytes.TrimSpace(a.Value)))
		case weight:
			r.addWeight(e, a.Value)
		case "type":
			r.addType(e, a.Value)
		default:
			r.addFromTag(e, a)
		}
	}
	// Gephi leaves out a weight of 1. Other writers leave it out where the edge has none.
	if r.byGephi && r.x.Attr(weight) == nil && r.attributes[e.Kind][weight] == nil && r.out.HasMade(weight, format.OnEdge) {
		r.addWeight(e, []byte("1"))
	}
	r.readContent(e, nil)
}

func (r *reader) addWeight(e *element.Element, text []byte) {
	if r.byNetworkX && string(text) == "None" {
		return
	}
	r.addMade(e, weight, schema.Double, text)
}

// addType takes an edge's direction. NetworkX puts any attribute called type there.
func (r *reader) addType(e *element.Element, text []byte) {
	direction, known := directionOf(text)
	switch {
	case known:
		e.Direction = direction
	case r.byNetworkX:
		r.out.AddText(e, "type", text)
	case len(text) > 0:
		e.Failf("type: found %s, expected directed, undirected or mutual", format.Show(text))
	}
}

// addFromTag takes what else the tag of a node or an edge has, such as its times.
func (r *reader) addFromTag(e *element.Element, a xmlscan.Attr) {
	switch {
	case string(a.Name) == "label":
		r.out.AddText(e, format.CaptionProperty, a.Value)
	case isTime(a.Name):
		r.addMade(e, value.Borrow(a.Name), schema.Untyped, r.withZone(a.Value))
	case !bytes.HasPrefix(a.Name, []byte("xml")):
		r.addMade(e, value.Borrow(a.Name), schema.Untyped, a.Value)
	}
}

// addMade adds a value that no <attribute> declares.
func (r *reader) addMade(e *element.Element, name string, typ schema.Type, text []byte) {
	if len(text) > 0 {
		column := format.Column{Name: name, On: e.Place(), Detect: typ == schema.Untyped, Weak: typ != schema.Untyped}
		r.out.Add(e, r.out.MadeColumn(column, e.Line), typ, text)
	}
}

// readContent reads to the end of a node or an edge. Only a node has parents.
func (r *reader) readContent(e *element.Element, parents *parentList) {
	before := len(r.values)
	isNode := e.Kind == parsers.Vertex
	for name := range r.x.Children {
		r.x.Hold() // again, after nodes or edges
		switch name := value.Borrow(name); {
		case name == "attvalues":
			r.readValues(e)
		case name == "spells" || name == "slices":
			r.readSpells(e)
		case name == "color" || name == "position" || name == "size" || name == "shape" || name == "thickness":
			r.readViz(e, name)
		case isNode && name == "parents":
			for range r.x.Children {
				parents.add(r, e, r.x.Attr("for"))
			}
		case isNode && name == "nodes":
			r.records.Suspend()
			r.readNodes(e.ID)
		case isNode && name == "edges":
			r.records.Suspend()
			r.readEdges()
		default:
			r.out.Noticef(e.Line, "a node or an edge holds an element that GEXF does not define; such elements are not loaded")
		}
	}
	r.addDefaults(e, r.values[before:])
	r.values = r.values[:before]
	r.records.End()
}

// parentList has the parents of one node, which a file may name by nesting, by pid, and in <parents>.
type parentList struct{ first []byte }

func (p *parentList) add(r *reader, e *element.Element, id []byte) {
	if len(id) == 0 || bytes.Equal(id, p.first) {
		return
	}
	column := r.out.MadeColumn(format.Column{Name: element.Parent, Weak: true}, e.Line)
	r.out.Add(e, column, schema.String, id)
	if p.first == nil {
		p.first = e.Keep(id)
	} else {
		r.out.DeclareList(column, e.Line)
	}
}

// readViz gives each attribute of the current element a property, such as viz.color.r. The one called value needs no
// name of its own, so it is viz.size.
func (r *reader) readViz(e *element.Element, name string) {
	for _, a := range r.x.Attrs() {
		if bytes.HasPrefix(a.Name, []byte("xml")) || string(a.Value) == "None" { // NetworkX's word for a missing coordinate
			continue
		}
		r.buffer = append(append(r.buffer[:0], "viz."...), name...)
		if string(a.Name) != "value" {
			r.buffer = append(append(r.buffer, '.'), a.Name...)
		}
		r.addMade(e, value.Borrow(r.buffer), vizType(name, a.Name), a.Value)
	}
	for range r.x.Children {
		r.out.Noticef(e.Line, "the spells of viz data are not loaded")
	}
}

func vizType(name string, attr []byte) schema.Type {
	switch {
	case isTime(attr):
		return schema.Untyped
	case name == "shape" || string(attr) == "hex":
		return schema.String
	case value.IsAnyOf(attr, "r", "g", "b"):
		return schema.Untyped // whole numbers by the specification, but fractions from matplotlib
	}
	return schema.Double
}
