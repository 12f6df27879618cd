package graphson

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/jsontree"
	"jgload/parsers"
)

// decoder walks a file's JSON, and emits its elements.
type decoder struct {
	*grammar
	window  *element.Window
	in      *jsontext.Decoder
	tree    jsontree.Tree
	emit    func([]byte) bool
	element element.Element
	item    []byte

	// Of the vertex that is being read.
	id      jsontree.Value
	classes bool          // it is in version 1 with types
	waiting []waitingEdge // they came before the id

	survey *survey // set on the first pass, which emits empty items
}

const maxWaitingEdges = 100_000

type waitingEdge struct {
	side, label string
	line        int64
	edge        jsontree.Value
}

func (g *grammar) newDecoder(text io.Reader, emit func([]byte) bool) *decoder {
	w := element.NewWindow(g.path, text, g.body)
	return &decoder{grammar: g, window: w, in: jsontext.NewDecoder(w), emit: emit}
}

func (d *decoder) run() error {
	var err error
	for err == nil && d.in.PeekKind() != 0 {
		err = d.readVertices()
	}
	if err == nil {
		_, err = d.in.ReadToken()
		if err == io.EOF {
			return nil
		}
	}
	offset := d.in.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		offset = syntax.ByteOffset
	}
	if _, placed := errors.AsType[*parsers.Error](err); placed || err == format.ErrStopped {
		return err
	}
	return d.window.Blame(offset, jsontree.Explain(err))
}

// eachObject reads an object, or all in an array. Version 1 puts an array into another, after its class.
func (d *decoder) eachObject(read func() error) error {
	if d.in.PeekKind() != '[' {
		return read()
	}
	return jsontree.Within(d.in, '[', "an array", func(string) error {
		if d.classes && d.in.PeekKind() == '"' {
			return d.in.SkipValue()
		}
		return d.eachObject(read)
	})
}

func (d *decoder) readVertices() error { return d.eachObject(d.readVertex) }

func (d *decoder) readVertex() error {
	var label, properties jsontree.Value
	var line int64
	wrapper := false
	d.id = jsontree.Value{}
	d.waiting = d.waiting[:0]
	d.tree.CutBack(jsontree.Mark{})
	err := jsontree.Within(d.in, '{', "a vertex, as a JSON object", func(name string) (err error) {
		if line == 0 {
			line = d.window.Advance(d.in.InputOffset())
		}
		switch name {
		case "id":
			d.id, err = d.tree.Read(d.in)
		case "label":
			label, err = d.tree.Read(d.in)
		case "properties":
			properties, err = d.tree.Read(d.in)
		case "outE", "inE":
			err = d.readEdges(name)
		case "@class":
			d.classes = true
			err = d.in.SkipValue()
		case "type":
			err = d.skipType()
		case "vertices":
			wrapper = true
			err = d.readVertices()
		default:
			err = fmt.Errorf("found the member %s, expected the id, label, properties, outE and inE of GraphSON as g.io(\"graph.json\").write() "+
				"makes it", format.Show([]byte(name)))
		}
		if wrapper && name != "vertices" || name == "vertices" && !(label.IsNothing() && properties.IsNothing()) {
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
	return d.emitVertex(cmp.Or(line, d.window.Advance(d.in.InputOffset())), label, properties)
}

// skipType reads the "type": "vertex" that version 1 may have. Any other value would be data.
func (d *decoder) skipType() error {
	kind, err := d.tree.Read(d.in)
	if err == nil && string(kind.Text()) != "vertex" {
		return fmt.Errorf(`found the type %s, expected "vertex"`, format.Show(kind.Text()))
	}
	return err
}

func (d *decoder) readEdges(side string) error {
	return jsontree.Within(d.in, '{', side+" to have an array of edges for each label", func(label string) error {
		if label == "@class" && d.in.PeekKind() == '"' {
			return d.in.SkipValue()
		}
		return d.eachObject(func() error {
			mark := d.tree.Mark()
			edge, err := d.tree.Read(d.in)
			w := waitingEdge{side, label, d.window.Advance(d.in.InputOffset()), edge}
			if len(d.waiting) == maxWaitingEdges {
				return fmt.Errorf("more than %d edges come before their vertex's id, the limit; write the id first", maxWaitingEdges)
			}
			if err != nil || d.id.Kind() == 0 {
				d.waiting = append(d.waiting, w)
				return err
			}
			defer d.tree.CutBack(mark)
			return d.emitEdge(w)
		})
	})
}
