package lists

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/plain"
)

// adjacencyHeader matches the first two names in the header of an adjacency list.
var adjacencyHeader = regexp.MustCompile(`^(?:id label|(?:id|node|vertex|source) (?:targets?|neighbou?rs))$`)

// isListHeader says whether a line's first two words are column names, and if they are in the wrong order.
func isListHeader(line []byte, delimiter rune) (header, reversed bool) {
	start := headerNoise.Replace(strings.ToLower(string(line[:min(len(line), 100)])))
	names := strings.FieldsFunc(start, func(r rune) bool { return r == delimiter || r == ' ' || r == '\t' })
	if len(names) < 2 {
		return false, false
	}
	areNames := func(first, second string) bool {
		return plain.NamesEnds(first, second) || adjacencyHeader.MatchString(first+" "+second)
	}
	reversed = areNames(names[1], names[0])
	return reversed || areNames(names[0], names[1]), reversed
}

var headerNoise = strings.NewReplacer("_", "", "-", "", `"`, "", "~", "", ":", "", "#", "")

// isAnyHeader is for a line whose delimiter is not known yet.
func isAnyHeader(line []byte) bool {
	return slices.ContainsFunc([]rune(",;|"), func(delimiter rune) bool {
		header, _ := isListHeader(line, delimiter)
		return header
	})
}

// namesEnds reports whether a header's first two names, after any unnamed columns, are those of a source and a target.
func namesEnds(header []string) bool {
	names := header[countUnnamed(header):]
	return len(names) >= 2 && plain.NamesEnds(names[0], names[1])
}

// hasEndsAnywhere reports whether two names next to each other are those of a source and a target, in either order.
func hasEndsAnywhere(names []string) bool {
	for i := 1; i < len(names); i++ {
		if plain.NamesEnds(names[i-1], names[i]) || plain.NamesEnds(names[i], names[i-1]) {
			return true
		}
	}
	return false
}

// skipListHeader skips a header and a title above it, and returns the header's text if there is one.
func skipListHeader(h *format.Head, delimiter rune, couldBeRecord func(line, header []byte) bool) ([]byte, error) {
	for i, line := range h.TopLines() {
		header, reversed := isListHeader(line.Text, delimiter)
		if !header {
			continue
		}
		if reversed {
			return nil, h.Errorf(line.Start.Line, "header: found %s, expected the source's column first", format.Show(line.Text))
		}
		if record := h.SkipTitle(i, func(above []byte) bool { return couldBeRecord(above, line.Text) }); record != nil {
			return nil, h.AmbiguousTitle(record)
		}
		h.Noticef(line.Start.Line, "skipped %s as a header", format.Show(line.Text))
		return bytes.Clone(line.Text), nil
	}
	return nil, nil
}
