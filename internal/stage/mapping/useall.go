package mapping

import (
	"cmp"

	"jgload/internal/work"
	"jgload/parsers"
)

// UseAll acts as if a file had a row with every key and constant label of its mapping, for rows that are yet to come.
func (m *Mapping) UseAll(file *File, rows *parsers.Mapping, options parsers.Options) error {
	for _, number := range file.Slots {
		slot := m.Slots[number]
		if slot.unknown != nil {
			return work.Refuse("%s: %v", file.Path, slot.unknown)
		}
		slot.flags |= hasValue
	}
	use := func(labels *Labels, name string) error {
		if name == "" {
			return nil
		}
		number, err := labels.number(name)
		if err != nil {
			return work.Refuse("%s: %v", file.Path, err)
		}
		labels.List[number].Use()
		return nil
	}
	for _, v := range rows.Vertices {
		if err := use(m.VertexLabels, v.Label.Value); err != nil {
			return err
		}
	}
	for _, e := range rows.Edges {
		if err := use(m.EdgeLabels, ConstantLabel(e, options)); err != nil {
			return err
		}
	}
	return nil
}

// ConstantLabel returns the label of a mapping's edges as the input spells it, or nothing if it comes from a column.
func ConstantLabel(e parsers.MappedEdge, options parsers.Options) string {
	if e.Label.Column != "" {
		return ""
	}
	return cmp.Or(e.Label.Value, options.EdgeLabel, defaultEdgeLabel)
}
