package format

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxJSONValues bounds the memory of one record, whose values may take two bytes each in the file.
const maxJSONValues = 1_000_000

// jsonTree holds parsed JSON values in memory that is reused. A jsonValue stays valid until the tree is cut back past it.
type jsonTree struct {
	nodes []jsonNode // each is followed by all that it contains
	texts []byte
}

type jsonNode struct {
	kind       jsontext.Kind
	name, text span  // the name is that of an object's member; a string's text is without quotes and escapes
	end        int32 // the node after all that it contains
}

type span struct{ start, end int32 }

// jsonValue is a node of a tree. The zero value is one that is absent.
type jsonValue struct {
	tree  *jsonTree
	index int32
}

type jsonMark struct{ nodes, texts int }

func (t *jsonTree) mark() jsonMark     { return jsonMark{len(t.nodes), len(t.texts)} }
func (t *jsonTree) cutBack(m jsonMark) { t.nodes, t.texts = t.nodes[:m.nodes], t.texts[:m.texts] }

// read adds the decoder's next value.
func (t *jsonTree) read(d *jsontext.Decoder) (jsonValue, error) {
	v := jsonValue{t, int32(len(t.nodes))}
	return v, t.add(d, span{})
}

func (t *jsonTree) add(d *jsontext.Decoder, name span) (err error) {
	switch {
	case d.StackDepth() > maxDepth:
		return fmt.Errorf("the JSON is nested deeper than the limit of %d levels", maxDepth)
	case len(t.nodes) == maxJSONValues || len(t.texts) > maxRecordSize:
		return fmt.Errorf("the record is beyond the limits of %d JSON values and %d MiB", maxJSONValues, maxRecordSize>>20)
	}
	at, node := len(t.nodes), jsonNode{kind: d.PeekKind(), name: name}
	t.nodes = append(t.nodes, node)
	if node.kind == '{' || node.kind == '[' {
		err = t.addContents(d, node.kind)
	} else {
		node.text, err = t.readScalar(d)
	}
	node.end = int32(len(t.nodes))
	t.nodes[at] = node
	return err
}

func (t *jsonTree) addContents(d *jsontext.Decoder, kind jsontext.Kind) error {
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != '}' && d.PeekKind() != ']' {
		var name span
		if kind == '{' {
			name, err = t.readScalar(d)
		}
		if err == nil {
			err = t.add(d, name)
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

func (t *jsonTree) readScalar(d *jsontext.Decoder) (span, error) {
	start := len(t.texts)
	raw, err := d.ReadValue()
	if err == nil && raw.Kind() == '"' {
		t.texts, err = jsontext.AppendUnquote(t.texts, raw)
	} else {
		t.texts = append(t.texts, raw...)
	}
	return span{int32(start), int32(len(t.texts))}, err
}

// kind is 0 for an absent value.
func (v jsonValue) kind() jsontext.Kind {
	if v.tree == nil {
		return 0
	}
	return v.tree.nodes[v.index].kind
}

func (v jsonValue) isNothing() bool   { return v.kind() == 0 || v.kind() == 'n' }
func (v jsonValue) isContainer() bool { return v.kind() == '{' || v.kind() == '[' }

func (v jsonValue) name() []byte {
	s := v.tree.nodes[v.index].name
	return v.tree.texts[s.start:s.end:s.end]
}

// text is that of a scalar, and for an object or an array its JSON, which it adds to the tree.
func (v jsonValue) text() []byte {
	if v.isNothing() {
		return nil
	}
	s := v.tree.nodes[v.index].text
	if v.isContainer() {
		s.start = int32(len(v.tree.texts))
		v.tree.texts = v.appendJSON(v.tree.texts)
		s.end = int32(len(v.tree.texts))
	}
	return v.tree.texts[s.start:s.end:s.end]
}

// each yields the members of an object, or the elements of an array.
func (v jsonValue) each(yield func(jsonValue) bool) {
	if v.tree == nil {
		return
	}
	for i := v.index + 1; i < v.tree.nodes[v.index].end && yield(jsonValue{v.tree, i}); {
		i = v.tree.nodes[i].end
	}
}

func (v jsonValue) member(name string) jsonValue {
	if v.kind() == '{' {
		for m := range v.each {
			if string(m.name()) == name {
				return m
			}
		}
	}
	return jsonValue{}
}

// pair returns the elements of an array that has exactly two.
func (v jsonValue) pair() (first, second jsonValue, ok bool) {
	n := 0
	for element := range v.each {
		if first, second, n = second, element, n+1; n > 2 {
			break
		}
	}
	return first, second, n == 2 && v.kind() == '['
}

func (v jsonValue) appendJSON(dst []byte) []byte {
	switch kind := v.kind(); kind {
	case 0, 'n':
		return append(dst, "null"...)
	case '"':
		dst, _ = jsontext.AppendQuote(dst, v.text()) // the decoder has checked it
		return dst
	case '{', '[':
		dst = append(dst, byte(kind))
		for element := range v.each {
			if element.index > v.index+1 {
				dst = append(dst, ',')
			}
			if kind == '{' {
				dst, _ = jsontext.AppendQuote(dst, element.name())
				dst = append(dst, ':')
			}
			dst = element.appendJSON(dst)
		}
		return append(dst, byte(kind)+'}'-'{')
	}
	return append(dst, v.text()...)
}

// explainJSON rewords the decoder's errors, whose offsets mean nothing beside a line.
func explainJSON(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || err == io.EOF:
		return errors.New("the JSON ends in the middle of a value")
	case !ok:
		return err
	case strings.Contains(syntax.Err.Error(), "UTF-8"):
		return errEncoding
	}
	return fmt.Errorf("expected JSON: %w", syntax.Err)
}
