package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"jgload/schema"
)

// mapper turns rows into records. A row has the fields that the mapping names, in the order of names.
type mapper struct {
	names    []string
	vertices []vertexRule
	edges    []edgeRule
	badKind  Kind // what a bad row counts as
}

// binding ties a field of the row, or a constant, to a column of the File.
type binding struct {
	field, column   int // the field is -1 for a constant
	constant, split []byte
}

type vertexRule struct {
	label, key binding
	labelled   bool
	properties []binding
	// declared makes it a vertex record. Otherwise the edges' ends create it, which is cheaper.
	declared, lookUp bool
}

type edgeRule struct {
	label      binding
	from, to   []int
	properties []binding
}

// mappedRow is the row that is being mapped.
type mappedRow struct {
	// values are Untyped if they are text. Those of field i end at ends[i].
	values []schema.Value
	ends   []int
	arrays []int // the fields whose values came in an array

	vertices   []rowVertex
	edges      []rowEdge
	properties []Property
	listed     []int
}

type rowVertex struct {
	Endpoint
	present, linked bool
	properties      []Property
}

type rowEdge struct {
	from, to   int
	label      []byte
	properties []Property
}

func (r *mappedRow) reset() { r.values, r.ends, r.arrays = r.values[:0], r.ends[:0], r.arrays[:0] }

func (r *mappedRow) addText(text []byte) { r.add().Bytes = text }

func (r *mappedRow) add() *schema.Value {
	r.values = slices.Grow(r.values, 1)[:len(r.values)+1]
	return reset(&r.values[len(r.values)-1], schema.Untyped)
}

// markArray is called before endField.
func (r *mappedRow) markArray() { r.arrays = append(r.arrays, len(r.ends)) }

func (r *mappedRow) endField() { r.ends = append(r.ends, len(r.values)) }

// listedColumns returns those of the bindings that have values from an array. They are valid until the next call.
func (r *mappedRow) listedColumns(bindings []binding) []int {
	r.listed = r.listed[:0]
	for i := 0; i < len(bindings) && len(r.arrays) > 0; i++ {
		if b := &bindings[i]; slices.Contains(r.arrays, b.field) && len(r.field(b.field)) > 0 {
			r.listed = append(r.listed, b.column)
		}
	}
	return r.listed
}

func (r *mappedRow) field(i int) []schema.Value {
	if i == 0 {
		return r.values[:r.ends[0]]
	}
	return r.values[r.ends[i-1]:r.ends[i]]
}

func (f *File) inspectMapped(ctx context.Context, delimiters []byte) error {
	mapping := f.input.Mapping
	if mapping == nil {
		return usagef("%s: the format Mapped needs a Mapping", f.Path)
	} else if err := mapping.Validate(); err != nil {
		return usagef("%s: %v", f.Path, err)
	}
	m := f.compile(mapping)
	if isParquet, err := f.isParquet(ctx); err != nil {
		return err
	} else if mapping.Format == "parquet" || mapping.Format == "" && isParquet {
		return f.inspectParquet(ctx, m)
	}
	h, err := f.readHead(ctx, delimiters)
	switch {
	case err != nil:
		return err
	case mapping.Format == "jsonl" || mapping.Format == "" && h.startsWith(`{`, `[{`, `[ `) || len(h.lines) > 0 && string(h.lines[0].text) == "[":
		return f.inspectJSONLines(h, m)
	}
	return f.inspectMappedCSV(h, m)
}

func (f *File) compile(mapping *Mapping) *mapper {
	m := &mapper{}
	f.Edges = len(mapping.Edges) > 0
	properties := func(list []MappedProperty, on Place) (bindings []binding) {
		for _, p := range list {
			column := Column{Name: p.Name, On: on, Type: p.Type}
			if p.Split != "" {
				column.Cardinality, column.Declared = schema.Set, true
			}
			bindings = append(bindings, m.bind(p.Cell, len(f.Columns)))
			f.Columns = append(f.Columns, column)
		}
		return bindings
	}
	for _, v := range mapping.Vertices {
		key, others := v.KeyCell()
		rule := vertexRule{
			key: m.bind(key, len(f.Columns)), label: m.bind(v.Label, -1), labelled: v.Label != Cell{},
			declared: len(others) > 0 || !f.Edges, lookUp: v.LookUp,
		}
		use := &KeyUse{Records: rule.declared, InLabel: rule.labelled, Label: v.Label.Value}
		f.Columns = append(f.Columns, Column{Name: v.Key, Type: key.Type, Key: use})
		rule.properties = properties(others, OnVertex)
		m.vertices, f.Vertices = append(m.vertices, rule), f.Vertices || rule.declared
	}
	for _, e := range mapping.Edges {
		rule := edgeRule{label: m.bind(e.Label, -1), properties: properties(e.Properties, OnEdge)}
		for _, name := range e.From {
			rule.from = append(rule.from, slices.IndexFunc(mapping.Vertices, func(v MappedVertex) bool { return v.Name == name }))
		}
		for _, name := range e.To {
			rule.to = append(rule.to, slices.IndexFunc(mapping.Vertices, func(v MappedVertex) bool { return v.Name == name }))
		}
		m.edges = append(m.edges, rule)
	}
	if !f.Vertices {
		m.badKind = Edge
	}
	return m
}

func (m *mapper) bind(c Cell, column int) binding {
	b := binding{field: -1, column: column, constant: []byte(c.Value), split: []byte(c.Split)}
	if c.Column != "" {
		if b.field = slices.Index(m.names, c.Column); b.field < 0 {
			b.field, m.names = len(m.names), append(m.names, c.Column)
		}
	}
	return b
}

// describeFields gives each column that the mapping left untyped what the table knows of its field. A key of text stays
// a String, whatever other sources say.
func (f *File) describeFields(m *mapper, describe func(field int) (t schema.Type, lists bool)) {
	var all []binding
	for _, v := range m.vertices {
		all = append(append(all, v.key), v.properties...)
	}
	for _, e := range m.edges {
		all = append(all, e.properties...)
	}
	for _, b := range all {
		c, t := &f.Columns[b.column], schema.Untyped
		if b.field >= 0 {
			t, c.Lists = describe(b.field)
		}
		if c.Lists = c.Lists && c.On == OnVertex && c.Key == nil; c.Key != nil {
			t = orString(t)
		}
		if c.Type == schema.Untyped {
			_, typed := f.grammar.(*parquetRows) // an untyped column of it has only nulls
			c.Type, c.Weak = t, typed || t != schema.Untyped || b.field < 0
		}
	}
}

// yieldRow yields the records of p.row, or one bad record if any of its cells is bad. The caller sets Line and Text.
func (m *mapper) yieldRow(p *parser) {
	r, row := &p.record, &p.row
	row.vertices, row.edges, row.properties = slices.Grow(row.vertices[:0], len(m.vertices))[:len(m.vertices)], row.edges[:0], row.properties[:0]
	if err := m.mapRow(p); err != nil {
		m.yieldBad(p, err)
		return
	}
	own := r.Properties
	r.Err = nil
	for i := range row.vertices {
		switch v, rule := &row.vertices[i], &m.vertices[i]; {
		case v.present && rule.declared:
			r.Kind, r.Label, r.Key, r.KeyColumn, r.Properties = Vertex, v.Label, v.Key, v.KeyColumn, v.properties
			r.Listed = row.listedColumns(rule.properties)
			p.yield(r)
		case v.present && !v.linked && !rule.lookUp:
			r.Kind, r.From, r.Properties = LoneSource, v.Endpoint, nil
			p.yield(r)
		}
	}
	for i := range row.edges {
		e := &row.edges[i]
		r.Kind, r.Label, r.From, r.To, r.Properties = Edge, e.label, row.vertices[e.from].Endpoint, row.vertices[e.to].Endpoint, e.properties
		p.yield(r)
	}
	r.Properties = own
}

func (m *mapper) yieldBad(p *parser, err error) {
	p.record.Kind, p.record.Err = m.badKind, err
	p.yield(&p.record)
}

var defaultLabel = []byte("vertex")

func (m *mapper) mapRow(p *parser) (err error) {
	row := &p.row
	for i := range m.vertices {
		rule, v := &m.vertices[i], &row.vertices[i]
		v.KeyColumn, v.Creates, v.linked, v.Label = KeyColumn(rule.key.column+1), !rule.declared && !rule.lookUp, false, nil
		if v.present, err = m.single(p, &rule.key, &v.Key, p.types[rule.key.column]); err != nil {
			return err
		} else if !v.present {
			continue
		}
		if rule.labelled {
			if v.Label, err = m.label(p, &rule.label, defaultLabel); err != nil {
				return err
			}
		}
		if v.properties, err = m.mapProperties(p, rule.properties); err != nil {
			return err
		}
	}
	for i := range m.edges {
		if err := m.mapEdges(p, &m.edges[i]); err != nil {
			return err
		}
	}
	return nil
}

func (m *mapper) mapEdges(p *parser, rule *edgeRule) (err error) {
	row := &p.row
	first := slices.IndexFunc(rule.from, func(v int) bool { return row.vertices[v].present })
	if first < 0 {
		return nil
	}
	e, lists := rowEdge{from: rule.from[first], to: -1}, len(rule.from)+len(rule.to) > 2
	for _, to := range rule.to {
		if !row.vertices[to].present || lists && to == e.from {
			continue
		}
		if e.to < 0 {
			if e.label, err = m.label(p, &rule.label, p.edgeLabel); err != nil {
				return err
			}
			if e.properties, err = m.mapProperties(p, rule.properties); err != nil {
				return err
			}
		}
		e.to, row.vertices[e.from].linked, row.vertices[to].linked = to, true, true
		row.edges = append(row.edges, e)
	}
	return nil
}

func (m *mapper) label(p *parser, b *binding, fallback []byte) ([]byte, error) {
	var v schema.Value
	if present, err := m.single(p, b, &v, schema.String); err != nil || !present {
		return fallback, err
	}
	return v.Bytes, nil
}

// single reads a key or a label, which is absent if it is empty.
func (m *mapper) single(p *parser, b *binding, v *schema.Value, t schema.Type) (present bool, err error) {
	if b.field < 0 {
		*v = schema.Value{Bytes: b.constant}
	} else if values := p.row.field(b.field); len(values) == 0 {
		return false, nil
	} else if *v = values[0]; len(values) > 1 {
		return false, m.fieldError(p, b, v, errors.New("and further values, expected one"))
	}
	if v.Type <= schema.String && len(v.Bytes) == 0 {
		return false, nil
	}
	return true, m.convert(p, b, v, t)
}

func (m *mapper) mapProperties(p *parser, bindings []binding) ([]Property, error) {
	row, start := &p.row, len(p.row.properties)
	add := func(b *binding, v *schema.Value) error {
		t := p.types[b.column]
		if v.Type <= schema.String && len(v.Bytes) == 0 && t != schema.String {
			return nil
		}
		if len(row.properties) == maxValues {
			return m.fieldError(p, b, v, errManyValues)
		}
		row.properties = append(row.properties, Property{b.column, *v})
		return m.convert(p, b, &row.properties[len(row.properties)-1].Value, t)
	}
	for i := range bindings {
		b := &bindings[i]
		values := []schema.Value{{Bytes: b.constant}}
		if b.field >= 0 {
			values = row.field(b.field)
		}
		for j := range values {
			if len(b.split) == 0 || values[j].Type > schema.String {
				if err := add(b, &values[j]); err != nil {
					return nil, err
				}
				continue
			}
			for part := range bytes.SplitSeq(values[j].Bytes, b.split) {
				if part = trimSpace(part); len(part) > 0 {
					if err := add(b, &schema.Value{Bytes: part}); err != nil {
						return nil, err
					}
				}
			}
		}
	}
	return row.properties[start:], nil
}

func (m *mapper) convert(p *parser, b *binding, v *schema.Value, t schema.Type) error {
	if v.Type == t || isInteger(v.Type) && isInteger(t) && v.Int >= 0 && v.Int <= maxInteger[t] {
		v.Type = t
		return nil
	}
	original := *v
	if err := p.convert(v, t); err != nil {
		return m.fieldError(p, b, &original, err)
	}
	return nil
}

func (m *mapper) fieldError(p *parser, b *binding, v *schema.Value, cause error) error {
	if b.field < 0 {
		return namedError("a constant of the mapping", b.constant, cause)
	}
	return namedError(fmt.Sprintf("column %q", m.names[b.field]), p.textOf(v), cause)
}
