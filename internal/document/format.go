// Package document spells the JSON documents of a mixed index in Elasticsearch or OpenSearch, as JanusGraph does.
//
// A document has a member for each indexed key that its element has. That of a LIST or a SET is an array, even of one value.
// JanusGraph's scripts remove a value from an array by Java's equals, to which 5 is not 5.0, so the kind of a number matters.
package document

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"jgload/internal/definitions"
	"jgload/internal/janus"
	"jgload/schema"
)

// Format is how one mixed index has its elements. It is safe for concurrent use.
type Format struct {
	Index *janus.Index

	fields []*field
	byName map[string]*field
}

// field is a member of the documents. A key with the mapping TEXTSTRING has two.
type field struct {
	key         *janus.RelationType
	name        string
	serverType  string
	takesShapes bool
	isArray     bool

	head []byte // the name in quotes, and a colon
	seed uint64
}

// serverTypes are those of keys with the default mapping.
var serverTypes = map[schema.Type]string{
	schema.String: "text", schema.Boolean: "boolean", schema.UUID: "keyword", schema.Geoshape: "geo_point",
	schema.Byte: "byte", schema.Short: "short", schema.Integer: "integer", schema.Long: "long",
	schema.Float: "float", schema.Double: "double", schema.Date: "date", schema.Instant: "date",
}

// NewFormat takes a linked index. Its error says why jgload cannot write that index's documents, and completes "as …".
func NewFormat(ix *janus.Index) (*Format, error) {
	switch {
	case !ix.IsElastic:
		return nil, fmt.Errorf("its backend %q is neither Elasticsearch nor OpenSearch", ix.Backend)
	case ix.On == janus.OnProperty:
		return nil, errors.New("it is on meta-properties")
	}
	f := &Format{Index: ix, byName: map[string]*field{}}
	for _, key := range ix.Fields {
		if serverTypes[key.Type] == "" {
			return nil, fmt.Errorf("its key %q has the type %s", key.Name, key.TypeName)
		}
		for _, field := range fieldsOf(key, ix.Mapped[key.ID]) {
			if other := f.byName[field.name]; other != nil {
				return nil, fmt.Errorf("its keys %q and %q share the field %q", other.key.Name, key.Name, field.name)
			}
			f.add(field)
		}
	}
	return f, nil
}

func (f *Format) add(field *field) {
	f.fields = append(f.fields, field)
	f.byName[field.name] = field
}

func fieldsOf(key *janus.RelationType, mapped janus.MappedField) []*field {
	newField := func(name, serverType string) *field {
		return &field{
			key: key, name: name, serverType: serverType, takesShapes: mapped.TakesShapes(),
			isArray: key.Cardinality == schema.List.String() || key.Cardinality == schema.Set.String(),
			head:    append(quoteFrom([]byte(`"`+name), 0), ':'), seed: xxh3.HashString(name),
		}
	}
	whole := "keyword"
	if mapped.HasStringAnalyzer() {
		whole = "text"
	}
	serverType := serverTypes[key.Type]
	switch {
	case mapped.TakesShapes():
		serverType = "geo_shape"
	case mapped.KeepsWhole() && !mapped.HasTwin():
		serverType = whole
	}
	fields := []*field{newField(mapped.Name, cmp.Or(mapped.Custom("type"), serverType))}
	if mapped.HasTwin() {
		fields = append(fields, newField(mapped.Name+definitions.TwinSuffix, whole))
	}
	return fields
}

// Enabled returns the format of only those fields that answer queries.
func (f *Format) Enabled() *Format {
	enabled := &Format{Index: f.Index, byName: map[string]*field{}}
	for _, field := range f.fields {
		if slices.Contains(f.Index.EnabledIDs, field.key.ID) {
			enabled.add(field)
		}
	}
	return enabled
}

// Types returns the type that the search server must have for each field, by the field's name.
func (f *Format) Types() map[string]string {
	types := map[string]string{}
	for _, field := range f.fields {
		types[field.name] = field.serverType
	}
	return types
}

// Append appends the document of an element with some properties, in any order, or nothing if none of them is in the index.
// It is false if only JanusGraph can spell one of the values.
func (f *Format) Append(dst []byte, properties []janus.Property) (_ []byte, _ Digest, isCovered bool) {
	start := len(dst)
	var digest Digest
	for _, field := range f.fields {
		first := slices.IndexFunc(properties, field.takes)
		if first < 0 {
			continue
		}
		var part Digest
		dst, part, isCovered = field.appendMember(append(dst, ','), properties[first:])
		if !isCovered {
			return dst[:start], 0, false
		}
		digest += part
	}
	if len(dst) == start {
		return dst, 0, true
	}
	dst[start] = '{'
	return append(dst, '}'), digest, true
}

func (f *field) takes(p janus.Property) bool { return p.Key.ID == f.key.ID }

// appendMember takes properties of which the first is the field's.
func (f *field) appendMember(dst []byte, properties []janus.Property) (_ []byte, _ Digest, isCovered bool) {
	dst = append(dst, f.head...)
	start := len(dst)
	if !f.isArray {
		dst, isCovered = f.appendValue(dst, properties[0].Value)
		return dst, f.hash(dst[start:]), isCovered
	}
	// The values of a SET are distinct, but may cease to be when they are rounded.
	values := tally{dropsRepeats: f.isSet() && (f.key.Type == schema.Instant || f.takesShapes)}
	for _, p := range properties {
		if !f.takes(p) {
			continue
		}
		at := len(dst) + 1
		dst, isCovered = f.appendValue(append(dst, ','), p.Value)
		if !isCovered {
			return dst, 0, false
		}
		values.add(f.hash(dst[at:]))
	}
	dst[start] = '['
	return append(dst, ']'), values.sum, true
}

func (f *field) isSet() bool { return f.key.Cardinality == schema.Set.String() }
