package shape

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// geoJSON has all the members that are understood. Those that may be large are read later, and only up to the limits.
type geoJSON struct {
	Type        string         `json:"type"`
	Coordinates jsontext.Value `json:"coordinates"`
	Geometries  jsontext.Value `json:"geometries"`
	Geometry    jsontext.Value `json:"geometry"` // of a Feature
	Bounds      jsontext.Value `json:"bbox"`     // they follow from the shape
	Radius      *float64       `json:"radius"`
	Properties  struct {
		RadiusUnits string `json:"radius_units"`
	} `json:"properties"`
	CRS *struct {
		Type       string `json:"type"`
		Properties struct {
			Name string `json:"name"`
		} `json:"properties"`
	} `json:"crs"`
}

func decodeGeoJSON(text []byte) (*geoJSON, error) {
	var g geoJSON
	err := json.Unmarshal(text, &g, json.RejectUnknownMembers(true))
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return nil, fmt.Errorf("expected a GeoJSON geometry and nothing else, as a Geoshape cannot hold %.40q", semantic.JSONPointer)
	}
	if err != nil {
		return nil, errors.New("expected GeoJSON, but the text is no valid JSON")
	}
	if g.CRS != nil && !strings.HasSuffix(g.CRS.Properties.Name, "CRS84") && !strings.HasSuffix(g.CRS.Properties.Name, ":4326") {
		return nil, errSystem
	}
	return &g, nil
}

// hasOnly reports whether the object has the one member that its type calls for, and a radius only if it is a circle.
func (g *geoJSON) hasOnly(member jsontext.Value, circle bool) bool {
	return len(member) > 0 && len(member) == len(g.Coordinates)+len(g.Geometries)+len(g.Geometry) && circle == (g.Radius != nil)
}

func (p *Parser) readGeoJSON(text []byte, depth int) (Shape, error) {
	g, err := decodeGeoJSON(text)
	if err != nil {
		return Shape{}, err
	}
	switch kind := kindNamed([]byte(g.Type)); {
	case g.Type == "Feature" && g.hasOnly(g.Geometry, false) && depth < MaxDepth:
		return p.readGeoJSON(g.Geometry, depth+1)
	case kind == Collection && g.hasOnly(g.Geometries, false) && g.Geometries.Kind() == '[':
		return p.readGeometries(g.Geometries, depth+1)
	case kind != 0 && kind != Collection && g.hasOnly(g.Coordinates, kind == Circle):
		return p.readCoordinates(g, kind)
	}
	return Shape{}, errors.New(`expected a GeoJSON geometry, such as {"type": "Point", "coordinates": [longitude, latitude]}`)
}

// readGeometries keeps a collection as it is, as JanusGraph does for GeoJSON, though not for WKT.
func (p *Parser) readGeometries(array []byte, depth int) (Shape, error) {
	if depth > MaxDepth {
		return Shape{}, errDeep
	}
	result := Shape{Kind: Collection}
	in := jsontext.NewDecoder(bytes.NewBuffer(array))
	_, err := in.ReadToken()
	for err == nil && in.PeekKind() != ']' {
		var text []byte
		var part Shape
		text, err = in.ReadValue()
		if err == nil {
			part, err = p.readGeoJSON(text, depth)
		}
		result.Parts = append(result.Parts, part)
	}
	if err == nil && len(result.Parts) == 0 {
		return result, errEmpty
	}
	return result, err
}

func (p *Parser) readCoordinates(g *geoJSON, kind Kind) (Shape, error) {
	s := scanner{Parser: *p, rest: g.Coordinates, open: '[', close: ']'}
	// JanusGraph's manual writes a box as a polygon of four corners, with one level of brackets less.
	fourCorners := kind == Polygon && bytes.Count(g.Coordinates, []byte("[")) == 5 && !hasRings(s)
	readAs := kind
	if kind == Circle {
		readAs = Point
	} else if kind == Box || fourCorners {
		readAs = Line
	}
	read := s.coordinates(readAs)
	p.points = s.points
	switch units := g.Properties.RadiusUnits; {
	case s.err != nil:
		return read, s.err
	case kind == Circle && units != "" && units != "km":
		return read, errors.New(`expected a circle whose radius_units are "km"`)
	case kind == Circle:
		return newCircle(read.At, degreesOf(*g.Radius))
	case kind == Box && len(read.Places) != 2:
		return read, errors.New("expected an envelope with the coordinates [[west, north], [east, south]]")
	case kind == Box:
		northWest, southEast := read.Places[0], read.Places[1]
		return newBox(Place{northWest.Lon, southEast.Lat}, Place{southEast.Lon, northWest.Lat})
	case fourCorners:
		read.Places = append(read.Places, read.Places[0])
		return finish(Shape{Kind: Polygon, Parts: []Shape{read}})
	}
	return finish(read)
}

// hasRings looks ahead in a copy of the scanner.
func hasRings(s scanner) bool {
	const depth = 3 // of the rings, of one ring and of one place
	for range depth {
		if !s.take('[') {
			return false
		}
	}
	return true
}
