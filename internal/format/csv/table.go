// Package csv splits delimited text into rows and fields, finds a header and a delimiter in the head of a file, and has the
// Table, which is the grammar of the formats that have one record to a row.
package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/parsers"
)

// Table is the grammar of the CSV formats, in which each row is one record and each field has a role.
type Table struct {
	Dialect
	Kind   parsers.Kind
	Cells  []Cell
	Named  int      // the cells up to the last that has a name; a row may leave out the rest
	Header []string // nil if there is none
	// HeaderWasRead says that the input has the header, rather than the options.
	HeaderWasRead bool
	// IsHeader recognises a header further down, where files were joined.
	IsHeader func(fields []Field) bool
	// EmptyStrings makes "" a value. Otherwise it is the same as an empty field.
	EmptyStrings bool
	LabelsColumn int // where a vertex's labels go if it has several; -1 if nowhere
	// Comments skips a line that starts with # and has no delimiter.
	Comments bool
	// Fixed are further fields, which are the same in each row.
	Fixed []FixedField

	// Fill makes a record of a row's fields. It goes by their roles, unless the format sets rules of its own.
	Fill func(p *format.Parser, fields []Field) error
	// These are for the short cut, which a format with rules of its own may have to forgo.
	NoShortCut bool
	Separator  rune   // between labels
	Label      []byte // of every vertex, or of the edges that have none
	KeyCopy    int    // one more than the column that also gets the key, or 0

	unusual *wordFilter // keys and labels that the short cut leaves to the full rules
	short   shortRows
}

// FixedField is a field that a file does not hold itself.
type FixedField struct {
	Cell
	Text []byte
}

// Cell says what to do with one field of each row.
type Cell struct {
	Name   string
	Role   Role
	Column int // of a value or an array, among the file's
	Key    format.KeyColumn
}

// Role is what a field is to its record.
type Role uint8

const (
	RoleUnnamed Role = iota // must be empty
	RoleValue
	RoleArray
	RoleKey
	RoleLabel
	RoleLabels // one or several
	RoleFrom
	RoleTo
	RoleEdgeID
	RoleIgnored
	RoleSpecial // only the format's own rules can read it
)

// ErrRepeatedName is for a header that has a column twice.
var ErrRepeatedName = errors.New("expected each name once")

// NewTable returns a table of vertices that has no cells yet.
func NewTable(d Dialect, header []string) *Table {
	t := &Table{Dialect: d, Header: header, LabelsColumn: -1, Separator: ';'}
	t.Fill = t.fillByRoles
	return t
}

// AddColumn gives the next field of each row to a property, and returns false if that already has a field.
func (t *Table) AddColumn(columns *format.Columns, column format.Column, r Role) bool {
	if columns.Index(column.Name) >= 0 {
		return false
	}
	if t.Kind == parsers.Edge {
		column.On = format.OnEdge
	}
	t.Cells = append(t.Cells, Cell{Name: column.Name, Role: r, Column: columns.Add(column)})
	return true
}

func (t *Table) HasRole(r Role) bool {
	return slices.ContainsFunc(t.Cells, func(c Cell) bool { return c.Role == r })
}

// Cut implements format.Cutter.
func (t *Table) Cut(text []byte) (int, []byte) {
	n, _ := t.wholeRows(text)
	return n, nil
}

// CheckEnd implements format.Cutter.
func (t *Table) CheckEnd(text []byte) error {
	if _, open := t.wholeRows(text); open {
		return errUnclosedQuote
	}
	if len(text) >= format.MaxRecordSize {
		return nil
	}
	return t.checkLastRow(text)
}

// Parse implements format.Grammar.
func (t *Table) Parse(p *format.Parser, text []byte) {
	r := &p.Record
	t.startRecords(r)
	buffer := format.Buffers[[]Field](p)
	plain := p.Valid && len(p.Null) == 0 && !t.NoShortCut && !format.IsWide(t.Delimiter)
	quote := format.IndexMark(text, t.quote) // the next one, so that rows before it need no search of their own
	for len(text) > 0 {
		r.Line = p.Line
		r.Err = nil
		p.Scratch = p.Scratch[:0]
		before := len(text)
		if end := indexOrLen(text, t.LineEnd); end <= quote {
			r.Text, text = format.TrimLine(text[:end]), text[min(end+1, len(text)):]
			quote -= before - len(text)
			p.Line++
			if plain && t.parsePlainRow(p, r.Text) {
				if t.Fixed != nil {
					r.Err = t.addFixed(p)
				}
				p.Yield(r)
				continue
			}
			p.ForgetNews()
		} else {
			var lines int64
			r.Text, text, lines = t.CutRow(text)
			quote = format.IndexMark(text, t.quote)
			p.Line += lines
		}
		fields, err := t.SplitRow(p, buffer, r.Text)
		switch {
		case err != nil:
			r.Err = err
		case fields == nil:
			continue
		default:
			r.Err = t.Fill(p, fields)
		}
		if r.Err == nil {
			r.Err = t.addFixed(p)
		}
		p.Yield(r)
	}
}

// startRecords sets what is the same in all of the table's records.
func (t *Table) startRecords(r *format.Record) {
	r.Kind = t.Kind
	for _, c := range t.Cells {
		switch c.Role {
		case RoleKey:
			r.KeyColumn = c.Key
		case RoleFrom:
			r.From.KeyColumn = c.Key
		case RoleTo:
			r.To.KeyColumn = c.Key
		}
	}
}

// SplitRow returns a row's fields, which lie in the buffer, or why it is a bad record. It returns neither for a row that
// is no record: an empty one, or the header again. A row that ends early is filled up with empty fields.
func (t *Table) SplitRow(p *format.Parser, buffer *[]Field, row []byte) ([]Field, error) {
	fields, err := t.Split((*buffer)[:0], &p.Scratch, row)
	*buffer = fields
	if err != nil {
		last := len(fields) - 1
		return nil, t.FieldError(last, fields[last].Text, err)
	}
	// "" is something, where it differs from an empty field.
	if AllEmpty(fields) && !(t.EmptyStrings && slices.ContainsFunc(fields, func(f Field) bool { return f.Quoted })) {
		return nil, nil
	}
	if t.isComment(fields) {
		return nil, nil
	}
	if t.IsHeader(fields) {
		if slices.EqualFunc(fields, t.Header, func(f Field, name string) bool { return SameHeaderWord(string(value.TrimSpace(f.Text)), name) }) {
			return nil, nil
		}
		return nil, errors.New("found a header that does not match the file's columns; give each header a file of its own")
	}
	for i := 0; i < len(fields) && !p.Valid; i++ {
		if !p.IsText(fields[i].Text) {
			return nil, t.FieldError(i, fields[i].Text, format.ErrEncoding)
		}
	}
	if len(fields) < t.Named {
		return t.fillShortRow(fields, row)
	}
	if t.isPaddedNote(fields) {
		return nil, t.FieldError(0, fields[0].Text, errNote)
	}
	return fields, nil
}

func (t *Table) isComment(fields []Field) bool {
	return t.Comments && len(fields) == 1 && !fields[0].Quoted && bytes.HasPrefix(fields[0].Text, []byte{'#'})
}

// SameHeaderWord compares two names in a header. It ignores case in the formats' own words only.
func SameHeaderWord(a, b string) bool {
	if a == b {
		return true
	}
	return strings.EqualFold(a, b) && (a[0] == '~' || strings.Contains(a, ":") || strings.EqualFold(a, "id") || strings.EqualFold(a, "label"))
}

// CheckWidth refuses a row that has more fields than there are cells.
func (t *Table) CheckWidth(fields []Field, row []byte) error {
	if len(fields) > len(t.Cells) {
		return t.CountError(len(fields), row)
	}
	return nil
}

// FieldError describes a bad value in the field with the given index, from 0.
func (t *Table) FieldError(index int, value []byte, cause error) error {
	name := "unnamed"
	if index < len(t.Cells) && t.Cells[index].Role != RoleUnnamed {
		name = t.Cells[index].Name
	}
	return format.ColumnError(index, name, value, cause)
}

// HeaderError describes the bad field of the header that has the given index, from 0.
func (t *Table) HeaderError(index int, cause error) error {
	return fmt.Errorf("header column %d: found %s, %w", index+1, format.Show([]byte(t.Header[index])), cause)
}

// CountError describes a row with the wrong number of fields.
func (t *Table) CountError(found int, row []byte) error {
	hint := ""
	if found == 1 && bytes.ContainsAny(row, ",;|\t :") {
		hint = fmt.Sprintf("; if the delimiter is not %q, name it with --delimiter", t.Delimiter)
	} else if found > t.Named {
		hint = fmt.Sprintf("; a value that holds %q needs quotes", t.Delimiter)
	}
	return fmt.Errorf("expected %d fields (columns %s to %s), found %d in %s%s",
		t.Named, t.Cells[0].Name, t.Cells[t.Named-1].Name, found, format.Show(row), hint)
}
