package janus_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"jgload/internal/janus"
	"jgload/schema"
)

func init() { flag.Set("rapid.seed", "1") }

// keyOfType names a SINGLE key of the stored schema for each type.
var keyOfType = map[schema.Type]string{
	schema.String: "str", schema.Character: "chr", schema.Boolean: "bool", schema.Byte: "i8", schema.Short: "i16",
	schema.Integer: "i32", schema.Long: "i64", schema.Float: "f32", schema.Double: "f64", schema.Date: "date",
	schema.Instant: "inst", schema.UUID: "uuid", schema.Geoshape: "geo",
}

func drawValue(t *rapid.T, kind schema.Type) janus.Value {
	v := janus.Value{Type: kind}
	between := func(low, high int64) int64 { return rapid.Int64Range(low, high).Draw(t, "integer") }
	switch kind {
	case schema.String:
		v.Bytes = []byte(rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-c]{0,200}`)).Draw(t, "text"))
	case schema.Character:
		v.Int = between(0, math.MaxUint16)
	case schema.Boolean:
		v.Int = between(0, 1)
	case schema.Byte:
		v.Int = between(math.MinInt8, math.MaxInt8)
	case schema.Short:
		v.Int = between(math.MinInt16, math.MaxInt16)
	case schema.Integer:
		v.Int = between(math.MinInt32, math.MaxInt32)
	case schema.Long, schema.Date:
		v.Int = between(math.MinInt64, math.MaxInt64)
	case schema.Instant:
		v.Int, v.Nanos = between(-1<<50, 1<<50), int32(between(0, 999_999_999))
	case schema.Float:
		v.Float = float64(rapid.Float32().Draw(t, "float"))
	case schema.Double, schema.Geoshape:
		v.Float = rapid.Float64().Draw(t, "double")
	case schema.UUID:
		v.Bytes = rapid.SliceOfN(rapid.Byte(), 16, 16).Draw(t, "uuid")
	}
	return v
}

func TestSingleValueInvertsAppendValue(t *testing.T) {
	c := linked(t)
	for kind, key := range keyOfType {
		t.Run(kind.String(), rapid.MakeCheck(func(t *rapid.T) {
			properties := bind(c, property{key, rapid.Uint64Max(math.MaxInt64).Draw(t, "relation"), drawValue(t, kind)})
			stored, bare := encodeVertex(janus.Vertex{ID: 256, Properties: properties})[1].value, properties[0].Value
			if got, ok := janus.SingleValue(kind, stored); !ok || !bytes.Equal(got, bare) {
				t.Fatalf("SingleValue(%x) = %x, %v; want %x", stored, got, ok, bare)
			}
			if got, ok := janus.SingleValue(kind, stored[:len(bare)-1]); ok {
				t.Fatalf("a cut cell gives %x", got)
			}
		}))
	}
}

// compareAsJava orders values as their compareTo does, but UUIDs by their bytes.
func compareAsJava(a, b janus.Value) int {
	if a.Type == schema.String {
		return slices.Compare(utf16.Encode(bytes.Runes(a.Bytes)), utf16.Encode(bytes.Runes(b.Bytes)))
	}
	return cmp.Or(cmp.Compare(a.Int, b.Int), bytes.Compare(a.Bytes, b.Bytes),
		cmp.Compare(a.Float, b.Float), cmp.Compare(math.Copysign(1, a.Float), math.Copysign(1, b.Float)))
}

func TestSortKeysSortAsValuesDo(t *testing.T) {
	for kind := range keyOfType {
		if kind == schema.Instant || kind == schema.Geoshape {
			continue
		}
		for order, sign := range map[string]int{"ASC": 1, "DESC": -1} {
			c := &janus.Catalog{
				Keys:       []*janus.RelationType{{ID: 1029, Name: "by", TypeName: kind.String(), Cardinality: "SINGLE"}},
				EdgeLabels: []*janus.RelationType{{ID: 2069, Name: "sorted", Multiplicity: "MULTI", Direction: "OUT", SortKeyIDs: []uint64{1029}, SortOrder: order}},
			}
			if err := c.Link(); err != nil {
				t.Fatal(err)
			}
			column := func(v janus.Value) []byte {
				return encodeEdge(janus.Edge{Label: c.EdgeLabel("sorted"), Out: 256, In: 512, Properties: bind(c, property{"by", 0, v})})[0].column
			}
			t.Run(kind.String()+" "+order, rapid.MakeCheck(func(t *rapid.T) {
				a, b := drawValue(t, kind), drawValue(t, kind)
				if kind == schema.String { // a sort key cannot hold NUL
					a.Bytes, b.Bytes = bytes.ReplaceAll(a.Bytes, []byte{0}, nil), bytes.ReplaceAll(b.Bytes, []byte{0}, nil)
				}
				if got, want := bytes.Compare(column(a), column(b)), sign*compareAsJava(a, b); got != want {
					t.Fatalf("%x and %x compare as %d, their values as %d", column(a), column(b), got, want)
				}
			}))
		}
	}
}

func TestEdgesSortByTargetAndRelation(t *testing.T) {
	label := linked(t).EdgeLabel("multi")
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOfN(rapid.Uint64Range(1, math.MaxInt64), 4, 4).Draw(t, "ids")
		column := func(ids []uint64) []byte {
			return encodeEdge(janus.Edge{Label: label, Out: 256, In: ids[0], Relation: ids[1]})[1].column
		}
		a, b := column(ids[:2]), column(ids[2:])
		if bytes.Compare(a, b) != slices.Compare(ids[:2], ids[2:]) || bytes.HasPrefix(a, label.EdgePrefix(ids[2])) != (ids[0] == ids[2]) {
			t.Fatalf("the columns are %x and %x", a, b)
		}
	})
}

// The shuffle relies on this order. Heads do not sort as the ids of their keys do.
func TestAVertexRowIsInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c janus.Catalog
		for _, count := range rapid.SliceOfNDistinct(rapid.Uint64Range(1, 1<<30), 1, 40, rapid.ID).Draw(t, "key ids") {
			c.Keys = append(c.Keys, &janus.RelationType{
				ID: count<<6 + 5, Name: fmt.Sprint(count), TypeName: "String", Cardinality: schema.Cardinality(count % 3).String(),
			})
		}
		if err := c.Link(); err != nil {
			t.Fatal(err)
		}
		v := janus.Vertex{ID: 256, Label: &janus.VertexLabel{ID: 525}}
		for _, key := range c.Keys {
			for i, value := range rapid.SliceOfNDistinct(rapid.String(), 1, 4, rapid.ID).Draw(t, "values") {
				if i == 0 || key.Cardinality != "SINGLE" {
					v.Properties = append(v.Properties, bind(&c, property{key.Name, 1 << (50 - 13*i), text(value)})...)
				}
			}
		}
		cells := encodeVertex(v)
		if len(cells) != 2+len(v.Properties) || !slices.IsSortedFunc(cells, func(a, b cell) int { return bytes.Compare(a.column, b.column) }) {
			t.Fatalf("the cells are %q", lines(cells))
		}
	})
}

// Edges without properties take a shorter way through the encoder.
func TestAnEdgesColumnsDoNotDependOnItsProperties(t *testing.T) {
	c := linked(t)
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOfN(rapid.Uint64Range(1, math.MaxInt64), 3, 3).Draw(t, "ids")
		edge := janus.Edge{Label: c.EdgeLabel("multi"), Out: ids[0], In: ids[1], Relation: ids[2]}
		plain := encodeEdge(edge)
		edge.Properties = bind(c, property{"note", 0, text("n")})
		if full := encodeEdge(edge); !slices.EqualFunc(plain, full, func(a, b cell) bool { return bytes.Equal(a.column, b.column) }) {
			t.Fatalf("the cells are %q and %q", lines(plain), lines(full))
		}
	})
}

func TestNaNIsJavas(t *testing.T) {
	for kind, want := range map[schema.Type]string{schema.Float: "7fc00000", schema.Double: "7ff8000000000000"} {
		if got := janus.AppendValue(nil, &janus.Value{Type: kind, Float: math.NaN()}); !bytes.Equal(got, unhex(want)) {
			t.Errorf("the %s NaN is %x, want %s", kind, got, want)
		}
	}
}

func TestOneOddCharacterAnywhereMakesAStringWide(t *testing.T) {
	for _, odd := range []string{"\x00", "é"} {
		for size := range 26 {
			for at := range size + 1 {
				v := text(strings.Repeat("a", at) + odd + strings.Repeat("a", size-at))
				if bare := janus.AppendValue(nil, &v); bare[0] == 0xa0 || !bytes.HasSuffix(bare, v.Bytes) {
					t.Errorf("%q is stored as %x", v.Bytes, bare)
				}
			}
		}
	}
}

func TestStringsAreGzippedAbove16000Units(t *testing.T) {
	for character, most := range map[string]int{"a": 16000, "é": 16000, "😀": 8000} {
		plain, long := text(strings.Repeat(character, most)), text(strings.Repeat(character, most+1))
		if janus.IsGzipped(janus.AppendValue(nil, &plain)) {
			t.Errorf("%d of %s are gzipped", most, character)
		}
		bare := janus.AppendValue(nil, &long)
		if got, _ := janus.SingleValue(schema.String, append(bare, 0x81)); !janus.IsGzipped(bare) || !bytes.Equal(got, bare) {
			t.Fatalf("%d of %s are stored as %.20x, and read as %.20x", most+1, character, bare, got)
		}
		r, err := gzip.NewReader(bytes.NewReader(bare[2:]))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, long.Bytes) {
			t.Errorf("%d of %s inflate to %d bytes (error: %v)", most+1, character, len(got), err)
		}
	}
}

func FuzzSingleValue(f *testing.F) {
	c := linked(f)
	for _, test := range storedProperties {
		f.Add(uint8(c.Key(test.property.key).Type), unhex(test.value))
	}
	f.Add(uint8(schema.String), unhex("7f7f7f7f7f7f7f7f7fff"))
	f.Fuzz(func(t *testing.T, number uint8, stored []byte) {
		kind := schema.Type(number) % (schema.Geoshape + 1)
		bare, ok := janus.SingleValue(kind, stored)
		if ok && (len(bare) == 0 || !bytes.HasPrefix(stored, bare) && !bytes.HasPrefix(stored[1:], bare)) {
			t.Errorf("SingleValue(%s, %x) = %x, which does not start the cell", kind, stored, bare)
		}
	})
}
