package rules

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"jgload/internal/document"
	"jgload/internal/shape"
)

const onceRounded = "once rounded to the 6 decimals that JanusGraph sends"

// refusalOfShape is Elasticsearch's verdict on a shape under the mapping BKD, or else PREFIX_TREE.
func refusalOfShape(s shape.Shape, isBKD bool) error {
	switch {
	case s.Kind == shape.Circle: // JanusGraph sends another shape if the mapping needs one
		return nil
	case s.Kind != shape.Box:
		return refusalOfGeoJSON(s, isBKD)
	case isBKD && (s.At.Lon == s.To.Lon || s.At.Lat == s.To.Lat):
		return errors.New("expected a box with both a width and a height under the mapping BKD; write it as a point or a line")
	}
	return nil
}

func refusalOfGeoJSON(s shape.Shape, isBKD bool) error {
	switch s.Kind {
	case shape.Point:
		return nil
	case shape.Circle:
		if isBKD {
			return errors.New("expected no circle within a collection under the mapping BKD; write it as a polygon")
		}
		return nil
	case shape.Box:
		return refusalOfPolygon(s.Outline(), isBKD)
	}
	switch {
	case len(s.Parts)+len(s.Places) == 0 && (isBKD || s.Kind != shape.Collection && s.Kind != shape.MultiPolygon):
		return errors.New("expected a shape that is not empty")
	case s.Kind == shape.Polygon:
		return refusalOfPolygon(s, isBKD)
	case s.Kind == shape.Line && !isBKD && len(slices.Compact(rounded(s.Places))) < 2:
		return errors.New("expected a line with 2 distinct points under the mapping PREFIX_TREE, " + onceRounded)
	}
	for _, part := range s.Parts {
		if err := refusalOfGeoJSON(part, isBKD); err != nil {
			return err
		}
	}
	return nil
}

// refusalOfPolygon refuses every polygon that is not valid, though the server lets some of those pass. The server also fails on
// a few valid ones whose rings touch each other, which only it can tell from the many that it takes.
func refusalOfPolygon(polygon shape.Shape, isBKD bool) error {
	sent := shape.Shape{Kind: shape.Polygon}
	for i, ring := range polygon.Parts {
		places := rounded(ring.Places)
		if err := refusalOfRing(places, i > 0); err != nil {
			return err
		}
		sent.Parts = append(sent.Parts, shape.Shape{Kind: shape.Line, Places: places})
	}
	outer := sent.Parts[0].Places
	if !isBKD && (isTangledAt(outer, -180*degree) || isTangledAt(outer, 180*degree)) {
		return errors.New("expected a polygon that meets the dateline in one place, or with exactly 2 points in each place, " +
			"under the mapping PREFIX_TREE; move its points there to ±179.999999, or use the mapping BKD")
	}
	if !crossesDateline(outer) {
		if isInvalid(sent) {
			return errors.New("expected a valid polygon, whose rings do not cross and whose holes are within it, " + onceRounded)
		}
		return nil
	}
	shiftEast(sent)
	if isClockwise(outer) || slices.ContainsFunc(outer, isOnDateline) || isInvalid(sent) {
		return errors.New("expected a polygon that runs anticlockwise, as the search server takes a clockwise one " +
			"over 180 degrees wide to cross the dateline")
	}
	return nil
}

func refusalOfRing(ring []shape.Place, isHole bool) error {
	switch {
	case len(ring) < 4:
		return errors.New("expected a polygon whose rings have at least 4 points")
	case isHole && slices.ContainsFunc(ring, isOnDateline):
		return errors.New("expected a polygon without a hole that touches the dateline")
	}
	for i, at := range ring[1:] {
		if at == ring[i] {
			return fmt.Errorf("expected no point twice in a row in a polygon, %s, but found %v %v", onceRounded, at.Lon/degree, at.Lat/degree)
		}
	}
	return nil
}

func isInvalid(polygon shape.Shape) bool {
	err := shape.CheckArea(polygon)
	return err != nil && !errors.Is(err, shape.ErrIntricate)
}

// degree is one in the unit of rounded places. As those are whole numbers, points on one line stay on it.
const degree = 1e6

func rounded(places []shape.Place) []shape.Place {
	sent := make([]shape.Place, len(places))
	for i, at := range places {
		sent[i] = shape.Place{Lon: document.Millionths(at.Lon), Lat: document.Millionths(at.Lat)}
	}
	return sent
}

func isOnDateline(at shape.Place) bool { return math.Abs(at.Lon) == 180*degree }

// isTangledAt reports whether a ring meets a meridian in several places, and in one of them not by a single side. The server
// pairs a ring's points on the dateline from south to north, and may then join those of two places.
func isTangledAt(ring []shape.Place, lon float64) bool {
	corners := ring[1:]
	isOn := func(i int) bool { return corners[i%len(corners)].Lon == lon }
	places, sides := 0, 0
	for i := range corners {
		if isOn(i) || !isOn(i+1) {
			continue
		}
		places++
		if isOn(i+2) && !isOn(i+3) {
			sides++
		}
	}
	return places > 1 && sides < places
}

// isClockwise goes by the turn at the southernmost corner, as the server does also for a ring that crosses itself.
func isClockwise(ring []shape.Place) bool {
	corners := ring[1:]
	at := slices.MinFunc(corners, func(a, b shape.Place) int { return cmp.Or(cmp.Compare(a.Lat, b.Lat), cmp.Compare(a.Lon, b.Lon)) })
	i := slices.Index(corners, at)
	before, after := ring[i], corners[(i+1)%len(corners)]
	return (at.Lon-before.Lon)*(after.Lat-at.Lat) < (at.Lat-before.Lat)*(after.Lon-at.Lon)
}

// crossesDateline reports whether the server takes an outer ring to go the other way round the earth than JanusGraph does.
func crossesDateline(ring []shape.Place) bool {
	west, east := ring[0].Lon, ring[0].Lon
	for _, at := range ring {
		west, east = min(west, at.Lon), max(east, at.Lon)
	}
	return east-west > 180*degree && east-west != 360*degree && isClockwise(ring)
}

// shiftEast gives the western hemisphere the longitudes from 180 to 360.
func shiftEast(polygon shape.Shape) {
	for _, ring := range polygon.Parts {
		for i := range ring.Places {
			if ring.Places[i].Lon < 0 {
				ring.Places[i].Lon += 360 * degree
			}
		}
	}
}
