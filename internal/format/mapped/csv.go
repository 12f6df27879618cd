package mapped

import (
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/mapper"
	"jgload/parsers"
)

// csvGrammar reads any CSV file under a mapping. Its table only splits and checks the rows.
type csvGrammar struct {
	*csv.Table
	mapper *mapper.Mapper
	fields []int  // of a row, for each of the mapper's names
	arrays []bool // by those too
}

func inspectCSV(src *format.Source, h *csv.Head) (format.Layout, error) {
	given := src.Input.Mapping.Columns
	if len(h.Lines) == 0 {
		h.NoticeComment(func([]byte) bool { return len(given) > 0 })
		m, err := mapper.New(src, nil)
		if err != nil {
			return format.Layout{}, err
		}
		asText := func(int) mapper.FieldType { return mapper.FieldType{} }
		return m.Layout(h.EmptyLayout(parsers.Mapped).Grammar, h.Body, asText), nil
	}
	h.Dialect.KeepSpaces = src.Exported != nil // pandas writes them back without quotes
	var t *csv.Table
	var err error
	if len(given) > 0 {
		t, err = startWithNames(h, given)
	} else {
		t, err = startAtHeader(h, src.Input.Mapping.UsedColumns())
	}
	if err != nil {
		return format.Layout{}, err
	}
	m, err := mapper.New(src, t.Header)
	if err != nil {
		return format.Layout{}, err
	}
	c := &csvGrammar{Table: t, mapper: m}
	t.EmptyStrings = src.Exported != nil
	for _, name := range m.Names {
		field, err := mapper.FindField(t.Header, name)
		if err != nil {
			return format.Layout{}, h.Errorf(h.HeaderLine(), "header: %w", err)
		}
		c.fields = append(c.fields, field)
		c.arrays = append(c.arrays, src.Exported.HasList(name))
	}
	for _, name := range t.Header {
		role := csv.RoleIgnored
		if name == "" {
			role = csv.RoleUnnamed
		}
		t.Cells = append(t.Cells, csv.Cell{Name: name, Role: role})
	}
	t.IsHeader = func(fields []csv.Field) bool {
		return slices.EqualFunc(fields, t.Header, func(f csv.Field, name string) bool { return string(f.Text) == name })
	}
	h.Finish(t, parsers.Mapped, nil)
	t.Named = max(t.Named, 1)
	return m.Layout(c, h.Body, func(field int) mapper.FieldType { return mapper.FieldType{Lists: c.arrays[field]} }), nil
}

// startWithNames starts a table whose columns the mapping names. The file may have the same names as its first line.
func startWithNames(h *csv.Head, names []string) (*csv.Table, error) {
	header, d := h.FindHeader(func(found []string) bool { return slices.EqualFunc(found, names, strings.EqualFold) })
	if header == 0 {
		h.Dialect = d
		t, _, err := h.StartTable(0)
		return t, err
	}
	h.Dialect.Delimiter = h.DelimiterForWidth(len(names))
	h.NoticeComment(func(line []byte) bool { return len(h.Dialect.Names(line)) == len(names) })
	return csv.NewTable(h.Dialect, names), nil
}

// startAtHeader takes the first line that has most of the wanted columns for the header.
func startAtHeader(h *csv.Head, wanted []string) (*csv.Table, error) {
	h.JoinQuotedLines()
	restoreHashHeader(h, wanted)
	for least := len(wanted); least > 0; least-- {
		if header, d := h.FindHeader(func(names []string) bool { return countFound(wanted, names) >= least }); header >= 0 {
			h.Dialect = d
			return h.StartBelowHeader(header)
		}
	}
	h.Dialect.Delimiter = h.FirstDelimiter()
	return h.StartBelowHeader(0)
}

func countFound(wanted, names []string) int {
	count := 0
	for _, name := range wanted {
		if csv.ContainsFold(names, name) {
			count++
		}
	}
	return count
}

// restoreHashHeader takes back the last comment if it has all the wanted columns and the first line has none: a
// spreadsheet's first column is often called #.
func restoreHashHeader(h *csv.Head, wanted []string) {
	if len(h.Comments) == 0 {
		return
	}
	last := h.Comments[len(h.Comments)-1]
	for _, d := range h.Dialects() {
		names := d.Names(last.Text)
		if len(names) > 1 && countFound(wanted, names) == len(wanted) && countFound(wanted, d.Names(h.Lines[0].Text)) == 0 {
			h.Lines = slices.Insert(h.Lines, 0, last)
			return
		}
	}
}

type csvBuffers struct {
	fields []csv.Field
	row    mapper.Row
	arrays arrayReader
}

func (c *csvGrammar) Parse(p *format.Parser, text []byte) {
	r := &p.Record
	buffers := format.Buffers[csvBuffers](p)
	for len(text) > 0 {
		var lines int64
		r.Text, text, lines = c.CutRow(text)
		r.Line = p.Line
		p.Line += lines
		p.Scratch = p.Scratch[:0]
		fields, err := c.SplitRow(p, &buffers.fields, r.Text)
		if fields != nil {
			err = c.CheckWidth(fields, r.Text)
		}
		if fields != nil && err == nil {
			err = c.fillRow(p, buffers, fields)
		}
		switch {
		case err != nil:
			c.mapper.YieldBad(p, err)
		case fields != nil:
			c.mapper.YieldRow(p, &buffers.row)
		}
	}
}

func (c *csvGrammar) fillRow(p *format.Parser, buffers *csvBuffers, fields []csv.Field) error {
	row := &buffers.row
	row.Reset()
	for i, field := range c.fields {
		switch text := fields[field].Text; {
		case len(text) == 0 && c.EmptyStrings && fields[field].Quoted && !c.arrays[i]:
			row.AddText(text)
		case len(text) == 0 || p.IsNull(text):
		case c.arrays[i]:
			if err := buffers.arrays.add(p, row, c.mapper.Names[i], text); err != nil {
				return err
			}
		default:
			row.AddText(text)
		}
		row.EndField()
	}
	return nil
}
