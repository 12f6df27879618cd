//go:build servers

package acceptance

import (
	"encoding/base64"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/peterstace/simplefeatures/geom"

	"jgload/internal/document"
	graphs "jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/shape"
	"jgload/internal/testing/testgraph"
	"jgload/schema"
)

const limitsSchema = `
propertyKeys:
  float: {type: Float}
  double: {type: Double}
  lenient: {type: Double}
  date: {type: Date}
  instant: {type: Instant}
  text: {type: String}
  whole: {type: String}
  both: {type: String}
  split: {type: String}
  unsplit: {type: String}
  capped: {type: String}
  point: {type: Geoshape}
  bkd: {type: Geoshape}
  tree: {type: Geoshape}
indexes:
  limits:
    keys: [float, double, lenient, date, instant, text, whole, both, split, unsplit, capped, point, bkd, tree]
    backend: search
    mappings: {whole: STRING, both: TEXTSTRING, split: STRING, capped: STRING, bkd: BKD, tree: PREFIX_TREE}
    parameters:
      lenient: {"%` + "`custom%`" + `ignore_malformed": true}
      capped: {"%` + "`custom%`" + `ignore_above": 256}
      split: {string-analyzer: standard}
      unsplit: {text-analyzer: keyword}
`

// sendValue has JanusGraph send a document with one value to the search server, and returns the reason if that fails.
const sendValue = `
def tx = graph.buildTransaction().readOnly().start()
def buffer = org.janusgraph.diskstorage.util.StaticArrayBuffer.of(Base64.decoder.decode(bare)).asReadBuffer()
def entry = new org.janusgraph.diskstorage.indexing.IndexEntry(name,
  graph.dataSerializer.readObjectNotNull(buffer, tx.getPropertyKey(name).dataType()))
try {
  def keys = graph.indexSerializer.getIndexInfoRetriever(tx).get('search')
  graph.backend.indexInformation.search.restore([limits: [a: [entry]]], keys, null)
  ''
} catch (Exception e) {
  com.google.common.base.Throwables.getRootCause(e).toString().take(400)
} finally {
  tx.rollback()
}`

func newOpenSearchGraph(t *testing.T, settings ...string) *graph {
	address, err := testgraph.SearchURL()
	must(t, err)
	return newGraph(t, append(testgraph.SearchSettings(address), settings...)...)
}

// limits is a graph with limitsSchema, and the rules that jgload derives from it.
type limits struct {
	*graph
	catalog *janus.Catalog
}

func (l limits) check(key string, v janus.Value) error {
	if bare := janus.AppendValue(nil, &v); rules.MayBeRefused(l.catalog.Key(key), bare) {
		return rules.CheckMixed(l.catalog.Key(key), rules.Holder{On: janus.OnVertex}, bare)
	}
	return nil
}

// judge fails the test unless we say what is wanted of a value, and the server agrees. An empty text wants it taken.
func (l limits) judge(key string, v janus.Value, want string) {
	l.t.Helper()
	bare := janus.AppendValue(nil, &v)
	bindings := map[string]any{"name": key, "bare": base64.StdEncoding.EncodeToString(bare)}
	theirs, ours := l.Query(l.t, sendValue, bindings)[0], l.check(key, v)
	if (theirs == "") != (want == "") || (ours == nil) != (want == "") || ours != nil && !containsAll(ours.Error(), []string{"limits", want}) {
		l.t.Errorf("%s %s: want %q\n we say %v\n the server says %q", key, janus.Text(v.Type, bare), want, ours, theirs)
	}
}

func shapeValue(s shape.Shape) janus.Value {
	return janus.Value{Type: schema.Geoshape, Bytes: s.AppendStored(nil)}
}

func TestWeRefuseTheValuesThatTheSearchServerRefuses(t *testing.T) {
	t.Parallel()
	g := newOpenSearchGraph(t)
	g.applySchema(limitsSchema)
	opened, err := graphs.Connection{GremlinURL: g.URL, Graph: g.Name}.Open(t.Context(), graphs.ToReadDirectly, nil)
	must(t, err)
	defer opened.Close()
	for name, test := range map[string]func(limits){
		"numbers": judgeNumbers, "times": judgeTimes, "strings": judgeStrings, "shapes": judgeShapes, "random polygons": judgeRandomPolygons,
	} {
		g.subtest(name, func(g *graph) { test(limits{g, opened.Info.Catalog}) })
	}
}

func judgeNumbers(l limits) {
	for key, t := range map[string]schema.Type{"float": schema.Float, "double": schema.Double} {
		for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			l.judge(key, janus.Value{Type: t, Float: x}, "finite")
		}
		l.judge(key, janus.Value{Type: t, Float: math.MaxFloat32}, "")
		l.judge(key, janus.Value{Type: t, Float: -math.SmallestNonzeroFloat32}, "")
	}
	l.judge("double", janus.Value{Type: schema.Double, Float: -math.MaxFloat64}, "")
	l.judge("lenient", janus.Value{Type: schema.Double, Float: math.NaN()}, "")
}

func judgeTimes(l limits) {
	// Each span starts and ends at midnight of the Gregorian calendar.
	midnight := func(year int, month time.Month, day int) int64 {
		return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).UnixMilli()
	}
	for _, span := range []struct {
		start, end int64
		want       string
	}{
		{midnight(-1, 12, 30), midnight(0, 12, 30), "year 0"},
		{midnight(1500, 3, 10), midnight(1500, 3, 11), "29 February"},
		{midnight(-100, 2, 26), midnight(-100, 2, 27), "29 February"},
		{midnight(1200, 3, 7), midnight(1200, 3, 8), ""},
	} {
		for millis, want := range map[int64]string{span.start - 1: "", span.start: span.want, span.end - 1: span.want, span.end: ""} {
			l.judge("date", janus.Value{Type: schema.Date, Int: millis}, want)
		}
	}
	for _, millis := range []int64{math.MinInt64, math.MaxInt64} {
		l.judge("date", janus.Value{Type: schema.Date, Int: millis}, "")
	}
	instant := func(t time.Time) janus.Value {
		return janus.Value{Type: schema.Instant, Int: t.Unix(), Nanos: int32(t.Nanosecond())}
	}
	l.judge("instant", instant(time.UnixMilli(math.MaxInt64)), "")
	l.judge("instant", instant(time.UnixMilli(math.MaxInt64).Add(time.Millisecond)), "292 million")
	l.judge("instant", instant(time.UnixMilli(math.MinInt64)), "")
	l.judge("instant", instant(time.UnixMilli(math.MinInt64).Add(-time.Nanosecond)), "292 million")
	l.judge("instant", instant(time.UnixMilli(midnight(0, 6, 1))), "year 0")
}

func judgeStrings(l limits) {
	const tooLong = "32766 bytes"
	for key, want := range map[string]string{"text": "", "split": "", "capped": "", "whole": tooLong, "both": tooLong, "unsplit": tooLong} {
		for _, longest := range []string{strings.Repeat("a", 32766), strings.Repeat("€", 10922)} {
			l.judge(key, janus.Value{Type: schema.String, Bytes: []byte(longest)}, "")
			l.judge(key, janus.Value{Type: schema.String, Bytes: []byte(longest + "a")}, want)
		}
	}
}

func judgeShapes(l limits) {
	const square, twice, invalid = "(0 0, 10 0, 10 10, 0 10, 0 0)", "twice in a row", "valid polygon"
	for _, c := range []struct{ text, bkd, tree string }{
		{"LINESTRING(1 1, 1.0000004 1)", "", "2 distinct points"},
		{"LINESTRING(1 1, 1 1, 1.0000006 1)", "", ""},
		{"MULTILINESTRING((1 1, 2 2), (1 1, 1 1))", "", "2 distinct points"},
		{"LINESTRING(-180 0, 180 2, 180 0, -180 2)", "", ""},
		{"MULTIPOINT((1 1), (1 1))", "", ""},
		{"POLYGON((0 0, 5 0, 5 0, 3 3, 0 0))", twice, twice},
		{"POLYGON((0 0, 5 0, 5 0.0000004, 3 3, 0 0))", twice, twice},
		{"POLYGON((0 0, 5 0, 5 0.0000006, 3 3, 0 0))", "", ""},
		{"POLYGON((0 0, 5 0, 3 0.0000004, 0 0))", invalid, invalid},
		{"POLYGON((0 0, 5 0, 3 0.0000006, 0 0))", "", ""},
		{"POLYGON(" + square + ", (2 2, 3 2, 3 2, 3 3, 2 2))", twice, twice},
		{"POLYGON(" + square + ", (0 0, 3 2, 2 3, 0 0), (10 5, 7 4, 7 6, 10 5))", "", ""},
		{"POLYGON(" + square + ", (2 2, 4 2, 4 4, 2 2), (4 4, 6 4, 6 6, 4 4))", "", ""},
		{"POLYGON((170 0, 180 0, 180 9, 170 9, 170 0), (180 2, 179 3, 179 4, 180 2))", "dateline", "dateline"},
		{"POLYGON((170 0, 180 0, 180 9, 170 9, 170 0), (179.999999 2, 179 3, 179 4, 179.999999 2))", "", ""},
		{"MULTIPOLYGON(((0 0, 5 5, 5 0, 0 5, 0 0)))", invalid, invalid},
		{"MULTIPOLYGON((" + square + ", (12 2, 13 2, 13 3, 12 2)))", invalid, invalid},
		{"MULTIPOLYGON((" + square + "), ((5 5, 15 5, 15 15, 5 5)))", "", ""},
		{"POLYGON((-100 0, -100 10, 100 11, 100 0, -100 0), (2 2, 3 2, 3 3, 2 2))", "dateline", "dateline"},
		{"POLYGON((-100 0, 100 0, 100 11, -100 10, -100 0), (2 2, 3 2, 3 3, 2 2))", "", ""},
		{"POLYGON((-100 0, -100 10, 100 11, 100 0, -100 0))", "", ""},
		{"MULTIPOLYGON(((30 60, -40 0, -180 20, -145 10, 30 60)))", "dateline", "dateline"},
		{"POLYGON((174 4, 180 6, 179 8, 180 9, 174 4))", "", "in one place"},
		{"POLYGON((174 4, 179.999999 6, 179 8, 179.999999 9, 174 4))", "", ""},
		{"POLYGON((-180 6, -180 3, -179 5, -180 0, -174 5, -180 6))", "", "in one place"},
		{"POLYGON((180 0, 180 3, 180 4, 178 5, 180 7, 180 10, 175 10, 180 0))", "", "in one place"},
		{"POLYGON((180 0, 180 4, 178 5, 180 7, 180 10, 175 10, 180 0))", "", ""},
		{"ENVELOPE(5, 5, 6, 5)", "width and a height", ""},
		{"ENVELOPE(0, 5, 5, 5)", "width and a height", ""},
		{"ENVELOPE(5, 5.000000001, 5.000000001, 5)", "", ""},
		{"ENVELOPE(170, -170, 5, 0)", "", ""},
		{"ENVELOPE(-180, 180, 90, -90)", "", ""},
		{"GEOMETRYCOLLECTION(POINT(1 1), ENVELOPE(5, 5.0000004, 6, 5))", twice, twice},
		{"GEOMETRYCOLLECTION(POINT(1 1), ENVELOPE(170, -170, 5, 0))", "", ""},
		{"GEOMETRYCOLLECTION(POINT(1 1), BUFFER(POINT(1 1), 2))", "circle", ""},
		{"BUFFER(POINT(1 1), 2)", "", ""},
		{"BUFFER(POINT(1 1), 0)", "", ""},
		{"BUFFER(POINT(1 1), 0.00002)", "", ""},
		{"BUFFER(POINT(179.5 1), 2)", "", ""},
		{"BUFFER(POINT(1 89), 2)", "", ""},
		{"BUFFER(POINT(1 90), 2)", "", ""},
		{"BUFFER(POINT(1 1), 100)", "", ""},
		{"BUFFER(POINT(1 1), 180)", "", ""},
	} {
		s, err := shape.Parser{}.Parse([]byte(c.text))
		must(l.t, err)
		l.judge("bkd", shapeValue(s), c.bkd)
		l.judge("tree", shapeValue(s), c.tree)
	}
	// Only a restore brings an empty shape.
	l.judge("bkd", shapeValue(shape.Shape{Kind: shape.MultiPolygon}), "empty")
	l.judge("tree", shapeValue(shape.Shape{Kind: shape.MultiPolygon}), "")
	l.judge("tree", shapeValue(shape.Shape{Kind: shape.Line}), "empty")
	l.judge("point", janus.Value{Type: schema.Geoshape, Lon: -180, Float: 90}, "")
	l.judge("point", shapeValue(shape.Shape{Kind: shape.Box, To: shape.Place{Lon: 1, Lat: 1}}), "expected a point")
}

// judgeRandomPolygons draws rings on a coarse grid, where many are flat or cross. The server must take each polygon that we take.
func judgeRandomPolygons(l limits) {
	random := rand.New(rand.NewPCG(19, 1))
	format, err := document.NewFormat(l.catalog.Indexes[0])
	must(l.t, err)
	var bulk []byte
	var sent []string
	for len(sent) < shortOrLong(1000, 20_000) {
		s := randomPolygon(random)
		key := []string{"bkd", "bkd", "bkd", "tree"}[len(sent)%4]
		if v := shapeValue(s); l.check(key, v) == nil {
			bulk = append(bulk, `{"index":{}}`+"\n"...)
			bulk, _, _ = format.Append(bulk, []janus.Property{{Key: l.catalog.Key(key), Value: janus.AppendValue(nil, &v)}})
			bulk = append(bulk, '\n')
			sent = append(sent, fmt.Sprintf("%s %s", key, s.AppendWKT(nil)))
		}
	}
	var answer struct {
		Items []struct{ Index struct{ Error any } }
	}
	l.Search.Request(l.t, http.MethodPost, "/"+l.Search.Index("limits")+"/_bulk", bulk, &answer)
	for i, text := range sent {
		if reason := answer.Items[i].Index.Error; reason != nil {
			l.t.Errorf("%s: %v", text, reason)
		}
	}
}

// randomPolygon returns one whose rings do not touch each other. The server's verdict on those cannot be foreseen.
func randomPolygon(random *rand.Rand) shape.Shape {
	step := []float64{1, 0.1, 1e-6, 35}[random.IntN(4)]
	west := []float64{180 - 6*step, -180, -3 * step}[random.IntN(3)]
	polygon := shape.Shape{Kind: shape.Polygon}
	var lines []geom.Geometry
	addRing := func(grid ...float64) {
		grid = append(grid, grid[0], grid[1])
		line := geom.NewLineStringXY(grid...).AsGeometry()
		if slices.ContainsFunc(lines, func(other geom.Geometry) bool { return geom.Intersects(line, other) }) {
			return
		}
		lines = append(lines, line)
		ring := shape.Shape{Kind: shape.Line}
		for at := range slices.Chunk(grid, 2) {
			ring.Places = append(ring.Places, shape.Place{Lon: west + at[0]*step, Lat: at[1] * min(step, 10)})
		}
		polygon.Parts = append(polygon.Parts, ring)
	}
	points := func(n, size int) (grid []float64) {
		x, y := random.IntN(8-size), random.IntN(8-size)
		for range n {
			grid = append(grid, float64(x+random.IntN(size)), float64(y+random.IntN(size)))
		}
		return grid
	}
	if random.IntN(4) == 0 {
		addRing(0, 0, 6, 0, 6, 6, 0, 6)
	} else {
		addRing(points(3+random.IntN(6), 7)...)
	}
	for range random.IntN(4) {
		addRing(points(3, 3)...)
	}
	return polygon
}

const (
	sizesSchema = `
vertexLabels: [city, town]
edgeLabels: {road: {}, rail: {}}
propertyKeys: {bulkLoader.vertex.id: {type: String}, size: {type: Double}}
indexes:
  byKey: {keys: [bulkLoader.vertex.id], unique: true}
`
	sizesIndexes = `
  cities: {keys: [size], label: city, backend: search}
  roads: {element: edge, keys: [size], label: road, backend: search}
`
)

func TestAValueThatTheIndexWouldRefuseIsABadRecord(t *testing.T) {
	t.Parallel()
	g := newOpenSearchGraph(t)
	g.applySchema(sizesSchema + sizesIndexes)
	vertices := g.file("v.csv", "~id,~label,size", "a,city,1", "b,town,NaN", "c,city,NaN")
	edges := g.file("e.csv", "~from,~to,~label,size", "a,b,rail,inf", "a,b,road,inf")

	source := newGraph(t)
	source.applySchema(sizesSchema)
	source.load(0, filepath.Join(g.dir, vertices), filepath.Join(g.dir, edges))
	export, _ := source.export("export")

	g.untouched(func() {
		for _, engine := range [][]string{nil, byGremlin} {
			g.load(4, with(engine, vertices)...).saysAt("v.csv:4", `"size"`, `"cities"`, "NaN", "finite")
		}
		g.restore(4, export).says(`"size"`, "mixed index", "finite")
	})
	g.load(3, vertices, edges, "--max-errors", "2").reports(counts{Created: 2, Rejected: 1}, counts{Created: 1, Rejected: 1})
	g.rejected("v.csv:4", "e.csv:3")
	g.untouched(func() {
		g.load(4, g.file("update.csv", "~id,size", "a,-inf"), "--on-existing-vertex", "update").saysAt("update.csv:2", `"cities"`, "finite")
	})
	g.verifies()
}
