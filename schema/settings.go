package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Settings are the less common parts of a definition. Each is for the kinds that its comment names.
// One that is left at its zero value asks nothing of a definition that the graph has already.
type Settings struct {
	Static      bool `json:"static,omitempty"`      // vertex labels
	Partitioned bool `json:"partitioned,omitempty"` // vertex labels
	Unidirected bool `json:"unidirected,omitempty"` // edge labels

	TTL         time.Duration `json:"ttl,omitempty"`         // static vertex labels, edge labels and keys; whole seconds
	Consistency string        `json:"consistency,omitempty"` // edge labels, keys and composite indexes: LOCK or FORK

	Signature      []string `json:"signature,omitempty"`      // edge labels and keys
	SortKey        []string `json:"sortKey,omitempty"`        // edge labels and keys
	SortDescending bool     `json:"sortDescending,omitempty"` // with a SortKey

	// These are what a graph with schema.constraints allows. Apply adds them to a label that exists.
	Properties  []string     `json:"properties,omitempty"`  // vertex and edge labels
	Connections []Connection `json:"connections,omitempty"` // edge labels

	InlineKeys []string `json:"inlineKeys,omitempty"` // composite indexes

	// These are for mixed indexes, by key. A parameter has a name, and a JSON string, number or boolean as its value.
	Mappings   map[string]string                     `json:"mappings,omitempty"`
	Parameters map[string]map[string]json.RawMessage `json:"parameters,omitempty"`
}

// Connection is a pair of vertex labels that an edge may join.
type Connection struct {
	From string `json:"from"`
	To   string `json:"to"`
}

const (
	defaultWord = "DEFAULT" // for a consistency or a mapping, the same as none
	fork        = "FORK"
	textMapping = "TEXT"
	twinMapping = "TEXTSTRING"
)

var (
	consistencyNames = []string{"LOCK", fork}
	stringMappings   = []string{textMapping, "STRING", twinMapping}
	mappingNames     = append(slices.Clone(stringMappings), "PREFIX_TREE", "BKD")
)

// setting is a field of Settings as a file has it. Its text is empty if it is not set.
type setting struct {
	name, text string
	kinds      []string
}

// fields returns all settings, in the order in which they are written.
func (s Settings) fields() []setting {
	relationTypes := []string{kindEdgeLabel, kindPropertyKey}
	return []setting{
		{"static", textIf(s.Static, "true"), []string{kindVertexLabel}},
		{"partitioned", textIf(s.Partitioned, "true"), []string{kindVertexLabel}},
		{"unidirected", textIf(s.Unidirected, "true"), []string{kindEdgeLabel}},
		{"ttl", textIf(s.TTL != 0, fmt.Sprintf("%ds", s.TTL/time.Second)), []string{kindVertexLabel, kindEdgeLabel, kindPropertyKey}},
		{"consistency", s.Consistency, []string{kindEdgeLabel, kindPropertyKey, kindIndex}},
		{"signature", textIf(len(s.Signature) > 0, flowList(s.Signature)), relationTypes},
		{"sortKey", textIf(len(s.SortKey) > 0, flowList(s.SortKey)), relationTypes},
		{"sortOrder", textIf(s.SortDescending, descending), relationTypes},
		{"properties", textIf(len(s.Properties) > 0, flowList(s.Properties)), []string{kindVertexLabel, kindEdgeLabel}},
		{"connections", connectionsText(s.Connections), []string{kindEdgeLabel}},
		{"inlineKeys", textIf(len(s.InlineKeys) > 0, flowList(s.InlineKeys)), []string{kindIndex}},
		{"mappings", flowMap(s.Mappings, scalar), []string{kindIndex}},
		{"parameters", flowMap(s.Parameters, func(p map[string]json.RawMessage) string { return flowMap(p, literal) }), []string{kindIndex}},
	}
}

// isPlain reports whether nothing is set.
func (s Settings) isPlain() bool {
	return !slices.ContainsFunc(s.fields(), func(one setting) bool { return one.text != "" })
}

// metBy reports whether a definition has each of these settings, leaving aside the constraints, which can be added,
// and what is for the keys of a mixed index.
func (s Settings) metBy(have Settings) bool {
	comparable := func(s Settings) []setting {
		s.Properties, s.Connections = nil, nil
		s.Mappings, s.Parameters = nil, nil
		s.InlineKeys = slices.Sorted(slices.Values(s.InlineKeys))
		return s.fields()
	}
	return slices.EqualFunc(comparable(s), comparable(have), func(want, have setting) bool {
		return want.text == "" || want.text == have.text
	})
}

// constraintsBeyond returns the constraints that another definition lacks.
func (s Settings) constraintsBeyond(have Settings) Settings {
	return Settings{Properties: without(s.Properties, have.Properties), Connections: without(s.Connections, have.Connections)}
}

func without[T comparable](all, some []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return slices.Contains(some, one) })
}

// unlessDefault returns a consistency or a mapping, or nothing for the default.
func unlessDefault(word string) string { return textIf(word != defaultWord, word) }

func textIf(set bool, text string) string {
	if set {
		return text
	}
	return ""
}

func connectionsText(connections []Connection) string {
	var texts []string
	for _, c := range connections {
		texts = append(texts, fmt.Sprintf("{from: %s, to: %s}", scalar(c.From), scalar(c.To)))
	}
	return textIf(len(texts) > 0, "["+strings.Join(texts, ", ")+"]")
}

// flowMap writes a map in order of name, less the values that have no text.
func flowMap[V any](values map[string]V, text func(V) string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := text(values[name])
		if value != "" {
			pairs = append(pairs, mapKey(name, " ")+": "+value)
		}
	}
	return textIf(len(pairs) > 0, "{"+strings.Join(pairs, ", ")+"}")
}

// literal writes a parameter's value so that equal ones have one text, and a fraction stays one: JanusGraph casts them.
// It is empty for what is no string, number or boolean.
func literal(raw json.RawMessage) string {
	var value any
	if err := json.Unmarshal(raw, &value); err != nil {
		return ""
	}
	switch value := value.(type) {
	case string:
		return strconv.Quote(value)
	case bool:
		return strconv.FormatBool(value)
	case float64:
		if !strings.ContainsAny(string(raw), ".eE") {
			return strings.TrimSpace(string(raw))
		}
		text := strconv.FormatFloat(value, 'f', -1, 64)
		return text + textIf(!strings.Contains(text, "."), ".0")
	}
	return ""
}
