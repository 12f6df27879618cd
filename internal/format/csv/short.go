package csv

import (
	"bytes"
	"fmt"
	"slices"
	"unicode"

	"jgload/internal/format"
)

// shortRows is what the first rows of a file say about those that end early. Such a row has the rest of its fields empty.
// But a footer, a row with another delimiter, and the rest of a row after an unquoted line break are short too.
type shortRows struct {
	allowed bool
	usual   bool // so one at the end of the file is no sign that it was cut off
	first   form // of the first field in the rows that are whole
}

// form is how a field looks. Each takes in those before it.
type form uint8

const (
	formUnknown form = iota
	formDigits
	formWord
	formFree
)

func formOf(text []byte) form {
	switch {
	case len(text) == 0:
		return formUnknown
	case bytes.IndexByte(text, ' ') >= 0:
		return formFree
	case slices.ContainsFunc(text, func(c byte) bool { return c < '0' || c > '9' }):
		return formWord
	}
	return formDigits
}

// learnShortRows looks at the first rows of a table that has its cells.
func (h *Head) learnShortRows(t *Table) {
	var whole int
	var short []Row
	for row := range h.Rows(t.Dialect, format.HeadLines) {
		switch {
		case len(row.Fields) >= t.Named:
			whole++
			t.short.first = max(t.short.first, formOf(row.Fields[0].Text))
		case row.HasLineEnd:
			short = append(short, row)
		}
	}
	// If no row fits names that the user gave, it is they or the delimiter that are wrong.
	t.short.allowed = whole > 0 || t.HeaderWasRead
	t.short.usual = len(short) > 0 && 10*len(short) >= whole
	if whole > 0 && len(short) == 2 && short[1].Line == short[0].Line+1 && len(short[0].Fields)+len(short[1].Fields)-1 == t.Named {
		h.Noticef(short[0].Line, "this row and the next end early, and would together make one row; "+
			"if they are one, put the value that has the line break in quotes")
	}
}

// fillShortRow adds empty fields to a row that ends early, or says why it is no such row.
func (t *Table) fillShortRow(fields []Field, row []byte) ([]Field, error) {
	if !t.short.allowed || slices.ContainsFunc(t.Cells[len(fields):], Cell.IsKey) || t.hasOtherDelimiter(fields, row) {
		return nil, t.CountError(len(fields), row)
	}
	if !t.startsAsOthers(fields) {
		return nil, fmt.Errorf("expected %d fields, found %d in %s, which does not start as the other rows do; "+
			"if it belongs to the row above, put the value that has the line break in quotes; if it is a note, remove it; "+
			"if it is a row, write its empty fields", t.Named, len(fields), format.Show(row))
	}
	return append(fields, make([]Field, t.Named-len(fields))...), nil
}

// IsKey reports whether the cell names a vertex or an edge, so that no row may leave it out.
func (c Cell) IsKey() bool {
	return c.Role == RoleKey || c.Role == RoleFrom || c.Role == RoleTo || c.Role == RoleEdgeID
}

func (t *Table) hasOtherDelimiter(fields []Field, row []byte) bool {
	return !fields[0].Quoted && slices.ContainsFunc([]byte(",;|\t"), func(other byte) bool {
		return bytes.IndexByte(fields[0].Text, other) >= 0 && (len(fields) == 1 || bytes.Count(row, []byte{other}) >= t.Named-1)
	})
}

func (t *Table) startsAsOthers(fields []Field) bool {
	found := formOf(fields[0].Text)
	switch {
	case len(fields) == 1 && !bytes.ContainsFunc(fields[0].Text, isLetterOrDigit): // a rule below the table
		return false
	case t.short.first == formUnknown:
		return found < formFree || len(fields) > 1
	case t.Cells[0].Role == RoleValue && t.short.first != formDigits:
		return true
	}
	return found <= t.short.first
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// checkLastRow refuses a row that has neither all its fields nor a line end, unless short rows are usual.
func (t *Table) checkLastRow(row []byte) error {
	fields, err := t.Split(nil, new([]byte), format.TrimLine(row))
	if err != nil || t.short.usual || !t.short.allowed || len(fields) >= t.Named || AllEmpty(fields) || t.isComment(fields) {
		return nil
	}
	return fmt.Errorf("the file seems to be cut off: its last row, %s, has %d of %d fields and no line end; "+
		"if the row is whole, end it with a line break", format.Show(row), len(fields), t.Named)
}
