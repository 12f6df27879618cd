package plain

import (
	"slices"

	"jgload/internal/format/csv"
	"jgload/parsers"
	"jgload/schema"
)

// AsMapping returns a mapping that names the same columns, or nil if no mapping can say what the shape does.
// The label, if set, is that of the vertices that have none.
func (s *Shape) AsMapping(vertexLabel string) *parsers.Mapping {
	isBeyondMappings := func(f Field) bool {
		isKey := csv.Cell{Role: f.Role}.IsKey()
		return f.Role == csv.RoleArray || isKey && f.Column.Type != schema.Untyped || f.Name == "" && (isKey || f.IsProperty())
	}
	if slices.ContainsFunc(s.Fields, isBeyondMappings) {
		return nil
	}
	properties := []parsers.MappedProperty{} // as nil would take all other columns
	names := map[csv.Role]string{}
	for _, f := range s.Fields {
		names[f.Role] = f.Name
		if f.IsProperty() {
			properties = append(properties, parsers.MappedProperty{Name: f.Column.Name, Cell: parsers.Cell{Column: f.Name, Type: f.Column.Type}})
		}
	}
	label := parsers.Cell{Column: names[csv.RoleLabel]}
	if s.Kind == parsers.Edge {
		from, to := names[csv.RoleFrom], names[csv.RoleTo]
		return &parsers.Mapping{
			Vertices: []parsers.MappedVertex{{Name: from, KeyColumn: from, LookUp: true}, {Name: to, KeyColumn: to, LookUp: true}},
			Edges:    []parsers.MappedEdge{{Label: label, From: []string{from}, To: []string{to}, Properties: properties}},
		}
	}
	if label.Column != "" && vertexLabel != "" {
		return nil // a mapping has no label to fall back on
	}
	label.Value = vertexLabel
	vertex := parsers.MappedVertex{Name: "row", Label: label, KeyColumn: names[csv.RoleKey], Properties: properties}
	return &parsers.Mapping{Vertices: []parsers.MappedVertex{vertex}}
}

// UnknownTable is the cause of the error for a table whose names do not say which column is which.
type UnknownTable struct {
	Names []string
	Why   error
}

func (e *UnknownTable) Error() string { return e.Why.Error() }
