package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/schema"
)

// graphSON is the grammar of TinkerPop's adjacency lines, in the versions 1 to 4. It holds one edge at a time, so a
// vertex may have any number.
type graphSON struct {
	elements
	eol     byte
	columns map[columnKey]int
}

// inspectGraphSON reads the whole file, since only its values say which properties there are.
func (f *File) inspectGraphSON(ctx context.Context) error {
	g := &graphSON{elements: elements{path: f.Path, firstLine: f.start.line}, eol: f.dialect.eol, columns: map[columnKey]int{}}
	f.Format, f.grammar = GraphSON, g
	src, err := f.openText(ctx)
	if err != nil {
		return err
	}
	defer src.close()
	d := g.newDecoder(src, func([]byte) bool { return ctx.Err() == nil })
	d.learner, d.inexact = f, map[string]bool{}
	if err := d.run(); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	for i := range f.Columns {
		if c := &f.Columns[i]; c.Type == schema.Double && d.inexact[c.Name] {
			f.widen(c, schema.String, f.start.line)
		}
	}
	f.finishElements(&g.elements, d.severalLabels)
	return nil
}

func (g *graphSON) decode(src *source, emit func([]byte) bool) error {
	return g.newDecoder(src, emit).run()
}

type graphSONDecoder struct {
	*graphSON
	window  *window
	in      *jsontext.Decoder
	tree    jsonTree
	emit    func([]byte) bool
	element element
	item    []byte

	// Of the vertex that is being read.
	id      jsonValue
	classes bool          // it is in version 1 with types
	waiting []waitingEdge // they came before the id

	// These are set on the first pass, which learns the columns.
	learner       *File
	inexact       map[string]bool // the names that have a whole number which a Double cannot hold
	severalLabels bool
}

const maxWaitingEdges = 100_000

type waitingEdge struct {
	side, label string
	line        int64
	edge        jsonValue
}

var errStopped = errors.New("the reader was closed")

func (g *graphSON) newDecoder(src *source, emit func([]byte) bool) *graphSONDecoder {
	w := newWindow(src, g.eol, g.firstLine)
	return &graphSONDecoder{graphSON: g, window: w, in: jsontext.NewDecoder(w), emit: emit}
}

func (d *graphSONDecoder) run() error {
	var err error
	for err == nil && d.in.PeekKind() != 0 {
		err = d.readVertices()
	}
	if err == nil {
		if _, err = d.in.ReadToken(); err == io.EOF {
			return nil
		}
	}
	offset := d.in.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		offset = syntax.ByteOffset
	}
	if _, placed := errors.AsType[*Error](err); placed || err == errStopped {
		return err
	}
	return d.window.blame(d.path, offset, explainJSON(err))
}

// within reads the object or array that comes next, calling visit for each member or element.
func (d *graphSONDecoder) within(kind jsontext.Kind, what string, visit func(name string) error) error {
	token, err := d.in.ReadToken()
	switch {
	case err != nil:
		return err
	case token.Kind() != kind:
		return fmt.Errorf("found %s, expected %s", show([]byte(token.String())), what)
	case d.in.StackDepth() > maxDepth:
		return fmt.Errorf("the JSON is nested deeper than the limit of %d levels", maxDepth)
	}
	for d.in.PeekKind() != '}' && d.in.PeekKind() != ']' {
		name := ""
		if kind == '{' {
			if token, err = d.in.ReadToken(); err != nil {
				return err
			}
			name = token.String()
		}
		if err := visit(name); err != nil {
			return err
		}
	}
	_, err = d.in.ReadToken()
	return err
}

// eachObject reads an object, or all in an array. Version 1 puts an array into another, after its class.
func (d *graphSONDecoder) eachObject(read func() error) error {
	if d.in.PeekKind() != '[' {
		return read()
	}
	return d.within('[', "an array", func(string) error {
		if d.classes && d.in.PeekKind() == '"' {
			return d.in.SkipValue()
		}
		return d.eachObject(read)
	})
}

func (d *graphSONDecoder) readVertices() error { return d.eachObject(d.readVertex) }

func (d *graphSONDecoder) readVertex() error {
	var label, properties jsonValue
	var line int64
	wrapper := false
	d.id, d.waiting = jsonValue{}, d.waiting[:0]
	d.tree.cutBack(jsonMark{})
	err := d.within('{', "a vertex, as a JSON object", func(name string) (err error) {
		if line == 0 {
			line = d.window.advance(d.in.InputOffset())
		}
		switch name {
		case "id":
			d.id, err = d.tree.read(d.in)
		case "label":
			label, err = d.tree.read(d.in)
		case "properties":
			properties, err = d.tree.read(d.in)
		case "outE", "inE":
			err = d.readEdges(name)
		case "@class", "type":
			d.classes, err = d.classes || name == "@class", d.in.SkipValue()
		case "vertices":
			wrapper, err = true, d.readVertices()
		default:
			err = fmt.Errorf("found the member %s, expected the id, label, properties, outE and inE of GraphSON as g.io(\"graph.json\").write() "+
				"makes it; other JSON needs a mapping in a --job file", show([]byte(name)))
		}
		if wrapper && name != "vertices" || name == "vertices" && !(label.isNothing() && properties.isNothing()) {
			return errors.New(`expected "vertices" to be the only member of its object`)
		}
		return err
	})
	if err != nil || wrapper {
		return err
	}
	for _, w := range d.waiting {
		if err := d.emitEdge(w); err != nil {
			return err
		}
	}
	return d.emitVertex(cmp.Or(line, d.window.advance(d.in.InputOffset())), label, properties)
}

func (d *graphSONDecoder) readEdges(side string) error {
	return d.within('{', side+" to have an array of edges for each label", func(label string) error {
		if label == "@class" {
			return d.in.SkipValue()
		}
		return d.eachObject(func() error {
			mark := d.tree.mark()
			edge, err := d.tree.read(d.in)
			w := waitingEdge{side, label, d.window.advance(d.in.InputOffset()), edge}
			if len(d.waiting) == maxWaitingEdges {
				return fmt.Errorf("more than %d edges come before their vertex's id, the limit; write the id first", maxWaitingEdges)
			} else if err != nil || d.id.kind() == 0 {
				d.waiting = append(d.waiting, w)
				return err
			}
			defer d.tree.cutBack(mark)
			return d.emitEdge(w)
		})
	})
}

func (d *graphSONDecoder) emitEdge(w waitingEdge) error {
	e := &d.element
	e.reset(Edge, w.line)
	e.from, e.to = d.keyText(d.id), d.keyText(w.edge.member("inV"))
	if w.side == "inE" {
		e.from, e.to = d.keyText(w.edge.member("outV")), e.from
	}
	if e.id = d.keyText(w.edge.member("id")); len(e.id) == 0 {
		e.failf("the edge has no id, by which its two ends are known to be one edge")
	}
	e.labels = append(e.labels, []byte(w.label))
	if d.learner == nil {
		e.text = append(append(append(d.id.appendJSON(append(e.text, `{"id":`...)), `,"`...), w.side...), `":{`...)
		e.text, _ = jsontext.AppendQuote(e.text, w.label)
		e.text = append(w.edge.appendJSON(append(e.text, ":["...)), "]}}"...)
	}
	if err := d.addFlatProperties(w.edge.member("properties"), OnEdge); err != nil {
		return err
	}
	return d.finishElement()
}

func (d *graphSONDecoder) emitVertex(line int64, label, properties jsonValue) error {
	e := &d.element
	e.reset(Vertex, line)
	e.id = d.keyText(d.id)
	for v := range d.flatten(label) {
		e.labels = append(e.labels, v.text())
	}
	d.severalLabels = d.severalLabels || len(e.labels) > 1
	if d.learner == nil {
		e.text = label.appendJSON(append(d.id.appendJSON(append(e.text, `{"id":`...)), `,"label":`...))
		e.text = append(properties.appendJSON(append(e.text, `,"properties":`...)), '}')
	}
	for key := range d.members(properties) {
		count := 0
		for property := range d.flatten(key) {
			if _, property = d.unwrap(property); property.member("value").kind() == 0 {
				e.failf("property %q: found %s, expected an object with a value", key.name(), show(property.text()))
			}
			values := property.member("value")
			for value := range d.flatten(values) {
				if count++; e.isBeyondLimits() {
					return d.finishElement()
				}
				if err := d.addValue(key.name(), OnVertex, value, count > 1 || value != values); err != nil {
					return err
				}
				if err := d.addFlatProperties(property.member("properties"), OnProperty); err != nil {
					return err
				}
			}
		}
	}
	return d.finishElement()
}

// members yields the properties of an object that may be absent.
func (d *graphSONDecoder) members(object jsonValue) func(func(jsonValue) bool) {
	return func(yield func(jsonValue) bool) {
		if object.kind() != '{' && !object.isNothing() {
			d.element.failf("properties: found %s, expected an object", show(object.text()))
			return
		}
		for m := range object.each {
			if string(m.name()) != "@class" && !yield(m) {
				return
			}
		}
	}
}

func (d *graphSONDecoder) addFlatProperties(properties jsonValue, on Place) error {
	for m := range d.members(properties) {
		if _, inner := d.unwrap(m); !inner.isNothing() {
			if err := d.addValue(m.name(), on, m, false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *graphSONDecoder) addValue(name []byte, on Place, v jsonValue, listed bool) error {
	text, t := d.typedText(v)
	column, known := d.columns[columnKey{string(name), on}]
	switch f := d.learner; {
	case len(name) == 0:
		d.element.failf("a property has an empty name")
	case f != nil:
		column, err := f.addOrWiden(d.columns, Column{Name: string(name), On: on, Type: t, Weak: true}, d.element.line)
		if err != nil {
			return err
		}
		if listed {
			f.Columns[column].Cardinality, f.Columns[column].Declared = schema.List, true
		}
		if t == schema.Long && !fitsDouble(text) {
			d.inexact[string(name)] = true
		}
		if on == OnVertex && bytes.Equal(text, d.element.id) {
			f.Columns[column].EqualsKey = true
		}
	case !known:
		return fmt.Errorf("the file changed while it was being read: it had no property %q", name)
	}
	d.element.add(elementValue{column, text, isInteger(t)}) // on both passes, so that they give up at the same value
	return nil
}

func (d *graphSONDecoder) finishElement() error {
	if f := d.learner; f != nil {
		f.Vertices, f.Edges = true, f.Edges || d.element.kind == Edge
	} else {
		d.item = d.element.appendTo(d.item[:0])
	}
	if !d.emit(d.item) {
		return errStopped
	}
	return nil
}
