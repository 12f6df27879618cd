package format

import (
	"bytes"
	"slices"
	"strings"
)

// startTable starts a table whose header is h.lines[header]. It returns the line above it that could be a record, if any.
func (f *File) startTable(h *head, header int) (*table, *headLine, error) {
	line := h.lines[header]
	if !f.dialect.validText(line.text) {
		return nil, nil, f.errorf(line.start.line, "header: found %s, %w", show(line.text), errEncoding)
	}
	if !h.whole && line.end.offset == len(h.text) && h.text[len(h.text)-1] != f.dialect.eol {
		return nil, nil, f.errorf(line.start.line, "the header is too long: it does not end within the first %d KiB", len(h.text)>>10)
	}
	t := newTable(f.dialect, f.dialect.names(line.text))
	record := f.skipTitle(h, header, func(line []byte) bool {
		// A spreadsheet pads a title with empty fields.
		return len(t.names(line)) == len(t.header) && t.filledFields(line) > 1
	})
	return t, record, nil
}

// startBelowHeader is startTable for a file that may have no record above its header.
func (f *File) startBelowHeader(h *head, header int) (*table, error) {
	t, record, err := f.startTable(h, header)
	switch line := h.lines[header]; {
	case err != nil:
		return nil, err
	case record != nil:
		return nil, f.ambiguousTitle(record)
	case t.header == nil:
		return nil, f.errorf(line.start.line, "header: found %s, expected each quote to be closed at the end of its field", show(line.text))
	}
	return t, nil
}

// firstDelimiter returns the delimiter that comes first in the first line, or else the likeliest.
func (h *head) firstDelimiter() byte {
	if len(h.lines) > 0 {
		if i := bytes.IndexAny(h.lines[0].text, string(h.delimiters)); i >= 0 {
			return h.lines[0].text[i]
		}
	}
	return h.delimiters[0]
}

func (t *table) filledFields(line []byte) int {
	return len(slices.DeleteFunc(t.names(line), func(name string) bool { return name == "" }))
}

func containsFold(names []string, word string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, word) })
}

// addColumn gives the next field of each row to a property, and returns false if that already has a field.
func (f *File) addColumn(t *table, column Column, r role) bool {
	if f.columnIndex(column.Name) >= 0 {
		return false
	}
	if t.kind == Edge {
		column.On = OnEdge
	}
	t.cells = append(t.cells, cell{name: column.Name, role: r, column: len(f.Columns)})
	f.Columns = append(f.Columns, column)
	return true
}

// columnNames indexes the first columns of a file, so that a wide header is not read in quadratic time.
type columnNames struct {
	indexes map[string]int
	count   int
}

// columnIndex returns the first column of that name which is no id space, or -1.
func (f *File) columnIndex(name string) int {
	n := &f.byName
	if n.indexes == nil {
		n.indexes = map[string]int{}
	}
	for ; n.count < len(f.Columns); n.count++ {
		if _, seen := n.indexes[f.Columns[n.count].Name]; !seen && f.Columns[n.count].Key == nil {
			n.indexes[f.Columns[n.count].Name] = n.count
		}
	}
	if i, ok := n.indexes[name]; ok {
		return i
	}
	return -1
}

// finishTable makes t the file's grammar. A delimiter at the end of the rows is allowed only if all rows of the head
// have it: on a single row, it more likely shows that a value with a delimiter has pushed the others along.
func (f *File) finishTable(t *table, h *head) {
	f.grammar, f.Vertices, f.Edges = t, t.kind == Vertex, t.kind == Edge
	for i, c := range t.cells {
		if c.role != roleUnnamed {
			t.named = i + 1
		}
	}
	text := h.text[f.start.offset:]
	if !h.whole {
		n, _ := t.wholeRows(text)
		text = text[:n]
	}
	width, rows := 0, 0
	for len(text) > 0 && rows < headLines {
		var row []byte
		row, text, _ = t.cutRow(text)
		fields, err := t.split(nil, new([]byte), row)
		if err != nil || allEmpty(fields) {
			continue
		}
		if len(fields) <= len(t.cells) || !allEmpty(fields[len(t.cells):]) || rows > 0 && len(fields) != width {
			return
		}
		width = len(fields)
		rows++
	}
	if rows > 0 {
		t.cells = append(t.cells, make([]cell, width-len(t.cells))...)
		f.noticef(f.start.line, "rows end with a delimiter; the empty fields after the last column are ignored")
	}
}

// emptyTable is the grammar of a file with neither a header nor a record.
func emptyTable(d dialect) *table {
	t := newTable(d, nil)
	t.cells, t.named, t.isHeader = []cell{{}}, 1, allEmpty
	return t
}
