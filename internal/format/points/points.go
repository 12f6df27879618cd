// Package points reads point CSV: a key, a label and values, one vertex to a row. A file with a header is a plain table.
package points

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/plain"
	"jgload/internal/format/value"
	"jgload/parsers"
)

// Inspect is a format.InspectFunc.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := csv.ReadHead(ctx, src, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	if header := plain.FindHeader(h.Head, parsers.Points); header != nil && isHeader(header, src.Options) {
		return header.Inspect(ctx, src)
	}
	fields, origin, err := nameValues(src.Options)
	if err != nil {
		return format.Layout{}, err
	}
	if origin == "" && len(h.Lines) > 0 {
		return format.Layout{}, format.Usagef("%s: the value columns have no names; give --columns a,b,..., "+
			"or a header line with id, label and their names, or --schema with the property keys in column order; "+
			"a file of ids alone is a --vertex-list", h.Path)
	}
	t := startTable(h, fields)
	var columns format.Columns
	mapping := []string{"1=id", "2=label"}
	for i, f := range fields {
		if !f.IsProperty() {
			t.Cells = append(t.Cells, csv.Cell{})
			continue
		}
		t.AddColumn(&columns, f.Column, f.Role)
		mapping = append(mapping, fmt.Sprintf("%d=%s", i+3, f.Name))
	}
	layout := h.Finish(t, parsers.Points, columns.List)
	layout.Mapping = fmt.Sprintf("columns from %s: %s", origin, strings.Join(mapping, ", "))
	if origin == "" {
		layout.Mapping = "no columns: the file is empty"
	}
	return layout, nil
}

// isHeader tells a header from a record that has a value such as "id", where the options name the columns.
func isHeader(header *plain.Header, opt parsers.Options) bool {
	known := slices.Concat(opt.Columns, opt.SchemaColumns)
	names := header.Names()
	if header.HasUsualNames() && csv.ContainsFold(names, "label") || len(opt.Columns) == 0 && opt.SchemaColumns == nil {
		return true
	}
	return header.IsFirstLine() && slices.ContainsFunc(names, func(name string) bool {
		column, _ := plain.ParseName(name)
		return !strings.EqualFold(name, "id") && slices.Contains(known, column.Name)
	})
}

// nameValues returns the fields after the label, and where their names come from, if from anywhere.
func nameValues(opt parsers.Options) (fields []plain.Field, origin string, err error) {
	if len(opt.Columns) > 0 {
		fields, err = plain.NamedFields(opt.Columns, parsers.Vertex)
		if err != nil {
			return nil, "", format.Usagef("--columns: %v", err)
		}
		return fields, "--columns", nil
	}
	if opt.SchemaColumns == nil {
		return nil, "", nil
	}
	for _, name := range opt.SchemaColumns {
		fields = append(fields, plain.Field{Name: name, Role: csv.RoleValue, Column: format.Column{Name: name}})
	}
	return fields, "the schema file", nil
}

// startTable returns a table that has the cells of the id and the label.
func startTable(h *csv.Head, values []plain.Field) *csv.Table {
	names := []string{"id", "label"}
	for _, f := range values {
		names = append(names, f.Name)
	}
	h.Dialect.Delimiter = h.DelimiterForWidth(len(names))
	t := csv.NewTable(h.Dialect, names)
	t.IsHeader = startsWithIDAndLabel
	t.Cells = []csv.Cell{{Name: "id", Role: csv.RoleKey}, {Name: "label", Role: csv.RoleLabel}}
	h.NoticeComment(func(line []byte) bool { return len(t.Names(line)) == len(names) })
	if len(h.Lines) > 1 && t.FilledFields(h.Lines[0].Text) == 1 && t.FilledFields(h.Lines[1].Text) > 1 {
		h.Noticef(h.Start.Line, "%s is read as a vertex; if it is a title, start it with #", format.Show(h.Lines[0].Text))
	}
	return t
}

func startsWithIDAndLabel(fields []csv.Field) bool {
	return len(fields) >= 2 &&
		value.IsAnyOf(value.TrimSpace(fields[0].Text), "id") && value.IsAnyOf(value.TrimSpace(fields[1].Text), "label")
}
