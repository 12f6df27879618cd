package document

import (
	"bytes"
	"math"
	"strconv"

	"jgload/internal/shape"
)

// appendShape leaves circles to JanusGraph, where a class of the user's choice turns them into other shapes.
func (f *field) appendShape(dst []byte, s shape.Shape) (_ []byte, isCovered bool) {
	switch {
	case !f.takesShapes:
		return appendPlace(dst, s.At, appendDouble), s.Kind == shape.Point
	case s.Kind == shape.Box:
		dst = appendPlace(append(dst, `{"coordinates":[`...), shape.Place{Lon: s.At.Lon, Lat: s.To.Lat}, appendDouble)
		dst = appendPlace(append(dst, ','), shape.Place{Lon: s.To.Lon, Lat: s.At.Lat}, appendDouble)
		return append(dst, `],"type":"envelope"}`...), true
	}
	return appendGeoJSON(dst, s)
}

// appendGeoJSON writes what Spatial4j does, with the members in order.
func appendGeoJSON(dst []byte, s shape.Shape) (_ []byte, isCovered bool) {
	switch s.Kind {
	case shape.Circle:
		return dst, false
	case shape.Collection:
		dst = append(dst, `{"geometries":[`...)
		for i, part := range s.Parts {
			dst, isCovered = appendGeoJSON(separate(dst, i), part)
			if !isCovered {
				return dst, false
			}
		}
		dst = append(dst, ']')
	case shape.Box:
		s = s.Outline()
		fallthrough
	default:
		dst = appendCoordinates(append(dst, `{"coordinates":`...), s)
	}
	dst = append(append(dst, `,"type":"`...), s.Kind.String()...)
	return append(dst, `"}`...), true
}

func appendCoordinates(dst []byte, s shape.Shape) []byte {
	if s.Kind == shape.Point {
		return appendPlace(dst, s.At, appendRounded)
	}
	dst = append(dst, '[')
	for i, at := range s.Places {
		dst = appendPlace(separate(dst, i), at, appendRounded)
	}
	for i, part := range s.Parts {
		dst = appendCoordinates(separate(dst, i), part)
	}
	return append(dst, ']')
}

// separate writes the comma that goes before the item of an array with that index.
func separate(dst []byte, i int) []byte {
	if i == 0 {
		return dst
	}
	return append(dst, ',')
}

func appendPlace(dst []byte, at shape.Place, appendNumber func([]byte, float64) []byte) []byte {
	dst = appendNumber(append(dst, '['), at.Lon)
	dst = appendNumber(append(dst, ','), at.Lat)
	return append(dst, ']')
}

// appendRounded keeps six decimals. A whole number has none, and Java then reads it as an Integer, which has no -0.
func appendRounded(dst []byte, degrees float64) []byte {
	start := len(dst)
	dst = strconv.AppendFloat(dst, degrees, 'f', 6, 64)
	text := bytes.TrimSuffix(bytes.TrimRight(dst[start:], "0"), []byte("."))
	if string(text) == "-0" {
		return append(dst[:start], '0')
	}
	return dst[:start+len(text)]
}

// Millionths returns a coordinate as a document has it in GeoJSON, in millionths of a degree.
func Millionths(degrees float64) float64 {
	var text [16]byte
	rounded, _ := strconv.ParseFloat(string(appendRounded(text[:0], degrees)), 64)
	return math.Round(rounded * 1e6)
}
