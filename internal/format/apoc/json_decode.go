package apoc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/jsontree"
)

// lenient leaves these faults to the parser of each record. It also spares a set of all ids in JSON_ID_AS_KEYS.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Decode implements format.Decoder. An item is the line of a node or a relationship, and its JSON.
func (g *jsonGrammar) Decode(text io.Reader, emit func([]byte) bool) error {
	var item []byte
	return g.walk(text, func(line int64, object []byte) error {
		item = format.AppendText(binary.AppendUvarint(item[:0], uint64(line)), object)
		if !emit(item) {
			return format.ErrStopped
		}
		return nil
	})
}

// walker finds the nodes and relationships in a file's JSON.
type walker struct {
	window *element.Window
	in     *jsontext.Decoder
	visit  func(line int64, object []byte) error
	ended  error // by visit
}

func (g *jsonGrammar) walk(text io.Reader, visit func(line int64, object []byte) error) error {
	window := element.NewWindow(g.path, text, g.body)
	w := &walker{window: window, in: jsontext.NewDecoder(window, lenient...), visit: visit}
	var err error
	for err == nil {
		switch next := w.in.PeekKind(); {
		case next == '[':
			err = w.readGroup()
		case next == '{' && g.form == wrapped:
			err = w.readWrapper()
		default:
			err = w.readElement()
		}
	}
	if err == io.EOF || w.ended != nil {
		return w.ended
	}
	offset := w.in.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = syntax.ByteOffset
	}
	return window.Blame(offset, jsontree.Explain(err))
}

func (w *walker) readWrapper() error {
	return jsontree.Within(w.in, '{', "an object", func(name string) error {
		if !slices.Contains(wrapperMembers, name) {
			return fmt.Errorf(`found the member %s, expected "nodes" or "rels"`, format.Show([]byte(name)))
		}
		return w.readGroup()
	})
}

// readGroup reads an array of elements, or an object that has them under their ids.
func (w *walker) readGroup() error {
	kind := jsontext.Kind('[')
	if w.in.PeekKind() == '{' {
		kind = '{'
	}
	return jsontree.Within(w.in, kind, "an array of nodes or relationships", func(string) error { return w.readElement() })
}

func (w *walker) readElement() error {
	object, err := w.in.ReadValue()
	if err != nil {
		return err
	}
	end := w.in.InputOffset()
	line := w.window.Advance(end - int64(len(object)))
	w.window.Advance(end)
	w.ended = w.visit(line, object)
	return w.ended
}
