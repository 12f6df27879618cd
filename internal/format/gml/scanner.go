package gml

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"jgload/internal/format"
	"jgload/internal/format/element"
)

type token uint8

const (
	noToken token = iota
	word          // a key, or a value without quotes
	quoted
	listStart
	listEnd
	blank // white space, or a comment
)

// measure returns the token at the start of text, and its size, which is 0 if it may go on after the text.
func measure(text []byte) (token, int) {
	if len(text) == 0 {
		return blank, 0
	}
	switch c := text[0]; {
	case c <= ' ':
		size := 1
		for size < len(text) && text[size] <= ' ' {
			size++
		}
		return blank, size
	case c == '#':
		return blank, bytes.IndexAny(text, "\r\n") + 1
	case c == '[':
		return listStart, 1
	case c == ']':
		return listEnd, 1
	case c == '"':
		if size := bytes.IndexByte(text[1:], '"'); size >= 0 {
			return quoted, size + 2
		}
		return quoted, 0
	}
	for size, c := range text {
		if c <= ' ' || c == '[' || c == ']' || c == '"' {
			return word, size
		}
	}
	return word, 0
}

// scanner reads GML in bounded memory. After the first fault it gives no more tokens.
type scanner struct {
	window *element.Window
	out    *element.Output
	latin1 bool  // text that is not UTF-8 is read as Latin-1
	offset int64 // after the last token
	depth  int
	err    error
	// holding keeps the window at the start of a record. Otherwise it is at that of the last key.
	holding bool

	key   []byte
	token token  // that starts the key's value
	text  []byte // of a word or a quoted value
}

// pairs yields the keys of the current list, or of the file, and reads to its end. A key is valid until the scanner
// reads on. If its value is a list, the caller may call pairs for that, which is otherwise skipped.
func (s *scanner) pairs(yield func(key []byte) bool) {
	depth := s.depth
	for s.depth >= depth && s.err == nil {
		at := s.depth
		switch token, text := s.next(!s.holding); {
		case token == noToken:
			return
		case token == listEnd && s.depth > 0:
			s.depth--
		case token != word || !isKey(text):
			s.failf("found %s, expected a key such as id or label", format.Show(text))
		case s.readValue(text) && at == depth && !yield(s.key):
			return
		}
	}
}

func isKey(text []byte) bool {
	c := text[0]
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c >= utf8.RuneSelf
}

func (s *scanner) readValue(key []byte) bool {
	s.key = append(s.key[:0], s.decode(key)...)
	token, text := s.next(false)
	s.token = token
	switch token {
	case word:
		s.text = append(s.text[:0], s.decode(text)...)
	case quoted:
		s.text = appendUnescaped(s.text[:0], s.decode(text[1:len(text)-1]))
	case listStart:
		s.depth++
		if s.depth > format.MaxDepth {
			s.failf("the lists are nested deeper than the limit of %d levels", format.MaxDepth)
		}
	default:
		s.failf("the key %s has no value", format.Show(s.key))
	}
	return s.err == nil
}

// next skips blanks, and returns noToken at the end of the file and after a fault. It may forget the text before the token.
func (s *scanner) next(forget bool) (token, []byte) {
	for s.err == nil {
		if forget {
			s.window.Advance(s.offset)
		}
		text := s.window.From(s.offset)
		token, size := measure(text)
		s.offset += int64(size)
		if size > 0 && token != blank {
			return token, text[:size]
		}
		if size == 0 && !s.fill(token) {
			break
		}
	}
	return noToken, nil
}

// fill gets more text for a token that is not whole yet.
func (s *scanner) fill(open token) bool {
	err := s.window.Fill()
	switch {
	case err == nil:
		return true
	case err != io.EOF:
		s.fail(err)
	case open == quoted:
		s.fail(errors.New("the file ends before the quote that opens here is closed"))
	case open == word || s.depth > 0:
		s.fail(errors.New("the file ends before its lists do; expected ]"))
	}
	return false
}

// decode returns a key or a value as UTF-8.
func (s *scanner) decode(text []byte) []byte {
	switch {
	case s.window.IsText(text):
		return text
	case !s.latin1:
		s.fail(format.ErrEncoding)
		return nil
	}
	s.out.Noticef(s.window.CurrentLine(), "text that is not UTF-8 is read as Latin-1; if it is in another encoding, give --encoding")
	return fromLatin1(text)
}

// fromLatin1 also takes what Windows has in the place of Latin-1's control characters.
func fromLatin1(text []byte) []byte {
	decoded, _ := charmap.Windows1252.NewDecoder().Bytes(text) // each byte has a meaning
	return decoded
}

// appendUnescaped resolves the entities of HTML. An ampersand that starts none stands for itself.
func appendUnescaped(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\r' && i+1 < len(text) && text[i+1] == '\n' {
			continue
		}
		if c == '&' {
			if r, size := element.Reference(text[i:], xml.HTMLEntity); size > 0 {
				dst = utf8.AppendRune(dst, r)
				i += size - 1
				continue
			}
		}
		dst = append(dst, c)
	}
	return dst
}

// release appends the text of the record that was held.
func (s *scanner) release(dst []byte) []byte {
	s.holding = false
	text := s.window.UpTo(s.offset)
	if s.latin1 && !utf8.Valid(text) {
		text = fromLatin1(text)
	}
	return append(dst, text...)
}

func (s *scanner) failf(format string, args ...any) { s.fail(fmt.Errorf(format, args...)) }

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = s.window.Blame(s.offset, err)
	}
}
