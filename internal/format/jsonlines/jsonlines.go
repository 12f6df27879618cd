// Package jsonlines reads one JSON object a line, under a mapping.
package jsonlines

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
	"jgload/internal/format/jsontree"
	"jgload/internal/format/mapper"
	"jgload/internal/format/value"
)

// grammar reads one JSON object a line, under a mapping.
type grammar struct {
	mapper  *mapper.Mapper
	lineEnd byte
}

// Inspect checks the objects of the head against the mapping.
func Inspect(h *format.Head, m *mapper.Mapper) (format.Layout, error) {
	if h.StartsWith("[") || len(h.Lines) > 0 && string(value.TrimSpace(h.Lines[0].Text)) == "{" {
		return format.Layout{}, h.Errorf(h.Start.Line, "found %s, expected one JSON object a line; "+
			"`jq -c '.[]'` makes that of an array, and `jq -c .` of objects over several lines", format.Show(h.Lines[0].Text))
	}
	seen, objects := findNames(h.Lines, m.Names)
	for field, name := range m.Names {
		switch {
		case seen[field] || objects == 0:
		case !slices.Contains(seen, true):
			return format.Layout{}, h.Errorf(h.Start.Line, "found %s, and none of the mapping's columns, such as %q, in the first %d objects; "+
				"names are case-sensitive", format.Show(h.Lines[0].Text), name, objects)
		default:
			h.Noticef(h.Start.Line, "none of the first %d objects has the mapping's column %q", objects, name)
		}
	}
	layout := m.Layout(&grammar{mapper: m, lineEnd: h.LineEnd}, h.Body, func(int) mapper.FieldType { return mapper.FieldType{Lists: true} })
	layout.OwnNumbers = true
	return layout, nil
}

// findNames says which of the names some line has, and how many lines are objects.
func findNames(lines []format.Line, names []string) (seen []bool, objects int) {
	seen = make([]bool, len(names))
	var d lineDecoder
	for _, line := range lines {
		object, err := d.read(line.Text)
		if err != nil {
			continue
		}
		objects++
		for field, name := range names {
			eachAt(object, name, func(jsontree.Value) { seen[field] = true })
		}
	}
	return seen, objects
}

func (l *grammar) Cut(text []byte) (int, []byte) { return format.WholeLines(text, l.lineEnd), nil }
func (l *grammar) CheckEnd([]byte) error         { return nil }

// IsWhole takes the closing brace for the line's end.
func (l *grammar) IsWhole(line []byte) bool { return json.Valid(line) }

type lineBuffers struct {
	decoder lineDecoder
	row     mapper.Row
}

func (l *grammar) Parse(p *format.Parser, text []byte) {
	buffers := format.Buffers[lineBuffers](p)
	for r := &p.Record; len(text) > 0; p.Line++ {
		r.Text, text = format.CutLine(text, l.lineEnd)
		if len(value.TrimSpace(r.Text)) == 0 {
			continue
		}
		r.Line = p.Line
		p.Scratch = p.Scratch[:0]
		if !p.IsText(r.Text) {
			l.mapper.YieldBad(p, format.ErrEncoding)
			continue
		}
		object, err := buffers.decoder.read(r.Text)
		if err != nil {
			l.mapper.YieldBad(p, err)
			continue
		}
		l.fillRow(p, &buffers.row, object)
		l.mapper.YieldRow(p, &buffers.row)
	}
}

func (l *grammar) fillRow(p *format.Parser, row *mapper.Row, object jsontree.Value) {
	row.Reset()
	for _, name := range l.mapper.Names {
		inArray := eachAt(object, name, func(v jsontree.Value) {
			if text := v.Text(); !v.IsNothing() && !p.IsNull(text) {
				row.AddText(text)
			}
		})
		if inArray {
			row.MarkArray()
		}
		row.EndField()
	}
}

// lineDecoder is reused for each line.
type lineDecoder struct {
	text bytes.Buffer
	in   *jsontext.Decoder
	tree jsontree.Tree
}

// read returns an object that is valid until the next call.
func (d *lineDecoder) read(line []byte) (jsontree.Value, error) {
	d.text = *bytes.NewBuffer(line)
	if d.in == nil {
		d.in = jsontext.NewDecoder(&d.text)
	}
	d.in.Reset(&d.text)
	d.tree.CutBack(jsontree.Mark{})
	object, err := d.tree.Read(d.in)
	if err != nil {
		return object, jsontree.Explain(err)
	}
	if _, err := d.in.ReadToken(); err != io.EOF {
		return object, errors.New("expected the line to end after one JSON object")
	}
	if object.Kind() != '{' {
		return object, fmt.Errorf("found %s, expected a JSON object", format.Show(line))
	}
	return object, nil
}

// eachAt visits the values at a path such as a.b. An array on the way, or at its end, gives each of its elements.
// A member whose own name has a dot goes first. An empty array is visited as an absent value.
func eachAt(v jsontree.Value, path string, visit func(jsontree.Value)) (inArray bool) {
	if v.Kind() == '[' {
		for element := range v.Each {
			eachAt(element, path, visit)
		}
		return true
	}
	switch whole := v.Member(path); whole.Kind() {
	case '[':
		visit(jsontree.Value{})
		for element := range whole.Each {
			visit(element)
		}
		return true
	case 0:
		if name, rest, nested := strings.Cut(path, "."); nested {
			return eachAt(v.Member(name), rest, visit)
		}
	default:
		visit(whole)
	}
	return false
}
