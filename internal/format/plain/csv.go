package plain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/value"
	"jgload/parsers"
	"jgload/schema"
)

// sampleSize is how much of a file is read to tell labels from captions.
const sampleSize = 1 << 20

// Inspect is the format.InspectFunc of a plain table in CSV.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := csv.ReadHead(ctx, src, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	if header := FindHeader(h.Head, parsers.Table); header != nil {
		return header.Inspect(ctx, src)
	}
	if len(h.Lines) == 0 {
		return h.EmptyLayout(parsers.Table), nil
	}
	return format.Layout{}, h.Errorf(h.Start.Line, "%w", columnsOf(FirstNames(h.Head)).noKeys())
}

// FirstNames returns the fields of the first line that has several, in a file whose header is not known.
func FirstNames(from *format.Head) []string {
	h := joinedCopy(from)
	line, d := h.FindHeader(func(names []string) bool { return csv.CountFilled(names) > 1 })
	return d.Names(h.Lines[max(line, 0)].Text)
}

// Inspect returns the layout of the file. One that was given as an edge list or as point CSV keeps that format.
func (h *Header) Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	t, sample, err := h.start(src)
	if err != nil {
		return format.Layout{}, err
	}
	given := src.Input.Format
	if given != parsers.Points && given != parsers.EdgeList {
		given = parsers.Table
	}
	width := len(sample.Names)
	folders := newFolders(src, given, sample.Names)
	sample.Names = slices.Concat(sample.Names, folders.names)
	if len(columnsOf(sample.Names).bestNamed(labelNames)) > 0 && !jobOf(src).familyOf(src, sample.Names).isSure {
		sample.Rows, err = h.readMoreRows(ctx, src)
		if err != nil {
			return format.Layout{}, err
		}
	}
	folders.addTo(sample.Rows, width)
	shape, err := Understand(src, sample)
	if err != nil {
		return format.Layout{}, err
	}
	if err := shape.applyOptions(src, sample.Line); err != nil {
		return format.Layout{}, err
	}
	columns, err := shape.fillTable(t, folders.values)
	if err != nil {
		return format.Layout{}, src.Errorf(sample.Line, "%w", err)
	}
	if given == parsers.Points && shape.Index(csv.RoleLabel) < 0 && src.Options.VertexLabel != "" {
		t.Label = []byte(src.Options.VertexLabel)
	}
	t.Comments = given == parsers.EdgeList
	watchRows(t)
	layout := h.head.Finish(t, given, columns)
	layout.Creates = given == parsers.EdgeList
	layout.Mapping = shape.Summary
	return layout, nil
}

// sampleRows leaves out the header where it comes again.
func (h *Header) sampleRows(head *csv.Head, opt parsers.Options, limit int) (rows [][]string) {
	names := h.Names()
	for row := range head.Rows(head.Dialect, limit) {
		texts := make([]string, len(row.Fields))
		for i, f := range row.Fields {
			if !slices.Contains(opt.Null, string(f.Text)) {
				texts[i] = string(f.Text)
			}
		}
		if !slices.EqualFunc(texts, names, strings.EqualFold) {
			rows = append(rows, texts)
		}
	}
	return rows
}

func (h *Header) readMoreRows(ctx context.Context, src *format.Source) ([][]string, error) {
	more := *h.head.Head
	if !more.Whole {
		file, err := src.OpenText(ctx, more.Body)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		more.Text, err = io.ReadAll(io.LimitReader(file, sampleSize))
		more.Whole = err == nil && len(more.Text) < sampleSize // a damaged file is reported when it is parsed
		more.Start.Offset = 0
	}
	return h.sampleRows(&csv.Head{Head: &more, Dialect: h.head.Dialect}, src.Options, SampleRows), nil
}

// folders are the columns that a file has from its Hive folders.
type folders struct{ names, values []string }

func newFolders(src *format.Source, given parsers.Format, own []string) (f folders) {
	if given != parsers.Table {
		return f
	}
	for i, name := range src.Partition.Names() {
		if !slices.ContainsFunc(own, func(text string) bool { return strings.EqualFold(bareName(text), name) }) {
			f.names = append(f.names, name)
			f.values = append(f.values, src.Partition.Use(i))
		}
	}
	return f
}

func (f folders) addTo(rows [][]string, width int) {
	if f.values == nil {
		return
	}
	for i, row := range rows {
		rows[i] = make([]string, width, width+len(f.values))
		copy(rows[i], row)
		rows[i] = append(rows[i], f.values...)
	}
}

// applyOptions does what is particular to point CSV and to edge lists, whose values a flag may name.
func (s *Shape) applyOptions(src *format.Source, line int64) (err error) {
	switch opt := src.Options; src.Input.Format {
	case parsers.Points:
		if len(opt.Columns) > 0 {
			if own := s.propertyNames(); !slices.Equal(own, opt.Columns) {
				src.Noticef(line, "--columns replaces the header's names: %s", strings.Join(own, ", "))
			}
			err = s.renameValues("--columns", opt.Columns)
		}
	case parsers.EdgeList:
		if len(opt.EdgeColumns) > 0 {
			if label := s.Index(csv.RoleLabel); label > max(s.Index(csv.RoleFrom), s.Index(csv.RoleTo)) {
				s.Fields[label].Role = csv.RoleValue // the flag names all that follows the ends
			}
			err = s.renameValues("--edge-columns", opt.EdgeColumns)
		}
		for i := range s.Fields {
			if c := &s.Fields[i].Column; c.Detect && strings.EqualFold(c.Name, "weight") {
				*c = format.Column{Name: c.Name, Type: schema.Double, Weak: true}
			}
		}
	}
	return err
}

func (s *Shape) propertyNames() (names []string) {
	for _, f := range s.Fields {
		if f.IsProperty() {
			names = append(names, f.Name)
		}
	}
	return names
}

// renameValues gives a flag's names to the fields that hold values, in their order.
func (s *Shape) renameValues(flag string, names []string) error {
	given, err := NamedFields(names, s.Kind)
	if err != nil {
		return format.Usagef("%s: %v", flag, err)
	}
	firstNamed := slices.IndexFunc(s.Fields, func(f Field) bool { return f.Role != csv.RoleUnnamed })
	for i, f := range s.Fields {
		switch {
		case !f.IsProperty() && (f.Role != csv.RoleUnnamed || i < firstNamed):
		case len(given) == 0:
			s.Fields[i] = Field{}
		default:
			s.Fields[i], given = given[0], given[1:]
		}
	}
	s.Fields = append(s.Fields, given...)
	s.captions = -1
	s.Summary = s.summarise()
	return nil
}

// NamedFields reads the names that a flag gives to values. Among those of an edge, "label" is its label and "" is skipped.
func NamedFields(names []string, kind parsers.Kind) (fields []Field, err error) {
	seen := map[string]bool{}
	for _, name := range names {
		f := Field{Name: strings.TrimSpace(name)}
		switch {
		case f.Name == "" && kind == parsers.Edge:
			f.Role = csv.RoleIgnored
		case f.Name == "":
		case kind == parsers.Edge && value.IsAnyOf([]byte(f.Name), "label", "~label", ":type"):
			f.Role = csv.RoleLabel
		default:
			f.Column, f.Role, err = csv.ParseColumn(f.Name)
			f.Column.Detect = f.Column.Type == schema.Untyped
			if err == nil && seen[f.Column.Name] {
				err = csv.ErrRepeatedName
			}
			seen[f.Column.Name] = true
		}
		if err != nil {
			return nil, fmt.Errorf("found %q, %w", name, err)
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// fillTable gives a table its cells. The last fields are fixed, if there are texts for them.
func (s *Shape) fillTable(t *csv.Table, fixed []string) ([]format.Column, error) {
	t.Kind = s.Kind
	var columns format.Columns
	for _, f := range s.Fields {
		switch {
		case f.IsProperty() && s.Kind == parsers.Edge && f.Column.Cardinality != schema.Single:
			return nil, fmt.Errorf("found %q, expected a single value: an edge property cannot be an array or a set", f.Name)
		case f.IsProperty():
			t.AddColumn(&columns, f.Column, f.Role)
		case f.Column.Type != schema.Untyped && f.Role != csv.RoleLabel:
			key := format.Column{Type: f.Column.Type, Key: &format.KeyUse{Records: s.Kind == parsers.Vertex}}
			t.Cells = append(t.Cells, csv.Cell{Name: f.Name, Role: f.Role, Key: columns.AddKey(key)})
		default:
			t.Cells = append(t.Cells, csv.Cell{Name: f.Name, Role: f.Role})
		}
	}
	own := len(t.Cells) - len(fixed)
	for i, text := range fixed {
		t.Fixed = append(t.Fixed, csv.FixedField{Cell: t.Cells[own+i], Text: []byte(text)})
	}
	t.Cells = t.Cells[:own]
	return columns.List, nil
}

var (
	totalWords = []string{"Total", "Totals", "TOTAL", "TOTALS", "Total:", "Grand Total", "Grand total", "Sum", "SUM"}
	errTotals  = errors.New("found what looks like a row of totals; remove it, or if it is a record, put its first field in quotes")
)

// watchRows has the table know the rows that are no records: its header again, and a spreadsheet's totals.
func watchRows(t *csv.Table) {
	names := map[string]bool{}
	for _, name := range t.Header {
		names[strings.ToLower(name)] = name != ""
	}
	t.WatchFor(t.Header...)
	t.WatchFor(totalWords...)
	t.IsHeader = func(fields []csv.Field) bool { return repeatsHeader(t, names, fields) }
	fill := t.Fill
	t.Fill = func(p *format.Parser, fields []csv.Field) error {
		if isTotals(t, fields) {
			return errTotals
		}
		return fill(p, fields)
	}
}

// repeatsHeader asks for names where the keys belong and in most other fields, as a key may well be "id".
func repeatsHeader(t *csv.Table, names map[string]bool, fields []csv.Field) bool {
	isName := func(f csv.Field) bool { return t.Watches(f.Text) && names[strings.ToLower(string(f.Text))] }
	for i, f := range fields[:min(len(fields), len(t.Cells))] {
		if t.Cells[i].IsKey() && t.Cells[i].Name != "" && !isName(f) {
			return false
		}
	}
	found, filled := 0, 0
	for _, f := range fields {
		if isName(f) {
			found++
		}
		if len(f.Text) > 0 {
			filled++
		}
	}
	return 2*found > filled && 2*found > csv.CountFilled(t.Header)
}

func isTotals(t *csv.Table, fields []csv.Field) bool {
	if t.Kind == parsers.Edge || fields[0].Quoted || !t.Watches(fields[0].Text) || !slices.Contains(totalWords, string(fields[0].Text)) {
		return false // an edge of totals lacks an end
	}
	isText := func(f csv.Field) bool { return len(f.Text) > 0 && !number.Match(f.Text) }
	return t.Cells[0].IsKey() && !csv.AllEmpty(fields[1:]) && !slices.ContainsFunc(fields[1:], isText)
}
