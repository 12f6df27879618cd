// Package cypher reads times and points as Neo4j writes them, for neo4j-admin's CSV and APOC's exports.
package cypher

import (
	"bytes"
	"errors"
	"strings"
	"time"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/schema"
)

// Defaults are what a header says for the values of its column. The zero value says nothing.
type Defaults struct {
	Options map[string]string
	Zone    *time.Location // nil unless the options name one
}

// Applies reports whether Cypher's forms count in a column. They do not in one whose type is being found from its
// values, where 2015 is no date.
func Applies(p *format.Parser, column int) bool {
	typ := p.ColumnTypes[column]
	return (typ == schema.Date || typ == schema.Instant || typ == schema.Geoshape) && !p.Detects(column)
}

// AddValue is Parser.AddProperty for text that may be a time or a point in one of Cypher's forms.
func AddValue(p *format.Parser, column int, text []byte, defaults Defaults) error {
	switch {
	case !Applies(p, column):
	case p.ColumnTypes[column] != schema.Geoshape:
		if at, ok := readTime(p.Notation, text, defaults.Zone); ok {
			var v janus.Value
			value.SetTime(&v, schema.Instant, at)
			return p.AddValue(column, v)
		}
	case isPointMap(text):
		lon, lat, err := parsePoint(string(text), defaults.Options)
		if err != nil {
			return err
		}
		return p.AddValue(column, janus.Value{Type: schema.Geoshape, Lon: lon, Float: lat})
	}
	return p.AddProperty(column, text)
}

// isPointMap leaves GeoJSON to the rules that all formats share.
func isPointMap(text []byte) bool {
	return bytes.HasPrefix(text, []byte("{")) && !bytes.Contains(text, []byte(`"type"`))
}

// ParseMap reads the inside of {a: 1, b: 'x'}, or of the same in JSON. Names become lower case, and null is no entry.
func ParseMap(text string) (map[string]string, error) {
	entries := map[string]string{}
	if text == "" {
		return entries, nil
	}
	for entry := range strings.SplitSeq(text, ",") {
		name, value, ok := strings.Cut(entry, ":")
		name = strings.ToLower(strings.Trim(name, padding))
		if _, repeated := entries[name]; repeated || !ok {
			return nil, errors.New("expected {name: value, ...}, with each name once")
		}
		if !strings.EqualFold(strings.TrimSpace(value), "null") {
			entries[name] = strings.Trim(value, padding)
		}
	}
	return entries, nil
}

const padding = " \t\r\n'\""
