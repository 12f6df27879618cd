package apoc

import (
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
	"jgload/internal/format/cypher"
	"jgload/internal/format/jsontree"
	"jgload/internal/janus"
	"jgload/schema"
)

// addJSON notes a value of the property.
func (p *property) addJSON(v jsontree.Value) {
	if v.Kind() != '[' {
		p.addElement(v)
		return
	}
	p.arrays = true
	empty := true
	for element := range v.Each {
		p.addElement(element)
		empty = false
	}
	p.emptyArrays = p.emptyArrays || empty
}

func (p *property) addElement(v jsontree.Value) {
	switch {
	case p.others:
	case isPoint(v):
		p.points = true
	default:
		p.others = true
	}
}

// isPoint reports whether a value is one of APOC's points, and one that a Geoshape can hold.
func isPoint(v jsontree.Value) bool {
	return !v.Member("crs").IsNothing() && cypher.IsOnEarth(string(v.Text()))
}

// addValues adds the elements of an array to the record, or else the value itself.
func addValues(p *format.Parser, column int, v jsontree.Value) error {
	if v.Kind() != '[' {
		return addValue(p, column, v.Kind(), v.Text())
	}
	for element := range v.Each {
		if element.IsNothing() {
			return errors.New("expected no null in an array")
		}
		// A row of CSV may have further arrays, which are parsed into the same memory.
		start := len(p.Scratch)
		p.Scratch = append(p.Scratch, element.Text()...)
		if err := addValue(p, column, element.Kind(), p.Scratch[start:]); err != nil {
			return err
		}
	}
	return nil
}

func addValue(p *format.Parser, column int, kind jsontext.Kind, text []byte) error {
	switch {
	case cypher.Applies(p, column):
		return cypher.AddValue(p, column, text, cypher.Defaults{})
	case kind == '{' || kind == '[' || kind == '"' && !isNonFinite(text):
		return p.AddValue(column, janus.Value{Type: schema.String, Bytes: text})
	}
	return p.AddValue(column, janus.Value{Bytes: text})
}

// isNonFinite reports whether a string is one of the numbers that JSON has no other way to write.
func isNonFinite(text []byte) bool {
	return string(text) == "NaN" || string(text) == "Infinity" || string(text) == "-Infinity"
}
