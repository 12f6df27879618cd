package lists

import (
	"regexp"
	"strconv"

	"jgload/internal/format"
)

// banner is what the lines above an edge list's records say about it.
type banner struct {
	name        string // of the format; empty for a list that has no banner
	numbering   *numbering
	edges       *format.Count // must be met exactly
	snap        *snapCounts
	valueNames  []string // of the values that a line may have after its target
	needsValues bool     // a line that lacks one is bad, and does not just end early
	symmetric   bool     // each edge stands for its reverse too
	negated     []int    // the values, from 0, whose sign the reverse of an edge changes
}

// readBanner may move the body's start.
func readBanner(h *format.Head, undirected bool) (b banner, err error) {
	switch {
	case isMatrixMarket(h):
		b, err = readMatrixMarket(h)
	case isKONECT(h):
		b = readKONECT(h)
	default:
		return banner{snap: readSNAP(h)}, nil
	}
	if err != nil {
		return b, err
	}
	if b.symmetric && !undirected {
		h.Noticef(firstLine(h).Start.Line, "the graph is undirected, and each edge is loaded once; --undirected loads it in both directions")
	}
	if b.numbering == nil {
		return b, nil
	}
	// Vertices that no line can mention take room like any others.
	h.PlainSize += int64(len("1234567\n")) * max(b.numbering.vertices()-h.PlainSize/2, 0)
	return b, b.numbering.checkLimit(h.Notes)
}

// describe is for Layout.Mapping.
func (b *banner) describe() string {
	if b.numbering == nil {
		return b.name
	}
	return b.name + b.numbering.describe()
}

// firstLine returns the first that is not empty, even if it is a comment.
func firstLine(h *format.Head) format.Line {
	for line := range h.AllLines {
		if len(line.Text) > 0 {
			return line
		}
	}
	return format.Line{}
}

// firstRecord returns the first line that is no comment, even if the head was read without those that start with %.
func firstRecord(h *format.Head) format.Line {
	for _, line := range h.Lines {
		if line.Text[0] != '%' {
			return line
		}
	}
	return format.Line{}
}

// numbersIn returns the numbers that a pattern's groups match, or nil. A group that matches nothing gives unknownSize.
func numbersIn(pattern *regexp.Regexp, text []byte) (numbers []int64) {
	match := pattern.FindSubmatch(text)
	if match == nil {
		return nil
	}
	for _, digits := range match[1:] {
		n, err := strconv.ParseInt(string(digits), 10, 64)
		if err != nil {
			n = unknownSize
		}
		numbers = append(numbers, n)
	}
	return numbers
}
