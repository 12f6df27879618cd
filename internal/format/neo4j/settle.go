package neo4j

import (
	"fmt"

	"jgload/internal/format"
	"jgload/parsers"
	"jgload/schema"
)

// Settle makes a job's files agree on what no single header says. It passes over those of other formats.
func Settle(files []format.Layout) error {
	settlePoints(files)
	return settleCompositeIDs(files)
}

// settlePoints keeps a column of points as text in all files if it is so in one.
func settlePoints(files []format.Layout) {
	var points []*format.Column
	asText := map[string]bool{}
	for _, f := range files {
		t, ok := f.Grammar.(*table)
		if !ok {
			continue
		}
		for i, c := range t.columns {
			if c.typ == schema.Geoshape {
				column := &f.Columns[t.Cells[i].Column]
				points = append(points, column)
				asText[column.Name] = asText[column.Name] || column.Type == schema.String
			}
		}
	}
	for _, column := range points {
		if asText[column.Name] {
			column.Type = schema.String
		}
	}
}

// settleCompositeIDs makes the ids of a group's nodes as the relationships refer to them.
func settleCompositeIDs(files []format.Layout) error {
	byColumns := map[string]bool{}
	var composite []*idFields
	for _, f := range files {
		t, ok := f.Grammar.(*table)
		if !ok {
			continue
		}
		for i := range t.ids {
			id := &t.ids[i]
			several := len(id.fields) > 1
			if several {
				composite = append(composite, id)
				id.joined = t.options.CompositeIDs == "columns"
			}
			if i == nodeID || len(id.fields) == 0 || t.options.CompositeIDs != "" {
				continue
			}
			if earlier, seen := byColumns[id.group]; seen && earlier != several {
				return &parsers.Error{File: t.path, Line: 1, Err: fmt.Errorf(
					"some relationships refer to the id group %q by one column and some by several; expected one way for all", id.group)}
			}
			byColumns[id.group] = several
		}
	}
	for _, id := range composite {
		id.joined = id.joined || byColumns[id.group]
	}
	return nil
}
