package plain

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/parsers"
	"jgload/schema"
)

// Header is where a delimited file has the names of a plain table.
type Header struct {
	head *csv.Head // a copy, in the file's dialect
	line int       // among the head's Lines
}

// Recognise reports whether a file has the header of a plain table.
func Recognise(h *format.Head) bool { return FindHeader(h, parsers.Table) != nil }

// FindHeader returns nil if the file has none. An edge list or a point file may well have no header, so less passes for one there.
func FindHeader(from *format.Head, given parsers.Format) *Header {
	h := joinedCopy(from)
	isSure, mayBe := isHeader, mayBeHeader
	switch {
	case given == parsers.EdgeList && h.Delimiters[0] == ' ', h.StartsWith("<", "{"):
		return nil
	case given == parsers.EdgeList:
		isSure, mayBe = hasSureEnds, hasEnds
	case given == parsers.Points:
		isSure, mayBe = hasSureID, mayHaveID
	}
	if given != parsers.EdgeList {
		h.RestoreHeader(isSure)
	}
	line, d := findLine(h, isSure, mayBe)
	if line < 0 && given == parsers.Table && isSpaced(h) {
		line, d.Delimiter = 0, ' '
	}
	if line < 0 {
		return nil
	}
	h.Dialect = d
	header := &Header{head: h, line: line}
	if given == parsers.EdgeList && !isSure(header.Names()) && header.namesAreKeys() {
		return nil
	}
	return header
}

// joinedCopy returns a head whose top lines are whole rows. The original stays as it is for other formats.
func joinedCopy(from *format.Head) *csv.Head {
	own := *from
	own.Lines = slices.Clone(from.Lines)
	h := csv.NewHead(&own)
	h.JoinQuotedLines()
	return h
}

// Names returns those of the columns.
func (h *Header) Names() []string { return h.head.Dialect.Names(h.head.Lines[h.line].Text) }

// HasUsualNames reports whether the names can only be a header.
func (h *Header) HasUsualNames() bool { return isHeader(h.Names()) }

// IsFirstLine reports whether only comments are above the header.
func (h *Header) IsFirstLine() bool { return h.line == 0 }

// findLine takes names that a record could have too for a header only in the first line that has several.
func findLine(h *csv.Head, isSure, mayBe func(names []string) bool) (int, csv.Dialect) {
	sure, sureDialect := h.FindHeader(isSure)
	likely, d := h.FindHeader(mayBe)
	if likely < 0 || slices.ContainsFunc(h.Lines[:likely], func(line format.Line) bool { return d.FilledFields(line.Text) > 1 }) {
		return sure, sureDialect
	}
	isRecordBelow := sure > likely+1 && len(d.Names(h.Lines[likely].Text)) == len(d.Names(h.Lines[sure].Text)) &&
		d.FilledFields(h.Lines[likely].Text) > 1
	if sure < 0 || isRecordBelow {
		return likely, d
	}
	return sure, sureDialect
}

// isSpaced knows a table whose fields have one space between them, as R's write.table saves it.
func isSpaced(h *csv.Head) bool {
	if len(h.Delimiters) == 1 || len(h.Lines) < 2 {
		return false
	}
	d := h.Dialect
	d.Delimiter = ' '
	names := d.Names(h.Lines[0].Text)
	width := len(d.Names(h.Lines[1].Text))
	isQuoted := bytes.HasPrefix(h.Lines[0].Text, []byte(string(h.Quote)))
	differs := func(line format.Line) bool { return len(d.Names(line.Text)) != width }
	return isHeader(names) && !slices.Contains(names, "") && (width == len(names) || isQuoted && width == len(names)+1) &&
		!slices.ContainsFunc(h.Lines[1:len(h.Lines)-1], differs) && !bytes.ContainsAny(h.Lines[0].Text, ",;|\t")
}

// namesAreKeys tells a first edge such as u,v from a header, by its ends coming again.
func (h *Header) namesAreKeys() bool {
	names := h.Names()
	e := columnsOf(names).namedEnds()[0]
	return slices.ContainsFunc(h.head.Lines[h.line+1:], func(line format.Line) bool {
		row := h.head.Dialect.Names(line.Text)
		ends := []string{cell(row, e.source), cell(row, e.target)}
		return !slices.Equal(row, names) && (slices.Contains(ends, names[e.source]) || slices.Contains(ends, names[e.target]))
	})
}

func columnsOf(names []string) *columns { return newColumns(Sample{Names: names}) }

func hasSureID(names []string) bool { return len(columnsOf(names).named(idNames[0]...)) > 0 }

func mayHaveID(names []string) bool {
	c := columnsOf(names)
	hasIndex := c.isIndex(0) && csv.CountFilled(names[1:]) == len(names)-1
	hasOther := len(c.named("key", "name", "label")) > 0 && !slices.ContainsFunc(names, number.MatchString)
	return len(c.bestNamed(idNames)) > 0 || len(names) > 1 && (hasIndex || hasOther)
}

func hasEnds(names []string) bool { return len(columnsOf(names).namedEnds()) > 0 }

func hasSureEnds(names []string) bool {
	return slices.ContainsFunc(columnsOf(names).namedEnds(), func(e ends) bool { return !e.vague })
}

func isHeader(names []string) bool { return hasSureID(names) || hasSureEnds(names) }

func mayBeHeader(names []string) bool { return mayHaveID(names) || hasEnds(names) }

// start moves the body below the header. It returns the sample, and a table that has no cells yet.
func (h *Header) start(src *format.Source) (*csv.Table, Sample, error) {
	h.joinRule()
	head, line := h.head, h.head.Lines[h.line]
	head.Start = line.End
	sample := Sample{Names: h.Names(), Line: line.Start.Line, Rows: h.sampleRows(head, src.Options, format.HeadLines)}
	c := newColumns(sample)
	t, record, err := head.StartTableBelow(h.line, func(_, names []string) bool { return c.couldBeRecord(names) })
	if err != nil {
		return nil, sample, err
	}
	// Point files may be joined so that the header is not at the top.
	if record != nil && (src.Input.Format != parsers.Points || !hasDigit(cell(t.Names(record.Text), 0))) {
		return nil, sample, head.AmbiguousTitle(record)
	}
	if c.hasSecondHeader() {
		return nil, sample, head.Errorf(line.End.Line, "found %s, which looks like a second row of the header; "+
			"remove it, or if it is a record, move it further down", format.Show([]byte(strings.Join(sample.Rows[0], string(t.Delimiter)))))
	}
	if h.lacksIndexName(t) {
		t.Header = slices.Insert(t.Header, 0, "")
		sample.Names = t.Header
	}
	return t, sample, nil
}

// rule matches the line that sqlcmd and Markdown draw below a header.
var rule = regexp.MustCompile(`^[\s,;|:+]*[-=]{2}[-=\s,;|:+]*$`)

// joinRule makes such a line a part of the header.
func (h *Header) joinRule() {
	lines := h.head.Lines[h.line:]
	if len(lines) > 1 && lines[1].Start == lines[0].End && rule.Match(lines[1].Text) {
		h.head.Noticef(lines[1].Start.Line, "skipped %s as a rule below the header", format.Show(lines[1].Text))
		lines[0].End = lines[1].End
	}
}

// lacksIndexName knows R's write.table, which quotes the names of columns and of rows, and has no name for the latter.
func (h *Header) lacksIndexName(t *csv.Table) bool {
	names, _ := t.Split(nil, new([]byte), h.head.Lines[h.line].Text)
	hasLastValue := false
	for row := range h.head.Rows(t.Dialect, format.HeadLines) {
		if len(row.Fields) != len(names)+1 || !row.Fields[0].Quoted {
			return false
		}
		hasLastValue = hasLastValue || len(row.Fields[len(names)].Text) > 0
	}
	return hasLastValue && !slices.ContainsFunc(names, func(f csv.Field) bool { return !f.Quoted })
}

// couldBeRecord is false for a title, which a spreadsheet pads with empty fields, and for the names of groups of columns.
func (c *columns) couldBeRecord(line []string) bool {
	if len(line) != len(c.Names) || csv.CountFilled(line) < 2 {
		return false
	}
	return slices.ContainsFunc(line, hasDigit) || len(wordsAboveNumbers(line, c.Rows)) == 0
}

// hasSecondHeader reports whether the first row has only types, or has words in several columns that hold numbers.
func (c *columns) hasSecondHeader() bool {
	if len(c.Rows) < 2 || slices.ContainsFunc(c.Rows[0], hasDigit) {
		return false
	}
	first := c.Rows[0]
	isNoType := func(text string) bool {
		_, ok := schema.ParseType(text)
		return !ok
	}
	words := wordsAboveNumbers(first, c.Rows[1:])
	hasKeys := slices.ContainsFunc(words, func(column int) bool { return slices.Contains(c.bestNamed(idNames), column) })
	if len(words) > 0 && !slices.ContainsFunc(first, isNoType) {
		return true
	}
	return len(c.Rows) > 2 && (hasKeys && len(words) > 1 || len(words) > 2 && len(words) == csv.CountFilled(first))
}

var number = regexp.MustCompile(`^[-+]?[\d.,]*\d[\d.,]*(?:[eE][-+]?\d+)?$`)

// wordsAboveNumbers returns the columns in which a line has text, and the rows have only numbers.
func wordsAboveNumbers(line []string, rows [][]string) (found []int) {
	below := &columns{Sample: Sample{Rows: rows}}
	for i, text := range line {
		if text != "" && below.all(i, number.MatchString) {
			found = append(found, i)
		}
	}
	return found
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }
