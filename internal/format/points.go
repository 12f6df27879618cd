package format

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

func (f *File) inspectPoints(h *head) error {
	header, d := h.findHeader(f.dialect, func(names []string) bool {
		return len(names) >= 2 && strings.EqualFold(names[0], "id") && strings.EqualFold(names[1], "label")
	})
	names, origin := f.options.Columns, "--columns"
	var t *table
	if header >= 0 {
		f.dialect = d
		var err error
		if t, _, err = f.startTable(h, header); err != nil { // records above the header stay records
			return err
		}
		if len(names) == 0 {
			names, origin = t.header[2:], "the header"
		} else if !slices.Equal(names, t.header[2:]) {
			f.noticef(h.lines[header].start.line, "--columns replaces the header's names: %s", strings.Join(t.header[2:], ", "))
		}
	} else {
		if len(names) == 0 {
			names, origin = f.options.SchemaColumns, "the schema file"
		}
		if i, _ := h.findHeader(f.dialect, hasIDAndLabel); i == 0 {
			return f.errorf(f.start.line, "header: found %s, expected id and label as the first two columns", show(h.lines[0].text))
		}
		if names == nil && len(h.lines) > 0 {
			return usagef("%s: the value columns have no names; give --columns a,b,..., or a header line that starts with id,label, or --schema with the property keys in column order; a file of ids alone is a --vertex-list", f.Path)
		}
		f.dialect.delimiter = h.pointDelimiter(f.dialect, 2+len(names))
		t = newTable(f.dialect, append([]string{"id", "label"}, names...))
		f.noticeComment(h, func(line []byte) bool { return len(t.names(line)) == len(t.header) })
		if len(h.lines) > 1 && t.filledFields(h.lines[0].text) == 1 && t.filledFields(h.lines[1].text) > 1 {
			f.noticef(f.start.line, "%s is read as a vertex; if it is a title, start it with #", show(h.lines[0].text))
		}
	}
	t.kind, t.isHeader = Vertex, isPointHeader
	t.cells = []cell{{name: "id", role: roleKey}, {name: "label", role: roleLabel}}
	mapping := []string{"1=id", "2=label"}
	for i, name := range names {
		name = strings.TrimSpace(name)
		switch {
		case name == "":
			t.cells = append(t.cells, cell{})
		case f.addColumn(t, Column{Name: name}, roleValue):
			mapping = append(mapping, fmt.Sprintf("%d=%s", i+3, name))
		case origin == "the header":
			return f.errorf(h.lines[header].start.line, "column %d: the header names %q twice", i+3, name)
		default:
			return usagef("%s names %q twice", origin, name)
		}
	}
	f.Mapping = fmt.Sprintf("columns from %s: %s", origin, strings.Join(mapping, ", "))
	if names == nil {
		f.Mapping = "no columns: the file is empty"
	}
	f.finishTable(t, h)
	return nil
}

func hasIDAndLabel(names []string) bool {
	return containsFold(names, "id") && containsFold(names, "label")
}

func isPointHeader(fields []field) bool {
	return len(fields) >= 2 && bytes.EqualFold(trimSpace(fields[0].text), []byte("id")) && bytes.EqualFold(trimSpace(fields[1].text), []byte("label"))
}

// pointDelimiter picks the delimiter that gives most lines the right number of fields, else the one that comes first.
func (h *head) pointDelimiter(d dialect, width int) byte {
	best, bestCount := h.firstDelimiter(), 0
	for _, d.delimiter = range append([]byte{best}, h.delimiters...) {
		count := 0
		for _, line := range h.lines {
			if len(d.names(line.text)) == width {
				count++
			}
		}
		if count > bestCount {
			best, bestCount = d.delimiter, count
		}
	}
	return best
}
