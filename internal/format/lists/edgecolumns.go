package lists

import (
	"cmp"
	"fmt"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/plain"
	"jgload/parsers"
	"jgload/schema"
)

// edgeColumns are the values that follow an edge's target in a list.
type edgeColumns []csv.Cell

// edgeValues is all that follows from the names of those values.
type edgeValues struct {
	cells   edgeColumns
	columns []format.Column
	mapping string
}

func valuesFromOption(names []string) (edgeValues, error) {
	values, err := nameValues(names, "--edge-columns")
	if err != nil {
		return values, format.Usagef("%v", err)
	}
	return values, nil
}

// nameValues takes name or name:Type for each value. A value with no name is skipped, and label is the edge's label.
func nameValues(names []string, origin string) (edgeValues, error) {
	fields, err := plain.NamedFields(names, parsers.Edge)
	if err != nil {
		return edgeValues{}, fmt.Errorf("%s: %w", origin, err)
	}
	t := csv.Table{Kind: parsers.Edge}
	var columns format.Columns
	var mapping []string
	for i, f := range fields {
		if f.Column.Detect && strings.EqualFold(f.Column.Name, "weight") {
			f.Column = format.Column{Name: f.Column.Name, Type: schema.Double, Weak: true}
		}
		switch {
		case f.Column.Cardinality != schema.Single:
			return edgeValues{}, fmt.Errorf("%s: found %q, expected a single value", origin, f.Name)
		case f.IsProperty():
			t.AddColumn(&columns, f.Column, f.Role)
		default:
			t.Cells = append(t.Cells, csv.Cell{Name: cmp.Or(f.Name, "unnamed"), Role: f.Role})
		}
		if f.Name != "" {
			mapping = append(mapping, fmt.Sprintf("%d=%s", i+1, f.Name))
		}
	}
	values := edgeValues{cells: t.Cells, columns: columns.List}
	if len(mapping) > 0 {
		values.mapping = fmt.Sprintf("values after the target, from %s: %s", origin, strings.Join(mapping, ", "))
	}
	return values, nil
}

// parse takes the value with the given number, from 0.
func (columns edgeColumns) parse(p *format.Parser, i int, text []byte) error {
	switch c := &columns[i]; {
	case len(text) == 0 || p.IsNull(text) || c.Role == csv.RoleIgnored:
	case c.Role == csv.RoleLabel:
		p.Record.Label = text
	default:
		return p.AddProperty(c.Column, text)
	}
	return nil
}
