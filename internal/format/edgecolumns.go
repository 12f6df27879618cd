package format

import (
	"errors"
	"fmt"
	"strings"

	"jgload/schema"
)

// edgeColumns are the values that follow an edge's target in a list.
type edgeColumns []cell

// nameEdgeColumns takes name or name:Type for each value. A value with no name is skipped, and label is the edge's label.
func (f *File) nameEdgeColumns(names []string, origin string) (edgeColumns, error) {
	t := newTable(f.dialect, nil)
	t.kind = Edge
	var mapping []string
	for i, name := range names {
		switch name = strings.TrimSpace(name); strings.ToLower(name) {
		case "":
			t.cells = append(t.cells, cell{name: "unnamed", role: roleIgnored})
			continue
		case "label", "~label", ":type":
			t.cells = append(t.cells, cell{name: name, role: roleLabel})
		default:
			column, _, err := parseNeptuneColumn(name)
			if column.Type == schema.Untyped && strings.EqualFold(column.Name, "weight") {
				column.Type, column.Weak = schema.Double, true
			}
			if err == nil && (column.Cardinality != schema.Single || !f.addColumn(t, column, roleValue)) {
				err = errors.New("expected a single value, and each name once")
			}
			if err != nil {
				return nil, fmt.Errorf("%s: found %q, %w", origin, name, err)
			}
		}
		mapping = append(mapping, fmt.Sprintf("%d=%s", i+1, name))
	}
	if len(mapping) > 0 {
		f.Mapping = fmt.Sprintf("values after the target, from %s: %s", origin, strings.Join(mapping, ", "))
	}
	return t.cells, nil
}

// parse takes the value with the given number, from 0.
func (columns edgeColumns) parse(p *parser, i int, text []byte) error {
	switch c := &columns[i]; {
	case len(text) == 0 || p.isNull(text) || c.role == roleIgnored:
	case c.role == roleLabel:
		p.record.Label = text
	default:
		return p.addProperty(c.column, text)
	}
	return nil
}
