package lists

import (
	"regexp"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/value"
)

var (
	pajekStart    = regexp.MustCompile(`(?i)^\s*\*(?:vertices\s+\d|network\s)`)
	multilineEdge = regexp.MustCompile(`[\s,;|]\{(?:\}|['"].*\})$`)
	lglSource     = regexp.MustCompile(`^# (\S+)\s*$`)
	lglTarget     = regexp.MustCompile(`^([^\s#]\S*)(?: [-+.\deE]+)?\s*$`)
)

// refuseForeign names the formats that are not read, but whose lines could pass for those of a list.
func refuseForeign(h *format.Head) error {
	const advice = "which jgload does not read; save the graph with"
	if line := firstRecord(h); pajekStart.Match(line.Text) {
		return h.Errorf(line.Start.Line, "found a network of Pajek, %s write_graphml in igraph or NetworkX", advice)
	}
	if IsAdjlist(h) && slices.ContainsFunc(h.Lines, func(line format.Line) bool { return multilineEdge.Match(line.Text) }) {
		return h.Errorf(1, "found a multiline adjacency list of NetworkX, %s write_graphml, write_edgelist or write_adjlist", advice)
	}
	if isLGL(h) {
		return h.Errorf(1, "found the format LGL, %s write_graphml or write_ncol in igraph", advice)
	}
	return nil
}

// isLGL knows the format in which "# a" is a source, and each line below it has a target and perhaps a weight. As that is
// also an edge list with comments, it takes the file's name, or comments that are evidently keys.
func isLGL(h *format.Head) bool {
	if !lglSource.Match(firstLine(h).Text) {
		return false
	}
	var sources []string
	targets := map[string]bool{}
	for line := range h.AllLines {
		if len(line.Text) == 0 || !h.Whole && !h.HasEnd(line) {
			continue
		}
		source, target := lglSource.FindSubmatch(line.Text), lglTarget.FindSubmatch(line.Text)
		switch {
		case source != nil:
			sources = append(sources, string(source[1]))
		case target != nil:
			targets[string(target[1])] = true
		default:
			return false
		}
	}
	isTarget := func(source string) bool { return targets[source] }
	isWord := func(source string) bool { return !isInteger(source) }
	return h.IsNamed(".lgl") || slices.ContainsFunc(sources, isTarget) || len(sources) > 1 && !slices.ContainsFunc(sources, isWord)
}

func isInteger(text string) bool {
	_, size := value.LeadingDigits([]byte(text))
	return size > 0 && size == len(text)
}
