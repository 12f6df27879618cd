package shape

import (
	"bytes"
	"fmt"
	"strconv"
)

// scanner reads the nested lists of coordinates that WKT and GeoJSON have in common. Its first error stands, and ends the text.
type scanner struct {
	Parser
	rest        []byte
	open, close byte
	err         error
}

func (s *scanner) fail(err error) {
	if s.err == nil && err != nil {
		s.err, s.rest = err, nil
	}
}

func (s *scanner) expected(what string) {
	switch {
	case s.err != nil:
	case len(s.rest) == 0:
		s.fail(fmt.Errorf("expected a Geoshape with %s where the text ends", what))
	default:
		s.fail(fmt.Errorf("expected a Geoshape with %s in place of %.20q", what, s.rest))
	}
}

// peek skips white space, and returns 0 at the end.
func (s *scanner) peek() byte {
	for ; len(s.rest) > 0; s.rest = s.rest[1:] {
		if c := s.rest[0]; c != ' ' && (c < '\t' || c > '\r') {
			return c
		}
	}
	return 0
}

// take skips a character if it comes next.
func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) need(c byte) {
	if !s.take(c) {
		s.expected(strconv.Quote(string(c)))
	}
}

// span returns the characters of one sort that come next, and leaves them there.
func (s *scanner) span(belongs func(byte) bool) []byte {
	s.peek()
	n := 0
	for n < len(s.rest) && belongs(s.rest[n]) {
		n++
	}
	return s.rest[:n]
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func isInNumber(c byte) bool {
	return c >= '0' && c <= '9' || c == '.' || c == '-' || c == '+' || c|0x20 == 'e'
}

// takeWord skips a word, in any case, if it comes next.
func (s *scanner) takeWord(word string) bool {
	if !bytes.EqualFold(s.span(isLetter), []byte(word)) {
		return false
	}
	s.rest = s.rest[len(word):]
	return true
}

func (s *scanner) number() float64 {
	text := s.span(isInNumber)
	x, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		s.expected("a number")
		return 0
	}
	s.rest = s.rest[len(text):]
	return x
}

// place reads WKT's 1 2 or (1 2), or GeoJSON's [1, 2].
func (s *scanner) place(enclosed bool) Place {
	json := s.open == '['
	if enclosed {
		s.begin()
	}
	at := Place{Lon: s.number()}
	if json {
		s.need(',')
	}
	at.Lat = s.number()
	more := 0
	for ; more < 2 && (json && s.take(',') || !json && isInNumber(s.peek())); more++ {
		s.number()
	}
	if enclosed {
		s.need(s.close)
	}
	s.fail(s.addPlace(at, more))
	return at
}

// begin reads the start of a list that must have something in it.
func (s *scanner) begin() {
	if s.takeWord("EMPTY") {
		s.fail(errEmpty)
	}
	s.need(s.open)
	if s.peek() == s.close {
		s.fail(errEmpty)
	}
}

// coordinates reads a shape whose kind is from Point to MultiPolygon.
func (s *scanner) coordinates(kind Kind) Shape {
	result := Shape{Kind: kind}
	if kind == Point {
		result.At = s.place(true)
		return result
	}
	s.begin()
	for more := true; more; more = s.take(',') {
		switch {
		case kind == Line:
			result.Places = append(result.Places, s.place(s.open == '['))
		case kind == MultiPoint && s.open == '(' && s.peek() != '(' && !isLetter(s.peek()):
			result.Parts = append(result.Parts, Shape{Kind: Point, At: s.place(false)})
		default:
			result.Parts = append(result.Parts, s.coordinates(partKinds[kind]))
		}
	}
	s.need(s.close)
	return result
}
