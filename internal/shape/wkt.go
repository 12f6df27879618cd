package shape

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
)

func (p Parser) readWKT(text []byte) (Shape, error) {
	s := scanner{Parser: p, rest: text, open: '(', close: ')'}
	if s.takeWord("SRID") {
		s.need('=')
		if !isDegrees(s.number()) {
			s.fail(errSystem)
		}
		s.need(';')
	}
	result := s.shape(0)
	if len(s.rest) > 0 { // Parse has trimmed the text
		s.expected("its end")
	}
	return result, s.err
}

// isDegrees takes the SRID 0 too, which stands for none.
func isDegrees(srid float64) bool { return srid == 4326 || srid == 0 }

func (s *scanner) shape(depth int) (result Shape) {
	var err error
	switch kind, buffer := s.kind(); {
	case s.err != nil:
	case buffer:
		result, err = s.buffer()
	case kind == Box:
		result, err = s.envelope()
	case kind == Circle:
		result, err = s.circle()
	case kind == Collection:
		result, err = s.collection(depth + 1)
	default:
		result = s.coordinates(kind)
		if s.err == nil {
			result, err = finish(result)
		}
	}
	s.fail(err)
	return result
}

// kind reads the name of a shape, with the Z or M that may follow it. The coordinates tell whether there are any.
func (s *scanner) kind() (kind Kind, buffer bool) {
	if s.takeWord("BUFFER") {
		return Circle, true
	}
	word := s.span(isLetter)
	kind = kindNamed(bytes.TrimRight(word, "ZMzm"))
	if kind == 0 {
		s.fail(errUnknown)
		return 0, false
	}
	s.rest = s.rest[len(word):]
	_ = s.takeWord("Z") || s.takeWord("M") || s.takeWord("ZM")
	return kind, false
}

// buffer reads Spatial4j's (POINT (1 2), degrees).
func (s *scanner) buffer() (Shape, error) {
	s.begin()
	if kind, _ := s.kind(); kind != Point {
		return Shape{}, errors.New("expected the BUFFER of a POINT, which is a circle; write any other as a polygon")
	}
	centre := s.place(true)
	s.need(',')
	degrees := s.number()
	s.need(')')
	return newCircle(centre, degrees)
}

// circle reads (1 2, 3 km), as jgload query prints it.
func (s *scanner) circle() (Shape, error) {
	s.begin()
	centre := s.place(false)
	s.need(',')
	km := s.number()
	if !s.takeWord("km") {
		s.expected(`"km"`)
	}
	s.need(')')
	return newCircle(centre, degreesOf(km))
}

// envelope reads Spatial4j's (west, east, north, south).
func (s *scanner) envelope() (Shape, error) {
	var low, high Place
	s.begin()
	for i, side := range [...]*float64{&low.Lon, &high.Lon, &high.Lat, &low.Lat} {
		if i > 0 {
			s.need(',')
		}
		*side = s.number()
	}
	s.need(')')
	s.fail(s.addPlace(low, 0))
	s.fail(s.addPlace(high, 0))
	return newBox(low, high)
}

func (s *scanner) collection(depth int) (Shape, error) {
	if depth > MaxDepth {
		return Shape{}, errDeep
	}
	var parts []Shape
	s.begin()
	for more := true; more; more = s.take(',') {
		parts = append(parts, s.shape(depth))
	}
	s.need(')')
	return collect(parts)
}

// AppendWKT writes the shape as JanusGraph prints it, but with all digits.
func (s Shape) AppendWKT(dst []byte) []byte {
	if s.Kind == Circle {
		dst = Shape{Kind: Point, At: s.At}.AppendWKT(append(dst, "BUFFER ("...))
		return append(appendNumbers(append(dst, ", "...), "", s.Radius), ')')
	}
	dst = append(dst, strings.ToUpper(names[s.Kind])...)
	return s.appendCoordinates(append(dst, ' '))
}

func (s Shape) appendCoordinates(dst []byte) []byte {
	switch {
	case s.Kind == Box:
		return append(appendNumbers(append(dst, '('), ", ", s.At.Lon, s.To.Lon, s.To.Lat, s.At.Lat), ')')
	case s.Kind == Point && !math.IsNaN(s.At.Lon):
		return append(appendNumbers(append(dst, '('), " ", s.At.Lon, s.At.Lat), ')')
	case len(s.Places)+len(s.Parts) == 0, s.Kind == Polygon && len(s.Parts[0].Places) == 0:
		return append(dst, "EMPTY"...)
	}
	separator := "("
	for _, at := range s.Places {
		dst = appendNumbers(append(dst, separator...), " ", at.Lon, at.Lat)
		separator = ", "
	}
	for _, part := range s.Parts {
		dst = append(dst, separator...)
		if s.Kind == Collection {
			dst, separator = part.AppendWKT(dst), ","
		} else {
			dst, separator = part.appendCoordinates(dst), ", "
		}
	}
	return append(dst, ')')
}

func appendNumbers(dst []byte, separator string, numbers ...float64) []byte {
	for i, x := range numbers {
		if i > 0 {
			dst = append(dst, separator...)
		}
		dst = strconv.AppendFloat(dst, x, 'f', -1, 64)
	}
	return dst
}
