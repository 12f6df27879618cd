package format

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"
)

// dialect is how a file separates lines and fields.
//
// Quoting follows RFC 4180. A quote opens a field only at its start, after any spaces; anywhere else it is text.
type dialect struct {
	eol        byte
	delimiter  byte
	quote      byte
	backslash  bool // inside quotes, it escapes a quote or a backslash
	keepSpaces bool // those around an unquoted field belong to it, and a quote after them is text
	transcoded bool
	percents   bool // % starts a comment in a list, as # does
}

// field is one field of a row, without its quotes or the spaces around it.
type field struct {
	text   []byte
	quoted bool
}

var errUnclosedQuote = errors.New("a quote opened in this record is not closed")

func (d *dialect) validText(text []byte) bool {
	return utf8.Valid(text) && !(d.transcoded && bytes.Contains(text, []byte("\ufffd")))
}

func (d *dialect) countLines(text []byte) int64 { return int64(bytes.Count(text, []byte{d.eol})) }

// cutLine splits text after its first line.
func (d *dialect) cutLine(text []byte) (line, rest []byte) {
	if end := bytes.IndexByte(text, d.eol); end >= 0 {
		return trimLine(text[:end]), text[end+1:]
	}
	return trimLine(text), nil
}

// trimLine removes what is left of a line end, and the byte-order mark that joining files leaves at a line's start.
func trimLine(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] == '\r' || line[len(line)-1] == '\n') {
		line = line[:len(line)-1]
	}
	for len(line) > 0 && (line[0] == '\r' || line[0] == '\n') {
		line = line[1:]
	}
	if len(line) >= len(byteOrderMark) && string(line[:len(byteOrderMark)]) == byteOrderMark {
		return line[len(byteOrderMark):]
	}
	return line
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

func trimSpace(text []byte) []byte {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func (d *dialect) isPadding(c byte) bool { return isSpace(c) && c != d.delimiter && !d.keepSpaces }

// afterQuote returns where unquoted text goes on after the quote at text[at], or -1 if that opens a field which
// is not closed. text starts at a record.
func (d *dialect) afterQuote(text []byte, at int) int {
	before := at
	for before > 0 && d.isPadding(text[before-1]) {
		before--
	}
	if before > 0 && text[before-1] != d.delimiter && text[before-1] != d.eol {
		return at + 1
	}
	return d.afterClosingQuote(text, at)
}

func (d *dialect) afterClosingQuote(text []byte, opening int) int {
	for at := opening + 1; ; {
		i := bytes.IndexByte(text[at:], d.quote)
		if i < 0 {
			return -1
		}
		escaped := d.backslash && (i-len(bytes.TrimRight(text[at:at+i], `\`)))%2 == 1
		switch at += i + 1; {
		case escaped:
		case at == len(text) || text[at] != d.quote:
			return at
		default:
			at++
		}
	}
}

// wholeRows returns the length of the rows at the start of text that have their line end, and whether text ends
// inside quotes.
func (d *dialect) wholeRows(text []byte) (n int, open bool) {
	var from, to int // the last stretch outside quotes that holds a line end
	at := 0
	for at >= 0 {
		quote := at + indexOrLen(text[at:], d.quote)
		if bytes.IndexByte(text[at:quote], d.eol) >= 0 {
			from, to = at, quote
		}
		if quote == len(text) {
			break
		}
		at = d.afterQuote(text, quote)
	}
	return from + bytes.LastIndexByte(text[from:to], d.eol) + 1, at < 0
}

// cutRow splits text after its first row, which may span lines, and counts those.
func (d *dialect) cutRow(text []byte) (row, rest []byte, lines int64) {
	end := indexOrLen(text, d.eol)
	lines = 1
	for at := 0; ; {
		quote := bytes.IndexByte(text[at:end], d.quote)
		if quote < 0 {
			return trimLine(text[:end]), text[min(end+1, len(text)):], lines
		}
		if at = d.afterQuote(text, at+quote); at < 0 {
			at = len(text)
		}
		if at > end {
			lines += d.countLines(text[end:at])
			end = at + indexOrLen(text[at:], d.eol)
		}
	}
}

func indexOrLen(text []byte, c byte) int {
	if i := bytes.IndexByte(text, c); i >= 0 {
		return i
	}
	return len(text)
}

// split appends the fields of a row. Those with doubled quotes are rewritten at the end of scratch. After an error,
// the last field is the bad one, as written.
func (d *dialect) split(fields []field, scratch *[]byte, row []byte) ([]field, error) {
	for {
		for len(row) > 0 && d.isPadding(row[0]) {
			row = row[1:]
		}
		var end int
		if len(row) == 0 || row[0] != d.quote {
			end = indexOrLen(row, d.delimiter)
			text := row[:end]
			if !d.keepSpaces {
				text = trimSpace(text)
			}
			fields = append(fields, field{text: text})
		} else {
			closed := d.afterClosingQuote(row, 0)
			if closed < 0 {
				return append(fields, field{text: row}), errors.New("expected a closing quote")
			}
			end = closed + indexOrLen(row[closed:], d.delimiter)
			if len(trimSpace(row[closed:end])) > 0 {
				return append(fields, field{text: row[:end]}), d.textAfterQuote(row[:closed])
			}
			fields = append(fields, field{text: d.unescapeQuotes(scratch, row[1:closed-1]), quoted: true})
		}
		if end == len(row) {
			return fields, nil
		}
		row = row[end+1:]
	}
}

func (d *dialect) textAfterQuote(quoted []byte) error {
	if lines := d.countLines(quoted); lines > 0 {
		return fmt.Errorf("expected a closing quote: the field runs on over %d lines, to a quote that is followed by text", lines+1)
	}
	return errors.New(`expected the field to end at its closing quote; write a quote inside quotes as "", ` +
		`or give --backslash-escapes if it is written \", or --quote none if quotes mean nothing`)
}

// unescapeQuotes rewrites the inside of a quoted field at the end of scratch, if it has any escape.
func (d *dialect) unescapeQuotes(scratch *[]byte, text []byte) []byte {
	if bytes.IndexByte(text, d.quote) < 0 && (!d.backslash || bytes.IndexByte(text, '\\') < 0) {
		return text
	}
	start := len(*scratch)
	for i := 0; i < len(text); i++ {
		if i+1 < len(text) && (text[i] == d.quote || d.backslash && text[i] == '\\' && (text[i+1] == d.quote || text[i+1] == '\\')) {
			i++
		}
		*scratch = append(*scratch, text[i])
	}
	return (*scratch)[start:]
}

// names returns the fields of a line of the head, or nil if its quoting is bad.
func (d *dialect) names(line []byte) []string {
	trimming := *d
	trimming.keepSpaces = false
	fields, err := trimming.split(nil, new([]byte), line)
	if err != nil {
		return nil
	}
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = string(trimSpace(f.text))
	}
	return names
}

func allEmpty(fields []field) bool {
	for _, f := range fields {
		if len(f.text) > 0 && (f.quoted || len(trimSpace(f.text)) > 0) {
			return false
		}
	}
	return true
}
