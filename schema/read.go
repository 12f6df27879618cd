package schema

import (
	"errors"
	"fmt"
	"io/fs"

	"jgload/internal/smallfile"
	"jgload/internal/yamlfile"
)

const (
	maxFileBytes = 16 << 20
	fileVersion  = "1"
)

// source remembers where each definition stands, for the mistakes that only a graph can reveal.
type source struct {
	file  string
	lines map[identity]int
}

// ReadFile reads a schema file, in UTF-8 or in UTF-16 with a byte-order mark. Every error is a *FileError.
func ReadFile(path string) (*Schema, error) {
	data, err := smallfile.Read(path, maxFileBytes, fmt.Errorf("a schema file may have at most %d MiB", maxFileBytes>>20))
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, &FileError{File: path, Err: err}
	}
	return parse(path, data)
}

func parse(path string, data []byte) (*Schema, error) {
	r := reader{
		Reader: &yamlfile.Reader{File: path, NullIsEmpty: true},
		schema: &Schema{source: &source{path, map[identity]int{}}},
	}
	root := r.Document(data, "a schema file")
	if root == nil {
		r.Failf(1, "the file declares nothing")
	} else {
		r.root(root)
	}
	if mistake, ok := errors.AsType[*yamlfile.Error](r.Err()); ok {
		return nil, (*FileError)(mistake)
	}
	if err := r.schema.validate(); err != nil {
		return nil, err
	}
	return r.schema, nil
}

// reader adds the definitions of a file to a schema.
type reader struct {
	*yamlfile.Reader
	schema *Schema
}

func (r reader) root(node *yamlfile.Node) {
	fields := []yamlfile.Field{{Name: "version", Read: r.version}}
	for _, s := range sections {
		fields = append(fields, yamlfile.Field{Name: s.name, Read: func(value *yamlfile.Node) { r.section(s, value) }})
	}
	r.Fields(node, "the schema", fields...)
}

func (r reader) version(node *yamlfile.Node) {
	version := r.Text(node, "version")
	if version != fileVersion {
		r.Failf(node.Line, "this jgload reads schema files of version %s, not %q", fileVersion, version)
	}
}

// section reads a map of names and definitions. Vertex labels may be a list of names instead, and vertex-centric indexes
// that share a name are a list under it.
func (r reader) section(s section, node *yamlfile.Node) {
	if s.kind == kindVertexLabel && !yamlfile.IsMap(node) {
		for _, name := range r.List(node, s.name) {
			r.definition(s.kind, name, nil)
		}
		return
	}
	r.Pairs(node, s.name, "name: {...}", func(name, body *yamlfile.Node) {
		if !(item{Kind: s.kind}).isVertexCentric() {
			r.definition(s.kind, name, body)
			return
		}
		for _, one := range yamlfile.OneOrMore(body) {
			r.definition(s.kind, name, one)
		}
	})
}

func (r reader) definition(kind string, name, body *yamlfile.Node) {
	if r.Err() != nil {
		return
	}
	it := item{Kind: kind, Name: r.Text(name, "a name")}
	if body != nil {
		r.Fields(body, it.ref().String(), append(r.mainFields(&it), r.settingFields(kind, &it.Settings)...)...)
	}
	lines := r.schema.source.lines
	if first, repeated := lines[it.identity()]; repeated {
		r.Failf(name.Line, "%v is declared twice, first on line %d", it.ref(), first)
	}
	lines[it.identity()] = name.Line
	r.schema.add(it)
}

// mainFields returns the fields that fill an item, less its settings.
func (r reader) mainFields(it *item) []yamlfile.Field {
	word := func(name string, into *string, words ...string) yamlfile.Field {
		return yamlfile.Field{Name: name, Read: func(value *yamlfile.Node) { *into = r.Word(value, name, words...) }}
	}
	keys := yamlfile.Field{Name: "keys", Read: func(value *yamlfile.Node) { it.Keys = r.keys(value, "keys") }}
	unique := yamlfile.Field{Name: "unique", Read: func(value *yamlfile.Node) { it.Unique = r.flag(value, "unique") }}
	label := r.TextField("label", &it.Label)
	order := word("order", &it.Order, ascending, descending)
	switch it.Kind {
	case kindEdgeLabel:
		return []yamlfile.Field{word("multiplicity", &it.Multiplicity, multiplicityNames...)}
	case kindPropertyKey:
		keyType := yamlfile.Field{Name: "type", Read: func(value *yamlfile.Node) { it.Type = r.keyType(value) }}
		return []yamlfile.Field{keyType, word("cardinality", &it.Cardinality, cardinalityNames...)}
	case kindIndex:
		return []yamlfile.Field{keys, word("element", &it.Element, elementNames...), unique, label, r.TextField("backend", &it.Backend)}
	case kindEdgeIndex:
		return []yamlfile.Field{label, keys, word("direction", &it.Direction, directionNames...), order}
	case kindPropertyIndex:
		return []yamlfile.Field{r.TextField("key", &it.Label), keys, order}
	}
	return nil
}

func (r reader) keyType(node *yamlfile.Node) string {
	if t, ok := ParseType(r.Text(node, "type")); ok {
		return t.String()
	}
	return r.Word(node, "type", keyTypeNames...)
}

func (r reader) flag(node *yamlfile.Node, what string) bool {
	return r.Word(node, what, "true", "false") == "true"
}

func (r reader) keys(node *yamlfile.Node, what string) (keys []string) {
	for _, key := range r.List(node, what) {
		keys = append(keys, r.Text(key, "a key"))
	}
	return keys
}
