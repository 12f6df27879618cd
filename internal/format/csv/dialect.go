package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"jgload/internal/format"
	"jgload/internal/format/value"
)

// Dialect is how a file separates lines and fields.
//
// Quoting follows RFC 4180. A quote opens a field only at its start, after any spaces; anywhere else it is text.
type Dialect struct {
	LineEnd    byte
	Delimiter  rune
	quote      rune
	backslash  bool // inside quotes, it escapes a quote or a backslash
	KeepSpaces bool // those around an unquoted field belong to it, and a quote after them is text
}

// Field is one field of a row, without its quotes or the spaces around it.
type Field struct {
	Text   []byte
	Quoted bool
}

var errUnclosedQuote = errors.New("a quote opened in this record is not closed")

func (d *Dialect) isPadding(c byte) bool {
	return value.IsSpace(c) && rune(c) != d.Delimiter && !d.KeepSpaces
}

// afterQuote returns where unquoted text goes on after the quote at text[at], or -1 if that opens a field which
// is not closed. text starts at a record.
func (d *Dialect) afterQuote(text []byte, at int) int {
	before := at
	for before > 0 && d.isPadding(text[before-1]) {
		before--
	}
	if before > 0 && text[before-1] != d.LineEnd && !d.endsWithDelimiter(text[:before]) {
		return at + format.MarkSize(d.quote)
	}
	return d.afterClosingQuote(text, at)
}

func (d *Dialect) endsWithDelimiter(text []byte) bool {
	last, _ := utf8.DecodeLastRune(text)
	return last == d.Delimiter
}

func (d *Dialect) afterClosingQuote(text []byte, opening int) int {
	size := format.MarkSize(d.quote)
	for at := opening + size; ; {
		i := format.IndexMark(text[at:], d.quote)
		if at+i == len(text) {
			return -1
		}
		escaped := d.backslash && (i-len(bytes.TrimRight(text[at:at+i], `\`)))%2 == 1
		at += i + size
		switch {
		case escaped:
		case !format.StartsWithMark(text[at:], d.quote):
			return at
		default:
			at += size
		}
	}
}

// wholeRows returns the length of the rows at the start of text that have their line end, and whether text ends
// inside quotes.
func (d *Dialect) wholeRows(text []byte) (n int, open bool) {
	var from, to int // the last stretch outside quotes that holds a line end
	at := 0
	for at >= 0 {
		quote := at + format.IndexMark(text[at:], d.quote)
		if bytes.IndexByte(text[at:quote], d.LineEnd) >= 0 {
			from, to = at, quote
		}
		if quote == len(text) {
			break
		}
		at = d.afterQuote(text, quote)
	}
	return from + bytes.LastIndexByte(text[from:to], d.LineEnd) + 1, at < 0
}

// HasQuote reports whether text may have a row that spans lines.
func (d *Dialect) HasQuote(text []byte) bool { return format.IndexMark(text, d.quote) < len(text) }

// WholeRows returns the length of the rows at the start of text that have their line end, and an error if text ends inside quotes.
func (d *Dialect) WholeRows(text []byte) (int, error) {
	n, open := d.wholeRows(text)
	if open {
		return n, errUnclosedQuote
	}
	return n, nil
}

// CutRow splits text after its first row, which may span lines, and counts those.
func (d *Dialect) CutRow(text []byte) (row, rest []byte, lines int64) {
	end := indexOrLen(text, d.LineEnd)
	lines = 1
	for at := 0; ; {
		quote := at + format.IndexMark(text[at:end], d.quote)
		if quote == end {
			return format.TrimLine(text[:end]), text[min(end+1, len(text)):], lines
		}
		at = d.afterQuote(text, quote)
		if at < 0 {
			at = len(text)
		}
		if at > end {
			lines += format.CountLines(text[end:at], d.LineEnd)
			end = at + indexOrLen(text[at:], d.LineEnd)
		}
	}
}

func indexOrLen(text []byte, c byte) int {
	if i := bytes.IndexByte(text, c); i >= 0 {
		return i
	}
	return len(text)
}

// Split appends the fields of a row. Those with doubled quotes are rewritten at the end of scratch. After an error,
// the last field is the bad one, as written.
func (d *Dialect) Split(fields []Field, scratch *[]byte, row []byte) ([]Field, error) {
	quoteSize, delimiterSize := format.MarkSize(d.quote), format.MarkSize(d.Delimiter)
	for {
		for len(row) > 0 && d.isPadding(row[0]) {
			row = row[1:]
		}
		var end int
		if !format.StartsWithMark(row, d.quote) {
			end = format.IndexMark(row, d.Delimiter)
			text := row[:end]
			if !d.KeepSpaces {
				text = value.TrimSpace(text)
			}
			fields = append(fields, Field{Text: text})
		} else {
			closed := d.afterClosingQuote(row, 0)
			if closed < 0 {
				return append(fields, Field{Text: row}), errors.New("expected a closing quote")
			}
			end = closed + format.IndexMark(row[closed:], d.Delimiter)
			if len(value.TrimSpace(row[closed:end])) > 0 {
				return append(fields, Field{Text: row[:end]}), d.textAfterQuote(row[:closed])
			}
			fields = append(fields, Field{Text: d.unescapeQuotes(scratch, row[quoteSize:closed-quoteSize]), Quoted: true})
		}
		if end == len(row) {
			return fields, nil
		}
		row = row[end+delimiterSize:]
	}
}

func (d *Dialect) textAfterQuote(quoted []byte) error {
	if lines := format.CountLines(quoted, d.LineEnd); lines > 0 {
		return fmt.Errorf("expected a closing quote: the field runs on over %d lines, to a quote that is followed by text", lines+1)
	}
	return errors.New(`expected the field to end at its closing quote; write a quote inside quotes as "", ` +
		`or give --backslash-escapes if it is written \", or --quote none if quotes mean nothing`)
}

// unescapeQuotes rewrites the inside of a quoted field at the end of scratch, if it has any escape.
func (d *Dialect) unescapeQuotes(scratch *[]byte, text []byte) []byte {
	if format.IndexMark(text, d.quote) == len(text) && (!d.backslash || bytes.IndexByte(text, '\\') < 0) {
		return text
	}
	start := len(*scratch)
	for i := 0; i < len(text); i++ {
		switch size := format.MarkSize(d.quote); {
		case i+size < len(text) && format.StartsWithMark(text[i:], d.quote):
			i += size
		case d.backslash && text[i] == '\\' && (format.StartsWithMark(text[i+1:], d.quote) || format.StartsWithMark(text[i+1:], '\\')):
			i++
		}
		*scratch = append(*scratch, text[i])
	}
	return (*scratch)[start:]
}

// Names returns the fields of a line of the head, or nil if its quoting is bad.
func (d *Dialect) Names(line []byte) []string {
	trimming := *d
	trimming.KeepSpaces = false
	fields, err := trimming.Split(nil, new([]byte), line)
	if err != nil {
		return nil
	}
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = string(value.TrimSpace(f.Text))
	}
	return names
}

// FilledFields counts the fields of a line of the head that are not empty.
func (d *Dialect) FilledFields(line []byte) int { return CountFilled(d.Names(line)) }

// CountFilled counts the names that are not empty.
func CountFilled(names []string) int {
	return len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" }))
}

// AllEmpty reports whether the fields hold nothing but spaces outside quotes.
func AllEmpty(fields []Field) bool {
	for _, f := range fields {
		if len(f.Text) > 0 && (f.Quoted || len(value.TrimSpace(f.Text)) > 0) {
			return false
		}
	}
	return true
}
