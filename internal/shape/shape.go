// Package shape reads and writes JanusGraph's Geoshapes: as well-known text (WKT), as GeoJSON, as well-known binary (WKB), and in
// the form that JanusGraph stores.
//
// A Parser builds the shape that JanusGraph builds from the same text, and refuses the polygons that it refuses. So a rectangular
// polygon becomes a box. Nothing is wrapped or cut at the dateline, and rings keep their direction and their first point.
package shape

import (
	"bytes"
	"errors"
	"fmt"
	"math"
)

// These limit one shape.
const (
	MaxPoints = 500_000
	MaxDepth  = 20 // of collections in collections
)

// Kind is the kind of a shape. Those up to Collection have the numbers that WKB gives them.
type Kind uint8

const (
	Point Kind = iota + 1
	Line
	Polygon
	MultiPoint
	MultiLine
	MultiPolygon
	Collection
	Box
	Circle
)

// names are those of GeoJSON, which WKT has in capitals.
var names = [...]string{
	Point: "Point", Line: "LineString", Polygon: "Polygon",
	MultiPoint: "MultiPoint", MultiLine: "MultiLineString", MultiPolygon: "MultiPolygon",
	Collection: "GeometryCollection", Box: "Envelope", Circle: "Circle",
}

// String returns the kind's name in GeoJSON.
func (k Kind) String() string { return names[k] }

// kindNamed returns 0 for an unknown name.
func kindNamed(name []byte) Kind {
	for kind := Point; kind <= Circle; kind++ {
		if bytes.EqualFold(name, []byte(names[kind])) {
			return kind
		}
	}
	return 0
}

// partKinds say what a shape is made of. The rings of a polygon are lines, and the first is the outer one.
var partKinds = [...]Kind{Polygon: Line, MultiPoint: Point, MultiLine: Line, MultiPolygon: Polygon}

// isGeometry reports whether JanusGraph keeps the kind as a geometry of the library JTS, rather than as a shape of Spatial4j.
func (k Kind) isGeometry() bool { return k >= Line && k <= MultiPolygon }

// Place is a position on the earth, in degrees.
type Place struct{ Lon, Lat float64 }

// Shape is a Geoshape. Its Kind says which of the other fields hold it.
type Shape struct {
	Kind   Kind
	At     Place   // Point; Circle: the centre; Box: the south-western corner
	To     Place   // Box: the north-eastern corner, whose longitude is the smaller if the box crosses the dateline
	Radius float64 // Circle, in degrees
	Places []Place // Line
	Parts  []Shape // any other kind
}

// Outline returns a box as the polygon that Spatial4j writes for it.
func (s Shape) Outline() Shape {
	ring := []Place{s.At, {s.At.Lon, s.To.Lat}, s.To, {s.To.Lon, s.At.Lat}, s.At}
	return Shape{Kind: Polygon, Parts: []Shape{{Kind: Line, Places: ring}}}
}

var (
	errUnknown = errors.New("expected a Geoshape: WKT such as POINT(longitude latitude), or GeoJSON")
	errEmpty   = errors.New("expected a Geoshape that is not empty; if it means no value, give its text to --null")
	errHeight  = errors.New("expected a Geoshape without Z or M coordinates, which JanusGraph cannot store; --lossy drops them")
	errSystem  = errors.New("expected a Geoshape in longitude and latitude, which is SRID 4326; transform it first")
	errPoints  = fmt.Errorf("expected a Geoshape of at most %d points", MaxPoints)
	errDeep    = fmt.Errorf("expected a Geoshape with at most %d levels of collections", MaxDepth)
)

// Parser reads shapes. The zero value is ready for use.
type Parser struct {
	Flatten bool // Z and M coordinates are dropped, which are otherwise an error
	points  int
}

// Parse reads WKT, GeoJSON, or WKB in hexadecimal.
func (p Parser) Parse(text []byte) (Shape, error) {
	text = bytes.TrimSpace(text)
	switch {
	case len(text) == 0:
		return Shape{}, errUnknown
	case text[0] == '{':
		return p.readGeoJSON(text, 0)
	case isHex(text):
		return p.readHex(text)
	}
	return p.readWKT(text)
}

// addPlace counts and checks a position, which has some coordinates beyond the first two.
func (p *Parser) addPlace(at Place, more int) error {
	p.points++
	switch {
	case p.points > MaxPoints:
		return errPoints
	case !(math.Abs(at.Lon) <= 180 && math.Abs(at.Lat) <= 90):
		return fmt.Errorf("expected a Geoshape with longitude and then latitude, within -180 to 180 and -90 to 90, and not %v %v", at.Lon, at.Lat)
	case more > 0 && !p.Flatten:
		return errHeight
	}
	return nil
}
