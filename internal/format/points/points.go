// Package points reads point CSV: a key, a label and values, one vertex to a row.
package points

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/value"
	"jgload/parsers"
)

// Inspect is a format.InspectFunc.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := csv.ReadHead(ctx, src, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	var t *csv.Table
	var names valueNames
	if header, d := h.FindHeader(startsWithIDAndLabel); header >= 0 {
		h.Dialect = d
		t, names, err = startWithHeader(h, header, src.Options)
	} else {
		t, names, err = startWithoutHeader(h, src.Options)
	}
	if err != nil {
		return format.Layout{}, err
	}
	t.IsHeader = isHeader
	t.Cells = []csv.Cell{{Name: "id", Role: csv.RoleKey}, {Name: "label", Role: csv.RoleLabel}}
	var columns format.Columns
	mapping := []string{"1=id", "2=label"}
	for i, name := range names.list {
		name = strings.TrimSpace(name)
		switch {
		case name == "":
			t.Cells = append(t.Cells, csv.Cell{})
		case t.AddColumn(&columns, format.Column{Name: name}, csv.RoleValue):
			mapping = append(mapping, fmt.Sprintf("%d=%s", i+3, name))
		case names.line > 0:
			return format.Layout{}, h.Errorf(names.line, "column %d: the header names %q twice", i+3, name)
		default:
			return format.Layout{}, format.Usagef("%s names %q twice", names.origin, name)
		}
	}
	layout := h.Finish(t, parsers.Points, columns.List)
	layout.Mapping = fmt.Sprintf("columns from %s: %s", names.origin, strings.Join(mapping, ", "))
	if names.list == nil {
		layout.Mapping = "no columns: the file is empty"
	}
	return layout, nil
}

// valueNames are those of the value columns.
type valueNames struct {
	list   []string
	origin string
	line   int64 // if they come from the header
}

func startWithHeader(h *csv.Head, header int, opt parsers.Options) (*csv.Table, valueNames, error) {
	t, _, err := h.StartTable(header) // records above the header stay records
	if err != nil {
		return nil, valueNames{}, err
	}
	line := h.Lines[header].Start.Line
	if len(opt.Columns) == 0 {
		return t, valueNames{list: t.Header[2:], origin: "the header", line: line}, nil
	}
	if !slices.Equal(opt.Columns, t.Header[2:]) {
		h.Noticef(line, "--columns replaces the header's names: %s", strings.Join(t.Header[2:], ", "))
	}
	return t, valueNames{list: opt.Columns, origin: "--columns"}, nil
}

func startWithoutHeader(h *csv.Head, opt parsers.Options) (*csv.Table, valueNames, error) {
	names := valueNames{list: opt.Columns, origin: "--columns"}
	if len(opt.Columns) == 0 {
		names = valueNames{list: opt.SchemaColumns, origin: "the schema file"}
	}
	if i, _ := h.FindHeader(hasIDAndLabel); i == 0 {
		return nil, names, h.Errorf(h.Start.Line, "header: found %s, expected id and label as the first two columns",
			format.Show(h.Lines[0].Text))
	}
	if names.list == nil && len(h.Lines) > 0 {
		return nil, names, format.Usagef("%s: the value columns have no names; give --columns a,b,..., "+
			"or a header line that starts with id,label, or --schema with the property keys in column order; "+
			"a file of ids alone is a --vertex-list", h.Path)
	}
	h.Dialect.Delimiter = h.DelimiterForWidth(2 + len(names.list))
	t := csv.NewTable(h.Dialect, append([]string{"id", "label"}, names.list...))
	h.NoticeComment(func(line []byte) bool { return len(t.Names(line)) == len(t.Header) })
	if len(h.Lines) > 1 && t.FilledFields(h.Lines[0].Text) == 1 && t.FilledFields(h.Lines[1].Text) > 1 {
		h.Noticef(h.Start.Line, "%s is read as a vertex; if it is a title, start it with #", format.Show(h.Lines[0].Text))
	}
	return t, names, nil
}

func startsWithIDAndLabel(names []string) bool {
	return len(names) >= 2 && strings.EqualFold(names[0], "id") && strings.EqualFold(names[1], "label")
}

func hasIDAndLabel(names []string) bool {
	return csv.ContainsFold(names, "id") && csv.ContainsFold(names, "label")
}

func isHeader(fields []csv.Field) bool {
	return len(fields) >= 2 &&
		bytes.EqualFold(value.TrimSpace(fields[0].Text), []byte("id")) && bytes.EqualFold(value.TrimSpace(fields[1].Text), []byte("label"))
}
