package jsontree

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// Parser parses one text after another, and reuses its memory. The zero value is ready.
type Parser struct {
	text    bytes.Buffer
	in      *jsontext.Decoder
	tree    Tree
	revised []byte
}

// standIns are numbers that no writer makes. The decoder takes them in place of the words that Python adds to JSON.
var standIns = [...]struct{ word, number string }{{"NaN", "0e999901"}, {"Infinity", "0e999902"}, {"-Infinity", "0e999903"}}

// Parse returns a value that is valid until the next call. It takes NaN, Infinity and -Infinity for numbers.
func (p *Parser) Parse(text []byte) (Value, error) {
	v, err := p.parse(text)
	if err == nil || !bytes.Contains(text, []byte("NaN")) && !bytes.Contains(text, []byte("Infinity")) {
		return v, err
	}
	p.revised = appendWithStandIns(p.revised[:0], text)
	v, err = p.parse(p.revised)
	p.tree.restoreWords()
	return v, err
}

func (p *Parser) parse(text []byte) (Value, error) {
	p.text = *bytes.NewBuffer(text)
	if p.in == nil {
		p.in = jsontext.NewDecoder(&p.text)
	}
	p.in.Reset(&p.text)
	p.tree.CutBack(Mark{})
	v, err := p.tree.Read(p.in)
	if err != nil {
		return v, Explain(err)
	}
	if _, err := p.in.ReadToken(); err != io.EOF {
		return v, errors.New("expected the line to end after one JSON object")
	}
	return v, nil
}

func appendWithStandIns(dst, text []byte) []byte {
	quoted := false
	for len(text) > 0 {
		size := 1
		switch {
		case text[0] == '"':
			quoted = !quoted
		case text[0] == '\\':
			size = min(2, len(text))
		case !quoted:
			if word, number := wordAt(text); word != "" {
				dst = append(append(append(dst, ' '), number...), ' ') // apart from any digits beside it
				text = text[len(word):]
				continue
			}
		}
		dst = append(dst, text[:size]...)
		text = text[size:]
	}
	return dst
}

func wordAt(text []byte) (word, number string) {
	for _, s := range standIns {
		if bytes.HasPrefix(text, []byte(s.word)) {
			return s.word, s.number
		}
	}
	return "", ""
}

func (t *Tree) restoreWords() {
	for i := range t.nodes {
		n := &t.nodes[i]
		for _, s := range standIns {
			if n.kind == '0' && string(t.texts[n.text.start:n.text.end]) == s.number {
				n.text = span{int32(len(t.texts)), int32(len(t.texts) + len(s.word))}
				t.texts = append(t.texts, s.word...)
			}
		}
	}
}
