package format

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// edgeList is the grammar of "source target", one edge a line.
type edgeList struct {
	*words
	delimited bool // fields are split as in CSV, rather than at any white space
	header    []byte
	unnamed   int // the columns before the source, such as the row numbers of pandas and R
	columns   edgeColumns
}

func newEdgeList(d dialect, delimiter byte) *edgeList {
	d.delimiter = delimiter
	return &edgeList{words: newWords(d), delimited: delimiter != ' '}
}

func (f *File) inspectEdgeList(h *head) error {
	f.Edges = true
	e, p := f.splitEdgeList(h), &parser{layout: &layout{}, valid: true}
	f.dialect, f.grammar = e.dialect, e
	var err error
	e.header, err = f.skipListHeader(h, func(line, header []byte) bool {
		width := len(e.values(line))
		return width == 2 || width == len(e.values(header))
	})
	if err != nil {
		return err
	}
	if err := f.readBanner(h); err != nil {
		return err
	}
	if err := e.checkEnds(f, h); err != nil {
		return err
	}
	if err := e.findColumns(f, h); err != nil {
		return err
	}
	if e.header == nil && h.startsWithWordsAboveNumbers() {
		f.noticef(f.start.line, "%s is read as an edge; if it is a header or a title, start it with #", show(h.lines[0].text))
	}
	if slices.ContainsFunc(h.lines, func(line headLine) bool { return e.hasHashTarget(line.text) }) {
		f.noticef(f.start.line, "some targets start with #, but a line that starts with # is a comment; put such a source in quotes")
	}
	unspaced := func(line headLine) bool {
		_ = e.splitLine(p, line.text) // a bad line is reported when it is parsed
		return !slices.ContainsFunc(p.fields, func(f field) bool { return !f.quoted && bytes.ContainsAny(f.text, " \t") })
	}
	if e.header == nil && f.options.Delimiter == "" && e.delimiter > ' ' && !slices.ContainsFunc(h.lines, unspaced) {
		f.noticef(f.start.line, "lines are split at %q; if white space separates the keys, say so with --delimiter space", e.delimiter)
	}
	return nil
}

// values returns the fields of a line of the head, less the empty ones at its end.
func (e *edgeList) values(line []byte) (values []string) {
	p := &parser{layout: &layout{}, valid: true}
	if e.splitLine(p, line) != nil {
		return nil
	}
	for i, f := range p.fields {
		if !allEmpty(p.fields[i:]) {
			values = append(values, string(f.text))
		}
	}
	return values
}

func (e *edgeList) hasHashTarget(line []byte) bool {
	values := e.values(line)
	return len(values) > 1 && strings.HasPrefix(values[1], "#") && !bytes.Contains(line, []byte(`"#`))
}

// checkEnds refuses a header that has the source and the target elsewhere than first, after any unnamed columns.
func (e *edgeList) checkEnds(f *File, h *head) error {
	const advice = "expected the source and the target as the first named columns; a mapping in a --job file takes them in any order"
	if names := e.values(e.header); len(names) > 0 {
		if e.unnamed = countUnnamed(names); len(names) > e.unnamed+1 && names[e.unnamed+1] == "" {
			return f.errorf(f.start.line-1, "header: found %s, %s", show(e.header), advice)
		}
	} else if len(h.lines) > 0 {
		names := e.values(h.lines[0].text)
		for i := 2; i < len(names); i++ {
			if header, _ := isListHeader([]byte(names[i-1]+" "+names[i]), ' '); header {
				return f.errorf(h.lines[0].start.line, "header: found %s, %s; a title starts with #", show(h.lines[0].text), advice)
			}
		}
	}
	return nil
}

func countUnnamed(names []string) int {
	return max(slices.IndexFunc(names, func(name string) bool { return name != "" }), 0)
}

// findColumns names the values after the target: by the option, a header, a header in a comment as SNAP writes it, or
// a single one as a weight.
func (e *edgeList) findColumns(f *File, h *head) (err error) {
	widths := map[int]bool{}
	for i, line := range h.lines {
		if line.start.offset >= f.start.offset && (h.whole || i < len(h.lines)-1 || len(widths) == 0) {
			widths[len(e.values(line.text))] = true
		}
	}
	var commented []string
	if len(h.comments) > 0 {
		line := bytes.TrimLeft(h.comments[len(h.comments)-1].text, "#% \t")
		if header, reversed := isListHeader(line, e.delimiter); header && !reversed {
			commented = e.values(line)
		}
	}
	if e.header == nil && widths[len(commented)] && len(widths) == 1 {
		e.unnamed = countUnnamed(commented) // the first column is called #
	}
	ends := e.unnamed + 2
	names, origin := f.options.EdgeColumns, "--edge-columns"
	switch header := e.values(e.header); {
	case len(names) > 0:
		if e.columns, err = f.nameEdgeColumns(names, origin); err != nil {
			return usagef("%v", err)
		}
		return nil
	case len(header) >= ends:
		names, origin = header[ends:], "the header"
	case len(commented) > ends && widths[len(commented)] && len(widths) == 1:
		names, origin = commented[ends:], "the comment"
	case widths[ends+1] && len(widths) == 1:
		e.columns, _ = f.nameEdgeColumns([]string{"weight"}, origin)
		f.Mapping = "the third column is loaded as weight; --edge-columns gives it another name or type"
		return nil
	}
	if e.columns, err = f.nameEdgeColumns(names, origin); err != nil {
		return &Error{File: f.Path, Line: max(f.start.line-1, 1), Err: err}
	}
	return nil
}

func (h *head) startsWithWordsAboveNumbers() bool {
	hasLetters := func(line headLine) bool { return bytes.ContainsFunc(line.text, unicode.IsLetter) }
	return len(h.lines) > 1 && hasLetters(h.lines[0]) && !slices.ContainsFunc(h.lines[1:], hasLetters)
}

func (e *edgeList) cut(text []byte) (int, []byte) { return bytes.LastIndexByte(text, e.eol) + 1, nil }
func (e *edgeList) checkEnd([]byte) error         { return nil }

func (e *edgeList) parse(p *parser, text []byte) {
	r := &p.record
	r.Kind, r.Label = Edge, p.edgeLabel
	integers := isInteger(p.keyType) && len(p.null) == 0 && e.columns == nil && e.unnamed == 0
	var previous []byte // the source of the previous record, if that was good
	for ; len(text) > 0; p.line++ {
		r.Text, text = e.cutLine(text)
		r.Line, r.Err = p.line, nil
		var source []byte
		if integers {
			source = e.parseIntegers(p, r.Text)
		}
		if source == nil {
			if e.isComment(r.Text) || bytes.Equal(r.Text, e.header) {
				continue
			}
			p.scratch = p.scratch[:0]
			r.Err = e.splitLine(p, r.Text)
			if r.Err == nil && allEmpty(p.fields) {
				continue
			}
			if r.Err == nil {
				if e.unnamed > 0 {
					p.fields = slices.Delete(p.fields, 0, min(e.unnamed, len(p.fields)))
				}
				r.Err = e.parseFields(p)
			}
			if r.Err == nil && !p.fields[0].quoted { // a quoted one may be in scratch, which is reused
				source = p.fields[0].text
			}
		}
		r.SameFrom, previous = source != nil && bytes.Equal(source, previous), source
		p.yield(r)
	}
}

// parseIntegers is a short cut for two plain numbers. It returns the text of the first, or nil if it gives up.
func (e *edgeList) parseIntegers(p *parser, line []byte) []byte {
	from, end := leadingDigits(line)
	if end == 0 || end == len(line) || line[end] != e.delimiter && (e.delimited || line[end] != '\t') {
		return nil
	}
	to, size := leadingDigits(line[end+1:])
	if size == 0 || end+1+size != len(line) || max(from, to) > maxInteger[p.keyType] {
		return nil
	}
	reset(&p.record.From.Key, p.keyType).Int = from
	reset(&p.record.To.Key, p.keyType).Int = to
	return line[:end]
}

// splitLine sets p.fields.
func (e *edgeList) splitLine(p *parser, line []byte) (err error) {
	p.fields = p.fields[:0]
	if e.delimited {
		if p.fields, err = e.dialect.split(p.fields, &p.scratch, line); err != nil {
			last := len(p.fields) - 1
			return e.fieldError(last-e.unnamed, p.fields[last].text, err)
		}
		return nil
	}
	for w := e.next(line, 0); !w.empty(); w = e.next(line, w.end) {
		text := w.in(line)
		if w.unusual {
			if text, err = e.unquote(text); err != nil {
				return e.fieldError(len(p.fields)-e.unnamed, w.in(line), err)
			}
		}
		p.fields = append(p.fields, field{text: text})
	}
	return nil
}

func (e *edgeList) parseFields(p *parser) error {
	r := &p.record
	if len(p.fields) < 2 {
		return fmt.Errorf("column %d (target): found only %s, expected a source and a target; name an unusual delimiter with --delimiter", e.unnamed+2, show(r.Text))
	}
	if len(p.fields) < 2+len(e.columns) {
		return fmt.Errorf("column %d (%s): found only %s, expected %d fields",
			e.unnamed+len(p.fields)+1, e.columns[len(p.fields)-2].name, show(r.Text), e.unnamed+2+len(e.columns))
	}
	r.Label, r.Properties = p.edgeLabel, r.Properties[:0]
	for i, f := range p.fields {
		var err error
		switch {
		case !p.valid && !p.validText(f.text):
			err = errEncoding
		case i == 0:
			err = p.parseKey(&r.From.Key, f.text)
		case i == 1:
			err = p.parseKey(&r.To.Key, f.text)
		case i-2 < len(e.columns):
			err = e.columns.parse(p, i-2, f.text)
		case len(f.text) > 0:
			err = errSurplusColumn
		}
		if err != nil {
			return e.fieldError(i, f.text, err)
		}
	}
	return nil
}

var errSurplusColumn = errors.New("expected no further value; name those after the target with --edge-columns, " +
	"such as weight,time:Long; if keys hold spaces, name the --delimiter")

// fieldError takes an index that is 0 for the source.
func (e *edgeList) fieldError(index int, value []byte, cause error) error {
	name := []string{"unnamed", "source", "target", "surplus"}[max(min(index, 2), -1)+1]
	if index >= 2 && index-2 < len(e.columns) {
		name = e.columns[index-2].name
	}
	return columnError(e.unnamed+index, name, value, cause)
}
