package apoc

import (
	"bytes"
	"errors"
	"io"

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
		return addValue(p, column, v)
	}
	for element := range v.Each {
		if element.IsNothing() {
			return errors.New("expected no null in an array")
		}
		if err := addValue(p, column, element); err != nil {
			return err
		}
	}
	return nil
}

func addValue(p *format.Parser, column int, v jsontree.Value) error {
	text := v.Text()
	switch {
	case cypher.Applies(p, column):
		return cypher.AddValue(p, column, text, cypher.Defaults{})
	case v.IsContainer() || v.Kind() == '"' && !isNonFinite(text):
		return p.AddValue(column, janus.Value{Type: schema.String, Bytes: text})
	}
	return p.AddValue(column, janus.Value{Bytes: text})
}

// isNonFinite reports whether a string is one of the numbers that JSON has no other way to write.
func isNonFinite(text []byte) bool {
	return string(text) == "NaN" || string(text) == "Infinity" || string(text) == "-Infinity"
}

// jsonReader parses one text after another, in memory that it reuses.
type jsonReader struct {
	text bytes.Buffer
	in   *jsontext.Decoder
	tree jsontree.Tree
}

// reset drops all values that were read.
func (r *jsonReader) reset() { r.tree.CutBack(jsontree.Mark{}) }

// readStart returns the value with which text starts, and its length.
func (r *jsonReader) readStart(text []byte) (jsontree.Value, int, error) {
	r.text = *bytes.NewBuffer(text)
	if r.in == nil {
		r.in = jsontext.NewDecoder(&r.text)
	}
	r.in.Reset(&r.text)
	v, err := r.tree.Read(r.in)
	if err != nil {
		return v, 0, jsontree.Explain(err)
	}
	return v, int(r.in.InputOffset()), nil
}

// read returns the one value that text holds.
func (r *jsonReader) read(text []byte) (jsontree.Value, error) {
	v, _, err := r.readStart(text)
	if err != nil {
		return v, err
	}
	if _, err := r.in.ReadToken(); err != io.EOF {
		return v, errors.New("expected nothing after the JSON value")
	}
	return v, nil
}
