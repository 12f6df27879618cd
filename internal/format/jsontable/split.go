package jsontable

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
	"jgload/parsers"
)

var errCutOff = errors.New("the JSON ends in the middle of a value; the file may have been cut off")

// splitter cuts a stream of JSON into the texts of its values. It goes by brackets and quotes alone, and leaves the rest
// to the parser. So a fault inside one row is only a bad record, and Python's NaN passes.
type splitter struct {
	in      *bufio.Reader
	lineEnd byte
	line    int64 // that it has reached
	limit   int   // on the size of a value
	text    []byte
	failure error // of the stream
}

func newSplitter(text io.Reader, bufferSize int, body format.Body) *splitter {
	return &splitter{in: bufio.NewReaderSize(text, bufferSize), lineEnd: body.LineEnd, line: body.Start.Line, limit: format.MaxRecordSize}
}

// splitBytes returns a splitter of text that starts on a line.
func splitBytes(text []byte, lineEnd byte, line int64) *splitter {
	return newSplitter(bytes.NewReader(text), 256, format.Body{LineEnd: lineEnd, Start: format.Position{Line: line}})
}

// buffered returns the next bytes. There are none at the end of the stream, and after its failure.
func (s *splitter) buffered() []byte {
	if _, err := s.in.Peek(1); err != nil && err != io.EOF {
		s.failure = err
	}
	next, _ := s.in.Peek(s.in.Buffered())
	return next
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// peek skips white space, and returns the next byte if there is one.
func (s *splitter) peek() (c byte, ok bool) {
	for next := s.buffered(); len(next) > 0; next = s.buffered() {
		for i, c := range next {
			if !isSpace(c) {
				s.in.Discard(i)
				return c, true
			}
			if c == s.lineEnd {
				s.line++
			}
		}
		s.in.Discard(len(next))
	}
	return 0, false
}

// take skips a byte if it comes next.
func (s *splitter) take(wanted byte) bool {
	c, ok := s.peek()
	if ok && c == wanted {
		s.in.Discard(1)
	}
	return ok && c == wanted
}

// unexpected describes what comes next.
func (s *splitter) unexpected(wanted string) error {
	if _, ok := s.peek(); !ok {
		return errCutOff
	}
	s.in.Peek(20) // so that the message is the same wherever the buffer ends
	next := s.buffered()
	next, _ = format.CutLine(next[:min(len(next), 20)], s.lineEnd)
	return fmt.Errorf("found %s, expected %s", format.Show(next), wanted)
}

// more reports whether an array or an object that is open has another value, and else closes it.
func (s *splitter) more(closing byte, isFirst bool) (bool, error) {
	if s.take(closing) {
		return false, nil
	}
	if !isFirst && !s.take(',') {
		return false, s.unexpected(fmt.Sprintf("a comma or %c", closing))
	}
	return true, nil
}

// each calls visit before each value of an array or an object that is open.
func (s *splitter) each(closing byte, visit func() error) error {
	for isFirst := true; ; isFirst = false {
		if more, err := s.more(closing, isFirst); !more {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
}

// name reads that of a member, and the colon after it.
func (s *splitter) name() (string, error) {
	if c, _ := s.peek(); c != '"' {
		return "", s.unexpected("the name of a member")
	}
	quoted, _, err := s.value()
	if err != nil {
		return "", err
	}
	name, err := jsontext.AppendUnquote(nil, quoted)
	if err != nil {
		return "", fmt.Errorf("found %s, expected the name of a member", format.Show(quoted))
	}
	if !s.take(':') {
		return "", s.unexpected("a colon")
	}
	return string(name), nil
}

// value returns the text of the next value, which is valid until the next call, and the line on which it starts.
// After an error the text is as much as there was, and the splitter stays on that line.
func (s *splitter) value() (text []byte, line int64, err error) {
	s.peek()
	s.text = s.text[:0]
	var at nesting
	for ended := false; !ended; {
		next := s.buffered()
		if len(next) == 0 {
			return s.text, s.line, errCutOff
		}
		var size int
		size, ended = at.advance(next)
		s.text = append(s.text, next[:size]...)
		s.in.Discard(size)
		if len(s.text) > s.limit {
			return s.text, s.line, format.ErrLongRecord
		}
	}
	if len(s.text) == 0 {
		return nil, s.line, s.unexpected("a value")
	}
	line = s.line
	s.line += format.CountLines(s.text, s.lineEnd)
	return s.text, line, nil
}

// blame gives an error its place.
func (s *splitter) blame(path string, err error) error {
	switch {
	case s.failure != nil:
		return format.ReadError(path, s.line, s.failure)
	case err == nil, err == format.ErrStopped, errors.As(err, new(*parsers.Error)):
		return err
	}
	return &parsers.Error{File: path, Line: s.line, Err: err}
}

// nesting is a place inside a value.
type nesting struct {
	depth           int
	quoted, escaped bool
}

// advance returns how much of text belongs to the value, and whether the value ends there.
func (n *nesting) advance(text []byte) (size int, ended bool) {
	for i, c := range text {
		switch {
		case n.escaped:
			n.escaped = false
		case c == '"':
			n.quoted = !n.quoted
			if !n.quoted && n.depth == 0 {
				return i + 1, true
			}
		case n.quoted:
			n.escaped = c == '\\'
		case c == '{' || c == '[':
			n.depth++
		case n.depth == 0 && (c == '}' || c == ']' || c == ',' || isSpace(c)):
			return i, true
		case c == '}' || c == ']':
			n.depth--
			if n.depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(text), false
}
