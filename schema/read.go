package schema

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"jgload/internal/smallfile"
)

const (
	maxFileBytes = 16 << 20
	fileVersion  = "1"
	// maxNodes is more than a file can hold without aliases, with which a small one could stand for a huge one.
	maxNodes = maxFileBytes / 2
)

// FileError is a mistake in a schema. File is empty for a schema that a program built, and Line is 0 if unknown.
type FileError struct {
	File string
	Line int
	Err  error
}

func (e *FileError) Error() string {
	switch {
	case e.File == "":
		return "schema: " + e.Err.Error()
	case e.Line == 0:
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *FileError) Unwrap() error { return e.Err }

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
	r := &reader{schema: &Schema{source: &source{path, map[identity]int{}}}}
	if root := r.document(data); root != nil {
		r.root(root)
	}
	if r.err != nil {
		return nil, r.err
	}
	if err := r.schema.validate(); err != nil {
		return nil, err
	}
	return r.schema, nil
}

// reader walks YAML nodes, which keep order, lines and the exact text of a name such as 007. It keeps its first error.
type reader struct {
	schema *Schema
	err    error
	nodes  int // visited so far
}

func (r *reader) failf(line int, format string, args ...any) {
	if r.err == nil {
		r.err = &FileError{r.schema.source.file, line, fmt.Errorf(format, args...)}
	}
}

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

func (r *reader) document(data []byte) *yaml.Node {
	if !bytes.HasPrefix(data, []byte("\xff\xfe")) && !bytes.HasPrefix(data, []byte("\xfe\xff")) {
		number := 0
		for line := range bytes.Lines(data) {
			if number++; !utf8.Valid(line) {
				r.failf(number, "this line is not valid UTF-8; save the file as UTF-8")
				return nil
			}
		}
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); r.err == nil; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case err == io.EOF && root == nil:
			r.failf(1, "the file declares nothing")
		case err == io.EOF:
			return root
		case err != nil:
			match := yamlError.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(match[1])
			r.failf(line, "not valid YAML: %s", match[2])
		case isNull(document.Content[0]):
		case root != nil:
			r.failf(document.Line, "a schema file holds one YAML document, and a second begins here")
		default:
			root = document.Content[0]
		}
	}
	return nil
}

func (r *reader) root(node *yaml.Node) {
	fields := []field{{"version", func(value *yaml.Node) {
		if version := r.text(value, "version"); version != fileVersion {
			r.failf(value.Line, "this jgload reads schema files of version %s, not %q", fileVersion, version)
		}
	}}}
	for _, section := range sections {
		fields = append(fields, field{section.name, func(value *yaml.Node) { r.section(section.name, section.kind, value) }})
	}
	r.fields(node, "the schema", fields)
}

func (r *reader) section(name, kind string, node *yaml.Node) {
	if kind == kindVertexLabel && resolve(node).Kind != yaml.MappingNode {
		for _, label := range r.list(node, name) {
			r.definition(kind, label, nil)
		}
		return
	}
	r.pairs(node, name, "name: {...}", func(name, body *yaml.Node) {
		bodies := []*yaml.Node{body}
		if (item{Kind: kind}).isVertexCentric() && resolve(body).Kind == yaml.SequenceNode {
			bodies = r.list(body, kind)
		}
		for _, body := range bodies {
			r.definition(kind, name, body)
		}
	})
}

func (r *reader) definition(kind string, name, body *yaml.Node) {
	it := item{Kind: kind, Name: r.text(name, "a name")}
	if body != nil {
		r.fields(body, it.ref().String(), append(r.mainFields(&it), r.settingFields(kind, &it.Settings)...))
	}
	lines := r.schema.source.lines
	if first, repeated := lines[it.identity()]; repeated {
		r.failf(name.Line, "%v is declared twice, first on line %d", it.ref(), first)
	}
	lines[it.identity()] = name.Line
	r.schema.add(it)
}

// mainFields returns the fields that fill an item, less its settings.
func (r *reader) mainFields(it *item) []field {
	word := func(name string, into *string, words ...string) field {
		return field{name, func(value *yaml.Node) { *into = r.word(value, name, words) }}
	}
	keys := field{"keys", func(value *yaml.Node) { it.Keys = r.keys(value, "keys") }}
	unique := field{"unique", func(value *yaml.Node) { it.Unique = r.flag(value, "unique") }}
	label, order := r.textField("label", &it.Label), word("order", &it.Order, ascending, descending)
	switch it.Kind {
	case kindEdgeLabel:
		return []field{word("multiplicity", &it.Multiplicity, multiplicityNames...)}
	case kindPropertyKey:
		return []field{word("type", &it.Type, keyTypeNames...), word("cardinality", &it.Cardinality, cardinalityNames...)}
	case kindIndex:
		return []field{keys, word("element", &it.Element, elementNames...), unique, label, r.textField("backend", &it.Backend)}
	case kindEdgeIndex:
		return []field{label, keys, word("direction", &it.Direction, directionNames...), order}
	case kindPropertyIndex:
		return []field{r.textField("key", &it.Label), keys, order}
	}
	return nil
}

func (r *reader) textField(name string, into *string) field {
	return field{name, func(value *yaml.Node) { *into = r.text(value, name) }}
}

func (r *reader) flag(node *yaml.Node, what string) bool {
	return r.word(node, what, []string{"true", "false"}) == "true"
}

func (r *reader) keys(node *yaml.Node, what string) (keys []string) {
	for _, key := range r.list(node, what) {
		keys = append(keys, r.text(key, "a key"))
	}
	return keys
}

type field struct {
	name string
	read func(value *yaml.Node)
}

func (r *reader) fields(node *yaml.Node, owner string, fields []field) {
	var names, seen []string
	for _, f := range fields {
		names = append(names, f.name)
	}
	r.pairs(node, owner, "the fields "+oneOf(names), func(key, value *yaml.Node) {
		name := r.text(key, "a field name")
		switch i := slices.Index(names, name); {
		case i < 0:
			r.failf(key.Line, "unknown field %q in %s; expected %s", name, owner, oneOf(names))
		case slices.Contains(seen, name):
			r.failf(key.Line, "%s has the field %s twice", owner, name)
		default:
			seen = append(seen, name)
			fields[i].read(value)
		}
	})
}

func (r *reader) pairs(node *yaml.Node, what, content string, visit func(key, value *yaml.Node)) {
	target := resolve(node)
	if target.Kind != yaml.MappingNode && !isNull(target) {
		r.failf(node.Line, "%s must be a map with %s", what, content)
	}
	for i := 0; i+1 < len(target.Content) && r.err == nil; i += 2 {
		visit(target.Content[i], target.Content[i+1])
	}
}

func (r *reader) list(node *yaml.Node, what string) []*yaml.Node {
	target := resolve(node)
	if target.Kind != yaml.SequenceNode && !isNull(target) {
		r.failf(node.Line, "%s must be a list, such as [a, b]", what)
	}
	if r.err != nil {
		return nil
	}
	return target.Content
}

func (r *reader) text(node *yaml.Node, what string) string {
	r.nodes++
	switch target := resolve(node); {
	case r.nodes > maxNodes:
		r.failf(node.Line, "with its aliases written out, the file has more than %d values", maxNodes)
	case target.Kind != yaml.ScalarNode:
		r.failf(node.Line, "%s must be a single value, not a list or a map", what)
	case target.Tag == "!!merge":
		r.failf(node.Line, "merging with << is not supported; write the fields out")
	case target.Value == "":
		r.failf(node.Line, "%s is empty", what)
	default:
		return target.Value
	}
	return ""
}

func (r *reader) word(node *yaml.Node, what string, words []string) string {
	text := r.text(node, what)
	for _, word := range words {
		if strings.EqualFold(word, text) {
			return word
		}
	}
	r.failf(node.Line, "unknown value %q for %s; expected %s", text, what, oneOf(words))
	return ""
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }
