package yamlfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxValues is more than a file of 16 MiB can hold without aliases, with which a small one could stand for a huge one.
const maxValues = 8 << 20

// Resolve returns what an alias stands for, and any other node as it is.
func Resolve(node *Node) *Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsMap reports whether a node is a map.
func IsMap(node *Node) bool { return Resolve(node).Kind == yaml.MappingNode }

// IsList reports whether a node is a list.
func IsList(node *Node) bool { return Resolve(node).Kind == yaml.SequenceNode }

func isNull(node *Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

func (r *Reader) isEmpty(node *Node) bool { return r.NullIsEmpty && isNull(Resolve(node)) }

// Pairs visits the keys and values of a map in their order. Content says what the map should have.
func (r *Reader) Pairs(node *Node, what, content string, visit func(key, value *Node)) {
	if !IsMap(node) && !r.isEmpty(node) {
		r.Failf(node.Line, "%s must be a map with %s", what, content)
	}
	pairs := Resolve(node).Content
	for i := 0; i+1 < len(pairs) && r.err == nil; i += 2 {
		visit(pairs[i], pairs[i+1])
	}
}

// Entries is Pairs for a map whose keys are names that must not repeat.
func (r *Reader) Entries(node *Node, what, content string, visit func(name string, line int, value *Node)) {
	seen := map[string]bool{}
	r.Pairs(node, what, content, func(key, value *Node) {
		name := r.Text(key, "a name")
		if seen[name] {
			r.Failf(key.Line, "%s is set twice in %s", name, what)
		}
		seen[name] = true
		visit(name, key.Line, value)
	})
}

// Field is a key that a map may have, with the function that reads its value.
type Field struct {
	Name string
	Read func(value *Node)
}

// Fields reads a map that has some of the given fields, and no others.
func (r *Reader) Fields(node *Node, what string, fields ...Field) {
	var names []string
	for _, field := range fields {
		names = append(names, field.Name)
	}
	expected := OneOf(names)
	r.Entries(node, what, "the fields "+expected, func(name string, line int, value *Node) {
		i := slices.Index(names, name)
		if i < 0 {
			r.Failf(line, "%s has no field %q; expected %s", what, name, expected)
			return
		}
		fields[i].Read(value)
	})
}

// TextField returns a field whose value is a Text.
func (r *Reader) TextField(name string, into *string) Field {
	return Field{name, func(value *Node) { *into = r.Text(value, name) }}
}

// List returns the items of a list.
func (r *Reader) List(node *Node, what string) []*Node {
	if !IsList(node) && !r.isEmpty(node) {
		r.Failf(node.Line, "%s must be a list, such as [a, b]", what)
	}
	if r.err != nil {
		return nil
	}
	return Resolve(node).Content
}

// OneOrMore returns the items of a list, and anything else as the only item.
func OneOrMore(node *Node) []*Node {
	if IsList(node) {
		return Resolve(node).Content
	}
	return []*Node{node}
}

// Scalar returns a single value as it was written, which may be "". It is false of a list, a map, and a key without a value.
func Scalar(node *Node) (text string, ok bool) {
	target := Resolve(node)
	absent := isNull(target) && target.Value == ""
	return target.Value, target.Kind == yaml.ScalarNode && !absent
}

// Text returns a single value as it was written, and refuses an empty one.
func (r *Reader) Text(node *Node, what string) string {
	r.values++
	target := Resolve(node)
	switch {
	case r.values > maxValues:
		r.Failf(node.Line, "with its aliases written out, the file has more than %d values", maxValues)
	case target.Kind != yaml.ScalarNode:
		r.Failf(node.Line, "%s must be a single value, not a list or a map", what)
	case target.Tag == "!!merge":
		r.Failf(node.Line, "merging with << is not supported; write the fields out")
	case target.Value == "":
		r.Failf(node.Line, "%s is empty", what)
	default:
		return target.Value
	}
	return ""
}

// Word returns the one of words that a value spells, in any case.
func (r *Reader) Word(node *Node, what string, words ...string) string {
	text := r.Text(node, what)
	for _, word := range words {
		if strings.EqualFold(word, text) {
			return word
		}
	}
	r.Failf(node.Line, "unknown value %q for %s; expected %s", text, what, OneOf(words))
	return ""
}

// OneOf joins words as "a, b or c".
func OneOf(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
