package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"jgload/internal/format"
)

// shortRows is what the first rows of a file say about those that end early. Such a row has the rest of its fields empty.
// But a footer, a row with another delimiter, and the rest of a row after an unquoted line break are short too.
type shortRows struct {
	allowed bool
	usual   bool // so one at the end of the file is no sign that it was cut off
	key     int  // the first field that is one, or else 0
	keys    keyLooks
	kinds   []valueKinds // of the named columns, in the rows that are whole
}

// learnShortRows looks at the first rows of a table that has its cells.
func (h *Head) learnShortRows(t *Table) {
	s := &t.short
	s.key = max(slices.IndexFunc(t.Cells[:t.Named], Cell.IsKey), 0)
	s.kinds = make([]valueKinds, t.Named)
	var whole int
	var short []Row
	for row := range h.Rows(t.Dialect, format.HeadLines) {
		switch {
		case len(row.Fields) >= t.Named:
			whole++
			s.learnWholeRow(row.Fields)
		case row.HasLineEnd:
			short = append(short, row)
		}
	}
	s.learnKeys(short)
	// If no row fits names that the user gave, it is they or the delimiter that are wrong.
	s.allowed = whole > 0 || t.HeaderWasRead
	s.usual = len(short) > 0 && 10*len(short) >= whole
	if whole > 0 && len(short) == 2 && s.makeOneRow(short[0], short[1]) {
		h.Noticef(short[0].Line, "this row and the next end early, and would together make one row; "+
			"if they are one, put the value that has the line break in quotes")
	}
}

func (s *shortRows) learnWholeRow(fields []Field) {
	if key := fields[s.key].Text; len(fields) > 1 && AllEmpty(fields[1:]) && s.keys.rulesOut(key) {
		return
	}
	s.keys.add(fields[s.key].Text)
	for i := range s.kinds {
		s.kinds[i] |= kindOf(fields[i].Text)
	}
}

// learnKeys adds those of the short rows that can hardly be stray text, as such rows may hold another kind of thing.
func (s *shortRows) learnKeys(short []Row) {
	hasWhole, areNumbers := s.keys.count > 0, s.keys.areNumbers()
	for i, row := range short {
		if len(row.Fields) <= max(s.key, 1) {
			continue
		}
		key := row.Fields[s.key].Text
		isRest := i > 0 && s.makeOneRow(short[i-1], row)
		isWord := countWords(key) == 1 && hasLetterOrDigit(key)
		isLast := i == len(short)-1
		if !areNumbers && !isRest && isWord || !hasWhole && !isLast {
			s.keys.add(key)
		}
	}
}

func (s *shortRows) makeOneRow(a, b Row) bool {
	return b.Line == a.Line+1 && len(a.Fields)+len(b.Fields)-1 == len(s.kinds)
}

// fillShortRow adds empty fields to a row that ends early, or says why it is no such row.
func (t *Table) fillShortRow(fields []Field, row []byte) ([]Field, error) {
	if !t.short.allowed || slices.ContainsFunc(t.Cells[len(fields):], Cell.IsKey) || t.hasOtherDelimiter(fields, row) {
		return nil, t.CountError(len(fields), row)
	}
	if !t.short.looksLikeRow(fields) {
		return nil, fmt.Errorf("expected %d fields, found %d in %s, which does not look like the other rows; "+
			"if it belongs to the row above, put the value that has the line break in quotes; if it is a note, remove it; "+
			"if it is a row, put its key in quotes", t.Named, len(fields), format.Show(row))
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

func (s *shortRows) looksLikeRow(fields []Field) bool {
	key := fields[s.key]
	switch {
	case key.Quoted:
		return true
	case len(fields) == 1:
		return s.keys.matches(key.Text)
	case len(key.Text) > 0 && !s.keys.allows(key.Text):
		return false
	}
	// The rest of a broken row has the values of the last columns.
	values := fields[1:]
	return fitColumns(values, s.kinds[1:]) || !fitColumns(values, s.kinds[len(s.kinds)-len(values):])
}

var errNote = errors.New("which has no value beside it and looks like a note; remove it, or if it is a key, put it in quotes")

// isPaddedNote knows a footer that a spreadsheet has filled up with empty fields.
func (t *Table) isPaddedNote(fields []Field) bool {
	return len(fields) > 1 && t.Cells[0].Role == RoleKey && !fields[0].Quoted && AllEmpty(fields[1:]) && t.short.keys.rulesOut(fields[0].Text)
}

// checkLastRow refuses a row that has neither all its fields nor a line end, unless short rows are usual.
func (t *Table) checkLastRow(row []byte) error {
	fields, err := t.Split(nil, new([]byte), format.TrimLine(row))
	if err != nil || t.short.usual || !t.short.allowed || len(fields) >= t.Named || AllEmpty(fields) || t.isComment(fields) {
		return nil
	}
	return fmt.Errorf("the file seems to be cut off: its last row, %s, has %d of %d fields and no line end; "+
		"if the row is whole, end it with a line break", format.Show(row), len(fields), t.Named)
}
