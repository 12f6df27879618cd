package jsontable

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
)

// maxColumnsSize bounds a file in columnForm, all of which is held to put its rows together.
const maxColumnsSize = 64 << 20

const recordsAdvice = `write an object for each row, as pandas does with to_json(orient="records")`

// column is a member of a file in columnForm.
type column struct {
	name    string
	text    []byte
	line    int64
	values  *splitter
	closing byte
}

// walkColumns makes an object of each row.
func (w *walker) walkColumns(s *splitter) error {
	columns, err := readColumns(s)
	if err != nil || len(columns) == 0 {
		return err
	}
	indexName := ""
	if columns[0].hasOwnIndex(w.body.LineEnd) {
		indexName = "index" // as reset_index calls it
		for slices.ContainsFunc(columns, func(c column) bool { return c.name == indexName }) {
			indexName += "_"
		}
	}
	for i := range columns {
		columns[i].open(w.body.LineEnd)
	}
	var row []byte
	for isFirst := true; ; isFirst = false {
		var index string
		row, index, err = appendRow(append(row[:0], '{'), columns, isFirst)
		if err != nil || len(row) == 1 {
			return err
		}
		if indexName != "" {
			quoted, _ := jsontext.AppendQuote(nil, index) // the splitter has checked it
			row = appendMember(row, indexName, quoted)
		}
		row[len(row)-1] = '}'
		if err := w.visit(anyList, columns[0].values.line, row); err != nil {
			return err
		}
	}
}

func readColumns(s *splitter) (columns []column, err error) {
	s.limit = maxColumnsSize
	size := 0
	s.take('{')
	err = s.each('}', func() error {
		name, err := s.name()
		if err != nil {
			return err
		}
		if c, _ := s.peek(); c != '{' && c != '[' {
			return s.unexpected("a value for each row, as in the members before; " + recordsAdvice)
		}
		text, line, err := s.value()
		size += len(text)
		if size > maxColumnsSize || len(columns) == format.MaxColumns {
			return fmt.Errorf("the JSON has a member for each column, and is beyond that form's limits of %d MiB and %d columns; %s",
				maxColumnsSize>>20, format.MaxColumns, recordsAdvice)
		}
		columns = append(columns, column{name: name, text: bytes.Clone(text), line: line})
		return err
	})
	return columns, err
}

func (c *column) open(lineEnd byte) {
	c.values = splitBytes(c.text[1:], lineEnd, c.line)
	c.closing = c.text[len(c.text)-1]
}

// next returns no text after the last value. The index of a value in an array is empty.
func (c *column) next(isFirst bool) (index string, text []byte, err error) {
	more, err := c.values.more(c.closing, isFirst)
	if more && c.closing == '}' {
		index, err = c.values.name()
	}
	if more && err == nil {
		text, _, err = c.values.value()
	}
	if err != nil {
		return "", nil, fmt.Errorf("column %q: %w", c.name, err)
	}
	return index, text, nil
}

// hasOwnIndex reports whether the rows are named by anything but their numbers, which would be lost.
func (c *column) hasOwnIndex(lineEnd byte) bool {
	c.open(lineEnd)
	for isFirst := true; c.closing == '}'; isFirst = false {
		index, text, _ := c.next(isFirst) // the walk meets any error again
		if text == nil {
			break
		}
		if _, err := strconv.ParseUint(index, 10, 32); err != nil {
			return true
		}
	}
	return false
}

// appendRow adds the next value of each column, and nothing after the last row.
func appendRow(row []byte, columns []column, isFirst bool) (_ []byte, rowIndex string, _ error) {
	ended := false
	for i := range columns {
		index, text, err := columns[i].next(isFirst)
		if i == 0 {
			rowIndex, ended = index, text == nil
		}
		switch {
		case err != nil:
			return nil, "", err
		case index != rowIndex || ended != (text == nil):
			return nil, "", fmt.Errorf("%q and %q look like columns, but do not have the same rows; %s",
				columns[0].name, columns[i].name, recordsAdvice)
		case !ended:
			row = appendMember(row, columns[i].name, text)
		}
	}
	return row, rowIndex, nil
}

// appendMember ends the member with a comma.
func appendMember(row []byte, name string, text []byte) []byte {
	row, _ = jsontext.AppendQuote(row, name) // the splitter has checked it
	return append(append(append(row, ':'), text...), ',')
}
