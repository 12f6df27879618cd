package lists

import (
	"bytes"
	"errors"
	"fmt"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/parsers"
)

// edgeList is the grammar of "source target", one edge a line.
type edgeList struct {
	*words
	banner
	delimited bool // fields are split as in CSV and may span lines, rather than at any white space
	header    []byte
	unnamed   int // the columns before the source, such as the row numbers of pandas and R
	columns   edgeColumns
	ragged    bool // some rows of the head end early

	numberKeys      bool // those of the head are all numbers
	hasHashTargets  bool // some in the head start with #
	hashLinesOfHead hashLines
}

func newEdgeList(h *csv.Head, delimiter rune) *edgeList {
	d := h.Dialect
	d.Delimiter = delimiter
	return &edgeList{words: newWords(d, h.Percents), delimited: delimiter != ' '}
}

func (e *edgeList) Cut(text []byte) (int, []byte) {
	if !e.delimited {
		return e.words.Cut(text)
	}
	n, _ := e.WholeRows(text) // a quote may close in the text to come
	return n, nil
}

// CheckEnd refuses a last line that has no line end, and lacks values that the lines of the head all have.
func (e *edgeList) CheckEnd(text []byte) error {
	if _, err := e.WholeRows(text); err != nil && e.delimited {
		return err
	}
	if e.ragged || len(text) >= format.MaxRecordSize {
		return nil
	}
	line := format.TrimLine(text)
	fields, _ := e.splitLine(nil, new([]byte), line) // a bad line is reported when it is parsed
	if values := len(fields) - e.unnamed - 2; values >= 0 && values < len(e.columns) && !e.isComment(line) {
		return fmt.Errorf("the file ends before the %s of this line, so it may have been cut off; if it is whole, end it with a line break",
			e.columns[values].Name)
	}
	return nil
}

// cutRow splits text after its first row, and counts the lines of that.
func (e *edgeList) cutRow(text []byte) (row, rest []byte, lines int64) {
	if e.delimited {
		return e.CutRow(text)
	}
	row, rest = format.CutLine(text, e.LineEnd)
	return row, rest, 1
}

func (e *edgeList) Parse(p *format.Parser, text []byte) {
	r := &p.Record
	r.Kind = parsers.Edge
	r.Label = p.EdgeLabel
	buffer := format.Buffers[[]csv.Field](p)
	integers := value.IsInteger(p.KeyType) && !e.isWide && len(p.Null) == 0 && e.columns == nil && e.unnamed == 0 &&
		(e.numbering == nil || !e.numbering.isBipartite())
	spansLines := e.delimited && e.HasQuote(text)
	var previous []byte // the source of the previous record, if that was good
	for ; len(text) > 0; p.Line++ {
		r.Line = p.Line
		if spansLines {
			var lines int64
			r.Text, text, lines = e.CutRow(text)
			p.Line += lines - 1
		} else {
			r.Text, text = format.CutLine(text, e.LineEnd)
		}
		r.Err = nil
		var source []byte
		if integers {
			source = e.parseIntegers(p, r.Text)
		}
		if source == nil {
			if e.isComment(r.Text) && r.Line == p.Line || bytes.Equal(r.Text, e.header) {
				continue
			}
			p.Scratch = p.Scratch[:0]
			*buffer, r.Err = e.splitLine((*buffer)[:0], &p.Scratch, r.Text)
			if r.Line != p.Line && e.isComment(r.Text) {
				r.Err = errors.New("expected a comment to close its quotes on its own line")
			}
			if r.Err == nil && csv.AllEmpty(*buffer) {
				continue
			}
			fields := (*buffer)[min(e.unnamed, len(*buffer)):]
			if r.Err == nil {
				r.Err = e.parseFields(p, fields)
			}
			if r.Err == nil && !fields[0].Quoted { // a quoted one may be in scratch, which is reused
				source = fields[0].Text
			}
		}
		r.SameFrom = source != nil && bytes.Equal(source, previous)
		previous = source
		p.Yield(r)
	}
}

// parseIntegers is a short cut for two plain numbers. It returns the text of the first, or nil if it gives up.
func (e *edgeList) parseIntegers(p *format.Parser, line []byte) []byte {
	from, end := value.LeadingDigits(line)
	if end == 0 || end == len(line) || line[end] != byte(e.Delimiter) && (e.delimited || line[end] != '\t') {
		return nil
	}
	to, size := value.LeadingDigits(line[end+1:])
	if size == 0 || end+1+size != len(line) || max(from, to) > value.MaxInteger[p.KeyType] {
		return nil
	}
	if n := e.numbering; n != nil && !(n.sides[0].has(from) && n.sides[1].has(to)) {
		return nil
	}
	value.Reset(&p.Record.From.Key, p.KeyType).Int = from
	value.Reset(&p.Record.To.Key, p.KeyType).Int = to
	return line[:end]
}

// splitLine appends the fields of a line, as far as they are good.
func (e *edgeList) splitLine(fields []csv.Field, scratch *[]byte, line []byte) (_ []csv.Field, err error) {
	if e.delimited {
		fields, err = e.Split(fields, scratch, line)
		if err != nil {
			last := len(fields) - 1
			return fields, e.fieldError(last-e.unnamed, fields[last].Text, err)
		}
		return fields, nil
	}
	for w := e.next(line, 0); !w.empty(); w = e.next(line, w.end) {
		text := w.in(line)
		if w.unusual {
			text, err = e.unquote(text)
		}
		if err != nil {
			return fields, e.fieldError(len(fields)-e.unnamed, w.in(line), err)
		}
		fields = append(fields, csv.Field{Text: text})
	}
	return fields, nil
}

func (e *edgeList) parseFields(p *format.Parser, fields []csv.Field) error {
	r := &p.Record
	if len(fields) < 2 {
		return fmt.Errorf("column %d (target): found only %s, expected a source and a target; "+
			"name an unusual delimiter with --delimiter", e.unnamed+2, format.Show(r.Text))
	}
	if e.needsValues && len(fields) < 2+len(e.columns) {
		return fmt.Errorf("column %d (%s): found only %s, expected %d fields",
			e.unnamed+len(fields)+1, e.columns[len(fields)-2].Name, format.Show(r.Text), e.unnamed+2+len(e.columns))
	}
	r.Label = p.EdgeLabel
	r.Properties = r.Properties[:0]
	for i, f := range fields {
		var err error
		switch {
		case !p.IsText(f.Text):
			err = format.ErrEncoding
		case i == 0:
			err = e.parseEnd(p, i, &r.From.Key, f.Text)
		case i == 1:
			err = e.parseEnd(p, i, &r.To.Key, f.Text)
		case i-2 < len(e.columns):
			err = e.columns.parse(p, i-2, f.Text)
		case len(f.Text) > 0:
			err = errSurplusColumn
		}
		if err != nil {
			return e.fieldError(i, f.Text, err)
		}
	}
	return nil
}

// parseEnd takes 0 for the source and 1 for the target.
func (e *edgeList) parseEnd(p *format.Parser, end int, key *janus.Value, text []byte) error {
	if e.numbering != nil {
		return e.numbering.sides[end].parseKey(p, key, text)
	}
	return p.ParseKey(key, text)
}

var errSurplusColumn = errors.New("expected no further value; name those after the target with --edge-columns, " +
	"such as weight,time:Long; if keys hold spaces, name the --delimiter")

// fieldError takes an index that is 0 for the source.
func (e *edgeList) fieldError(index int, value []byte, cause error) error {
	name := []string{"unnamed", "source", "target", "surplus"}[max(min(index, 2), -1)+1]
	if index >= 2 && index-2 < len(e.columns) {
		name = e.columns[index-2].Name
	}
	return format.ColumnError(e.unnamed+index, name, value, cause)
}
