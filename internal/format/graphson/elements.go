package graphson

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/jsontree"
	"jgload/internal/format/value"
	"jgload/parsers"
)

func (d *decoder) emitEdge(w waitingEdge) error {
	e := &d.element
	e.Reset(parsers.Edge, w.line)
	e.From, e.To = d.keyText(d.id), d.keyText(w.edge.Member("inV"))
	if w.side == "inE" {
		e.From, e.To = d.keyText(w.edge.Member("outV")), e.From
	}
	e.ID = d.keyText(w.edge.Member("id"))
	if len(e.ID) == 0 {
		e.Failf("the edge has no id, by which its two ends are known to be one edge")
	}
	d.checkMembers(w)
	e.Labels = append(e.Labels, []byte(w.label))
	if d.survey == nil {
		e.Text = append(append(append(d.id.AppendJSON(append(e.Text, `{"id":`...)), `,"`...), w.side...), `":{`...)
		e.Text, _ = jsontext.AppendQuote(e.Text, w.label)
		e.Text = append(w.edge.AppendJSON(append(e.Text, ":["...)), "]}}"...)
	}
	if err := d.addFlatProperties(w.edge.Member("properties"), format.OnEdge); err != nil {
		return err
	}
	return d.finishElement()
}

// checkMembers makes a bad record of an edge that says more than is loaded. Some writers repeat its label and its near end.
func (d *decoder) checkMembers(w waitingEdge) {
	e := &d.element
	if other := otherMember(w.edge, "id", "inV", "outV", "properties", "label", "type", "inVLabel", "outVLabel"); other != nil {
		e.Failf("found the member %s, expected the id, inV, outV and properties of an edge", format.Show(other))
	}
	repeat := func(name, want string) {
		if m := w.edge.Member(name); !m.IsNothing() && string(d.keyText(m)) != want {
			e.Failf("the edge has the %s %s, but is listed with %q", name, format.Show(d.keyText(m)), want)
		}
	}
	repeat("label", w.label)
	repeat("type", "edge")
	repeat("outV", value.Borrow(e.From))
	repeat("inV", value.Borrow(e.To))
}

func (d *decoder) emitVertex(line int64, label, properties jsontree.Value) error {
	e := &d.element
	e.Reset(parsers.Vertex, line)
	e.ID = d.keyText(d.id)
	for v := range d.flatten(nil, label) {
		e.Labels = append(e.Labels, v.Text())
	}
	if d.survey == nil {
		e.Text = label.AppendJSON(append(d.id.AppendJSON(append(e.Text, `{"id":`...)), `,"label":`...))
		e.Text = append(properties.AppendJSON(append(e.Text, `,"properties":`...)), '}')
	}
	for key := range d.members(properties) {
		count := 0
		for property := range d.flatten(key.Name(), key) {
			property = d.plain(property)
			if property.Member("value").Kind() == 0 {
				e.Failf("property %q: found %s, expected an object with a value", key.Name(), format.Show(property.Text()))
			}
			if other := otherMember(property, "id", "label", "value", "properties"); other != nil {
				e.Failf("property %q: found the member %s, expected id, value and properties", key.Name(), format.Show(other))
			}
			values := property.Member("value")
			for value := range d.flatten(key.Name(), values) {
				count++
				if e.IsBeyondLimits() {
					return d.finishElement()
				}
				if err := d.addValue(key.Name(), format.OnVertex, value, count > 1 || value != values); err != nil {
					return err
				}
				if err := d.addFlatProperties(property.Member("properties"), format.OnProperty); err != nil {
					return err
				}
			}
		}
	}
	return d.finishElement()
}

// otherMember returns the name of a member that is neither the object's class nor among the names, or nil.
func otherMember(object jsontree.Value, names ...string) []byte {
	if object.Kind() != '{' {
		return nil
	}
	for m := range object.Each {
		if name := value.Borrow(m.Name()); name != "@class" && !slices.Contains(names, name) {
			return m.Name()
		}
	}
	return nil
}

// members yields the properties of an object that may be absent.
func (d *decoder) members(object jsontree.Value) func(func(jsontree.Value) bool) {
	return func(yield func(jsontree.Value) bool) {
		if object.Kind() != '{' && !object.IsNothing() {
			d.element.Failf("properties: found %s, expected an object", format.Show(object.Text()))
			return
		}
		for m := range object.Each {
			if isClass := d.classes && string(m.Name()) == "@class"; !isClass && !yield(m) {
				return
			}
		}
	}
}

func (d *decoder) addFlatProperties(properties jsontree.Value, on format.Place) error {
	for m := range d.members(properties) {
		if !d.skipsNull(m.Name(), m) {
			if err := d.addValue(m.Name(), on, m, false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *decoder) addValue(name []byte, on format.Place, v jsontree.Value, listed bool) error {
	text, t := d.typedText(v)
	column, known := d.columns[element.ColumnKey{Name: string(name), On: on}]
	switch {
	case len(name) == 0:
		d.element.Failf("a property has an empty name")
	case d.survey != nil:
		if err := d.survey.addValue(&d.element, format.Column{Name: string(name), On: on, Type: t, Weak: true}, text, listed); err != nil {
			return err
		}
	case !known:
		return fmt.Errorf("the file changed while it was being read: it had no property %q", name)
	}
	// Both passes add it, so that they give up at the same value.
	d.element.Add(element.Value{Column: column, Text: text})
	return nil
}

func (d *decoder) finishElement() error {
	if d.survey != nil {
		d.survey.addElement(&d.element)
	} else {
		d.item = d.element.AppendTo(d.item[:0])
	}
	if !d.emit(d.item) {
		return format.ErrStopped
	}
	return nil
}
