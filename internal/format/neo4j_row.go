package format

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"

	"jgload/schema"
)

func (t *neo4jTable) parseFields(p *parser) error {
	r := &p.record
	if err := t.checkWidth(p); err != nil {
		return err
	}
	var labels labelSet
	r.Label, r.Properties = t.label, r.Properties[:0]
	if t.kind == Edge && t.label == nil {
		r.Label = p.edgeLabel
	}
	for _, label := range t.labels {
		if err := labels.add(p, t.labelsColumn, label); err != nil {
			return err
		}
	}
	for i, f := range p.fields[:min(len(p.fields), len(t.columns))] {
		if err := t.parseField(p, i, f, &labels); err != nil {
			return t.fieldError(i, f.text, err)
		}
	}
	p.sortProperties()
	if t.kind == Vertex {
		r.KeyColumn = t.ids[0].key
		return t.parseID(p, &r.Key, &t.ids[0])
	}
	if err := t.parseID(p, &r.From.Key, &t.ids[1]); err != nil {
		return err
	}
	return t.parseID(p, &r.To.Key, &t.ids[2])
}

// checkWidth lets a row end early after a value, as neo4j-admin does.
func (t *neo4jTable) checkWidth(p *parser) error {
	n := len(p.fields)
	if n > len(t.cells) && !t.options.IgnoreExtraColumns || n > len(t.columns) && !t.options.IgnoreExtraColumns && !allEmpty(p.fields[len(t.columns):]) {
		return fmt.Errorf("%w; --ignore-extra-columns drops the surplus", t.countError(n, p.record.Text))
	}
	for i := n; i < len(t.columns); i++ {
		r := t.cells[i].role
		if r == roleKey || r == roleFrom || r == roleTo || len(p.fields[n-1].text) == 0 && t.header[i] != "" {
			return t.countError(n, p.record.Text)
		}
	}
	return nil
}

func (t *neo4jTable) parseField(p *parser, i int, f field, labels *labelSet) error {
	c, column := &t.cells[i], &t.columns[i]
	if c.role == roleIgnored || !f.quoted && p.isNull(trimSpace(f.text)) {
		return nil
	}
	switch {
	case c.role == roleLabel:
		if label := trimSpace(f.text); len(label) > 0 {
			p.record.Label = label
		}
	case c.role == roleLabels:
		for label := range bytes.SplitSeq(f.text, []byte{t.separator}) {
			if err := labels.add(p, t.labelsColumn, trimSpace(label)); err != nil {
				return err
			}
		}
	case column.array && len(trimSpace(f.text)) > 0:
		for element := range bytes.SplitSeq(f.text, []byte{t.separator}) {
			if err := t.addValue(p, i, t.trim(p.types[c.column], element)); err != nil {
				return fmt.Errorf("and for its element %s %w", show(element), err)
			}
		}
	case !column.array && (c.role == roleValue || c.role == roleSpecial || column.stored):
		text := t.trim(p.types[c.column], f.text)
		isString := p.types[c.column] == schema.String && (column.kind == "" || column.kind == "string")
		if len(text) > 0 || f.quoted && isString && !t.options.IgnoreEmptyStrings {
			return t.addValue(p, i, text)
		}
	}
	return nil
}

func (t *neo4jTable) trim(typ schema.Type, text []byte) []byte {
	if t.keepSpaces && (typ == schema.String || typ == schema.Character && len(text) == 1) {
		return text
	}
	return trimSpace(text)
}

func (t *neo4jTable) addValue(p *parser, i int, text []byte) error {
	column, typ := &t.columns[i], p.types[t.cells[i].column]
	err := p.addProperty(t.cells[i].column, text)
	if err == errManyValues {
		return err
	}
	v := &p.record.Properties[len(p.record.Properties)-1].Value
	switch {
	case (typ == schema.Date || typ == schema.Instant) && (err != nil || column.zone != nil):
		n := p.notation
		if column.zone != nil {
			n.zone = column.zone
		}
		at, err := n.parseTime(text, typ)
		if err != nil && n.dates.name == "" {
			if cypher, ok := parseCypherTime(string(text), n.zone); ok {
				at, err = cypher, nil
			}
		}
		setTime(v, typ, at)
		return err
	case typ == schema.Geoshape && bytes.HasPrefix(text, []byte("{")):
		v.Lon, v.Float, err = parseNeo4jPoint(string(text), column.options)
	}
	return err
}

func (t *neo4jTable) parseID(p *parser, v *schema.Value, id *neo4jID) error {
	typ, start := p.keyTypes[id.key], len(p.scratch)
	if len(id.fields) == 0 {
		p.scratch = fmt.Appendf(p.scratch, "%d:%d:%016x", t.ordinal, p.record.Line, xxh3.HashSeed(p.record.Text, t.seed))
	}
	for n, i := range id.fields {
		text := t.trim(typ, p.fields[i].text)
		if len(text) == 0 {
			return t.fieldError(i, text, errEmptyKey)
		} else if p.isNull(text) {
			return t.fieldError(i, text, errNullKey)
		}
		if id.joined && n > 0 {
			p.scratch = append(p.scratch, '|')
		}
		for _, c := range text {
			if id.joined && (c == '|' || c == '\\') {
				p.scratch = append(p.scratch, '\\')
			}
			p.scratch = append(p.scratch, c)
		}
	}
	if err := p.parseValue(v, typ, p.scratch[start:]); err != nil && len(id.fields) > 0 {
		return t.fieldError(id.fields[0], p.scratch[start:], err)
	} else if err != nil {
		return errors.New("the node has no id, so its key is text, and " + RowKeyProperty + " is not a String")
	}
	return nil
}
