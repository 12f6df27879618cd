package lists

import (
	"bytes"
	"regexp"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/value"
	"jgload/parsers"
)

// These match a third column that is a number with a decimal comma.
var (
	decimalAfterSemicolons = regexp.MustCompile(`^[^,]+;[^,]+;\s*[-+]?\d+,\d`)
	decimalAfterSpaces     = regexp.MustCompile(`^\s*[^,\s]+\s[^,]*[^,\s]\s+[-+]?\d+,\d`)
	decimalAfterTwoWords   = regexp.MustCompile(`^\s*[^,\s]+ +[^,\s]+ +[-+]?\d+,\d+\s*$`)
)

// splitEdgeList returns the grammar whose delimiter splits the most lines of the head.
func splitEdgeList(h *csv.Head, opt parsers.Options) (e *edgeList) {
	isOtherLine := func(line format.Line) bool {
		return (h.Whole || h.HasEnd(line)) && !decimalAfterTwoWords.Match(line.Text)
	}
	hasDecimals := opt.DecimalComma || !slices.ContainsFunc(h.Lines, isOtherLine)
	best := -1
	for _, delimiter := range edgeListDelimiters(h.Head, opt) {
		candidate := newEdgeList(h, delimiter)
		score := 0
		for _, line := range h.Lines {
			isDecimal := delimiter == ',' &&
				(decimalAfterSemicolons.Match(line.Text) || hasDecimals && decimalAfterSpaces.Match(line.Text))
			if fields, _ := candidate.splitLine(nil, new([]byte), line.Text); len(fields) > 1 && !isDecimal {
				score++
			}
		}
		if score > best || score == 0 && best == 0 && delimiter == ' ' {
			e, best = candidate, score
		}
	}
	return e
}

// edgeListDelimiters returns the candidates in the order in which they win a tie. White space wins one only if it
// includes a tab: "New York,Boston" has two fields, and so has "a,b<tab>c".
func edgeListDelimiters(h *format.Head, opt parsers.Options) []rune {
	switch {
	case opt.Delimiter != "":
		return h.Delimiters
	case isSplitByTabsAlone(h):
		return []rune{'\t'}
	case len(h.Lines) > 0 && bytes.IndexByte(value.TrimSpace(h.Lines[0].Text), '\t') >= 0:
		return []rune(" ,;|")
	case opt.DecimalComma:
		return []rune(";|, ")
	}
	return []rune(",;| ")
}

var (
	spacedWords = regexp.MustCompile(`\pL\S* +\S*\pL`)
	spacedName  = regexp.MustCompile(`\pL\S* +\S|\S +\S*\pL`) // also Route 66
)

// isSplitByTabsAlone says whether each line has fields that tabs separate, and splitting at all white space would
// move them: some are like "New York", or the header's first is empty.
func isSplitByTabsAlone(h *format.Head) bool {
	tabs := func(line []byte) int { return bytes.Count(value.TrimSpace(line), []byte{'\t'}) }
	lines := h.Lines
	spaced := spacedWords
	found := false
	if !h.Whole && len(lines) > 1 {
		lines = lines[:len(lines)-1] // it may be cut short
	}
	if i := slices.IndexFunc(lines[:min(len(lines), format.MaxTitleLines+1)], func(line format.Line) bool {
		header, _ := isListHeader(line.Text, '\t')
		return header && tabs(line.Text) > 0
	}); i >= 0 {
		header := lines[i].Text
		lines = lines[i+1:]
		spaced = spacedName
		found = header[0] == '\t' && len(lines) > 0 && tabs(lines[0].Text) > 1 && lines[0].Text[0] != '\t'
	}
	for _, line := range lines {
		if tabs(line.Text) == 0 || bytes.Contains(line.Text, []byte(" # ")) || bytes.Contains(line.Text, []byte("\t# ")) {
			return false
		}
		found = found || spaced.Match(line.Text) || tabs(line.Text) > 1 && spacedName.Match(line.Text)
	}
	return found
}
