package schema

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"
)

// settingFields returns the fields that fill the settings of one kind of definition.
func (r *reader) settingFields(kind string, s *Settings) (fields []field) {
	for _, one := range s.fields() {
		if slices.Contains(one.kinds, kind) {
			fields = append(fields, field{one.name, func(value *yaml.Node) { r.setting(one.name, value, s) }})
		}
	}
	return fields
}

func (r *reader) setting(name string, value *yaml.Node, s *Settings) {
	switch name {
	case "static":
		s.Static = r.flag(value, name)
	case "partitioned":
		s.Partitioned = r.flag(value, name)
	case "unidirected":
		s.Unidirected = r.flag(value, name)
	case "ttl":
		s.TTL = r.duration(value, name)
	case "consistency":
		s.Consistency = r.wordOrDefault(value, name, consistencyNames)
	case "signature":
		s.Signature = r.keys(value, name)
	case "sortKey":
		s.SortKey = r.keys(value, name)
	case "sortOrder":
		s.SortDescending = r.word(value, name, []string{ascending, descending}) == descending
	case "properties":
		s.Properties = r.keys(value, name)
	case "connections":
		s.Connections = r.connections(value)
	case "inlineKeys":
		s.InlineKeys = r.keys(value, name)
	case "mappings":
		s.Mappings = readMap(r, value, name, "key: TEXT", r.mapping)
	case "parameters":
		s.Parameters = readMap(r, value, name, "key: {name: value}", r.parameters)
	}
}

// readMap reads a map with any names. It leaves out the values for which read is false.
func readMap[V any](r *reader, node *yaml.Node, what, content string, read func(*yaml.Node) (V, bool)) map[string]V {
	values, seen := map[string]V{}, map[string]bool{}
	r.pairs(node, what, content, func(key, node *yaml.Node) {
		name := r.text(key, "a name")
		if seen[name] {
			r.failf(key.Line, "%q is in %s twice", name, what)
		}
		seen[name] = true
		value, wanted := read(node)
		if wanted {
			values[name] = value
		}
	})
	return values
}

func (r *reader) wordOrDefault(node *yaml.Node, what string, words []string) string {
	return unlessDefault(r.word(node, what, append(slices.Clone(words), defaultWord)))
}

func (r *reader) duration(node *yaml.Node, what string) time.Duration {
	text := r.text(node, what)
	_, err := strconv.Atoi(text)
	d, err := time.ParseDuration(text + textIf(err == nil, "s"))
	if err != nil {
		r.failf(node.Line, "unknown value %q for %s; expected a time such as 90s, 15m or 24h", text, what)
	}
	return d
}

func (r *reader) connections(node *yaml.Node) (connections []Connection) {
	for _, pair := range r.list(node, "connections") {
		var c Connection
		r.fields(pair, "a connection", []field{r.textField("from", &c.From), r.textField("to", &c.To)})
		connections = append(connections, c)
	}
	return connections
}

func (r *reader) mapping(node *yaml.Node) (string, bool) {
	word := r.wordOrDefault(node, "a mapping", mappingNames)
	return word, word != ""
}

func (r *reader) parameters(node *yaml.Node) (map[string]json.RawMessage, bool) {
	values := readMap(r, node, "a key's parameters", "name: value", r.parameter)
	return values, len(values) > 0
}

// parameter keeps the type that YAML gives a value.
func (r *reader) parameter(node *yaml.Node) (json.RawMessage, bool) {
	var value any = r.text(node, "a parameter")
	tag := resolve(node).ShortTag()
	var err error
	if r.err == nil && (tag == "!!int" || tag == "!!float" || tag == "!!bool") {
		err = node.Decode(&value)
	}
	raw, jsonErr := json.Marshal(value)
	if err != nil || jsonErr != nil {
		r.failf(node.Line, "a parameter must be text, a finite number, true or false")
		return nil, false
	}
	if tag == "!!float" {
		fraction, _ := value.(float64)
		raw = []byte(literal(strconv.AppendFloat(nil, fraction, 'e', -1, 64)))
	}
	return raw, true
}
