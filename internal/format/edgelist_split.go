package format

import (
	"bytes"
	"regexp"
	"slices"
)

// These match a third column that is a number with a decimal comma.
var (
	decimalAfterSemicolons = regexp.MustCompile(`^[^,]+;[^,]+;\s*[-+]?\d+,\d`)
	decimalAfterSpaces     = regexp.MustCompile(`^\s*[^,\s]+\s[^,]*[^,\s]\s+[-+]?\d+,\d`)
)

// splitEdgeList returns the grammar whose delimiter splits the most lines of the head.
func (f *File) splitEdgeList(h *head) (e *edgeList) {
	p := &parser{layout: &layout{}, valid: true}
	best := -1
	for _, delimiter := range f.edgeListDelimiters(h) {
		candidate, score := newEdgeList(f.dialect, delimiter), 0
		for _, line := range h.lines {
			isDecimal := delimiter == ',' &&
				(decimalAfterSemicolons.Match(line.text) || f.options.DecimalComma && decimalAfterSpaces.Match(line.text))
			if candidate.splitLine(p, line.text); len(p.fields) > 1 && !isDecimal {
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
func (f *File) edgeListDelimiters(h *head) []byte {
	switch {
	case f.options.Delimiter != "":
		return h.delimiters
	case h.isSplitByTabsAlone():
		return []byte{'\t'}
	case len(h.lines) > 0 && bytes.IndexByte(trimSpace(h.lines[0].text), '\t') >= 0:
		return []byte(" ,;|")
	case f.options.DecimalComma:
		return []byte(";|, ")
	}
	return []byte(",;| ")
}

var (
	spacedWords = regexp.MustCompile(`\pL\S* +\S*\pL`)
	spacedName  = regexp.MustCompile(`\pL\S* +\S|\S +\S*\pL`) // also Route 66
)

// isSplitByTabsAlone says whether each line has fields that tabs separate, and splitting at all white space would
// move them: some are like "New York", or the header's first is empty.
func (h *head) isSplitByTabsAlone() bool {
	tabs := func(line []byte) int { return bytes.Count(trimSpace(line), []byte{'\t'}) }
	lines, spaced, found := h.lines, spacedWords, false
	if !h.whole && len(lines) > 1 {
		lines = lines[:len(lines)-1] // it may be cut short
	}
	if i := slices.IndexFunc(lines[:min(len(lines), maxTitleLines+1)], func(line headLine) bool {
		header, _ := isListHeader(line.text, '\t')
		return header && tabs(line.text) > 0
	}); i >= 0 {
		header := lines[i].text
		lines, spaced = lines[i+1:], spacedName
		found = header[0] == '\t' && len(lines) > 0 && tabs(lines[0].text) > 1 && lines[0].text[0] != '\t'
	}
	for _, line := range lines {
		if tabs(line.text) == 0 || bytes.Contains(line.text, []byte(" # ")) || bytes.Contains(line.text, []byte("\t# ")) {
			return false
		}
		found = found || spaced.Match(line.text) || tabs(line.text) > 1 && spacedName.Match(line.text)
	}
	return found
}
