package format

import (
	"slices"
	"strings"

	"jgload/schema"
)

// mappedCSV is the grammar of any CSV file under a mapping. Its table only splits and checks the rows.
type mappedCSV struct {
	*table
	mapper *mapper
	fields []int // of a row, for each of the mapper's names
}

func (f *File) inspectMappedCSV(h *head, m *mapper) error {
	f.describeFields(m, func(int) (schema.Type, bool) { return schema.Untyped, false })
	if len(h.lines) == 0 {
		f.noticeComment(h, func([]byte) bool { return len(f.input.Mapping.Columns) > 0 })
		f.grammar = emptyTable(f.dialect)
		return nil
	}
	t, err := f.findMappedHeader(h, m)
	if err != nil {
		return err
	}
	c := &mappedCSV{table: t, mapper: m}
	for _, name := range t.header {
		t.cells = append(t.cells, cell{name: name, role: roleIgnored})
		if name == "" {
			t.cells[len(t.cells)-1].role = roleUnnamed
		}
	}
	for _, name := range m.names {
		found := findColumn(t.header, name)
		if len(found) != 1 {
			return f.errorf(max(f.start.line-1, 1), "header: %s", wrongColumn(t.header, name, len(found)))
		}
		c.fields = append(c.fields, found[0])
	}
	t.fill, t.isHeader = c.readRow, func(fields []field) bool {
		return slices.EqualFunc(fields, t.header, func(f field, name string) bool { return string(f.text) == name })
	}
	vertices, edges := f.Vertices, f.Edges
	f.finishTable(t, h)
	t.named = max(t.named, 1)
	f.grammar, f.Vertices, f.Edges = c, vertices, edges
	return nil
}

// findMappedHeader takes the first line that has most of the mapping's columns, unless the mapping names them all.
func (f *File) findMappedHeader(h *head, m *mapper) (*table, error) {
	if names := f.input.Mapping.Columns; len(names) > 0 {
		header, d := h.findHeader(f.dialect, func(found []string) bool { return slices.EqualFunc(found, names, strings.EqualFold) })
		if header != 0 {
			f.dialect.delimiter = h.pointDelimiter(f.dialect, len(names))
			f.noticeComment(h, func(line []byte) bool { return len(f.dialect.names(line)) == len(names) })
			return newTable(f.dialect, names), nil
		}
		f.dialect = d
		t, _, err := f.startTable(h, 0)
		return t, err
	}
	h.joinQuotedLines(f.dialect)
	if len(h.comments) > 0 { // a spreadsheet's first column is often called #
		last, d := h.comments[len(h.comments)-1], f.dialect
		for _, d.delimiter = range h.delimiters {
			if names := d.names(last.text); len(names) > 1 && !slices.ContainsFunc(m.names, func(name string) bool { return !containsFold(names, name) }) &&
				!slices.ContainsFunc(d.names(h.lines[0].text), func(name string) bool { return containsFold(m.names, name) }) {
				h.lines = slices.Insert(h.lines, 0, last)
				break
			}
		}
	}
	header, d := 0, f.dialect
	d.delimiter = h.firstDelimiter()
	for wanted := len(m.names); wanted > 0; wanted-- {
		if i, found := h.findHeader(f.dialect, func(names []string) bool {
			return len(slices.DeleteFunc(slices.Clone(m.names), func(name string) bool { return !containsFold(names, name) })) >= wanted
		}); i >= 0 {
			header, d = i, found
			break
		}
	}
	f.dialect = d
	return f.startBelowHeader(h, header)
}

// joinQuotedLines makes one line of a header in which a spreadsheet has kept the line breaks of a cell.
func (h *head) joinQuotedLines(d dialect) {
	d.delimiter = h.firstDelimiter()
	first := &h.lines[0]
	row, rest, lines := d.cutRow(h.text[first.start.offset:])
	if lines > 1 && lines <= maxTitleLines && d.names(row) != nil {
		first.text, first.end = row, position{len(h.text) - len(rest), first.start.line + lines}
		end := first.end.offset
		h.lines = append(h.lines[:1], slices.DeleteFunc(h.lines[1:], func(line headLine) bool { return line.start.offset < end })...)
	}
}

// findColumn returns the indexes of a name, or if there is none, those of the name in another case.
func findColumn(columns []string, name string) (found []int) {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for i, column := range columns {
			if same(column, name) {
				found = append(found, i)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

func wrongColumn(columns []string, name string, count int) string {
	if count > 1 {
		return "the mapping's column " + show([]byte(name)) + " is there more than once"
	}
	const shown = 30
	list := strings.Join(columns[:min(len(columns), shown)], `", "`)
	return "the mapping names the column " + show([]byte(name)) + `, but the file has "` + strings.ToValidUTF8(list[:min(len(list), 500)], "") + `"`
}

func (c *mappedCSV) parse(p *parser, text []byte) {
	r := &p.record
	for len(text) > 0 {
		var lines int64
		r.Text, text, lines = c.cutRow(text)
		r.Line, r.Err, p.line, p.scratch = p.line, nil, p.line+lines, p.scratch[:0]
		switch {
		case !c.parseRow(p, r.Text):
		case r.Err != nil:
			c.mapper.yieldBad(p, r.Err)
		default:
			c.mapper.yieldRow(p)
		}
	}
}

func (c *mappedCSV) readRow(p *parser) error {
	if len(p.fields) < c.named || len(p.fields) > len(c.cells) {
		return c.countError(len(p.fields), p.record.Text)
	}
	p.row.reset()
	for _, i := range c.fields {
		if text := p.fields[i].text; len(text) > 0 && !p.isNull(text) {
			p.row.addText(text)
		}
		p.row.endField()
	}
	return nil
}
