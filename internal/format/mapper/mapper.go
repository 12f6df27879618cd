// Package mapper turns the rows of a table into records, as a parsers.Mapping says. Each kind of table fills a Row in its own way.
package mapper

import (
	"slices"

	"jgload/internal/format"
	"jgload/parsers"
	"jgload/schema"
)

// Mapper turns rows into records. A row has the fields that the mapping names, in the order of Names.
type Mapper struct {
	Names    []string
	columns  []format.Column
	vertices []vertexRule
	edges    []edgeRule
	badKind  parsers.Kind // what a bad row counts as: a vertex if rows give vertex records
}

// binding ties a field of the row, or a constant, to a column of the file.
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

// New takes a mapping that is valid.
func New(mapping *parsers.Mapping) *Mapper {
	m := &Mapper{Names: mapping.UsedColumns(), badKind: parsers.Edge}
	for _, v := range mapping.Vertices {
		key, others := v.KeyCell()
		rule := vertexRule{
			key: m.bind(key, len(m.columns)), label: m.bind(v.Label, -1), labelled: v.Label != parsers.Cell{},
			declared: len(others) > 0 || len(mapping.Edges) == 0, lookUp: v.LookUp,
		}
		use := &format.KeyUse{Records: rule.declared, InLabel: rule.labelled, Label: v.Label.Value}
		m.columns = append(m.columns, format.Column{Name: v.Key, Type: key.Type, Key: use})
		rule.properties = m.addColumns(others, format.OnVertex)
		m.vertices = append(m.vertices, rule)
		if rule.declared {
			m.badKind = parsers.Vertex
		}
	}
	for _, e := range mapping.Edges {
		m.edges = append(m.edges, edgeRule{
			label: m.bind(e.Label, -1), from: findVertices(mapping, e.From), to: findVertices(mapping, e.To),
			properties: m.addColumns(e.Properties, format.OnEdge),
		})
	}
	return m
}

func findVertices(mapping *parsers.Mapping, names []string) (indexes []int) {
	for _, name := range names {
		indexes = append(indexes, slices.IndexFunc(mapping.Vertices, func(v parsers.MappedVertex) bool { return v.Name == name }))
	}
	return indexes
}

func (m *Mapper) addColumns(properties []parsers.MappedProperty, on format.Place) (bindings []binding) {
	for _, p := range properties {
		column := format.Column{Name: p.Name, On: on, Type: p.Type}
		if p.Split != "" {
			column.Cardinality, column.Declared = schema.Set, true
		}
		bindings = append(bindings, m.bind(p.Cell, len(m.columns)))
		m.columns = append(m.columns, column)
	}
	return bindings
}

func (m *Mapper) bind(c parsers.Cell, column int) binding {
	return binding{field: slices.Index(m.Names, c.Column), column: column, constant: []byte(c.Value), split: []byte(c.Split)}
}

// FieldType is what a table knows of one of its fields.
type FieldType struct {
	Type  schema.Type
	Typed bool // the table has types, so that an Untyped field has only nulls
	Lists bool // a row may have several values
}

// Layout returns the layout of a file whose grammar uses the mapper. Each column that the mapping left untyped gets
// what the table knows of its field. A key of text stays a String, whatever other sources say.
func (m *Mapper) Layout(grammar format.Grammar, body format.Body, describe func(field int) FieldType) format.Layout {
	var all []binding
	for _, v := range m.vertices {
		all = append(append(all, v.key), v.properties...)
	}
	for _, e := range m.edges {
		all = append(all, e.properties...)
	}
	for _, b := range all {
		var known FieldType
		if b.field >= 0 {
			known = describe(b.field)
		}
		c := &m.columns[b.column]
		c.Lists = known.Lists && c.On == format.OnVertex && c.Key == nil
		if c.Key != nil {
			known.Type = format.OrString(known.Type)
		}
		if c.Type == schema.Untyped {
			c.Type = known.Type
			c.Weak = known.Typed || known.Type != schema.Untyped || b.field < 0
		}
	}
	return format.Layout{
		Format: parsers.Mapped, Grammar: grammar, Body: body,
		Vertices: m.badKind == parsers.Vertex, Edges: len(m.edges) > 0, Columns: m.columns,
	}
}
