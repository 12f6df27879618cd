// Package jsontree holds parsed JSON in memory that is bounded and reused.
package jsontree

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
)

// maxValues bounds the memory of one record, whose values may take two bytes each in the file.
const maxValues = 1_000_000

// ErrDeep is for JSON beyond format.MaxDepth.
var ErrDeep = fmt.Errorf("the JSON is nested deeper than the limit of %d levels", format.MaxDepth)

// Tree holds parsed JSON values in memory that is reused. A Value stays valid until the tree is cut back past it.
type Tree struct {
	nodes []node // each is followed by all that it contains
	texts []byte
}

type node struct {
	kind       jsontext.Kind
	name, text span  // the name is that of an object's member; a string's text is without quotes and escapes
	end        int32 // the node after all that it contains
}

type span struct{ start, end int32 }

// Value is a node of a tree. The zero value is one that is absent.
type Value struct {
	tree  *Tree
	index int32
}

// Mark is a size of a tree. The zero value is that of an empty one.
type Mark struct{ nodes, texts int }

func (t *Tree) Mark() Mark { return Mark{len(t.nodes), len(t.texts)} }

// CutBack drops the values that were read since the mark.
func (t *Tree) CutBack(m Mark) { t.nodes, t.texts = t.nodes[:m.nodes], t.texts[:m.texts] }

// Read adds the decoder's next value.
func (t *Tree) Read(d *jsontext.Decoder) (Value, error) {
	v := Value{t, int32(len(t.nodes))}
	return v, t.add(d, span{})
}

func (t *Tree) add(d *jsontext.Decoder, name span) (err error) {
	switch {
	case d.StackDepth() > format.MaxDepth:
		return ErrDeep
	case len(t.nodes) == maxValues || len(t.texts) > format.MaxRecordSize:
		return fmt.Errorf("the record is beyond the limits of %d JSON values and %d MiB", maxValues, format.MaxRecordSize>>20)
	}
	at := len(t.nodes)
	node := node{kind: d.PeekKind(), name: name}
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

func (t *Tree) addContents(d *jsontext.Decoder, kind jsontext.Kind) error {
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

func (t *Tree) readScalar(d *jsontext.Decoder) (span, error) {
	start := len(t.texts)
	raw, err := d.ReadValue()
	if err == nil && raw.Kind() == '"' {
		t.texts, err = jsontext.AppendUnquote(t.texts, raw)
	} else {
		t.texts = append(t.texts, raw...)
	}
	return span{int32(start), int32(len(t.texts))}, err
}

// Kind is 0 for an absent value.
func (v Value) Kind() jsontext.Kind {
	if v.tree == nil {
		return 0
	}
	return v.tree.nodes[v.index].kind
}

// IsNothing reports whether the value is absent or null.
func (v Value) IsNothing() bool { return v.Kind() == 0 || v.Kind() == 'n' }

// IsContainer reports whether the value is an object or an array.
func (v Value) IsContainer() bool { return v.Kind() == '{' || v.Kind() == '[' }

// Name is that of a member of an object.
func (v Value) Name() []byte {
	s := v.tree.nodes[v.index].name
	return v.tree.texts[s.start:s.end:s.end]
}

// Text is that of a scalar, and for an object or an array its JSON, which it adds to the tree.
func (v Value) Text() []byte {
	if v.IsNothing() {
		return nil
	}
	s := v.tree.nodes[v.index].text
	if v.IsContainer() {
		s.start = int32(len(v.tree.texts))
		v.tree.texts = v.AppendJSON(v.tree.texts)
		s.end = int32(len(v.tree.texts))
	}
	return v.tree.texts[s.start:s.end:s.end]
}

// Each yields the members of an object, or the elements of an array.
func (v Value) Each(yield func(Value) bool) {
	if v.tree == nil {
		return
	}
	for i := v.index + 1; i < v.tree.nodes[v.index].end && yield(Value{v.tree, i}); {
		i = v.tree.nodes[i].end
	}
}

// Member returns an absent value unless v is an object that has the name.
func (v Value) Member(name string) Value {
	if v.Kind() == '{' {
		for m := range v.Each {
			if string(m.Name()) == name {
				return m
			}
		}
	}
	return Value{}
}

// Pair returns the elements of an array that has exactly two.
func (v Value) Pair() (first, second Value, ok bool) {
	n := 0
	for element := range v.Each {
		first, second = second, element
		n++
		if n > 2 {
			break
		}
	}
	return first, second, n == 2 && v.Kind() == '['
}

// AppendJSON writes the value without white space.
func (v Value) AppendJSON(dst []byte) []byte {
	switch kind := v.Kind(); kind {
	case 0, 'n':
		return append(dst, "null"...)
	case '"':
		dst, _ = jsontext.AppendQuote(dst, v.Text()) // the decoder has checked it
		return dst
	case '{', '[':
		dst = append(dst, byte(kind))
		for element := range v.Each {
			if element.index > v.index+1 {
				dst = append(dst, ',')
			}
			if kind == '{' {
				dst, _ = jsontext.AppendQuote(dst, element.Name())
				dst = append(dst, ':')
			}
			dst = element.AppendJSON(dst)
		}
		return append(dst, byte(kind)+'}'-'{')
	}
	return append(dst, v.Text()...)
}

// Explain rewords the decoder's errors, whose offsets mean nothing beside a line.
func Explain(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || err == io.EOF:
		return errors.New("the JSON ends in the middle of a value")
	case !ok:
		return err
	case strings.Contains(syntax.Err.Error(), "UTF-8"):
		return format.ErrEncoding
	}
	return fmt.Errorf("expected JSON: %w", syntax.Err)
}
