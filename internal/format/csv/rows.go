package csv

import (
	"iter"
	"slices"

	"jgload/internal/format"
)

// Row is a row in the head of a file.
type Row struct {
	Fields     []Field
	Line       int64
	HasLineEnd bool
}

// Rows yields at most limit whole rows from the start of the body, without those that are empty or badly quoted.
func (h *Head) Rows(d Dialect, limit int) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		text := h.Text[h.Start.Offset:]
		if !h.Whole {
			n, _ := d.wholeRows(text)
			text = text[:n]
		}
		endsWithLineEnd := len(text) > 0 && text[len(text)-1] == d.LineEnd
		line := h.Start.Line
		for left := limit; len(text) > 0 && left > 0; {
			row, rest, lines := d.CutRow(text)
			fields, err := d.Split(nil, new([]byte), row)
			if err == nil && !AllEmpty(fields) {
				left--
				if !yield(Row{Fields: fields, Line: line, HasLineEnd: len(rest) > 0 || endsWithLineEnd}) {
					return
				}
			}
			text = rest
			line += lines
		}
	}
}

// JoinQuotedLines makes one line of each top row in which a spreadsheet has kept the line breaks of a cell.
func (h *Head) JoinQuotedLines() {
	for i := 0; i < len(h.TopLines()); i++ {
		line := &h.Lines[i]
		for _, d := range h.Dialects() {
			if !d.endsInQuotes(line.Text) {
				continue
			}
			row, rest, lines := d.CutRow(h.Text[line.Start.Offset:])
			if lines > format.MaxTitleLines || d.Names(row) == nil {
				continue
			}
			end := format.Position{Offset: len(h.Text) - len(rest), Line: line.Start.Line + lines}
			line.Text, line.End = row, end
			below := slices.DeleteFunc(h.Lines[i+1:], func(line format.Line) bool { return line.Start.Offset < end.Offset })
			h.Lines = h.Lines[:i+1+len(below)]
			break
		}
	}
}

func (d *Dialect) endsInQuotes(text []byte) bool {
	_, open := d.wholeRows(text)
	return open
}
