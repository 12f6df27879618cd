package shape

import (
	"fmt"

	"github.com/peterstace/simplefeatures/geom"
	"github.com/peterstace/simplefeatures/rtree"
)

// maxComparisons bounds the check of one polygon to seconds.
const maxComparisons = 100_000_000

// ErrIntricate says that CheckArea has not judged a polygon.
var ErrIntricate = fmt.Errorf("expected a polygon that can be checked for crossings in %d comparisons of its sides; "+
	"simplify it, or write it as a MULTIPOLYGON, which is not checked", maxComparisons)

// CheckArea refuses a polygon whose rings cross, or whose holes are not within it. JanusGraph's predicates fail on those.
func CheckArea(polygon Shape) error {
	if isIntricate(polygon) {
		return ErrIntricate
	}
	rings := make([]geom.LineString, len(polygon.Parts))
	for i, ring := range polygon.Parts {
		coordinates := make([]float64, 0, 2*len(ring.Places))
		for _, at := range ring.Places {
			coordinates = append(coordinates, at.Lon, at.Lat)
		}
		rings[i] = geom.NewLineString(geom.NewSequence(coordinates, geom.DimXY))
	}
	if err := geom.NewPolygon(rings).Validate(); err != nil {
		return fmt.Errorf("expected a valid polygon, whose rings do not cross and whose holes are within it (%w)", err)
	}
	return nil
}

// isIntricate reports whether the check would take too long. It compares each hole with up to all sides, and each two sides
// whose bounding boxes meet.
func isIntricate(polygon Shape) bool {
	points := 0
	for _, ring := range polygon.Parts {
		points += len(ring.Places)
	}
	if points*points <= maxComparisons {
		return false
	}
	var sides []rtree.BulkItem
	for _, ring := range polygon.Parts {
		for i, at := range ring.Places[1:] {
			if low, high := bounds(ring.Places[i : i+2]); at != ring.Places[i] {
				sides = append(sides, rtree.BulkItem{Box: rtree.Box{MinX: low.Lon, MinY: low.Lat, MaxX: high.Lon, MaxY: high.Lat}})
			}
		}
	}
	tree := rtree.BulkLoad(sides)
	comparisons := (len(polygon.Parts) - 1) * points
	for i := 0; i < len(sides) && comparisons <= maxComparisons; i++ {
		_ = tree.RangeSearch(sides[i].Box, func(int) error { // it returns only this function's error
			comparisons++
			return nil
		})
	}
	return comparisons > maxComparisons
}
