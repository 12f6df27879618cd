package mapper

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/parsers"
	"jgload/schema"
)

// YieldRow yields the records of a row, or one bad record if any of its cells is bad. The caller sets Line and Text.
func (m *Mapper) YieldRow(p *format.Parser, row *Row) {
	r := &p.Record
	row.vertices = slices.Grow(row.vertices[:0], len(m.vertices))[:len(m.vertices)]
	row.edges = row.edges[:0]
	row.properties = row.properties[:0]
	if err := m.mapRow(p, row); err != nil {
		m.YieldBad(p, err)
		return
	}
	own := r.Properties
	r.Err = nil
	for i := range row.vertices {
		switch v, rule := &row.vertices[i], &m.vertices[i]; {
		case v.present && rule.declared:
			r.Kind = parsers.Vertex
			r.Label = v.Label
			r.Key = v.Key
			r.KeyColumn = v.KeyColumn
			r.Properties = v.properties
			r.Listed = row.listedColumns(rule.properties)
			p.Yield(r)
		case v.present && !v.linked && !rule.lookUp:
			r.Kind = format.LoneSource
			r.From = v.Endpoint
			r.Properties = nil
			p.Yield(r)
		}
	}
	for i := range row.edges {
		e := &row.edges[i]
		r.Kind = parsers.Edge
		r.Label = e.label
		r.From = row.vertices[e.from].Endpoint
		r.To = row.vertices[e.to].Endpoint
		r.Properties = e.properties
		p.Yield(r)
	}
	r.Properties = own
}

// YieldBad yields a row as one bad record.
func (m *Mapper) YieldBad(p *format.Parser, err error) {
	p.Record.Kind = m.badKind
	p.Record.Err = err
	p.Yield(&p.Record)
}

var defaultLabel = []byte(janus.DefaultLabel)

func (m *Mapper) mapRow(p *format.Parser, row *Row) (err error) {
	for i := range m.vertices {
		rule, v := &m.vertices[i], &row.vertices[i]
		v.KeyColumn = format.KeyColumn(rule.key.column + 1)
		v.Creates = !rule.declared && !rule.lookUp
		v.linked = false
		v.Label = nil
		v.present, err = m.single(p, row, &rule.key, &v.Key, p.ColumnTypes[rule.key.column])
		if err != nil {
			return err
		}
		if !v.present {
			continue
		}
		if rule.labelled {
			v.Label, err = m.label(p, row, &rule.label, defaultLabel)
			if err != nil {
				return err
			}
		}
		v.properties, err = m.mapProperties(p, row, rule.properties)
		if err != nil {
			return err
		}
	}
	for i := range m.edges {
		if err := m.mapEdges(p, row, &m.edges[i]); err != nil {
			return err
		}
	}
	return nil
}

func (m *Mapper) mapEdges(p *format.Parser, row *Row, rule *edgeRule) (err error) {
	first := slices.IndexFunc(rule.from, func(v int) bool { return row.vertices[v].present })
	if first < 0 {
		return nil
	}
	e := rowEdge{from: rule.from[first], to: -1}
	lists := len(rule.from)+len(rule.to) > 2
	for _, to := range rule.to {
		if !row.vertices[to].present || lists && to == e.from {
			continue
		}
		if e.to < 0 {
			e.label, err = m.label(p, row, &rule.label, p.EdgeLabel)
			if err != nil {
				return err
			}
			e.properties, err = m.mapProperties(p, row, rule.properties)
			if err != nil {
				return err
			}
		}
		e.to = to
		row.vertices[e.from].linked = true
		row.vertices[to].linked = true
		row.edges = append(row.edges, e)
	}
	return nil
}

func (m *Mapper) label(p *format.Parser, row *Row, b *binding, fallback []byte) ([]byte, error) {
	var v janus.Value
	if present, err := m.single(p, row, b, &v, schema.String); err != nil || !present {
		return fallback, err
	}
	return v.Bytes, nil
}

// single reads a key or a label, which is absent if it is empty.
func (m *Mapper) single(p *format.Parser, row *Row, b *binding, v *janus.Value, t schema.Type) (present bool, err error) {
	if b.field < 0 {
		*v = janus.Value{Bytes: b.constant}
	} else {
		values := row.Field(b.field)
		if len(values) == 0 {
			return false, nil
		}
		*v = values[0]
		if len(values) > 1 {
			return false, m.fieldError(p, b, v, errors.New("and further values, expected one"))
		}
	}
	if v.Type <= schema.String && len(v.Bytes) == 0 {
		return false, nil
	}
	return true, m.convert(p, b, v, t)
}

func (m *Mapper) mapProperties(p *format.Parser, row *Row, bindings []binding) ([]format.Property, error) {
	start := len(row.properties)
	add := func(b *binding, v *janus.Value) error {
		t := p.ColumnTypes[b.column]
		if v.Type <= schema.String && len(v.Bytes) == 0 && t != schema.String {
			return nil
		}
		if len(row.properties) == format.MaxValues {
			return m.fieldError(p, b, v, format.ErrManyValues)
		}
		row.properties = append(row.properties, format.Property{Column: b.column, Value: *v})
		return m.convert(p, b, &row.properties[len(row.properties)-1].Value, t)
	}
	for i := range bindings {
		b := &bindings[i]
		values := []janus.Value{{Bytes: b.constant}}
		if b.field >= 0 {
			values = row.Field(b.field)
		}
		for j := range values {
			if len(b.split) == 0 || values[j].Type > schema.String {
				if err := add(b, &values[j]); err != nil {
					return nil, err
				}
				continue
			}
			for part := range bytes.SplitSeq(values[j].Bytes, b.split) {
				part = value.TrimSpace(part)
				if len(part) > 0 {
					if err := add(b, &janus.Value{Bytes: part}); err != nil {
						return nil, err
					}
				}
			}
		}
	}
	return row.properties[start:], nil
}

func (m *Mapper) convert(p *format.Parser, b *binding, v *janus.Value, t schema.Type) error {
	if v.Type == t || value.IsInteger(v.Type) && value.IsInteger(t) && v.Int >= 0 && v.Int <= value.MaxInteger[t] {
		v.Type = t
		return nil
	}
	original := *v
	if err := p.Convert(v, t); err != nil {
		return m.fieldError(p, b, &original, err)
	}
	return nil
}

func (m *Mapper) fieldError(p *format.Parser, b *binding, v *janus.Value, cause error) error {
	if b.field < 0 {
		return format.NamedError("a constant of the mapping", b.constant, cause)
	}
	return format.NamedError(fmt.Sprintf("column %q", m.Names[b.field]), p.TextOf(v), cause)
}
