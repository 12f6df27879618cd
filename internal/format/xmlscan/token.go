package xmlscan

import (
	"bytes"
	"unicode/utf8"

	"jgload/internal/format"
	"jgload/internal/format/element"
)

// The limits keep the memory for one tag near its size.
const (
	maxName  = 1000
	maxAttrs = 1000
)

type token uint8

const (
	noToken token = iota
	startTag
	endTag
	charData
	cdata
	declaration // a DOCTYPE up to its brackets, or one of the declarations between them
	comment     // or a processing instruction
)

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

// measure returns the token at the start of text, and its size, which is 0 if it needs more text.
func measure(text []byte) (token, int) {
	switch {
	case len(text) == 0 || text[0] != '<':
		return charData, max(bytes.IndexByte(text, '<'), 0)
	case len(text) == 1:
		return startTag, 0
	case text[1] == '/':
		return endTag, tagSize(text)
	case text[1] == '?':
		return comment, sizeThrough(text, "<?", "?>")
	case text[1] != '!':
		return startTag, tagSize(text)
	case bytes.HasPrefix(text, []byte("<!--")):
		return comment, sizeThrough(text, "<!--", "-->")
	case bytes.HasPrefix(text, []byte(cdataStart)):
		return cdata, sizeThrough(text, cdataStart, cdataEnd)
	case bytes.HasPrefix([]byte(cdataStart), text):
		return cdata, 0
	}
	return declaration, declarationSize(text)
}

// declarationSize stops at the first bracket or > that is not in quotes.
func declarationSize(text []byte) int {
	var quote byte
	for i, c := range text {
		switch {
		case quote == 0 && (c == '[' || c == '>'):
			return i + 1
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote:
			quote = 0
		}
	}
	return 0
}

func sizeThrough(text []byte, start, end string) int {
	i := bytes.Index(text[len(start):], []byte(end))
	if i < 0 {
		return 0
	}
	return len(start) + i + len(end)
}

// tagSize also stops after a <, which no tag may hold, so that an open quote is found where it is.
func tagSize(text []byte) int {
	var quote byte
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '<' || c == '>' && quote == 0:
			return i + 1
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		}
	}
	return 0
}

// read takes a token's whole text.
func (s *Scanner) read(t token, text []byte) token {
	switch {
	case t == charData:
		s.chars = text
	case t == cdata:
		s.chars = text[len(cdataStart) : len(text)-len(cdataEnd)]
	case t == comment:
	case t == declaration && bytes.HasPrefix(text, []byte("<!ENTITY")):
		s.Failf("the DOCTYPE declares entities, which are not expanded; write their text in their place")
	case t == declaration && len(s.open) == 0:
	case t == declaration || text[len(text)-1] != '>':
		s.malformed("found %s, expected a tag that ends with >", format.Show(text))
	case t == startTag:
		s.readStart(text[1 : len(text)-1])
	default:
		s.readEnd(bytes.TrimSpace(text[2 : len(text)-1]))
	}
	if s.err != nil {
		return noToken
	}
	return t
}

func (s *Scanner) readStart(tag []byte) {
	tag, s.closed = bytes.CutSuffix(tag, []byte("/"))
	name, rest := cutName(tag)
	if len(name) == 0 || len(name) > maxName {
		s.malformed("found %s after <, expected the name of an element", format.Show(tag))
		return
	}
	s.push(name)
	s.attrs = s.attrs[:0]
	s.values = s.values[:0]
	for len(rest) > 0 && s.err == nil {
		rest = s.readAttr(rest)
	}
}

// readAttr returns what follows the attribute.
func (s *Scanner) readAttr(text []byte) []byte {
	name, rest := cutName(text)
	rest, hasValue := bytes.CutPrefix(rest, []byte("="))
	rest = bytes.TrimSpace(rest)
	if len(name) == 0 || !hasValue || len(rest) == 0 || rest[0] != '"' && rest[0] != '\'' {
		s.malformed(`found %s, expected an attribute such as id="a"`, format.Show(text))
		return nil
	}
	if len(s.attrs) == maxAttrs {
		s.Failf("the element has more than %d attributes, the limit", maxAttrs)
	}
	written, rest, _ := bytes.Cut(rest[1:], rest[:1])
	start := len(s.values)
	s.values = append(s.values, name...)
	s.values = s.appendText(s.values, written, true)
	middle, end := start+len(name), len(s.values)
	s.attrs = append(s.attrs, Attr{Name: s.values[start:middle:middle], Value: s.values[middle:end:end]})
	return bytes.TrimSpace(rest)
}

func (s *Scanner) readEnd(name []byte) {
	if len(s.open) == 0 {
		s.malformed("found </%s>, which ends no element", name)
		return
	}
	if open := s.openNames[s.open[len(s.open)-1]:]; !bytes.Equal(name, open) {
		s.malformed("found </%s>, expected </%s>", name, open)
		return
	}
	s.pop()
}

// appendText makes each line end a line feed, and resolves references if asked to.
func (s *Scanner) appendText(dst, text []byte, references bool) []byte {
	if !s.window.IsText(text) {
		s.fail(format.ErrEncoding)
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\r' && i+1 < len(text) && text[i+1] == '\n':
		case c == '\r':
			dst = append(dst, '\n')
		case c == '&' && references:
			r, size := element.Reference(text[i:], nil)
			if size == 0 {
				s.malformed("invalid character entity at %s; write & as &amp;", format.Show(text[i:]))
				return dst
			}
			dst = utf8.AppendRune(dst, r)
			i += size - 1
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

// cutName drops the spaces after the name.
func cutName(text []byte) (name, rest []byte) {
	for i, c := range text {
		if c <= ' ' || c == '=' || c == '"' || c == '\'' || c == '/' {
			return text[:i], bytes.TrimSpace(text[i:])
		}
	}
	return text, nil
}
