package lists

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"unicode"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/parsers"
)

// InspectEdgeList is a format.InspectFunc.
func InspectEdgeList(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := csv.ReadHead(ctx, src, format.HeadOptions{Percents: true})
	if err != nil {
		return format.Layout{}, err
	}
	e := splitEdgeList(h, src.Options)
	e.header, err = skipListHeader(h.Head, e.Delimiter, func(line, header []byte) bool {
		width := len(e.values(line))
		return width == 2 || width == len(e.values(header))
	})
	if err != nil {
		return format.Layout{}, err
	}
	if err := readBanner(h.Head, src.Options.Undirected); err != nil {
		return format.Layout{}, err
	}
	if err := e.checkEnds(h.Head); err != nil {
		return format.Layout{}, err
	}
	values, err := e.findValues(h.Head, src.Options.EdgeColumns)
	if err != nil {
		return format.Layout{}, err
	}
	e.columns = values.cells
	e.noticeGuesses(h.Head, src.Options)
	return format.Layout{
		Format: parsers.EdgeList, Grammar: e, Body: h.Body,
		Edges: true, Creates: true, Columns: values.columns, Mapping: values.mapping,
	}, nil
}

// values returns the fields of a line of the head, less the empty ones at its end.
func (e *edgeList) values(line []byte) (values []string) {
	fields, err := e.splitLine(nil, new([]byte), line)
	if err != nil {
		return nil
	}
	for i, f := range fields {
		if !csv.AllEmpty(fields[i:]) {
			values = append(values, string(f.Text))
		}
	}
	return values
}

// checkEnds refuses a header that has the source and the target elsewhere than first, after any unnamed columns.
func (e *edgeList) checkEnds(h *format.Head) error {
	const advice = "expected the source and the target as the first named columns; a mapping in a --job file takes them in any order"
	if names := e.values(e.header); len(names) > 0 {
		e.unnamed = countUnnamed(names)
		if len(names) > e.unnamed+1 && names[e.unnamed+1] == "" {
			return h.Errorf(h.HeaderLine(), "header: found %s, %s", format.Show(e.header), advice)
		}
		return nil
	}
	if len(h.Lines) == 0 {
		return nil
	}
	names := e.values(h.Lines[0].Text)
	for i := 2; i < len(names); i++ {
		if header, _ := isListHeader([]byte(names[i-1]+" "+names[i]), ' '); header {
			return h.Errorf(h.Lines[0].Start.Line, "header: found %s, %s; a title starts with #", format.Show(h.Lines[0].Text), advice)
		}
	}
	return nil
}

func countUnnamed(names []string) int {
	return max(slices.IndexFunc(names, func(name string) bool { return name != "" }), 0)
}

// findValues names the values after the target: by the option, a header, a header in a comment as SNAP writes it, or
// a single one as a weight.
func (e *edgeList) findValues(h *format.Head, option []string) (values edgeValues, err error) {
	width := e.commonWidth(h)
	commented := e.headerInComment(h)
	if e.header == nil && len(commented) == width {
		e.unnamed = countUnnamed(commented) // the first column is called #
	}
	ends := e.unnamed + 2
	switch header := e.values(e.header); {
	case len(option) > 0:
		return valuesFromOption(option)
	case len(header) >= ends:
		values, err = nameValues(header[ends:], "the header")
	case len(commented) > ends && len(commented) == width:
		values, err = nameValues(commented[ends:], "the comment")
	case width == ends+1:
		values, err = valuesFromOption([]string{"weight"})
		values.mapping = "the third column is loaded as weight; --edge-columns gives it another name or type"
	}
	if err != nil {
		return values, h.Errorf(h.HeaderLine(), "%w", err)
	}
	return values, nil
}

// commonWidth returns the number of values that all records of the head have, or -1 if there is none.
func (e *edgeList) commonWidth(h *format.Head) int {
	common := -1
	for i, line := range h.Lines {
		mayBeCut := !h.Whole && i == len(h.Lines)-1
		if line.Start.Offset < h.Start.Offset || mayBeCut && common >= 0 {
			continue
		}
		width := len(e.values(line.Text))
		if common >= 0 && width != common {
			return -1
		}
		common = width
	}
	return common
}

// headerInComment returns the names in the last comment above the records, if that is a header.
func (e *edgeList) headerInComment(h *format.Head) []string {
	if len(h.Comments) == 0 {
		return nil
	}
	line := bytes.TrimLeft(h.Comments[len(h.Comments)-1].Text, "#% \t")
	if header, reversed := isListHeader(line, e.Delimiter); header && !reversed {
		return e.values(line)
	}
	return nil
}

// noticeGuesses tells where the head could also be read in another way.
func (e *edgeList) noticeGuesses(h *format.Head, opt parsers.Options) {
	if e.header == nil && startsWithWordsAboveNumbers(h.Lines) {
		h.Noticef(h.Start.Line, "%s is read as an edge; if it is a header or a title, start it with #", format.Show(h.Lines[0].Text))
	}
	if slices.ContainsFunc(h.Lines, e.hasHashTarget) {
		h.Noticef(h.Start.Line, "some targets start with #, but a line that starts with # is a comment; put such a source in quotes")
	}
	if e.header == nil && opt.Delimiter == "" && e.Delimiter > ' ' && !slices.ContainsFunc(h.Lines, e.isUnspaced) {
		h.Noticef(h.Start.Line, "lines are split at %q; if white space separates the keys, say so with --delimiter space", e.Delimiter)
	}
}

func startsWithWordsAboveNumbers(lines []format.Line) bool {
	hasLetters := func(line format.Line) bool { return bytes.ContainsFunc(line.Text, unicode.IsLetter) }
	return len(lines) > 1 && hasLetters(lines[0]) && !slices.ContainsFunc(lines[1:], hasLetters)
}

func (e *edgeList) hasHashTarget(line format.Line) bool {
	values := e.values(line.Text)
	return len(values) > 1 && strings.HasPrefix(values[1], "#") && !bytes.Contains(line.Text, []byte(`"#`))
}

// isUnspaced reports whether a line's fields have white space only inside quotes.
func (e *edgeList) isUnspaced(line format.Line) bool {
	fields, _ := e.splitLine(nil, new([]byte), line.Text) // a bad line is reported when it is parsed
	return !slices.ContainsFunc(fields, func(f csv.Field) bool { return !f.Quoted && bytes.ContainsAny(f.Text, " \t") })
}
