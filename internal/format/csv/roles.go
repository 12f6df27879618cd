package csv

import (
	"bytes"
	"errors"
	"fmt"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/parsers"
	"jgload/schema"
)

// fillByRoles makes a record of a row, each field as its cell says.
func (t *Table) fillByRoles(p *format.Parser, fields []Field) error {
	r := &p.Record
	if err := t.CheckWidth(fields, r.Text); err != nil {
		return err
	}
	r.Label = t.Label
	if t.Kind == parsers.Edge && t.Label == nil {
		r.Label = p.EdgeLabel
	}
	r.Properties = r.Properties[:0]
	for i, f := range fields {
		if err := t.parseField(p, &t.Cells[i], f); err != nil {
			return t.FieldError(i, f.Text, err)
		}
	}
	if t.LabelsColumn >= 0 { // the labels were added where their field stands
		p.SortProperties()
	}
	return nil
}

func (t *Table) addFixed(p *format.Parser) error {
	for i := range t.Fixed {
		f := &t.Fixed[i]
		if err := t.parseField(p, &f.Cell, Field{Text: f.Text}); err != nil {
			return format.NamedError("the folder of "+f.Name, f.Text, err)
		}
	}
	return nil
}

func (t *Table) parseField(p *format.Parser, c *Cell, f Field) error {
	r := &p.Record
	literal := f.Quoted && t.EmptyStrings // the writer quoted it to keep it as it is
	switch c.Role {
	case RoleKey:
		return parseKeyField(p, &r.Key, f.Text, literal)
	case RoleFrom:
		return parseKeyField(p, &r.From.Key, f.Text, literal)
	case RoleTo:
		return parseKeyField(p, &r.To.Key, f.Text, literal)
	case RoleEdgeID:
		if !literal && (len(f.Text) == 0 || p.IsNull(f.Text)) {
			return errors.New("expected the edge's id; leave out the column if edges have none")
		}
		r.EdgeID = f.Text
	case RoleLabel, RoleLabels:
		switch {
		case len(f.Text) == 0 && literal:
			return errors.New("expected a label, or nothing for the default")
		case len(f.Text) == 0 || !literal && p.IsNull(f.Text):
		case c.Role == RoleLabels:
			return t.parseLabels(p, f.Text)
		default:
			r.Label = f.Text
		}
	case RoleValue:
		if p.ColumnTypes[c.Column] == schema.String && (literal || f.Quoted && len(f.Text) > 0 && !p.IsNull(f.Text)) {
			return p.AddProperty(c.Column, f.Text)
		}
		if text := p.TrimUnlessText(c.Column, f.Text); len(text) > 0 && !p.IsNull(text) {
			return p.AddProperty(c.Column, text)
		}
	case RoleArray:
		if literal || !p.IsNull(f.Text) {
			return addArray(p, c.Column, f.Text)
		}
	case RoleIgnored:
	default:
		if len(f.Text) > 0 {
			return errors.New("expected nothing, as the column has no name")
		}
	}
	return nil
}

func parseKeyField(p *format.Parser, v *janus.Value, text []byte, literal bool) error {
	if literal && p.KeyType == schema.String {
		return p.ParseValue(v, schema.String, text)
	}
	return p.ParseKey(v, text)
}

// cutElement splits an array after its first element. Elements end at a semicolon that has no backslash before it.
func cutElement(p *format.Parser, array []byte) (element, rest []byte) {
	end := IndexUnescaped(array, ';')
	return unescape(&p.Scratch, value.TrimSpace(array[:end]), `\;`), array[min(end+1, len(array)):]
}

func addArray(p *format.Parser, column int, array []byte) error {
	for len(array) > 0 {
		var element []byte
		element, array = cutElement(p, array)
		if len(element) == 0 {
			continue
		}
		if err := p.AddProperty(column, element); err != nil {
			return fmt.Errorf("and for its element %s %w", format.Show(element), err)
		}
	}
	return nil
}

func (t *Table) parseLabels(p *format.Parser, labels []byte) error {
	var found format.LabelSet
	for len(labels) > 0 {
		var label []byte
		label, labels = cutElement(p, labels)
		if err := found.Add(p, t.LabelsColumn, label); err != nil {
			return err
		}
	}
	return nil
}

// IndexUnescaped returns the index of the first c that has no backslash before it, or else the length.
func IndexUnescaped(text []byte, c byte) int {
	for at := 0; ; at++ {
		at += indexOrLen(text[at:], c)
		if at == 0 || at == len(text) || text[at-1] != '\\' {
			return at
		}
	}
}

// unescape replaces each two-byte escape by its second byte, using the end of scratch if there is any.
func unescape(scratch *[]byte, text []byte, escape string) []byte {
	start := len(*scratch)
	for {
		before, after, found := bytes.Cut(text, []byte(escape))
		if !found && len(*scratch) == start {
			return text
		}
		*scratch = append(*scratch, before...)
		if !found {
			return (*scratch)[start:]
		}
		*scratch = append(*scratch, escape[1])
		text = after
	}
}
