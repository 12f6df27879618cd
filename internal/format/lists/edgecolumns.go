package lists

import (
	"errors"
	"fmt"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/csv"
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
	t := csv.Table{Kind: parsers.Edge}
	var columns format.Columns
	var mapping []string
	for i, name := range names {
		name = strings.TrimSpace(name)
		switch strings.ToLower(name) {
		case "":
			t.Cells = append(t.Cells, csv.Cell{Name: "unnamed", Role: csv.RoleIgnored})
			continue
		case "label", "~label", ":type":
			t.Cells = append(t.Cells, csv.Cell{Name: name, Role: csv.RoleLabel})
		default:
			column, _, err := csv.ParseColumn(name)
			if column.Type == schema.Untyped && strings.EqualFold(column.Name, "weight") {
				column.Type, column.Weak = schema.Double, true
			}
			if err == nil && (column.Cardinality != schema.Single || !t.AddColumn(&columns, column, csv.RoleValue)) {
				err = errors.New("expected a single value, and each name once")
			}
			if err != nil {
				return edgeValues{}, fmt.Errorf("%s: found %q, %w", origin, name, err)
			}
		}
		mapping = append(mapping, fmt.Sprintf("%d=%s", i+1, name))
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
