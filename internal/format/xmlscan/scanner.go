// Package xmlscan reads XML in bounded memory, for GraphML and GEXF. It expands no entity but XML's own five, and
// fetches nothing.
//
// It takes the place of encoding/xml, which refuses what Java's writers produce: control characters, a character
// written as a pair of surrogates, and the version 1.1. A filter in front of that library would have to escape them,
// restore them in every value, and map the offsets back to the file's. A fuzzer checks that the two agree on all else.
package xmlscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"jgload/internal/format"
	"jgload/internal/format/element"
)

var errCutOff = errors.New("the XML ends before its elements do")

// Scanner walks a document's elements. The current element is the one that Children has just yielded. After the first
// fault there are no more, and Document returns it.
type Scanner struct {
	window *element.Window
	offset int64 // after the last token
	err    error
	// holding keeps the window where Hold was called. Otherwise it is at the start of the last token.
	holding bool

	openNames []byte // of the elements that have not ended, joined
	open      []int  // where each of those starts
	closed    bool   // the last tag ends its own element

	attrs  []Attr
	values []byte // holds the attributes
	chars  []byte // of the last token, as written
	text   []byte // what Text returned
}

// Attr is an attribute, whose name includes any prefix.
type Attr struct{ Name, Value []byte }

// New returns a scanner at the start of a document.
func New(window *element.Window) *Scanner { return &Scanner{window: window} }

// Document calls read for the root element, which must have the given name, and returns the first fault.
func (s *Scanner) Document(root string, read func()) error {
	found := false
	for name := range s.Children {
		switch {
		case found:
			s.Failf("found a second document; give each a file of its own")
		case string(name) != root:
			s.Failf("found the element <%s>, expected <graphml> or <gexf>", name)
		default:
			found = true
			read()
		}
	}
	if !found {
		s.fail(errCutOff)
	}
	return s.err
}

// Children yields the names of the current element's children, without their prefixes, and reads to its end. What the
// caller leaves unread of a child is skipped. A name is valid until the scanner reads on.
func (s *Scanner) Children(yield func(name []byte) bool) {
	depth := len(s.open)
	for len(s.open) >= depth {
		token := s.next()
		if token == noToken {
			return
		}
		if token != startTag || len(s.open) != depth+1 {
			continue
		}
		name := s.openNames[s.open[depth]:]
		if !yield(name[bytes.IndexByte(name, ':')+1:]) {
			return
		}
	}
}

// Text reads to the end of the current element. It returns the text before its first child, which is valid until the
// next call, and tells whether it has children.
func (s *Scanner) Text() (text []byte, nested bool) {
	wasHolding := s.holding
	s.holding = true // which bounds the text
	s.text = s.text[:0]
	for depth := len(s.open); len(s.open) >= depth && s.err == nil; {
		switch token := s.next(); {
		case token == startTag:
			nested = true
			s.holding = wasHolding
		case !nested && (token == charData || token == cdata):
			s.text = s.appendText(s.text, s.chars, token == charData)
		}
	}
	s.holding = wasHolding
	return s.text, nested
}

// Attrs returns the attributes of the current element. They are valid until the scanner reads on.
func (s *Scanner) Attrs() []Attr { return s.attrs }

// Attr returns the value of one of Attrs, or nil.
func (s *Scanner) Attr(name string) []byte {
	for _, a := range s.attrs {
		if string(a.Name) == name {
			return a.Value
		}
	}
	return nil
}

// Line returns the line on which the current element starts, or else the one that is held.
func (s *Scanner) Line() int64 { return s.window.CurrentLine() }

// Hold keeps the file's text from the start of the current element, up to the size of a record.
func (s *Scanner) Hold() { s.holding = true }

// Release appends the text that was held.
func (s *Scanner) Release(dst []byte) []byte {
	if !s.holding {
		return dst
	}
	s.holding = false
	dst = append(dst, s.window.UpTo(s.offset)...)
	s.window.Advance(s.offset)
	return dst
}

// Failed reports whether a fault has ended the reading.
func (s *Scanner) Failed() bool { return s.err != nil }

// Failf ends the reading with a fault at the current place.
func (s *Scanner) Failf(format string, args ...any) { s.fail(fmt.Errorf(format, args...)) }

func (s *Scanner) fail(err error) {
	if s.err == nil {
		s.err = s.window.Blame(s.offset, err)
	}
}

func (s *Scanner) malformed(cause string, args ...any) {
	s.Failf("expected well-formed XML: %.200s", fmt.Sprintf(cause, args...))
}

// next returns noToken at the end of the file, and after a fault.
func (s *Scanner) next() token {
	if s.err != nil {
		return noToken
	}
	if s.closed {
		s.closed = false
		s.pop()
		return endTag
	}
	if !s.holding {
		s.window.Advance(s.offset)
	}
	for {
		text := s.window.From(s.offset)
		token, size := measure(text)
		if size > 0 {
			s.offset += int64(size)
			return s.read(token, text[:size])
		}
		err := s.window.Fill()
		if err == nil {
			continue
		}
		s.offset += int64(len(text))
		if err != io.EOF || len(s.open) > 0 || token != charData {
			s.fail(errCutOff)
		}
		return noToken
	}
}

func (s *Scanner) push(name []byte) {
	if len(s.open) == format.MaxDepth {
		s.Failf("the XML is nested deeper than the limit of %d levels", format.MaxDepth)
	}
	s.open = append(s.open, len(s.openNames))
	s.openNames = append(s.openNames, name...)
}

func (s *Scanner) pop() {
	last := len(s.open) - 1
	s.openNames = s.openNames[:s.open[last]]
	s.open = s.open[:last]
}
