package graphson

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format/jsontree"
	"jgload/internal/shape"
)

var geometryTypes = []string{
	"Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection", "Circle",
}

// shapeText returns WKT for a point, GeoJSON for another Geoshape, and nil for any other value. With types, JanusGraph writes
// {"coordinates": …} for a point and {"geometry": GeoJSON} for the rest. Without, it writes GeoJSON, which a map could be too.
func (d *decoder) shapeText(typeName []byte, v jsontree.Value) []byte {
	if v.Kind() != '{' {
		return nil
	}
	typed := string(typeName) == "Geoshape" || bytes.HasSuffix(v.Member("@class").Text(), []byte(".Geoshape"))
	kind := string(v.Member("type").Text())
	if !typed && !slices.Contains(geometryTypes, kind) {
		return nil
	}
	var text []byte
	switch lon, lat, isPair := d.plain(v.Member("coordinates")).Pair(); {
	case isPair && !d.plain(lon).IsContainer() && (kind == "" || kind == "Point") && otherMember(v, "type", "coordinates") == nil:
		text = fmt.Appendf(nil, "POINT(%s %s)", d.keyText(lon), d.keyText(lat))
	case typed && otherMember(v, "geometry") == nil:
		text = d.appendGeoJSON(nil, v.Member("geometry"))
	default:
		text = d.appendGeoJSON(nil, v)
	}
	if typed {
		return text
	}
	if _, err := (shape.Parser{}).Parse(text); err != nil {
		return nil
	}
	return text
}

// appendGeoJSON writes a value without GraphSON's types.
func (d *decoder) appendGeoJSON(dst []byte, v jsontree.Value) []byte {
	typeName, inner := d.unwrap(v)
	switch {
	case inner.Kind() == '{' || string(typeName) == "Map":
		return d.appendObject(dst, inner)
	case inner.Kind() != '[':
		return inner.AppendJSON(dst)
	}
	dst = append(dst, '[')
	for element := range inner.Each {
		dst = append(d.appendGeoJSON(dst, element), ',')
	}
	return append(bytes.TrimSuffix(dst, []byte(",")), ']')
}

// appendObject writes an object, or the keys and values that take turns in a map of version 3.
func (d *decoder) appendObject(dst []byte, v jsontree.Value) []byte {
	start := len(dst)
	dst = append(dst, '{')
	isKey := true
	for m := range v.Each {
		switch {
		case v.Kind() == '[' && isKey:
			dst = append(m.AppendJSON(dst), ':')
		case v.Kind() == '[':
			dst = append(d.appendGeoJSON(dst, m), ',')
		case string(m.Name()) != "@class":
			dst, _ = jsontext.AppendQuote(dst, m.Name()) // the decoder has checked it
			dst = append(d.appendGeoJSON(append(dst, ':'), m), ',')
		}
		isKey = !isKey
	}
	dst = append(bytes.TrimSuffix(dst, []byte(",")), '}')
	if envelope := envelopeOf(dst[start:]); envelope != nil {
		return append(dst[:start], envelope...)
	}
	return dst
}

// envelopeOf restores the boxes that do not survive as the polygon which JanusGraph writes for them: one with no width or
// height, and one across the dateline. The same corners could be a polygon that goes the other way round the earth, so
// the narrower of the two is taken. It returns nil for anything else.
func envelopeOf(geoJSON []byte) []byte {
	const longestBox = 500
	ring, ok := bytes.CutPrefix(geoJSON, []byte(`{"type":"Polygon","coordinates":[[[`))
	if !ok || len(ring) > longestBox {
		return nil
	}
	numbers := bytes.FieldsFunc(ring, func(r rune) bool { return r == '[' || r == ']' || r == ',' || r == '}' })
	if len(numbers) != 10 {
		return nil
	}
	west, south := numbers[0], numbers[1]
	east, north := numbers[4], numbers[5]
	if !bytes.Equal(ring, fmt.Appendf(nil, "%s,%s],[%[1]s,%[4]s],[%[3]s,%[4]s],[%[3]s,%[2]s],[%[1]s,%[2]s]]]}", west, south, east, north)) {
		return nil
	}
	width := numberOf(east) - numberOf(west)
	height := numberOf(north) - numberOf(south)
	if height < 0 || width >= -180 && width != 0 && height != 0 {
		return nil
	}
	return fmt.Appendf(nil, `{"type":"Envelope","coordinates":[[%s,%s],[%s,%s]]}`, west, north, east, south)
}

// numberOf leaves it to the parser of shapes to refuse what is no number.
func numberOf(text []byte) float64 {
	x, _ := strconv.ParseFloat(string(text), 64)
	return x
}
