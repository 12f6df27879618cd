package schema

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"jgload/internal/yamlfile"
)

// settingFields returns the fields that fill the settings of one kind of definition.
func (r reader) settingFields(kind string, s *Settings) (fields []yamlfile.Field) {
	for _, one := range s.fields() {
		if slices.Contains(one.kinds, kind) {
			read := func(value *yamlfile.Node) { r.setting(one.name, value, s) }
			fields = append(fields, yamlfile.Field{Name: one.name, Read: read})
		}
	}
	return fields
}

func (r reader) setting(name string, value *yamlfile.Node, s *Settings) {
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
		s.SortDescending = r.Word(value, name, ascending, descending) == descending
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
func readMap[V any](r reader, node *yamlfile.Node, what, content string, read func(*yamlfile.Node) (V, bool)) map[string]V {
	values := map[string]V{}
	r.Entries(node, what, content, func(name string, _ int, node *yamlfile.Node) {
		value, wanted := read(node)
		if wanted {
			values[name] = value
		}
	})
	return values
}

func (r reader) wordOrDefault(node *yamlfile.Node, what string, words []string) string {
	return unlessDefault(r.Word(node, what, append(slices.Clone(words), defaultWord)...))
}

func (r reader) duration(node *yamlfile.Node, what string) time.Duration {
	text := r.Text(node, what)
	withUnit := text
	if _, err := strconv.Atoi(text); err == nil {
		withUnit += "s"
	}
	d, err := time.ParseDuration(withUnit)
	if err != nil {
		r.Failf(node.Line, "unknown value %q for %s; expected a time such as 90s, 15m or 24h", text, what)
	}
	return d
}

func (r reader) connections(node *yamlfile.Node) (connections []Connection) {
	for _, pair := range r.List(node, "connections") {
		var c Connection
		r.Fields(pair, "a connection", r.TextField("from", &c.From), r.TextField("to", &c.To))
		connections = append(connections, c)
	}
	return connections
}

func (r reader) mapping(node *yamlfile.Node) (string, bool) {
	word := r.wordOrDefault(node, "a mapping", mappingNames)
	return word, word != ""
}

func (r reader) parameters(node *yamlfile.Node) (map[string]json.RawMessage, bool) {
	values := readMap(r, node, "a key's parameters", "name: value", r.parameter)
	return values, len(values) > 0
}

// parameter keeps the type that YAML gives a value.
func (r reader) parameter(node *yamlfile.Node) (json.RawMessage, bool) {
	var value any = r.Text(node, "a parameter")
	tag := yamlfile.Resolve(node).ShortTag()
	var err error
	if r.Err() == nil && (tag == "!!int" || tag == "!!float" || tag == "!!bool") {
		err = node.Decode(&value)
	}
	raw, jsonErr := json.Marshal(value)
	if err != nil || jsonErr != nil {
		r.Failf(node.Line, "a parameter must be text, a finite number, true or false")
		return nil, false
	}
	if tag == "!!float" {
		fraction, _ := value.(float64)
		raw = []byte(literal(strconv.AppendFloat(nil, fraction, 'e', -1, 64)))
	}
	return raw, true
}
