// Package neptune reads Amazon Neptune's Gremlin CSV, as docs/formats/neptune.md describes it.
package neptune

import (
	"context"
	"errors"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/value"
	"jgload/parsers"
	"jgload/schema"
)

var roles = map[string]csv.Role{"~id": csv.RoleKey, "~label": csv.RoleLabels, "~from": csv.RoleFrom, "~to": csv.RoleTo}

// IsHeader reports whether a line has one of the format's own words.
func IsHeader(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return roles[strings.ToLower(name)] != csv.RoleUnnamed })
}

// Recognise also takes an empty file, which has no records in any format.
func Recognise(h *format.Head) bool {
	return len(h.Lines) == 0 || !h.StartsWith(`<`, `{`) && csv.NewHead(h).HasHeader(IsHeader)
}

// Inspect is a format.InspectFunc.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := csv.ReadHead(ctx, src, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	h.RestoreHeader(IsHeader)
	if len(h.Lines) == 0 {
		return h.EmptyLayout(parsers.Neptune), nil
	}
	header, d := h.FindHeader(IsHeader)
	if header < 0 {
		return format.Layout{}, h.Errorf(h.Start.Line, "found %s, expected a Neptune CSV header with ~id, or with ~from and ~to",
			format.Show(h.Lines[0].Text))
	}
	h.Dialect = d
	t, err := h.StartBelowHeader(header)
	if err != nil {
		return format.Layout{}, err
	}
	line := h.Lines[header]
	columns, err := readHeader(t)
	if err != nil {
		return format.Layout{}, h.Errorf(line.Start.Line, "%w", err)
	}
	// A writer that quotes everything, the header included, writes "" for a missing value too.
	fields, _ := t.Split(nil, new([]byte), line.Text)
	t.EmptyStrings = slices.ContainsFunc(fields, func(f csv.Field) bool { return !f.Quoted && len(f.Text) > 0 })
	t.IsHeader = func(fields []csv.Field) bool { return repeatsHeader(t.Cells, fields) }
	return h.Finish(t, parsers.Neptune, columns), nil
}

// repeatsHeader asks for a header word where a key belongs, as a property may well have the value ~id.
func repeatsHeader(cells []csv.Cell, fields []csv.Field) bool {
	for i, f := range fields[:min(len(fields), len(cells))] {
		if r := cells[i].Role; (r == csv.RoleKey || r == csv.RoleFrom) && value.IsAnyOf(f.Text, "~id", "~label", "~from", "~to") {
			return true
		}
	}
	return false
}

// readHeader gives the table its kind and its cells.
func readHeader(t *csv.Table) ([]format.Column, error) {
	has := func(word string) bool { return csv.ContainsFold(t.Header, word) }
	switch {
	case has("~from") != has("~to"):
		return nil, errors.New("the header of an edge file needs both ~from and ~to")
	case has("~from"):
		t.Kind = parsers.Edge
	case !has("~id"):
		return nil, errors.New("the header needs ~id for vertices, or ~from and ~to for edges")
	}
	var columns format.Columns
	for i, name := range t.Header {
		if err := addCell(t, &columns, name); err != nil {
			return nil, t.HeaderError(i, err)
		}
	}
	if t.Kind == parsers.Vertex && has("~label") {
		t.LabelsColumn = columns.AddLabels()
	}
	return columns.List, nil
}

func addCell(t *csv.Table, columns *format.Columns, name string) error {
	if name == "" {
		t.Cells = append(t.Cells, csv.Cell{})
		return nil
	}
	// neptune-export can add the labels of an edge's ends, which the vertices have anyway.
	if t.Kind == parsers.Edge && value.IsAnyOf([]byte(name), "~fromLabels", "~toLabels") {
		t.Cells = append(t.Cells, csv.Cell{Name: name, Role: csv.RoleIgnored})
		return nil
	}
	if r, ok := roles[strings.ToLower(name)]; ok {
		if t.Kind == parsers.Edge && r == csv.RoleKey {
			r = csv.RoleEdgeID
		}
		if t.HasRole(r) {
			return csv.ErrRepeatedName
		}
		t.Cells = append(t.Cells, csv.Cell{Name: strings.ToLower(name), Role: r})
		return nil
	}
	column, r, err := csv.ParseColumnAs(name, schema.Set)
	switch {
	case err != nil:
		return err
	case name[0] == '~' && (column.Type == schema.Untyped || roles[strings.ToLower(column.Name)] != csv.RoleUnnamed):
		return errors.New("expected ~id, ~label, ~from or ~to, with no type")
	case t.Kind == parsers.Edge && column.Cardinality != schema.Single:
		return errors.New("expected a single value: an edge property cannot be an array or a set")
	case !t.AddColumn(columns, column, r):
		return csv.ErrRepeatedName
	}
	return nil
}
