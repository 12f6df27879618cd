package graphml

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/parsers"
)

// xmlScanner reads XML in bounded memory. It expands no entity but XML's own five, and fetches nothing.
type xmlScanner struct {
	window       *element.Window
	in           *xml.Decoder
	depth, roots int
	// holding keeps the window at the start of the current element. Otherwise it is at that of the last token.
	holding bool
}

func (g *grammar) newScanner(text io.Reader) *xmlScanner {
	w := element.NewWindow(g.path, text, g.body)
	in := xml.NewDecoder(w)
	in.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return &xmlScanner{window: w, in: in}
}

func (x *xmlScanner) token() (xml.Token, error) {
	if !x.holding {
		x.window.Advance(x.in.InputOffset())
	}
	token, err := x.in.Token()
	switch token := token.(type) {
	case xml.StartElement:
		x.depth++
		if x.depth == 1 {
			x.roots++
		} else if x.depth > format.MaxDepth {
			return nil, fmt.Errorf("the XML is nested deeper than the limit of %d levels", format.MaxDepth)
		}
	case xml.EndElement:
		x.depth--
	case xml.Directive:
		if bytes.Contains(token, []byte("ENTITY")) {
			return nil, errors.New("the DOCTYPE declares entities, which are not expanded; write their text in their place")
		}
	}
	return token, err
}

// child returns the start of the next element, or nil at the end of the current one.
func (x *xmlScanner) child() (*xml.StartElement, error) {
	for {
		token, err := x.token()
		switch token := token.(type) {
		case nil, xml.EndElement:
			return nil, err
		case xml.StartElement:
			return &token, nil
		}
	}
}

// text reads to the end of the current element, and tells whether that holds others.
func (x *xmlScanner) text() (text []byte, nested bool, err error) {
	defer func(was bool) { x.holding = was }(x.holding)
	x.holding = true
	for depth := x.depth; x.depth >= depth && err == nil; nested = nested || x.depth > depth {
		var token xml.Token
		token, err = x.token()
		if data, ok := token.(xml.CharData); ok {
			text = append(text, data...)
		}
	}
	return text, nested, err
}

func (x *xmlScanner) blame(err error) error {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch _, placed := errors.AsType[*parsers.Error](err); {
	case placed:
		return err
	case err == io.EOF || isSyntax && strings.Contains(syntax.Msg, "unexpected EOF"):
		err = errors.New("the XML ends before its elements do")
	case isSyntax && strings.Contains(syntax.Msg, "UTF-8"):
		err = format.ErrEncoding
	case isSyntax:
		err = fmt.Errorf("expected well-formed XML: %.200s", syntax.Msg)
	}
	return x.window.Blame(x.in.InputOffset(), err)
}

func attribute(start *xml.StartElement, name string) string {
	for _, a := range start.Attr {
		if a.Name.Local == name && a.Name.Space == "" {
			return a.Value
		}
	}
	return ""
}
