package rules

import (
	"math"
	"strings"
	"testing"

	"jgload/internal/janus"
	"jgload/internal/shape"
	"jgload/schema"
)

// checkIn applies the rules of one mixed index as a load does.
func checkIn(ix janus.Index, field janus.MappedField, holder Holder, v janus.Value) error {
	ix.Name, ix.Mixed, ix.Mapped = "byIt", true, map[uint64]janus.MappedField{7: field}
	key := &janus.RelationType{ID: 7, Type: v.Type, Indexes: []*janus.Index{&ix}}
	if bare := janus.AppendValue(nil, &v); MayBeRefused(key, bare) {
		return CheckMixed(key, holder, bare)
	}
	return nil
}

func TestAMixedIndexRefusesOnlyTheValuesThatItWouldHold(t *testing.T) {
	line := janus.Value{Type: schema.Geoshape, Bytes: shape.Shape{Kind: shape.Line, Places: []shape.Place{{}, {Lon: 1}}}.AppendStored(nil)}
	zone := Holder{janus.OnVertex, "zone"}
	for _, c := range []struct {
		on, only, mapping string
		holder            Holder
		want              string
	}{
		{janus.OnVertex, "", "", zone, `"byIt" cannot hold LINESTRING`},
		{janus.OnVertex, "zone", "", zone, "PREFIX_TREE"},
		{janus.OnVertex, "city", "", zone, ""},
		{janus.OnVertex, "city", "", Holder{On: janus.OnVertex}, `label is not "city"`},
		{janus.OnEdge, "", "", zone, ""},
		{janus.OnEdge, "city", "", Holder{On: janus.OnVertex}, ""},
		{janus.OnVertex, "", "", Holder{janus.OnProperty, "name"}, ""},
		{janus.OnProperty, "name", "", Holder{janus.OnProperty, "name"}, "PREFIX_TREE"},
		{janus.OnVertex, "", "BKD", zone, ""},
	} {
		if err := checkIn(janus.Index{On: c.on, Only: c.only}, janus.MappedField{Mapping: c.mapping}, c.holder, line); !says(err, c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestOtherBackendsLimitWholeStringsButNotNumbers(t *testing.T) {
	text := func(size int) janus.Value {
		return janus.Value{Type: schema.String, Bytes: []byte(strings.Repeat("a", size))}
	}
	for i, c := range []struct {
		mapping string
		value   janus.Value
		want    string
	}{
		{"STRING", text(maxTermSize), ""},
		{"STRING", text(maxTermSize + 1), "32766 bytes"},
		{"TEXTSTRING", text(maxTermSize + 1), "32766 bytes"},
		{"TEXT", text(maxTermSize + 1), ""},
		{"", janus.Value{Type: schema.Double, Float: math.NaN()}, ""},
	} {
		err := checkIn(janus.Index{On: janus.OnEdge}, janus.MappedField{Mapping: c.mapping}, Holder{janus.OnEdge, "knows"}, c.value)
		if !says(err, c.want) {
			t.Errorf("case %d: it says %v", i, err)
		}
	}
}

func TestOnlyOpenSearchLimitsAVertexToOneShape(t *testing.T) {
	noDocValues := map[string]string{janus.CustomPrefix + "doc_values": "false"}
	for i, c := range []struct {
		isOpenSearch bool
		on, only     string
		field        janus.MappedField
		isRefused    bool
	}{
		{true, janus.OnVertex, "", janus.MappedField{Mapping: "BKD"}, true},
		{true, janus.OnVertex, "zone", janus.MappedField{Mapping: "BKD"}, true},
		{false, janus.OnVertex, "", janus.MappedField{Mapping: "BKD"}, false},
		{true, janus.OnEdge, "", janus.MappedField{Mapping: "BKD"}, false},
		{true, janus.OnVertex, "city", janus.MappedField{Mapping: "BKD"}, false},
		{true, janus.OnVertex, "", janus.MappedField{Mapping: "PREFIX_TREE"}, false},
		{true, janus.OnVertex, "", janus.MappedField{Mapping: "BKD", Parameters: noDocValues}, false},
	} {
		ix := &janus.Index{On: c.on, Only: c.only, IsElastic: true, IsOpenSearch: c.isOpenSearch}
		ix.Mapped = map[uint64]janus.MappedField{7: c.field}
		value := []janus.Property{{Key: &janus.RelationType{ID: 7, Cardinality: "LIST", Indexes: []*janus.Index{ix}}}}
		one := Shapes{}.With(value)
		if second := one.With(value).Check("zone"); (second != "") != c.isRefused || one.Check("zone") != "" {
			t.Errorf("case %d: the first shape gives %q, and the second %q", i, one.Check("zone"), second)
		}
	}
}
