package shape

import (
	"errors"
	"math"
	"slices"
)

const earthRadius = 6371.0087714 // in km, as Spatial4j has it

// degreesOf rounds at each step as Spatial4j does, so that the radius has the same bits.
func degreesOf(km float64) float64 {
	pi := math.Pi // a variable, as Go would divide constants exactly
	radiansPerDegree := pi / 180
	return km / earthRadius * (1 / radiansPerDegree)
}

func newCircle(centre Place, degrees float64) (Shape, error) {
	if degrees < 0 {
		return Shape{}, errors.New("expected a circle whose radius is not negative")
	}
	return Shape{Kind: Circle, At: centre, Radius: min(degrees, 180)}, nil
}

func newBox(southWest, northEast Place) (Shape, error) {
	switch {
	case southWest.Lat > northEast.Lat:
		return Shape{}, errors.New("expected a box with its sides in the order ENVELOPE(west, east, north, south)")
	case southWest.Lon == northEast.Lon:
	case southWest.Lon == 180: // a box that only touches the dateline does not cross it
		southWest.Lon = -180
	case northEast.Lon == -180:
		northEast.Lon = 180
	}
	return Shape{Kind: Box, At: southWest, To: northEast}, nil
}

// finish checks a shape that was read from its coordinates, and returns what JanusGraph makes of it.
// Like JanusGraph, it does not look for crossings in a multi-polygon.
func finish(s Shape) (Shape, error) {
	if err := checkCounts(s); err != nil || s.Kind != Polygon {
		return s, err
	}
	if southWest, northEast, ok := corners(s); ok {
		return newBox(southWest, northEast)
	}
	return s, CheckArea(s)
}

// checkCounts refuses what JanusGraph would fail to read from its own storage.
func checkCounts(s Shape) error {
	switch {
	case s.Kind != Point && len(s.Places)+len(s.Parts) == 0:
		return errEmpty
	case len(s.Places) == 1:
		return errors.New("expected a line of at least 2 points")
	}
	for _, part := range s.Parts {
		if ring := part.Places; s.Kind == Polygon && (len(ring) < 4 || ring[0] != ring[len(ring)-1]) {
			return errors.New("expected a polygon whose rings have at least 4 points, the last the same as the first")
		}
		if err := checkCounts(part); err != nil {
			return err
		}
	}
	return nil
}

// corners reports whether a polygon is a rectangle along the axes, by the rule of JTS.
func corners(polygon Shape) (low, high Place, ok bool) {
	ring := polygon.Parts[0].Places
	if len(polygon.Parts) > 1 || len(ring) != 5 {
		return low, high, false
	}
	low, high = bounds(ring)
	for i, at := range ring[1:] {
		onCorner := (at.Lon == low.Lon || at.Lon == high.Lon) && (at.Lat == low.Lat || at.Lat == high.Lat)
		alongAxis := (at.Lon == ring[i].Lon) != (at.Lat == ring[i].Lat)
		if !onCorner || !alongAxis {
			return low, high, false
		}
	}
	return low, high, true
}

// bounds keeps the first of 0 and -0, as JTS does and as min and max would not.
func bounds(places []Place) (low, high Place) {
	low, high = places[0], places[0]
	for _, at := range places {
		widen(&low.Lon, &high.Lon, at.Lon)
		widen(&low.Lat, &high.Lat, at.Lat)
	}
	return low, high
}

func widen(low, high *float64, x float64) {
	if x < *low {
		*low = x
	}
	if x > *high {
		*high = x
	}
}

// collect returns what JanusGraph makes of WKT's GEOMETRYCOLLECTION. Lines alone become a multi-line and polygons alone a
// multi-polygon, or if there is just one, that itself.
func collect(parts []Shape) (Shape, error) {
	kind := parts[0].Kind
	mixed := slices.ContainsFunc(parts, func(part Shape) bool { return part.Kind != kind })
	switch {
	case mixed || kind != Line && kind != Polygon:
		return Shape{Kind: Collection, Parts: parts}, nil
	case len(parts) == 1:
		return parts[0], nil
	case kind == Line:
		return Shape{Kind: MultiLine, Parts: parts}, nil
	}
	return Shape{Kind: MultiPolygon, Parts: parts}, nil
}
