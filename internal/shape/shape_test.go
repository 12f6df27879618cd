package shape_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"jgload/internal/shape"
)

// good has texts, each with the WKT of its shape. That JanusGraph agrees is shown in package acceptance.
var good = [][2]string{
	{" pOint\t(\n+1.5  -2e0 ) ", "POINT (1.5 -2)"},
	{"SRID=4326;POINT(0.1234567890123 2)", "POINT (0.1234567890123 2)"},
	{"multipoint(1 2,(3 4))", "MULTIPOINT ((1 2), (3 4))"},
	{"POLYGON((2 1,2 3,0 3,0 1,2 1))", "ENVELOPE (0, 2, 3, 1)"},
	{"ENVELOPE(180,-170,1,0)", "ENVELOPE (-180, -170, 1, 0)"},
	{"POLYGON((0 0,9 0,9 9,0 9,0 0),(1 1,2 1,2 2,1 1))", "POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0), (1 1, 2 1, 2 2, 1 1))"},
	{"buffer(point(1 2),200)", "BUFFER (POINT (1 2), 180)"},
	{"CIRCLE (1 2, 0 km)", "BUFFER (POINT (1 2), 0)"},
	{"GEOMETRYCOLLECTION(LINESTRING(0 0,1 1))", "LINESTRING (0 0, 1 1)"},
	{"GEOMETRYCOLLECTION(POINT(1 2),GEOMETRYCOLLECTION(POINT(3 4)))", "GEOMETRYCOLLECTION (POINT (1 2),GEOMETRYCOLLECTION (POINT (3 4)))"},
	{`{"coordinates": [[0, 0], [1, 1]], "type": "LineString", "bbox": [0, 0, 1, 1]}`, "LINESTRING (0 0, 1 1)"},
	{`{"type":"MultiPoint","coordinates":[[1,2]],"crs":{"type":"name","properties":{"name":"EPSG:4326"}}}`, "MULTIPOINT ((1 2))"},
	{`{"type":"Feature","properties":null,"geometry":{"type":"Point","coordinates":[1,2]}}`, "POINT (1 2)"},
	{`{"type":"Polygon","coordinates":[[0,1],[2,1],[2,3],[0,3]]}`, "ENVELOPE (0, 2, 3, 1)"},
	{`{"type":"envelope","coordinates":[[170,3],[-170,1]]}`, "ENVELOPE (170, -170, 3, 1)"},
	{"0101000020E6100000000000000000F03F0000000000000040", "POINT (1 2)"}, // PostGIS
	{"00000000013ff00000000000004000000000000000", "POINT (1 2)"},         // big-endian
	{"000000000101000000000000000000f03f0000000000000040", "POINT (1 2)"}, // MySQL
	{"e61000000101000000000000000000f03f0000000000000040", "POINT (1 2)"}, // MySQL, with an SRID
	{`\x0104000000010000000101000000000000000000f03f0000000000000040`, "MULTIPOINT ((1 2))"},
}

// high has the point 1 2 with Z or M.
var high = []string{
	"POINT Z (1 2 3)", "POINTM(1 2 3)", "POINT ZM(1 2 3 4)", "POINT(1 2 0)", `{"type":"Point","coordinates":[1,2,3]}`,
	"01E9030000000000000000F03F00000000000000400000000000000840", "0101000080000000000000F03F00000000000000400000000000000840",
}

// bad has texts, each with a part of its error.
var bad = [][2]string{
	{"", "WKT such as"}, {"Berlin", "WKT such as"}, {"1 2", "WKT such as"}, {"007", "WKT such as"},
	{"POINT(1 2", `")" where the text ends`}, {"POINT(1 2) x", "its end"}, {"POINT(1,2)", "a number"}, {"POINT(1-2)", "a number"},
	{"POINT(NaN 0)", "a number"}, {"LINESTRING(0 0,52 113)", "not 52 113"}, {"SRID=3857;POINT(1 2)", "SRID 4326"},
	{"POINT EMPTY", "not empty"}, {"MULTIPOINT(1 2,EMPTY)", "not empty"}, {"GEOMETRYCOLLECTION Z EMPTY", "not empty"},
	{"MULTILINESTRING((1 2))", "at least 2"}, {"POLYGON((0 0,1 0,1 1,0 1))", "the last the same"},
	{"MULTIPOLYGON(((0 0,1 1,0 0)))", "at least 4"}, {"POLYGON((0 0,2 2,2 0,0 2,0 0))", "valid polygon"},
	{"POLYGON((0 0,1 0,1 1,0 0),(5 5,6 5,6 6,5 5))", "valid polygon"},
	{"ENVELOPE(0,1,2,3)", "west, east, north, south"}, {"BUFFER(POINT(1 2),-1)", "negative"},
	{"BUFFER(LINESTRING(0 0,1 1),1)", "BUFFER of a POINT"}, {"CIRCLE(1 2,3)", `"km"`},
	{`{"type":"Point","coordinates":[1,null]}`, "a number"}, {`{"type":"Polygon","coordinates":[]}`, "not empty"},
	{`{"type":"Point","coordinates":[1,2],"name":"x"}`, `"/name"`}, {`{"type":"Point"`, "no valid JSON"},
	{`{"type":"Feature","properties":{"a":1},"geometry":{"type":"Point","coordinates":[1,2]}}`, `"/properties/a"`},
	{`{"type":"Point","coordinates":[1,2],"radius":1}`, "GeoJSON geometry"}, {`{"type":"Circle","coordinates":[1,2]}`, "GeoJSON geometry"},
	{`{"type":"Circle","coordinates":[1,2],"radius":1,"properties":{"radius_units":"mi"}}`, `"km"`},
	{`{"type":"Point","coordinates":[1,2],"crs":{"properties":{"name":"EPSG:3857"}}}`, "SRID 4326"},
	{"0101000020110F0000000000000000F03F0000000000000040", "SRID 4326"}, {"0102000000FFFFFFFF", "bytes are not"},
	{"0101000000000000000000F87F000000000000F87F", "not empty"},
	{strings.Repeat("GEOMETRYCOLLECTION(", 100), "20 levels"}, {strings.Repeat("010700000001000000", 100), "20 levels"},
	{strings.Repeat(`{"type":"GeometryCollection","geometries":[`, 30) + strings.Repeat("]}", 30), "20 levels"},
}

func TestParse(t *testing.T) {
	reads := func(p shape.Parser, text, want string) {
		s, err := p.Parse([]byte(text))
		if err != nil || string(s.AppendWKT(nil)) != want {
			t.Errorf("%s gave %+v, %v; want %s", text, s, err, want)
		}
	}
	for _, c := range good {
		reads(shape.Parser{}, c[0], c[1])
	}
	for _, text := range high {
		refuses(t, text, "--lossy")
		reads(shape.Parser{Flatten: true}, text, "POINT (1 2)")
	}
	for _, c := range bad {
		refuses(t, c[0], c[1])
	}
}

func refuses(t *testing.T, text, want string) {
	t.Helper()
	if _, err := (shape.Parser{}).Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.100s gave %v, want %s", text, err, want)
	}
}

func TestLargeShapes(t *testing.T) {
	refuses(t, "LINESTRING(0 0"+strings.Repeat(",1 1", shape.MaxPoints)+")", "at most 500000 points")

	// The sides of a round polygon are near few others. Those of a slanted comb are near all.
	const points = 20_000
	var round, comb strings.Builder
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / points)
		fmt.Fprintf(&round, "%v %v,", cos, sin)
		fmt.Fprintf(&comb, "%v %v,", float64(i)/points+float64(i%2*10), i%2*10)
	}
	if _, err := (shape.Parser{}).Parse([]byte("POLYGON((" + round.String() + "1 0))")); err != nil {
		t.Error(err)
	}
	refuses(t, "POLYGON(("+comb.String()+"20 -1,0 0))", "comparisons")
}

func TestAPointCostsNoAllocation(t *testing.T) {
	text := []byte("POINT(13.404954 52.520008)")
	if n := testing.AllocsPerRun(10, func() { _, _ = shape.Parser{}.Parse(text) }); n > 0 {
		t.Errorf("got %v", n)
	}
}

// FuzzParse checks that a shape survives being stored, and being written as WKT.
func FuzzParse(f *testing.F) {
	for _, c := range append(good, bad...) {
		f.Add([]byte(c[0]))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := shape.Parser{Flatten: true}.Parse(text)
		if err != nil {
			return
		}
		wkt := s.AppendWKT(nil)
		read, err := shape.ReadStored(s.AppendStored(nil))
		if err != nil || !bytes.Equal(read.AppendWKT(nil), wkt) {
			t.Fatalf("%s was read back as %+v, %v", wkt, read, err)
		}
		again, err := shape.Parser{}.Parse(wkt)
		merges := bytes.Contains(wkt, []byte("COLLECTION")) && bytes.ContainsRune(text, '{') // unlike GeoJSON's, WKT's collections do
		if err != nil || !merges && !bytes.Equal(again.AppendWKT(nil), wkt) {
			t.Fatalf("%s was parsed as %+v, %v", wkt, again, err)
		}
	})
}

func FuzzReadStored(f *testing.F) {
	for _, c := range good {
		s, _ := shape.Parser{}.Parse([]byte(c[0]))
		f.Add(s.AppendStored(nil))
	}
	f.Fuzz(func(_ *testing.T, stored []byte) {
		if s, err := shape.ReadStored(stored); err == nil {
			s.AppendWKT(nil)
		}
	})
}
