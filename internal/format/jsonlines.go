package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/schema"
)

// jsonLines is the grammar of one JSON object a line, under a mapping.
type jsonLines struct {
	dialect
	mapper *mapper
}

// lineDecoder is reused for each line.
type lineDecoder struct {
	text bytes.Buffer
	in   *jsontext.Decoder
}

func (f *File) inspectJSONLines(h *head, m *mapper) error {
	l := &jsonLines{dialect: f.dialect, mapper: m}
	f.grammar, f.notation.decimalComma = l, false
	f.describeFields(m, func(int) (schema.Type, bool) { return schema.Untyped, true })

	p, seen, objects := &parser{layout: &layout{}, valid: true}, make([]bool, len(m.names)), 0
	var d lineDecoder
	for i, line := range h.lines {
		object, err := d.read(p, line.text)
		if i == 0 && (h.startsWith("[") || string(trimSpace(line.text)) == "{") {
			return f.errorf(line.start.line, "found %s, expected one JSON object a line; `jq -c '.[]'` makes that of an array, and `jq -c .` of objects over several lines", show(line.text))
		} else if err != nil {
			continue
		}
		objects++
		for field, name := range m.names {
			eachAt(object, name, func(jsonValue) { seen[field] = true })
		}
	}
	for field, name := range m.names {
		switch {
		case seen[field] || objects == 0:
		case !slices.Contains(seen, true):
			return f.errorf(f.start.line, "found %s, and none of the mapping's columns, such as %q, in the first %d objects; names are case-sensitive", show(h.lines[0].text), name, objects)
		default:
			f.noticef(f.start.line, "none of the first %d objects has the mapping's column %q", objects, name)
		}
	}
	return nil
}

func (l *jsonLines) cut(text []byte) (int, []byte) { return bytes.LastIndexByte(text, l.eol) + 1, nil }
func (l *jsonLines) checkEnd([]byte) error         { return nil }

func (l *jsonLines) parse(p *parser, text []byte) {
	var d lineDecoder
	for r := &p.record; len(text) > 0; p.line++ {
		if r.Text, text = l.cutLine(text); len(trimSpace(r.Text)) == 0 {
			continue
		}
		r.Line, p.scratch = p.line, p.scratch[:0]
		object, err := d.read(p, r.Text)
		if err != nil {
			l.mapper.yieldBad(p, err)
			continue
		}
		p.row.reset()
		for _, name := range l.mapper.names {
			inArray := eachAt(object, name, func(v jsonValue) {
				if text := v.text(); !v.isNothing() && !p.isNull(text) {
					p.row.addText(text)
				}
			})
			if inArray {
				p.row.markArray()
			}
			p.row.endField()
		}
		l.mapper.yieldRow(p)
	}
}

func (d *lineDecoder) read(p *parser, line []byte) (jsonValue, error) {
	if !p.valid && !p.validText(line) {
		return jsonValue{}, errEncoding
	}
	if d.text = *bytes.NewBuffer(line); d.in == nil {
		d.in = jsontext.NewDecoder(&d.text)
	}
	d.in.Reset(&d.text)
	p.json.cutBack(jsonMark{})
	object, err := p.json.read(d.in)
	if err != nil {
		return object, explainJSON(err)
	}
	if _, err := d.in.ReadToken(); err != io.EOF {
		return object, errors.New("expected the line to end after one JSON object")
	}
	if object.kind() != '{' {
		return object, fmt.Errorf("found %s, expected a JSON object", show(line))
	}
	return object, nil
}

// eachAt visits the values at a path such as a.b. An array on the way, or at its end, gives each of its elements.
// A member whose own name has a dot goes first. An empty array is visited as an absent value.
func eachAt(v jsonValue, path string, visit func(jsonValue)) (inArray bool) {
	if v.kind() == '[' {
		for element := range v.each {
			eachAt(element, path, visit)
		}
		return true
	}
	switch whole := v.member(path); whole.kind() {
	case '[':
		visit(jsonValue{})
		for element := range whole.each {
			visit(element)
		}
		return true
	case 0:
		if name, rest, nested := strings.Cut(path, "."); nested {
			return eachAt(v.member(name), rest, visit)
		}
	default:
		visit(whole)
	}
	return false
}
