package document

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jgload/internal/janus"
	"jgload/internal/shape"
	"jgload/schema"
)

const testSchema = `
propertyKeys:
  full name: {type: String}
  tags: {type: String, cardinality: SET}
  a.size: {type: Double}
  sizes: {type: Float, cardinality: LIST}
  counts: {type: Long, cardinality: LIST}
  born: {type: Date}
  seen: {type: Instant, cardinality: SET}
  open: {type: Boolean}
  code: {type: UUID}
  home: {type: Geoshape}
  area: {type: Geoshape}
  other: {type: Integer}
indexes:
  all:
    keys: [full name, tags, a.size, sizes, counts, born, seen, open, code, home, area]
    backend: search
    mappings: {full name: TEXTSTRING, tags: STRING, area: BKD}
    parameters: {counts: {mapped-name: n}}
`

type rig struct {
	*Format
	catalog *janus.Catalog
}

func newRig(t testing.TB) rig {
	path := filepath.Join(t.TempDir(), "schema.yaml")
	if err := os.WriteFile(path, []byte(testSchema), 0o600); err != nil {
		t.Fatal(err)
	}
	declared, err := schema.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	catalog := &janus.Catalog{ElasticBackends: []string{"search"}}
	catalog.Assume(declared)
	if err := catalog.Link(); err != nil {
		t.Fatal(err)
	}
	format, err := NewFormat(catalog.Indexes[0])
	if err != nil {
		t.Fatal(err)
	}
	return rig{format, catalog}
}

func (r rig) property(name string, v janus.Value) janus.Property {
	key := r.catalog.Key(name)
	v.Type = key.Type
	return janus.Property{Key: key, Value: janus.AppendValue(nil, &v)}
}

func (r rig) digest(t *testing.T, source string) Digest {
	t.Helper()
	digest, err := r.Digest([]byte(source))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return digest
}

func text(s string) janus.Value { return janus.Value{Bytes: []byte(s)} }

func wkt(t *testing.T, text string) janus.Value {
	s, err := shape.Parser{}.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return janus.Value{Bytes: s.AppendStored(nil)}
}

func TestAppendGathersTheValuesOfEachField(t *testing.T) {
	r := newRig(t)
	other := r.property("other", janus.Value{Int: 1})
	got, digest, isCovered := r.Append([]byte("x"), []janus.Property{
		r.property("counts", janus.Value{Int: 5}), r.property("sizes", janus.Value{Float: 0.1}), other,
		r.property("full name", text("A \"b\"\n")), r.property("counts", janus.Value{Int: 5}), r.property("a.size", janus.Value{Float: 2}),
		r.property("area", wkt(t, "LINESTRING(-0.0000001 10, 1.23456789 2.5)")), r.property("home", janus.Value{Lon: 11, Float: 48.123456789}),
	})
	const want = `x{"full•name":"A \"b\"\n","full•name__STRING":"A \"b\"\n","a.size":2.0,"sizes":[0.10000000149011612],"n":[5,5],` +
		`"home":[11.0,48.123456789],"area":{"coordinates":[[0,10],[1.234568,2.5]],"type":"LineString"}}`
	if string(got) != want || digest != r.digest(t, want[1:]) || !isCovered {
		t.Errorf("got %s, %x, %v", got, digest, isCovered)
	}
	if got, digest, isCovered := r.Append([]byte("x"), []janus.Property{other}); string(got) != "x" || digest != 0 || !isCovered {
		t.Errorf("without an indexed value: got %s, %x, %v", got, digest, isCovered)
	}
}

func TestSomeValuesAreLeftToJanusGraph(t *testing.T) {
	r := newRig(t)
	for name, p := range map[string]janus.Property{
		"a circle":                 r.property("area", wkt(t, "BUFFER(POINT(1 1), 2)")),
		"a circle in a collection": r.property("area", wkt(t, "GEOMETRYCOLLECTION(POINT(1 1), BUFFER(POINT(1 1), 2))")),
		"a line among points":      r.property("home", wkt(t, "LINESTRING(0 0, 1 1)")),
		"an Instant past any Date": r.property("seen", janus.Value{Int: 1 << 54}),
		"half a surrogate pair":    {Key: r.catalog.Key("tags"), Value: []byte("\x98\xed\xa0\xbd")},
	} {
		if got, _, isCovered := r.Append([]byte("x"), []janus.Property{r.property("a.size", janus.Value{}), p}); isCovered || string(got) != "x" {
			t.Errorf("%s: got %s, %v", name, got, isCovered)
		}
	}
}

func TestDatesAreJulianUntil1582(t *testing.T) {
	for gregorian, want := range map[time.Time]string{
		time.Date(1582, 10, 15, 0, 0, 0, 0, time.UTC):        "1582-10-15T00:00:00.000",
		time.Date(1582, 10, 14, 23, 59, 59, 999e6, time.UTC): "1582-10-04T23:59:59.999",
		time.Date(1, 1, 1, 1, 2, 3, 40e6, time.UTC):          "0001-01-03T01:02:03.040",
		time.Date(-4713, 11, 24, 12, 0, 0, 0, time.UTC):      "-4712-01-01T12:00:00.000", // astronomers count days from it
		time.Date(123456, 1, 1, 0, 0, 0, 0, time.UTC):        "+123456-01-01T00:00:00.000",
	} {
		if got := string(appendDate(nil, gregorian.UnixMilli())); got != `"`+want+dateEnd {
			t.Errorf("%v: got %s, want %s", gregorian, got, want)
		}
	}
}

func TestDigestsDifferJustWhereValuesDo(t *testing.T) {
	r := newRig(t)
	groups := [][]string{
		{`{}`, ` { "n" : [ ], "born": null } `, `{"other":1,"all":{"n":[1]}}`},
		{`{"n":[1,2],"open":true}`, `{"open":true,"n":[2,1]}`},
		{`{"n":[1,2]}`}, {`{"n":[1,2,2]}`}, {`{"n":[1,1,2]}`}, {`{"n":[3]}`}, {`{"n":3}`}, {`{"n":[3.0]}`}, {`{"n":["3"]}`}, {`{"n":[[3]]}`},
		{`{"n":[9007199254740992]}`}, {`{"n":[9007199254740993]}`},
		{`{"a.size":1.0E21}`, `{"a.size":1e+21}`, `{"a.size":1000000000000000000000.0}`},
		{`{"a.size":0.0}`}, {`{"a.size":-0.0}`}, {`{"a.size":[0.0]}`}, {`{"sizes":[0.0]}`},
		{`{"tags":["é😀/\n"]}`, `{"t\u0061gs":["\u00E9\uD83D\uDE00\/\u000A"]}`, `{"tags":["é😀/\n","é😀/\n"]}`},
		{`{"tags":[""]}`},
		{`{"full•name":"a","full•name__STRING":"a"}`}, {`{"full•name":"a"}`}, {`{"full•name__STRING":"a"}`},
		{`{"full•name":"a","full•name__STRING":"b"}`}, {`{"full•name":"b","full•name__STRING":"a"}`},
		{`{"born":"1970-01-01T00:00:01.500+00:00"}`, `{"born":"1970-01-01T00:00:01.500+0000"}`, `{"born":"1970-01-01T00:00:01.500Z"}`,
			`{"born":1500}`},
		{`{"born":"1970-01-01T00:00:01.500+01:00"}`}, {`{"born":1501}`},
		{`{"home":[1.0,2.0]}`, `{"home":[ 1.00, 0.2E1 ]}`}, {`{"home":[2.0,1.0]}`},
		{`{"area":{"type":"Point","coordinates":[1.0E-6,2]}}`, `{"area":{"coordinates":[0.000001,2],"type":"Point"}}`},
		{`{"area":{"type":"Point","coordinates":[2,1.0E-6]}}`},
	}
	seen := map[Digest]string{}
	for _, group := range groups {
		first := r.digest(t, group[0])
		if other, ok := seen[first]; ok {
			t.Errorf("%s has the digest of %s", group[0], other)
		}
		seen[first] = group[0]
		for _, source := range group[1:] {
			if r.digest(t, source) != first {
				t.Errorf("%s lacks the digest of %s", source, group[0])
			}
		}
	}
	if seen[0] != `{}` {
		t.Error("a document without values has a digest")
	}
}

func TestOnlyEnabledFieldsAnswerQueries(t *testing.T) {
	r := newRig(t)
	r.Index.EnabledIDs = []uint64{r.catalog.Key("full name").ID}
	enabled := rig{r.Enabled(), r.catalog}
	if got := enabled.Types(); !maps.Equal(got, map[string]string{"full•name": "text", "full•name__STRING": "keyword"}) {
		t.Errorf("got %v", got)
	}
	if enabled.digest(t, `{"open":true}`) != 0 || r.digest(t, `{"open":true}`) == 0 {
		t.Error("a field that is not enabled counts, or Enabled has changed the format")
	}
}

func TestSomeIndexesHaveNoFormat(t *testing.T) {
	for want, change := range map[string]func(*janus.Index){
		"neither Elasticsearch": func(ix *janus.Index) { ix.IsElastic = false },
		"meta-properties":       func(ix *janus.Index) { ix.On = janus.OnProperty },
		"the type Object":       func(ix *janus.Index) { ix.Fields[0].Type, ix.Fields[0].TypeName = schema.Untyped, "Object" },
		"share the field":       func(ix *janus.Index) { ix.Mapped[ix.Fields[1].ID] = janus.MappedField{Name: "full•name__STRING"} },
	} {
		ix := newRig(t).Index
		change(ix)
		if _, err := NewFormat(ix); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func (r rig) randomProperties(random *rand.Rand) (properties []janus.Property) {
	runes := []rune("ab\"\\\n\x00\x7f<é€\u2028😀")
	double := func() float64 { return random.NormFloat64() * math.Pow10(random.IntN(60)-30) }
	degrees := func() float64 { return math.Mod(double(), 90) }
	for _, key := range r.catalog.Keys {
		most := 3
		if key.Cardinality == "SINGLE" {
			most = 1
		}
		for i := range random.IntN(most + 1) {
			v := janus.Value{Int: random.Int64() >> (12 + random.IntN(52)) * int64(1-2*random.IntN(2)), Float: double()}
			switch key.Type {
			case schema.String:
				for range 3*i + random.IntN(3) { // those of a SET differ in their length
					v.Bytes = append(v.Bytes, string(runes[random.IntN(len(runes))])...)
				}
			case schema.Boolean:
				v.Int &= 1
			case schema.UUID:
				v.Bytes = []byte("0123456789abcdef")
			case schema.Geoshape:
				v.Lon, v.Float = degrees(), degrees()
			}
			properties = append(properties, r.property(key.Name, v))
		}
	}
	return properties
}

func TestADocumentKeepsItsDigestWhenAnotherWriterSpellsIt(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(19, 2))
	for range 3000 {
		properties := r.randomProperties(random)
		source, want, isCovered := r.Append(nil, properties)
		if len(source) == 0 && isCovered {
			continue
		}
		var members map[string]json.RawMessage
		if err := json.Unmarshal(source, &members); err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		respelled, _ := json.MarshalIndent(members, "", " ")
		random.Shuffle(len(properties), func(i, j int) { properties[i], properties[j] = properties[j], properties[i] })
		_, shuffled, _ := r.Append(nil, properties)
		if r.digest(t, string(source)) != want || r.digest(t, string(respelled)) != want || shuffled != want {
			t.Fatalf("the digest of %s is not stable", source)
		}
		lost := slices.IndexFunc(properties, func(p janus.Property) bool { return p.Key.Name != "other" && p.Key.Name != "seen" })
		if lost < 0 {
			continue
		}
		if _, less, _ := r.Append(nil, slices.Delete(properties, lost, lost+1)); less == want {
			t.Fatalf("%s keeps its digest without a value", source)
		}
	}
}

func TestAppendAllocatesNothingForCommonValues(t *testing.T) {
	r := newRig(t)
	properties := []janus.Property{
		r.property("full name", text("Zoë \"Z\"")), r.property("born", janus.Value{Int: 1e12}), r.property("a.size", janus.Value{Float: 0.1}),
		r.property("home", janus.Value{Lon: 1.5}), r.property("code", text("0123456789abcdef")), r.property("open", janus.Value{}),
	}
	for i := range 50_000 {
		properties = append(properties, r.property("counts", janus.Value{Int: int64(i)}), r.property("tags", text("a")))
	}
	var dst []byte
	if n := testing.AllocsPerRun(2, func() { dst, _, _ = r.Append(dst[:0], properties) }); n > 0 || !json.Valid(dst) {
		t.Errorf("it allocates %v times for %.300s", n, dst)
	}
}

func FuzzDigest(f *testing.F) {
	r := newRig(f)
	for _, properties := range r.Samples(r.Index.Fields) {
		source, _, _ := r.Append(nil, properties)
		f.Add(source)
	}
	for _, source := range []string{``, `[]`, `{"n":[1,}`, `{"n":[1}}`, `{} {}`, `{"area":{"a"`, `{"tags":["\ud83d"],"a.size":1e999}`} {
		f.Add([]byte(source))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		before := string(source)
		digest, err := r.Digest(source)
		isObject := json.Valid(source) && strings.HasPrefix(strings.TrimSpace(before), "{")
		if (err == nil) != isObject || string(source) != before {
			t.Fatalf("got %v, and the source is now %q", err, source)
		}
		var spaced bytes.Buffer
		if isObject && json.Indent(&spaced, source, "", "") == nil && r.digest(t, spaced.String()) != digest {
			t.Error("white space changes the digest")
		}
	})
}
