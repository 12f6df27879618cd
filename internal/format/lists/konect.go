package lists

import (
	"regexp"

	"jgload/internal/format"
)

var (
	konectBanner = regexp.MustCompile(`(?i)^%\s*(?:(sym)|asym|(bip))\b`)
	// konectCounts has the lines of data, and then the vertices of each side.
	konectCounts = regexp.MustCompile(`^%\s*(\d{1,18})(?:\s+(\d{1,18})(?:\s+(\d{1,18}))?)?(?:\s+\d+)*\s*$`)
)

func isKONECT(h *format.Head) bool { return konectBanner.Match(firstLine(h).Text) }

// readKONECT reads "% format weights", and the counts that may follow on the next line.
func readKONECT(h *format.Head) banner {
	first := firstLine(h)
	kind := konectBanner.FindSubmatch(first.Text)
	b := banner{name: "an edge list of KONECT", valueNames: []string{"weight", "time"}, symmetric: kind[1] != nil}
	second, _ := format.CutLine(h.Text[first.End.Offset:], h.LineEnd)
	left, right := int64(unknownSize), int64(unknownSize)
	if counts := numbersIn(konectCounts, second); counts != nil {
		b.edges = &format.Count{Line: first.End.Line, What: "edges", Declared: counts[0]}
		left, right = counts[1], counts[2]
	}
	switch {
	case kind[2] != nil:
		b.numbering = &numbering{line: first.End.Line, sides: [2]side{{"left-", left}, {"right-", right}}}
	case left != unknownSize:
		b.numbering = oneSide(first.End.Line, max(left, right))
	}
	return b
}
