package document

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/shape"
	"jgload/schema"
)

// sampleValues are those on which two writers are most likely to disagree.
var sampleValues = map[schema.Type][]janus.Value{
	schema.String:   {{Bytes: []byte("a \"b\"\\\n\x00é€😀")}, {Bytes: []byte("plain")}, {}},
	schema.Boolean:  {{Int: 1}, {}},
	schema.Byte:     {{Int: -128}, {Int: 7}},
	schema.Short:    {{Int: -300}, {Int: 7}},
	schema.Integer:  {{Int: -70000}, {Int: 7}},
	schema.Long:     {{Int: 1<<63 - 1}, {Int: -7}},
	schema.Float:    {{Float: 0.1}, {Float: -5}, {Float: 3e38}},
	schema.Double:   {{Float: 0.1}, {Float: -5}, {Float: 1e-300}},
	schema.Date:     {{Int: 1700000000123}, {Int: -1234}, {Int: -3e13}, {Int: 3e14}},
	schema.Instant:  {{Int: 1700000000, Nanos: 123999999}, {Int: -2, Nanos: 5}},
	schema.UUID:     {{Bytes: []byte("\xff\xeeabcdefghijkl\x00\x01")}, {Bytes: make([]byte, 16)}},
	schema.Geoshape: {{Lon: -10.12345678, Float: 59.5}, {Lon: 11, Float: -1e-9}},
}

var sampleShapes = []string{
	"ENVELOPE(1, 2.12345678, 4, -3)",
	"LINESTRING(0 0, 1.0000005 2.5)",
	"POLYGON((0 0, 9 0, 9 9, 0 0), (5 1, 8 1, 8 4, 5 1))",
	"MULTIPOLYGON(((0 0, 9 0, 9 9, 0 0)))",
	"GEOMETRYCOLLECTION(POINT(1 2), ENVELOPE(1, 2, 4, 3), MULTILINESTRING((0 0, 1 1)))",
}

func (f *field) samples() (bare [][]byte) {
	values := slices.Clone(sampleValues[f.key.Type])
	if f.takesShapes {
		for _, text := range sampleShapes {
			s, _ := shape.Parser{}.Parse([]byte(text))
			values = append(values, janus.Value{Bytes: s.AppendStored(nil)})
		}
	}
	for _, v := range values {
		v.Type = f.key.Type
		bare = append(bare, janus.AppendValue(nil, &v))
	}
	return bare
}

// Samples returns the properties of some elements, on which to compare the format with JanusGraph's own.
// The first element has all the keys, and all the values of a LIST or a SET if it is a vertex. The others have one value of each.
func (f *Format) Samples(keys []*janus.RelationType) (elements [][]janus.Property) {
	for _, key := range keys {
		field := f.byName[f.Index.Mapped[key.ID].Name]
		for i, bare := range field.samples() {
			if i == len(elements) {
				elements = append(elements, nil)
			}
			elements[i] = append(elements[i], janus.Property{Key: key, Value: bare})
			if i > 0 && field.isArray && f.Index.On == janus.OnVertex {
				elements[0] = append(elements[0], janus.Property{Key: key, Value: bare})
			}
		}
	}
	return elements
}

// Difference says where JanusGraph's document differs from ours, also outside the format. It is empty if they agree.
func (f *Format) Difference(theirs, ours []byte) string {
	var their, our map[string]json.RawMessage
	if json.Unmarshal(theirs, &their) != nil || json.Unmarshal(ours, &our) != nil {
		return fmt.Sprintf("JanusGraph writes %.200q, and jgload %.200q", theirs, ours)
	}
	digest := func(name string, value json.RawMessage) Digest {
		source, _ := json.Marshal(map[string]json.RawMessage{name: value})
		digest, _ := f.Digest(source)
		return digest
	}
	all := maps.Clone(our)
	maps.Copy(all, their)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if our[name] == nil || digest(name, their[name]) != digest(name, our[name]) {
			return fmt.Sprintf("in the field %q JanusGraph writes %.200s, and jgload %.200s",
				name, cmp.Or(string(their[name]), "nothing"), cmp.Or(string(our[name]), "nothing"))
		}
	}
	return ""
}
