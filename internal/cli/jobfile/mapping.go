package jobfile

import (
	"slices"
	"strings"

	"jgload/internal/yamlfile"
	"jgload/parsers"
	"jgload/schema"
)

func (r reader) verticesField(into *[]parsers.MappedVertex) yamlfile.Field {
	const content = "a name for each vertex, as in user: {label: User, key: userId}"
	return yamlfile.Field{Name: "vertices", Read: func(node *yamlfile.Node) {
		r.Entries(node, "vertices", content, func(name string, _ int, vertex *yamlfile.Node) {
			*into = append(*into, r.vertex(name, vertex))
		})
	}}
}

func (r reader) vertex(name string, node *yamlfile.Node) parsers.MappedVertex {
	v := parsers.MappedVertex{Name: name}
	create := true
	r.Fields(node, "a vertex", r.labelField(&v.Label), r.TextField("key", &v.Key), r.propertiesField(&v.Properties),
		r.boolField("create", &create), r.boolField("owns", &v.Owns))
	v.LookUp = !create
	return v
}

func (r reader) edgesField(into *[]parsers.MappedEdge) yamlfile.Field {
	return yamlfile.Field{Name: "edges", Read: func(node *yamlfile.Node) {
		for _, edge := range yamlfile.OneOrMore(node) {
			*into = append(*into, r.edge(edge))
		}
	}}
}

func (r reader) edge(node *yamlfile.Node) parsers.MappedEdge {
	var e parsers.MappedEdge
	r.Fields(node, "an edge", r.labelField(&e.Label), r.textsField("from", &e.From), r.textsField("to", &e.To),
		r.propertiesField(&e.Properties))
	return e
}

// labelField reads a name, or {column: NAME}.
func (r reader) labelField(into *parsers.Cell) yamlfile.Field {
	return yamlfile.Field{Name: "label", Read: func(node *yamlfile.Node) {
		if !yamlfile.IsMap(node) {
			into.Value = r.Text(node, "label")
			return
		}
		r.Fields(node, "a label", r.TextField("column", &into.Column))
		if into.Column == "" {
			r.Failf(node.Line, "expected a label, or {column: NAME}")
		}
	}}
}

// propertiesField reads a name and a cell for each property, or a list of columns that keep their names.
func (r reader) propertiesField(into *[]parsers.MappedProperty) yamlfile.Field {
	const content = "a column for each property, as in {name: full_name}, or a list of columns"
	return yamlfile.Field{Name: "properties", Read: func(node *yamlfile.Node) {
		if yamlfile.IsList(node) {
			*into = r.columnsAsProperties(node)
			return
		}
		r.Entries(node, "properties", content, func(name string, _ int, cell *yamlfile.Node) {
			*into = append(*into, parsers.MappedProperty{Name: name, Cell: r.cell(name, cell)})
		})
	}}
}

func (r reader) columnsAsProperties(node *yamlfile.Node) (properties []parsers.MappedProperty) {
	names := r.texts(node, "a column")
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			r.Failf(node.Line, "%s is set twice in properties", name)
		}
		properties = append(properties, parsers.MappedProperty{Name: name, Cell: parsers.Cell{Column: name}})
	}
	return properties
}

// cell reads the name of a column, or a map. With neither a column nor a value, the column is named like the property.
func (r reader) cell(property string, node *yamlfile.Node) parsers.Cell {
	if !yamlfile.IsMap(node) {
		return parsers.Cell{Column: r.Text(node, "the column of "+property)}
	}
	var c parsers.Cell
	typeField := yamlfile.Field{Name: "type", Read: func(node *yamlfile.Node) { c.Type = r.valueType(node) }}
	r.Fields(node, "a property", r.TextField("column", &c.Column), r.TextField("value", &c.Value), r.TextField("split", &c.Split), typeField)
	if c.Column != "" && c.Value != "" {
		r.Failf(node.Line, "expected a column or a value, not both")
	}
	if c.Column == "" && c.Value == "" {
		c.Column = property
	}
	return c
}

func (r reader) valueType(node *yamlfile.Node) schema.Type {
	name := r.Text(node, "type")
	for t := schema.String; t <= schema.Geoshape; t++ {
		if strings.EqualFold(t.String(), name) {
			return t
		}
	}
	r.Failf(node.Line, "found the type %q, expected one of a schema file, such as String, Integer, Long, Double or Date", name)
	return schema.Untyped
}
